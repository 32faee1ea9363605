"""Keys of reflexes that have no effect."""

import pytest

CLIPS = {"front": "get_up_front"}


def scene(cues, **keys):
    timeline = [{"frame": 10 * number, "character": "a", **cue} for number, cue in enumerate(cues, 1)]
    hero = {"rig": "humanoid", "mode": "normal", **keys}
    return {"format": "scene/1", "ground": True, "characters": {"a": hero}, "timeline": timeline}


@pytest.mark.parametrize(
    ("document", "key"),
    [
        (scene([], assist={"max_force": 5}), "characters.a.assist"),
        (scene([], assist={"max_force": 5}, root="assisted", mode="ragdoll"), "characters.a.assist"),
        (scene([{"root": "free"}, {"assist": {"max_force": 5}, "strength": 1}], root="assisted"), "timeline[1].assist"),
        (scene([], get_up_clips=CLIPS, root="assisted"), "characters.a.get_up_clips"),
        (scene([], reflexes=["balance", "brace"], root="follow"), "characters.a.reflexes"),
        (scene([], reflexes=["balance"], mode="ragdoll"), "characters.a.reflexes"),
        (scene([{"reflexes": ["balance"], "root": "follow"}]), "timeline[0].reflexes"),
    ],
)
def test_a_key_that_never_comes_into_use(draft, document, key):
    draft(document).finds("unused-setting", key, 1)


@pytest.mark.parametrize(
    "document",
    [
        scene([{"root": "assisted"}], assist={"max_force": 5}),
        scene([{"get_up": True}], assist={"max_force": 5}, get_up_clips=CLIPS, mode="ragdoll"),
        scene([], reflexes=["balance", "get_up"], get_up_clips=CLIPS, mode="ragdoll"),
        scene([{"root": "free"}], reflexes=["balance"], root="follow"),
        scene([{"recover": True}], reflexes=["balance"], mode="ragdoll"),
    ],
)
def test_a_key_that_is_used_later(draft, document):
    assert draft(document).check() == []
