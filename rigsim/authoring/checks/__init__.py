"""Finding the mistakes in a rig, a profile, a scene or a clip without simulating it."""

import os
import warnings
from collections.abc import Callable

from rigsim.authoring.checks.finding import Finding, findings_of
from rigsim.authoring.checks.location import Location
from rigsim.authoring.checks.profiles import check_profile
from rigsim.authoring.checks.rigs import check_rig
from rigsim.authoring.checks.scale import check_clip_scale
from rigsim.authoring.checks.scenes import check_scene
from rigsim.documents.context import DefinitionWarning
from rigsim.errors import DefinitionError, UsageError
from rigsim.model import files
from rigsim.model.characters.clip import Clip
from rigsim.model.characters.profiles.profile import Profile
from rigsim.model.characters.rig import Rig
from rigsim.model.loading import load_clip, load_profile, load_rig, load_scene
from rigsim.model.scene import Scene

__all__ = ["Finding", "check"]

_LOADERS: dict[str, Callable[[str | os.PathLike[str]], Rig | Profile | Scene | Clip]] = {
    "rig": load_rig,
    "profile": load_profile,
    "clip": load_clip,
    "scene": load_scene,
}


def check(subject: str | os.PathLike[str] | Rig | Profile | Scene | Clip) -> list[Finding]:
    """Return what looks wrong in a rig, profile, scene or clip, given as a path, a bundled name or a definition.

    A file that does not load gives findings too, with the code `invalid`.
    """
    if isinstance(subject, str | os.PathLike):
        try:
            with warnings.catch_warnings(action="ignore", category=DefinitionWarning):  # They become findings.
                subject = _LOADERS[files.kind_of(subject)](subject)
        except DefinitionError as error:
            return findings_of(error)
    if isinstance(subject, Rig):
        found = check_rig(subject, Location.of(subject), stands_alone=True)
    elif isinstance(subject, Profile):
        found = check_profile(subject, Location.of(subject))
    elif isinstance(subject, Scene):
        found = check_scene(subject, Location.of(subject))
    elif isinstance(subject, Clip):
        found = check_clip_scale(subject, Location.of(subject))
    else:
        kinds = "a Rig, a Profile, a Scene or a Clip"
        raise UsageError(f"check takes a path, a bundled name, {kinds}, not {type(subject).__name__}.")
    # A mirror image shares its original's line, so the two often make one finding. The first is the worse.
    unique: dict[object, Finding] = {}
    for finding in found:
        unique.setdefault((finding.file, finding.code, finding.key, finding.suggested_key), finding)
    return sorted(unique.values(), key=lambda finding: (finding.file or "", finding.line or 0))
