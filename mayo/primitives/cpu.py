"""Which instructions the kernels of this process use.

An intrinsic that the target lacks aborts the process, so the choice follows the features of
numba's code generator, which NUMBA_CPU_NAME and NUMBA_CPU_FEATURES override, and not the CPU's.
"""

import platform
import sys
from typing import Literal, NamedTuple

import llvmlite.binding as llvm
from numba import config

from mayo.errors import BackendUnavailable
from mayo.primitives import internals

_AVX512 = {"avx512f", "avx512bw", "avx512vl", "avx512vbmi"}


class Path(NamedTuple):
    name: Literal["avx512", "avx2", "ssse3", "neon", "portable"]
    vector_bytes: int
    gfni: bool
    aes: Literal["vaes", "aes-ni", "armv8", "tables"]

    def __str__(self) -> str:
        parts: list[str] = [self.name]
        if self.gfni:
            parts.append("gfni")
        if self.aes != "tables":
            parts.append(self.aes)
        return "+".join(parts)


def choose(machine: str, cpu_name: str, features: str) -> Path:
    """Return the best path for LLVM's name of a CPU and its list such as "+avx2,-gfni"."""
    has = {feature[1:] for feature in features.split(",") if feature.startswith("+")}
    if machine.lower() in ("x86_64", "amd64"):
        aes: Literal["aes-ni", "tables"] = "aes-ni" if "aes" in has else "tables"
        # Without BMI, counting trailing zeros may take a branch.
        if {"avx2", "bmi", "gfni", "aes", "vaes"} | _AVX512 <= has:
            return Path("avx512", 64, True, "vaes")
        if "avx2" in has:
            return Path("avx2", 32, "gfni" in has, "vaes" if {"aes", "vaes"} <= has else aes)
        return Path("ssse3" if "ssse3" in has else "portable", 16, False, aes)
    # LLVM lists no features for Apple's chips, all of which have both.
    apple = cpu_name.startswith("apple-")
    if machine.lower() in ("aarch64", "arm64") and (apple or "neon" in has):
        return Path("neon", 16, False, "armv8" if apple or "aes" in has else "tables")
    return Path("portable", 16, False, "tables")


if config.DISABLE_JIT:
    raise BackendUnavailable("the numba back end cannot run while NUMBA_DISABLE_JIT is set")
if sys.byteorder != "little" or sys.maxsize < 2**32:
    raise BackendUnavailable("the numba back end needs a little-endian 64-bit machine")

TARGET = internals.target()
"""LLVM's triple, CPU name and features."""
PATH = choose(platform.machine(), TARGET[1], TARGET[2])


def held_back_from_avx() -> bool:
    """Whether the kernels are made of SSE instructions, though this CPU has AVX."""
    triple, _, features = TARGET
    if not triple.startswith("x86_64") or "+avx" in features:
        return False
    try:
        return bool(llvm.get_host_cpu_features().get("avx"))
    except RuntimeError:
        return False
