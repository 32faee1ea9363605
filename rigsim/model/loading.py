"""Loading rigs, profiles, clips and scenes."""

import os
from pathlib import Path

from rigsim.errors import UsageError
from rigsim.model import files
from rigsim.model.bodies.overlap import colliders
from rigsim.model.characters.character import Character, Mode
from rigsim.model.characters.clip import Clip, fitted
from rigsim.model.characters.profiles.profile import Profile
from rigsim.model.characters.rig import Rig
from rigsim.model.scene import Scene


def load_rig(path_or_name: str | os.PathLike[str]) -> Rig:
    """Load a rig from a YAML or JSON file, or a bundled one by a bare name such as `humanoid`."""
    return files.load(Rig, path_or_name, Path())


def load_profile(path: str | os.PathLike[str]) -> Profile:
    """Load a profile from a YAML or JSON file."""
    return files.load(Profile, path, Path())


def load_scene(path_or_name: str | os.PathLike[str]) -> Scene:
    """Load a scene from a YAML or JSON file, or a bundled one by a bare name such as `drop`."""
    return files.load(Scene, path_or_name, Path())


def load_clip(path_or_name: str | os.PathLike[str], rig: Rig | str | os.PathLike[str] | None = None) -> Clip:
    """Load a clip from a YAML or JSON file, a bundled one such as `walk`, or `walk.bvh` or `hero.glb#Run`.

    The keys of the last two are made for `rig`, and made again for any other character that plays them.
    """
    clip = files.load(Clip, path_or_name, Path())
    return clip if rig is None else fitted(clip, rig if isinstance(rig, Rig) else load_rig(rig))


def scene_of(given: object) -> Scene:
    """Return the scene that a caller means by a definition, a path or a bundled name."""
    if isinstance(given, Scene):
        return given
    if not isinstance(given, str | os.PathLike):
        advice = " Place it as the `rig` of a Character in a Scene." if isinstance(given, Rig) else ""
        raise UsageError(f"scene: expected a Scene, a path or a bundled name, not {type(given).__name__}.{advice}")
    return load_scene(given)


def load_rig_or_scene(path_or_name: str | os.PathLike[str]) -> Rig | Scene:
    """Load whichever of the two a file or a bundled name is."""
    return load_rig(path_or_name) if files.kind_of(path_or_name) == "rig" else load_scene(path_or_name)


def scene_around(rig: Rig, mode: Mode) -> Scene:
    """Return a scene of one character, `rig`, lifted clear of the ground if it reaches below its origin."""
    lift = max([0.0, *(-part.bounds[0][2] for body in rig.bodies.values() for part in colliders(body))])
    return Scene(ground=True, characters={"rig": Character(rig=rig, mode=mode, position=(0, 0, lift))})
