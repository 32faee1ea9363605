"""The glTF export, read back from the draft's rules."""

import json
import os
import shutil
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from exchange import puppets
from exchange.baked import Glb, matrices, recorded, validate
from exchange.exporting import draft, rigs
from exchange.exporting.physics_glb import PHYSICS, PhysicsGlb, rigid
from exchange.exporting.rigs import RIGS, approx, label, rig_named
from exchange.figures import Figure, glb_parts
from referencing import Registry, Resource

import rigsim
from rigsim.exchange.readers.formats import read_skeleton_file

Y_UP = matrices((0, 0, 0), puppets.turn(x=-90))


def check(rig, mode="ragdoll", **options):
    exported = rigsim.export_rig(rig, "out.glb", mode=mode, **options)
    file = PhysicsGlb("out.glb")
    rigs.check_bodies(rig, parts := file.parts(rig))
    rigs.check_joints(rig, file.links(rig), exported, mode)
    rigs.check_filters(rig, parts, file.apart())
    assert file.rig_space(rig)[:, 2:] == approx(Y_UP[:, 2:])  # upright, with the same origin
    return file, exported


@pytest.mark.parametrize("name", RIGS)
def test_it_holds_the_rig_and_is_valid(name):
    check(rig_named(name))
    draft.check(glb_parts(Path("out.glb"))[0])
    validate("out.glb")


@pytest.mark.parametrize("root", ["static", "kinematic"])
def test_drives_and_fixed_bodies(root):
    file, exported = check(rigs.gadget(root), "normal")
    draft.check(file.document)
    assert ("Static bodies are kinematic" in exported.losses) == (root == "static")


@pytest.mark.skipif("RIGSIM_GLTF_SCHEMAS" not in os.environ, reason="RIGSIM_GLTF_SCHEMAS names no folder of schemas")
@pytest.mark.parametrize("name", RIGS)
def test_the_drafts_schemas_pass_it(name):
    schemas = {
        path.name: json.loads(path.read_text()) for path in Path(os.environ["RIGSIM_GLTF_SCHEMAS"]).glob("*.json")
    }
    registry = Registry().with_resources((key, Resource.from_contents(schema)) for key, schema in schemas.items())
    rigsim.export_rig(rig_named(name), "out.glb", mode="normal")
    document, _ = glb_parts(Path("out.glb"))
    uses = [(f"glTF.{key}", document["extensions"][key]) for key in (PHYSICS, "KHR_implicit_shapes")]
    uses += [
        (f"node.{PHYSICS}", n["extensions"][PHYSICS]) for n in document["nodes"] if PHYSICS in n.get("extensions", ())
    ]
    for kind, value in uses:
        jsonschema.validate(value, schemas[f"{kind}.schema.json"], registry=registry)


@pytest.mark.parametrize("name", ["humanoid", "skinned", "mocap"])
def test_nodes_stand_as_in_a_bake_of_the_rest_pose(name):
    rig = rig_named(name)
    recorded(rigsim.Scene(characters={"c": rigsim.Character(rig)}), "rest.rigrec", 1)
    rigsim.bake("rest.rigrec", "baked.glb")
    rigsim.export_rig(rig, "out.glb")
    baked, file = Glb("baked.glb").world, PhysicsGlb("out.glb")
    bones = [node for node in file.world if file.nodes[node]["name"] in baked and "skin" not in file.nodes[node]]
    pairs = [(file.nodes[node]["name"], node) for node in bones]
    pairs = pairs if rig.skeleton else [(f"c.{body}", node) for body, node in file.bodies.items()]
    shift = np.eye(4)
    shift[:3, 3] = file.rig_space(rig)[:3, :3] @ (rig.skeleton.position if rig.skeleton else np.zeros(3))
    assert len(pairs) >= len(rig.bodies)
    for baked_name, node in pairs:
        assert file.world[node] == approx(shift @ baked[baked_name][0]), baked_name


def test_the_skin_is_kept_and_the_animations_are_not():
    rig = rig_named("skinned")
    exported = rigsim.export_rig(rig, "out.glb")
    file, (source, _) = PhysicsGlb("out.glb"), glb_parts(Path(rig.skeleton.file))
    assert set(file.bodies.values()) <= set(file.document["skins"][0]["joints"])
    assert file.document["skins"][0]["joints"] == source["skins"][0]["joints"] and "animations" not in file.document
    assert any("skin" in file.nodes[node] for node in file.world) and ("Walk",) in exported.losses.values()


def test_shapes_keeps_the_bones_names_and_axes_and_needs_no_source():
    rig = rigsim.import_rig(Figure().glb(Path("hero.glb")))
    os.remove("hero.glb")
    with pytest.raises(rigsim.UsageError, match=r"--skeleton FILE.*--shapes"):
        rigsim.export_rig(rig, "out.glb")
    file, _ = check(rig, shapes=True)
    assert "skins" not in file.document and file.rig_space(rig) == approx(Y_UP)


def test_importing_the_file_takes_no_collider_or_joint_for_a_bone():
    rig = rig_named("skinned")
    rigsim.export_rig(rig, "out.glb")
    source, written = (read_skeleton_file(Path(file)).skeleton.names for file in (rig.skeleton.file, "out.glb"))
    assert written == ("ragdoll", *source)


def test_a_moved_source_is_found_and_never_overwritten():
    rig = rigsim.import_rig(Figure().glb(Path("hero.glb")))
    with pytest.raises(rigsim.UsageError, match="is an input"):
        rigsim.export_rig(rig, "hero.glb", shapes=True)
    shutil.move("hero.glb", "moved.glb")
    with pytest.raises(rigsim.UsageError, match="is an input"):
        rigsim.export_rig(rig, "moved.glb", skeleton="moved.glb")
    assert "moved.glb" in rigsim.export_rig(rig, "out.glb", skeleton="moved.glb").contents


def test_the_sources_buffer_is_never_overwritten():
    document, blob = glb_parts(Figure().glb(Path("hero.glb")))
    document["buffers"][0]["uri"] = "hero.bin"
    Path("hero.gltf").write_text(json.dumps(document))
    Path("hero.bin").write_bytes(blob)
    Path("out.glb").hardlink_to("hero.bin")
    with pytest.raises(rigsim.UsageError, match="is an input"):
        rigsim.export_rig(rigsim.import_rig("hero.gltf"), "out.glb")


@pytest.mark.filterwarnings("ignore:puppet.glb")
@pytest.mark.parametrize("scale", [[2, 2, 2], [-1, 1, 1], [1, 1.2, 1]])
def test_an_armatures_scale_is_undone_or_reported(scale):
    bones = {"Armature": (None, (0, 0, 0))} | puppets.person() | {"Hips": ("Armature", (0, 0.95, 0))}
    rig = rigsim.import_rig(puppets.glb(bones, skin={}, saved={"Armature": {"scale": scale}}))
    if scale[1] == scale[2]:
        assert not any("shears" in remark for remark in check(rig)[1].losses)
    else:
        sheared = next(
            names for remark, names in rigsim.export_rig(rig, "out.glb").losses.items() if "shears" in remark
        )
        assert "upper_arm_l" in sheared and "pelvis" not in sheared


def test_a_body_with_no_bone_gets_a_node_and_old_physics_is_replaced():
    rigsim.export_rig(rig_named("skinned"), "first.glb")
    rig = rigsim.import_rig(Figure(axes="z").glb(Path("hero.glb")))
    sword = rigsim.Body(position=(1, 0, 1), shapes=[rigsim.Box(size=(0.05, 0.05, 1))])
    with pytest.warns(rigsim.RigsimWarning, match="not the same"):
        exported = rigsim.export_rig(
            rig.replace(bodies={**rig.bodies, "sword": sword}), "out.glb", skeleton="first.glb"
        )
    file = PhysicsGlb("out.glb")
    assert rigid(file.world[file.bodies["sword"]]) == approx(file.rig_space(rig) @ matrices((1, 0, 1), (0, 0, 0, 1)))
    assert "Replaced the physics that the source had" in exported.losses and label(rig, "head") in file.bodies
    assert len(file.shared["physicsJoints"]) == len(file.links(rig)) == len(rig.joints)
    validate("out.glb")
