"""Key generation, and the reading of keys."""

from dataclasses import dataclass

import numpy as np

from mayo._support.inputs import exact_bytes
from mayo.errors import InvalidValue
from mayo.meds.backend import KEY_ATTEMPTS
from mayo.meds.params import Params
from mayo.meds.reference.algebra import Array, field, is_invertible, pi, systematic_form
from mayo.meds.reference.encoding import compress, compress_g, cut, decompress_g, decompress_squares
from mayo.meds.reference.sampling import expand_inv_mat, expand_syst_mat, field_elements, xof


@dataclass(frozen=True, eq=False, repr=False)
class ExpandedSecretKey:
    """A secret key's matrices. ``A_inv[i - 1]`` and ``B_inv[i - 1]`` belong to the code G_i."""

    G0: Array
    A_inv: list[Array]
    B_inv: list[Array]


@dataclass(frozen=True, eq=False, repr=False)
class ExpandedPublicKey:
    """The generator matrices of the public codes."""

    G: list[Array]  # G_0 ... G_(s-1)


def _solve(p: Params, P0: Array, P1: Array, a: int) -> Array | None:
    """Return the one A with A[-1, -1] = a and A P1 = U A P0 outside that corner, if there is one.

    U is the shift, with ones at (j, j + 1), so the rows follow from one another, last to first.
    """
    if not (is_invertible(P1) and is_invertible(P1[:-1, :-1])):
        return None
    A = field(p).Zeros((p.n, p.n))
    A[-1, -1] = a
    A[-1, :-1] = -A[-1, -1] * P1[-1, :-1] @ np.linalg.inv(P1[:-1, :-1])
    step = P0 @ np.linalg.inv(P1)
    for j in reversed(range(p.n - 1)):
        A[j] = A[j + 1] @ step
    return A


def _attempt(p: Params, G0: Array, sigma_a: bytes, sigma_T: bytes) -> tuple[Array, ...] | None:
    """Return (G_i, A^-1, B^-1), where the first two rows of G_i are I and nearly U, or None."""
    T = expand_inv_mat(p, sigma_T)
    P0, P1 = (T @ G0)[:2].reshape(2, p.m, p.n)
    A = _solve(p, P0, P1, next(field_elements(p, sigma_a)))
    if A is None or not is_invertible(B_inv := A @ P0):  # so A is invertible too
        return None
    G = systematic_form(pi(A, np.linalg.inv(B_inv), G0))
    return None if G is None else (G, np.linalg.inv(A), B_inv)


def key_gen(p: Params, delta: bytes) -> tuple[bytes, bytes]:
    """Return (pk, sk). Departure: the caller draws the seed delta.

    Departure: at n = 3 a few seeds give a G_0 for which every attempt fails, and the
    specification's loop never ends. Such a seed is replaced by the last sigma.
    """
    delta = exact_bytes(delta, p.seed_bytes, "key seed")
    sigma_G, sigma = xof(delta, p.seed_bytes, p.seed_bytes)
    G0 = expand_syst_mat(p, sigma_G)
    found: list[tuple[Array, ...]] = []
    failures = 0
    while len(found) < p.s - 1:
        if failures == KEY_ATTEMPTS:
            return key_gen(p, sigma)
        sigma_a, sigma_T, sigma = xof(sigma, p.seed_bytes, p.seed_bytes, p.seed_bytes)
        result = _attempt(p, G0, sigma_a, sigma_T)
        if result is None:
            failures += 1
        else:
            found.append(result)
            failures = 0
    codes, A_inv, B_inv = zip(*found, strict=True)
    pk = sigma_G + b"".join(compress_g(p, G) for G in codes)
    return pk, delta + sigma_G + b"".join(compress(p, M) for M in A_inv + B_inv)


def expand_sk(p: Params, sk: bytes) -> ExpandedSecretKey:
    """Return a secret key's matrices: Algorithm 1, lines 1 to 10. Its seed delta is not read."""
    sk = exact_bytes(sk, p.secret_key_bytes, "secret key")
    matrices = decompress_squares(p, sk[2 * p.seed_bytes :])
    if not all(map(is_invertible, matrices)):
        raise InvalidValue(f"this {p.name} secret key is damaged: a matrix in it is singular")
    G0 = expand_syst_mat(p, sk[p.seed_bytes : 2 * p.seed_bytes])
    return ExpandedSecretKey(G0, matrices[: p.s - 1], matrices[p.s - 1 :])


def expand_pk(p: Params, pk: bytes) -> ExpandedPublicKey:
    """Return a public key's codes: Algorithm 2, lines 1 to 6."""
    pk = exact_bytes(pk, p.public_key_bytes, "public key")
    codes = [decompress_g(p, piece) for piece in cut(pk[p.seed_bytes :], p.public_code_bytes)]
    return ExpandedPublicKey([expand_syst_mat(p, pk[: p.seed_bytes]), *codes])
