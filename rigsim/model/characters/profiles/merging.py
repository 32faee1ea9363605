"""Merging a change into a joint or a body, key by key."""

from collections.abc import Iterator, Mapping
from math import pi
from typing import Any, NamedTuple

from rigsim.documents.base import Model
from rigsim.documents.faults import Fault, KeyPath, ValidationFailure, suggestion
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model.bodies.body import DEFAULT_DENSITY, MASS_KEYS, Body, mass_frame
from rigsim.model.characters.profiles.changes import EVERY, TIMES, Change, fields_of, is_factor
from rigsim.model.joints.general import Joint
from rigsim.model.joints.limits import Cone
from rigsim.model.joints.local_frames import resolved

Settings = dict[str, Any]


class Write(NamedTuple):
    """One value that a change has set."""

    path: KeyPath
    cause: KeyPath
    """The change's key that set it. With `is_copy`, the joint's own block that it began as a copy of."""
    factor: float | None = None
    is_copy: bool = False


def _opened(value: Any) -> Settings:
    """Return the keys of a definition that are not at their defaults, as files name them."""
    if not isinstance(value, Model):
        return dict(value or {})
    keys, kind = value._file_keys(), getattr(value, "TYPE", Joint.TYPE)
    return {keys[name]: held for name, held in value._settings().items()} | (
        {"type": kind} if kind != Joint.TYPE else {}
    )


def _scaled(value: Any, factor: float) -> Any:
    if isinstance(value, Cone):
        return {axis: _scaled(bounds, factor) for axis, bounds in value}
    return tuple(part * factor for part in value) if isinstance(value, tuple) else value * factor


def _check_half_turn(path: KeyPath, scaled: Any) -> None:
    """Refuse a cone or a twist that a factor has opened too far. Its reader would speak of radians."""
    is_hinge = path[-1] == "swing_limit" and isinstance(scaled, tuple)
    if not is_hinge and ("swing_limit" in path or "twist_limit" in path):
        bounds = sum(scaled.values(), ()) if isinstance(scaled, dict) else scaled
        widest = max(bounds, key=abs) if isinstance(bounds, tuple) else bounds
        if abs(widest) > pi + 1e-5:
            raise ValidationFailure([Fault(path, "this factor takes it past 180deg, the most. Write a smaller one.")])


def _displaced(before: Settings, after: Settings, change: Change) -> Iterator[tuple[str, str]]:
    """Yield each old key that has lost its meaning, with the changed key that took it."""
    for mode in ("swing", "twist"):
        if mode in change:
            if after[mode] != before.get(mode):
                yield f"{mode}_limit", mode
            if after.get("swing", "locked") == after.get("twist", "locked") == "locked":
                yield from (("friction", mode), ("damping", mode))
    for key, others in {"mass": ("density",), "density": ("mass",), **Joint.SHORTHAND}.items():
        if key in change and after.get(key) is not None:
            yield from ((other, key) for other in others)
    if "inertia" in change and after.get("inertia") is None:
        yield "inertia_rotation", "inertia"
    if change.get("motion", "dynamic") != "dynamic":
        yield from ((key, "motion") for key in MASS_KEYS)


class Merge:
    """One change to one joint or body. `writes` lists what it has set, in order, also when the result is invalid."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self.writes: list[Write] = []

    def joint(self, joint: Joint, bodies: Mapping[str, Body]) -> Joint:
        # Limp limits that are left out are `angular`, so that block changes before they are copied from it.
        change = dict(sorted(self.change.items(), key=lambda entry: entry[0] == "ragdoll_angular"))
        settings = self._merged(_opened(joint), change, (), ())
        poses = {}
        for key in ("body_a", "body_b"):
            if (end := settings[key]) not in bodies:
                raise ValidationFailure([Fault((key,), f"this rig has no body named {end}. {suggestion(end, bodies)}")])
            poses[end] = Pose(bodies[end].position, bodies[end].rotation)
        frame = g.multiply(bodies[joint.body_b].rotation, joint.rotation_b)
        return resolved(Joint.read(settings | _other_axis(settings, frame)), poses.__getitem__, "3d")

    def body(self, body: Body) -> Body:
        change, is_dynamic = dict(self.change), self.change.get("motion", body.motion) == "dynamic"
        factors = {key: change.pop(key) for key in MASS_KEYS if is_factor(change.get(key))}
        result = Body.read(self._merged(_opened(body), change, (), ()))
        for key in factors.keys() & {"mass", "density"} if is_dynamic else ():
            own = {"mass": result.mass} if result.mass else {"density": result.density or DEFAULT_DENSITY}
            self.writes += [Write((name,), (key,), factors[key][TIMES]) for name in own]
            result = Body.read(_opened(result) | {name: held * factors[key][TIMES] for name, held in own.items()})
        if body.inertia and result.inertia and "inertia" not in change:
            result = self._with_inertia_in_step(result, mass_frame(result).mass / mass_frame(body).mass)
        derived: Change = {key: factors[key] for key in ("center_of_mass", "inertia") if key in factors and is_dynamic}
        frame, settings = mass_frame(result), _opened(result)
        if "center_of_mass" in derived:
            settings["center_of_mass"] = frame.center
        if "inertia" in derived:
            settings |= {"inertia": frame.inertia, "inertia_rotation": frame.rotation}
        return Body.read(self._merged(settings, derived, (), ())) if derived else result

    def _with_inertia_in_step(self, body: Body, ratio: float) -> Body:
        """Scale an explicit inertia with the mass, as one that comes from the shapes is."""
        if ratio == 1:
            return body
        cause = next(key for key in ("mass", "density", "shapes") if key in self.change)
        self.writes.append(Write(("inertia",), (cause,), ratio))
        return Body.read(_opened(body) | {"inertia": _scaled(body.inertia, ratio)})

    def _merged(self, before: Settings, change: Change, path: KeyPath, cause: KeyPath) -> Settings:
        after = dict(before)
        for key, given in change.items():
            here, because, held = (*path, key), (*cause, key), after.get(key)
            if is_factor(given):
                if held is not None and not isinstance(held, str):  # Else it is 0, or has no limit.
                    after[key] = _scaled(held, given[TIMES])
                    self.writes.append(Write(here, because, given[TIMES]))
                    _check_half_turn(here, after[key])
            elif key == "shapes" and isinstance(given, Mapping):
                after[key] = self._shapes(held or (), given)
            elif isinstance(given, Mapping):
                count = len(self.writes)
                block = self._merged(_block(after, key, here), given, here, because)
                if len(self.writes) > count:
                    after[key] = block
                    if key == "ragdoll_angular" and held is None:
                        self.writes.insert(count, Write(here, ("angular",), is_copy=True))
            else:
                after[key] = given
                self.writes.append(Write(here, because))
        for key, taker in _displaced(before, after, change):
            if key not in change and (after.pop(key, None) is not None or taker in Joint.SHORTHAND):
                self.writes.append(Write((*path, key), (*cause, taker)))
        return {key: value for key, value in after.items() if value is not None}

    def _shapes(self, shapes: tuple[Model, ...], changes: Change) -> list[Any]:
        """With `*`, each shape takes the keys that its type has."""
        result: list[Any] = list(shapes)
        for selector, change in changes.items():
            if selector != EVERY and int(selector) >= len(shapes):
                message = f"there is no shape {selector}. They count from 0, and this body has {len(shapes)}."
                raise ValidationFailure([Fault(("shapes", selector), message)])
            for index in range(len(shapes)) if selector == EVERY else [int(selector)]:
                settings, known = _opened(result[index]), fields_of((type(shapes[index]),))
                own = {key: given for key, given in change.items() if key in known or selector != EVERY}
                for key in (key for key, given in own.items() if is_factor(given) and key not in settings):
                    if key not in known or known[key].default is None:
                        message = f"shape {index} has no {key} of its own to scale. Write the new value."
                        raise ValidationFailure([Fault(("shapes", selector, key), message)])
                result[index] = self._merged(settings, own, ("shapes", index), ("shapes", selector))
        return result


def _block(settings: Settings, key: str, path: KeyPath) -> Settings:
    """Return the keys of the block that is in force, whether or not it is written."""
    held = settings.get(key)
    if key == "ragdoll_angular" and held is None:
        return _opened(settings.get("angular"))
    if isinstance(held, float):  # a round cone
        return dict.fromkeys("yz", (-held, held))
    if key == "swing_limit" and settings.get("swing") != "cone" and not isinstance(held, Cone):
        message = f"y and z are a cone's, but swing is {settings.get('swing', 'locked')}. Add `swing: cone`"
        raise ValidationFailure([Fault(path, message + (", or write [min, max]." if held else "."))])
    return {} if isinstance(held, tuple) else _opened(held)


def _other_axis(settings: Settings, frame: g.Quaternion) -> Settings:
    """Return the shorthand axis that is left out, once the joint's frame has made the shortest turn to the other."""
    axes = {"twist_axis": g.rotate(frame, g.X), "hinge_axis": g.rotate(frame, g.Y)}
    for key, other in (tuple(axes), tuple(axes)[::-1]):
        if key in settings and other not in settings:
            return {other: g.rotate(g.between(axes[key], g.unit(settings[key]), axes[other]), axes[other])}
    return {}
