"""Codes in systematic form (I | R). ``w.R`` holds the R of one, on its way in or out."""

from mayo.meds.kernels.elimination import invert
from mayo.meds.kernels.field import load_entry, store_entry
from mayo.meds.kernels.packing import compress, decompress
from mayo.meds.kernels.products import Paired, multiply, pi
from mayo.meds.kernels.sampling import open_stream, sample
from mayo.meds.kernels.workspace import ROW_BYTES, Fields
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.memory import Rows, clear


@kernel
def arrange(w: Fields, code: Address) -> None:
    """Lay out (I | w.R) as ``pi`` wants it, in memory that was zero.

    Entry (a, b) of matrix c goes to [a // 2][b // 2][c][b % 2][a % 2]. If n is odd, the places
    of a, b or c = n stay zero, which is what makes the extra term of each sum vanish.
    """
    n, step, entry = w.n, 16 * w.pairs, w.R
    for c in range(n):
        store_entry(code + 8 * c + (c >> 1) * step + 4 * (c & 1), 1)
        for a in range(1, n):
            row = code + (a >> 1) * w.code_plane + 8 * c + 2 * (a & 1)
            for b in range(n):
                store_entry(row + (b >> 1) * step + 4 * (b & 1), load_entry(entry))
                entry += 2


@kernel
def expand_syst_mat(w: Fields, code: Address, seed: Address) -> None:
    """Sample the code (I | R) of a seed, and arrange it at ``code``."""
    open_stream(w, seed)
    sample(w, w.R, w.n * w.R_width)
    arrange(w, code)


@inlined
def _public_entries(w: Fields) -> Address:
    """Return where the entries that a public key holds start: the last n of row 1 of ``w.R``."""
    return w.R + 2 * (2 * w.R_width - w.n)


@kernel
def compress_g(w: Fields, out: Address) -> None:
    """Write the code in ``w.R`` as a public key holds it."""
    compress(w, out, _public_entries(w), w.public_code_entries)


@kernel
def decompress_g(w: Fields, code: Address, data: Address) -> None:
    """Read one of a public key's codes, and arrange it at ``code``."""
    n = w.n
    clear(w.R, 4 * w.R_width)
    for j in range(1, n):  # row 0 is the identity matrix, and row 1 has its ones a place further
        store_entry(w.R + 2 * ((j - 1) * n + j), 1)
        store_entry(w.R + 2 * (w.R_width + (j - 1) * n + j + 1), 1)
    decompress(w, _public_entries(w), data, w.public_code_entries)
    arrange(w, code)


@kernel
def transform(w: Fields, A: Address, B: Address, code: Address) -> bool:
    """Put SF(pi(G)) in ``w.R``, or return False if it does not exist.

    SF is L^-1 pi(G), one more product. L is a multiple of B, so success shows B invertible too.
    """
    pi(w, A, B, code)
    exists = invert(w, w.square, Rows(w.L, ROW_BYTES))
    after_L = Paired(w.image + 4 * w.n, w.image_plane, w.R_width)
    multiply(w, Rows(w.R, 2 * w.R_width), w.square, w.n, after_L)
    return exists
