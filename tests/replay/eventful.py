"""A run in which everything happens, for the tests of snapshots and replays."""

import numpy as np
from builders import ball, block, crate, rod

from rigsim import Character, Clip, Scene

FRAMES = 130
WAVE = Clip(keys=[{"time": 0, "joints": {"elbow_l": 0.1}}, {"time": 0.3, "joints": {"elbow_l": 1.3}}], loop=False)
TIMELINE = [
    {"frame": 8, "character": "ann", "overrides": {"elbow_r": {"anchor_b": (0, 0, -0.31)}}},
    {"frame": 15, "character": "ann", "limbs": {"shoulder_l": 0.2}, "blend": 0.2},
    {"frame": 40, "character": "ann", "mode": "ragdoll"},
    {"frame": 40, "body": "ann.chest", "impulse": (40, 10, 0)},
    {"frame": 70, "character": "ann", "clear_override": "elbow_r"},
    {"frame": 110, "character": "ann", "recover": True},
]


def scene(knee=-0.44, timeline=TIMELINE, **ann):
    settings = {"mode": "normal", "clip": "walk", "root": "follow", "position": (0, 0, 0.02)} | ann
    return Scene(
        ground=True,
        restitution=0.2,
        bodies={
            "step": block((1, 1, 0.2), (1.6, 0.3, 0.1)),
            "crate": crate(position=(-3, 0, 0.1)),
            "ball": ball(position=(-3, 0.03, 5.5)),
            "rod": rod(position=(1.6, 0.3, 0.6)),
        },
        characters={
            "ann": Character("humanoid", overrides={"knee_l": {"anchor_b": (0, 0, knee)}}, **settings),
            "bob": Character("humanoid", mode="normal", position=(0, 4, 0)),
        },
        timeline=timeline,
    )


def direct(world):
    """Queue what Python asks for in the world's present frame."""
    ann, bob, frame = world.characters["ann"], world.characters["bob"], world.frame
    if frame == 5:
        bob.play(WAVE, blend=0.1)
    elif frame == 20:
        bob.slots["wrist_l"].override(rotation_a={"axis": (1, 2, 3), "angle": 0.3})
        ann.slots["knee_l"].override(collide=True)
    elif frame in (30, 31):
        bob.set_targets(bob.targets, np.full((22, 3), 0.5))
    elif frame == 45:
        bob.play("walk", speed=1.5)
        world.bodies["rod"].apply_impulse((-1, 0, 2))
    elif frame == 60:
        bob.mode = "ragdoll"
        bob.slots["wrist_r"].override(enabled=False)
    elif frame == 90:
        world.bodies["rod"].set_state(position=(1, 0, 1))
    elif frame == 115:
        ann.play(WAVE)


def run(world, until=FRAMES):
    while world.frame < until:
        direct(world)
        world.step()
