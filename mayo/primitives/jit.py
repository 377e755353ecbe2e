"""The three ways to write a piece of a kernel.

``@kernel`` and ``@inlined`` take Python for numba to compile. ``@emitter`` takes a function
that writes LLVM instructions, for what Python cannot say: a vector instruction, or a block
unrolled so that its values stay in registers.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

F = TypeVar("F", bound=Callable[..., Any])
Address: TypeAlias = int
Builder: TypeAlias = Any  # llvmlite.ir.IRBuilder
Value: TypeAlias = Any  # llvmlite.ir.Value

I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))


class _Part(JITCodeLibrary):
    """Code that is only ever linked into an entry.

    numba optimises and compiles a function anew for each level of callers above it. Leaving both
    to the entry halves the compile time.
    """

    attributes: Sequence[str] = ()

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration:
                for attribute in self.attributes:
                    function.attributes.add(attribute)
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _register(function: F, typer: Callable[[Sequence[Any]], Any], lower: Callable[..., Value]) -> F:
    class Template(AbstractTemplate):
        key = function
        prefer_literal = True

        def generic(self, args: Sequence[Any], kwargs: Any) -> Any:
            return typer(args)

    infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(lower)
    return function


def lowered(
    function: Callable[..., Any], args: Sequence[Any], attributes: Sequence[str] = ()
) -> Any:
    """Return numba's CompileResult for a function, as LLVM IR that has yet to be optimised."""
    context, flags = cpu_target.target_context, compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model = False, "numpy"  # kernels neither allocate nor raise
    part = _Part(context.codegen(), function.__qualname__)
    part.attributes = attributes
    return compiler.compile_extra(
        context.typing_context, context, function, args, None, flags, {}, library=part
    )


def _jitted(function: F, attributes: Sequence[str]) -> F:
    @cache
    def compiled(args: tuple[Any, ...]) -> Any:
        return lowered(function, args, attributes)

    def typer(args: Sequence[Any]) -> Any:
        plain = map(types.unliteral, args)
        widened = tuple(types.int64 if isinstance(x, types.Integer) else x for x in plain)
        return compiled(widened).signature

    def lower(context: Any, builder: Builder, signature: Any, args: Sequence[Value]) -> Value:
        result = compiled(signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal_no_propagate(builder, result.fndesc, signature, args)[1]

    return _register(function, typer, lower)


def kernel(function: F) -> F:
    """Make a function callable from kernels, with positional arguments.

    It stays out of its callers and its loops stay as written. Left alone, LLVM unrolls loops
    that run two or three times, which costs both compile time and run time.
    """
    return _jitted(function, ["noinline", "optsize"])


def inlined(function: F) -> F:
    """Like ``kernel``, for a function that dissolves into its callers."""
    return _jitted(function, ["alwaysinline", "optsize"])


def emitter(returns: Any = types.none) -> Callable[[Callable[..., Value]], Callable[..., Any]]:
    """Let kernels call ``emit(builder, *args)`` as ``emit(*args)``.

    ``returns`` is a numba type, or a function from the arguments' types to one. Integers arrive
    64 bits wide, and a literal as an ``ir.Constant``. Other emitters call it as it is written.
    """

    def typer(args: Sequence[Any]) -> Any:
        return (returns if isinstance(returns, types.Type) else returns(*args))(*args)

    def register(emit: Callable[..., Value]) -> Callable[..., Any]:
        def lower(context: Any, builder: Builder, signature: Any, args: Sequence[Value]) -> Value:
            def widened(kind: Any, value: Value) -> Value:
                if isinstance(kind, types.IntegerLiteral):
                    return I64(kind.literal_value)
                if isinstance(kind, types.Integer):
                    return context.cast(builder, value, kind, types.int64)
                return value

            result = emit(builder, *map(widened, signature.args, args))
            return context.get_dummy_value() if signature.return_type == types.none else result

        return _register(emit, typer, lower)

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
