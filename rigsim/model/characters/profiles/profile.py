"""A profile: tuning that is kept apart from the rigs that it is for."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated, Any

from pydantic import PlainValidator

from rigsim.documents import bounds
from rigsim.documents.base import FileModel, Model, setting
from rigsim.documents.faults import Fault, ValidationFailure
from rigsim.documents.named import Named, read_named
from rigsim.documents.values import each, is_list
from rigsim.model.bodies.body import Body
from rigsim.model.characters.mirror import Mirror
from rigsim.model.characters.profiles.changes import NOT_IN_A_RIG, Change, read_change, spelt
from rigsim.model.files import read_shared
from rigsim.model.joints.general import Joint

_STRUCTURE = "is the rig's structure, which a profile keeps. Remove it, or change it in a rig that `extends` this one."
NOT_IN_A_PROFILE = NOT_IN_A_RIG | dict.fromkeys(("slot", "body_a", "body_b"), _STRUCTURE)
SECTIONS: dict[str, type[Model]] = {"slots": Joint, "bodies": Body}


def _changes(section: str, value: object) -> Named[Change]:
    return read_named(value, partial(read_change, (SECTIONS[section],), refused=NOT_IN_A_PROFILE), bounds.SLOTS)


class Profile(FileModel):
    """Changes to a rig's native joints and bodies, key by key, in the order written."""

    FORMAT = "profile/1"

    slots: Annotated[Mapping[str, Change], PlainValidator(partial(_changes, "slots"))] = setting(
        Named(), "Changes to joints, by name, slot number or wildcard."
    )
    bodies: Annotated[Mapping[str, Change], PlainValidator(partial(_changes, "bodies"))] = setting(
        Named(), "Changes to bodies, by name or wildcard."
    )
    mirror: Mirror | None = setting(None, "Makes the changes to one side on the other too, as their mirror images.")

    @classmethod
    def _sort_keys(cls, data: Mapping[Any, Any]) -> tuple[dict[str, Any], list[Fault]]:
        others = [key for key in ("joints", "overrides") if key in data]
        settings, faults = super()._sort_keys({key: value for key, value in data.items() if key not in others})
        return settings, faults + [Fault((key,), "unknown key. Did you mean slots?", True) for key in others]

    def _check(self) -> Iterator[Fault]:
        if self.mirror and not (self.slots or self.bodies):
            message = "has no effect, as it carries over only what this profile changes. Add `slots` or `bodies`."
            yield Fault(("mirror",), message, True)

    def _spell(self, name: str, value: Any) -> Any:
        if name in SECTIONS:
            return {selector: spelt(change) for selector, change in value.items()}
        return super()._spell(name, value)

    def _to_pickle(self) -> dict[str, Any]:
        return super()._to_pickle() | {section: self._spell(section, getattr(self, section)) for section in SECTIONS}

    @classmethod
    def _from_pickle(cls, values: dict[str, Any]) -> dict[str, Any]:
        return super()._from_pickle(values) | {section: _changes(section, values[section]) for section in SECTIONS}


def _read_profiles(value: Any) -> tuple[Profile, ...]:
    if is_list(value):
        return each(value, partial(read_shared, Profile), "a list")
    if isinstance(value, str) and "," in value:
        raise ValidationFailure(f"several profiles need brackets. Write [{value}].")
    return (read_shared(Profile, value),)


Profiles = Annotated[tuple[Profile, ...], PlainValidator(_read_profiles)]
