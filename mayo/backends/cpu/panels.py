"""The innermost loop of every matrix product: S^T times one panel of P.

P's entries are m-vectors and S's are scalars. All of a row of P meets the same scalars, so the
row is treated as one string of bytes, with no regard for where its m-vectors end. That fills
every register whatever m is. A *panel* is one register of width, taken down all the rows with
its sums in registers.
"""

from collections.abc import Callable, Sequence

from numba import types

from mayo.backends.cpu.factors import (
    FACTOR_BYTES,
    FACTOR_ROWS,
    ROWS_A_STEP,
    Factors,
    times_factor,
)
from mayo.backends.cpu.field import exchange_nibbles
from mayo.primitives.cpu import PATH
from mayo.primitives.jit import (
    I8,
    I64,
    Builder,
    Value,
    constant_table,
    emitter,
    inlined,
    kernel,
    read,
    write,
)
from mayo.primitives.memory import Rows, opaque
from mayo.primitives.vector import (
    BYTES,
    WIDTH,
    array_of,
    constant,
    items,
    load,
    on_words,
    vector,
)

# The pairs of S's columns in one pass down a panel. Each takes two registers.
_MOST_PAIRS = 9 if PATH.name == "avx512" else 6


@emitter(lambda pairs: types.UniTuple(vector, 2 * pairs.literal_value))
def _zero_sums(builder: Builder, pairs: Value) -> Value:
    """The sums of a panel: two for each pair of S's columns."""
    return array_of(builder, [BYTES(None)] * 2 * pairs.constant)


def _operands(builder: Builder, rows: list[Value], crowded: bool) -> Sequence[Value]:
    """Deal a factor's rows to the two sums of every pair: their low nibbles, and their high ones.

    Each sum then holds both of the pair's columns, which ``_store_sums`` sorts out once.
    """
    if FACTOR_ROWS == 2:
        return exchange_nibbles(builder, *rows)
    mask = constant([15] * WIDTH)
    if crowded:  # if LLVM kept the mask in a register, it would push a sum out of one
        address = builder.ptrtoint(constant_table(builder, "mayo.low", I8, [15] * WIDTH), I64)
        mask = load(builder, opaque(builder, address))
    return [builder.and_(half, mask) for half in (rows[0], on_words(builder, "lshr", rows[0], 4))]


def _rows_at(builder: Builder, rows: Value, count: int) -> list[Value]:
    start, stride = items(builder, rows)
    return [builder.add(start, builder.mul(stride, I64(i))) for i in range(count)]


@emitter(lambda sums, *_: sums)
def _add_rows(builder: Builder, sums: Value, panel: Value, factors: Value) -> Value:
    """Add the products of a panel's first ROWS_A_STEP rows."""
    totals = items(builder, sums)
    crowded = len(totals) == 12 and WIDTH == 32
    rows = [read(builder, BYTES, row) for row in _rows_at(builder, panel, ROWS_A_STEP)]
    groups = [rows[first : first + FACTOR_ROWS] for first in range(0, ROWS_A_STEP, FACTOR_ROWS)]
    operands = [_operands(builder, group, crowded) for group in groups]
    starts = _rows_at(builder, factors, len(groups))
    for column in range(len(totals)):
        pair, half = divmod(column, 2)
        for start, operand in zip(starts, operands, strict=True):
            factor = builder.add(start, I64(pair * FACTOR_BYTES))
            term = times_factor(builder, operand[half], factor)
            totals[column] = builder.xor(totals[column], term)
    return array_of(builder, totals)


@emitter()
def _store_sums(builder: Builder, sums: Value, out: Value) -> None:
    totals = items(builder, sums)
    rows = _rows_at(builder, out, len(totals))
    for first in range(0, len(totals), 2):
        columns = exchange_nibbles(builder, totals[first], totals[first + 1])
        write(builder, columns[0], rows[first])
        write(builder, columns[1], rows[first + 1])


def _pass(pairs: int) -> Callable[[Rows, Rows, Rows, int], None]:
    """Return the loop down a panel for a fixed number of pairs."""

    def one_pass(out: Rows, factors: Rows, panel: Rows, rows: int) -> None:
        sums = _zero_sums(pairs)
        factors_a_step = ROWS_A_STEP // FACTOR_ROWS * factors.stride
        for _ in range(0, rows, ROWS_A_STEP):
            sums = _add_rows(sums, panel, factors)
            panel = Rows(panel.start + ROWS_A_STEP * panel.stride, panel.stride)
            factors = Rows(factors.start + factors_a_step, factors.stride)
        _store_sums(sums, out)

    return kernel(one_pass)


def _passes_from(fewest: int) -> Callable[[int, Rows, Rows, Rows, int], None]:
    """Return a function that runs the loop for its first argument, which is ``fewest`` or more."""
    this_pass = _pass(fewest)
    if fewest == _MOST_PAIRS:
        return inlined(
            lambda pairs, out, factors, panel, rows: this_pass(out, factors, panel, rows)
        )
    larger_passes = _passes_from(fewest + 1)

    def choose_pass(pairs: int, out: Rows, factors: Rows, panel: Rows, rows: int) -> None:
        if pairs == fewest:
            this_pass(out, factors, panel, rows)
        else:
            larger_passes(pairs, out, factors, panel, rows)

    return inlined(choose_pass)


_any_pass = _passes_from(1)


@inlined
def multiply_panel(out: Rows, S: Factors, panel: Rows, rows: int) -> None:
    """Write one vector to each of the 2 * ``S.pairs`` rows of S^T P.

    It takes whole steps, so in the rows that follow the last, either the panel or S must be zero.
    """
    factors, left = Rows(S.start, S.pairs * FACTOR_BYTES), S.pairs
    while left:
        # Two passes of equal size are faster than a full one and a nearly empty one.
        pairs = left if left <= _MOST_PAIRS else min((left + 1) >> 1, _MOST_PAIRS)
        _any_pass(pairs, out, factors, panel, rows)
        out = Rows(out.start + 2 * pairs * out.stride, out.stride)
        factors = Rows(factors.start + pairs * FACTOR_BYTES, factors.stride)
        left -= pairs
