"""P1^T S, which is most of the work of every operation."""

from typing import NamedTuple

from mayo.backends.cpu.factors import Factors
from mayo.backends.cpu.panels import multiply_panel
from mayo.backends.cpu.products import transpose
from mayo.backends.cpu.window import make_panel, rows_of_panel
from mayo.backends.cpu.workspace import STRIP_BYTES, Fields
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.memory import Rows
from mayo.primitives.vector import WIDTH


class P1Source(NamedTuple):
    """Where P1 comes from. If both are 0, it is the keystream that ``w.aes_scratch`` has begun."""

    panels: Address  # an expanded key's
    rows: Address  # the matrix as the keystream has it


@inlined
def is_streamed(P1: P1Source) -> bool:
    return not P1.panels and not P1.rows


class Product(NamedTuple):
    """P1^T S, which goes to ``to`` as v rows of ``columns`` m-vectors.

    The panels give its transpose, whose newest part slides through ``strip`` as P1 does through
    the window. So that transpose too stays in the cache, and there is little of it to wipe.
    """

    to: Address
    S: Factors
    columns: int
    strip: Rows


@inlined
def untransposed(S: Factors, out: Rows) -> Product:
    """S^T P1 itself, as the panels give it."""
    return Product(0, S, 0, out)


@inlined
def no_product() -> Product:
    return Product(0, Factors(0, 0), 0, Rows(0, 0))


@inlined
def _multiply(w: Fields, product: Product, x: int, panel: Rows, rows: int) -> None:
    multiply_panel(Rows(product.strip.start + x, product.strip.stride), product.S, panel, rows)


@inlined
def _write_rows(w: Fields, product: Product, first: int, end: int) -> None:
    """Write the rows of the result from ``first`` to ``end``, which are columns of the strip."""
    if product.columns:
        strip = Rows(product.strip.start + first * w.m_bytes, product.strip.stride)
        offset = first * product.columns * w.m_bytes
        transpose(product.to + offset, strip, product.columns, end - first, w.m_bytes)


@kernel
def times_P1(w: Fields, P1: P1Source, first: Product, second: Product) -> None:
    """Write two products in one pass over P1, each with up to a vector more."""
    row_bytes, stored = w.v * w.m_bytes, P1.panels
    rows = written = 0
    for x in range(0, row_bytes, WIDTH):
        old_rows, rows = rows, rows_of_panel(w, x, rows)
        if stored:
            panel = Rows(stored, WIDTH)
            stored += rows * WIDTH
        else:
            panel = make_panel(w, P1.rows, x, old_rows, rows)
        _multiply(w, first, x, panel, rows)
        _multiply(w, second, x, panel, rows)
        end = min(x + WIDTH, row_bytes)
        if end % STRIP_BYTES == 0 or end == row_bytes:
            complete = end // w.m_bytes
            _write_rows(w, first, written, complete)
            _write_rows(w, second, written, complete)
            written = complete
