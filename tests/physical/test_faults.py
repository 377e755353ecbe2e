"""Faults, and the judge of what they release."""

from collections import Counter
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy import stats
from small_targets import FIRMWARE, KEY, MASKED, PLAIN, SMALL, ZEROS, together

import mayo
from mayo import hw, physical, reference
from mayo.errors import WrongResult
from mayo.physical import Fault, campaigns
from mayo.physical.injections import Injector
from mayo.physical.targets.base import Released, Request
from mayo.physical.targets.core import InstrumentedCore
from mayo.physical.verdicts import ARRIVING, LEAVING, UNCHECKED, Judge, KeyJudge
from mayo.reference.algebra import GF16
from mayo.reference.encoding import decode_vec, encode_vec
from mayo.reference.signing import derive_vinegar

pytestmark = together
ESK = reference.expand_sk(SMALL, KEY)
MESSAGE = b"a message"
RIGHT = reference.trace_sign(SMALL, ESK, MESSAGE, ZEROS)
GROUPS = ["vinegar", "seed", "counters"]
REQUEST = Request("sign", KEY, MESSAGE, ZEROS)


@cache
def injector(core):
    """A campaign would elaborate its core again."""
    return Injector(core, REQUEST)


def signature_of(V, X):
    V, X = GF16(V), GF16(X)
    return encode_vec(np.hstack([V + X @ ESK.O.T, X]).reshape(-1)) + RIGHT.salt


def test_the_judge_knows_each_attack_and_cries_wolf_at_nothing_else():
    judge = Judge(SMALL, Request("sign", KEY, MESSAGE, ZEROS), RIGHT.signature)
    rng, V = np.random.default_rng(0), RIGHT.attempts[-1].V
    X, fresh = rng.integers(1, 16, (3, 2)), rng.integers(0, 16, (3, 10))
    nearly = V + GF16(np.eye(3, 10, dtype=int))
    known = derive_vinegar(SMALL, ZEROS, RIGHT.digest, RIGHT.salt, 0)[0]
    for data, cause in {
        signature_of(fresh * [[0], [1], [1]], X): "lies in the oil space",
        signature_of(fresh[[0, 0, 2]], X): "two of its vectors",
        signature_of(V, X): "from the right signature",
        signature_of(nearly, X): "from the right signature",
        signature_of(known, X): "seed of zero",
        RIGHT.signature[:-24] + KEY: "bytes of the key",
    }.items():
        outcome, reason = judge(Released(data))
        assert (outcome, cause in reason) == ("exposes the oil space", True)

    flipped = bytes([RIGHT.signature[0] ^ 1]) + RIGHT.signature[1:]
    other = reference.sign(SMALL, ESK, MESSAGE, KEY)
    for released, outcome in {
        Released(RIGHT.signature): "no effect",
        Released(flipped): "invalid signature",
        Released(signature_of(fresh, X)): "invalid signature",
        Released(other): "another valid signature",
        Released(None): "no signature",
        Released(RIGHT.signature, detected=True): "detected",
        Released(None, detected=True, afterwards=other): "damages a slot",
        Released(RIGHT.signature[:9]): "invalid signature",
    }.items():
        assert judge(released) == (outcome, "")


def test_one_skipped_instruction_gives_a_valid_signature_inside_the_oil_space():
    """The vinegar is never drawn, and round 3's linear term still makes the system solvable."""
    result = physical.inject(PLAIN, Fault("skip", 10), message=MESSAGE)
    s = decode_vec(result.signature, SMALL.n * SMALL.k).reshape(SMALL.k, SMALL.n)
    assert s.view(np.ndarray).any()
    assert np.array_equal(s[:, : SMALL.v], s[:, SMALL.v :] @ ESK.O.T)
    public_key = mayo.PublicKey.from_bytes(SMALL, reference.compact_key_gen(SMALL, KEY)[0])
    public_key.verify(result.signature, MESSAGE)
    assert result.outcome == "exposes the oil space"
    skips = [Fault("skip", at) for at in range(200)]  # the masked core draws its vinegar in these
    assert {each.outcome for each in injector(MASKED).inject(skips)} == {"no effect", "detected"}


def test_a_flip_strikes_its_own_bit_at_its_own_cycle():
    cycles = PLAIN.predict("sign", message_bytes=len(MESSAGE))
    early, late = (
        physical.inject(PLAIN, Fault("flip", at, "engine.intake.salt", bit=9), message=MESSAGE)
        for at in (cycles - 50, cycles - 1)
    )
    difference = bytes(a ^ b for a, b in zip(early.signature, RIGHT.signature, strict=True))
    assert difference[-24:] == b"\0\2" + bytes(22)
    assert (early.outcome, late.outcome) == ("invalid signature", "no effect")


def test_faults_in_the_vinegar_break_the_plain_core():
    result = physical.campaign(PLAIN, physical.random_faults(PLAIN, 100, places=GROUPS))
    assert result.counts["exposes the oil space"] > 5
    assert (result.verdict, result.unchecked) == ("fail", 0)  # it has no checks to get past


def test_a_campaign_whose_faults_do_nothing_is_inconclusive():
    before_the_salt = [Fault("flip", 0, "engine.intake.salt", bit=bit) for bit in range(12)]
    result = physical.campaign(PLAIN, before_the_salt)
    assert result.counts["no effect"] == 12
    assert (result.verdict, result.passed) == ("inconclusive", False)
    assert "inconclusive" in result.tables()[0].caption


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [
        ({}, "inconclusive"),
        ({"no effect": 1_000, "detected": 9}, "inconclusive"),
        ({"detected": 5, "no signature": 5}, "pass"),
        ({"exposes the oil space": 1}, "fail"),
        ({"detected": 10, "damages a slot": 1}, "fail"),
        ({"detected": 10, "accepts a forgery": 1}, "fail"),
    ],
)
def test_a_pass_needs_ten_faults_with_an_effect(counts, verdict):
    outcomes = Counter(counts).elements()
    injections = [physical.Injection(Fault("skip", 0), outcome, "", None) for outcome in outcomes]
    result = physical.Campaign("a target", tuple(injections))
    assert result.verdict == result.to_dict()["verdict"] == verdict
    if result.passed:
        bound = stats.binomtest(0, 10, alternative="less").proportion_ci(0.95).high
        assert f"under {bound:.0%} of" in result.reason


@pytest.mark.parametrize(
    ("reason", "verdict"),
    [("", "pass"), (ARRIVING, "pass"), (LEAVING, "pass"), (UNCHECKED, "fail")],
)
def test_a_wrong_result_fails_a_protected_core_unless_it_could_not_have_told(reason, verdict):
    unlisted = {("detected", ""): 10, ("invalid signature", reason): 1}
    result = physical.Campaign("a core", (), unlisted=unlisted, exhaustive=True)
    assert (result.verdict, result.counts["invalid signature"]) == (verdict, 1)
    assert "random sample" not in result.reason


def test_no_fault_is_judged_on_a_target_that_signs_wrongly_without_one():
    with pytest.raises(WrongResult, match="without a fault"):
        Judge(SMALL, Request("sign", KEY, MESSAGE, ZEROS), bytes(SMALL.signature_bytes))


def test_a_worker_with_another_circuit_does_not_answer_for_this_one(monkeypatch):
    class Elsewhere(Executor):
        def submit(self, function, *arguments):
            monkeypatch.setattr(InstrumentedCore, "digest", "of another circuit")
            future = Future()
            future.set_result(function(*arguments))
            return future

    with pytest.raises(mayo.MayoError, match="another circuit"):
        physical.campaign(PLAIN, [Fault("skip", 11)], executor=Elsewhere())


def test_a_masked_core_refuses_a_zero_vinegar_in_both_shares_and_then_works_on():
    core, packet = injector(MASKED).target, MASKED.packets.sign(KEY, MESSAGE, ZEROS)
    at = (core.phases(REQUEST) == "keystream").argmax()
    with core.started(REQUEST) as simulator:
        for name, words in core.groups()["vinegar"]:
            for word in words:
                core.strike(simulator, Fault("zero", at, name, word))
        assert simulator.send(packet, 10**5)[0] == bytes([8, 2]) + bytes(6)
        assert simulator.send(packet, 10**5)[0][8:] == RIGHT.signature


def test_each_group_of_places_reaches_into_every_unit_that_it_names():
    for core, shares in [(PLAIN, 1), (MASKED, 2)]:
        groups = {
            name: " ".join(place for place, _ in group)
            for name, group in injector(core).target.groups().items()
        }
        assert groups["vinegar"].count("vectors") == shares
        assert groups["seed"].count("intake.seed") == shares
        assert groups["seed"].count("keccak") >= 25 * shares
        for part in ("ctr", "loops.flow", "counters", "intake.number", "fetch", "keccak.step"):
            assert part in groups["counters"]


def test_a_fault_in_one_column_s_accumulator_strikes_that_column_alone():
    """The columns are instances of one module. Column i gathers the vector s_i."""
    phases = injector(PLAIN).target.phases(REQUEST)
    at = int(np.flatnonzero(phases == "signature")[-1])  # in the last piece
    right = decode_vec(RIGHT.signature, SMALL.n * SMALL.k).reshape(SMALL.k, SMALL.n)
    for column in (0, 2):
        place = f"engine.share0.alus.column{column}.acc"
        faults = [Fault("flip", at + later, place) for later in range(6)]
        changed = set()
        for injection in injector(PLAIN).inject(faults):
            s = decode_vec(injection.signature, right.size).reshape(right.shape)
            changed.update(np.flatnonzero(np.asarray(s != right).any(axis=1)))
        assert changed == {column}


@pytest.mark.parametrize("core", [PLAIN, MASKED], ids=["plain", "masked"])
def test_a_replay_that_ends_in_a_known_state_gives_what_a_whole_run_from_reset_does(core):
    target, rng = injector(core).target, np.random.default_rng(0)
    (packet,), cycles = target._packets(REQUEST), target.samples(REQUEST)
    places = [name for name, _ in target.groups()["control"]]
    faults = [Fault("flip", rng.integers(cycles - 3), str(rng.choice(places))) for _ in range(25)]
    faults += [Fault("flip", at, "engine.intake.salt") for at in (20, 300)]
    expected = []
    for fault, later in product(faults, range(3)):
        with target.started(REQUEST) as simulator:
            target.strike(simulator, replace(fault, at=fault.at + later))
            expected.append(simulator.send(packet, 8 * cycles)[0])
    with target.started(REQUEST) as simulator:
        simulator.rehearse([packet], 8 * cycles)
        for fault in faults:
            target.strike(simulator, fault)
            simulator.replay(3)
        ways, numbers = simulator.replayed()
    assert [ways[number][0].data for number in numbers] == expected
    assert len(set(expected)) > 1


def test_an_exhaustive_campaign_counts_what_a_list_of_its_faults_would_give():
    options = {"operation": "keygen", "executor": ThreadPoolExecutor(1)}
    flips = physical.every_flip(PLAIN, operation="keygen", places="engine.intake.number")
    listed = physical.campaign(PLAIN, flips, **options)
    counted = physical.exhaustive_campaign(
        PLAIN, places="engine.intake.number", kinds="flip", **options
    )
    assert counted.counts == listed.counts
    assert counted.injections
    assert set(counted.injections) <= set(listed.injections)


def test_key_generation_is_judged_by_the_public_key_that_it_releases():
    public_key = reference.compact_key_gen(SMALL, KEY)[0]
    request = REQUEST._replace(operation="keygen")
    judge = KeyJudge(SMALL, request, public_key)
    for secret in (KEY, ESK.O_bytes):
        assert judge(Released(secret[:8] + public_key[8:]))[0] == "exposes the oil space"
    with pytest.raises(WrongResult, match="without a fault"):
        KeyJudge(SMALL, request, public_key[::-1])

    times = 0, PLAIN.predict("keygen") // 2
    faults = [Fault("flip", at, "engine.intake.public_seed", bit=1) for at in times]
    early, later = physical.campaign(PLAIN, faults, operation="keygen", jobs=1).injections
    assert (early.outcome, early.output) == ("no effect", public_key)
    assert (later.outcome, later.output[0]) == ("invalid signature", public_key[0] ^ 2)


@pytest.mark.full
def test_a_fault_in_a_slot_is_found_by_the_request_that_follows():
    core = hw.Accelerator(SMALL, aes="iterative", key_slots=1)
    faults = [Fault("flip", 300, place) for place in ("keys.seed0", "engine.intake.salt")]
    result = physical.campaign(core, faults, slot=True, jobs=1)
    assert [each.outcome for each in result.injections] == ["damages a slot", "invalid signature"]
    assert result.verdict == "fail"


def test_skips_and_flips_reach_the_firmware():
    faults = physical.random_faults(FIRMWARE, 60, places=["registers", "stack"], kinds="flip")
    for chosen in (faults, physical.random_faults(FIRMWARE, 60, kinds="skip")):
        counts = physical.campaign(FIRMWARE, chosen).counts
        assert min(counts["no effect"], counts["exposes the oil space"]) > 0


def test_a_campaign_resumes_from_its_journal_which_holds_no_key(tmp_path, monkeypatch):
    faults, journal = physical.random_faults(PLAIN, 20), tmp_path / "journal"
    first = physical.campaign(PLAIN, faults, journal=journal)
    monkeypatch.setattr(campaigns, "_run", None)
    assert physical.campaign(PLAIN, faults, journal=journal) == first
    assert KEY.hex() not in journal.read_text()
    assert journal.stat().st_mode & 0o777 == 0o600  # its faulty signatures can expose the key
    assert len(first.to_csv().splitlines()) == 21
    with pytest.raises(mayo.InvalidValue, match="another grid"):
        physical.campaign(PLAIN, faults, journal=journal, message=bytes(31) + b"!")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda: Fault("glitch", 0), "flip, zero, skip"),
        (lambda: Fault("flip", 0), "name of a place"),
        (lambda: Fault("skip", 0, "engine.ctr"), "has no place"),
        (lambda: Fault("skip", 10**6), "cycle must be at most"),
        (lambda: Fault("zero", 0, "engine.intake.sead"), "did you mean 'engine.intake.seed'"),
        (lambda: Fault("flip", 0, "engine.ctr", bit=8), "at most 7"),
        (lambda: Fault("zero", 0, "engine.share0.scalars.vectors", word=99), "the word of"),
    ],
)
def test_an_impossible_fault_is_refused(fault, message):
    with pytest.raises(mayo.InvalidValue, match=message):
        physical.inject(PLAIN, fault())
