"""The first questions: which set it follows, and what becomes of the randomness it is given."""

from collections.abc import Callable
from typing import NamedTuple

from mayo.kat.implementations import implementation
from mayo.kat.records import standard_inputs
from mayo.kat.testing.subject import Answer, Subject
from mayo.params import Params
from mayo.primitives.drbg import SEED_BYTES, Drbg
from mayo.registry import AnyParams, scheme_of

Derivation = Callable[[bytes], bytes]
"""From the random bytes in a request to those that the scheme gets."""


def as_given(given: bytes) -> bytes:
    return given


def through_drbg(given: bytes) -> bytes:
    """For a library whose randomness can be set through ``randombytes_init`` alone."""
    return Drbg(given.ljust(SEED_BYTES, b"\0"))(len(given))


def zeros(given: bytes) -> bytes:
    return bytes(len(given))


class Randomness(NamedTuple):
    """None where an operation draws its own, so that no answer is known beforehand."""

    keygen: Derivation | None
    sign: Derivation | None


class OtherSet(NamedTuple):
    """A set that the implementation follows in place of ours, and the answer that shows it."""

    name: str
    evidence: Answer


class Probe:
    """Asks the first questions, on the inputs of NIST's first record, when it is made.

    It judges nothing: the checks do that, on ``answers``, once the randomness is known.
    """

    def __init__(self, subject: Subject, p: Params) -> None:
        self._subject, self._p, self._inputs = subject, p, standard_inputs(p)
        self._ours, self._diagnosis = implementation(p, "numba"), scheme_of(p).tooling("diagnosis")
        self.answers: list[Answer] = []
        self.other_set: OtherSet | None = None
        keygen = self._probe_keygen()
        sign = None if self.other_set else self._probe_sign(keygen)
        if self.other_set is None and not self._done("sign"):
            self._probe_verify()
        self.randomness = Randomness(keygen, sign)

    def _ask(self, operation: str, *inputs: bytes) -> Answer:
        self.answers.append(self._subject.ask(operation, *inputs))
        return self.answers[-1]

    def _done(self, operation: str) -> list[Answer]:
        return [a for a in self.answers if a.operation == operation and a.word == "ok"]

    def _varies(self, operation: str) -> bool:
        return len({tuple(answer.values) for answer in self._done(operation)}) > 1

    def _probe_keygen(self) -> Derivation | None:
        seed = self._inputs.secret_key
        for _ in range(2):  # the second answer shows whether the first was drawn at random
            answer = self._ask("keygen", seed)
            if answer.word != "ok":
                continue
            public_key, secret_key = answer.values
            right = (
                len(secret_key) == len(seed) and self._ours.keygen(secret_key).output == public_key
            )
            if not right and (
                other := self._diagnosis.set_of_public_key(self._p, secret_key, public_key)
            ):
                self.other_set = OtherSet(other, answer)
                return None
            for derive in (as_given, through_drbg):
                if derive(seed) == secret_key:
                    return derive
        return None if self._varies("keygen") else as_given

    def _probe_sign(self, of_keygen: Derivation | None) -> Derivation | None:
        secret_key, message, randomizer = self._inputs
        if not self._done("keygen"):
            of_keygen = None
        for _ in range(2):
            answer = self._ask("sign", *self._inputs)
            if answer.word != "ok":
                continue
            signature = answer.values[0]
            for derive in (as_given, through_drbg):
                if self._ours.sign(secret_key, message, derive(randomizer)).output == signature:
                    return derive
            if self._ours.sign(secret_key, message, zeros(randomizer)).output == signature:
                # The specification allows zeros, but with a generator that can be set, NIST's
                # known answers must be met.
                return of_keygen or zeros
            public_key = self._ours.keygen(secret_key).output
            valid = self._ours.verify(public_key, signature, message).output
            if not valid and (
                other := self._diagnosis.set_of_signature(self._p, secret_key, message, signature)
            ):
                self.other_set = OtherSet(other, answer)
                return None
        return None if self._varies("sign") else of_keygen or as_given

    def _probe_verify(self) -> None:
        """Tell the revision of a verifier that cannot sign, by the signatures that it accepts."""
        if self._ask("verify", *_signed_example(self._p)).word in ("valid", "unsupported"):
            return
        # That answer is a finding already. These only look for its cause.
        for other in self._diagnosis.revisions(self._p):
            answer = self._subject.ask("verify", *_signed_example(other))
            if answer.word == "valid":
                self.other_set = OtherSet(other.name, answer)
                return


def _signed_example(p: AnyParams) -> tuple[bytes, bytes, bytes]:
    """Return the public key, message and signature of NIST's first record."""
    inputs, ours = standard_inputs(p), implementation(p, "numba")
    return ours.keygen(inputs.secret_key).output, inputs.message, ours.sign(*inputs).output
