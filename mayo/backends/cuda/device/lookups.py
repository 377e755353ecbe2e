"""An entry of a table in shared memory, in two instructions. The simulator does not load this.

``dp4a`` picks a byte out of a word, scales it and adds the table's address, which takes the
compiler three steps.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from llvmlite import ir
from numba.cuda import types
from numba.cuda.extending import intrinsic

if TYPE_CHECKING:
    from numba.cuda.core.base import BaseContext
    from numba.cuda.typing.templates import Signature

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_LOOK_UP = ir.InlineAsm(
    ir.FunctionType(_I32, [_I64, _I32, _I32]),
    "{ .reg .u64 wide; .reg .u32 at; cvta.to.shared.u64 wide, $1; cvt.u32.u64 at, wide; "
    "dp4a.u32.u32 at, $2, $3, at; ld.shared.u32 $0, [at]; }",
    "=r,l,r,r",
    side_effect=True,  # so that it stays behind the barrier after which the table is there
)


@intrinsic
def from_shared(
    typing_context: object, table: types.Type, start: types.Type, word: types.Type, byte: types.Type
) -> tuple[Signature, Callable[..., ir.Value]]:
    """Return ``table[start + (word >> 8 * byte & 255)]``, of a table of uint32."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        entries = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.ptrtoint(builder.gep(entries, [args[1]]), _I64)
        weights = builder.shl(_I32(4), builder.mul(builder.trunc(args[3], _I32), _I32(8)))
        return builder.call(_LOOK_UP, [address, args[2], weights])

    return types.uint32(table, types.int64, types.uint32, types.int64), emit
