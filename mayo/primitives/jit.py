"""The three ways to write a piece of a kernel.

``@kernel`` and ``@inlined`` take Python for numba to compile. ``@emitter`` takes a function
that writes LLVM instructions, for what Python cannot say: a vector instruction, or a block
unrolled so that its values stay in registers.
"""

import secrets
import zlib
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import TypeAlias, TypeVar

from llvmlite import ir
from numba import types

from mayo.primitives import internals
from mayo.primitives.fingerprint import fingerprint
from mayo.primitives.internals import Compiled, Context, Function, Signature

F = TypeVar("F", bound=Function)
Address: TypeAlias = int
Builder: TypeAlias = ir.IRBuilder
Value: TypeAlias = ir.Value
Typer: TypeAlias = Callable[..., types.Type]
"""Gives the numba type of a result from those of the arguments."""

I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
_ANY_ARGUMENTS = [types.VarArg(types.Any)]

_parts: dict[tuple[Function, tuple[types.Type, ...]], tuple[str, Compiled]] = {}
"""By function and argument types: the unique name that it had, and what was compiled from it."""


def _unique_name(function: Function) -> str:
    try:
        return f"{function.__qualname__}_{fingerprint(function)[:16]}"
    except Exception:  # what cannot be described is like nothing else
        return f"{function.__qualname__}_{secrets.token_hex(8)}"


def uniquely_named(function: Function) -> FunctionType:
    """Return a copy to compile, named for its contents.

    The linker takes symbols of one name for one function, though they may come from a cached entry
    and from an altered one.
    """
    code, defaults, cells = function.__code__, function.__defaults__, function.__closure__
    copy = FunctionType(code, function.__globals__, function.__name__, defaults, cells)
    copy.__qualname__ = _unique_name(function)
    return copy


def forget_changed_parts() -> None:
    """Drop what was compiled before one of its callees or constants was replaced."""
    for key, (name, _) in list(_parts.items()):
        if _unique_name(key[0]) != name:
            del _parts[key]


def _jitted(function: F, attributes: Sequence[str]) -> F:
    def part(args: tuple[types.Type, ...]) -> Compiled:
        if (function, args) not in _parts:
            named = uniquely_named(function)
            compiled = internals.compile_part(named, args, attributes)
            _parts[function, args] = named.__qualname__, compiled
        return _parts[function, args][1]

    def typer(args: Sequence[types.Type]) -> Signature:
        plain = map(types.unliteral, args)
        widened = tuple(types.int64 if isinstance(kind, types.Integer) else kind for kind in plain)
        return part(widened).signature

    def lower(
        context: Context, builder: Builder, signature: Signature, args: Sequence[Value]
    ) -> Value:
        return internals.call_part(context, builder, part(signature.args), args)

    vars(function)["attributes"] = attributes  # for its fingerprint
    internals.define(function, _ANY_ARGUMENTS, typer, lower)
    return function


def kernel(function: F) -> F:
    """Make a function callable from kernels, with positional arguments.

    It stays out of its callers and its loops stay as written. Left alone, LLVM unrolls loops
    that run two or three times, which costs both compile time and run time.
    """
    return _jitted(function, ["noinline", "optsize"])


def inlined(function: F) -> F:
    """Like ``kernel``, for a function that dissolves into its callers."""
    return _jitted(function, ["alwaysinline", "optsize"])


def emitter(returns: types.Type | Typer = types.none) -> Callable[[Callable[..., Value]], Function]:
    """Let kernels call ``emit(builder, *args)`` as ``emit(*args)``.

    ``returns`` is a numba type, or a function from the arguments' types to one. Integers arrive
    64 bits wide, and a literal as an ``ir.Constant``. Other emitters call it as it is written.
    """

    def typer(args: Sequence[types.Type]) -> Signature:
        return (returns if isinstance(returns, types.Type) else returns(*args))(*args)

    def register(emit: Callable[..., Value]) -> Function:
        def lower(
            context: Context, builder: Builder, signature: Signature, args: Sequence[Value]
        ) -> Value:
            def widened(kind: types.Type, value: Value) -> Value:
                if isinstance(kind, types.IntegerLiteral):
                    return I64(kind.literal_value)
                if isinstance(kind, types.Integer):
                    return context.cast(builder, value, kind, types.int64)
                return value

            result = emit(builder, *map(widened, signature.args, args))
            return context.get_dummy_value() if signature.return_type == types.none else result

        vars(emit)["returns"] = returns  # for its fingerprint
        internals.define(emit, _ANY_ARGUMENTS, typer, lower)
        return emit

    return register


def call(builder: Builder, name: str, returns: ir.Type, *args: Value) -> Value:
    """Emit a call to an LLVM intrinsic, or to a function of the C library."""
    signature = ir.FunctionType(returns, [arg.type for arg in args])
    return builder.call(internals.declare(builder.module, signature, name), args)


def pointer(builder: Builder, kind: ir.Type, address: Value, offset: int = 0) -> Value:
    base = builder.inttoptr(address, I8.as_pointer())
    return builder.bitcast(builder.gep(base, [I64(offset)]), kind.as_pointer())


def read(builder: Builder, kind: ir.Type, address: Value, offset: int = 0) -> Value:
    return builder.load(pointer(builder, kind, address, offset), align=1)


def write(builder: Builder, value: Value, address: Value, offset: int = 0) -> None:
    builder.store(value, pointer(builder, value.type, address, offset), align=1)


def constant_table(builder: Builder, name: str, kind: ir.Type, values: Sequence[int]) -> Value:
    """Return a pointer to the first element of a constant array, which is emitted once."""
    name += f".{zlib.crc32(repr(values).encode()):x}"  # the linker merges tables of one name
    table = builder.module.globals.get(name)
    if table is None:
        array = ir.ArrayType(kind, len(values))
        table = ir.GlobalVariable(builder.module, array, name)
        table.initializer, table.global_constant = array(list(values)), True
        table.linkage, table.align = "linkonce_odr", 64
    return builder.bitcast(table, kind.as_pointer())
