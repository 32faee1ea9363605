"""What looks wrong in a profile whatever rig it is for. The rest shows in a rig that lists it."""

from collections.abc import Iterator
from math import inf, pi

from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location
from rigsim.authoring.checks.settings import check_unit
from rigsim.model.characters.profiles.changes import leaves
from rigsim.model.characters.profiles.profile import Profile
from rigsim.model.joints.limits import DEFAULT_SPEED_LIMIT


def check_profile(profile: Profile, location: Location) -> Iterator[Finding]:
    for selector, change in profile.slots.items():
        for path, value in leaves(change):
            place = location.at("slots", selector, *path)
            if {"swing_limit", "twist_limit"}.intersection(path) and isinstance(value, float | tuple):
                is_hinge = path[-1] == "swing_limit" and isinstance(value, tuple)
                yield from check_unit(value, place, inf if is_hinge else pi)
            elif path[-1] in ("swing_speed_limit", "twist_speed_limit") and value == 0:
                message = "0 means no motion, not no limit."
                yield place.finding("zero-speed-limit", message, 0, "rad/s", DEFAULT_SPEED_LIMIT)
