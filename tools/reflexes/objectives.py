"""What the search for each reflex's constants rewards, and the range that each constant may take."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
from crowd import SHOVED_AT, Crowd, scene, shove

import rigsim
from rigsim.maths.arrays import Array


class Objective:
    RANGES: ClassVar[dict[str, tuple[float, float]]]

    def __init__(self, rigs: Sequence[rigsim.Rig], clips: Sequence[str]) -> None:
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
        **{"stand_gain": (0.5, 4), "alert_gain": (0.5, 5), "spin_share": (0.5, 1.8), "rest_ahead": (-0.03, 0.02)},
        **{"sole_middle": (0.25, 0.6), "sole_length": (0.3, 0.85), "sole_width": (0.5, 2), "yaw_hold": (0, 1)},
        **{"crouch": (-0.09, 0.06), "sink": (-0.9, 0.6), "descend": (0, 3), "level": (0.15, 1), "stoop": (0, 0.2)},
        **{"lean_x": (-2.3, 0.5), "lean_y": (-1.2, 1), "bend_x": (-0.5, 1.2), "bend_y": (-0.5, 1.2), "arms_x": (-3, 3)},
        **{"heave": (0.75, 1.2), "give": (-0.8, 0.8), "standing_flinch": (0.7, 5), "trigger": (0.003, 0.05)},
        **{"swing_time": (0.24, 0.42), "hurry": (0, 0.5), "least_swing": (0.17, 0.27), "pause": (0, 0.08)},
        **{"lift": (0.04, 0.12), "press": (0, 0.05), "arrive": (0.7, 1.2), "toe_up": (-0.15, 0.3)},
        **{"beyond_x": (-0.5, 0.3), "beyond_y": (-0.5, 0.3), "outward": (0.02, 0.16), "gap": (0.12, 0.22)},
        **{"beyond_back": (-0.5, 0.3), "insist": (-0.05, 0.2), "slope_lean": (-1, 2)},
        **{"downhill_x": (-0.5, 0.7), "downhill_back": (-0.4, 1), "downhill_y": (-0.5, 0.6)},
        **{"reach": (0.35, 0.65), "long_step": (0, 0.6), "same_foot": (0, 0.25)},
        **{"patience": (0.05, 0.35), "shift": (0.005, 0.08), "tidy_time": (0.28, 0.45)},
    }
    _HARDEST = (92, 85, 92, 75, 72)
    """From forwards to backwards."""

    @staticmethod
    def _run(crowd: Crowd) -> Array:
        count = len(crowd.roots)
        calm, done, lasted, bowed = np.zeros(count), np.zeros(count), np.zeros(count), np.zeros(count)
        for frame in crowd.frames(SHOVED_AT + 220):
            is_running = crowd.copies.is_running.copy()
            lasted, bowed = lasted + is_running, bowed + is_running * (1 - crowd.uprightness())
            if frame % 5 == 0:
                calm = (calm + 5) * (crowd.stands() & (crowd.w.reactions["tidy_steps"] == 0))
                done[(calm >= 20) & (frame > SHOVED_AT + 30)] = frame
                crowd.stop((done > 0) | (crowd.counts["fall"] > 0))
        fell, steps = crowd.counts["fall"] > 0, np.minimum(crowd.counts["step"], 12)
        stood = np.where(done > 0, 1.5 - 0.4 * done / 250, 0.7) - 0.025 * steps - 0.01 * np.minimum(bowed, 20)
        return np.stack([np.where(fell, 0.2 * lasted / 250, stood), done > 0, steps], axis=1)

    def scores(self, constants: Array) -> Array:
        def pushed(rig: rigsim.Rig, degrees: float, impulse: float, **floor: float) -> rigsim.Scene:
            return scene(rig, shove(rig, degrees, impulse), reflexes=["balance"], **floor)

        own, uniform = self.rigs[0], self.random.uniform
        level = [pushed(own, 45 * n + uniform(-8, 8), most * uniform(0.85, 1.03)) for n, most in enumerate(self._HARDEST)]
        level += [pushed(own, uniform(100, 260), uniform(40, 68)) for _ in range(2)]
        level += [pushed(self.any_rig(), self.angle(), uniform(15, 70)) for _ in range(5)]
        level += [pushed(self.any_rig(), self.angle(), uniform(0.1, 4)) for _ in range(2)]
        sloped = [
            pushed(rig, self.angle(), uniform(20, 42), slope=uniform(9, 12), downhill=60 * n + uniform(0, 60))
            for n, rig in zip((0, 1, 2, 3, 4, 5, 2, 3), 6 * [own] + [self.any_rig(), self.any_rig()], strict=True)
        ]
        results = np.hstack([self.each(self._run, scenes, constants) for scenes in (level, sloped)])
        stood = results[..., 1].mean(axis=0)
        self.remark = f"hard {stood[:7].mean():.2f}, any {stood[7:14].mean():.2f}, slope {stood[14:].mean():.2f}"
        return (results[..., 0].sum(axis=1) - 0.15 * results[:, 12:14, 2].sum(axis=1)) / len(stood)


OBJECTIVES: dict[str, type[Objective]] = {"balance": Balance}
