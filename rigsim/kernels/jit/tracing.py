"""The lane primitives as LLVM vector instructions. None has a fast-math flag, so LLVM fuses and reorders nothing."""

from __future__ import annotations

from collections.abc import Callable
from math import ceil
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tuning import PREFETCH_ROWS
from rigsim.kernels.jit.target import can_fuse
from rigsim.kernels.lanes.core import WIDTH, Backend, Lanes, Mask, Rows, backend

I32, I64 = ir.IntType(32), ir.IntType(64)
_BYTES = ir.IntType(8).as_pointer()
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_HALF = ir.VectorType(ir.FloatType(), WIDTH // 2)
_ROUNDER = 12582912.0  # 1.5 × 2²³: adding it leaves no bits for a fraction


def _tracer() -> Tracer:
    tracer = backend()
    assert isinstance(tracer, Tracer)
    return tracer


def _arithmetic(instruction: str, flipped: bool = False) -> Callable[[Any, Any], Any]:
    def apply(self: Any, other: Any) -> Any:
        if not isinstance(other, type(self) | Number | float | int):
            return NotImplemented
        a, b = self.value, self.coerce(other)
        return type(self)(getattr(_tracer().builder, instruction)(*((b, a) if flipped else (a, b))))

    return apply


def _comparison(operator: str) -> Callable[[Any, Any], Any]:
    return lambda self, other: Flags(_tracer().builder.fcmp_ordered(operator, self.value, Floats.coerce(other)))


class _Traced:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __bool__(self) -> bool:
        raise TypeError("a lane kernel cannot branch on its data: use select, select_lazily or only_if")


class Number(_Traced):
    """An argument of the kernel: a row number."""

    @staticmethod
    def coerce(other: Any) -> Any:
        return other.value if isinstance(other, Number) else I64(other)

    __add__ = __radd__ = _arithmetic("add")
    __sub__ = _arithmetic("sub")
    __mul__ = __rmul__ = _arithmetic("mul")


class Flags(_Traced):
    @staticmethod
    def coerce(other: Flags) -> Any:
        return other.value

    __and__ = _arithmetic("and_")
    __or__ = _arithmetic("or_")

    def __invert__(self) -> Flags:
        return Flags(_tracer().builder.not_(self.value))


class Floats(_Traced):
    @staticmethod
    def coerce(other: Any) -> Any:
        return other.value if isinstance(other, Floats) else _FLOATS([float(np.float32(other))] * WIDTH)

    __add__, __radd__ = _arithmetic("fadd"), _arithmetic("fadd", flipped=True)
    __sub__, __rsub__ = _arithmetic("fsub"), _arithmetic("fsub", flipped=True)
    __mul__, __rmul__ = _arithmetic("fmul"), _arithmetic("fmul", flipped=True)
    __truediv__, __rtruediv__ = _arithmetic("fdiv"), _arithmetic("fdiv", flipped=True)
    __lt__, __le__, __gt__, __ge__ = _comparison("<"), _comparison("<="), _comparison(">"), _comparison(">=")

    def __neg__(self) -> Floats:
        return Floats(_tracer().builder.fneg(self.value))

    def __abs__(self) -> Floats:
        return _tracer().intrinsic("llvm.fabs.v8f32", self)


def directory_entry(builder: Any, arrays: Any, name: str) -> tuple[Any, Any]:
    """Emit the look-up of an array's address and length. Neither changes while a kernel runs."""
    index = Arrays.fields[name].index
    address, length = (builder.load(builder.gep(arrays, [I64(2 * index + i)])) for i in range(2))
    for load in (address, length):
        load.set_metadata("invariant.load", builder.module.add_metadata([]))
    return address, length


def _fuse_by_hand(module: Any) -> Any:
    """Return a function that is `Backend.fused`, step for step. Left to itself, LLVM would call libm for it."""
    function = cgutils.get_or_insert_function(module, ir.FunctionType(_FLOATS, [_FLOATS] * 3), "rigsim.fused")
    if function.is_declaration:
        function.linkage = "linkonce_odr"
        function.attributes.add("noinline")
        b = ir.IRBuilder(function.append_basic_block())
        doubles, longs = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(I64, WIDTH)
        x, y, z = (b.fpext(argument, doubles) for argument in function.args)
        product = b.fmul(x, y)
        total = b.fadd(product, z)
        taken = b.fsub(total, product)
        lost = b.fadd(b.fsub(product, b.fsub(total, taken)), b.fsub(z, taken))
        side, zero = b.fmul(lost, total), doubles([0.0] * WIDTH)
        inward = b.add(b.bitcast(total, longs), b.sext(b.fcmp_ordered("<", side, zero), longs))
        odd = b.or_(inward, b.zext(b.fcmp_ordered("!=", side, zero), longs))
        b.ret(b.fptrunc(b.bitcast(odd, doubles), _FLOATS))
    return function


def emit_prefetch(builder: Any, pointer: Any) -> None:
    """It never faults, so the address may lie past an array's end."""
    kind = ir.FunctionType(ir.VoidType(), [_BYTES, I32, I32, I32])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(hint, [builder.bitcast(pointer, _BYTES), I32(0), I32(2), I32(1)])  # to read, into L2, as data


class TracedArrays:
    """Stands in for `Arrays`: each attribute is only its own name, for the primitives to look up."""

    def __getattr__(self, name: str) -> str:
        return Arrays.fields[name].name


class Tracer(Backend):
    def __init__(self, context: Any, builder: Any, arrays: Any, batch_rows: int) -> None:
        """`batch_rows` is the size of the kernel's batches in the pool, or 0 to prefetch nothing."""
        self.context, self.builder, self.arrays = context, builder, arrays
        self._ahead = batch_rows and batch_rows * ceil(PREFETCH_ROWS / batch_rows)
        self._fetched: set[tuple[Any, int]] = set()
        self._first_block = builder.block
        self._found: dict[str, tuple[Any, Any]] = {}

    def argument(self, value: Any) -> Number | Floats:
        """Wrap an integer, or round a float to float32 and spread it over the lanes."""
        if value.type == I64:
            return Number(value)
        return self._spread(self.builder.fptrunc(value, ir.FloatType()) if value.type == ir.DoubleType() else value)

    def intrinsic(self, name: str, *values: Lanes) -> Floats:
        kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(values))
        return self._call(cgutils.get_or_insert_function(self.builder.module, kind, name), *values)

    def _call(self, function: Any, *values: Lanes) -> Floats:
        return Floats(self.builder.call(function, [Floats.coerce(value) for value in values]))

    def fused(self, a: Lanes, b: Lanes, c: Lanes) -> Lanes:
        if can_fuse():
            return self.intrinsic("llvm.fma.v8f32", a, b, c)
        return self._call(_fuse_by_hand(self.builder.module), a, b, c)

    def select(self, mask: Mask, if_true: Lanes, if_false: Lanes) -> Lanes:
        if isinstance(mask, bool):
            return if_true if mask else if_false
        return Floats(self.builder.select(mask.value, Floats.coerce(if_true), Floats.coerce(if_false)))

    def sqrt(self, value: Lanes) -> Lanes:
        return self.intrinsic("llvm.sqrt.v8f32", value)

    def nearest_whole(self, value: Lanes) -> Lanes:
        return (value + _ROUNDER) - _ROUNDER

    def bits(self, mask: Mask) -> Any:
        return Number(self.builder.zext(self.builder.bitcast(mask.value, ir.IntType(WIDTH)), I64))

    def branch(self, mask: Mask, taken: Callable[[], list[Lanes]], skipped: list[Lanes]) -> list[Lanes]:
        builder = self.builder
        needed, before = builder.icmp_unsigned("!=", self.bits(mask).value, I64(0)), builder.block
        with builder.if_then(needed):
            results, after = taken(), builder.block
        merged = [builder.phi(_FLOATS) for _ in results]
        for phi, result, otherwise in zip(merged, results, skipped, strict=True):
            phi.add_incoming(Floats.coerce(result), after)
            phi.add_incoming(Floats.coerce(otherwise), before)
        return [Floats(phi) for phi in merged]

    def load(self, pool: Any, row: int) -> Lanes:
        return Floats(self.builder.load(self._row_pointer(pool, row), align=32))

    def store(self, pool: Any, row: int, value: Lanes) -> None:
        self.builder.store(Floats.coerce(value), self._row_pointer(pool, row), align=32)

    def broadcast(self, pool: Any, row: int, lane: int) -> Lanes:
        first = self._pointer(pool, row, 0, ir.FloatType())
        return self._spread(self.builder.load(self.builder.gep(first, [Number.coerce(lane)])))

    def rows(self, indices: Any, row: int) -> Rows:
        return [self._integer(indices, row, 4 * lane) for lane in range(WIDTH)]

    def consecutive(self, first: Any, last: Any) -> Rows:
        if last is None:
            return [first + lane for lane in range(WIDTH)]
        end, rows = Number.coerce(last), [Number.coerce(first + lane) for lane in range(WIDTH)]
        return [Number(self.builder.select(self.builder.icmp_signed("<", row, end), row, end)) for row in rows]

    def lookup(self, table: Any, field: str, rows: Rows) -> Rows:
        fields: Any = Arrays.fields[table].dtype.fields
        return [self._integer(table, row, fields[field][1]) for row in rows]

    def owned(self, table: Any, field: str, rows: Rows, index: int) -> Rows:
        builder = self.builder
        missing = [builder.icmp_signed("<", row.value, I64(0)) for row in rows]
        safe = [Number(builder.select(absent, I64(0), row.value)) for absent, row in zip(missing, rows, strict=True)]
        found = zip(missing, self.lookup(table, field, safe), strict=True)
        return [Number(builder.select(absent, I64(-1), (row + index).value)) for absent, row in found]

    def gather(self, table: Any, rows: Rows, block: int) -> list[Lanes]:
        columns = []
        for offset in (32 * block, 32 * block + 16):
            halves = [self.builder.load(self._pointer(table, row, offset, _HALF), align=16) for row in rows]
            columns += self._transpose([self._mix(halves[i], halves[i + 4], range(WIDTH)) for i in range(4)])
        return [Floats(column) for column in columns]

    def scatter(self, table: Any, rows: Rows, block: int, values: list[Lanes], skip_negative: bool) -> None:
        builder = self.builder
        starts = [
            self._record_or_nowhere(table, row) if skip_negative else self._pointer(table, row, 0, _HALF)
            for row in rows
        ]
        for half in range(2):
            paired = self._transpose([Floats.coerce(value) for value in values[4 * half : 4 * half + 4]])
            for lane, start in enumerate(starts):
                part = self._mix(paired[lane % 4], paired[lane % 4], range(lane // 4 * 4, lane // 4 * 4 + 4))
                builder.store(part, builder.gep(start, [I64(2 * block + half)]), align=16)

    def _row_pointer(self, pool: str, row: Any) -> Any:
        """The first use of a cache line prefetches a later batch's. Spread out so, fetching overlaps with the work."""
        pointer, base, offset = self._pointer(pool, row, 0, _FLOATS), Number.coerce(row), 0
        while getattr(base, "opname", None) == "add" and isinstance(base.operands[1], ir.Constant):
            base, offset = base.operands[0], offset + base.operands[1].constant
        if self._ahead and pool == "pool" and (line := (base, offset // 2)) not in self._fetched:
            self._fetched.add(line)
            emit_prefetch(self.builder, self.builder.gep(pointer, [I64(self._ahead)]))
        return pointer

    def _record_or_nowhere(self, table: str, row: Number) -> Any:
        """Return a record's address, or for a negative row that of one which nothing reads."""
        builder = self.builder
        skipped = builder.icmp_signed("<", row.value, I64(0))
        record = self._pointer(table, Number(builder.select(skipped, I64(0), row.value)), 0, _HALF)
        return builder.select(skipped, self._pointer("nowhere", 0, 0, _HALF), record)

    def _mix(self, a: Any, b: Any, order: Any) -> Any:
        return self.builder.shuffle_vector(a, b, ir.VectorType(I32, len(order))(list(order)))

    def _spread(self, scalar: Any) -> Floats:
        first = self.builder.insert_element(_FLOATS(None), scalar, I32(0))
        return Floats(self._mix(first, first, [0] * WIDTH))

    def _transpose(self, rows: list[Any]) -> list[Any]:
        """Transpose two 4 × 4 blocks side by side. Shuffles within a half are the cheap ones."""
        singles = ([0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15])
        pairs = ([0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15])
        mixed = [self._mix(rows[i], rows[i + 1], order) for i in (0, 2) for order in singles]
        return [self._mix(mixed[i], mixed[i + 2], order) for i in (0, 1) for order in pairs]

    def _integer(self, table: str, row: Any, offset: int) -> Number:
        return Number(self.builder.sext(self.builder.load(self._pointer(table, row, offset, I32)), I64))

    def _pointer(self, name: str, row: Any, offset: int, kind: Any) -> Any:
        builder, field, index = self.builder, Arrays.fields[name], Number.coerce(row)
        if name not in self._found:  # once, where every branch can see it, which shortens the compile
            with builder.goto_block(self._first_block):
                address, length = directory_entry(builder, self.arrays, name)
                self._found[name] = builder.inttoptr(address, _BYTES), length
        data, length = self._found[name]
        if self.context.enable_boundscheck:
            cgutils.do_boundscheck(self.context, builder, index, length)
        start = builder.mul(index, I64(field.dtype.itemsize * max(field.columns, 1)))
        start = builder.add(start, I64(offset)) if offset else start
        return builder.bitcast(builder.gep(data, [start]), kind.as_pointer())
