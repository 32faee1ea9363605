"""A constraint of the user's own."""

from collections.abc import Iterator, Mapping
from keyword import iskeyword
from math import inf, isinf
from string import ascii_lowercase
from typing import Annotated, Any, ClassVar

from pydantic import PlainValidator

from rigsim.documents import bounds, scalars
from rigsim.documents.base import plain, setting
from rigsim.documents.faults import Fault, ValidationFailure, shown
from rigsim.documents.named import Named, read_named
from rigsim.documents.values import Name, Range, each, is_list, span, vector
from rigsim.maths.tuples import Vector
from rigsim.model.joints.base import JointBase
from rigsim.model.joints.expressions import RESERVED, Program, Reader

_MOST = bounds.CUSTOM_PARTS
_INFINITIES = {sign + word: float(f"{sign}inf") for sign in ("", "+", "-") for word in (".inf", "inf")}


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValidationFailure(f"{shown(value)} is not an expression. Write it as text.")
    return value


def _expression(value: object) -> tuple[str, ...]:
    return each(value, _text, "a list of expressions") if is_list(value) else (_text(value),)


def _bodies(value: Any) -> Named[str]:
    if is_list(value):
        if len(value) > len(ascii_lowercase):
            raise ValidationFailure(
                "has more bodies than there are letters to call them by. Write `alias: body` for each."
            )
        return Named(dict(zip(ascii_lowercase, each(value, scalars.name, "[ball, world]"), strict=False)))
    return read_named(value, scalars.name, _MOST)


def _parameter(value: object) -> float | Vector:
    most = bounds.EFFORT
    return vector(value, -most, most) if is_list(value) else scalars.number(value, -most, most)


def _bound(value: object) -> float:
    word = str(value).strip().lower() if isinstance(value, str | float) else ""
    return _INFINITIES.get(word) or scalars.number(value, -bounds.EFFORT, bounds.EFFORT)


def _pair(value: object) -> Range:
    low, high = span(value, _bound)
    if low == inf or high == -inf:
        raise ValidationFailure("no value lies in this range. Write a finite bound at one end.")
    return (low, high)


def _limit(value: Any) -> tuple[Range, ...]:
    per_row = is_list(value) and len(value) and is_list(value[0])
    return each(value, _pair, "[[min, max], ...]") if per_row else (_pair(value),)


class Custom(JointBase):
    """Keeps each of its rows between two bounds. The rows come from expressions, or from a registered law."""

    TYPE = "custom"
    LIVE = (*JointBase.LIVE, "limit", "parameters")
    UNUSED: ClassVar[Mapping[str, str]] = {"max_torque": "`max_force` caps its rows together"}

    bodies: Annotated[Mapping[str, str], PlainValidator(_bodies)] = setting(
        ..., "The bodies by alias. In a list, they are called a, b, c and so on."
    )
    expression: Annotated[tuple[str, ...], PlainValidator(_expression)] | None = setting(
        None, "One expression, or a list with one for each row."
    )
    law: Name | None = setting(None, "In place of an expression, the name of a law registered from Python.")
    parameters: Annotated[Mapping[str, float | Vector], PlainValidator(lambda v: read_named(v, _parameter, _MOST))] = (
        setting(Named(), "Numbers and vectors by name.")
    )
    limit: Annotated[tuple[Range, ...], PlainValidator(_limit)] = setting(
        ((0.0, 0.0),), "One [min, max] for all rows, or one for each. A bound may be .inf or -.inf."
    )

    @property
    def ends(self) -> tuple[str, ...]:
        return tuple(self.bodies.values())

    @property
    def numbers(self) -> list[float]:
        """The parameters in order, a vector as three."""
        return [
            part for value in self.parameters.values() for part in (value if isinstance(value, tuple) else (value,))
        ]

    @property
    def program(self) -> Program:
        """The expressions as steps."""
        reader = Reader(list(self.bodies), self.parameters)
        results = tuple(map(reader.read, self.expression or ()))
        return Program(tuple(reader.steps), results)

    def limits(self, rows: int) -> tuple[Range, ...]:
        return self.limit * rows if len(self.limit) == 1 else self.limit

    def _check_expressions(self, texts: tuple[str, ...]) -> Iterator[Fault]:
        for section in ("bodies", "parameters"):
            for name in getattr(self, section):
                if not name.isidentifier() or iskeyword(name) or name in RESERVED:
                    yield Fault((section, name), "an expression cannot use this name. Choose a plain word.", True)
                elif section == "parameters" and name in self.bodies:
                    yield Fault((section, name), "is a body's alias too. Rename one.", True)
        reader, faults = Reader(list(self.bodies), self.parameters), []
        for index, text in enumerate(texts[:_MOST]):
            try:
                reader.read(text)
            except ValidationFailure as failure:
                faults += failure.under("expression", *([index] if len(texts) > 1 else []))
        if len(texts) > _MOST:
            faults.append(Fault(("expression",), f"has {len(texts)} rows; the limit is {_MOST}. Use several joints."))
        yield from faults
        for name in sorted(() if faults else reader.unused):
            if self.bodies.get(name) != "world":
                place = ("bodies" if name in self.bodies else "parameters", name)
                yield Fault(place, "has no effect, as no expression uses it. Use it, or remove it.", True)

    def _check(self) -> Iterator[Fault]:
        yield from super()._check()
        if (self.expression is None) == (self.law is None) or self.expression == ():
            yield Fault((), "needs either `expression` or `law`. Give one of the two.")
        elif self.expression and len(self.limit) not in (1, len(self.expression)):
            message = f"has {len(self.limit)} ranges for {len(self.expression)} rows. Give one, or one for each row."
            yield Fault(("limit",), message)
        if self.expression:
            yield from self._check_expressions(self.expression)
        if not self.bodies:
            yield Fault(("bodies",), "is empty. Name at least one body.")
        if len(set(self.ends)) < len(self.ends):
            yield Fault(("bodies",), "names one body twice. Name each once.")
        if self.collide and len(self.bodies) < 2:
            yield Fault(("collide",), "has no effect with one body. Remove it.", True)

    def _spell(self, name: str, value: Any) -> Any:
        if name == "limit":
            return [[str(bound).replace("inf", ".inf") if isinf(bound) else bound for bound in pair] for pair in value]
        return plain(value)
