"""P1, one panel at a time. P1 is upper triangular, so a panel has more rows than the one before.

From a compact key, P1 is never stored. Counter mode gives any part of the keystream, so each
panel is made just before it is multiplied, in ``w.window``, which fits the first-level cache.

In the window, byte x of row r is at r * WINDOW_STRIDE + x. So the window slides: a row's new
bytes take the place of those that the next row has finished with.
"""

from mayo.backends.cpu.factors import ROWS_A_STEP
from mayo.backends.cpu.workspace import CAN_STREAM, STREAM_ROW_BYTES, WINDOW_STRIDE, Fields
from mayo.primitives import aes
from mayo.primitives.jit import I64, Address, Builder, Value, emitter, inlined, kernel, read
from mayo.primitives.memory import Rows, row_at
from mayo.primitives.vector import WIDTH, bytes_before, load, splat, store


@emitter()
def _encrypt_step(
    builder: Builder, scratch: Value, keys: Value, stream_rows: Value, x: Value, window: Value
) -> None:
    """Write a vector of keystream for each of a step's rows, x bytes after that row's first."""
    panel, places = builder.add(window, x), []
    for row in range(0, ROWS_A_STEP * STREAM_ROW_BYTES, STREAM_ROW_BYTES):
        position, offset = (read(builder, I64, stream_rows, row + word) for word in (0, 8))
        places.append(aes.Place(builder.add(position, x), builder.add(panel, offset)))
    aes.encrypt(builder, scratch, keys, places, WIDTH)


@inlined
def _encrypt_panel(w: Fields, x: int, old_rows: int, rows: int) -> None:
    """A row's part of a panel straddles two vectors of keystream. An old row has the first."""
    scratch, stream_rows, window = w.aes_scratch, w.stream_rows, w.window
    keys = aes.late_keys(scratch)
    for row in range(old_rows, rows, ROWS_A_STEP):
        _encrypt_step(scratch, keys, stream_rows + row * STREAM_ROW_BYTES, x, window)
    # The last step goes first: its rows are masked next, and a load would wait for their stores.
    last = rows - ROWS_A_STEP
    _encrypt_step(scratch, keys, stream_rows + last * STREAM_ROW_BYTES, x + WIDTH, window)
    for row in range(0, last, ROWS_A_STEP):
        _encrypt_step(scratch, keys, stream_rows + row * STREAM_ROW_BYTES, x + WIDTH, window)


@inlined
def _copy_panel(w: Fields, P1: Address, x: int, rows: int) -> None:
    """Copy from a P1 that lies in memory, where each row is one m-vector shorter than the last."""
    source, m_bytes, panel = P1 + x, w.m_bytes, Rows(w.window + x, WINDOW_STRIDE)
    row_bytes = w.v * m_bytes
    for row in range(min(rows, w.v)):
        store(row_at(panel, row), load(source))
        row_bytes -= m_bytes
        source += row_bytes


@inlined
def rows_of_panel(w: Fields, x: int, old_rows: int) -> int:
    """Return the rows that reach into the panel at x, in whole steps, given the last panel's."""
    rows = old_rows
    while rows < w.v and rows * w.m_bytes < x + WIDTH:
        rows += ROWS_A_STEP
    return rows


@inlined
def make_panel(w: Fields, P1: Address, x: int, old_rows: int, rows: int) -> Rows:
    """Put the panel at x in the window, after the one before it, which had ``old_rows``.

    ``P1`` is where the matrix lies, or 0 if it is the keystream that ``w.aes_scratch`` has begun.
    """
    if CAN_STREAM and not P1:
        _encrypt_panel(w, x, old_rows, rows)
    else:
        _copy_panel(w, P1, x, rows)
    panel, m_bytes = Rows(w.window + x, WINDOW_STRIDE), w.m_bytes
    row = rows - 1
    while row * m_bytes >= x + WIDTH:  # zeros go below the diagonal
        store(row_at(panel, row), splat(0))
        row -= 1
    while row * m_bytes > x:
        above = bytes_before(row * m_bytes - x) ^ splat(255)
        store(row_at(panel, row), load(row_at(panel, row)) & above)
        row -= 1
    return panel


@kernel
def store_panels(w: Fields, to: Address, P1: Address) -> None:
    """Write P1 as an expanded key holds it: panel after panel, each of whole vectors."""
    rows = 0
    for x in range(0, w.v * w.m_bytes, WIDTH):
        old_rows, rows = rows, rows_of_panel(w, x, rows)
        panel = make_panel(w, P1, x, old_rows, rows)
        for row in range(rows):
            store(to, load(row_at(panel, row)))
            to += WIDTH
