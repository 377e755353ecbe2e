"""The three ways to write a piece of a kernel.

``@kernel`` and ``@inlined`` take Python for numba to compile. ``@emitter`` takes a function
that writes LLVM instructions, for what Python cannot say: a vector instruction, or a block
unrolled so that its values stay in registers.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, register_jitable

F = TypeVar("F", bound=Callable[..., Any])
Address: TypeAlias = int
Builder: TypeAlias = Any  # llvmlite.ir.IRBuilder
Value: TypeAlias = Any  # llvmlite.ir.Value

I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))

# Kernels allocate nothing and raise nothing, so they need no runtime and no check for x // 0.
OPTIONS = {"_nrt": False, "error_model": "numpy", "boundscheck": False}


def kernel(function: F) -> F:
    """Make a function callable from kernels. It is compiled with the first entry that needs it."""
    return register_jitable(**OPTIONS, forceinline=False)(function)


def inlined(function: F) -> F:
    """Like ``kernel``, for a function that must dissolve into its callers."""
    return register_jitable(**OPTIONS, forceinline=True)(function)


def emitter(returns: Any = types.none) -> Callable[[Callable[..., Value]], Callable[..., Any]]:
    """Let kernels call ``emit(builder, *args)`` as ``emit(*args)``.

    ``returns`` is a numba type, or a function from the arguments' types to one. Integers arrive
    as 64 bits wide, and a literal as an ``ir.Constant``. Other emitters call it as it is written.
    """

    def register(emit: Callable[..., Value]) -> Callable[..., Any]:
        class Template(AbstractTemplate):
            key = emit
            prefer_literal = True

            def generic(self, args: Sequence[Any], kwargs: Any) -> Any:
                return (returns if isinstance(returns, types.Type) else returns(*args))(*args)

        def lower(context: Any, builder: Builder, signature: Any, args: Sequence[Value]) -> Value:
            def widened(kind: Any, value: Value) -> Value:
                if isinstance(kind, types.IntegerLiteral):
                    return I64(kind.literal_value)
                if isinstance(kind, types.Integer):
                    return context.cast(builder, value, kind, types.int64)
                return value

            result = emit(builder, *map(widened, signature.args, args))
            return context.get_dummy_value() if signature.return_type == types.none else result

        infer_global(emit, types.Function(Template))
        lower_builtin(emit, types.VarArg(types.Any))(lower)
        return emit

    return register


def call(builder: Builder, name: str, returns: Any, *args: Value) -> Value:
    """Emit a call to an LLVM intrinsic, or to a function of the C library."""
    signature = ir.FunctionType(returns, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def pointer(builder: Builder, kind: Any, address: Value, offset: int = 0) -> Value:
    base = builder.inttoptr(address, I8.as_pointer())
    return builder.bitcast(builder.gep(base, [I64(offset)]), kind.as_pointer())


def read(builder: Builder, kind: Any, address: Value, offset: int = 0) -> Value:
    return builder.load(pointer(builder, kind, address, offset), align=1)


def write(builder: Builder, value: Value, address: Value, offset: int = 0) -> None:
    builder.store(value, pointer(builder, value.type, address, offset), align=1)


def constant_table(builder: Builder, name: str, kind: Any, values: Sequence[int]) -> Value:
    """Return a pointer to the first element of a constant array, which is emitted once."""
    table = builder.module.globals.get(name)
    if table is None:
        array = ir.ArrayType(kind, len(values))
        table = ir.GlobalVariable(builder.module, array, name)
        table.initializer, table.global_constant = array(list(values)), True
        table.linkage, table.align = "linkonce_odr", 64
    return builder.bitcast(table, kind.as_pointer())


@emitter()
def keep_apart(builder: Builder) -> None:
    """Keep the calling function out of its callers, and its loops as they are written.

    Left alone, LLVM copies it into each caller and unrolls loops that run two or three times,
    which costs both compile time and run time.
    """
    builder.function.attributes.add("noinline")
    builder.function.attributes.add("optsize")
