"""JSON Schema for rigs, profiles, scenes and clips, for an editor to complete and check keys with.

Keys, descriptions, units and defaults are the models' own. A field's annotation gives its usual form. Its bounds and
its other spellings are known only to its reader, so they are found by offering the reader values.
"""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import PlainValidator
from pydantic.fields import FieldInfo

from rigsim.documents import bounds, scalars, values
from rigsim.documents.base import FileModel, Model, plain
from rigsim.documents.context import LoadContext, within
from rigsim.documents.faults import ValidationFailure
from rigsim.documents.tables import Table
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.model.bodies.body import Body
from rigsim.model.characters.clip import Clip, Key
from rigsim.model.characters.posture import Posture
from rigsim.model.characters.profiles import changes
from rigsim.model.characters.profiles.profile import NOT_IN_A_PROFILE, SECTIONS, Profile
from rigsim.model.characters.reflexes import REFLEXES
from rigsim.model.characters.rig import Rig
from rigsim.model.expectations import AXES, QUANTITIES, Expectation
from rigsim.model.joints.base import JointBase
from rigsim.model.joints.catalogue import AnyJoint
from rigsim.model.joints.general import Joint
from rigsim.model.scene import Scene
from rigsim.model.timeline import Cue

Schema = dict[str, Any]
Accepts = Callable[[Any], bool]

_FILES: dict[str, type[FileModel]] = {"rig": Rig, "scene": Scene, "clip": Clip, "profile": Profile}
_WORDS = ("free", "none", "current", "angular", ".inf", "-.inf")
_LIMITS = [
    number
    for name, limit in vars(bounds).items()
    if name.isupper()
    for number in (limit if isinstance(limit, tuple) else (limit,))
]
_BOUNDS = sorted({0, 1, bounds.SLOTS - 1, *_LIMITS, *(-number for number in _LIMITS)})


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _either(*options: Schema) -> Schema:
    flat = [each for option in options for each in (option["anyOf"] if set(option) == {"anyOf"} else [option])]
    return flat[0] if len(flat) == 1 else {"anyOf": flat}


def _list(item: Schema, count: int) -> Schema:
    return {"type": "array", "items": item, "minItems": count, "maxItems": count}


def _block(required: list[str], properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _with_unit(units: Mapping[str, float]) -> Schema:
    return {"type": "string", "pattern": f"^{scalars._DECIMAL} *({'|'.join(units)})$"}


def _spellings() -> dict[str, Schema]:
    """Return the forms of the values that are not models."""
    angle, number = _ref("angle"), {"type": "number"}
    turn = {"description": "How far it turns.", "allOf": [angle]}
    axis = {"description": "What it turns about, at any length."} | _list(number, 3)
    euler = {"description": "Turns about the fixed axes, one after another."} | _list(angle, 3)
    order = {"description": "The order of the axes.", "enum": list(values._EULER_ORDERS), "default": "xyz"}
    parts = {"y": "Swing about the joint's Y.", "z": "Swing about the joint's Z.", "twist": "Twist about its X."}
    return {
        "angle": {"examples": ["30deg", "0.5rad"]} | _either(_with_unit(scalars._ANGLE_UNITS), {"const": 0}),
        "factor": _block(
            ["times"], {"times": {"description": "Scales the value that the rig has.", "minimum": 0} | number}
        ),
        "rotation": _either(
            _list(number, 4),
            _block(["axis", "angle"], {"axis": axis, "angle": turn}),
            _block(["euler"], {"euler": euler, "order": order}),
        ),
        "joint_rotation": _either(
            angle, _block([], {key: turn | {"description": text} for key, text in parts.items()}), _ref("rotation")
        ),
    }


def _tester(reader: PlainValidator) -> Accepts:
    read: Any = reader.func

    def accepts(value: Any) -> bool:
        with within(LoadContext(is_document=True, folder=None)), suppress(ValidationFailure):
            read(value)
            return True
        return False

    return accepts


def _never(_: Any) -> bool:
    return False


def _number(kind: type, accepts: Accepts, is_angle: bool) -> Schema:
    if is_angle:
        return _ref("angle")
    number: Schema = {"type": "integer" if kind is int else "number"}
    if not accepts(".inf") and not accepts("-.inf") and (allowed := [bound for bound in _BOUNDS if accepts(bound)]):
        number |= {"minimum": allowed[0], "maximum": allowed[-1]}
    return _either(number, _with_unit(scalars._SPEED_UNITS)) if accepts("1deg/s") else number


def _table(accepts: Accepts) -> Schema:
    number: Schema = {"type": "number"} if accepts([[0.5] * 3]) else {"type": "integer", "minimum": 0}
    row = {"type": "array", "items": number} if accepts([[0, 1]]) else _list(number, 3)
    return _either({"type": "array", "items": row, "minItems": 1}, {"type": "string", "pattern": "^packed:"})


def _expectation_forms() -> dict[str, Schema]:
    """Return the forms that the types of an expectation's fields do not tell."""
    bound, frame = _either({"type": "number"}, _ref("angle")), {"type": "integer", "minimum": 0}
    frames = _either(frame, _list(_either(frame, {"const": "end"}), 2))
    return {"measure": {"enum": list(QUANTITIES)}, "axis": {"enum": list(AXES)}, "frames": frames} | dict.fromkeys(
        ("min", "max"), bound
    )


class _Writer:
    """Turns models into definitions, each once."""

    def __init__(self) -> None:
        self.definitions = _spellings()

    def model(self, model: type[Model]) -> Schema:
        if model.__name__ not in self.definitions:
            self.definitions[model.__name__] = {}  # A rig may hold a rig.
            properties: Schema = {}
            required = []
            if issubclass(model, FileModel):
                properties["format"] = {"description": "What kind of file this is.", "const": model.FORMAT}
            if kind := getattr(model, "TYPE", None):
                properties["type"] = {"description": model.__doc__, "const": kind}
                required += ["type"] * (kind != JointBase.TYPE)
            for name, field in model.model_fields.items():
                if name not in getattr(model, "UNUSED", ()):
                    properties[field.alias or name] = self.field(model, field)
                    required += [field.alias or name] * field.is_required()
            for name, form in _expectation_forms().items() if model is Expectation else ():
                properties[name] = {"description": properties[name]["description"]} | form
            if "reflexes" in properties:
                reflex = {"enum": list(REFLEXES)}
                notes = {key: value for key, value in properties["reflexes"].items() if key not in ("type", "items")}
                properties["reflexes"] = notes | _either({"type": "array", "items": reflex}, reflex)
            for section, part in SECTIONS.items() if model is Profile else ():
                properties[section]["additionalProperties"] = self.change((part,), NOT_IN_A_PROFILE)
            block = self._rig(properties) if model is Rig else _block(required, properties)
            self.definitions[model.__name__] = {"description": model.__doc__} | block
        return _ref(model.__name__)

    def _rig(self, properties: Schema) -> Schema:
        """A rig that extends another needs no bodies, and may change those of its base, and its joints."""
        whole, extending = {}, {}
        for section, part in (("bodies", Body), ("joints", Joint)):
            entry = properties[section].pop("additionalProperties")
            whole[section] = {"additionalProperties": entry}
            extending[section] = {"additionalProperties": _either(entry, self.change((part,), changes.NOT_IN_A_RIG))}
        cases = {"then": {"properties": extending}, "else": {"properties": whole, "required": ["bodies"]}}
        return _block([], properties) | {"if": {"required": ["extends"]}} | cases

    def change(self, kinds: changes.Kinds, refused: Collection[str] = ()) -> Schema:
        """Return the form of a change to a joint, a body or one of their blocks."""
        properties: Schema = {}
        for key, field in changes.fields_of(kinds).items():
            own = self.field(kinds[0], field)
            notes = {note: own.pop(note) for note in ("description", "unit") if note in own}
            own.pop("default", None)
            forms = [own] if key == "swing_limit" or key not in changes.BLOCKS else []
            forms += [self.change((changes.BLOCKS[key],))] if key in changes.BLOCKS else []
            forms += [_ref("factor")] * changes.is_scalable(key, field)
            forms += [{"const": changes.NONE}] * changes.is_removable(key, field)
            if key == "shapes":
                forms.append({"type": "object", "additionalProperties": self.change(changes.SHAPES)})
            properties[key] = notes | {"anyOf": forms}
        return _block([], {key: form for key, form in properties.items() if key not in refused})

    def field(self, model: type[Model], field: FieldInfo) -> Schema:
        extra = field.json_schema_extra
        unit = extra.get("unit") if isinstance(extra, dict) else None
        annotation = Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation
        is_change = model is Cue and field is Cue.model_fields["set"]
        form = self.live_fields() if is_change else self.form(annotation, _never, unit == "rad")
        if issubclass(model, Posture | Key) and get_origin(field.annotation) is Mapping:
            form["additionalProperties"] = _ref("joint_rotation")
        notes: Schema = {"description": field.description}
        if unit:
            suffix = "Angles carry their unit: 30deg or 0.5rad." if unit == "rad" else f"In {unit}."
            notes = {"description": f"{field.description} {suffix}", "unit": unit}
        if not field.is_required() and field.default is not None:
            notes["default"] = plain(field.default)
        return notes | ({"allOf": [form]} if "$ref" in form else form)

    def live_fields(self) -> Schema:
        """Return the fields that a timeline may change in some type of joint. Null puts one back to its default."""
        forms: dict[str, list[Schema]] = {}
        for joint in get_args(AnyJoint):
            for name in joint.LIVE:
                if (form := self.field(joint, joint.model_fields[name])) not in forms.setdefault(name, []):
                    forms[name].append(form)
        return _block([], {name: {"anyOf": [*options, {"type": "null"}]} for name, options in forms.items()})

    def form(self, kind: Any, accepts: Accepts, is_angle: bool) -> Schema:
        origin, arguments = get_origin(kind), get_args(kind)
        if origin is Annotated:
            return self._read_by(arguments[0], _tester(arguments[-1]), is_angle)
        if origin in (Union, UnionType):
            return _either(*(self.form(each, accepts, is_angle) for each in arguments if each is not NoneType))
        if origin is Literal:
            return {"enum": [*arguments, *(index for index in range(len(arguments)) if accepts(index))]}
        if origin is Mapping:
            entry = self.form(arguments[1], lambda value: accepts({"a": value}), is_angle)
            named = {"type": "object", "additionalProperties": entry}
            return _either(named, {"type": "array", "items": entry}) if accepts(["a"]) else named
        if origin is tuple:
            return self._tuple(kind, accepts, is_angle)
        if kind is Table:
            return _table(accepts)
        if kind is Any:
            return {}
        if kind is bool:
            return _either({"type": "boolean"}, {"enum": [word for word in scalars._FLAGS if word[0] not in "tf"]})
        if kind is str:
            return {"type": ["string", "integer"]}
        if kind in (int, float):
            return _number(kind, accepts, is_angle)
        return _either({"type": "string"}, self.model(kind)) if issubclass(kind, FileModel) else self.model(kind)

    def _read_by(self, kind: Any, accepts: Accepts, is_angle: bool) -> Schema:
        """Return a form, with the words that its reader takes in its place."""
        form = self.form(kind, accepts, is_angle)
        words = [word for word in _WORDS if accepts(word) and not accepts("anything") and repr(word) not in repr(kind)]
        return _either(form, {"enum": words}) if words else form

    def _tuple(self, kind: Any, accepts: Accepts, is_angle: bool) -> Schema:
        arguments = get_args(kind)
        if kind == Quaternion:
            return _ref("rotation")
        if arguments[-1] is ...:
            item = self.form(arguments[0], lambda value: accepts([value]), is_angle)
            form, stands_alone = {"type": "array", "items": item}, accepts("a") or accepts([0, 1]) or accepts({})
        else:
            # The other places hold something harmless, since a direction cannot be 0 and a range must be in order.
            def accepts_item(value: Any) -> bool:
                tries = ([value] * len(arguments), [value, 1, 1], [0, value], [value, 0])
                return any(accepts(each) for each in tries if len(each) == len(arguments))

            item = self._read_by(arguments[0], accepts_item, is_angle)
            form, stands_alone = _list(item, len(arguments)), kind in (values.Range, Vector) and accepts(1)
        return _either(form, item) if stands_alone else form


def json_schema(kind: str | None = None) -> Schema:
    """Return the schema of one kind of file, such as `rig`; or with None, one that goes by the file's `format`."""
    writer, models = _Writer(), [_FILES[kind]] if kind else list(_FILES.values())
    cases: list[Schema] = [writer.model(model) for model in models]
    if not kind:
        tests = [{"properties": {"format": {"const": model.FORMAT}}, "required": ["format"]} for model in models]
        cases = [{"if": test, "then": case} for test, case in zip(tests, cases, strict=True)]
    formats = {"description": "What kind of file this is.", "enum": [model.FORMAT for model in models]}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": f"A rigsim {kind or 'rig, profile, scene or clip'}",
        "type": "object",
        "properties": {"format": formats},
        "required": ["format"],
        "allOf": cases,
        "definitions": writer.definitions,
    }
