"""Reading a custom joint's expressions into a list of scalar steps.

The text is parsed, matched against the forms below, and never evaluated: scenes come from other people.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from math import pi
from typing import Any, NamedTuple, NoReturn

from rigsim.documents import bounds, scalars
from rigsim.documents.faults import ValidationFailure, suggestion

Scalar = int
"""A step's number."""
Vec3d = tuple[Scalar, ...]
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_COORDINATES = ("x", "y", "z")
_MEMBERS = ("position", "point", "axis")
_LARGEST_POWER = 16
_FUNCTIONS = {
    **dict.fromkeys(("sqrt", "abs", "sin", "cos"), "s"),
    **dict.fromkeys(("atan2", "min", "max"), "ss"),
    **dict.fromkeys(("dot", "cross", "distance"), "vv"),
    "norm": "v",
}
"""What each takes: s for a number and v for a vector."""
RESERVED = (*_FUNCTIONS, "pi")


class Program(NamedTuple):
    steps: tuple[tuple[Any, ...], ...]
    results: tuple[Scalar, ...]


class Reader:
    """Gathers the steps of several expressions, each step once."""

    def __init__(self, bodies: Sequence[str], parameters: Mapping[str, object]) -> None:
        self.steps: dict[tuple[Any, ...], Scalar] = {}
        self.unused = {*bodies, *parameters}
        self._bodies, self._text = list(bodies), ""
        self._names: dict[str, Scalar | Vec3d] = {"pi": self._number(pi)}
        count = 0
        for name, value in parameters.items():
            steps = tuple(self._step("parameter", count + part) for part in range(3 if isinstance(value, tuple) else 1))
            self._names[name], count = steps if isinstance(value, tuple) else steps[0], count + len(steps)

    def read(self, text: str) -> Scalar:
        """Return the step that is one row's value."""
        if len(text) > bounds.EXPRESSION_LENGTH:
            raise ValidationFailure(f"has {len(text):,} characters; the limit is {bounds.EXPRESSION_LENGTH:,}.")
        self._text = " ".join(text.replace("−", "-").split())
        try:
            tree = ast.parse(self._text, mode="eval").body
            result = self._scalar(tree)
        except (SyntaxError, UnicodeError) as error:
            raise ValidationFailure(
                f"cannot be read at character {getattr(error, 'offset', 1) or 1}. Check it for a slip."
            ) from None
        except (RecursionError, MemoryError):
            raise ValidationFailure("is nested too deeply. Simplify it.") from None
        if not self._moves(result):
            raise ValidationFailure("does not depend on any body, so it can hold nothing. Use one, as in a.position.z.")
        return result

    def _moves(self, result: Scalar) -> bool:
        moving: list[bool] = []
        for operation, *operands in self.steps:
            is_leaf = operation in ("number", "parameter", "position", "axis")
            moving.append(operation in ("position", "axis") if is_leaf else any(moving[step] for step in operands))
        return moving[result]

    def _refuse(self, node: ast.expr, cause: str) -> NoReturn:
        raise ValidationFailure(
            f"`{ast.get_source_segment(self._text, node)}` at character {node.col_offset + 1} {cause}"
        )

    def _step(self, *step: Any) -> Scalar:
        if len(self.steps) > bounds.EXPRESSION_STEPS:
            raise ValidationFailure(
                f"takes more than {bounds.EXPRESSION_STEPS:,} operations. Split it among several joints."
            )
        return self.steps.setdefault(step, len(self.steps))

    def _number(self, value: float) -> Scalar:
        return self._step("number", value)

    def _scalar(self, node: ast.expr) -> Scalar:
        value = self._value(node)
        if isinstance(value, tuple):
            self._refuse(node, "is a vector, but a number is needed. Take .x, .y, .z, norm(...) or dot(...).")
        return value

    def _vector(self, node: ast.expr) -> Vec3d:
        value = self._value(node)
        if not isinstance(value, tuple):
            self._refuse(node, "is a number, but a vector is needed. Write one such as [0, 0, 1].")
        return value

    def _value(self, node: ast.expr) -> Scalar | Vec3d:
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                return self._number(scalars.number(number, 0, bounds.EFFORT))
            case ast.Name(id=name):
                if name in self._bodies:
                    self._refuse(
                        node, f"is a body. Write {name}.position, {name}.point(x, y, z) or {name}.axis(x, y, z)."
                    )
                if name not in self._names:
                    self._refuse(node, f"is not a parameter. {suggestion(name, self._names)}")
                self.unused.discard(name)
                return self._names[name]
            case ast.List(elts=[_, _, _] as parts) | ast.Tuple(elts=[_, _, _] as parts):
                return tuple(map(self._scalar, parts))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return self._combine(
                    node, "*", self._value(operand), self._number(-1.0 if isinstance(sign, ast.USub) else 1.0)
                )
            case ast.BinOp(op=ast.Pow(), left=base, right=ast.Constant(value=int() as power)) if (
                0 < power <= _LARGEST_POWER
            ):
                result = factor = self._scalar(base)
                for _ in range(power - 1):
                    result = self._step("*", result, factor)
                return result
            case ast.BinOp(op=ast.Pow() | ast.BitXor()):
                self._refuse(node, f"is not a power that is allowed. Write **2 up to **{_LARGEST_POWER}, or sqrt(...).")
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _OPERATORS:
                return self._combine(node, _OPERATORS[type(operator)], self._value(left), self._value(right))
            case ast.Attribute(value=ast.Name(id=body), attr="position") if body in self._bodies:
                return self._member(body, "position", ())
            case ast.Call(
                func=ast.Attribute(value=ast.Name(id=body), attr="point" | "axis" as member), keywords=[]
            ) if body in self._bodies and len(node.args) in (1, 3):
                local = self._vector(node.args[0]) if len(node.args) == 1 else tuple(map(self._scalar, node.args))
                return self._member(body, member, local)
            case (
                ast.Attribute(value=ast.Name(id=name), attr=member)
                | ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=member))
            ) if name in self._bodies or member in _MEMBERS:
                if name not in self._bodies:
                    self._refuse(node, f"does not name one of `bodies`. {suggestion(name, self._bodies)}")
                self._refuse(
                    node, f"is not allowed. Write {name}.position, {name}.point(x, y, z) or {name}.axis(x, y, z)."
                )
            case ast.Attribute(value=vector, attr=coordinate) if coordinate in _COORDINATES:
                return self._vector(vector)[_COORDINATES.index(coordinate)]
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                if name not in _FUNCTIONS:
                    self._refuse(node.func, f"is not a function that is allowed. {suggestion(name, _FUNCTIONS)}")
                if len(arguments) != len(_FUNCTIONS[name]):
                    self._refuse(node, f"has {len(arguments)} arguments, but {name} takes {len(_FUNCTIONS[name])}.")
                read: Callable[[ast.expr], Any] = self._vector if "v" in _FUNCTIONS[name] else self._scalar
                return self._call(name, *map(read, arguments))
            case ast.Compare():
                self._refuse(node, "is a comparison. Write the value alone, and its bounds in `limit`.")
        self._refuse(
            node, "is not a form that is allowed. Use numbers, parameters, [x, y, z], + - * / ** and functions."
        )

    def _combine(self, node: ast.expr, operator: str, a: Scalar | Vec3d, b: Scalar | Vec3d) -> Scalar | Vec3d:
        if not isinstance(a, tuple) and not isinstance(b, tuple):
            return self._step(operator, a, b)
        if isinstance(a, tuple) and isinstance(b, tuple) and operator in "+-":
            return tuple(self._step(operator, *pair) for pair in zip(a, b, strict=True))
        if isinstance(a, tuple) and not isinstance(b, tuple) and operator in "*/":
            return tuple(self._step(operator, part, b) for part in a)
        if not isinstance(a, tuple) and operator == "*":
            return self._combine(node, operator, b, a)
        self._refuse(
            node, "mixes vectors and numbers. Vectors add to vectors and scale by numbers; or use dot or cross."
        )

    def _member(self, body: str, member: str, local: Vec3d) -> Vec3d:
        """Return a body's origin, or a point or a direction that is fixed in it, in the world."""
        self.unused.discard(body)
        index, known, result = self._bodies.index(body), list(self.steps), []
        for coordinate in range(3):
            terms = [] if member == "axis" else [self._step("position", index, coordinate)]
            for axis, share in enumerate(local):
                if known[share] != ("number", 0.0):
                    terms.append(self._step("*", self._step("axis", index, coordinate, axis), share))
            result.append(self._sum(terms))
        return tuple(result)

    def _sum(self, terms: Sequence[Scalar]) -> Scalar:
        total = terms[0] if terms else self._number(0.0)
        for term in terms[1:]:
            total = self._step("+", total, term)
        return total

    def _call(self, name: str, a: Any, b: Any = None) -> Scalar | Vec3d:
        if name == "dot":
            return self._sum([self._step("*", *pair) for pair in zip(a, b, strict=True)])
        if name == "cross":
            return tuple(
                self._step("-", self._step("*", a[i], b[j]), self._step("*", a[j], b[i]))
                for i, j in ((1, 2), (2, 0), (0, 1))
            )
        if name == "distance":
            return self._call("norm", [self._step("-", *pair) for pair in zip(a, b, strict=True)])
        if name == "norm":
            return self._step("sqrt", self._call("dot", a, a))
        return self._step(name, a, *(() if b is None else (b,)))
