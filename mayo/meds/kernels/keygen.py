"""Key generation."""

from mayo.meds.backend import KEY_ATTEMPTS
from mayo.meds.kernels.codes import compress_g, expand_syst_mat, transform
from mayo.meds.kernels.elimination import invert, nonzero
from mayo.meds.kernels.field import load_entry, reciprocal, spread, times
from mayo.meds.kernels.packing import compress
from mayo.meds.kernels.products import Paired, multiply, multiply_squares, pair_rows, paired_square
from mayo.meds.kernels.sampling import expand_inv_mat, open_stream, sample
from mayo.meds.kernels.workspace import SEED_BYTES, Fields, field_of, square_at
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.keccak import shake256
from mayo.primitives.memory import Rows, copy
from mayo.primitives.vector import WIDTH, load, store


@kernel
def _solve(w: Fields, A: Address, P0: Address, P1: Address, a: int) -> bool:
    """Find the A with A[-1, -1] = a and A[j] P1 = A[j + 1] P0, if there is just one.

    A[-1] P1 must be zero but for its last entry, so A[-1] is a multiple of the last row of P1^-1,
    whose own last entry is zero exactly when P1's top-left block is singular.
    """
    F, n, row = field_of(w), w.n, 2 * w.n
    if not invert(w, w.B, square_at(w, P1)):
        return False
    corner = load_entry(w.B + n * row - 2)
    if not nonzero(corner, w.q_inverse):
        return False
    scale = times(F, reciprocal(F, w.q, spread(corner)), times(F, spread(a), spread(w.r_squared)))
    for offset in range((n - 1) * row, n * row, WIDTH):
        store(A + offset, times(F, load(w.B + offset), scale))
    multiply_squares(w, w.square, P0, w.B)
    step = paired_square(w, w.square)  # P0 P1^-1
    for below in range(A + (n - 1) * row, A, -row):
        multiply(w, square_at(w, w.square), below, 1, step)
        copy(below - row, w.square, row)
    return True


@inlined
def _paired_R(w: Fields) -> Paired:
    """Return the R of G_0 = (I | R) as a right factor."""
    return Paired(w.paired_R, w.image_plane, w.R_width)


@kernel
def _attempt(w: Fields, sigma_a: Address, sigma_T: Address) -> bool:
    """Try to make one public code from two seeds, and return whether that succeeded.

    If so, G_i is in ``w.R``, A^-1 in ``w.A_inv`` and B^-1 in ``w.B_inv``.
    """
    n, T, P0, P1 = w.n, w.B, w.A_P, w.A_P + 2 * w.n * w.n
    expand_inv_mat(w, T, sigma_T)
    multiply(w, Rows(P0 + 2 * n, P1 - P0), T, 2, _paired_R(w))
    copy(P0, T, 2 * n)
    copy(P1, T + 2 * n, 2 * n)
    open_stream(w, sigma_a)
    sample(w, w.square, 1)
    if not _solve(w, w.A, P0, P1, load_entry(w.square)):
        return False
    multiply_squares(w, w.B_inv, w.A, P0)
    if not (invert(w, w.B, square_at(w, w.B_inv)) and invert(w, w.A_inv, square_at(w, w.A))):
        return False
    return transform(w, w.A, w.B, w.G0)


@kernel
def _try_seed(w: Fields, pk: Address, sk: Address) -> bool:
    """Write the keys of the seed that ``sk`` starts with, and return True.

    If that seed gives no key, put the next seed in its place and return False.
    """
    seeds, sigma = w.seeds, w.seeds + 2 * SEED_BYTES
    sigma_G = sigma - SEED_BYTES
    shake256(w.sponge, sigma_G, 2 * SEED_BYTES, sk, SEED_BYTES)
    copy(pk, sigma_G, SEED_BYTES)
    copy(sk + SEED_BYTES, sigma_G, SEED_BYTES)
    expand_syst_mat(w, w.G0, sigma_G)
    pair_rows(w, _paired_R(w), w.R)
    found = failures = 0
    while found < w.s - 1:
        if failures == KEY_ATTEMPTS:
            copy(sk, sigma, SEED_BYTES)
            return False
        failures += 1
        shake256(w.sponge, seeds, 3 * SEED_BYTES, sigma, SEED_BYTES)
        if _attempt(w, seeds, seeds + SEED_BYTES):
            compress_g(w, pk + SEED_BYTES + found * w.public_code_bytes)
            place = sk + 2 * SEED_BYTES + found * w.matrix_bytes
            compress(w, place, w.A_inv, w.n * w.n)
            compress(w, place + (w.s - 1) * w.matrix_bytes, w.B_inv, w.n * w.n)
            found, failures = found + 1, 0
    return True


@kernel
def write_key_pair(w: Fields, pk: Address, sk: Address, delta: Address) -> None:
    """Write the public key and the secret key of the seed delta."""
    copy(sk, delta, SEED_BYTES)
    while not _try_seed(w, pk, sk):
        pass
