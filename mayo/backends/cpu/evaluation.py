"""What signing and verification share: the target, the linear term, and S as a factor.

S is the matrix whose k columns are the vinegar vectors, or the vectors of a signature.
"""

from mayo.backends.cpu import stages
from mayo.backends.cpu.factors import Factors, write_factors
from mayo.backends.cpu.packing import pack_columns
from mayo.backends.cpu.stages import lap
from mayo.backends.cpu.triangle import Product
from mayo.backends.cpu.workspace import Fields
from mayo.primitives import aes
from mayo.primitives.jit import inlined, kernel
from mayo.primitives.keccak import Hash
from mayo.primitives.memory import Rows
from mayo.primitives.vector import WIDTH, bytes_before, load, store


@inlined
def target_hash(w: Fields) -> Hash:
    """The hash of the digest and the salt, which gives t, then the key and the IV of lambda."""
    return Hash(w.target, w.m_bytes + 32, w.transcript, w.digest_bytes + w.salt_bytes)


@kernel
def expand_linear_term(w: Fields) -> None:
    """Write round 3's lambda. This spoils ``w.aes_scratch``, so it comes before P's expansion."""
    if w.linear_term:
        key = w.target + w.m_bytes
        aes.keystream(w.linear, w.n * w.m_bytes, key, key + 16, w.aes_scratch)
        lap(w, stages.AES)


@inlined
def as_factors(w: Fields, vectors: Rows, length: int) -> Factors:
    """Prepare k vectors of elements as the columns of a matrix, in ``w.factors``."""
    pack_columns(w.pairs, vectors, length, w.k)
    S = Factors(w.factors, w.k_pairs)
    write_factors(S, w.pairs, length)
    return S


@inlined
def PT_S_product(w: Fields, S: Factors) -> Product:
    """P1^T S, which goes to ``w.PT_S``."""
    return Product(w.PT_S, S, w.k, Rows(w.S_strip, w.strip_stride))


@kernel
def add_linear_term(w: Fields, rows: int) -> None:
    """Add lambda to the first column of ``w.PT_S``: it enters wherever P^T s_0 does."""
    m_bytes, row_bytes = w.m_bytes, w.k * w.m_bytes
    for x in range(0, m_bytes, WIDTH):
        entry, term, mask = w.PT_S + x, w.linear + x, bytes_before(m_bytes - x)
        for _ in range(rows):
            store(entry, load(entry) ^ load(term) & mask)
            entry, term = entry + row_bytes, term + m_bytes
