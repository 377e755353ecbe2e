"""What a faulty signature gives away. The judge knows the key, and tries the known attacks."""

import numpy as np

from mayo import reference
from mayo.params import Params
from mayo.physical.targets.base import Released, Request
from mayo.reference.algebra import GF16, Array, one_thread
from mayo.reference.encoding import decode_vec
from mayo.reference.signing import derive_vinegar, message_digest

NO_EFFECT, DETECTED, NO_SIGNATURE = "no effect", "detected", "no signature"
INVALID, ANOTHER, EXPOSES = "invalid signature", "another valid signature", "exposes the oil space"
OUTCOMES = (NO_EFFECT, DETECTED, NO_SIGNATURE, INVALID, ANOTHER, EXPOSES)

_CERTAIN = 6  # checks that must pass, so that chance passes them once in 16^6 tries


class Judge:
    """Compares what a run released with the right signature for the same request."""

    def __init__(self, p: Params, request: Request, right: bytes) -> None:
        self._p, self._request, self._right = p, request, right
        self._esk = reference.expand_sk(p, request.secret_key)
        self._epk = reference.expand_pk(p, reference.compact_key_gen(p, request.secret_key)[0])
        # A vector is some O x if its product with this is zero. One wrong element gives a multiple
        # of a row.
        self._checks = self._esk.O.left_null_space().T
        errors = GF16.elements[1:, None, None] * self._checks if p.v - p.o > _CERTAIN else []
        self._one_error = {bytes(row) for rows in np.asarray(errors, np.uint8) for row in rows}

    def _holds_oil(self, vectors: Array) -> bool:
        """Whether any is O x, but for at most one element."""
        vectors = vectors.reshape(-1, self._p.v)
        weights = np.count_nonzero(np.asarray(vectors), axis=1)
        checks = map(bytes, np.asarray(vectors @ self._checks, np.uint8))
        return any(
            (weight > 0 and not any(x)) or (weight > 1 and x in self._one_error)
            for weight, x in zip(weights, checks, strict=True)
        )

    def _vinegar_parts(self, signature: bytes) -> Array:
        p = self._p
        return decode_vec(signature, p.n * p.k).reshape(p.k, p.n)[:, : p.v]

    @one_thread()
    def _exposure(self, data: bytes) -> str | None:
        p = self._p
        secrets = self._request.secret_key, self._esk.O_bytes
        if any(x[i : i + 8] in data for x in secrets for i in range(0, len(x) - 7, 8)):
            return "it holds bytes of the key"
        whole = (data + self._right[len(data) :])[: p.signature_bytes]
        s, right = self._vinegar_parts(whole), self._vinegar_parts(self._right)
        digest, salt = message_digest(p, self._request.message), whole[-p.salt_bytes :]
        known, _ = derive_vinegar(p, bytes(p.secret_key_bytes), digest, salt, 0)
        guesses = {
            "a vector of it lies in the oil space": s,
            "two of its vectors differ by an oil vector": s[:, None] - s,
            "it differs from the right signature by an oil vector": s[:, None] - right,
            "its vinegar comes from a seed of zero": s - known,
        }
        return next((why for why, vectors in guesses.items() if self._holds_oil(vectors)), None)

    def __call__(self, released: Released) -> tuple[str, str]:
        """Return the outcome, and for an exposure how it comes about."""
        if released.data == self._right:
            return NO_EFFECT, ""
        if released.data and (why := self._exposure(released.data)):
            return EXPOSES, why
        if released.detected or not released.data:
            return DETECTED if released.detected else NO_SIGNATURE, ""
        valid = reference.verify(self._p, self._epk, released.data, self._request.message)
        return ANOTHER if valid else INVALID, ""
