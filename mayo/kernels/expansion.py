"""From seeds to matrices: the key expansions, the target, and P3."""

from mayo.kernels import stages
from mayo.kernels.bitslicing import convert, convert_keystream
from mayo.kernels.packing import pair_up, unpack
from mayo.kernels.product import FACTOR_BYTES, product, transpose, write_factors
from mayo.kernels.stages import lap
from mayo.kernels.workspace import Fields
from mayo.primitives import aes
from mayo.primitives.jit import Address, kernel
from mayo.primitives.keccak import shake256
from mayo.primitives.memory import clear, copy, load_byte, store_byte
from mayo.primitives.vector import WIDTH, load, store, xor_into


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
    shake256(w.sponge, hashed, 16 + w.O_bytes, seed, w.salt_bytes)
    lap(w, stages.HASHING)
    unpack(key + w.key_O, hashed + 16, w.O_bytes)
    pair_up(w.pairs, key + w.key_O, v, o, o, 1)
    write_factors(key + w.key_O_factors, w.pairs, v * w.o_pairs)
    lap(w, stages.SCALARS)
    _expand_P(w, key, hashed)
    product(w.wide, w.wide_stride, key, v, v * m_bytes, m_bytes, key + w.key_O_factors, w.o_pairs)
    transpose(key + w.key_B, w.wide, w.wide_stride, o, v, m_bytes)
    xor_into(key + w.key_B, key + w.P1_bytes, w.P2_bytes)
    lap(w, stages.OT_P1)


@kernel
def expand_public(w: Fields, key: Address, public_key: Address) -> None:
    """Write P1, then P2 above P3 as one full n x o matrix."""
    _expand_P(w, key, public_key)
    o, m_bytes, end_of_P2 = w.o, w.m_bytes, key + w.P1_bytes + w.P2_bytes
    P3, row = end_of_P2 + w.sliced_gap, public_key + 16
    clear(P3, o * o * m_bytes)
    for i in range(o):
        copy(P3 + (i * o + i) * m_bytes, row, (o - i) * m_bytes)
        row += (o - i) * m_bytes
    if w.bitsliced:
        convert(end_of_P2, P3, o * o * m_bytes, m_bytes)
    lap(w, stages.ENCODING)


@kernel
def derive_target(w: Fields) -> None:
    """Derive t, and round 3's lambda, from the digest and the salt in ``w.transcript``."""
    shake256(w.sponge, w.target, w.m_bytes + 32, w.transcript, w.digest_bytes + w.salt_bytes)
    lap(w, stages.HASHING)
    if w.linear_term:
        key = w.target + w.m_bytes
        aes.keystream(w.linear, w.n * w.m_bytes, key, key + 16, w.aes_scratch)
        lap(w, stages.AES)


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
    o, m_bytes, X, stride = w.o, w.m_bytes, w.narrow, w.narrow_stride
    product(X, stride, key + w.key_B, w.v, o * m_bytes, 0, key + w.key_O_factors, w.o_pairs)
    lap(w, stages.OT_B)
    P3 = entry = w.wide
    for i in range(o):
        for j in range(i, o):
            mirror = X + j * stride + i * m_bytes if j > i else w.zeros
            for x in range(0, m_bytes, WIDTH):
                store(entry + x, load(X + i * stride + j * m_bytes + x) ^ load(mirror + x))
            entry += m_bytes
    encode(w, w.encoded, P3, w.P3_bytes)
    copy(out, key + w.key_hashed, 16)
    copy(out + 16, w.encoded, w.P3_bytes)
    lap(w, stages.ENCODING)


@kernel
def write_L(w: Fields, L: Address, key: Address) -> None:
    """Write the specification's L = B + P1 O, packed. Only the bytes of an esk need it."""
    v, o, m_bytes, row = w.v, w.o, w.m_bytes, key
    copy(L, key + w.key_B, w.P2_bytes)
    for r in range(v):
        factors = key + w.key_O_factors + r * w.o_pairs * FACTOR_BYTES
        product(w.narrow, w.narrow_stride, row, v - r, m_bytes, 0, factors, w.o_pairs)
        for c in range(o):
            xor_into(L + (r * o + c) * m_bytes, w.narrow + c * w.narrow_stride, m_bytes)
        row += (v - r) * m_bytes
