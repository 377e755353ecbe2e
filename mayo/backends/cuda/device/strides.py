"""``for (i = start; i < stop; i += step)`` in 32 bits, which numba's ``range`` cannot say.

``range`` first works out its length in 64 bits, and NVVM then unrolls it four times. A thread's
part of a team's work is one or two turns, so that only doubles the code and spills registers.
The simulator does not load this module.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.core.imputils import RefType, iternext_impl
from numba.cuda.extending import intrinsic, lower_builtin, models, register_model

if TYPE_CHECKING:
    from numba.cuda.core.base import BaseContext
    from numba.cuda.typing.templates import Signature

_I32, _I64 = ir.IntType(32), ir.IntType(64)


class _Cursor(types.SimpleIteratorType):
    """The type of a loop in progress."""


class _Strides(types.SimpleIterableType):
    """The type of what ``strides`` returns."""


_CURSOR = _Cursor("mayo.cursor", types.int64)
_STRIDES = _Strides("mayo.strides", _CURSOR)


@register_model(_Strides)
@register_model(_Cursor)
class _Model(models.StructModel):
    """The three integers of a loop. A cursor's start is a variable, which advances."""

    def __init__(self, manager: object, kind: types.Type) -> None:
        start = types.EphemeralPointer(types.int32) if kind == _CURSOR else types.int32
        members = [("start", start), ("stop", types.int32), ("step", types.int32)]
        super().__init__(manager, kind, members)


@intrinsic
def strides(
    typing_context: object, start: types.Type, stop: types.Type, step: types.Type
) -> tuple[Signature, Callable[..., ir.Value]]:
    """Like ``range``, for a start that is not negative and a positive step."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        loop = context.make_helper(builder, _STRIDES)
        loop.start, loop.stop, loop.step = (builder.trunc(bound, _I32) for bound in args)
        return loop._getvalue()

    return _STRIDES(types.int64, types.int64, types.int64), emit


@lower_builtin("getiter", _Strides)
def _begin(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
) -> ir.Value:
    """Start a loop."""
    loop = context.make_helper(builder, _STRIDES, args[0])
    cursor = context.make_helper(builder, _CURSOR)
    cursor.start = cgutils.alloca_once_value(builder, loop.start)
    cursor.stop, cursor.step = loop.stop, loop.step
    return cursor._getvalue()


@lower_builtin("iternext", _Cursor)
@iternext_impl(RefType.UNTRACKED)
def _advance(
    context: BaseContext,
    builder: ir.IRBuilder,
    signature: Signature,
    args: Sequence[ir.Value],
    result: Any,
) -> None:
    """Give a loop's next index, if it has one."""
    cursor = context.make_helper(builder, _CURSOR, args[0])
    index = builder.load(cursor.start)
    result.set_valid(builder.icmp_signed("<", index, cursor.stop))
    result.yield_(builder.zext(index, _I64))
    # Where both are constants, this shows LLVM that there is no second turn.
    only_turn = builder.icmp_signed(">=", cursor.step, cursor.stop)
    following = builder.add(index, cursor.step, flags=["nsw"])
    builder.store(builder.select(only_turn, cursor.stop, following), cursor.start)
