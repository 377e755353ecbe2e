"""Products and transposes of matrices of m-vectors that lie in memory."""

from mayo.backends.cpu.factors import Factors
from mayo.backends.cpu.panels import multiply_panel
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.memory import Rows
from mayo.primitives.vector import WIDTH, load, store


@kernel
def product(out: Rows, S: Factors, P: Address, rows: int, row_bytes: int) -> None:
    """Write the 2 * ``S.pairs`` rows of S^T P, each with up to a vector more.

    P's rows follow each other, and up to ROWS_A_STEP more are read.
    """
    for x in range(0, row_bytes, WIDTH):
        multiply_panel(Rows(out.start + x, out.stride), S, Rows(P + x, row_bytes), rows)


@inlined
def _write_vector(to: Address, source: Address, addend: Address, x: int, adding: bool) -> None:
    value = load(source + x)
    store(to + x, value ^ load(addend + x) if adding else value)


@inlined
def _transpose(
    to: Address, addend: Address, source: Rows, shape: tuple[int, int], m_bytes: int, adding: bool
) -> None:
    rows, columns = shape
    for column in range(columns):
        entry = source.start + column * m_bytes
        for _ in range(rows):
            _write_vector(to, entry, addend, 0, adding)
            x = WIDTH
            while x < m_bytes:
                _write_vector(to, entry, addend, x, adding)
                x += WIDTH
            to, addend, entry = to + m_bytes, addend + m_bytes, entry + source.stride


@kernel
def transpose(
    to: Address, addend: Address, source: Rows, rows: int, columns: int, m_bytes: int
) -> None:
    """Write the transpose of a matrix of m-vectors with no gaps, and up to a vector more.

    Unless it is 0, ``addend`` is a matrix elsewhere, laid out as the result is, that is added.
    """
    if addend:
        _transpose(to, addend, source, (rows, columns), m_bytes, True)
    else:
        _transpose(to, addend, source, (rows, columns), m_bytes, False)
