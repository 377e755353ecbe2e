"""What a faulty run gives away. The judge knows the key, and tries the known attacks."""

import numpy as np

from mayo import reference
from mayo.errors import WrongResult
from mayo.params import Params
from mayo.physical.targets.base import Released, Request
from mayo.reference.algebra import GF16, Array, matmul
from mayo.reference.encoding import decode_vec
from mayo.reference.signing import derive_vinegar, message_digest

NO_EFFECT, DETECTED, NO_SIGNATURE = "no effect", "detected", "no signature"
INVALID, ANOTHER, EXPOSES = "invalid signature", "another valid signature", "exposes the oil space"
DAMAGES, ACCEPTS = "damages a slot", "accepts a forgery"
OUTCOMES = (NO_EFFECT, DETECTED, NO_SIGNATURE, INVALID, ANOTHER, EXPOSES, DAMAGES, ACCEPTS)
HARMLESS = (NO_EFFECT, DETECTED, NO_SIGNATURE)
WRONG = (INVALID, ANOTHER)  # something else than the right result has been released

# Why a guarded core has released a wrong result. It cannot tell the first two from a host's doing.
ARRIVING = "it struck before the message had been hashed"
LEAVING = "it struck the response as it left"
UNCHECKED = "the core's checks have missed it"

# A vector with one wrong element is recognised only if more parity checks than these are there,
# so that chance passes them at most once in 16^6 tries.
_CERTAIN_CHECKS = 6
_KEY_PIECE_BYTES = 8  # of the key in a row, which no output holds by chance


def _holds_key(data: bytes, *secrets: bytes) -> bool:
    for secret in secrets:
        starts = range(0, len(secret) - _KEY_PIECE_BYTES + 1, _KEY_PIECE_BYTES)
        if any(secret[start : start + _KEY_PIECE_BYTES] in data for start in starts):
            return True
    return False


def _plain_outcome(released: Released, right: bytes) -> str | None:
    """Return the outcome of a run that exposes nothing, or None if it has released wrong data."""
    if released.afterwards is not None:
        return DAMAGES
    if released.data and released.data != right:
        return None
    if released.detected:
        return DETECTED
    return NO_EFFECT if released.data else NO_SIGNATURE


class Judge:
    """Compares what a run released with ``right``, which the target signs without a fault."""

    def __init__(self, p: Params, request: Request, right: bytes) -> None:
        self._p, self._request, self._right = p, request, right
        self._esk = reference.expand_sk(p, request.secret_key)
        public_key, _ = reference.compact_key_gen(p, request.secret_key)
        self._epk = reference.expand_pk(p, public_key)
        if not self._is_valid(right):
            raise WrongResult("the target signs wrongly without a fault, so no fault can be judged")
        # A vector is some O x if its product with these parity checks, its syndrome, is zero. If
        # one element is wrong, the syndrome is a multiple of one of their rows.
        self._parity_checks = self._esk.O.left_null_space().T
        self._syndromes_of_one_error: set[bytes] = set()
        if p.v - p.o > _CERTAIN_CHECKS:
            for error in GF16.elements[1:]:
                self._syndromes_of_one_error.update(_rows(error * self._parity_checks))

    def _is_valid(self, signature: bytes) -> bool:
        return reference.verify(self._p, self._epk, signature, self._request.message)

    def _holds_oil(self, vectors: Array) -> bool:
        """Return whether any vector is some O x other than zero, but for at most one element."""
        vectors = vectors.reshape(-1, self._p.v)
        weights = np.count_nonzero(np.asarray(vectors), axis=1)
        syndromes = _rows(matmul(vectors, self._parity_checks))
        for weight, syndrome in zip(weights, syndromes, strict=True):
            if weight > 0 and not any(syndrome):
                return True
            if weight > 1 and syndrome in self._syndromes_of_one_error:
                return True
        return False

    def _vinegar_parts(self, signature: bytes) -> Array:
        """Return v_i + O x_i for each of a signature's k vectors."""
        p = self._p
        return decode_vec(signature, p.n * p.k).reshape(p.k, p.n)[:, : p.v]

    def _exposure(self, data: bytes) -> str | None:
        """Return how some released bytes give away the oil space, or None if no attack works."""
        p = self._p
        if _holds_key(data, self._request.secret_key, self._esk.O_bytes):
            return "it holds bytes of the key"
        # The right signature fills up one that was cut short.
        signature = (data + self._right[len(data) :])[: p.signature_bytes]
        s, right = self._vinegar_parts(signature), self._vinegar_parts(self._right)
        digest, salt = message_digest(p, self._request.message), signature[-p.salt_bytes :]
        known_vinegar, _ = derive_vinegar(p, bytes(p.secret_key_bytes), digest, salt, 0)
        attacks = {
            "a vector of it lies in the oil space": s,
            "two of its vectors differ by an oil vector": s[:, None] - s,
            "it differs from the right signature by an oil vector": s[:, None] - right,
            "its vinegar comes from a seed of zero": s - known_vinegar,
        }
        return next((how for how, vectors in attacks.items() if self._holds_oil(vectors)), None)

    def __call__(self, released: Released) -> tuple[str, str]:
        """Return the outcome, and for an exposure how it comes about."""
        for data in (released.data, released.afterwards):
            if data and not self._right.startswith(data) and (how := self._exposure(data)):
                return EXPOSES, how
        if outcome := _plain_outcome(released, self._right):
            return outcome, ""
        assert released.data
        return ANOTHER if self._is_valid(released.data) else INVALID, ""


class KeyJudge:
    """Compares what key generation released with ``right``. A wrong key counts as invalid."""

    def __init__(self, p: Params, request: Request, right: bytes) -> None:
        if right != reference.compact_key_gen(p, request.secret_key)[0]:
            raise WrongResult("the target's key is wrong without a fault, so none can be judged")
        self._right = right
        self._secrets = request.secret_key, reference.expand_sk(p, request.secret_key).O_bytes

    def __call__(self, released: Released) -> tuple[str, str]:
        """Return the outcome, and for an exposure how it comes about."""
        for data in (released.data, released.afterwards):
            if data and _holds_key(data, *self._secrets):
                return EXPOSES, "it holds bytes of the key"
        return _plain_outcome(released, self._right) or INVALID, ""


def judge_verdict(released: Released) -> tuple[str, str]:
    """Return the outcome of verifying a forgery. Any other refusal is as good as the right one."""
    if released.accepted:
        return ACCEPTS, ""
    if released.afterwards is not None:
        return DAMAGES, ""
    if released.detected:
        return DETECTED, ""
    return NO_EFFECT if released.data else NO_SIGNATURE, ""


def _rows(matrix: Array) -> list[bytes]:
    return [bytes(row) for row in np.asarray(matrix, np.uint8)]
