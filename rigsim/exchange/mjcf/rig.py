"""A rig from an MJCF file, as MuJoCo's own compiler reads it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from rigsim.authoring.checks.in_range import resting_in_range, turns_into_range
from rigsim.documents import bounds
from rigsim.errors import DefinitionError, Problem
from rigsim.exchange.mjcf.actuators import actuators_by_joint
from rigsim.exchange.mjcf.bodies import make_body, pose_of
from rigsim.exchange.mjcf.dropped import note_dropped
from rigsim.exchange.mjcf.joints import freedoms_of, is_loose, joint_name, make_joint
from rigsim.exchange.mjcf.model import FREE, SLIDE, Notes, compile_model, label, unused_name, vector
from rigsim.exchange.mjcf.tree import Tree
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model import Body, Joint, Posture, Rig, mass_frame
from rigsim.model.bodies.overlap import colliders, overlaps
from rigsim.model.bodies.reach import reaches
from rigsim.model.output_files import PathLike, as_path

_START = "in_range"
_SAG, _GRAVITY = 30 * g.DEGREE, 9.81


def _springs_are_gains(model: Any, data: Any) -> bool:
    """Whether most springs could hold their limbs out level, as those that stand for a controller's gains can."""
    strong = []
    for joint in np.flatnonzero((model.jnt_stiffness > 0) & ~np.isin(model.jnt_type, (FREE, SLIDE))):
        body = model.jnt_bodyid[joint]
        arm = g.norm(vector(data.subtree_com[body] - data.xanchor[joint]))
        strong.append(model.jnt_stiffness[joint] * _SAG > model.body_subtreemass[body] * _GRAVITY * arm)
    return 4 * strong.count(True) > 3 * len(strong)


def _depth(bodies: Mapping[str, Body]) -> float:
    """Return how far below the floor the lowest point is."""
    return round(max((depth for body in bodies.values() for depth in reaches(body, (0.0, 0.0, -1.0))), default=0.0), 9)


class _Import:
    def __init__(self, model: Any, data: Any, notes: Notes, free_root: bool) -> None:
        self.model, self.data, self.notes, self.free_root = model, data, notes, free_root
        self.bodies: dict[str, Body] = {}
        self.joints: dict[str, Joint] = {}
        self.names: dict[int, str] = {}
        self.springs_are_gains = _springs_are_gains(model, data)
        self.actuators = actuators_by_joint(model, notes)
        self.tree = Tree(model, free_root, notes)
        # The figure comes first, since a rig's first body is its root.
        for body in sorted(set(self.tree.owners[1:]), key=lambda b: (model.body_rootid[b] != self.tree.main, b)):
            self._add(body)

    def _name(self, wanted: str, taken: Mapping[str, object]) -> str:
        if (name := unused_name(wanted, taken)) != wanted:
            self.notes.add("Renamed", f"{wanted!r} to {name}")
        return name

    def _add(self, body: int) -> None:
        model, data, notes, tree = self.model, self.data, self.notes, self.tree
        parent, is_fixed = tree.owners[tree.parents[body]], not tree.welds[body]
        is_free = not parent and (is_loose(model, body) or (self.free_root and body == tree.main))
        if not (parent or is_fixed or is_free or 0 in self.names):
            self.names[0] = self._name("base", self.bodies)
            self.bodies[self.names[0]] = Body(motion="static")
            notes.add("Added a static body for the joints to the world", self.names[0])
        name = self.names[body] = self._name(model.body(body).name or f"body_{body}", self.bodies)
        if is_free and not model.body_mass[tree.members(body)].any():
            message = f"{name} has no mass, so it cannot be freed. Give it a geom or an <inertial>, or leave it fixed."
            raise DefinitionError([Problem(message)])
        self.bodies[name] = make_body(model, data, tree.members(body), is_fixed, notes)
        if is_free:
            self._note_freed(body, name)
        elif is_fixed:
            notes.add("Bodies with no joint to the world are static", name)
        else:
            self._join(body, parent)
        if body == tree.main and not is_free:
            notes.add(f"It is fixed to the world; `--root free` frees {name}")

    def _join(self, body: int, parent: int) -> None:
        freedoms, name = freedoms_of(self.model, self.data, body, self.actuators, self.notes), self.names[body]
        if self.springs_are_gains and any(freedom.stiffness for freedom in freedoms):
            self.notes.add("Joint springs and damping are strong enough to be gains, so they act only in `normal` mode")
            freedoms = [freedom.as_servo() if freedom.stiffness else freedom for freedom in freedoms]
        joint, child = self._name(joint_name(freedoms, name), self.joints), self.bodies[name]
        center = vector(Pose(child.position, child.rotation).point_outward(mass_frame(child).center))
        ends = name, self.names[parent]
        made = make_joint(freedoms, joint, ends, pose_of(self.data, parent), center, self.notes)
        self.joints[joint] = made.replace(collide=True) if parent and self.tree.are_paired(body, parent) else made

    def _note_freed(self, body: int, name: str) -> None:
        model, joints = self.model, np.flatnonzero(self.model.jnt_bodyid == body).tolist()
        if not is_loose(model, body):
            self.notes.add("Freed the root", name)
        elif model.jnt_type[joints[0]] != FREE:
            self.notes.add("Freed a root that slid; a scene's `dimension: 2d` keeps it in the XZ plane", name)
        for joint in joints:
            dof = model.jnt_dofadr[joint]
            resists = model.jnt_stiffness[joint] or model.dof_damping[dof] or model.dof_frictionloss[dof]
            if resists or model.jnt_limited[joint] or joint in self.actuators or not is_loose(model, body):
                remark = (
                    "Dropped a free root's joints, with any limits, springs, damping, friction, motors or actuators"
                )
                self.notes.add(remark, label(model, "joint", joint))

    def no_collide(self) -> Iterator[tuple[str, str]]:
        jointed = {frozenset(joint.ends) for joint in self.joints.values()}
        solid = {body: name for body, name in self.names.items() if colliders(self.bodies[name])}
        names = list(solid.values())
        sunk = {(names[a], names[b]) for a, b, _ in overlaps([self.bodies[name] for name in names])}
        for (a, ours), (b, theirs) in combinations(solid.items(), 2):
            if (
                frozenset((ours, theirs)) in jointed
                or self.bodies[ours].motion == self.bodies[theirs].motion == "static"
            ):
                continue
            if not self.tree.may_touch(a, b):
                yield ours, theirs
            elif (ours, theirs) in sunk:
                self.notes.add("Bodies that overlap at rest do not collide", f"{ours} with {theirs}")
                yield ours, theirs

    def stand(self) -> None:
        """Put the lowest point on the floor. What is fixed to the world is only ever raised."""
        lift = _depth(self.bodies)
        if not lift or (lift < 0 and any(body.motion == "static" for body in self.bodies.values())):
            return
        self.notes.add(f"{'Raised' if lift > 0 else 'Lowered'} it by {abs(lift):.4g} m, to stand on the floor")
        for name, body in self.bodies.items():
            self.bodies[name] = body.replace(position=vector(g.add(body.position, (0, 0, lift))))
        for name, joint in self.joints.items():
            self.joints[name] = joint.replace(anchor=vector(g.add(joint.anchor or g.ZERO, (0, 0, lift))))


def _with_start(rig: Rig, notes: Notes) -> Rig:
    """Add a pose inside the joints' ranges, if the rest pose is not."""
    if not (turns := turns_into_range(rig)):
        return rig
    remark = f"The rest pose is outside these ranges, so they ease in unless a character has `pose: {_START}`"
    notes.add(remark, *turns)
    is_free = all(body.motion == "dynamic" for body in rig.bodies.values())  # An offset moves fixed bodies too.
    lift = _depth(resting_in_range(rig)[0].bodies) if is_free else 0.0
    return rig.replace(poses={_START: Posture(joints=turns, offset=(0.0, 0.0, lift))})


def import_mjcf(path: PathLike, *, free_root: bool = False) -> tuple[Rig, list[str]]:
    """Return a file's bodies as a rig that stands on the floor, and notes on what was approximated or dropped."""
    file, notes = as_path(path), Notes()
    model, data = compile_model(file, notes)
    if not 1 < model.nbody <= bounds.RIG_BODIES:
        message = f"has {model.nbody - 1:,} bodies, and a rig needs 1 to {bounds.RIG_BODIES - 1:,}."
        raise DefinitionError([Problem(message, file=str(file))])
    try:
        made = _Import(model, data, notes, free_root)
        made.stand()
        rig = Rig(bodies=made.bodies, joints=made.joints, no_collide=list(made.no_collide()))
    except DefinitionError as error:
        raise DefinitionError(replace(problem, file=str(file)) for problem in error.problems) from None
    rig = _with_start(rig, notes)
    note_dropped(model, notes)
    return rig, notes.lines()
