"""Teaches Numba about `Arrays`, lane kernels and `call`, and compiles an entry to an object file."""

from __future__ import annotations

from collections.abc import Callable
from operator import getitem, setitem
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global, signature
from numba.extending import infer_getattr, lower_builtin, lower_getattr_generic, models, register_model

from rigsim.kernels.data.array_field import CACHE_LINE
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.jit import atomics, decorators
from rigsim.kernels.jit.float_mode import RAISED
from rigsim.kernels.jit.linking import OPTIONS, lowered, optimised
from rigsim.kernels.jit.tracing import I32, I64, Number, TracedArrays, Tracer, directory_entry, emit_prefetch
from rigsim.kernels.lanes.core import using

_alive: list[Any] = []
_taught: set[Callable[..., Any]] = set()


class _ArraysType(types.Type):
    def __init__(self) -> None:
        super().__init__("Arrays")


_ARRAYS = _ArraysType()
_ENTRY = (_ARRAYS, types.int64, types.int64)


@register_model(_ArraysType)
class _ArraysModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, I64.as_pointer())


class _RowsType(types.Array):
    """An array whose negative indices do not count from the end. That is faster, and a bounds check catches them."""

    def __init__(self, dtype: Any, ndim: int, layout: str = "C") -> None:
        super().__init__(dtype, ndim, layout, name=f"rows({dtype}, {ndim}d)")


register_model(_RowsType)(models.ArrayModel)


def _index_unsigned(access: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, called: Any, arguments: Any) -> Any:
        rows, index, *others = called.args
        unsigned = types.uint64 if isinstance(index, types.Integer) else types.UniTuple(types.uint64, len(index))
        plain = signature(called.return_type, types.Array(rows.dtype, rows.ndim, "C"), unsigned, *others)
        place = context.cast(builder, arguments[1], index, unsigned)
        return context.get_function(access, plain)(builder, [arguments[0], place, *arguments[2:]])

    return lower


for _index in (types.Integer, types.BaseTuple):
    lower_builtin(getitem, _RowsType, _index)(_index_unsigned(getitem))
    lower_builtin(setitem, _RowsType, _index, types.Any)(_index_unsigned(setitem))


def _array_type(name: str) -> Any:
    field = Arrays.fields[name]
    return _RowsType(numba.from_dtype(field.dtype), 1 + len(field.row_shape))


@infer_getattr
class _ArraysAttributes(AttributeTemplate):
    key = _ArraysType

    def generic_resolve(self, _: Any, name: str) -> Any:
        return _array_type(name) if name in Arrays.fields else None


@lower_getattr_generic(_ArraysType)
def _lower_array(context: Any, builder: Any, _: Any, arrays: Any, name: str) -> Any:
    field, array = Arrays.fields[name], context.make_array(_array_type(name))(context, builder)
    address, length = directory_entry(builder, arrays, name)
    size = field.dtype.itemsize
    shape = [length, *map(I64, field.row_shape)]
    strides = [I64(size * field.columns), I64(size)] if field.columns else [I64(size)]
    data = builder.inttoptr(address, array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=I64(size), meminfo=None)
    return array._getvalue()


def _widened(kind: Any) -> Any:
    """Return the one type that stands for all integers, or all booleans, so that no kernel compiles twice."""
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def _teach(function: Callable[..., Any], result: Callable[..., Any], lower: Callable[..., Any]) -> None:
    """Make a function callable from compiled code: `result` gives its type from its arguments' types."""

    class Typing(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, _: Any) -> Any:
            wide = tuple(map(_widened, arguments))
            return signature(result(wide), *wide)

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(lower)
    _taught.add(function)


def _call_entry(context: Any, builder: Any, arguments: Any) -> tuple[Any, Any]:
    """Return its status, and where its result is."""
    function_type = context.call_conv.get_function_type(types.int64, _ENTRY)
    function = builder.inttoptr(arguments[0], function_type.as_pointer())
    result, error = (cgutils.alloca_once(builder, kind.pointee) for kind in function_type.args[:2])
    return builder.call(function, [result, error, *arguments[1:]]), result


def _lower_call(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    status, result = _call_entry(context, builder, arguments)
    if context.enable_boundscheck:  # nothing else raises
        with builder.if_then(builder.icmp_signed("!=", status, I32(0))):
            builder.ret(status)
    return builder.load(result)


def _lower_call_on(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    address, arrays, *numbers = arguments
    status, result = _call_entry(context, builder, [address, builder.inttoptr(arrays, I64.as_pointer()), *numbers])
    return builder.select(builder.icmp_signed("!=", status, I32(0)), I64(RAISED), builder.load(result))


def _lower_call_system(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    builder.call(builder.inttoptr(arguments[0], ir.FunctionType(I32, []).as_pointer()), [])
    return I64(0)


def _cell(context: Any, builder: Any, called: Any, arguments: Any) -> Any:
    return builder.gep(context.make_array(called.args[0])(context, builder, arguments[0]).data, [arguments[1]])


def _lower_observe(context: Any, builder: Any, called: Any, arguments: Any) -> Any:
    return builder.load_atomic(_cell(context, builder, called, arguments), "acquire", 8)


def _lower_swap_if(context: Any, builder: Any, called: Any, arguments: Any) -> Any:
    cell = _cell(context, builder, called, arguments)
    return builder.extract_value(builder.cmpxchg(cell, *arguments[2:], "seq_cst"), 1)


def _lower_lowest_bit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], cgutils.false_bit)


def _lower_prefetch(context: Any, builder: Any, called: Any, arguments: Any) -> Any:
    array = context.make_array(called.args[0])(context, builder, arguments[0])
    data = builder.bitcast(array.data, cgutils.voidptr_t)
    first, last = (builder.mul(row, array.itemsize) for row in arguments[1:])
    with cgutils.for_range_slice(builder, first, last, I64(CACHE_LINE)) as (offset, _):
        emit_prefetch(builder, builder.gep(data, [offset]))
    return I64(0)


def _teach_lane_kernel(stand_in: Callable[..., Any], kernel: Callable[..., Any]) -> None:
    def lower(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        tracer = Tracer(context, builder, arguments[0], getattr(getattr(kernel, "__self__", None), "words", 0))
        with using(tracer):
            result = kernel(TracedArrays(), *map(tracer.argument, arguments[1:]))
        return Number.coerce(0 if result is None else result)

    _teach(stand_in, lambda _: types.int64, lower)


def _teach_scalar_kernel(kernel: Callable[..., Any]) -> None:
    def result(arguments: Any) -> Any:
        return lowered(kernel, arguments).signature.return_type

    def lower(context: Any, builder: Any, called: Any, arguments: Any) -> Any:
        compiled = lowered(kernel, called.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, compiled.signature, arguments)

    _teach(kernel, result, lower)


_teach(decorators.call, lambda _: types.int64, _lower_call)
_teach(decorators.prefetch, lambda _: types.int64, _lower_prefetch)
_teach(decorators.lowest_bit, lambda _: types.int64, _lower_lowest_bit)
_teach(atomics.call_on, lambda _: types.int64, _lower_call_on)
_teach(atomics.call_system, lambda _: types.int64, _lower_call_system)
_teach(atomics.observe, lambda _: types.int64, _lower_observe)
_teach(atomics.swap_if, lambda _: types.boolean, _lower_swap_if)


def _as_scalar(entry: decorators.Entry) -> Callable[..., Any]:
    """Return a function for Numba to compile that does what an entry does."""
    for kernel in set(decorators.SCALAR_KERNELS) - _taught:
        _teach_scalar_kernel(kernel)
    for kernel in set(decorators.LANE_KERNELS) - _taught:
        _teach_lane_kernel(kernel, kernel)
    if entry in decorators.SCALAR_KERNELS:
        return entry

    def stand_in(w: Arrays, first: int, second: int) -> int | None:  # Numba cannot type a bound method
        return entry(w, first, second)

    _teach_lane_kernel(stand_in, entry)
    return lambda w, first, second: stand_in(w, first, second)


def compile_module(entry: decorators.Entry, symbol: str) -> Any:
    """Return the optimised LLVM module of an entry, which exports `symbol` and nothing else."""
    return optimised(lowered(_as_scalar(entry), _ENTRY, types.int64), symbol)


def compile_in_process(entry: decorators.Entry) -> int:
    """Compile an entry that may allocate and call other Numba functions, and return its address."""
    dispatcher = numba.jit(**OPTIONS | {"_nrt": True})(entry)
    dispatcher.compile(types.int64(*_ENTRY))
    _alive.append(dispatcher)
    compiled = dispatcher.overloads[_ENTRY]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))
