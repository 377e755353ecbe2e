"""Signatures that miss their target t in one or two elements, and hit it in all the others."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from mayo import reference
from mayo.params import Params
from mayo.reference.algebra import GF16, matmul, row_reduce
from mayo.reference.signing import assemble, derive_salt, derive_target, message_digest

# Two equal errors this far apart cancel in a verifier that sums elements, bytes or words by XOR.
_DISTANCES = (1, 2, 4, 8, 16, 32, 64)


def message_for(p: Params, seed_sk: bytes) -> bytes:
    """Return a message whose t starts with a zero byte, where comparing as a C string stops."""

    def starts_with_zero(message: bytes) -> bool:
        digest = message_digest(p, message)
        t, _ = derive_target(p, digest, derive_salt(p, seed_sk, digest, bytes(p.salt_bytes)))
        return not np.asarray(t[:2]).any()

    return next(filter(starts_with_zero, (f"near miss {i}".encode() for i in count())))


def signatures(esk: reference.ExpandedSecretKey, message: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the signature of each near miss.

    Each is the deterministic signature with another x. As A x = y is linear, adding a column of
    A's right inverse X to x changes one element of the signature's image.
    """
    p = esk.params
    run = reference.trace_sign(p, esk, message, bytes(p.salt_bytes))
    V, A, x = run.attempts[-1].V, run.attempts[-1].A, run.attempts[-1].x
    reduced = row_reduce(GF16(np.column_stack([A, GF16.Identity(p.m)])), p.k * p.o)
    X = GF16.Zeros((p.k * p.o, p.m))  # A X is the identity
    X[np.argmax(reduced != 0, axis=1)] = reduced[:, p.k * p.o :]
    # Each of the four bits takes its turn, in the low nibbles and in the high ones.
    errors = GF16(np.diag([1 << i // 2 % 4 for i in range(p.m)]))
    moves = {f"t[{i}]": matmul(X, errors[i]) for i in range(p.m)}
    moves |= {f"t[0] and t[{i}]": X[:, 0] + X[:, i] for i in _DISTANCES if i < p.m}
    for where, move in moves.items():
        yield f"near miss at {where}", assemble(p, esk, V, x + move, run.salt)[1]
