"""A rig from an MJCF file, as MuJoCo's own compiler reads it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from rigsim.documents import bounds
from rigsim.errors import DefinitionError, Problem
from rigsim.exchange.mjcf.bodies import make_body, pose_of
from rigsim.exchange.mjcf.joints import FREE, SLIDE, Freedom, freedoms_of, joint_name, make_joint
from rigsim.exchange.mjcf.model import Notes, compile_model, unused_name, vector
from rigsim.maths import tuples as g
from rigsim.model import Body, Joint, Posture, Rig
from rigsim.model.bodies.overlap import colliders, overlaps
from rigsim.model.bodies.reach import reaches
from rigsim.model.output_files import PathLike, as_path

_DROPPED = {
    "ntendon": "tendons",
    "neq": "equality constraints",
    "nflex": "flexes",
    "nskin": "skins",
    "nsensor": "sensors",
    "nsite": "sites",
    "nkey": "keyframes",
}
_START = "in_range"
_SAG, _GRAVITY = 30 * g.DEGREE, 9.81


def _is_loose(freedoms: list[Freedom]) -> bool:
    """Whether these let a body that hangs from the world roam: a free joint, or a planar model's slides."""
    return any(f.kind == FREE for f in freedoms) or sum(f.kind == SLIDE and f.bounds[1] == np.inf for f in freedoms) > 1


def _springs_are_gains(model: Any, data: Any) -> bool:
    """Whether most springs could hold their limbs out level, as those that stand for a controller's gains can."""
    strong = []
    for joint in np.flatnonzero(model.jnt_stiffness):
        body = model.jnt_bodyid[joint]
        arm = g.norm(vector(data.subtree_com[body] - data.xanchor[joint]))
        strong.append(model.jnt_stiffness[joint] * _SAG > model.body_subtreemass[body] * _GRAVITY * arm)
    return 4 * strong.count(True) > 3 * len(strong)


class _Import:
    def __init__(self, model: Any, data: Any, notes: Notes, free_root: bool) -> None:
        self.model, self.data, self.notes, self.free_root = model, data, notes, free_root
        self.bodies: dict[str, Body] = {}
        self.joints: dict[str, Joint] = {}
        self.names: dict[int, str] = {}
        self.springs_are_gains = _springs_are_gains(model, data)
        self.owners = list(range(model.nbody))
        """For each body, itself, or the one that it is merged into."""
        for body in range(1, model.nbody):
            if model.body_parentid[body] and not model.body_jntnum[body] and not model.body_mass[body]:
                self.owners[body] = self.owners[model.body_parentid[body]]
                notes.add("Merged bodies with no mass and no joint into their parents", model.body(body).name or "?")
        for body in sorted(set(self.owners[1:])):
            self._add(body)

    def _name(self, wanted: str, taken: Mapping[str, object]) -> str:
        if (name := unused_name(wanted, taken)) != wanted:
            self.notes.add("Renamed", f"{wanted!r} to {name}")
        return name

    def _add(self, body: int) -> None:
        model, data, notes = self.model, self.data, self.notes
        parent, freedoms = self.owners[model.body_parentid[body]], freedoms_of(model, data, body, notes)
        if self.springs_are_gains and any(freedom.stiffness for freedom in freedoms):
            notes.add("Joint springs and damping are strong enough to be gains, so they act only in `normal` mode")
            freedoms = [freedom.as_servo() if freedom.stiffness else freedom for freedom in freedoms]
        is_loose = not parent and (self.free_root or _is_loose(freedoms))
        is_fixed = not (freedoms or is_loose) and (not parent or self.bodies[self.names[parent]].motion == "static")
        if not parent and freedoms and not is_loose and 0 not in self.names:
            self.names[0] = self._name("base", self.bodies)
            self.bodies[self.names[0]] = Body(motion="static")
            notes.add("Added a static body for the joints to the world", self.names[0])
        name = self.names[body] = self._name(model.body(body).name or f"body_{body}", self.bodies)
        members = [other for other, owner in enumerate(self.owners) if owner == body]
        self.bodies[name] = make_body(model, data, members, is_fixed, notes)
        if is_fixed:
            notes.add("Bodies with no joint to the world are static", name)
        elif not is_loose:
            joint = self._name(joint_name(freedoms, name), self.joints)
            ends, center = (name, self.names[parent]), vector(data.xipos[body])
            self.joints[joint] = make_joint(freedoms, joint, ends, pose_of(data, parent), center, notes)
        elif freedoms and freedoms[0].kind != FREE:
            notes.add("Freed a root that slid; a scene's `dimension: 2d` keeps it in the XZ plane", name)

    def _may_touch(self, a: int, b: int) -> bool:
        """Apply MuJoCo's filters to two bodies."""
        model, owners = self.model, np.array(self.owners)
        ours, theirs = (owners[model.geom_bodyid] == body for body in (a, b))
        one, two = model.pair_geom1, model.pair_geom2
        if (ours[one] & theirs[two] | ours[two] & theirs[one]).any():
            return True
        weld_a, weld_b = model.body_weldid[[a, b]]
        above_a, above_b = model.body_weldid[model.body_parentid[[weld_a, weld_b]]]
        related = weld_a == weld_b or (weld_a and weld_b and (weld_a == above_b or weld_b == above_a))
        kinds, likes = model.geom_contype, model.geom_conaffinity
        masks = (kinds[ours, None] & likes[theirs]) | (likes[ours, None] & kinds[theirs])
        return not related and (a << 16) + b not in model.exclude_signature and bool(masks.any())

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
            if not self._may_touch(a, b):
                yield ours, theirs
            elif (ours, theirs) in sunk:
                self.notes.add("Bodies that overlap at rest do not collide", f"{ours} with {theirs}")
                yield ours, theirs

    def stand(self) -> None:
        """Put the lowest point on the floor. What is fixed to the world is only ever raised."""
        depths = [depth for body in self.bodies.values() for depth in reaches(body, (0.0, 0.0, -1.0))]
        lift = round(max(depths, default=0.0), 9)
        if not lift or (lift < 0 and any(body.motion == "static" for body in self.bodies.values())):
            return
        self.notes.add(f"{'Raised' if lift > 0 else 'Lowered'} it by {abs(lift):.4g} m, to stand on the floor")
        for name, body in self.bodies.items():
            self.bodies[name] = body.replace(position=vector(g.add(body.position, (0, 0, lift))))
        for name, joint in self.joints.items():
            self.joints[name] = joint.replace(anchor=vector(g.add(joint.anchor or g.ZERO, (0, 0, lift))))

    def poses(self) -> dict[str, Posture]:
        """Return a pose inside the hinges' ranges, if the rest pose is not."""
        ranges = {name: joint.angular.swing_limit for name, joint in self.joints.items()}
        nearest = {name: min(max(0.0, r[0]), r[1]) for name, r in ranges.items() if isinstance(r, tuple)}
        if not (outside := {name: angle for name, angle in nearest.items() if abs(angle) > g.DEGREE}):
            return {}
        remark = f"The rest pose is outside these ranges, so they ease in unless a character has `pose: {_START}`"
        self.notes.add(remark, *outside)
        return {_START: Posture(joints=outside)}

    def note_the_rest(self) -> None:
        model = self.model
        counts = {what: getattr(model, key) for key, what in _DROPPED.items()}
        counts["geoms of the world"] = int(model.body_geomnum[0])
        counts["actuators that are not on joints"] = int((model.actuator_trntype > 1).sum())
        if dropped := [f"{what} ({count})" for what, count in counts.items() if count]:
            self.notes.add(f"Dropped {', '.join(dropped)}")
        self.notes.add("Gravity, the time step and the softness of contacts and limits are the scene's, not the file's")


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
        rig = Rig(bodies=made.bodies, joints=made.joints, no_collide=list(made.no_collide()), poses=made.poses())
    except DefinitionError as error:
        raise DefinitionError(replace(problem, file=str(file)) for problem in error.problems) from None
    made.note_the_rest()
    return rig, notes.lines()
