"""An imported clip keeps its file's timing, is bound along +X, and stands on the floor."""

import numpy as np
import pytest
from exchange.puppets import boxes, degrees, glb, lowest, person, playing, turn

import rigsim


def knee(times, angles, kind, time):
    clip = glb(person(), [("LeftLeg", "rotation", times, [turn(x=angle) for angle in angles], kind)], {})
    return np.degrees(playing("humanoid", clip, clip_start=time).characters["c"].measure().swing[15, 0])


def test_a_late_first_key_is_held_until_its_time():
    assert [knee([1, 2], [0, 90], "LINEAR", time) for time in (0.5, 1.5)] == pytest.approx([0, 45], abs=0.1)


def test_a_stepped_pose_is_no_leading_t_pose():
    assert knee([0, 0.1, 0.2, 1], [20, 50, 80, 80], "STEP", 0.05) == pytest.approx(20, abs=0.1)


def test_dense_keys_are_all_kept():
    times = np.arange(1201) / 2400
    clip = rigsim.load_clip(glb(person(), [("LeftLeg", "rotation", times, [turn(x=90 * t) for t in times])], {}))
    assert [key.time for key in clip.keys] == pytest.approx(times, abs=1e-7)


def moving(headings, direction):
    times = np.linspace(0, 2, len(headings))
    path = [(t * np.sin(np.radians(direction)), 0.95, t * np.cos(np.radians(direction))) for t in times]
    tracks = [("Hips", "rotation", times, [turn(y=y) for y in headings]), ("Hips", "translation", times, path)]
    return rigsim.load_clip(glb(person(), tracks, {}))


@pytest.mark.parametrize("direction", [0, 33, 140, -90])
def test_a_walk_goes_along_x_however_the_hips_start(direction):
    clip = moving(np.add([40, 0, -10, 10, -10, 0], direction), direction)
    assert np.degrees(np.arctan2(*clip.keys[-1].offset[1::-1])) == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("direction", [45, 90, 180])
@pytest.mark.parametrize("start", [0, 12])
def test_a_side_step_or_a_retreat_still_faces_x(direction, start):
    clip = moving([start, start, 0], direction)
    assert degrees(clip.keys[-1].rotation) < 0.1


@pytest.mark.parametrize(("gaze", "kept"), [(-40, 40), (0, 0)])
def test_a_stance_keeps_its_angle_only_if_the_head_looks_ahead(gaze, kept):
    tracks = [(name, "rotation", [0, 1], [turn(y=y)] * 2) for name, y in (("Hips", 40), ("Head", gaze))]
    assert degrees(rigsim.load_clip(glb(person(), tracks, {})).keys[0].rotation) == pytest.approx(kept, abs=0.1)


def test_a_brief_stand_before_a_climb_is_on_the_floor():
    path = [(0, 0.95, 0), (0, 0.95, 0), (0, 1.55, 0.5), (0, 1.55, 0.5)]
    clip = glb(person(), [("Hips", "translation", [0, 0.2, 0.8, 5], path)], {})
    assert [lowest(playing("humanoid", clip, clip_start=t)) for t in (0, 4)] == pytest.approx([0, 0.6], abs=0.02)


@pytest.mark.parametrize("own", [True, False])
def test_a_clip_that_goes_on_to_lie_in_the_floor_starts_on_it(own):
    times = [0, 0.3, 0.8, 4]
    path = [(0, 0.95, 0), (0, 0.95, 0), (0, -0.15, -0.9), (0, -0.15, -0.9)]
    tracks = [("Hips", "translation", times, path), ("Hips", "rotation", times, [turn(x=x) for x in (0, 0, -90, -90)])]
    clip = glb(person(), tracks, boxes(person(), 0.02))
    rig = rigsim.import_rig(clip) if own else "humanoid"
    assert degrees(rigsim.load_clip(clip).keys[0].rotation) < 1
    assert [lowest(playing(rig, clip, clip_start=time)) for time in (0, 3)] == pytest.approx([0, 0], abs=0.002)
