"""The checks that an implementation is put through, in groups."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial

from mayo.kat.documents import edge_vectors
from mayo.kat.engines import engine
from mayo.kat.records import Inputs, standard_requests
from mayo.kat.testing.probing import FollowsAnotherSet, Randomness, as_given, probe, through_drbg
from mayo.kat.testing.report import Examination, Finding, Group
from mayo.kat.testing.subject import Answer, Subject
from mayo.kat.vectors import Case, edge_cases
from mayo.params import Params
from mayo.registry import scheme_of

_DIAGNOSED = 3  # in a group; each takes the reference up to a few seconds
_JUDGED_BY_THEIR_SALT = 8
_LONG_MESSAGE = bytes(i % 251 for i in range(2**16 + 1))
_OWN_RANDOMNESS = "its randomness cannot be set"

_KEYS, _KNOWN = "key pairs", "known answers"
_THEIRS, _OURS = "its signatures, our verifier", "our signatures, its verifier"
_RESTARTS, _LENGTHS = "restarts", "message lengths"
_INVALID, _NEAR, _KEY_LENGTHS = "invalid signatures", "near misses", "key lengths"
_GROUPS = (_KEYS, _KNOWN, _THEIRS, _OURS, _RESTARTS, _LENGTHS, _INVALID, _NEAR, _KEY_LENGTHS)

Judge = Callable[[Answer], str | None]  # what is wrong with an answer


@lru_cache(maxsize=1)
def _edge_cases(p: Params) -> list[Case]:
    return list(edge_cases(edge_vectors(p)))


def _verdict(valid: bool | None, answer: Answer) -> str | None:
    if (answer.word == "valid") == valid:
        return None
    return "it refuses a valid signature" if valid else "it accepts an invalid signature"


class Checks:
    randomness: Randomness

    def __init__(self, subject: Subject, p: Params, tick: Callable[[], object]) -> None:
        self.subject, self.p, self.tick = subject, p, tick
        self.ours, self.diagnosis = engine(p, "numba"), scheme_of(p).tooling("diagnosis")
        self.groups = {name: Group(name) for name in _GROUPS}
        self.public_key = lru_cache(maxsize=2)(self.ours.keygen)
        self.secret_keys: set[bytes] = set()

    def record(
        self, name: str, case: str, answer: Answer, judge: Judge, *, may_refuse: bool = False
    ) -> None:
        group, problems = self.groups[name], list(answer.faults)
        if answer.word == "error" and not may_refuse:
            problems.append(f"{answer.operation} failed" + (answer.text and f": {answer.text}"))
        elif answer.word not in ("broken", "unsupported") and (problem := judge(answer)):
            problems.append(problem)
        if problems:
            group.findings.append(Finding(case, "; ".join(problems), answer.request))
        elif answer.word == "unsupported":
            group.skip(answer.text)
        else:
            group.passed += 1
        self.tick()

    def explained(self, name: str, problem: str, why: Callable[[], str | None]) -> str:
        diagnosis = len(self.groups[name].findings) < _DIAGNOSED and why()
        return diagnosis or problem

    def of_key_pair(self, answer: Answer) -> str | None:
        public_key, secret_key = answer.values
        if len(secret_key) != self.p.secret_key_bytes:
            return f"the secret key has {len(secret_key)} bytes, not {self.p.secret_key_bytes}"
        if secret_key in self.secret_keys:
            return "it made this secret key before, from another seed"
        self.secret_keys.add(secret_key)
        if public_key == self.public_key(secret_key):
            return None
        why = partial(self.diagnosis.of_public_key, self.p, secret_key, public_key)
        return self.explained(_KEYS, "the public key is not its secret key's", why)

    def of_known_key(self, seed: bytes, answer: Answer) -> str | None:
        if answer.values[1] != seed:
            return "the secret key is not the seed"
        return None if answer.values[0] == self.public_key(seed) else "the public key differs"

    def keygen(self, case: str, seed: bytes) -> None:
        answer = self.subject.ask("keygen", seed)
        self.record(_KEYS, case, answer, self.of_key_pair)
        if (use := self.randomness.keygen) is None:
            self.groups[_KNOWN].skip(_OWN_RANDOMNESS)
        elif answer.word in ("ok", "unsupported"):
            judge = partial(self.of_known_key, use(seed))
            self.record(_KNOWN, case, answer._replace(faults=()), judge)

    def of_validity(self, name: str, inputs: Inputs, answer: Answer) -> str | None:
        (secret_key, message, _), (signature,) = inputs, answer.values
        # Where no answer is known, the salt still decides the rest of a signature.
        why = partial(self.diagnosis.of_signature, self.p, secret_key, message, None, signature)
        if not self.ours.verify(self.public_key(secret_key), signature, message):
            return self.explained(name, "the signature does not verify", why)
        group = self.groups[name]
        early = group.passed + len(group.findings) < _JUDGED_BY_THEIR_SALT
        return why() if self.randomness.sign is None and early else None

    def of_signature(self, name: str, inputs: Inputs, answer: Answer) -> str | None:
        if (use := self.randomness.sign) is None:
            return self.of_validity(name, inputs, answer)
        inputs, (signature,) = inputs._replace(randomizer=use(inputs.randomizer)), answer.values
        if signature == self.ours.sign(*inputs):
            return None
        why = partial(self.diagnosis.of_signature, self.p, *inputs, signature)
        return self.explained(name, "the signature differs", why)

    def sign(self, name: str, case: str, inputs: Inputs) -> None:
        answer = self.subject.ask("sign", *inputs)
        self.record(name, case, answer, partial(self.of_signature, name, inputs))

    def verify(self, name: str, case: Case) -> None:
        answer = self.subject.ask("verify", case.public_key, case.message, case.signature)
        judge = partial(_verdict, case.valid)
        self.record(name, case.name, answer, judge, may_refuse=not case.valid)

    def signed(self, case: str, inputs: Inputs) -> Case:
        key = self.public_key(inputs.secret_key)
        return Case(0, case, True, key, inputs.message, self.ours.sign(*inputs))

    def standard_record(self, case: str, inputs: Inputs) -> None:
        self.keygen(case, inputs.secret_key)
        answer = self.subject.ask("sign", *inputs)
        self.record(_THEIRS, case, answer, partial(self.of_validity, _THEIRS, inputs))
        if self.randomness.sign is None:
            self.groups[_KNOWN].skip(_OWN_RANDOMNESS)
        elif answer.word in ("ok", "unsupported"):
            judge = partial(self.of_signature, _KNOWN, inputs)
            self.record(_KNOWN, case, answer._replace(faults=()), judge)
        self.verify(_OURS, self.signed(case, inputs))

    @cached_property
    def edge_inputs(self) -> Inputs:
        case = next(x for x in _edge_cases(self.p) if x.secret_key)
        return Inputs(case.secret_key or b"", case.message, bytes(self.p.salt_bytes))

    def restarts(self) -> None:
        if (use := self.randomness.sign) is None:
            self.groups[_RESTARTS].skip(_OWN_RANDOMNESS)
            return
        secret_key, _, randomizer = self.edge_inputs
        named = [(x.name, x.message) for x in _edge_cases(self.p) if x.flag == "Restart"]
        if use is through_drbg:
            search = scheme_of(self.p).tooling("restarts").restarting_messages
            named = [("restart", x) for x in search(self.p, secret_key, use(randomizer))]
        if not named:
            self.groups[_RESTARTS].skip("a restart is too rare to search for")
        elif not any("has a solution" in case for case, _ in named):
            self.groups[_RESTARTS].skip("we know no singular system with a solution to give it")
        for case, message in named:
            self.sign(_RESTARTS, case, Inputs(secret_key, message, randomizer))

    def edges(self) -> None:
        for case in _edge_cases(self.p):
            name = {"NearMiss": _NEAR, "Modified": _INVALID}.get(case.flag, _OURS)
            if case.secret_key and case.randomizer and case.flag != "Restart":
                name = _LENGTHS
                self.sign(name, case.name, Inputs(case.secret_key, case.message, case.randomizer))
            self.verify(name, case)
        case_name = f"message of {len(_LONG_MESSAGE):,} bytes"
        self.sign(_LENGTHS, case_name, inputs := self.edge_inputs._replace(message=_LONG_MESSAGE))
        self.verify(_LENGTHS, self.signed(case_name, inputs))
        if "attached" in self.subject.abilities:
            why = "a signed message does not say where its signature ends, so a wrong length is "
            self.groups[_INVALID].skip(f"{why}only another message")

    def key_lengths(self) -> None:
        if "key-lengths" not in self.subject.abilities:
            self.groups[_KEY_LENGTHS].skip("its interface does not take a key's length")
            return
        good = self.signed("", self.edge_inputs)
        for how, key in _of_other_lengths(good.public_key):
            case = good._replace(name=f"public key {how}", valid=False, public_key=key)
            self.verify(_KEY_LENGTHS, case)
        for how, key in _of_other_lengths(self.edge_inputs.secret_key):
            answer = self.subject.ask("sign", key, *self.edge_inputs[1:])
            self.record(_KEY_LENGTHS, f"secret key {how}", answer, _if_signed, may_refuse=True)

    def run(self, records: int) -> Examination:
        try:
            self.randomness = probe(self.subject, self.p, self.diagnosis)
        except FollowsAnotherSet as other:
            problem = f"the answer is right for {other.name}"
            self.groups[_KNOWN].findings.append(Finding("count = 0", problem, other.answer.request))
            for group in self.groups.values():
                group.skip("it follows another set")
            return Examination(self.p, tuple(self.groups.values()), other.name, ())
        for request in standard_requests(records):
            self.standard_record(f"count = {request.count}", request.inputs(self.p))
        self.restarts()
        self.edges()
        self.key_lengths()
        return Examination(self.p, tuple(self.groups.values()), None, tuple(self.notes()))

    def notes(self) -> Iterator[str]:
        if through_drbg in (self.randomness.keygen, self.randomness.sign):
            yield "Its randomness was set through NIST's generator, so the answers are our own."
        elif self.randomness.sign not in (None, as_given):
            yield "It signs with a zero randomizer, as the specification allows."


def _of_other_lengths(key: bytes) -> list[tuple[str, bytes]]:
    return [("empty", b""), ("one byte short", key[:-1]), ("one byte long", key + b"\0")]


def _if_signed(answer: Answer) -> str | None:
    return "it signs with a malformed key" if answer.word == "ok" else None
