"""Finding the files that a recorded character's skeleton and clips came from."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np

from rigsim.errors import DefinitionError, RigsimWarning, UsageError
from rigsim.exchange.anatomy.lead_in import without_lead_in
from rigsim.exchange.baking.bones import Binding
from rigsim.exchange.baking.playback import Sampler, played_bones
from rigsim.exchange.baking.run import Life, interpolated
from rigsim.exchange.motion.same_skeleton import carried_over
from rigsim.exchange.readers.formats import read_skeleton_file
from rigsim.exchange.readers.skeleton import SkeletonFile, Transforms
from rigsim.maths.arrays import Array
from rigsim.model import Clip
from rigsim.model.characters.provenance import Provenance, Take, find_source
from rigsim.model.output_files import PathLike, as_path


def warn(message: str) -> None:
    warnings.warn(message, RigsimWarning, stacklevel=2)


def skeleton_file(name: str, origin: Provenance, given: PathLike | None, beside: Path) -> SkeletonFile:
    """Read the file that a rig was imported from: as given, where it was, or beside another file."""
    path = find_source(origin.file, [beside.parent]) if given is None else as_path(given)
    if path is None:
        raise UsageError(
            f"{name} was imported from {origin.file}, which is not there. "
            "Say where it is with --skeleton FILE, or write the rig's own bodies with --shapes."
        )
    return read_skeleton_file(path)


def warn_if_changed(file: SkeletonFile, origin: Provenance, rig: str) -> None:
    if not file.has_digest(origin.digest):
        warn(f"{file.path} is not the same as when {rig} was imported. Check that the bones still fit.")


def _sample(times: Array, keyed: Transforms, at: Array) -> Transforms:
    return interpolated(keyed, np.interp(at, times, np.arange(len(times))))


class ClipFiles:
    """The motion that a recording's clips have for the bones of one binding."""

    def __init__(self, binding: Binding, source: SkeletonFile, origin: Provenance, recording: Path) -> None:
        self._binding, self._source, self._held = binding, source, source.pose(origin.frame)
        self._files, self._folders = {origin.digest: source}, [recording.parent, source.path.parent]
        self._samplers: dict[str, Sampler | None] = {}

    def played(self, life: Life) -> Transforms:
        """Return the bones at each of a life's frames, as `Binding.gripped` gives them."""
        binding, first = self._binding, len(life.moments) - len(life.present)
        return played_bones(life.moments, first, binding.gripped(binding.held), binding.bodies(), self._sampler)

    def _sampler(self, clip: Clip) -> Sampler | None:
        if clip.take and clip.digest not in self._samplers:
            try:
                self._samplers[clip.digest] = self._read(clip, clip.take)
            except (DefinitionError, UsageError) as error:
                warn(f"{error}\nBones with no body keep still while that clip plays.")
                self._samplers[clip.digest] = None
        return self._samplers.get(clip.digest)

    def _file(self, take: Take) -> SkeletonFile:
        if take.digest not in self._files and not self._source.has_digest(take.digest):
            if (path := find_source(take.file, self._folders)) is None:
                raise UsageError(f"A clip was read from {take.file}, which is not there. Put it beside the recording.")
            self._files[take.digest] = read_skeleton_file(path)
            if not self._files[take.digest].has_digest(take.digest):
                warn(f"{path} is not the same as when it was played. Check the bones that have no body.")
        return self._files.get(take.digest, self._source)

    def _read(self, clip: Clip, take: Take) -> Sampler:
        file = self._file(take)
        if take.name not in file.clips:
            raise UsageError(f"{file.path} no longer has the clip {take.name}.")
        times, local = without_lead_in(file.motion(file.clips.index(take.name)))
        if clip.loop and clip.duration > times[-1]:  # The file leaves out the frame that would repeat its first.
            times, local = np.append(times, clip.duration), local.at([*range(len(times)), 0])
        if (ours := carried_over(local, file.skeleton, self._source.skeleton, self._held)) is None:
            raise UsageError(f"The bones of {file.path} have other axes than those of {self._source.path.name}.")
        return partial(_sample, times, self._binding.gripped(self._binding.from_source(ours)))
