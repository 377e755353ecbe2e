"""Products and transposes of matrices of m-vectors that lie in memory."""

from mayo.backends.cpu.factors import Factors
from mayo.backends.cpu.panels import multiply_panel
from mayo.primitives.jit import Address, kernel
from mayo.primitives.memory import Rows
from mayo.primitives.vector import WIDTH, load, store


@kernel
def product(out: Rows, S: Factors, P: Address, rows: int, row_bytes: int) -> None:
    """Write the 2 * ``S.pairs`` rows of S^T P, each with up to a vector more.

    P's rows follow each other, and up to ROWS_A_STEP more are read.
    """
    for x in range(0, row_bytes, WIDTH):
        multiply_panel(Rows(out.start + x, out.stride), S, Rows(P + x, row_bytes), rows)


@kernel
def transpose(to: Address, source: Rows, rows: int, columns: int, m_bytes: int) -> None:
    """Write the transpose of a matrix of m-vectors with no gaps, and up to a vector more."""
    for column in range(columns):
        entry = source.start + column * m_bytes
        for _ in range(rows):
            store(to, load(entry))
            x = WIDTH
            while x < m_bytes:
                store(to + x, load(entry + x))
                x += WIDTH
            to, entry = to + m_bytes, entry + source.stride
