"""Choosing the reader for a file with a skeleton."""

from pathlib import Path

from rigsim.exchange.readers.bvh import read_bvh
from rigsim.exchange.readers.fbx import read_fbx
from rigsim.exchange.readers.gltf import read_gltf
from rigsim.exchange.readers.skeleton import SkeletonFile, refuse


def read_skeleton_file(path: Path, contents: tuple[bytes, ...] = ()) -> SkeletonFile:
    """Read a file, or the `contents` that were kept of one."""
    suffix = path.suffix.lower()
    if suffix == ".bvh":
        return read_bvh(path, contents)
    if suffix == ".fbx":
        return read_fbx(path, contents)
    if suffix in (".gltf", ".glb", ".vrm", ".vrma"):
        return read_gltf(path, contents)
    kinds = "BVH (.bvh), FBX (.fbx), glTF (.gltf, .glb, .vrm, .vrma) or, for a rig, MJCF (.xml)"
    refuse(path, f"this kind of file is not read. Give {kinds}.")
