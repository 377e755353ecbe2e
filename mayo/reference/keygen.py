"""Key generation and the two key expansions."""

from dataclasses import dataclass, field

import numpy as np

from mayo._support.inputs import exact_bytes
from mayo.params import Params
from mayo.reference.algebra import GF16, Array, matmul, transpose, upper
from mayo.reference.encoding import decode_matrices, decode_vec, encode_matrices
from mayo.reference.symmetric import aes128_keystream, shake256


@dataclass(frozen=True, eq=False)
class ExpandedSecretKey:
    """The expanded secret key esk, decoded. Shapes: O (v, o), P1 (m, v, v), L (m, v, o)."""

    params: Params
    seed_sk: bytes = field(repr=False)
    O_bytes: bytes = field(repr=False)
    O: Array = field(repr=False)
    P1: Array = field(repr=False)
    L: Array = field(repr=False)

    def to_bytes(self) -> bytes:
        """Return the specification's esk."""
        P1_bytes = encode_matrices(self.params, self.P1, triangular=True)
        L_bytes = encode_matrices(self.params, self.L, triangular=False)
        return self.seed_sk + self.O_bytes + P1_bytes + L_bytes


@dataclass(frozen=True, eq=False)
class ExpandedPublicKey:
    """The expanded public key epk, decoded. Shapes: P1 (m, v, v), P2 (m, v, o), P3 (m, o, o)."""

    params: Params
    P1: Array = field(repr=False)
    P2: Array = field(repr=False)
    P3: Array = field(repr=False)

    @property
    def P(self) -> Array:
        """The public map's matrices [[P1, P2], [0, P3]], with shape (m, n, n)."""
        top = np.concatenate([self.P1, self.P2], axis=2)
        bottom = np.concatenate([GF16.Zeros(transpose(self.P2).shape), self.P3], axis=2)
        return np.concatenate([top, bottom], axis=1)

    def to_bytes(self) -> bytes:
        """Return the specification's epk."""
        return (
            encode_matrices(self.params, self.P1, triangular=True)
            + encode_matrices(self.params, self.P2, triangular=False)
            + encode_matrices(self.params, self.P3, triangular=True)
        )


def expand_seed(p: Params, seed_sk: bytes) -> tuple[bytes, bytes, Array]:
    """Return seed_pk, O's bytes as hashed, and O."""
    S = shake256(seed_sk, p.pk_seed_bytes + p.O_bytes)
    seed_pk, O_bytes = S[: p.pk_seed_bytes], S[p.pk_seed_bytes :]
    return seed_pk, O_bytes, decode_vec(O_bytes, p.v * p.o).reshape(p.v, p.o)


def expand_P(p: Params, seed_pk: bytes) -> tuple[Array, Array]:
    """Return P1 and P2, the pseudo-random part of the public map."""
    stream = aes128_keystream(seed_pk, p.P1_bytes + p.P2_bytes)
    P1 = decode_matrices(p, stream[: p.P1_bytes], p.v, p.v, triangular=True)
    P2 = decode_matrices(p, stream[p.P1_bytes :], p.v, p.o, triangular=False)
    return P1, P2


def compact_key_gen(p: Params, seed_sk: bytes) -> tuple[bytes, bytes]:
    """Return (cpk, csk): MAYO.CompactKeyGen, Algorithm 4.

    Departure: the caller draws seed_sk.
    """
    seed_sk = exact_bytes(seed_sk, p.secret_key_bytes, "secret seed")
    seed_pk, _, O = expand_seed(p, seed_sk)
    P1, P2 = expand_P(p, seed_pk)
    P3 = upper(-matmul(O.T, matmul(P1, O) + P2))
    return seed_pk + encode_matrices(p, P3, triangular=True), seed_sk


def expand_sk(p: Params, csk: bytes) -> ExpandedSecretKey:
    """Return the expansion of a compact secret key: MAYO.ExpandSK, Algorithm 5."""
    seed_sk = exact_bytes(csk, p.secret_key_bytes, "secret key")
    seed_pk, O_bytes, O = expand_seed(p, seed_sk)
    P1, P2 = expand_P(p, seed_pk)
    L = matmul(P1 + transpose(P1), O) + P2
    return ExpandedSecretKey(p, seed_sk, O_bytes, O, P1, L)


def expand_pk(p: Params, cpk: bytes) -> ExpandedPublicKey:
    """Return the expansion of a compact public key: MAYO.ExpandPK, Algorithm 6."""
    cpk = exact_bytes(cpk, p.public_key_bytes, "public key")
    P1, P2 = expand_P(p, cpk[: p.pk_seed_bytes])
    P3 = decode_matrices(p, cpk[p.pk_seed_bytes :], p.o, p.o, triangular=True)
    return ExpandedPublicKey(p, P1, P2, P3)
