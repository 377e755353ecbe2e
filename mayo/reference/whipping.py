"""The emulsifiers, and the map that whips k copies of P into one."""

from functools import lru_cache

import numpy as np

from mayo.params import Params
from mayo.reference.algebra import GF16, Array, matmul, upper


def emulsifier(p: Params) -> Array:
    """Return E, the (m, m) matrix of multiplication by z in F[z]/f(z)."""
    E = GF16(np.eye(p.m, k=-1, dtype=np.uint8))
    E[: len(p.f_tail), -1] = -GF16(p.f_tail)
    return E


@lru_cache(maxsize=16)
def emulsifier_powers(p: Params) -> Array:
    """Return E^0, E^1, ..., one for each exponent of the schedule."""
    E, count = emulsifier(p), p.k * (p.k + 1) // 2
    z = list(GF16.Identity(p.m))  # z[i] is z^i mod f, and column j of E^l is z^(l+j)
    while len(z) < p.m + count:
        z.append(matmul(E, z[-1]))
    columns = np.stack(z, axis=1)
    return np.stack([columns[:, l : l + p.m] for l in range(count)])


def whipped_map(p: Params, P: Array, s: Array, lam: Array | None = None) -> Array:
    """Return P*(s_0, ..., s_(k-1)), an m-vector.

    P has shape (m, n, n) and the s_i are the rows of s. lam, of shape (n, m), holds round 3's
    linear term. With P1, the vinegar vectors and lam[:v], this is the map at zero oil.
    """
    E, Z = emulsifier_powers(p), p.schedule
    u = upper(matmul(s, P, s.T))  # s_i^T P s_i on the diagonal, s_i^T P s_j + s_j^T P s_i above it
    y = GF16.Zeros(p.m)
    for i in range(p.k):
        for j in range(i, p.k):
            y += matmul(E[Z[i][j]], u[:, i, j])
        if lam is not None:
            y += matmul(E[Z[i][0]], matmul(s[i], lam))
    return y
