"""Has Numba only lower each kernel, and optimises an entry once, with all that it calls.

Left to itself, Numba optimises every function again inside each of its callers, and makes machine code of each.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from rigsim.kernels.jit.target import target_machine

OPTIONS = {
    "nopython": True,
    "fastmath": False,
    "error_model": "numpy",
    "_nrt": False,  # no reference counting, and no allocation
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_CONVENTION = "i32 (ptr, ptr, ptr, i64, i64)"
"""The status; then where the result and any error go, and an entry's arguments."""


class _Lowered(JITCodeLibrary):
    """A kernel's modules as they were lowered, and the libraries of what it calls."""

    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)
        self.modules: list[Any] = []
        self.callees: list[Any] = []

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(llvm.parse_assembly(str(module)))

    def add_linking_library(self, library: Any) -> None:
        self.callees.append(library)


@cache
@global_compiler_lock
def lowered(kernel: Callable[..., Any], arguments: tuple[Any, ...], result: Any = None) -> Any:
    """Return Numba's record of a function, lowered for some types. It is not callable from Python."""
    flags = cpu_target.options.parse_as_flags(compiler.Flags(), OPTIONS)
    flags.no_compile = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compiler.compile_extra(*contexts, kernel, arguments, result, flags, {}, _Lowered(kernel.__name__))


@global_compiler_lock
def _linked(library: Any) -> Any:
    libraries, modules = [library], []
    for each in libraries:
        if isinstance(each, _Lowered):
            modules += each.modules
            libraries += [callee for callee in dict.fromkeys(each.callees) if callee not in libraries]
        else:
            modules.append(each._get_module_for_linking())
    whole = modules[0].clone()
    for module in modules[1:]:
        whole.link_in(module, preserve=True)
    return whole


def optimised(entry: Any, symbol: str) -> Any:
    """Return the whole LLVM module of a lowered entry, which exports `symbol` and nothing else."""
    module, machine = _linked(entry.library), target_machine()
    function = module.get_function(entry.fndesc.llvm_func_name)
    if (found := str(function.global_value_type)) != _CONVENTION:  # Calling it by address would crash.
        raise TypeError(f"a compiled function is {found}, not {_CONVENTION}")
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration:
            value.linkage = "internal"
    function.name, function.linkage = symbol, "external"
    module.verify()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    return module
