"""A humanoid whose names mean nothing is found among its extra parts."""

import json
import struct
from pathlib import Path

import pytest
from exchange import figures
from exchange.baked import Bvh, recorded

import rigsim

PLAIN = """L R; - Root@floor Hips@hips Spine@waist Spine1@back Chest@chest Neck@neck Head@head Top@crown;
    Hips *Thigh@hip *Shin@knee *Foot@ankle *Toe@ball *End@tip;
    Chest *Collar@collar *Arm@shoulder *Fore@elbow *Hand@wrist *Index@palm *Nail@finger; *Hand *Thumb@thumb"""
BIPED = """L R; - Root@hips Hips@hips Spine@waist Chest@ribs Neck@neck Head@head Top@crown; Root Steps@floor;
    Spine *Thigh@hip *Shin@knee *Foot@ankle *Toe@ball *End@tip;
    Neck *Collar@collar *Arm@shoulder *Fore@elbow *Hand@wrist *Index@palm"""
ONE_ARM = PLAIN.partition("Chest *")[0] + "Chest RCollar@c0 RArm@c1 RFore@c2 RHand@c3 RIndex@c4"
PLACES = {
    "w": ("top", [(-0.1, 0.06, 1.4), (-0.2, 0.4, 1.6), (-0.25, 0.8, 1.7), (-0.3, 1.2, 1.5)]),
    "m": ("top", [(-0.12, 0, 1.45), (-0.2, 0, 1.2), (-0.22, 0, 0.9), (-0.25, 0, 0.6), (-0.25, 0, 0.3)]),
    "c": ("top", [(0, -0.04, 1.45), (0, -0.19, 1.44), (0, -0.48, 1.44), (0, -0.74, 1.44), (0, -0.83, 1.44)]),
    "k": ("hips", [(0.05, 0.15, 0.95), (0.08, 0.2, 0.75), (0.1, 0.23, 0.55), (0.1, 0.25, 0.4)]),
    "t": ("hips", [(-0.1, 0, 0.93), (-0.3, 0, 0.85), (-0.5, 0, 0.75), (-0.7, 0, 0.7)]),
    "s": ("hand", [(0, 0.82, 1.42), (0.9, 0.82, 1.42)]),
}
WINGS, TAIL = "; Chest *W0@w0 *W1@w1 *W2@w2 *W3@w3", "; Hips T0@t0 T1@t1 T2@t2 T3@t3"
SWORD, CONTROLS = "; LHand S0@s0 S1@s1", "; Root *I0@hip *I1@knee *I2@ankle; Root *J0@shoulder *J1@elbow *J2@wrist"
STYLES = {
    "wings": PLAIN + WINGS,
    "cape": PLAIN + "; Chest M0@m0 M1@m1 M2@m2 M3@m3 M4@m4",
    "skirt": PLAIN + "; Hips *K0@k0 *K1@k1 *K2@k2 *K3@k3",
    "sword": PLAIN + SWORD,
    "controls": PLAIN + "; Hips *I0@hip *I1@knee *I2@ankle",
    "one arm": ONE_ARM + TAIL,
    "biped": BIPED,
    "biped with everything": BIPED + WINGS + TAIL + SWORD + CONTROLS,
}
PARTS = {"thigh": "Thigh", "shin": "Shin", "foot": "Foot", "upper_arm": "Arm", "forearm": "Fore", "hand": "Hand"}
WANTED = {"pelvis": "Hips", "chest": "Chest", "head": "Head"} | {
    f"{part}_{side}": side.upper() + name for part, name in PARTS.items() for side in "lr"
}


@pytest.mark.parametrize("style", STYLES)
def test_extra_parts_ride_along(style, monkeypatch):
    for letter, (segment, places) in PLACES.items():
        for number, place in enumerate(places):
            monkeypatch.setitem(figures.POINTS, f"{letter}{number}", (segment, place))
    monkeypatch.setitem(figures.STYLES, style, STYLES[style])
    named, nameless = (figures.Figure(style, named=named, rate=10, seconds=0.5) for named in (True, False))
    names = {hidden.name: bone.name for hidden, bone in zip(nameless.bones, named.bones, strict=True)}
    rig = rigsim.import_rig(nameless.bvh(Path("figure.bvh")))
    found = {body: names[entry.bone] for body, entry in rig.skeleton.bones.items() if body in WANTED}
    assert found == {body: name for body, name in WANTED.items() if name in names.values()}
    assert rigsim.check(rig) == []


def test_six_legs_make_a_creature():
    def leg(name, x, z):
        links = [(x, 0, z), (6 * x, 8, 0), (6 * x, -14, 0), (2 * x, -4, 0)]
        joints = [f"JOINT {name}_{n} {{ OFFSET {a} {b} {c} CHANNELS 1 Xrotation" for n, (a, b, c) in enumerate(links)]
        return " ".join(joints) + " }" * 4

    def part(name, rest):
        legs = " ".join(leg(f"{name[-1]}{x}", x, 0) for x in (2, -2))
        return f"{name} {{ OFFSET 0 0 15 CHANNELS 1 Xrotation {legs} {rest} }}"

    body = part("ROOT a", part("JOINT b", part("JOINT c", "")))
    Path("ant.bvh").write_text(f"HIERARCHY\n{body}\nMOTION\nFrames: 1\nFrame Time: 0.1\n{'0 ' * 27}\n")
    with pytest.warns(rigsim.RigsimWarning, match="is a guess"):
        assert rigsim.import_rig("ant.bvh").root == "a"


def edited_glb(figure, edit):
    content = figure.glb(Path("whole.glb")).read_bytes()
    (size,) = struct.unpack_from("<I", content, 12)
    edit(document := json.loads(content[20 : 20 + size]))
    Path("edited.glb").write_bytes(figures.pack_glb(document, content[28 + size :]))
    return [rigsim.import_rig(name).skeleton.bones for name in ("whole.glb", "edited.glb")]


def test_each_limb_may_have_a_skin_of_its_own():
    def split(document):
        names, parts = [node["name"] for node in document["nodes"]], {}
        for joint in document["skins"][0]["joints"]:
            parts.setdefault([mark in names[joint] for mark in ("Left", "Right", "")].index(True), []).append(joint)
        document["skins"] = [{"joints": joints} for joints in parts.values()]
        del document["nodes"][-1]["mesh"]

    whole, edited = edited_glb(figures.Figure(seconds=0.2), split)
    assert edited == whole


def test_controls_with_no_parent_are_on_no_limb():
    def add_poles(document):
        for x in (-9, 9):
            document["nodes"][document["scenes"][0]["nodes"][0]]["children"].append(len(document["nodes"]))
            document["skins"][0]["joints"].append(len(document["nodes"]))
            document["nodes"].append({"translation": [x, 35, 90]})
        del document["nodes"][document["scenes"][0]["nodes"][1]]["mesh"]

    whole, edited = edited_glb(figures.Figure(named=False, seconds=0.2), add_poles)
    assert edited == whole


@pytest.mark.filterwarnings("error")
def test_another_root_is_left_out_and_kept_in_the_bake(cli):
    text = figures.Figure("cmu", seconds=0.2).bvh(Path("alone.bvh")).read_text()
    ball = "ROOT ball\n{\nOFFSET 15 5 30\nCHANNELS 0\nEnd Site\n{\nOFFSET 0 10 0\n}\n}\n"
    Path("both.bvh").write_text(text.replace("ROOT", ball + "ROOT"))
    assert "Left out: ball." in cli("import", "both.bvh", "-o", "both.yaml").out
    rig = rigsim.import_rig("both.bvh")
    assert rig.bodies == rigsim.import_rig("alone.bvh").bodies
    recorded(rigsim.Scene(characters={"c": rigsim.Character(rig)}), "run.rigrec", 5)
    assert Bvh(rigsim.bake("run.rigrec", "out.bvh").file).hierarchy == Bvh("both.bvh").hierarchy
