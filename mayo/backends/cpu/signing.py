"""Signing. The only branch that depends on a secret is the restart."""

from mayo.backends.cpu import records, stages
from mayo.backends.cpu.evaluation import (
    PT_S_product,
    add_linear_term,
    as_factors,
    expand_linear_term,
    target_hash,
)
from mayo.backends.cpu.factors import Factors
from mayo.backends.cpu.keygen import (
    O_of,
    P1T_O_product,
    add_P2,
    expand_P,
    key_hash,
    prepare_O,
)
from mayo.backends.cpu.packing import pack, pack_columns, pack_rows, unpack
from mayo.backends.cpu.products import product, transpose
from mayo.backends.cpu.solver import solve
from mayo.backends.cpu.stages import lap
from mayo.backends.cpu.triangle import P1Source, is_streamed, no_product, times_P1
from mayo.backends.cpu.whipping import reduce_mod_f, whip_columns, whip_values
from mayo.backends.cpu.workspace import Fields
from mayo.primitives.jit import Address, kernel
from mayo.primitives.keccak import Hash, compute_hash, compute_together, shake256
from mayo.primitives.memory import Rows, clear, copy, row_at, store_byte
from mayo.primitives.vector import WIDTH, xor_into

ATTEMPTS = 256


@kernel
def _multiply_P1(w: Fields, key: Address, P1: P1Source, V: Factors, lacks_B: bool) -> None:
    """Write P1^T V to ``w.PT_S``, and the key's B if it lacks it."""
    if is_streamed(P1):
        times_P1(w, P1, PT_S_product(w, V), P1T_O_product(w, key) if lacks_B else no_product())
        lap(w, stages.ONE_PASS)
    else:
        if lacks_B:
            times_P1(w, P1, P1T_O_product(w, key), no_product())
            lap(w, stages.OT_P1)
        times_P1(w, P1, PT_S_product(w, V), no_product())
        lap(w, stages.VT_P1)
    if lacks_B:
        add_P2(w, key, P1)


@kernel
def _linear_system(w: Fields, key: Address, V: Factors) -> None:
    """Write A and y to ``w.system``, for the vinegar vectors V and the P1^T V in ``w.PT_S``."""
    v, o, k, m_bytes, P1T_V = w.v, w.o, w.k, w.m_bytes, w.PT_S
    if w.linear_term:
        add_linear_term(w, v)
    # M = V^T L = V^T B + (V^T P1) O. The second term is the transpose of O^T P1^T V.
    M, OT_P1T_V, VT_P1_O = Rows(w.M, w.ST_P_S_stride), Rows(w.ST_P_S, w.ST_P_S_stride), w.system
    product(M, V, key + w.key_B, v, o * m_bytes)
    product(OT_P1T_V, O_of(w, key), P1T_V, v, k * m_bytes)
    transpose(VT_P1_O, OT_P1T_V, o, k, m_bytes)
    for j in range(k):
        xor_into(row_at(M, j), VT_P1_O + j * o * m_bytes, o * m_bytes)
    if w.linear_term:
        xor_into(M.start, w.linear + v * m_bytes, o * m_bytes)
    lap(w, stages.VT_L)
    whip_columns(w, w.system, M)
    lap(w, stages.WHIPPING)

    VT_P1T_V = Rows(w.ST_P_S, w.ST_P_S_stride)
    product(VT_P1T_V, V, P1T_V, v, k * m_bytes)
    lap(w, stages.VT_P1_V)
    y = w.system + w.unknown_pairs * w.poly_stride
    whip_values(w, y, VT_P1T_V)
    clear(y + w.poly_stride, 2 * WIDTH)  # the solver needs zeros there
    reduce_mod_f(w, w.system, w.unknown_pairs + 1)
    lap(w, stages.WHIPPING)


@kernel
def _write_s(w: Fields, out: Address, key: Address) -> None:
    """Write the vectors s_i = (v_i + O x_i, x_i), packed as one."""
    n, v, o, k, v_bytes = w.n, w.v, w.o, w.k, w.v_bytes
    x, O_x, s = Rows(w.PT_S, 2 * w.o_pairs), Rows(w.ST_P_S, w.ST_P_S_stride), w.elements
    unpack(x.start, w.x, w.unknown_pairs)
    X = as_factors(w, x, o)
    pack_columns(w.pairs, Rows(key + w.key_O, o), o, v)  # O^T
    product(O_x, X, w.pairs, o, v_bytes)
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
    """Sign the digest in ``w.transcript`` and return the restarts.

    After ATTEMPTS of them, nothing has been written. ``key`` is an expanded key, or ``w.key``
    with nothing in it yet but the seed.
    """
    k, o, salt_bytes, V_bytes = w.k, w.o, w.salt_bytes, w.k * w.v_bytes
    salt, length = w.transcript + w.digest_bytes, w.digest_bytes + 2 * salt_bytes
    copy(salt, randomizer, salt_bytes)
    copy(salt + salt_bytes, key + w.key_seed, salt_bytes)
    shake256(w.sponge, salt, salt_bytes, w.transcript, length)

    compact = key == w.key
    store_byte(w.transcript + length, 0)  # ctr
    vinegar_hash = Hash(w.packed, V_bytes + w.r_bytes, w.transcript, length + 1)
    O_hash = key_hash(w, key) if compact else Hash(0, 0, 0, 0)
    compute_together(w.sponge, (target_hash(w), vinegar_hash, O_hash))
    lap(w, stages.HASHING)
    expand_linear_term(w)
    if compact:
        prepare_O(w, key)
        P1 = expand_P(w, key + w.key_hashed, w.streamed)
    else:
        P1 = P1Source(key + w.key_panels, 0)

    for ctr in range(ATTEMPTS):
        if ctr:
            store_byte(w.transcript + length, ctr)
            compute_hash(w.sponge, vinegar_hash)
            lap(w, stages.HASHING)
        unpack(w.elements, w.packed, V_bytes + w.r_bytes)
        V = as_factors(w, Rows(w.elements, 2 * w.v_bytes), w.v)
        pack_rows(w.x, w.elements + 2 * V_bytes, k, o)  # r
        lap(w, stages.SCALARS)
        _multiply_P1(w, key, P1, V, compact and ctr == 0)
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
