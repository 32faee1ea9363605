"""What the search for each reflex's constants rewards, and the range that each constant may take."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

import numpy as np
from crowd import SHOVED_AT, Crowd, flight, scene, shove, size_of
from outcomes import following, head_landing

import rigsim
from rigsim.kernels.data.reflex_tuning import CONSTANTS
from rigsim.maths.arrays import Array


class Objective:
    RANGES: ClassVar[dict[str, tuple[float, float]]]

    def __init__(self, rigs: Sequence[rigsim.Rig], clips: Mapping[str, float]) -> None:
        self.rigs, self.clips, self.random, self.remark = rigs, clips, np.random.default_rng(), ""

    def scores(self, constants: Array) -> Array:
        """Return one for each row of constants."""
        raise NotImplementedError

    def any_rig(self) -> rigsim.Rig:
        return self.rigs[self.random.integers(len(self.rigs))]

    def angle(self) -> float:
        return self.random.uniform(0, 360)

    @staticmethod
    def each(run: Callable[[Crowd], Array], scenes: Sequence[rigsim.Scene], constants: Array) -> Array:
        """Return a result for each row of constants and each scene."""
        crowd = Crowd([*scenes] * len(constants), np.repeat(constants, len(scenes), axis=0))
        results = run(crowd)
        return results.reshape(len(constants), len(scenes), *results.shape[1:])


class Balance(Objective):
    """Standing hard shoves, coming to rest soon, in few steps and with the trunk upright; and not stepping unpushed."""

    RANGES: ClassVar = {
        "stand_gain": (1, 4.5),
        "alert_gain": (0.5, 4),
        "spin_share": (0.8, 1.6),
        "rest_ahead": (-0.04, 0.01),
        "sole_middle": (0.35, 0.6),
        "sole_length": (0.5, 0.9),
        "sure_length": (0.4, 0.5),
        "sole_width": (1, 2.4),
        "yaw_hold": (0.2, 1),
        "crouch": (-0.09, 0.03),
        "level": (0.2, 0.8),
        "stoop": (0, 0.2),
        "give": (-0.6, 0.6),
        "sink": (-0.6, 0.6),
        "late_sink": (0.5, 2.5),
        "sink_onset": (0.2, 0.9),
        "descend": (0, 4),
        "groping": (0, 0.5),
        "rising": (0.1, 1),
        "firmness": (0.5, 3),
        "knee_slack": (0.001, 0.005),
        "lean_x": (-1.8, 0.3),
        "lean_y": (-1.2, 0.5),
        "bend_y": (0, 1.2),
        "arms_x": (-2, 1),
        "heave": (0.75, 1.1),
        "slope_lean": (0, 1.6),
        "hike": (0, 1.4),
        "standing_flinch": (0.7, 4),
        "step_boldness": (0, 1.3),
        "trigger": (0.003, 0.04),
        "dither": (0.1, 0.6),
        "pause": (0, 0.08),
        "same_foot": (0, 0.3),
        "swing_time": (0.26, 0.38),
        "hurry": (0, 0.5),
        "least_swing": (0.17, 0.26),
        "long_step": (0, 0.6),
        "lift": (0.04, 0.1),
        "press": (0, 0.03),
        "arrive": (0.8, 1.15),
        "toe_up": (-0.1, 0.2),
        "gap": (0.12, 0.2),
        "beyond_x": (-0.45, 0.1),
        "beyond_y": (-0.4, 0.2),
        "outward": (0.02, 0.14),
        "reach": (0.3, 0.55),
        "patience": (0.05, 0.3),
        "shift": (0.005, 0.09),
        "tidy_time": (0.28, 0.42),
    }
    _HARDEST = (92, 85, 92, 75, 72)
    """From forwards to backwards."""

    @staticmethod
    def _run(crowd: Crowd) -> Array:
        count, reactions = len(crowd.roots), crowd.w.reactions
        calm, done, lasted, bowed = np.zeros(count), np.zeros(count), np.zeros(count), np.zeros(count)
        for frame in crowd.frames(SHOVED_AT + 220):
            is_running = crowd.copies.is_running.copy()
            lasted, bowed = lasted + is_running, bowed + is_running * (1 - crowd.uprightness())
            if frame % 5 == 0:
                calm = (calm + 5) * (crowd.stands() & (reactions["tidy_steps"] == 0) & (reactions["quiet"] > 0.2))
                done[(calm >= 20) & (frame > SHOVED_AT + 30)] = frame
                crowd.stop((done > 0) | (crowd.counts["fall"] > 0))
        fell, steps = crowd.counts["fall"] > 0, np.minimum(crowd.counts["step"], 12)
        stood = np.where(done > 0, 1.5 - 0.4 * done / 250, 0.5) - 0.025 * steps - 0.01 * np.minimum(bowed, 20)
        return np.stack([np.where(fell, 0.2 * lasted / 250, stood), done > 0, steps], axis=1)

    def scores(self, constants: Array) -> Array:
        def pushed(rig: rigsim.Rig, degrees: float, impulse: float, **floor: float) -> rigsim.Scene:
            return scene(rig, shove(rig, degrees, impulse), reflexes=["balance"], **floor)

        own, uniform = self.rigs[0], self.random.uniform
        level = [
            pushed(own, 45 * n + uniform(-8, 8), most * uniform(0.85, 1.03)) for n, most in enumerate(self._HARDEST)
        ]
        level += [pushed(own, uniform(*ways), uniform(50, 82)) for ways in ((60, 120), (80, 100))]
        level += [pushed(self.any_rig(), self.angle(), uniform(8, 60)) for _ in range(5)]
        level += [pushed(self.any_rig(), self.angle(), uniform(0.1, 4)) for _ in range(2)]
        floors = [(own, 10.5, way, 32) for way in (0, 60, 120, 180, 240, 300)]
        floors += [(own, 15, way, 20) for way in (90, 130, 180)] + [(self.any_rig(), 11, self.angle(), 25)]
        sloped = [
            pushed(rig, self.angle(), impulse * uniform(0.8, 1.2), slope=slope, downhill=way + uniform(-30, 30))
            for rig, slope, way, impulse in floors
        ]
        results = np.hstack([self.each(self._run, scenes, constants) for scenes in (level, sloped)])
        stood = results[..., 1].mean(axis=0)
        self.remark = f"hard {stood[:7].mean():.2f}, any {stood[7:14].mean():.2f}, slope {stood[14:].mean():.2f}"
        return (results[..., 0].sum(axis=1) - 0.15 * results[:, 12:14, 2].sum(axis=1)) / len(stood)


class Assisted(Objective):
    """Keeping to the clip on level floors, slopes and stairs, smoothly, with little help; and bearing light hits."""

    RANGES: ClassVar = {
        "stiffness": (8000, 20000),
        "damping": (300, 2500),
        "turn_stiffness": (600, 7000),
        "turn_damping": (15, 250),
        "clearance": (0.005, 0.07),
        "swing_speed": (0.2, 1.2),
        "swing_range": (0.3, 2.5),
        "swing_rate": (10, 60),
        "swing_truth": (-0.4, 1),
        "stance_truth": (-0.3, 0.7),
        "catch": (0.1, 1),
        "swing_toe": (-0.1, 0.3),
        "swing_height": (0, 1.2),
        "swing_turn": (0.4, 1.1),
        "stance_turn": (-0.8, 0.6),
        "push": (-0.6, 1.2),
        "push_damping": (-0.03, 0.12),
        "swing_share": (0, 0.8),
        "grip": (0, 1),
        "release": (4, 30),
        "run_stiffness": (2000, 12000),
        "waiting": (0, 40),
        "soar": (-0.06, 0.1),
        "drift": (0.5, 5),
        "foresight": (0.03, 0.3),
        "tread_rate": (10, 60),
        "settle": (-0.005, 0.01),
        "dip": (0, 0.6),
    }

    def scores(self, constants: Array) -> Array:
        def led(rig: rigsim.Rig, clip: str, speed: float = 0, *cues: rigsim.Cue, **keys: object) -> rigsim.Scene:
            keys |= {"clip_velocity": (speed * size_of(rig), 0, 0), "clip_start": self.random.uniform(0, 0.2)}
            return scene(rig, *cues, root="assisted", clip=clip, **keys)

        own, uniform, walks = self.rigs[0], self.random.uniform, [c for c, speed in self.clips.items() if not speed]
        level = [led(own, "walk"), *(led(rig, clip) for clip in walks for rig in (own, self.any_rig()))]
        travelling = [(self.any_rig(), clip, speed) for clip, speed in 2 * list(self.clips.items()) if speed]
        runs = [led(rig, clip, speed * uniform(0.65, 1.2)) for rig, clip, speed in travelling]
        hit = [led(own, "walk", 0, shove(own, self.angle(), uniform(30, 75), int(uniform(40, 110)))) for _ in range(3)]
        hit += [scene(rig, shove(rig, self.angle(), 35), root="assisted") for rig in (own, self.any_rig())]
        for rises in (False, True, True):  # It sets off from a standstill, as it is told to or after getting up.
            cue = rigsim.Cue(frame=5, character="a", clip="walk", clip_start=uniform(0, 1.1), get_up=rises)
            hit.append(scene(own, cue, root="assisted"))
        stairs = [
            led(own, "walk").replace(bodies={"stairs": flight(uniform(0.8, 1.5), rise)}) for rise in (0.15, -0.15)
        ]
        stairs[1] = stairs[1].replace(characters={"a": stairs[1].characters["a"].replace(position=(0, 0, 0.9))})
        sloped = [led(own, "walk", slope=uniform(14, 18), downhill=way) for way in (0, 180, self.angle())]
        results = np.hstack(
            [self.each(following, scenes, constants) for scenes in (level + runs + hit + stairs, sloped)]
        )
        distance, angle, help_used, jitter, fell = np.moveaxis(results, -1, 0)
        weights = np.array([6.0] + [1.0] * (len(level) - 1) + [0.1] * len(runs + hit + stairs) + [0.3] * len(sloped))
        self.remark = f"the walk is {distance[:, 0].mean():.3f} m off; {(fell > 0).mean():.0%} fall"
        costs = (
            weights * (np.minimum(distance, 0.3) / 0.03 + angle / 4)
            + 0.4 * help_used
            + 0.5 * jitter
            + 3 * (fell > 0)
            + 3 * fell
        )
        high_stepping = 6 * constants[:, list(CONSTANTS).index("clearance")]
        return -costs.mean(axis=1) - high_stepping


class Brace(Objective):
    """A head that lands slowly, from standing, balancing or walking."""

    RANGES: ClassVar = {
        "brace_time": (0.08, 0.35),
        "leg_strength": (0.02, 0.6),
        "brace_strength": (0.4, 1),
        "arm_bend": (0.15, 1),
        "arm_reach": (0, 1.6),
        "arm_spread": (0, 0.7),
        "anticipation": (0, 1),
        "landing_tilt": (0, 2),
    }

    def falls(self) -> list[rigsim.Scene]:
        ways = [{"reflexes": ["brace"]}, {"reflexes": ["balance", "brace"]}]
        ways.append({"reflexes": ["brace"], "root": "assisted", "clip": "walk"})
        scenes = []
        for n in range(18):
            rig = self.any_rig() if n % 3 == 0 else self.rigs[0]
            cue = shove(rig, 20 * n + self.random.uniform(0, 20), self.random.uniform(90, 150))
            scenes.append(scene(rig, cue, **ways[n % 3]))
        return scenes

    def scores(self, constants: Array) -> Array:
        speeds = self.each(head_landing, self.falls(), constants)[..., 0]
        self.remark = f"the head lands at {speeds.mean():.2f} m/s"
        return -(speeds + 0.2 * speeds * speeds).mean(axis=1)


OBJECTIVES: dict[str, type[Objective]] = {"balance": Balance, "assisted": Assisted, "brace": Brace}
