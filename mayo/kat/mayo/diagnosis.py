"""Why somebody else's public key or signature differs from ours. The reference judges."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from mayo import reference
from mayo.errors import InvalidParameters
from mayo.params import Params
from mayo.params.names import NAMED, name_of
from mayo.params.shape import REVISIONS, Shape
from mayo.reference.algebra import matmul
from mayo.reference.encoding import decode_vec
from mayo.reference.signing import derive_salt, derive_vinegar, message_digest, trace_with_salt

_ATTEMPTS = 256  # the values of ctr
_expanded_secret = lru_cache(maxsize=2)(reference.expand_sk)


def _other_sets(p: Params, **sizes: int) -> Iterator[Params]:
    """Yield the sets with these sizes that an implementation of ``p`` may follow by mistake."""
    own = Shape(p.n, p.m, p.o, p.k, p.revision, p.level)
    in_other_revisions = [replace(own, revision=revision) for revision in REVISIONS]
    for shape in dict.fromkeys([*in_other_revisions, *NAMED.values()]):
        if shape != own and all(getattr(shape, name) == size for name, size in sizes.items()):
            with suppress(InvalidParameters):
                yield Params.named(name_of(shape))


def revisions(p: Params) -> list[Params]:
    """Return the same official set in the other revisions, or else the same dimensions in them."""
    stem = p.name.rpartition("-")[0]
    names = (f"{stem}-{revision}" for revision in REVISIONS)
    official = [Params.named(name) for name in names if name in NAMED and name != p.name]
    return official or list(_other_sets(p, n=p.n, m=p.m, o=p.o, k=p.k))


def _verifies(p: Params, public_key: bytes, signature: bytes, message: bytes) -> bool:
    return reference.verify(p, reference.expand_pk(p, public_key), signature, message)


def set_of_signature(p: Params, secret_key: bytes, message: bytes, signature: bytes) -> str | None:
    """Return the name of another set under which this is a valid signature."""
    for q in _other_sets(p, signature_bytes=len(signature), secret_key_bytes=len(secret_key)):
        if _verifies(q, reference.compact_key_gen(q, secret_key)[0], signature, message):
            return q.name
    return None


def set_of_public_key(p: Params, secret_key: bytes, public_key: bytes) -> str | None:
    """Return the name of another set that makes this public key of that secret key."""
    sizes = {"public_key_bytes": len(public_key), "secret_key_bytes": len(secret_key)}
    fitting = [
        q.name
        for q in _other_sets(p, **sizes)
        if reference.compact_key_gen(q, secret_key)[0] == public_key
    ]
    return min(fitting, key=lambda name: name not in NAMED, default=None)


def of_public_key(p: Params, secret_key: bytes, public_key: bytes) -> str:
    """Return how a public key differs from its secret key's."""
    ours, size = reference.compact_key_gen(p, secret_key)[0], p.pk_seed_bytes
    if ours == public_key:
        return "it is the right public key for its secret key"
    if other := set_of_public_key(p, secret_key, public_key):
        return f"it is the right public key for {other}"
    if len(public_key) != len(ours):
        return f"the public key has {len(public_key)} bytes, not {len(ours)}"
    if ours[:size] != public_key[:size]:
        return "seed_pk differs already, so look at the hashing of the secret seed"
    wrong = sum(a != b for a, b in zip(ours, public_key, strict=True))
    return f"seed_pk matches, and P3 differs in {wrong} of its {p.P3_bytes} bytes"


def _of_salt(p: Params, seed_sk: bytes, digest: bytes, randomizer: bytes, salt: bytes) -> str:
    known = {
        randomizer: "is the randomizer itself, not hashed",
        derive_salt(p, seed_sk, digest, bytes(p.salt_bytes)): "is right for a zero randomizer",
        derive_salt(p, seed_sk, digest, randomizer): "matches",
    }
    return f"its salt {known.get(salt, 'differs')}"


def _of_s(p: Params, seed_sk: bytes, digest: bytes, signature: bytes) -> str | None:
    """Return how a signature's s differs from the one that follows from its salt, or None.

    The secret O shows which vinegar s was made from, and so where signing went wrong.
    """
    esk, salt = _expanded_secret(p, seed_sk), signature[-p.salt_bytes :]
    run = trace_with_salt(p, esk, digest, salt)
    s = decode_vec(signature, p.n * p.k).reshape(p.k, p.n)
    if np.array_equal(s, run.s):
        return None if signature == run.signature else "the padding nibble is not zero"
    V = s[:, : p.v] - matmul(s[:, p.v :], esk.O.T)
    last = len(run.attempts) - 1
    if not np.asarray(V).any(axis=1).all():
        return (
            "s differs: a vinegar vector is zero, so s holds an oil vector and gives the key away"
        )
    if np.array_equal(V, run.attempts[-1].V):
        return "s differs: the vinegar matches and x does not, so look at r, A, y and the solver"
    for ctr in range(_ATTEMPTS):
        if np.array_equal(V, derive_vinegar(p, seed_sk, digest, salt, ctr)[0]):
            return (
                f"s differs: its vinegar is that of ctr = {ctr}, and signing ends at ctr = {last}"
            )
    if np.array_equal(s[:, p.v :], run.s[:, p.v :]):
        return "s differs: x matches, so look at V + O x and the packing"
    return "s differs, and so does the vinegar"


def _of_wrong_length(p: Params, secret_key: bytes, message: bytes, answer: bytes) -> str:
    size, public_key = p.signature_bytes, reference.compact_key_gen(p, secret_key)[0]
    problem = f"the signature has {len(answer)} bytes, not {size}"
    if len(answer) < size:
        return problem
    if _verifies(p, public_key, answer[:size], message):
        extra = "the message follows" if answer[size:] == message else "other bytes follow"
        return f"{problem}: {extra} a valid signature, which must come alone"
    if answer[:-size] == message and _verifies(p, public_key, answer[-size:], message):
        return f"{problem}: the message comes before a valid signature, which must come alone"
    return problem


def of_signature(
    p: Params, secret_key: bytes, message: bytes, randomizer: bytes | None, signature: bytes
) -> str | None:
    """Return how a signature differs from the specification's, or None if it does not.

    With no randomizer, any salt will do, and the rest must follow from it.
    """
    if signature and not any(signature):
        return "the signature is all zeros"
    valid = False
    if len(signature) == p.signature_bytes:
        digest, salt = message_digest(p, message), signature[-p.salt_bytes :]
        of_s = _of_s(p, secret_key, digest, signature)
        if not of_s and (not randomizer or salt == derive_salt(p, secret_key, digest, randomizer)):
            return None
        valid = _verifies(p, reference.compact_key_gen(p, secret_key)[0], signature, message)
        parts = ["the signature verifies" if valid else "the signature does not verify"]
        if randomizer:
            parts.append(_of_salt(p, secret_key, digest, randomizer, salt))
        problem = ", ".join([*parts, f"and {of_s or 's is right for that salt'}"])
    else:
        problem = _of_wrong_length(p, secret_key, message, signature)
    if not valid and (other := set_of_signature(p, secret_key, message, signature)):
        return f"the signature is right for {other}, and does not verify as {p.name}"
    return problem
