"""Key generation and the two key expansions."""

from mayo.backends.cpu import stages
from mayo.backends.cpu.bitslicing import convert, convert_keystream
from mayo.backends.cpu.factors import Factors, write_factors
from mayo.backends.cpu.packing import by_rows, pair_up, unpack
from mayo.backends.cpu.products import Matrix, add_transpose, full, product, triangular
from mayo.backends.cpu.stages import lap
from mayo.backends.cpu.workspace import PK_SEED_BYTES, Fields
from mayo.primitives import aes
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.keccak import shake256
from mayo.primitives.memory import Rows, clear, copy, load_byte, row_at, store_byte
from mayo.primitives.vector import WIDTH, load, store, xor_into


@inlined
def P1_of(w: Fields, key: Address) -> Matrix:
    return triangular(key, w.v, w.m_bytes)


@inlined
def B_of(w: Fields, key: Address) -> Matrix:
    return full(key + w.key_B, w.v, w.o * w.m_bytes)


@inlined
def O_of(w: Fields, key: Address) -> Factors:
    return Factors(key + w.key_O_factors, w.o_pairs)


@kernel
def _expand_P(w: Fields, key: Address, seed_pk: Address) -> None:
    length = w.P1_bytes + w.P2_bytes
    if w.bitsliced:
        aes.begin(w.aes_scratch, length, seed_pk, w.zeros)
        convert_keystream(key, key + w.sliced_gap, length, w.m_bytes, w.aes_scratch)
    else:
        aes.keystream(key, length, seed_pk, w.zeros, w.aes_scratch)
    lap(w, stages.AES)


@kernel
def expand_secret(w: Fields, key: Address, seed: Address) -> None:
    """Write an expanded secret key.

    Departure from ExpandSK: it keeps B = P1^T O + P2, which is L without P1 O. That halves the
    work, and signing gets V^T P1 O from the V^T P1 that it needs anyway.
    """
    v, o, m_bytes, hashed = w.v, w.o, w.m_bytes, key + w.key_hashed
    copy(key + w.key_seed, seed, w.salt_bytes)
    shake256(w.sponge, hashed, PK_SEED_BYTES + w.O_bytes, seed, w.salt_bytes)
    lap(w, stages.HASHING)
    unpack(key + w.key_O, hashed + PK_SEED_BYTES, w.O_bytes)
    pair_up(w.pairs, by_rows(key + w.key_O, v, o))
    write_factors(O_of(w, key), w.pairs, v)
    lap(w, stages.SCALARS)
    _expand_P(w, key, hashed)
    OT_P1 = Rows(w.ST_P, w.ST_P_stride)
    product(OT_P1, O_of(w, key), P1_of(w, key))
    add_transpose(key + w.key_B, key + w.P1_bytes, OT_P1, o, v, m_bytes)
    lap(w, stages.OT_P1)


@kernel
def expand_public(w: Fields, key: Address, public_key: Address) -> None:
    """Write P1, then P2 above P3 as one full n x o matrix."""
    _expand_P(w, key, public_key)
    o, m_bytes, end_of_P2 = w.o, w.m_bytes, key + w.P1_bytes + w.P2_bytes
    P3, row = end_of_P2 + w.sliced_gap, public_key + PK_SEED_BYTES
    clear(P3, o * o * m_bytes)
    for i in range(o):
        copy(P3 + (i * o + i) * m_bytes, row, (o - i) * m_bytes)
        row += (o - i) * m_bytes
    if w.bitsliced:
        convert(end_of_P2, P3, o * o * m_bytes, m_bytes)
    lap(w, stages.ENCODING)


@kernel
def encode(w: Fields, to: Address, vectors: Address, length: int) -> None:
    """Write m-vectors in the set's encoding, overrunning both by up to ``w.sliced_gap``."""
    if w.bitsliced:
        convert(to, vectors, length, w.m_bytes)
        return
    copy(to, vectors, length)
    if w.m & 1:  # the padding nibble has been carried along as one more equation
        for last in range(to + w.m_bytes - 1, to + length, w.m_bytes):
            store_byte(last, load_byte(last) & 15)


@kernel
def write_public_key(w: Fields, out: Address, key: Address) -> None:
    """Write the compact public key of an expanded secret key. P3 is Upper(O^T B)."""
    o, m_bytes, OT_B = w.o, w.m_bytes, Rows(w.ST_P_S, w.ST_P_S_stride)
    product(OT_B, O_of(w, key), B_of(w, key))
    lap(w, stages.OT_B)
    P3 = entry = w.ST_P
    for i in range(o):
        for j in range(i, o):
            mirror = row_at(OT_B, j) + i * m_bytes if j > i else w.zeros
            for x in range(0, m_bytes, WIDTH):
                store(entry + x, load(row_at(OT_B, i) + j * m_bytes + x) ^ load(mirror + x))
            entry += m_bytes
    encode(w, w.encoded, P3, w.P3_bytes)
    copy(out, key + w.key_hashed, PK_SEED_BYTES)
    copy(out + PK_SEED_BYTES, w.encoded, w.P3_bytes)
    lap(w, stages.ENCODING)


@kernel
def write_L(w: Fields, L: Address, key: Address) -> None:
    """Write the specification's L = B + P1 O, packed. Only the bytes of an esk need it.

    It follows ``expand_secret`` at once, whose ``w.pairs`` it reads, and spoils the key's factors.
    """
    v, o, m_bytes, row = w.v, w.o, w.m_bytes, key
    row_O = Rows(w.ST_P_S, w.ST_P_S_stride)
    copy(L, key + w.key_B, w.P2_bytes)
    for r in range(v):
        write_factors(O_of(w, key), w.pairs + r * w.o_pairs, v - r)
        product(row_O, O_of(w, key), full(row, v - r, m_bytes))
        for c in range(o):
            xor_into(L + (r * o + c) * m_bytes, row_at(row_O, c), m_bytes)
        row += (v - r) * m_bytes
