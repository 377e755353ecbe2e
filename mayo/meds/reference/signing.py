"""Signing and verification: the paper's Algorithms 1 and 2."""

from collections.abc import Iterable
from dataclasses import dataclass

from Crypto.Hash import SHAKE256

from mayo._support.inputs import Message, as_bytes, exact_bytes, pieces_of
from mayo.errors import InvalidValue
from mayo.meds.params import Params
from mayo.meds.reference.algebra import Array, is_invertible, pi, systematic_form
from mayo.meds.reference.encoding import compress, decompress_squares
from mayo.meds.reference.keygen import ExpandedPublicKey, ExpandedSecretKey
from mayo.meds.reference.sampling import expand_inv_mat, le32, parse_hash, xof
from mayo.meds.reference.tree import path_to_seed_tree, seed_tree, seed_tree_to_path


@dataclass(frozen=True, eq=False, repr=False)
class Round:
    """The values of one round: those of its attempt that succeeded, after ``retries``.

    An attempt fails if the code that it makes has no systematic form.
    """

    sigma_A: bytes
    sigma_B: bytes
    A: Array
    B: Array
    commitment: bytes
    retries: int


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """The intermediate values of one signature. With it, they give the secret key away."""

    root: bytes
    """The seed from which the tree of the rounds' seeds grows."""
    salt: bytes
    leaves: list[bytes]
    rounds: list[Round]
    d: bytes
    """The digest of the commitments and the message."""
    h: list[int]
    """Each round's challenge."""
    signature: bytes


def _commitment(p: Params, A: Array, B: Array, G: Array) -> bytes | None:
    """Return the packed R of SF(pi(G)) = (I | R), or None if there is no systematic form."""
    systematic = systematic_form(pi(A, B, G))
    return None if systematic is None else compress(p, systematic[:, p.k :])


def commit(p: Params, G0: Array, salt: bytes, leaf: bytes, i: int) -> Round:
    """Return round i: Algorithm 1, lines 15 to 22.

    Departure: the seed is hashed with i, and not with 2^(1 + H) + i.
    """
    sigma, retries = leaf, 0
    while True:
        sigma_A, sigma_B, sigma = xof(
            salt + sigma + le32(i), p.seed_bytes, p.seed_bytes, p.tree_seed_bytes
        )
        A, B = expand_inv_mat(p, sigma_A), expand_inv_mat(p, sigma_B)
        if (commitment := _commitment(p, A, B, G0)) is not None:
            return Round(sigma_A, sigma_B, A, B, commitment, retries)
        retries += 1


def _digest(p: Params, commitments: Iterable[bytes], message: Message) -> bytes:
    """Return d, the hash of all commitments and the message, from which the challenge comes."""
    sponge = SHAKE256.new(b"".join(commitments))
    for piece in pieces_of(message):
        sponge.update(piece)
    return sponge.read(p.digest_bytes)


def trace_sign(p: Params, esk: ExpandedSecretKey, message: Message, randomness: bytes) -> Trace:
    """Sign, and keep every intermediate value."""
    delta = exact_bytes(randomness, p.seed_bytes, "randomness")
    root, salt = xof(delta, p.tree_seed_bytes, p.salt_bytes)
    leaves = seed_tree(p, root, salt)
    rounds = [commit(p, esk.G0, salt, leaf, i) for i, leaf in enumerate(leaves)]
    d = _digest(p, (round_.commitment for round_ in rounds), message)
    h = parse_hash(p, d)
    responses = b""
    for round_, h_i in zip(rounds, h, strict=True):
        if h_i:
            mu, nu = round_.A @ esk.A_inv[h_i - 1], esk.B_inv[h_i - 1] @ round_.B
            responses += compress(p, mu) + compress(p, nu)
    signature = responses + seed_tree_to_path(p, h, root, salt) + d + salt
    return Trace(root, salt, leaves, rounds, d, h, signature)


def sign(p: Params, esk: ExpandedSecretKey, message: Message, randomness: bytes) -> bytes:
    """Return the signature: Algorithm 1. Two that share their randomness reveal the key.

    Departures: the caller draws the randomness, and no message is appended.
    """
    return trace_sign(p, esk, message, randomness).signature


def verify(p: Params, epk: ExpandedPublicKey, signature: bytes, message: Message) -> bool:
    """Return whether a signature is valid: Algorithm 2.

    Departures: a round with h_i = 0 retries as the signer's did. A wrong length, an entry of q or
    more, and padding that is set are rejected.
    """
    signature = as_bytes(signature, "signature")
    if len(signature) != p.signature_bytes:
        return False
    path_start = 2 * p.w * p.matrix_bytes
    d, salt = signature[path_start + p.path_bytes : -p.salt_bytes], signature[-p.salt_bytes :]
    try:
        responses = iter(decompress_squares(p, signature[:path_start]))
    except InvalidValue:
        return False
    h = parse_hash(p, d)
    leaves = path_to_seed_tree(p, h, signature[path_start : path_start + p.path_bytes], salt)
    commitments = []
    for i, leaf in enumerate(leaves):
        if leaf is not None:
            commitments.append(commit(p, epk.G[0], salt, leaf, i).commitment)
            continue
        mu, nu = next(responses), next(responses)
        commitment = _commitment(p, mu, nu, epk.G[h[i]])
        if commitment is None or not (is_invertible(mu) and is_invertible(nu)):
            return False
        commitments.append(commitment)
    return _digest(p, commitments, message) == d
