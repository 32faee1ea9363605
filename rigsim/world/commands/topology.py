"""The commands that add and remove things, and change a joint. `carry_out` repacks once after a step's additions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rigsim.documents.arguments import argument
from rigsim.documents.faults import Fault, Refusal
from rigsim.errors import UsageError
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.model import WORLD, Body, Character
from rigsim.model.bodies.planar import check_flat
from rigsim.model.joints.base import BREAK_KEYS
from rigsim.model.joints.edits import changed
from rigsim.model.joints.references import check_unit_name
from rigsim.model.timeline import review_overrides
from rigsim.world.commands.queue import handles
from rigsim.world.packing.scene_joints import stage_tie

if TYPE_CHECKING:
    from rigsim.world.stepping.simulation import Simulation


def check_newcomer(simulation: Simulation, name: str, definition: Body | Character) -> None:
    """Refuse what a scene would refuse of a body or a character that is to be added."""
    faults = list(check_unit_name(name))
    if not faults and simulation.outlook().unit(name) is not None:
        faults.append(Fault((), "a body or a character has this name already. Remove it, or choose another name."))
    if simulation.scene.dimension == "2d":
        faults += check_flat(definition)
    if isinstance(definition, Character):
        errors, _ = review_overrides({name: definition}, (), simulation.layout.units)
        faults += [fault._replace(path=fault.path[2:]) for fault in errors]
    if faults:
        raise Refusal(faults)


@handles("add")
def _add(simulation: Simulation, name: str, **document: Any) -> None:
    layout = simulation.layout
    if name in layout.units or "." in name:
        raise UsageError(f"The name {name} is not free.")
    layout.units[name] = unit = layout.added_unit(name, document)
    if unit.template.motion != DYNAMIC:
        simulation.wake_around(unit.template.start(unit.definition), unit.template.masses)


@handles("remove")
def _remove(simulation: Simulation, name: str) -> None:
    layout = simulation.layout
    if name == WORLD:
        raise UsageError("The fixed world cannot be removed.")
    if layout.units[name].has_state:
        simulation.wake_touching(layout.units[name])
    for tie in list(layout.ties.values()):
        if any(end.partition(".")[0] == name for end in tie.definition.ends):
            tie.lost = name
            _remove_joint(simulation, tie.name)
    del layout.units[name]


@handles("add_joint")
def _add_joint(simulation: Simulation, name: str, definition: dict[str, Any]) -> None:
    layout = simulation.layout
    if name in layout.ties:
        raise UsageError(f"A joint named {name} is in the world already.")
    layout.ties[name] = tie = layout.added_tie(name, layout.next_id, definition, layout.units)
    layout.next_id += 1
    simulation.wake_ends(tie.definition)


@handles("remove_joint")
def _remove_joint(simulation: Simulation, name: str) -> None:
    tie = simulation.layout.ties.pop(name)
    simulation.departed.append(tie)
    if tie.definition.enabled and not tie.broken:
        simulation.wake_ends(tie.definition)


@handles("set_joint")
def _set_joint(simulation: Simulation, name: str, changes: dict[str, Any]) -> None:
    tie = simulation.layout.ties[name]
    old, tie.definition = tie.definition, argument(name, changes, lambda given: changed(tie.definition, given))
    keys = {key for key in changes if getattr(old, key) != getattr(tie.definition, key)}
    if keys & {"enabled", *BREAK_KEYS}:
        simulation.rate_again()
    if keys - BREAK_KEYS.keys():  # A new rating moves nothing, and lets a sleeper sleep.
        ends = simulation.arrays.joint_ends[tie.row : tie.row + 1]
        before = ends.tobytes()
        stage_tie(simulation.layout, tie)
        if not tie.broken:
            simulation.wake_ends(tie.definition)
        if ends.tobytes() != before:
            simulation.reconnect()
