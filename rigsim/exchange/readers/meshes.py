"""Choosing the reader for a mesh file."""

from pathlib import Path

from rigsim.exchange.readers.gltf_meshes import read_gltf_mesh
from rigsim.exchange.readers.obj import read_obj
from rigsim.exchange.readers.ply import read_ply
from rigsim.exchange.readers.skeleton import refuse
from rigsim.exchange.readers.stl import read_stl
from rigsim.model.bodies.geometry import MeshFile


def read_mesh(path: Path, node: str | None = None) -> MeshFile:
    """Read a file's triangles, or those of one node, where the file places them."""
    suffix = path.suffix.lower()
    if suffix in (".gltf", ".glb"):
        return read_gltf_mesh(path, node)
    if suffix == ".obj":
        return read_obj(path, node)
    if suffix not in (".stl", ".ply"):
        refuse(path, "this kind of file is not read as a mesh. Give OBJ, STL, PLY, glTF or GLB.")
    if node is not None:
        refuse(path, f"only glTF and OBJ files have nodes to pick. Remove #{node}.")
    return read_stl(path) if suffix == ".stl" else read_ply(path)
