"""Signing and verification. The only branch that depends on a secret is the restart."""

from mayo.backends.cpu import records, stages
from mayo.backends.cpu.factors import Factors, write_factors
from mayo.backends.cpu.keygen import B_of, O_of, P1_of
from mayo.backends.cpu.packing import by_columns, by_rows, pack, pair_up, unpack
from mayo.backends.cpu.products import full, product, transpose
from mayo.backends.cpu.solver import solve
from mayo.backends.cpu.stages import lap
from mayo.backends.cpu.whipping import reduce_mod_f, whip_columns, whip_values
from mayo.backends.cpu.workspace import Fields
from mayo.primitives import aes
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.keccak import shake256
from mayo.primitives.memory import Rows, copy, load_byte, row_at, store_byte
from mayo.primitives.vector import xor_into

ATTEMPTS = 256


@kernel
def _derive_target(w: Fields) -> None:
    """Derive t, and round 3's lambda, from the digest and the salt in ``w.transcript``."""
    shake256(w.sponge, w.target, w.m_bytes + 32, w.transcript, w.digest_bytes + w.salt_bytes)
    lap(w, stages.HASHING)
    if w.linear_term:
        key = w.target + w.m_bytes
        aes.keystream(w.linear, w.n * w.m_bytes, key, key + 16, w.aes_scratch)
        lap(w, stages.AES)


@inlined
def _as_factors(w: Fields, vectors: Rows, length: int) -> Factors:
    """Prepare k vectors of elements as the columns of a matrix, in ``w.factors``."""
    pair_up(w.pairs, by_columns(vectors, length, w.k))
    S = Factors(w.factors, w.k_pairs)
    write_factors(S, w.pairs, length)
    return S


@kernel
def _linear_system(w: Fields, key: Address, V: Factors) -> None:
    """Write A and y to ``w.system``, for the vinegar vectors V."""
    v, o, k, m_bytes = w.v, w.o, w.k, w.m_bytes
    VT_P1, P1T_V = Rows(w.ST_P, w.ST_P_stride), full(w.PT_S, v, k * m_bytes)
    product(VT_P1, V, P1_of(w, key))
    if w.linear_term:  # it enters wherever v_0^T P1 does
        xor_into(VT_P1.start, w.linear, v * m_bytes)
    transpose(P1T_V.start, VT_P1, k, v, m_bytes)
    lap(w, stages.VT_P1)

    VT_P1T_V = Rows(w.ST_P_S, w.ST_P_S_stride)
    product(VT_P1T_V, V, P1T_V)
    lap(w, stages.VT_P1_V)
    whip_values(w, w.system + w.unknown_pairs * w.poly_stride, VT_P1T_V)
    lap(w, stages.WHIPPING)

    # M = V^T L = V^T B + (V^T P1) O, whose second term takes the places of two finished products.
    M, OT_P1T_V, VT_P1_O = Rows(w.M, w.ST_P_S_stride), VT_P1T_V, VT_P1.start
    product(M, V, B_of(w, key))
    product(OT_P1T_V, O_of(w, key), P1T_V)
    transpose(VT_P1_O, OT_P1T_V, o, k, m_bytes)
    for j in range(k):
        xor_into(row_at(M, j), VT_P1_O + j * o * m_bytes, o * m_bytes)
    if w.linear_term:
        xor_into(M.start, w.linear + v * m_bytes, o * m_bytes)
    lap(w, stages.VT_L)
    whip_columns(w, w.system, M)
    reduce_mod_f(w, w.system, w.unknown_pairs + 1)
    lap(w, stages.WHIPPING)


@kernel
def _write_s(w: Fields, out: Address, key: Address) -> None:
    """Write the vectors s_i = (v_i + O x_i, x_i), packed as one."""
    n, v, o, k, v_bytes = w.n, w.v, w.o, w.k, w.v_bytes
    x, O_x, s = Rows(w.PT_S, 2 * w.o_pairs), Rows(w.ST_P_S, w.ST_P_S_stride), w.elements
    unpack(x.start, w.x, w.unknown_pairs)
    X = _as_factors(w, x, o)
    pair_up(w.pairs, by_columns(Rows(key + w.key_O, o), o, v))  # O^T
    product(O_x, X, full(w.pairs, o, v_bytes))
    for i in range(k):
        vinegar = row_at(O_x, i)
        xor_into(vinegar, w.packed + i * v_bytes, v_bytes)
        unpack(s + i * n, vinegar, v_bytes)
        copy(s + i * n + v, row_at(x, i), o)
    store_byte(s + k * n, 0)
    length = w.signature_bytes - w.salt_bytes
    pack(w.packed, s, length)
    copy(out, w.packed, length)


@kernel
def sign_digest(w: Fields, out: Address, key: Address, randomizer: Address) -> int:
    """Sign the digest in ``w.transcript`` with an expanded key, and return the restarts.

    After ATTEMPTS of them, nothing has been written.
    """
    k, o, salt_bytes, V_bytes = w.k, w.o, w.salt_bytes, w.k * w.v_bytes
    salt, length = w.transcript + w.digest_bytes, w.digest_bytes + 2 * salt_bytes
    copy(salt, randomizer, salt_bytes)
    copy(salt + salt_bytes, key + w.key_seed, salt_bytes)
    shake256(w.sponge, salt, salt_bytes, w.transcript, length)
    _derive_target(w)
    for ctr in range(ATTEMPTS):
        store_byte(w.transcript + length, ctr)
        shake256(w.sponge, w.packed, V_bytes + w.r_bytes, w.transcript, length + 1)
        lap(w, stages.HASHING)
        unpack(w.elements, w.packed, V_bytes + w.r_bytes)
        V = _as_factors(w, Rows(w.elements, 2 * w.v_bytes), w.v)
        pair_up(w.x, by_rows(w.elements + 2 * V_bytes, k, o))  # r
        lap(w, stages.SCALARS)
        _linear_system(w, key, V)
        records.write_system(w)
        full_rank = solve(w)
        lap(w, stages.SOLVER)
        if full_rank:
            records.finish(w, ctr)
            _write_s(w, out, key)
            copy(out + w.signature_bytes - salt_bytes, salt, salt_bytes)
            lap(w, stages.ENCODING)
            return ctr
    return ATTEMPTS


@kernel
def verify_digest(w: Fields, key: Address, signature: Address) -> bool:
    """Verify a signature of the digest in ``w.transcript`` with an expanded key."""
    n, k, m_bytes, length = w.n, w.k, w.m_bytes, w.signature_bytes - w.salt_bytes
    copy(w.transcript + w.digest_bytes, signature + length, w.salt_bytes)
    _derive_target(w)
    copy(w.packed, signature, length)  # so that unpacking reads nothing past the caller's buffer
    unpack(w.elements, w.packed, length)
    S = _as_factors(w, Rows(w.elements, n), n)
    lap(w, stages.SCALARS)

    ST_P, ST_P_S = Rows(w.ST_P, w.ST_P_stride), Rows(w.ST_P_S, w.ST_P_S_stride)
    P2_above_P3 = full(key + w.P1_bytes, n, w.o * m_bytes)
    product(ST_P, S, P1_of(w, key))
    product(Rows(ST_P.start + w.v * m_bytes, ST_P.stride), S, P2_above_P3)
    if w.linear_term:  # it enters wherever s_0^T P does
        xor_into(ST_P.start, w.linear, n * m_bytes)
    transpose(w.PT_S, ST_P, k, n, m_bytes)
    lap(w, stages.ST_P)
    product(ST_P_S, S, full(w.PT_S, n, k * m_bytes))
    lap(w, stages.ST_P_S)

    whip_values(w, w.system, ST_P_S)
    reduce_mod_f(w, w.system, 1)
    difference = 0
    for address in range(w.system, w.system + w.m):
        halves = load_byte(address)
        difference |= halves ^ halves >> 4
    lap(w, stages.WHIPPING)
    return difference & 15 == 0
