"""How exact a scene's joints must be."""

from typing import Annotated, Any

from pydantic import PlainValidator

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, plain, setting
from rigsim.documents.values import numbers
from rigsim.maths.tuples import DEGREE

DEFAULT_MAX_SUBSTEPS = 256


class Tolerance(Model):
    """How far any stiff joint may be from met as a frame ends."""

    gap: Annotated[float, numbers(*bounds.GAP_TOLERANCE)] = setting(0.003, "How far an anchor may be out.", "m")
    angle: Annotated[float, PlainValidator(lambda value: scalars.angle(value, *bounds.ANGLE_TOLERANCE))] = setting(
        3 * DEGREE, "How far a joint may be past an angular limit.", "rad"
    )

    def _spell(self, name: str, value: Any) -> Any:
        return scalars.spell_angle(value) if name == "angle" else plain(value)
