"""Finding a character's skin, and binding it to its bodies."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from exchange import fbx_files, puppets
from exchange.baked import Glb, matrices, validate
from exchange.figures import Figure, glb_parts
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from view.dressed import BONES, write_figure, write_rig, write_scene

import rigsim
from rigsim.view import skins
from rigsim.view.draw_list import BODIES, COVERED, PROTRUDING, SKIN
from rigsim.view.drawing import draw
from rigsim.view.session import Session
from rigsim.view.sources import Source


def opened(name="scene.yaml", last=0):
    return Session([Source.open(name, last=last)])


def drawn(session, frame=0, **keys):
    return draw(session.history.at(frame), (), skins=session.skins, **keys).copies()


def layers(session, **keys):
    return {look.layer for look in drawn(session, **keys)}


def worn(session, frame=0):
    """Return the one skin as a file that can be read, and the frames of all the bodies that wear it."""
    ((look, copies),) = [each for each in drawn(session, frame).items() if each[0].layer == SKIN]
    Path("worn.glb").write_bytes(look.mesh.model)
    model = Glb.__new__(Glb)
    model.document, model.buffer = glb_parts(Path("worn.glb"))
    return model, matrices(copies.positions, copies.rotations).reshape(-1, look.mesh.bodies, 4, 4)


def skinned(model, placing_of):
    """Return the vertices of a GLB's first skin, given a function from a joint's node to its matrix."""
    document, points = model.document, []
    binds = model.array(document["skins"][0]["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
    joints = np.array([placing_of(document["nodes"][node]) for node in document["skins"][0]["joints"]]) @ binds
    for primitive in document["meshes"][0]["primitives"]:
        at, bones, weights = (model.array(primitive["attributes"][k]) for k in ("POSITION", "JOINTS_0", "WEIGHTS_0"))
        blend = np.einsum("vk,vkij->vij", weights / weights.sum(axis=1, keepdims=True), joints[bones])
        points.append(np.einsum("vij,vj->vi", blend[:, :3, :3], at) + blend[:, :3, 3])
    return np.vstack(points)


@pytest.mark.parametrize("kind", ["glb", "fbx"])
def test_each_character_of_a_recording_wears_the_skin_that_a_bake_gives_it(kind, cli):
    figure, path = Figure(axes="z", zero="A", seconds=0.2), Path(f"figure.{kind}")
    figure.glb(path) if kind == "glb" else fbx_files.character(figure).write(path)
    cli("import", path, "-o", "rig.yaml", "--height", "1.2")
    write_scene(places=(0, 3), frames=30)
    cli("run", "scene.yaml", "--record", "run.rigrec")
    session, origin = opened("run.rigrec", 30), rigsim.load_rig("rig.yaml").skeleton
    model, characters = worn(session, 30)
    assert session.notes == [] and len(characters) == 2
    for number, bodies in enumerate(characters):
        assert cli("bake", "run.rigrec", "--character", f"c{number}", "-o", f"{number}.glb").status == 0
        baked = Glb(f"{number}.glb")
        wanted = skinned(baked, lambda node, baked=baked: baked.world[node["name"]][-1])
        wanted = origin.position + Rotation.from_quat(origin.rotation).apply(origin.scale * wanted)
        found = skinned(model, lambda node, bodies=bodies: bodies[node["extras"]["body"]])
        assert KDTree(wanted).query(found)[0].max() < 0.003
        assert len(found) == len(wanted)


def test_shapes_are_faint_under_a_skin_and_plain_without_it():
    write_figure()
    write_scene()
    session = opened()
    assert layers(session) == {SKIN, COVERED, PROTRUDING}
    assert all(look.opacity < 1 for look in drawn(session))
    assert [(look.layer, look.opacity) for look in drawn(session, skin=skins.SOLID)] == [(SKIN, 1)]
    assert layers(session, skin=skins.OFF) == {BODIES}
    model, _ = worn(session)
    picture = Image.open(io.BytesIO(model.view(model.document["images"][0]["bufferView"])))
    assert picture.getcolors() == [(16, (255, 0, 0))]
    validate("worn.glb")


def test_a_change_to_the_joints_does_not_read_or_send_the_skin_again():
    write_figure()
    write_scene()
    before = drawn(session := opened(), skin=skins.SOLID)
    Path("rig.yaml").write_text(Path("rig.yaml").read_text().replace("10deg", "125deg"))
    assert session.reload() and list(drawn(session, skin=skins.SOLID)) == list(before)


def test_a_rig_with_no_skin_needs_no_note():
    write_rig(puppets.glb(BONES, skin={}))
    write_scene()
    assert (layers(session := opened()), session.notes) == ({BODIES}, [])
    Path("rig.yaml").write_text(Path("rig.yaml").read_text().replace("puppet.glb", "lost.bvh"))
    assert (layers(session := opened()), session.notes) == ({BODIES}, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, r"imported from .*puppet.glb, which is not there"),
        (lambda old: old.replace(b"red.png", b"tan.png"), "puppet.glb has changed"),
        (lambda old: old[:200], "puppet.glb"),
    ],
)
def test_a_source_that_is_lost_leaves_the_shapes_until_it_is_back(content, cause, cli):
    write_figure()
    write_scene(frames=1)
    old = (path := Path("puppet.glb")).read_bytes()
    path.write_bytes(content(old)) if content else path.unlink()
    status, _, err = cli("run", "scene.yaml", "--html", "out.html")
    assert status == 0 and err.count("c0 is drawn without its skin") == 1
    (note,) = (session := opened()).notes
    assert re.search(cause, note) and layers(session) == {BODIES}
    path.write_bytes(old)
    assert session.reload() and session.notes == [] and SKIN in layers(session)


def test_a_source_is_found_beside_a_recording_and_never_overwritten(cli):
    write_figure()
    write_scene(frames=1)
    assert "is an input" in cli("run", "scene.yaml", "--html", "puppet.glb").err
    Path("sent").mkdir()
    cli("run", "scene.yaml", "--record", "sent/run.rigrec")
    for name in ("puppet.glb", "red.png"):
        Path(name).rename(f"sent/{name}")
    assert SKIN in layers(opened("sent/run.rigrec"))
    assert "is an input" in cli("view", "sent/run.rigrec", "--html", "sent/puppet.glb").err


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"images": [{"uri": "lost.png"}]}, "no file 'lost.png'"),
        ({"images": [{"uri": "rig.yaml"}]}, "cannot be read as a PNG"),
        ({"images": [{"uri": "../red.png"}]}, "leads out of the folder"),
        ({"textures": []}, "index"),
        ({"material": {"pbrMetallicRoughness": {"baseColorFactor": "red"}}}, "baseColorFactor"),
    ],
)
def test_a_bad_material_costs_only_its_colour(keys, cause):
    write_figure(**keys)
    write_scene()
    (note,) = (session := opened()).notes
    assert cause in note and "images" not in worn(session)[0].document


def test_a_crowd_wears_as_many_skins_as_a_page_can_draw(monkeypatch):
    write_figure()
    write_scene(places=(0, 2, 4))
    monkeypatch.setattr(skins, "MOST_TRIANGLES", 2 * 12 * len(puppets.boxes(BONES)))
    session = opened()
    assert len(worn(session)[1]) == 2 and BODIES in layers(session)
    assert "without skins" in session.notes[0]
