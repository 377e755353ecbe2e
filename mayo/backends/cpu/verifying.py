"""Verification, which handles no secret."""

from mayo.backends.cpu import stages
from mayo.backends.cpu.evaluation import (
    PT_S_product,
    add_linear_term,
    as_factors,
    expand_linear_term,
    target_hash,
)
from mayo.backends.cpu.factors import Factors
from mayo.backends.cpu.keygen import P2_of, expand_public
from mayo.backends.cpu.packing import unpack
from mayo.backends.cpu.products import product, transpose
from mayo.backends.cpu.stages import lap
from mayo.backends.cpu.triangle import P1Source, is_streamed, no_product, times_P1, untransposed
from mayo.backends.cpu.whipping import reduce_mod_f, whip_values
from mayo.backends.cpu.workspace import Fields
from mayo.primitives.cpu import PATH
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.keccak import compute_hash
from mayo.primitives.memory import Rows, copy, load_byte, row_at
from mayo.primitives.vector import xor_into


@inlined
def _evaluate_by_transposing(w: Fields, S: Factors, P1: P1Source, P2_above_P3: Address) -> None:
    """Write S^T P^T S to ``w.ST_P_S``, from a P^T S whose rows fill their registers."""
    n, k, m_bytes, out = w.n, w.k, w.m_bytes, Rows(w.ST_P_S, w.ST_P_S_stride)
    times_P1(w, P1, PT_S_product(w, S), no_product())
    lap(w, stages.ONE_PASS if is_streamed(P1) else stages.ST_P)
    product(out, S, P2_above_P3, n, w.o * m_bytes)
    transpose(w.PT_S + w.v * k * m_bytes, out, k, w.o, m_bytes)
    if w.linear_term:
        add_linear_term(w, n)
    lap(w, stages.ST_P)
    product(out, S, w.PT_S, n, k * m_bytes)


@inlined
def _evaluate_by_rows(w: Fields, S: Factors, P1: P1Source, P2_above_P3: Address) -> None:
    """Write S^T P^T S to ``w.ST_P_S``, a column from each row of S^T P, with no transpose.

    An m-vector then takes whole registers. With AVX-512, that waste is less than a transpose.
    """
    n, m_bytes, ST_P = w.n, w.m_bytes, Rows(w.PT_S, w.ST_P_stride)
    times_P1(w, P1, untransposed(S, ST_P), no_product())
    lap(w, stages.ONE_PASS if is_streamed(P1) else stages.ST_P)
    product(Rows(ST_P.start + w.v * m_bytes, ST_P.stride), S, P2_above_P3, n, w.o * m_bytes)
    if w.linear_term:  # it enters wherever s_0^T P does
        xor_into(ST_P.start, w.linear, n * m_bytes)
    lap(w, stages.ST_P)
    for i in range(w.k):
        product(Rows(w.ST_P_S + i * m_bytes, w.ST_P_S_stride), S, row_at(ST_P, i), n, m_bytes)


_evaluate = _evaluate_by_rows if PATH.name == "avx512" else _evaluate_by_transposing


@kernel
def verify_digest(w: Fields, key: Address, compact: bool, signature: Address) -> bool:
    """Verify a signature of the digest in ``w.transcript``, with a compact or an expanded key."""
    length = w.signature_bytes - w.salt_bytes
    copy(w.transcript + w.digest_bytes, signature + length, w.salt_bytes)
    compute_hash(w.sponge, target_hash(w))
    lap(w, stages.HASHING)
    expand_linear_term(w)
    if compact:
        P1, P2_above_P3 = expand_public(w, key, w.streamed), P2_of(w)
    else:
        P1, P2_above_P3 = P1Source(key + w.public_key_panels, 0), key
    copy(w.packed, signature, length)  # so that unpacking reads nothing past the caller's buffer
    unpack(w.elements, w.packed, length)
    S = as_factors(w, Rows(w.elements, w.n), w.n)
    lap(w, stages.SCALARS)
    _evaluate(w, S, P1, P2_above_P3)
    lap(w, stages.ST_P_S)

    whip_values(w, w.system, Rows(w.ST_P_S, w.ST_P_S_stride))
    reduce_mod_f(w, w.system, 1)
    difference = 0
    for address in range(w.system, w.system + w.m):
        halves = load_byte(address)
        difference |= halves ^ halves >> 4
    lap(w, stages.WHIPPING)
    return difference & 15 == 0
