"""The processor that kernels are compiled for."""

from __future__ import annotations

import os
from functools import cache
from typing import Any

import llvmlite.binding as llvm


@cache
def processor() -> tuple[str, str]:
    """Return the processor's name and features, as Numba's variables choose them."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name = os.environ.get("NUMBA_CPU_NAME")
    features = "" if name == "generic" else llvm.get_host_cpu_features().flatten()
    return name or llvm.get_host_cpu_name(), os.environ.get("NUMBA_CPU_FEATURES", features)


@cache
def can_fuse() -> bool:
    """Return whether it has an instruction for a · b + c."""
    return llvm.get_process_triple().startswith(("aarch64", "arm64")) or "+fma" in processor()[1].split(",")


def target_machine() -> Any:
    name, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=name, features=features, opt=3, codemodel="jitdefault", jit=True)
