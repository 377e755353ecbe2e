"""The requests that an implementation is put through, in groups."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from mayo.kat.edge import edge_vectors
from mayo.kat.implementations import implementation
from mayo.kat.records import Inputs, standard_requests
from mayo.kat.testing.judging import Judges, judge_refusal_to_sign, judge_verdict
from mayo.kat.testing.probing import OtherSet, Probe, through_drbg, zeros
from mayo.kat.testing.protocol import OFFSET_BYTES
from mayo.kat.testing.report import Examination, Finding
from mayo.kat.testing.scoring import Scores
from mayo.kat.testing.subject import Answer, Subject
from mayo.kat.vectors import Case, edge_cases
from mayo.params import Params
from mayo.registry import scheme_of

KEY_PAIRS = "key pairs"
KNOWN_ANSWERS = "known answers"
ITS_SIGNATURES = "its signatures, our verifier"
OUR_SIGNATURES = "our signatures, its verifier"
RESTARTS = "restarts"
MESSAGE_LENGTHS = "message lengths"
INVALID = "invalid signatures"
NEAR_MISSES = "near misses"
KEY_LENGTHS = "key lengths"
OVERLAPS = "overlapping buffers"
START_AND_ENDING = "start and ending"
GROUPS = (
    KEY_PAIRS,
    KNOWN_ANSWERS,
    ITS_SIGNATURES,
    OUR_SIGNATURES,
    RESTARTS,
    MESSAGE_LENGTHS,
    INVALID,
    NEAR_MISSES,
    KEY_LENGTHS,
    OVERLAPS,
    START_AND_ENDING,
)

_LONG_MESSAGE_BYTES = 2**16 + 1
_OWN_RANDOMNESS = "its randomness cannot be set"


@lru_cache(maxsize=1)
def _edge_cases(p: Params) -> list[Case]:
    return list(edge_cases(edge_vectors(p)))


def _message_of(length: int) -> bytes:
    """Return a message whose period is prime, so that a copy from a wrong place shows."""
    return bytes(i % 251 for i in range(length))


def _of_other_lengths(key: bytes) -> dict[str, bytes]:
    return {"empty": b"", "one byte short": key[:-1], "one byte long": key + b"\0"}


class Checks:
    """One test of a subject that has been started. Making it asks the first questions."""

    def __init__(self, subject: Subject, p: Params, on_answer: Callable[[], object]) -> None:
        self._subject, self._p, self._ours = subject, p, implementation(p, "numba")
        self._scores = Scores(GROUPS, on_answer)
        self._groups = self._scores.groups
        self._probe = Probe(subject, p)
        self._randomness = self._probe.randomness
        self._judges = Judges(p, self._randomness)

    def run(self, records: int) -> Examination:
        """Ask everything else, with this many of NIST's records, and let the subject end."""
        if other_set := self._probe.other_set:
            return self._of_another_set(other_set)
        self._first_answers()
        for request in standard_requests(records):
            self._standard_record(f"count = {request.count}", request.inputs(self._p))
        self._restarts()
        self._edge_vectors()
        self._key_lengths()
        self._overlaps()
        self._scores.settle_unsupported()
        self._start_and_ending()
        return Examination(self._p, tuple(self._groups.values()), None, tuple(self._notes()))

    def _of_another_set(self, other: OtherSet) -> Examination:
        problem = f"the answer is right for {other.name}"
        finding = Finding("count = 0", problem, other.evidence.request)
        self._groups[KNOWN_ANSWERS].findings.append(finding)
        for name in GROUPS:
            if name != START_AND_ENDING:
                self._groups[name].skip("it follows another set")
        self._start_and_ending()
        return Examination(self._p, tuple(self._groups.values()), other.name, ())

    def _score_key_pair(self, case: str, answer: Answer) -> None:
        judge = partial(self._judges.key_pair, self._groups[KEY_PAIRS])
        self._scores.add(KEY_PAIRS, case, answer, judge)
        if self._randomness.keygen is None:
            self._groups[KNOWN_ANSWERS].skip(_OWN_RANDOMNESS)
        elif answer.word in ("ok", "unsupported", "skipped"):
            answer = answer._replace(faults=())  # they have been counted
            self._scores.add(KNOWN_ANSWERS, case, answer, self._judges.known_key_pair)

    def _score_signature(self, case: str, answer: Answer) -> None:
        judge = partial(self._judges.valid_signatures, self._groups[ITS_SIGNATURES])
        self._scores.add(ITS_SIGNATURES, case, answer, judge)
        if self._randomness.sign is None:
            self._groups[KNOWN_ANSWERS].skip(_OWN_RANDOMNESS)
        elif answer.word in ("ok", "unsupported", "skipped"):
            judge = partial(self._judges.signatures, self._groups[KNOWN_ANSWERS])
            self._scores.add(KNOWN_ANSWERS, case, answer._replace(faults=()), judge)

    def _sign(self, name: str, case: str, inputs: Inputs, offset: int | None = None) -> None:
        answer = self._ask("sign", inputs, offset)
        self._scores.add(name, case, answer, partial(self._judges.signatures, self._groups[name]))

    def _verify(self, name: str, case: Case, offset: int | None = None) -> None:
        answer = self._ask("verify", (case.public_key, case.message, case.signature), offset)
        lengths = len(case.public_key), len(case.signature)
        self._scores.add(
            name,
            case.name,
            answer,
            partial(judge_verdict, bool(case.valid)),
            may_fail=not case.valid,
            malformed=lengths != (self._p.public_key_bytes, self._p.signature_bytes),
        )

    def _ask(self, operation: str, inputs: tuple[bytes, ...], offset: int | None) -> Answer:
        """With an offset, ask for the operation in place, with m that far into sm."""
        if offset is None:
            return self._subject.ask(operation, *inputs)
        return self._subject.ask(f"{operation}-in-place", *inputs, offset.to_bytes(OFFSET_BYTES))

    def _signed_by_us(self, case: str, inputs: Inputs) -> Case:
        public_key = self._ours.keygen(inputs.secret_key).output
        return Case(0, case, True, public_key, inputs.message, self._ours.sign(*inputs).output)

    def _edge_inputs(self, message: bytes) -> Inputs:
        """Return the secret key of the edge vectors, a message and a zero randomizer."""
        secret_key = next(case.secret_key for case in _edge_cases(self._p) if case.secret_key)
        return Inputs(secret_key, message, bytes(self._p.salt_bytes))

    def _first_answers(self) -> None:
        asked = set()
        for answer in self._probe.answers:
            case = f"its {'second' if answer.operation in asked else 'first'} {answer.operation}"
            asked.add(answer.operation)
            if answer.operation == "keygen":
                self._score_key_pair(case, answer)
            elif answer.operation == "sign":
                self._score_signature(case, answer)
            else:
                self._scores.add(OUR_SIGNATURES, case, answer, partial(judge_verdict, True))

    def _standard_record(self, case: str, inputs: Inputs) -> None:
        self._score_key_pair(case, self._subject.ask("keygen", inputs.secret_key))
        self._score_signature(case, self._subject.ask("sign", *inputs))
        self._verify(OUR_SIGNATURES, self._signed_by_us(case, inputs))

    def _restarts(self) -> None:
        group = self._groups[RESTARTS]
        if self._randomness.sign is None:
            group.skip(_OWN_RANDOMNESS)
            return
        if self._randomness.sign is through_drbg:
            secret_key, _, randomizer = self._edge_inputs(b"")
            search = scheme_of(self._p).tooling("restarts").restarting_messages
            messages = search(self._p, secret_key, through_drbg(randomizer))
            cases = [("restart", message) for message in messages]
        else:
            restarting = (case for case in _edge_cases(self._p) if case.flag == "Restart")
            cases = [(case.name, case.message) for case in restarting]
        if not cases:
            group.skip("a restart is too rare to search for")
        elif not any("has a solution" in name for name, _ in cases):
            group.skip("we know no singular system with a solution to give it")
        for name, message in cases:
            self._sign(RESTARTS, name, self._edge_inputs(message))

    def _edge_vectors(self) -> None:
        for case in _edge_cases(self._p):
            name = {"NearMiss": NEAR_MISSES, "Modified": INVALID}.get(case.flag, OUR_SIGNATURES)
            if case.secret_key and case.randomizer and case.flag != "Restart":
                name = MESSAGE_LENGTHS
                self._sign(name, case.name, Inputs(case.secret_key, case.message, case.randomizer))
            self._verify(name, case)
        long_case = f"message of {_LONG_MESSAGE_BYTES:,} bytes"
        inputs = self._edge_inputs(_message_of(_LONG_MESSAGE_BYTES))
        self._sign(MESSAGE_LENGTHS, long_case, inputs)
        self._verify(MESSAGE_LENGTHS, self._signed_by_us(long_case, inputs))
        if "attached" in self._subject.abilities:
            self._groups[INVALID].skip(
                "a signed message does not say where its signature ends, so a wrong length is "
                "only another message"
            )

    def _key_lengths(self) -> None:
        if "key-lengths" not in self._subject.abilities:
            self._groups[KEY_LENGTHS].skip("its interface does not take a key's length")
            return
        inputs = self._edge_inputs(b"key lengths")
        valid = self._signed_by_us("", inputs)
        for how, key in _of_other_lengths(valid.public_key).items():
            case = valid._replace(name=f"public key {how}", valid=False, public_key=key)
            self._verify(KEY_LENGTHS, case)
        for how, key in _of_other_lengths(inputs.secret_key).items():
            self._scores.add(
                KEY_LENGTHS,
                f"secret key {how}",
                self._subject.ask("sign", *inputs._replace(secret_key=key)),
                judge_refusal_to_sign,
                may_fail=True,
                malformed=True,
            )

    def _overlaps(self) -> None:
        if "in-place" not in self._subject.abilities:
            self._groups[OVERLAPS].skip("its interface does not sign or open in place")
            return
        size = self._p.signature_bytes
        layouts = {
            0: "m and sm are one buffer",
            size // 2: "m starts within the signature in sm",
            size: "m is where it stands in sm",
        }
        # Only a message longer than the signature overlaps its own copy.
        for length in (size // 4, 3 * size):
            inputs = self._edge_inputs(_message_of(length))
            for offset, layout in layouts.items():
                where = f"{length:,} bytes where {layout}"
                self._sign(OVERLAPS, f"signing {where}", inputs, offset)
                valid = self._signed_by_us(f"opening {where}", inputs)
                self._verify(OVERLAPS, valid, offset)
                changed = valid._replace(valid=False, message=inputs.message[::-1])
                self._verify(OVERLAPS, changed, offset)

    def _start_and_ending(self) -> None:
        group = self._groups[START_AND_ENDING]
        for case, faults, request in [
            ("its start", self._subject.start_faults, self._subject.hello),
            ("its ending", self._subject.finish(), ""),
        ]:
            if faults is None:
                group.skip("it did not outlive its last request")
            elif faults:
                group.findings.append(Finding(case, "; ".join(dict.fromkeys(faults)), request))
            else:
                group.passed += 1

    def _notes(self) -> Iterator[str]:
        if through_drbg in self._randomness:
            yield "Its randomness was set through NIST's generator, so the answers are our own."
        elif self._randomness.sign is zeros:
            yield "It signs with a zero randomizer, as the specification allows."
