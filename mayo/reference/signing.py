"""Signing and verification."""

from dataclasses import dataclass

import numpy as np

from mayo._support.inputs import Message, as_bytes, exact_bytes, pieces_of
from mayo.errors import InvalidValue, SigningFailed
from mayo.params import Params
from mayo.reference.algebra import GF16, Array, matmul, row_reduce
from mayo.reference.encoding import decode_m_vectors, decode_vec, decode_vecs, encode_vec
from mayo.reference.keygen import ExpandedPublicKey, ExpandedSecretKey
from mayo.reference.symmetric import aes128_keystream, shake256, shake256_of_pieces
from mayo.reference.whipping import emulsifier_powers, whipped_map

_ATTEMPTS = 256  # the counter ctr is one byte
_AES_BYTES = 16  # of the key and of the IV from which the linear term is expanded


@dataclass(frozen=True, eq=False, repr=False)
class Attempt:
    """One attempt at signing, for one value of the counter ctr."""

    V: Array
    """The vinegar vectors, as rows: (k, v)."""
    r: Array
    """The random vector that picks one of the solutions: (ko,)."""
    A: Array
    """The matrix of the system A x = y: (m, ko)."""
    y: Array
    x: Array | None
    """The solution, or None if A has rank below m."""


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """A signature, with the values that led to it. They give the secret key away."""

    digest: bytes
    salt: bytes
    t: Array
    """The target: (m,)."""
    lam: Array | None
    """Round 3's linear term, (n, m), or None before round 3."""
    attempts: list[Attempt]
    """Only the last has a solution."""
    s: Array
    """The signature's vectors, as rows: (k, n)."""
    signature: bytes


def message_digest(p: Params, message: Message) -> bytes:
    """Hash a message, given whole or as an iterator over its pieces."""
    return shake256_of_pieces(pieces_of(message), p.digest_bytes)


def _require_set(p: Params, key: ExpandedSecretKey | ExpandedPublicKey) -> None:
    if key.params != p:
        raise InvalidValue(f"the key was expanded for {key.params.name}, not for {p.name}")


def derive_salt(p: Params, seed_sk: bytes, digest: bytes, randomizer: bytes) -> bytes:
    """Return the salt of a signature: the hash of the digest, the randomizer and the seed."""
    return shake256(digest + randomizer + seed_sk, p.salt_bytes)


def derive_vinegar(
    p: Params, seed_sk: bytes, digest: bytes, salt: bytes, ctr: int
) -> tuple[Array, Array]:
    """Return the vinegar rows V, and the vector r that picks one solution, of attempt ctr."""
    stream = shake256(digest + salt + seed_sk + bytes([ctr]), p.k * p.v_bytes + p.r_bytes)
    V = decode_vecs(stream[: p.k * p.v_bytes], p.v)
    return V, decode_vec(stream[p.k * p.v_bytes :], p.k * p.o)


def derive_target(p: Params, digest: bytes, salt: bytes) -> tuple[Array, Array | None]:
    """Return t, and round 3's lambda_0 .. lambda_(n-1) as rows (None before round 3)."""
    stream = shake256(digest + salt, p.m_bytes + 2 * _AES_BYTES)
    t = decode_vec(stream, p.m)
    if not p.linear_term:
        return t, None
    key, iv = stream[p.m_bytes : -_AES_BYTES], stream[-_AES_BYTES:]
    return t, decode_m_vectors(p, aes128_keystream(key, p.n * p.m_bytes, iv))


def linear_system(
    p: Params, esk: ExpandedSecretKey, V: Array, t: Array, lam: Array | None
) -> tuple[Array, Array]:
    """Return A (m, ko) and y such that s_i = (v_i + O x_i, x_i) maps to t when A x = y."""
    E, Z = emulsifier_powers(p), p.schedule
    M = matmul(V, esk.L).swapaxes(0, 1)  # M[j] = v_j^T L, with shape (m, o)
    if lam is not None:
        M[0] += (matmul(esk.O.T, lam[: p.v]) + lam[p.v :]).T
    A = GF16.Zeros((p.m, p.k * p.o))
    for i in range(p.k):
        for j in range(p.k):
            A[:, i * p.o : (i + 1) * p.o] += matmul(E[Z[i][j]], M[j])
    y = t - whipped_map(p, esk.P1, V, None if lam is None else lam[: p.v])
    return A, y


def sample_solution(A: Array, y: Array, r: Array) -> Array | None:
    """Return x with A x = y, or None if A's rank is below m: SampleSolution, Algorithm 2.

    Departure: the reduced echelon form replaces EF (Algorithm 1) and back-substitution.
    """
    m, ko = A.shape
    reduced = row_reduce(GF16(np.column_stack([A, y - matmul(A, r)])), ko)
    if not reduced[m - 1, :ko].view(np.ndarray).any():
        return None
    pivots = np.argmax(reduced != 0, axis=1)
    x = r.copy()
    x[pivots] += reduced[:, ko]
    return x


def assemble(
    p: Params, esk: ExpandedSecretKey, V: Array, x: Array, salt: bytes
) -> tuple[Array, bytes]:
    """Return the rows s_i = (v_i + O x_i, x_i), and the signature."""
    X = x.reshape(p.k, p.o)
    s = np.concatenate([V + matmul(X, esk.O.T), X], axis=1)
    return s, encode_vec(s.reshape(-1)) + salt


def trace_sign(p: Params, esk: ExpandedSecretKey, message: Message, randomizer: bytes) -> Trace:
    """MAYO.Sign, Algorithm 7, keeping its intermediate values.

    Departures: the caller draws the randomizer, and 256 failures raise SigningFailed.
    """
    return trace_sign_digest(p, esk, message_digest(p, message), randomizer)


def trace_sign_digest(p: Params, esk: ExpandedSecretKey, digest: bytes, randomizer: bytes) -> Trace:
    """Do MAYO.Sign, Algorithm 7, from the point where the message has been hashed."""
    _require_set(p, esk)
    digest = exact_bytes(digest, p.digest_bytes, "SHAKE256 digest")
    randomizer = exact_bytes(randomizer, p.salt_bytes, "randomizer")
    return trace_with_salt(p, esk, digest, derive_salt(p, esk.seed_sk, digest, randomizer))


def trace_with_salt(p: Params, esk: ExpandedSecretKey, digest: bytes, salt: bytes) -> Trace:
    """Do MAYO.Sign, Algorithm 7, from the point where the salt is known."""
    t, lam = derive_target(p, digest, salt)
    attempts = []
    for ctr in range(_ATTEMPTS):
        V, r = derive_vinegar(p, esk.seed_sk, digest, salt, ctr)
        A, y = linear_system(p, esk, V, t, lam)
        x = sample_solution(A, y, r)
        attempts.append(Attempt(V, r, A, y, x))
        if x is not None:
            s, signature = assemble(p, esk, V, x, salt)
            return Trace(digest, salt, t, lam, attempts, s, signature)
    raise SigningFailed


def sign(p: Params, esk: ExpandedSecretKey, message: Message, randomizer: bytes) -> bytes:
    """MAYO.Sign, Algorithm 7. An all-zero randomizer makes it deterministic."""
    return trace_sign(p, esk, message, randomizer).signature


def sign_digest(p: Params, esk: ExpandedSecretKey, digest: bytes, randomizer: bytes) -> bytes:
    """Return what ``sign`` gives for the message that has this SHAKE256 digest."""
    return trace_sign_digest(p, esk, digest, randomizer).signature


def verify(p: Params, epk: ExpandedPublicKey, signature: bytes, message: Message) -> bool:
    """MAYO.Verify, Algorithm 8. A signature of the wrong length is invalid."""
    return verify_digest(p, epk, signature, message_digest(p, message))


def verify_digest(p: Params, epk: ExpandedPublicKey, signature: bytes, digest: bytes) -> bool:
    """Do MAYO.Verify, Algorithm 8, from the point where the message has been hashed."""
    _require_set(p, epk)
    signature = as_bytes(signature, "signature")
    digest = exact_bytes(digest, p.digest_bytes, "SHAKE256 digest")
    if len(signature) != p.signature_bytes:
        return False
    s = decode_vec(signature, p.n * p.k).reshape(p.k, p.n)
    t, lam = derive_target(p, digest, salt=signature[-p.salt_bytes :])
    return np.array_equal(whipped_map(p, epk.P, s, lam), t)
