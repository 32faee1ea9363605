"""The elements and settings of a MuJoCo model that have no place in a rig."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.exchange.mjcf.model import Notes, label

_ELEMENTS = {
    "ntendon": "tendons",
    "neq": "equality constraints",
    "nflex": "flexes",
    "nskin": "skins",
    "nplugin": "plugins",
    "nsensor": "sensors",
    "nsite": "sites",
    "nkey": "keyframes",
    "ncam": "cameras",
    "nlight": "lights",
    "nmat": "materials",
    "nnumeric": "custom numbers",
    "ntext": "custom texts",
    "ntuple": "custom tuples",
}
_SETTINGS = {
    "Dropped `gravcomp`, so these bodies have their full weight": ("body_gravcomp",),
    "Dropped `mocap`, so these bodies stay put": ("body_mocapid",),
    "Dropped armature, so light limbs turn more freely": ("dof_armature",),
    "Dropped the polynomial terms of springs' stiffness": ("jnt_stiffnesspoly",),
    "Dropped the polynomial terms of damping": ("dof_dampingpoly",),
    "Dropped `springyield`, so springs stay elastic": ("jnt_springyield",),
    "Dropped the `margin` of limits": ("jnt_margin",),
    "Dropped the `solref` and `solimp` of joints": ("jnt_solref", "jnt_solimp", "dof_solref", "dof_solimp"),
    "Dropped `actuatorgravcomp`": ("jnt_actgravcomp",),
    "Dropped actuator armature": ("actuator_armature",),
    "Dropped the polynomial terms of actuator damping": ("actuator_dampingpoly",),
    "Dropped actuator `delay`": ("actuator_delay",),
    "Dropped `condim`, so contacts have sliding friction, and none for spinning or rolling": ("geom_condim",),
    "Dropped the `margin` and `gap` of contacts": ("geom_margin", "geom_gap"),
    "Dropped the `solref`, `solimp` and `solmix` of contacts": ("geom_solref", "geom_solimp", "geom_solmix"),
    "Dropped `priority`, so both shapes set a contact's friction": ("geom_priority",),
    "Dropped `adhesion`": ("geom_adhesion",),
    "Dropped `surfacevel`": ("geom_surfacevel",),
    "Dropped `fluidshape`": ("geom_fluid",),
    "`contype` and `conaffinity` now filter whole bodies, and only within the rig": (
        "geom_contype",
        "geom_conaffinity",
    ),
}
"""The arrays of the model in which each is found. An older MuJoCo lacks some, and refuses their attributes."""
_PLAIN = """<mujoco><worldbody><body><joint name="j"/><geom size="1"/></body></worldbody>
<actuator><motor joint="j"/></actuator></mujoco>"""
"""One of each element, with every default."""


def _users(model: Any, plain: Any, field: str) -> list[str]:
    """Return the names of the elements whose value in an array is not the default."""
    if not hasattr(model, field):
        return []
    values, kind = getattr(model, field), field.partition("_")[0]
    rows = np.unique(np.nonzero(values != getattr(plain, field)[-1])[0])
    if kind == "geom":  # Few geoms have names, and those of the world or for show are gone altogether.
        solid = (model.geom_contype | model.geom_conaffinity)[rows] != 0
        kind, rows = "body", np.setdiff1d(model.geom_bodyid[rows[solid]], 0)
    elif kind in ("jnt", "dof"):
        kind, rows = "joint", model.dof_jntid[rows] if kind == "dof" else rows
    return [label(model, kind, row) for row in rows.tolist()]


def _flags(bits: Any, chosen: int) -> list[str]:
    return [
        name.partition("_")[2].lower() for name, bit in bits.__members__.items() if "_" in name and chosen & int(bit)
    ]


def note_dropped(model: Any, notes: Notes) -> None:
    import mujoco

    plain = mujoco.MjModel.from_xml_string(_PLAIN)
    for remark, fields in _SETTINGS.items():
        if names := [name for field in fields for name in _users(model, plain, field)]:
            notes.add(remark, *names)
    counts = {what: getattr(model, key) for key, what in _ELEMENTS.items()}
    counts["geoms of the world"] = int(model.body_geomnum[0])
    counts["contact pairs' own friction, `condim` and softness"] = model.npair
    if dropped := [f"{what} ({count})" for what, count in counts.items() if count]:
        notes.add(f"Dropped {', '.join(dropped)}")
    own, usual = model.opt, plain.opt
    for remark, names in {
        "Ignored disabled flags": _flags(mujoco.mjtDisableBit, own.disableflags & ~usual.disableflags),
        "Ignored enabled flags": _flags(mujoco.mjtEnableBit, own.enableflags & ~usual.enableflags),
        "Dropped the fluid around it": [key for key in ("density", "viscosity", "wind") if np.any(getattr(own, key))],
    }.items():
        if names:
            notes.add(f"{remark}: {', '.join(names)}")
    notes.add("Gravity, the time step and the softness of contacts and limits are the scene's, not the file's")
