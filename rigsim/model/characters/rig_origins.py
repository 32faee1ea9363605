"""Where the bodies and joints of a rig were written, once its mirror and its shorthand have been resolved."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from rigsim.documents.origins import Origin
from rigsim.model.characters.mirror import mirror_of
from rigsim.model.joints.general import Joint


def _with_shorthand(joint: Origin) -> Origin:
    given = {short: keys for short, keys in Joint.SHORTHAND.items() if joint.at(short).is_written}
    parts = {key: replace(joint.at(short), is_whole=True) for short, keys in given.items() for key in keys}
    return replace(joint, parts={key: part for key, part in parts.items() if key not in Joint.SHORTHAND})


def with_entries(
    base: Origin, home: Origin, data: Mapping[Any, Any], bodies: Iterable[str], joints: Iterable[str]
) -> Origin:
    """Return the origins of a rig whose `data` is at `home`, and gives these entries. The others are as in `base`."""
    mirror = mirror_of(data) if home.source else None
    parts: dict[str | int, Origin] = {key: base.at(key) for key in ("no_collide", "poses") if key not in data}
    for section, names in (("bodies", bodies), ("joints", joints)):
        entries = dict(base.at(section).parts)
        for name in names if home.source or base.at(section).source else ():
            is_image = mirror and not home.at(section, name).is_written
            original = mirror.opposite(name) if mirror and is_image else name
            entry = home.at(section, original)
            entry = _with_shorthand(entry) if section == "joints" else entry
            if is_image:
                entry = entry.with_part(("slot",), replace(home.at("mirror"), is_whole=True)).mirrored(original)
            entries[name] = entry
        parts[section] = replace(base.at(section), parts=entries)
    return replace(home, parts=parts)
