"""What all definitions share: validation that reports every mistake, immutability, and documents."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError, model_validator
from pydantic import ValidatorFunctionWrapHandler as Handler

from rigsim.documents.context import LoadContext, current, within
from rigsim.documents.faults import Fault, ValidationFailure, dotted, shown, suggestion
from rigsim.documents.named import Named
from rigsim.documents.origins import Origin
from rigsim.documents.positions import Source
from rigsim.documents.tables import Table
from rigsim.errors import DefinitionError, Problem, UsageError
from rigsim.pickles import PickledByPublicName


def setting(default: Any, description: str, unit: str | None = None, key: str | None = None) -> Any:
    """Declare a field. A default of `...` makes it required; `key` is its spelling in files, if that differs."""
    return Field(default, description=description, alias=key, json_schema_extra={"unit": unit} if unit else None)


def plain(value: Any) -> Any:
    """Return a field's value as JSON-able data."""
    if isinstance(value, Model):
        return value.to_document()
    if isinstance(value, Table):
        return value.to_plain()
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, tuple) else value


def _faults(error: ValidationError) -> Iterator[Fault]:
    for detail in error.errors(include_url=False, include_input=False):
        cause = detail.get("ctx", {}).get("error")
        if isinstance(cause, ValidationFailure):
            yield from cause.under(*detail["loc"])
        elif detail["type"] != "missing":  # Missing keys are reported while sorting keys.
            yield Fault(detail["loc"], detail["msg"])


if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass as _Constructor
else:

    class _Constructor(type(BaseModel)):
        """Routes calls of a model class through `build`, so that pydantic's own errors never escape."""

        def __call__(cls, /, *values, **settings):
            order = dict.fromkeys([*cls._required(), *cls._file_keys()]) if values else ()
            by_position = dict(zip(order, values, strict=False))
            if len(by_position) < len(values) or by_position.keys() & settings.keys():
                raise DefinitionError(f"{cls.__name__} got too many values by position. Pass them by keyword.")
            return cls.build(by_position | settings, LoadContext())


class Model(BaseModel, PickledByPublicName, metaclass=_Constructor):
    """An immutable, validated definition."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def replace(self, **changes: Any) -> Self:
        """Return a validated copy with some fields changed."""
        names = {key: name for name, key in self._file_keys().items()}
        return self.build(
            self._settings() | {names.get(key, key): value for key, value in changes.items()}, LoadContext()
        )

    def to_document(self) -> dict[str, Any]:
        """Return plain JSON-able data in the spelling of files, with defaults left out."""
        keys = self._file_keys()
        return {keys[name]: self._spell(name, value) for name, value in self._settings().items()}

    @classmethod
    def from_document(cls, data: object) -> Self:
        """Build from data in the spelling of files. No file is read, so rigs must be inline."""
        return cls.build(data, LoadContext(is_document=True, folder=None))

    @classmethod
    def build(cls, data: object, context: LoadContext, source: Source | None = None) -> Self:
        """Validate a whole definition, or raise a DefinitionError that lists every mistake."""
        try:
            with within(context):
                return cls.read(data)
        except ValidationFailure as failure:
            if source is None:
                problems = [Problem(fault.message, dotted(fault.path)) for fault in failure.faults]
            else:
                problems = sorted((source.problem(*fault) for fault in failure.faults), key=lambda p: p.line or 0)
            raise DefinitionError(dict.fromkeys(problems + context.problems)) from None

    @classmethod
    def read(cls, data: object) -> Self:
        """Validate one part of the definition being read, or raise a ValidationFailure."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise ValidationFailure(_faults(error)) from None

    @model_validator(mode="wrap")
    @classmethod
    def _validate(cls, data: object, handler: Handler) -> Self:
        if isinstance(data, cls):
            return data
        if not isinstance(data, Mapping):
            keys = ", ".join(list(cls._file_keys().values())[:4])
            found = f"a {type(data).__name__}" if isinstance(data, Model) else shown(data)
            raise ValidationFailure(f"{found} cannot stand here. Write a mapping, with keys such as {keys}.")
        return cls._from_mapping(data, handler)

    @classmethod
    def _from_mapping(cls, data: Mapping[Any, Any], handler: Handler) -> Self:
        settings, faults = cls._sort_keys(data)
        try:
            model: Self = handler(settings)
        except ValidationError as error:
            raise ValidationFailure([*faults, *_faults(error), *cls._check_remains(settings)]) from None
        if faults:  # With a key misspelt, checks across keys would only report its absence again.
            raise ValidationFailure([*faults, *cls._check_remains(settings)])
        model._assemble()
        if faults := list(model._check()):
            raise ValidationFailure(faults)
        model._resolve()
        return model

    @classmethod
    def _sort_keys(cls, data: Mapping[Any, Any]) -> tuple[dict[str, Any], list[Fault]]:
        """Return the usable entries, and the faults of unknown, empty and missing ones."""
        keys = cls._file_keys()
        is_document = current().is_document
        settings: dict[str, Any] = {}
        faults = []
        for given, value in data.items():
            key = keys.get(given, given)
            if key not in keys.values():
                faults.append(Fault((str(given),), f"unknown key. {suggestion(given, keys.values())}", on_key=True))
            elif key in settings:
                faults.append(Fault((given,), f"is another spelling of {key}, which is given too. Keep one.", True))
            elif value is None and is_document:
                faults.append(Fault((given,), "has no value. Give it one, or remove the key.", on_key=True))
            else:
                settings[key] = value
        for name in cls._required():
            if name not in data and keys[name] not in data:
                faults.append(Fault((keys[name],), f"is missing. Add it: {cls.model_fields[name].description}"))
        return settings, faults

    def _assemble(self) -> None:
        """Combine the fields that `_check` must see as one."""

    def _check(self) -> Iterator[Fault]:
        """Yield the mistakes that lie between fields, each of which is valid alone."""
        yield from ()

    @classmethod
    def _check_remains(cls, settings: Mapping[str, Any]) -> Iterator[Fault]:
        """Yield what `_check` can still find when some of the raw `settings` are invalid."""
        yield from ()

    def _resolve(self) -> None:
        """Bring a checked definition into its final form, before anything else can see it."""

    def _spell(self, name: str, value: Any) -> Any:
        """Return one field's value as a file has it."""
        return plain(value)

    def _settings(self) -> dict[str, Any]:
        """Return the fields that differ from their defaults."""
        fields = type(self).model_fields
        return {name: value for name, value in self.__dict__.items() if value != fields[name].default}

    @classmethod
    @cache
    def _file_keys(cls) -> dict[str, str]:
        return {name: field.alias or name for name, field in cls.model_fields.items()}

    @classmethod
    @cache
    def _required(cls) -> list[str]:
        return [name for name, field in cls.model_fields.items() if field.is_required()]

    def __getstate__(self) -> dict[Any, Any]:
        return {"values": self._to_pickle(), "given": self.model_fields_set}

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """Nothing is validated again. A field that is newer than the pickle gets its default."""
        if "__dict__" in state:  # pydantic's own form, which the first release wrote
            values = state["__dict__"] | (state["__pydantic_private__"] or {})
            state = {"values": values, "given": state["__pydantic_fields_set__"]}
        kind, values = type(self), self._from_pickle(state["values"])
        fields = {name: values.get(name, field.default) for name, field in kind.model_fields.items()}
        private = {name: values.get(name, held.default) for name, held in kind.__private_attributes__.items()}
        super().__setstate__(
            {"__dict__": fields, "__pydantic_fields_set__": state["given"], "__pydantic_private__": private or None}
        )

    def _to_pickle(self) -> dict[str, Any]:
        """Return the fields and private attributes as plain data and public definitions."""
        values = self.__dict__ | (self.__pydantic_private__ or {})
        return {name: dict(value) if isinstance(value, Named) else value for name, value in values.items()}

    @classmethod
    def _from_pickle(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Undo `_to_pickle`. The first release's pickles hold the objects themselves, which are kept."""
        return {name: Named(value) if isinstance(value, dict) else value for name, value in values.items()}

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and self.__dict__ == other.__dict__)

    def __hash__(self) -> int:
        return hash(tuple(self.__dict__.values()))

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        yield from self._settings().items()

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if not name.startswith("_"):
                raise UsageError(f"{type(self).__name__} is immutable. Use .replace({name}=...) for a changed copy.")
            super().__setattr__(name, value)

        def __delattr__(self, name):
            raise UsageError(f"{type(self).__name__} is immutable. Use .replace() for a changed copy.")


class FileModel(Model):
    """A definition that can be a file of its own."""

    FORMAT: ClassVar[str]
    _source: Source | None = PrivateAttr(None)
    _origins: Origin | None = PrivateAttr(None)
    _warnings: tuple[Problem, ...] = PrivateAttr(())

    @property
    def source(self) -> Source | None:
        """The file that this was loaded from, with the position of every key; None if there was none."""
        return self._source

    @property
    def _origin(self) -> Origin:
        """Where each value was written: in this file, in the one that has it inline, or in one that changed it."""
        return self._origins or Origin(self._source)

    def to_document(self) -> dict[str, Any]:
        return {"format": self.FORMAT} | super().to_document()

    def _to_pickle(self) -> dict[str, Any]:
        return super()._to_pickle() | {
            "_source": self._source and self._source.to_plain(),
            "_origins": self._origins and self._origins.to_plain(),
            "_warnings": tuple(map(astuple, self._warnings)),
        }

    @classmethod
    def _from_pickle(cls, values: dict[str, Any]) -> dict[str, Any]:
        source, origins = values["_source"], values.get("_origins")
        return super()._from_pickle(values) | {
            "_source": Source.from_plain(*source) if type(source) is tuple else source,
            "_origins": origins and Origin.from_plain(*origins),
            "_warnings": tuple(Problem(*fields) for fields in values.get("_warnings", ())),
        }

    @classmethod
    def _from_mapping(cls, data: Mapping[Any, Any], handler: Handler) -> Self:
        model = super()._from_mapping(data, handler)
        model._origins = origin if (origin := current().origin_of(data)).source else None
        return model

    @classmethod
    def build(cls, data: object, context: LoadContext, source: Source | None = None) -> Self:
        model = super().build(data, context, source)
        if source is not None:
            model._source = source
        return model

    @classmethod
    def _sort_keys(cls, data: Mapping[Any, Any]) -> tuple[dict[str, Any], list[Fault]]:
        given = shown(data.get("format", cls.FORMAT))
        if given.lower() != cls.FORMAT:
            kind, wanted = given.lower().partition("/")[0], cls.FORMAT.partition("/")[0]
            if (kind, wanted) == ("rig", "scene"):
                message = "this is a rig, but a scene is needed. Name it as the `rig` of a character in a scene."
            elif (kind, wanted) == ("scene", "rig"):
                message = "this is a scene, but a rig is needed. Give a file that starts with `format: rig/1`."
            elif kind == "profile" != wanted:
                message = (
                    f"this is a profile, but a {wanted} is needed. List it in a rig's or a character's `profiles`."
                )
            elif kind != wanted and kind in ("rig", "clip", "scene"):
                message = f"this is a {kind}, but a {wanted} is needed."
            else:
                message = f"{given} is not a format that this version reads. Write {cls.FORMAT}."
            raise ValidationFailure([Fault(("format",), message)])
        return super()._sort_keys({key: value for key, value in data.items() if key != "format"})
