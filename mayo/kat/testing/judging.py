"""What is wrong with a key pair or a signature that an implementation made."""

from collections.abc import Callable
from functools import partial

from mayo.kat.implementations import implementation
from mayo.kat.records import Inputs
from mayo.kat.testing.probing import Randomness
from mayo.kat.testing.report import Group
from mayo.kat.testing.subject import Answer
from mayo.params import Params
from mayo.registry import scheme_of

# Each of these takes the reference up to a few seconds, so a group gets only its first few.
_DIAGNOSED = 3
_RECOMPUTED_FROM_THEIR_SALT = 8


def _explained(group: Group, problem: str, diagnose: Callable[[], str | None]) -> str:
    if len(group.findings) >= _DIAGNOSED:
        return problem
    return diagnose() or problem


class Judges:
    """Each method returns what is wrong with an "ok" answer in a group of checks, or None."""

    def __init__(self, p: Params, randomness: Randomness) -> None:
        self._p, self._randomness = p, randomness
        self._ours, self._diagnosis = implementation(p, "numba"), scheme_of(p).tooling("diagnosis")
        self._seed_of: dict[bytes, bytes] = {}  # each secret key so far

    def _public_key(self, secret_key: bytes) -> bytes:
        return self._ours.keygen(secret_key).output

    def key_pair(self, group: Group, answer: Answer) -> str | None:
        """The public key must be the secret key's, and the secret key new."""
        (seed,), (public_key, secret_key) = answer.inputs, answer.values
        if len(secret_key) != self._p.secret_key_bytes:
            return f"the secret key has {len(secret_key)} bytes, not {self._p.secret_key_bytes}"
        if self._seed_of.setdefault(secret_key, seed) != seed:
            return "it made this secret key before, from another seed"
        if public_key == self._public_key(secret_key):
            return None
        diagnose = partial(self._diagnosis.of_public_key, self._p, secret_key, public_key)
        return _explained(group, "the public key is not its secret key's", diagnose)

    def known_key_pair(self, answer: Answer) -> str | None:
        """The key pair must be the seed's. This needs randomness that can be set."""
        assert self._randomness.keygen is not None
        seed = self._randomness.keygen(answer.inputs[0])
        public_key, secret_key = answer.values
        if secret_key != seed:
            return "the secret key is not the seed"
        return None if public_key == self._public_key(seed) else "the public key differs"

    def valid_signatures(self, group: Group, answer: Answer) -> str | None:
        """Each signature must verify."""
        secret_key, message, *_ = answer.inputs
        # Where no answer is known, the salt still decides the rest of a signature.
        early = group.passed + len(group.findings) < _RECOMPUTED_FROM_THEIR_SALT
        for signature in answer.values:
            diagnose = partial(
                self._diagnosis.of_signature, self._p, secret_key, message, None, signature
            )
            if not self._ours.verify(self._public_key(secret_key), signature, message).output:
                return _explained(group, "the signature does not verify", diagnose)
            if self._randomness.sign is None and early and (problem := diagnose()):
                return problem
        return None

    def signatures(self, group: Group, answer: Answer) -> str | None:
        """Each signature must be ours or, if its randomness cannot be set, at least valid."""
        if self._randomness.sign is None:
            return self.valid_signatures(group, answer)
        secret_key, message, given, *_ = answer.inputs
        inputs = Inputs(secret_key, message, self._randomness.sign(given))
        ours = self._ours.sign(*inputs).output
        for signature in answer.values:
            if signature != ours:
                diagnose = partial(self._diagnosis.of_signature, self._p, *inputs, signature)
                return _explained(group, "the signature differs", diagnose)
        return None


def judge_verdict(valid: bool, answer: Answer) -> str | None:
    if (answer.word == "valid") == valid:
        return None
    return "it refuses a valid signature" if valid else "it accepts an invalid signature"


def judge_refusal_to_sign(answer: Answer) -> str | None:
    return "it signs with a malformed key" if answer.word == "ok" else None
