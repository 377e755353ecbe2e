"""Key generation and the two key expansions."""

from mayo.backends.cpu import stages
from mayo.backends.cpu.bitslicing import convert, convert_keystream
from mayo.backends.cpu.factors import Factors, write_factors
from mayo.backends.cpu.packing import pack_rows, unpack
from mayo.backends.cpu.products import product
from mayo.backends.cpu.stages import lap
from mayo.backends.cpu.triangle import P1Source, Product, is_streamed, no_product, times_P1
from mayo.backends.cpu.workspace import CAN_STREAM, PK_SEED_BYTES, STREAM_REACH, Fields
from mayo.primitives import aes
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.keccak import Hash, compute_hash
from mayo.primitives.memory import Rows, clear, copy, load_byte, row_at, store_byte
from mayo.primitives.vector import WIDTH, load, store, xor_into


@inlined
def O_of(w: Fields, key: Address) -> Factors:
    return Factors(key + w.key_O_factors, w.o_pairs)


@inlined
def P2_of(w: Fields) -> Address:
    """Where P2 lies if it is stored, with room for P3 below it."""
    return w.P + w.P1_bytes


@inlined
def P1T_O_product(w: Fields, key: Address) -> Product:
    """P1^T O, which goes to the place of a key's B. ``add_P2`` completes it."""
    return Product(key + w.key_B, O_of(w, key), w.o, Rows(w.O_strip, w.strip_stride))


@kernel
def add_P2(w: Fields, key: Address, P1: P1Source) -> None:
    """Turn a key's P1^T O into B = P1^T O + P2. If P1 is streamed, P2 is never stored either.

    Departure from ExpandSK: B is L without P1 O. That halves the work, and signing gets
    V^T P1 O from the V^T P1 that it needs anyway.
    """
    B = key + w.key_B
    if CAN_STREAM and is_streamed(P1):
        aes.add_range(B - w.P1_bytes, w.P1_bytes, w.P1_bytes + w.P2_bytes, w.aes_scratch)
    else:
        xor_into(B, P2_of(w), w.P2_bytes)
    lap(w, stages.AES)


@kernel
def expand_P(w: Fields, seed_pk: Address, streamed: int) -> P1Source:
    """Begin the keystream, and write P1 and P2 to ``w.P`` unless they are to be ``streamed``."""
    length = w.P1_bytes + w.P2_bytes
    aes.begin(w.aes_scratch, length + STREAM_REACH, seed_pk, w.zeros)
    if w.bitsliced:
        convert_keystream(w.P, w.P + w.sliced_gap, length, w.m_bytes, w.aes_scratch)
    elif not streamed:
        aes.write_range(w.P, 0, length, w.aes_scratch)
    lap(w, stages.AES)
    return P1Source(0, 0 if streamed else w.P)


@kernel
def expand_public(w: Fields, public_key: Address, streamed: int) -> P1Source:
    """Write P2 above P3 from ``P2_of(w)`` on, and return where P1 can be had."""
    P1 = expand_P(w, public_key, streamed)
    if streamed:
        aes.write_range(w.P, w.P1_bytes, w.P1_bytes + w.P2_bytes, w.aes_scratch)
        lap(w, stages.AES)
    _expand_P3(w, public_key)
    return P1


@kernel
def _expand_P3(w: Fields, public_key: Address) -> None:
    """Write P3 below P2, with zeros below its diagonal, so that they are one n x o matrix."""
    o, m_bytes, end_of_P2 = w.o, w.m_bytes, P2_of(w) + w.P2_bytes
    P3, row = end_of_P2 + w.sliced_gap, public_key + PK_SEED_BYTES
    clear(P3, o * o * m_bytes)
    for i in range(o):
        copy(P3 + (i * o + i) * m_bytes, row, (o - i) * m_bytes)
        row += (o - i) * m_bytes
    if w.bitsliced:
        convert(end_of_P2, P3, o * o * m_bytes, m_bytes)
    lap(w, stages.ENCODING)


@inlined
def key_hash(w: Fields, key: Address) -> Hash:
    """The hash that gives the public seed and O, from the secret seed that a key holds."""
    return Hash(key + w.key_hashed, PK_SEED_BYTES + w.O_bytes, key + w.key_seed, w.salt_bytes)


@kernel
def prepare_O(w: Fields, key: Address) -> None:
    """Write a key's O as elements and as factors, once its ``key_hash`` is done."""
    unpack(key + w.key_O, key + w.key_hashed + PK_SEED_BYTES, w.O_bytes)
    pack_rows(w.pairs, key + w.key_O, w.v, w.o)
    write_factors(O_of(w, key), w.pairs, w.v)
    lap(w, stages.SCALARS)


@kernel
def expand_secret(w: Fields, key: Address, seed: Address, streamed: int) -> P1Source:
    """Write an expanded secret key, but for its panels, and return where they can be had."""
    copy(key + w.key_seed, seed, w.salt_bytes)
    compute_hash(w.sponge, key_hash(w, key))
    lap(w, stages.HASHING)
    prepare_O(w, key)
    P1 = expand_P(w, key + w.key_hashed, streamed)
    times_P1(w, P1, P1T_O_product(w, key), no_product())
    lap(w, stages.ONE_PASS if is_streamed(P1) else stages.OT_P1)
    add_P2(w, key, P1)
    return P1


@kernel
def encode(w: Fields, to: Address, vectors: Address, length: int) -> None:
    """Write m-vectors in the set's encoding, overrunning both by up to ``w.sliced_gap``.

    The result may start that much before the vectors, and take their place.
    """
    if w.bitsliced:
        convert(to, vectors, length, w.m_bytes)
        return
    if to != vectors:
        copy(to, vectors, length)
    if w.m & 1:  # the padding nibble has been carried along as one more equation
        for last in range(to + w.m_bytes - 1, to + length, w.m_bytes):
            store_byte(last, load_byte(last) & 15)


@kernel
def write_public_key(w: Fields, out: Address, key: Address) -> None:
    """Write the compact public key of an expanded secret key. P3 is Upper(O^T B)."""
    o, m_bytes, OT_B = w.o, w.m_bytes, Rows(w.ST_P_S, w.ST_P_S_stride)
    product(OT_B, O_of(w, key), key + w.key_B, w.v, o * m_bytes)
    lap(w, stages.OT_B)
    P3 = entry = w.P3 + w.sliced_gap
    for i in range(o):
        for j in range(i, o):
            mirror = row_at(OT_B, j) + i * m_bytes if j > i else w.zeros
            for x in range(0, m_bytes, WIDTH):
                store(entry + x, load(row_at(OT_B, i) + j * m_bytes + x) ^ load(mirror + x))
            entry += m_bytes
    encode(w, w.P3, P3, w.P3_bytes)
    copy(out, key + w.key_hashed, PK_SEED_BYTES)
    copy(out + PK_SEED_BYTES, w.P3, w.P3_bytes)
    lap(w, stages.ENCODING)


@kernel
def turn_B_into_L(w: Fields, key: Address) -> None:
    """Add P1 O to a key's B, which gives the specification's L. Only an esk's bytes need it.

    It follows ``expand_secret`` at once, whose ``w.pairs`` and stored P1 it reads, and spoils
    the key's factors.
    """
    v, o, m_bytes, row = w.v, w.o, w.m_bytes, w.P
    row_O = Rows(w.ST_P_S, w.ST_P_S_stride)
    for r in range(v):
        write_factors(O_of(w, key), w.pairs + r * w.o_pairs, v - r)
        product(row_O, O_of(w, key), row, v - r, m_bytes)
        for c in range(o):
            xor_into(key + w.key_B + (r * o + c) * m_bytes, row_at(row_O, c), m_bytes)
        row += (v - r) * m_bytes
