"""Verification."""

from mayo.kernels import stages
from mayo.kernels.expansion import derive_target
from mayo.kernels.packing import pair_up, unpack
from mayo.kernels.product import product, transpose, write_factors
from mayo.kernels.stages import lap
from mayo.kernels.whipping import reduce_mod_f, whip_values
from mayo.kernels.workspace import Fields
from mayo.primitives.jit import Address, kernel
from mayo.primitives.memory import copy, load_byte
from mayo.primitives.vector import xor_into


@kernel
def verify_digest(w: Fields, key: Address, signature: Address) -> bool:
    """Verify a signature of the digest in ``w.transcript`` with an expanded key."""
    n, v, k, m_bytes, stride = w.n, w.v, w.k, w.m_bytes, w.wide_stride
    length = w.signature_bytes - w.salt_bytes
    copy(w.transcript + w.digest_bytes, signature + length, w.salt_bytes)
    derive_target(w)
    copy(w.hashed, signature, length)  # so that unpacking reads nothing past the caller's buffer
    unpack(w.elements, w.hashed, length)
    pair_up(w.pairs, w.elements, n, 1, k, n)
    write_factors(w.factors, w.pairs, n * w.k_pairs)
    lap(w, stages.SCALARS)

    oil_part, oil_columns = w.wide + v * m_bytes, key + w.P1_bytes
    product(w.wide, stride, key, v, v * m_bytes, m_bytes, w.factors, w.k_pairs)
    product(oil_part, stride, oil_columns, n, w.o * m_bytes, 0, w.factors, w.k_pairs)
    if w.linear_term:  # it enters wherever s_0^T P does
        xor_into(w.wide, w.linear, n * m_bytes)
    transpose(w.tall, w.wide, stride, k, n, m_bytes)
    lap(w, stages.ST_P)
    product(w.narrow, w.narrow_stride, w.tall, n, k * m_bytes, 0, w.factors, w.k_pairs)
    lap(w, stages.ST_P_S)

    whip_values(w, w.system, w.narrow, w.narrow_stride)
    reduce_mod_f(w, w.system, 1)
    difference = 0
    for address in range(w.system, w.system + w.m):
        halves = load_byte(address)
        difference |= halves ^ halves >> 4
    lap(w, stages.WHIPPING)
    return difference & 15 == 0
