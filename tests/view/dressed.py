"""A figure of two bones, with a red picture for a skin."""

from pathlib import Path

import numpy as np
from exchange import puppets
from exchange.figures import glb_parts, pack_glb
from PIL import Image

from rigsim.exchange.readers.formats import read_skeleton_file

BONES = puppets.chain(None, {"Leg": (0, 0, 0), "Head": (0, 0.9, 0), "Top": (0, 0.9, 0)})


def write_figure(material=None, **more):
    """Write `puppet.glb`, which takes its colour from `red.png`, and its rig. `more` replaces parts of its document."""
    document, blob = glb_parts(Path(puppets.glb(BONES, skin=puppets.boxes(BONES, 0.12))))
    (primitive,), views, accessors = document["meshes"][0]["primitives"], document["bufferViews"], document["accessors"]
    places = np.full((accessors[primitive["attributes"]["POSITION"]]["count"], 2), 0.25, "<f4")
    primitive["material"], primitive["attributes"]["TEXCOORD_0"] = 0, len(accessors)
    accessors.append({"bufferView": len(views), "count": len(places), "type": "VEC2", "componentType": 5126})
    views.append({"buffer": 0, "byteOffset": len(blob), "byteLength": places.nbytes})
    blob += places.tobytes()
    document |= {
        "materials": [material or {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "red.png"}],
        "buffers": [{"byteLength": len(blob)}],
    }
    Path("puppet.glb").write_bytes(pack_glb(document | more, blob))
    Image.new("RGB", (4, 4), "red").save("red.png")
    write_rig("puppet.glb")


def write_rig(source):
    """Importing would take a second to fit the shapes."""
    turn, rod = [0.5, 0.5, 0.5, 0.5], "[{type: capsule, from: [0, 0, 0.1], to: [0, 0, 0.8], radius: 0.1}]"
    Path("rig.yaml").write_text(f"""format: rig/1
bodies:
  leg: {{shapes: {rod}}}
  head: {{position: [0, 0, 0.9], shapes: {rod}}}
joints:
  waist: {{body_a: head, body_b: leg, anchor_b: [0, 0, 0.9], angular: {{swing: cone, swing_limit: 10deg}}}}
skeleton:
  file: {source}
  digest: "{read_skeleton_file(Path(source)).digest}"
  rotation: {turn}
  bones: {{leg: {{bone: Leg, rotation: {turn}}}, head: {{bone: Head, rotation: {turn}}}}}
""")


def write_scene(places=(0,), frames=60):
    """Write a scene in which copies of `rig.yaml` fall across the view."""
    characters = [f"c{n}: {{rig: rig.yaml, mode: ragdoll, position: [{x}, 0, 0]}}" for n, x in enumerate(places)]
    shoves = [f"{{frame: 1, body: c{n}.head, impulse: [20, 20, 0]}}" for n in range(len(places))]
    Path("scene.yaml").write_text(f"""format: scene/1
ground: true
frames: {frames}
characters: {{{", ".join(characters)}}}
timeline: [{", ".join(shoves)}]
""")
