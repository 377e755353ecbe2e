"""Signing. The only branch that depends on a secret is the restart."""

from mayo.kernels import stages
from mayo.kernels.expansion import derive_target
from mayo.kernels.packing import pack, pair_up, unpack
from mayo.kernels.product import product, transpose, write_factors
from mayo.kernels.solver import eliminate, substitute
from mayo.kernels.stages import lap
from mayo.kernels.whipping import reduce_mod_f, whip_columns, whip_values
from mayo.kernels.workspace import Fields
from mayo.primitives.jit import Address, kernel
from mayo.primitives.keccak import shake256
from mayo.primitives.memory import copy, store_byte
from mayo.primitives.vector import xor_into

ATTEMPTS = 256


@kernel
def _linear_system(w: Fields, key: Address) -> None:
    """Write A and y to ``w.system``, for the vinegar vectors in ``w.factors``."""
    v, o, k, m_bytes, stride = w.v, w.o, w.k, w.m_bytes, w.narrow_stride
    product(w.wide, w.wide_stride, key, v, v * m_bytes, m_bytes, w.factors, w.k_pairs)
    if w.linear_term:  # it enters wherever v_0^T P1 does
        xor_into(w.wide, w.linear, v * m_bytes)
    transpose(w.tall, w.wide, w.wide_stride, k, v, m_bytes)
    lap(w, stages.VT_P1)

    product(w.narrow, stride, w.tall, v, k * m_bytes, 0, w.factors, w.k_pairs)
    lap(w, stages.VT_P1_V)
    whip_values(w, w.system + w.unknown_pairs * w.poly_stride, w.narrow, stride)
    lap(w, stages.WHIPPING)

    # M = V^T L = V^T B + (V^T P1) O
    product(w.M, stride, key + w.key_B, v, o * m_bytes, 0, w.factors, w.k_pairs)
    product(w.narrow, stride, w.tall, v, k * m_bytes, 0, key + w.key_O_factors, w.o_pairs)
    transpose(w.wide, w.narrow, stride, o, k, m_bytes)
    for j in range(k):
        xor_into(w.M + j * stride, w.wide + j * o * m_bytes, o * m_bytes)
    if w.linear_term:
        xor_into(w.M, w.linear + v * m_bytes, o * m_bytes)
    lap(w, stages.VT_L)
    whip_columns(w, w.system, w.M, stride)
    reduce_mod_f(w, w.system, w.unknown_pairs + 1)
    lap(w, stages.WHIPPING)


@kernel
def _write_s(w: Fields, out: Address, key: Address) -> None:
    """Write the vectors s_i = (v_i + O x_i, x_i), packed as one."""
    n, v, o, k, v_bytes = w.n, w.v, w.o, w.k, w.v_bytes
    X, s, x_stride = w.tall, w.elements, 2 * w.o_pairs
    unpack(X, w.x, w.unknown_pairs)
    pair_up(w.pairs, X, o, 1, k, x_stride)
    write_factors(w.factors, w.pairs, o * w.k_pairs)
    pair_up(w.pairs, key + w.key_O, o, 1, v, o)
    product(w.narrow, w.narrow_stride, w.pairs, o, v_bytes, 0, w.factors, w.k_pairs)
    for i in range(k):
        vinegar = w.narrow + i * w.narrow_stride
        xor_into(vinegar, w.hashed + i * v_bytes, v_bytes)
        unpack(s + i * n, vinegar, v_bytes)
        copy(s + i * n + v, X + i * x_stride, o)
    store_byte(s + k * n, 0)
    length = w.signature_bytes - w.salt_bytes
    pack(w.hashed, s, length)
    copy(out, w.hashed, length)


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
    derive_target(w)
    for ctr in range(ATTEMPTS):
        store_byte(w.transcript + length, ctr)
        shake256(w.sponge, w.hashed, V_bytes + w.r_bytes, w.transcript, length + 1)
        lap(w, stages.HASHING)
        unpack(w.elements, w.hashed, V_bytes + w.r_bytes)
        pair_up(w.pairs, w.elements, w.v, 1, k, 2 * w.v_bytes)
        write_factors(w.factors, w.pairs, w.v * w.k_pairs)
        pair_up(w.x, w.elements + 2 * V_bytes, k, o, o, 1)
        lap(w, stages.SCALARS)
        _linear_system(w, key)
        full_rank = eliminate(w)
        lap(w, stages.SOLVER)
        if full_rank:
            substitute(w)
            lap(w, stages.SOLVER)
            _write_s(w, out, key)
            copy(out + w.signature_bytes - salt_bytes, salt, salt_bytes)
            lap(w, stages.ENCODING)
            return ctr
    return ATTEMPTS
