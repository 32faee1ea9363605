"""A world as it stands between frames: its contents, their arrays, and the solver that advances them."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from rigsim.errors import RigsimWarning
from rigsim.kernels.animation import BUSY, MET_WALL, animate_characters
from rigsim.kernels.collision.departures import wake_touching
from rigsim.kernels.constraints.general_joint.phases import measure_joints
from rigsim.kernels.data.animation import GIVEN
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.joints import OPEN
from rigsim.kernels.data.record_arrays import words
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.kernels.data.tuning import HUGE, UNIT_TOLERANCE
from rigsim.kernels.dynamics.integration import find_authored_frames
from rigsim.kernels.jit.loader import runner, standard_float_mode
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.kernels.pulls import find_pulls
from rigsim.kernels.rest import measure_speeds
from rigsim.kernels.solver import Solver
from rigsim.kernels.spatial.scenery import fit_scenery, list_scenery
from rigsim.maths.arrays import Array
from rigsim.model import AnyJoint, Scene
from rigsim.world.packing.instances import CharacterInstance, Instance, SceneJoint
from rigsim.world.packing.members import write_members
from rigsim.world.packing.packed_world import PackedWorld
from rigsim.world.packing.repack import repack
from rigsim.world.packing.splice import splice
from rigsim.world.packing.templates import SURFACE, scene_parameters


class WorldState:
    """Command handlers change it, and everything that reports on a run reads it. It has no queue and no timeline."""

    @standard_float_mode()
    def __init__(self, scene: Scene, threads: int) -> None:
        self.scene, self.threads, self.frame = scene, threads, 0
        self.packed = PackedWorld(scene)
        self.solver = Solver(self.arrays, threads)
        self._list_scenery()
        self.departed: list[SceneJoint] = []
        """The joints that commands have removed, until their live objects are told."""
        self.stopped: list[tuple[str, str]] = []
        """The characters that came to a wall in the last frame, each with the body that it met."""
        self.is_breaker_stale = True
        self._is_connected, self._is_animating, self._knows_members = True, False, False
        self.has_events = False
        """Whether any character reacted to something in the last frame."""
        self.reflex_events: list[dict[str, Any]] = []
        self.find_animated()

    @property
    def arrays(self) -> Arrays:
        return self.packed.arrays

    def advance(self) -> bool:
        """Animate and solve one frame, and return whether every body is still finite."""
        self._connect()
        if self.packed.characters:
            self.fit_scenery()
        report = self.solver.run(animate_characters, len(self.packed.characters)) if self._is_animating else 0
        self._is_animating, self.stopped = bool(report & BUSY), self._take_stopped() if report & MET_WALL else []
        if len(self.arrays.springs) and not self._knows_members:
            write_members(self.packed)
            self._knows_members = True
        self.has_events = self.solver.react()
        finite = self.solver.step()
        self.frame += 1
        return finite

    # Following changes

    def invalidate_breaker(self) -> None:
        """Follow a change in which joints can break, or in when."""
        self.is_breaker_stale = True

    def reconnect(self) -> None:
        """Follow a change in which bodies a joint holds, in its kind, or of the arrays as a whole."""
        self.invalidate_breaker()
        self._knows_members, self._is_connected = False, self.solver.arrays is not self.arrays
        if self._is_connected:
            self.solver = Solver(self.arrays, self.threads)

    def _connect(self) -> None:
        """This work waits until it is needed, as a crowd may change many joints in one frame."""
        if not self._is_connected:
            self.packed.connect()
            self.solver.load_kernels()
            self._is_connected = True

    def repack(self) -> None:
        """Follow a change in what the world holds."""
        packed = self.packed
        leaving = [each for each in packed.packed_instances if packed.instances.get(each.name) is not each]
        self.wake_touching(leaving)
        if splice(packed, leaving):
            self.solver.follow_bodies()
        else:
            repack(packed)
            self.reconnect()
        self.find_animated()

    def separate(self, scene_ids: Array, scenes: Sequence[Scene]) -> None:
        """Put each cluster in one of some scenes, whose gravity, ground and default surface it takes."""
        w = self.arrays
        w.clusters["scene_id"], w.scene_parameters = scene_ids, scene_parameters(scenes)
        self._list_scenery()
        shapes = w.shapes[1:]
        of_shapes = scene_ids[w.body_topology["cluster"][shapes["body"]]]
        for field in SURFACE:
            inherited = np.concatenate([each.template.inherited[field] for each in self.packed.packed_instances])
            shapes[field][inherited] = w.scene_parameters[field][of_shapes[inherited]]

    def ease_joints(self, rows: Array) -> None:
        """Let some joints close gently whatever error they have now."""
        states = self.arrays.joint_states
        states["linear_slack"][rows] = states["angular_slack"][rows] = OPEN

    def ease_joints_of(self, body: int) -> None:
        """Let the joints of a body that was moved close gently."""
        ends = self.arrays.joint_ends
        held = (ends["body_a"] == body) | (ends["body_b"] == body)
        for place in np.flatnonzero(self.arrays.more_bodies == body):
            held |= (ends["first_more"] <= place) & (place < ends["last_more"])
        self.ease_joints(held)

    def _list_scenery(self) -> None:
        instances = self.packed.packed_instances
        list_scenery(self.arrays, np.array([DYNAMIC if i.template.rig else i.template.motion for i in instances]))
        self._has_scenery_jumped = True

    def fit_scenery(self) -> None:
        """Let kernels find the static and kinematic bodies where they are now."""
        if "scenery" not in self.arrays.held:
            self._list_scenery()
        if len(self.arrays.scenery if self._has_scenery_jumped else self.arrays.moving_scenery):
            runner(fit_scenery)(self.arrays, self._has_scenery_jumped, 0)
        self._has_scenery_jumped = False

    # Animation

    def animate(self, character: CharacterInstance) -> None:
        self.arrays.clocks[character.number].busy, self._is_animating = 1, True

    def find_animated(self) -> None:
        """Follow a change of the state as a whole."""
        self._has_scenery_jumped = True
        self._is_animating = bool(self.arrays.clocks["busy"].any() or self.arrays.playbacks["follows"].any())
        self.solver.load_reflexes(int(np.bitwise_or.reduce(self.arrays.figures["has"])))
        self.arrays.touches["has_drives"] = 0

    def write_reflexes(self, character: CharacterInstance) -> None:
        self.packed.write_reflexes(character)
        self.solver.load_reflexes(int(self.arrays.figures[character.number].has))

    def forget_reaction(self, character: CharacterInstance) -> None:
        w, number = self.arrays, character.number
        w.reactions[number] = w.helps[number] = w.reflex_targets[character.joints] = w.clocks[number].drag = 0
        self.animate(character)

    def _take_stopped(self) -> list[tuple[str, str]]:
        walls, names = self.arrays.clocks["wall"], list(self.packed.characters)
        stopped = [(names[number], self.packed.body_names[walls[number]]) for number in np.flatnonzero(walls)]
        walls[:] = 0
        return stopped

    @standard_float_mode()
    def aim_drives(self, characters: int | Array, joints: slice | Array, rotation: Array, spin: Array) -> None:
        """Give some characters' joints their targets, a row for each."""
        w = self.arrays
        w.drive_targets["rotation"][joints], w.drive_targets["spin"][joints] = rotation, spin
        later = Quat(*rotation.T).turned(Vec3(*spin.T) * (1 / self.scene.rate))
        w.joint_aims["aim"][joints], w.clocks["source"][characters] = np.transpose(list(later)), GIVEN
        w.clocks["busy"][characters], self._is_animating = 1, True

    # Waking

    def wake(self, instance: Instance) -> None:
        clusters = self.arrays.clusters
        clusters["asleep"][instance.cluster] = clusters["still_frames"][instance.cluster] = 0

    def wake_touching(self, instances: Sequence[Instance]) -> None:
        """Wake instances that are about to vanish from where they are, and whatever leans on them."""
        wake_touching(self.arrays, [instance.cluster for instance in instances])

    def wake_ends(self, joint: AnyJoint) -> None:
        for end in joint.ends:
            self.wake(self.packed.locate(end)[0])

    def wake_around(self, states: Array, masses: Array) -> None:
        """Wake what a static or kinematic body may overlap where it appears. Only a dynamic one wakes by touch."""

        def reach(states: Array, masses: Array) -> Array:
            return np.transpose(list(Quat(*states["rotation"].T).axes().reach(Vec3(*masses["half_size"].T))))

        w = self.arrays
        others = reach(w.bodies, w.masses)
        for centre, own in zip(states["position"], reach(states, masses), strict=True):
            near = w.body_topology["cluster"][(abs(w.bodies["position"] - centre) <= others + own).all(axis=1)]
            w.clusters["asleep"][near] = w.clusters["still_frames"][near] = 0

    def wake_moved(self, name: str) -> None:
        """Wake what leant on a body that has jumped, what is joined to it, and what it may now overlap."""
        w, instance, row = self.arrays, self.packed.locate(name)[0], self.packed.row_of(name)
        self.wake_touching([instance])
        if instance.template.motion != DYNAMIC:
            self._has_scenery_jumped = True
            self.wake_around(w.bodies[row : row + 1], w.masses[row : row + 1])
            for joint in self.packed.scene_joints.values():
                if name in joint.definition.ends and joint.definition.enabled and not joint.broken:
                    self.wake_ends(joint.definition)

    # Reading

    def authored(self, rows: slice) -> Array:
        """Return the authored frames of a run of bodies. The records are reused by the next call."""
        runner(find_authored_frames)(self.arrays, *rows.indices(len(self.arrays.bodies))[:2])
        return self.arrays.authored[rows]

    def reports(self, rows: slice) -> Array:
        """Return the present angles and gaps of a run of joints. The records are reused by the next call."""
        self._connect()
        runner(measure_joints)(self.arrays, *rows.indices(len(self.arrays.joint_ends))[:2])
        return self.arrays.joint_reports[rows]

    def pulls(self, characters: slice) -> Array:
        """Return a record for every joint, with those of a run of characters filled in. The next call reuses them."""
        w = self.arrays
        if "pulls" not in w.held:
            w.allocate(pulls=len(w.joint_ends))
        runner(find_pulls)(w, *characters.indices(len(w.playbacks))[:2])
        return w.pulls

    def count_moving(self) -> int:
        """Return how many bodies are not at rest. Call it once a frame; the first answer means nothing."""
        w = self.arrays
        if "gauges" not in w.held:
            w.allocate(gauges=len(w.bodies))
        return runner(measure_speeds)(w, 0, len(w.bodies))

    def find_failed(self) -> Array:
        """Return a mask of the bodies that are no longer finite, as `store_bodies` decides it."""
        bodies = self.arrays.bodies
        with np.errstate(all="ignore"):
            x, y, z = (abs(bodies["position"]) + abs(bodies["velocity"]) + abs(bodies["spin"])).T
            turn = Quat(*bodies["rotation"].T)
            sound: Array = (x + y + z < np.float32(HUGE)) & (abs(turn.dot(turn) - 1) < np.float32(UNIT_TOLERANCE))
        return ~sound


def describe_failure(bodies: Array, names: Sequence[str], frame: int) -> str:
    """Name the first of some bodies that is no longer finite."""
    numbers = words(bodies).view(np.float32)
    sizes = np.nan_to_num(abs(numbers), nan=np.inf, posinf=np.inf).max(axis=1)
    first = int(np.argmax(sizes >= min(sizes.max(), HUGE)))
    return (
        f"The state of {names[first]} stopped being finite in frame {frame}. "
        "Look for an extreme force, speed or mass ratio there, or allow more substeps."
    )


def warn_of_wall(character: str, wall: str, frame: int) -> None:
    message = (
        f"{character} meets {wall} in frame {frame}, and stops there while its clip plays on. "
        "Change its place, heading or clip. To let it walk into the wall, give it `root: assisted`."
    )
    warnings.warn(message, RigsimWarning, stacklevel=4)
