"""``for (i = start; i < stop; i += step)`` in 32 bits, which numba's ``range`` cannot say.

``range`` first works out its length in 64 bits, and NVVM then unrolls it four times. A thread's
part of a team's work is one or two turns, so that only doubles the code and spills registers.
The simulator does not load this module.
"""

from typing import Any

from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.core.imputils import RefType, iternext_impl
from numba.cuda.extending import intrinsic, lower_builtin, models, register_model

_I32, _I64 = ir.IntType(32), ir.IntType(64)


class _Cursor(types.SimpleIteratorType):
    pass


class _Strides(types.SimpleIterableType):
    pass


_CURSOR = _Cursor("mayo.cursor", types.int64)
_STRIDES = _Strides("mayo.strides", _CURSOR)


@register_model(_Strides)
@register_model(_Cursor)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        start = types.EphemeralPointer(types.int32) if kind == _CURSOR else types.int32
        members = [("start", start), ("stop", types.int32), ("step", types.int32)]
        super().__init__(manager, kind, members)


@intrinsic
def strides(typing_context: Any, start: Any, stop: Any, step: Any) -> Any:
    """Like ``range``, for a start that is not negative and a positive step."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loop = context.make_helper(builder, _STRIDES)
        loop.start, loop.stop, loop.step = (builder.trunc(x, _I32) for x in args)
        return loop._getvalue()

    return _STRIDES(types.int64, types.int64, types.int64), emit


@lower_builtin("getiter", _Strides)
def _begin(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    loop = context.make_helper(builder, _STRIDES, args[0])
    cursor = context.make_helper(builder, _CURSOR)
    cursor.start = cgutils.alloca_once_value(builder, loop.start)
    cursor.stop, cursor.step = loop.stop, loop.step
    return cursor._getvalue()


@lower_builtin("iternext", _Cursor)
@iternext_impl(RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    cursor = context.make_helper(builder, _CURSOR, args[0])
    index = builder.load(cursor.start)
    result.set_valid(builder.icmp_signed("<", index, cursor.stop))
    result.yield_(builder.zext(index, _I64))
    # Where both are constants, this shows LLVM that there is no second turn.
    only_turn = builder.icmp_signed(">=", cursor.step, cursor.stop)
    following = builder.add(index, cursor.step, flags=["nsw"])
    builder.store(builder.select(only_turn, cursor.stop, following), cursor.start)
