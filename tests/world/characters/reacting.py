"""A scene in which a character goes through every reflex."""

from builders import ball

from rigsim import Character, Cue, Scene

ALL = ("balance", "brace", "get_up")
ROOTS = ("free", "follow", "assisted")
FRAMES = 640


def scene(root, **more):
    """It is hit by a ball and shoved, and then felled. A root that follows ignores hits, so that one goes limp."""
    hero = Character("humanoid", mode="normal", root=root, reflexes=ALL, clip=None if root == "free" else "walk")
    timeline = [Cue(frame=20, body="hero.chest", impulse=(40, 10, 0))]
    timeline += [Cue(frame=70, character="hero", mode="ragdoll")] * (root == "follow")
    timeline += [Cue(frame=70, body="hero.chest", impulse=(220, 0, 0))]
    bodies = {"shot": ball(mass=2, position=(0.1, 0.8, 1.3), velocity=(0, -6, 0)), **more.pop("bodies", {})}
    characters = {**more.pop("characters", {}), "hero": hero}
    return Scene(ground=True, frames=FRAMES, bodies=bodies, characters=characters, timeline=timeline, **more)
