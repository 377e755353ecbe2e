"""Every use of numba's private interfaces. Raise its bound in pyproject.toml only after the tests.

``numba.types`` and ``numba.extending`` are public, and llvmlite too, so kernels use them freely.
"""

import pickle
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numba
from llvmlite import ir
from numba import types
from numba.core import base, cgutils, compiler, serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.core.typing.templates import AbstractTemplate, builtin_registry, infer_global
from numba.extending import lower_builtin

Function: TypeAlias = Callable[..., Any]
Compiled: TypeAlias = compiler.CompileResult
Context: TypeAlias = base.BaseContext
Signature: TypeAlias = templates.Signature

BUFFER_DATA_FIELD = 4  # numba's model of a buffer: meminfo, parent, nitems, itemsize, data, ...
compiler_lock = global_compiler_lock

# For emitters.
stack_slot, stack_slot_with = cgutils.alloca_once, cgutils.alloca_once_value
for_range, for_range_slice = cgutils.for_range, cgutils.for_range_slice
memcpy, memset, declare = cgutils.raw_memcpy, cgutils.memset, cgutils.get_or_insert_function


def target() -> tuple[str, str, str]:
    """Return LLVM's triple, CPU name and features."""
    return cpu_target.target_context.codegen().magic_tuple()


def define(function: Function, takes: Sequence[object], typer: Function, lower: Function) -> None:
    """Let kernels call a function or an operator, on arguments that match ``takes``.

    ``typer(types)`` gives a signature or None, and ``lower(context, builder, signature, values)``
    the result.
    """

    class Template(AbstractTemplate):
        key = function
        prefer_literal = True

        def generic(self, args: Sequence[types.Type], kwargs: object) -> Signature:
            return typer(args)

    infer_global(function, types.Function(Template))
    lower_builtin(function, *takes)(lower)


def overloads() -> dict[int, list[Function]]:
    """Return what ``numba.extending.overload`` has registered, by the id of what it stands for."""
    found: dict[int, list[Function]] = {}
    for function, kind in builtin_registry.globals:
        for template in getattr(kind, "templates", ()):
            if hasattr(template, "_overload_func"):
                found.setdefault(id(function), []).append(template._overload_func)
    return found


class _Part(JITCodeLibrary):
    """Code that is only ever linked into an entry.

    numba optimises and compiles a function anew for each level of callers above it. Leaving both
    to the entry halves the compile time.
    """

    attributes: Sequence[str] = ()

    def add_ir_module(self, module: ir.Module) -> None:
        for function in module.functions:
            if not function.is_declaration:
                for attribute in self.attributes:
                    function.attributes.add(attribute)
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def compile_part(
    function: Function, args: Sequence[types.Type], attributes: Sequence[str] = ()
) -> Compiled:
    """Return numba's CompileResult for a function, as LLVM IR that has yet to be optimised."""
    context, flags = cpu_target.target_context, compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model = False, "numpy"  # kernels neither allocate nor raise
    part = _Part(context.codegen(), function.__qualname__)
    part.attributes = attributes
    return compiler.compile_extra(
        context.typing_context, context, function, args, None, flags, {}, library=part
    )


def call_part(
    context: Context, builder: ir.IRBuilder, part: Compiled, args: Sequence[ir.Value]
) -> ir.Value:
    context.add_linking_libs([part.library])
    return context.call_internal_no_propagate(builder, part.fndesc, part.signature, args)[1]


class Code:
    """Machine code that Python can ``call``, for as long as this object lives."""

    def __init__(self, result: Compiled, owner: object = None) -> None:
        self._result, self._owner = result, owner
        self.call: Function = result.entry_point

    @classmethod
    def compile(cls, function: Function, args: tuple[types.Type, ...]) -> "Code":
        options = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
        dispatcher = numba.njit(**options)(function)
        dispatcher.compile(args)
        return cls(dispatcher.overloads[args], dispatcher)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Code":
        return cls(compiler.CompileResult._rebuild(cpu_target.target_context, *pickle.loads(data)))

    def to_bytes(self) -> bytes:
        return serialize.dumps(self._result._reduce())
