"""Reading a bone map: the bones that a user gives for the standard bodies."""

import os
from collections.abc import Mapping

from rigsim.documents.faults import shown, suggestion
from rigsim.documents.parser import parse
from rigsim.errors import DefinitionError, Problem
from rigsim.exchange.anatomy.bone_map import BODIES, ESSENTIAL, parent_among
from rigsim.exchange.anatomy.bone_tree import BoneTree
from rigsim.exchange.readers.skeleton import SkeletonFile, refuse
from rigsim.model import files, load_rig
from rigsim.model.output_files import PathLike, as_path

BoneMap = Mapping[str, str | None] | PathLike


def read_bone_map(given: BoneMap, file: SkeletonFile) -> dict[str, int | None]:
    """Return the bone that a map gives each standard body, or None for one that it leaves empty."""
    data, source, problems = given, None, list[Problem]()
    if not isinstance(given, Mapping):
        content = files.read_bytes(as_path(given))
        if any(line.partition(b"#")[0].strip() for line in content.splitlines()):
            data, source, problems = parse(content, os.fspath(given))
    if not isinstance(data, Mapping):
        refuse(as_path(given), "a bone map has one `body: bone` on each line, such as `thigh_l: LeftUpLeg`.")
    bodies = {name: joint.body_a for name, joint in load_rig("humanoid").joints.items()} | {b: b for b in BODIES}
    skeleton, found = file.skeleton, dict[str, int | None]()
    tree = BoneTree(skeleton, skeleton.rest)
    for key, value in data.items():
        body, fault = bodies.get(key, ""), None
        bone = skeleton.names.index(str(value)) if value is not None and str(value) in skeleton.names else None
        if not body:
            fault = f"this is not one of the humanoid's bodies or joints. {suggestion(key, bodies)}"
        elif body in found:
            fault = f"{body} is given twice, once by the name of its joint. Keep one."
        elif bone is None and value not in (None, "none"):
            fault = f"{file.path.name} has no bone named {shown(value)}. {suggestion(value, skeleton.names)}"
        elif bone is None and body in ESSENTIAL:
            fault = "a humanoid cannot do without this. Name a bone."
        elif bone is not None and bone not in tree.parents:
            fault = f"{value} only holds or controls the skeleton. Name a bone that moves the skin."
        elif bone is not None and bone in found.values():
            fault = f"{value} is given to another body too. Give each bone to one."
        if fault is None:
            found[body] = bone
        else:
            problems.append(source.problem((str(key),), fault, not body) if source else Problem(fault, str(key)))
    if problems:
        raise DefinitionError(problems)
    return found


def check_order(file: SkeletonFile, tree: BoneTree, bones: Mapping[str, int]) -> None:
    """Refuse a map that has left a body's bone nearer to the root than its parent's."""
    for body, bone in list(bones.items())[1:]:
        if bone in tree.line(bones[parent := parent_among(body, bones)]):
            pair = f"{body} is {tree.names[bone]}, which carries {parent}, {tree.names[bones[parent]]}"
            refuse(file.path, f"with this map, {pair}. It must be the other way round; give both in the map.")
