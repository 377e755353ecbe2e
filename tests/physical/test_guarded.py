"""Campaigns find nothing in a guarded core, and find each known fault once its check is gone."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from amaranth import Cat
from small_targets import KEY, MASKED, ZEROS, together

from mayo import Params, hw, physical, reference
from mayo.hw.mayo import script
from mayo.hw.mayo.circuit.guarded.top import GuardedCore
from mayo.hw.sim import instrumented
from mayo.physical import Fault
from mayo.physical.injections import every_fault
from mayo.physical.targets import instrument
from mayo.physical.targets.base import Request
from mayo.physical.verdicts import ARRIVING, LEAVING, UNCHECKED

pytestmark = together
SQUARE = Params(n=10, m=6, o=2, k=3, revision="r3")  # ko = m
WIDE = Params(n=12, m=4, o=3, k=2, revision="r3")  # ko > m
HERE = {"executor": ThreadPoolExecutor(1)}  # another process would build the core without a patch


def hardened(p, **options):
    return hw.Accelerator(p, aes="iterative", protection="hardened", **options)


def every(core, places, **options):
    return physical.exhaustive_campaign(core, places=places, **options, **HERE)


def test_random_faults_get_nothing_from_a_masked_core():
    places = ["vinegar", "seed", "counters", "control", "*"]
    for operation in ("keygen", "sign", "verify"):
        faults = physical.random_faults(
            MASKED, 200, operation=operation, places=places, kinds=["flip", "zero", "skip"]
        )
        result = physical.campaign(MASKED, faults, operation=operation, **HERE)
        assert (result.verdict, result.unchecked) == ("pass", 0)


def test_only_the_message_and_the_last_register_can_be_spoilt():
    hashing = every(MASKED, "engine.intake.keccak.own0_0", kinds="zero")
    sending = every(MASKED, "alarm.beat", kinds="zero")
    assert {each.reason for each in hashing.injections} == {ARRIVING}
    assert {each.reason for each in sending.injections} <= {LEAVING}
    assert hashing.passed
    assert max(each.fault.at for each in hashing.injections) < MASKED.predict("sign") / 20


def test_an_unseeded_core_refuses_a_secret():
    target, packet = instrument(MASKED), MASKED.packets.keygen(KEY)
    with instrumented.start(target.program) as simulator:
        assert simulator.send(packet, 10**4)[0] == bytes([hw.Status.UNSEEDED, 1]) + bytes(6)
    with target.started(Request("keygen", KEY, b"", ZEROS)) as simulator:
        assert simulator.send(packet, 10**4)[0][0] == hw.Status.OK


@pytest.fixture(scope="module")
def running_once():
    """A hardened core that sends the first result, and computes no second one."""

    def run_once(config, job, key):
        steps = script._run(config, job, key, script.FIRST_COPY)
        both = [
            step._replace(recorded_by=script.BOTH_COPIES) if step.job else step for step in steps
        ]
        return [*both, *script._send(job)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(script, "_run_twice", run_once)
        core = hardened(WIDE, operations=("keygen", "sign"))
        core.design.verilog("core")
    return core


KNOWN_FAULTS = {
    "seed in the public key": ("keygen", "engine.intake.keccak.permuting", "bytes of the key"),
    "second solution": ("sign", "engine.solver.candidates", "right signature by an oil vector"),
    "changed salt": ("sign", "engine.intake.salt", UNCHECKED),
    "short public key": ("keygen", "engine.sender.last", UNCHECKED),
}


@pytest.mark.parametrize("name", KNOWN_FAULTS)
def test_without_the_second_run_a_campaign_finds(name, running_once):
    operation, place, reason = KNOWN_FAULTS[name]
    kinds = "zero" if name == "changed salt" else "flip"
    result = every(running_once, place, operation=operation, kinds=kinds)
    outputs = [each.output for each in result.injections if reason in each.reason]
    assert (result.verdict, bool(outputs)) == ("fail", True)
    if name == "seed in the public key":
        assert any(output.startswith(KEY[:16]) for output in outputs)
    if name == "short public key":
        assert min(map(len, outputs)) < WIDE.public_key_bytes


@pytest.mark.full
@pytest.mark.parametrize("name", KNOWN_FAULTS)
def test_with_it_the_same_campaign_passes(name):
    operation, place, _ = KNOWN_FAULTS[name]
    assert every(hardened(WIDE, key_slots=1), place, operation=operation).passed


@pytest.mark.full
def test_a_slot_is_damaged_if_one_guard_alone_can_write_to_it(monkeypatch):
    compare = GuardedCore._compare_guards

    def trusting(self, m):
        compare(self, m)
        first = self._guards[0]
        for vault in self._vaults:
            m.d.comb += [vault.order.eq(first.order), Cat(vault.i).eq(Cat(first.to_vault))]
            m.d.comb += vault.agreed.eq(1)

    assert every(hardened(WIDE, key_slots=1), "guard.step", slot=True).passed
    monkeypatch.setattr(GuardedCore, "_compare_guards", trusting)
    result = every(hardened(WIDE, key_slots=1), "guard.step", slot=True)
    assert (result.verdict, result.counts["damages a slot"] > 0) == ("fail", True)


@pytest.mark.full
def test_a_hit_on_a_stored_key_is_noticed_by_the_request_that_follows():
    core, slot_word = hardened(WIDE, key_slots=1), 4 * script.Page.SLOT.value
    fault = Fault("flip", 100, "vault.share0", slot_word)
    result = physical.inject(core, fault, operation="keygen")
    assert (result.outcome, result.output) == ("detected", reference.compact_key_gen(WIDE, KEY)[0])


@pytest.mark.full
@pytest.mark.parametrize("command", ["load_key", "generate_key", "zeroise", "lock"])
def test_no_fault_in_a_slot_s_own_commands_leaves_a_key_that_was_not_asked_for(command):
    core, new = hardened(WIDE, key_slots=1), bytes(reversed(KEY))
    target, packets = instrument(core), core.packets
    replacing = command.endswith("key")
    struck = getattr(packets, command)(0, new) if replacing else getattr(packets, command)(0)
    signing, request = packets.sign(0, b"", ZEROS), Request("sign", KEY, b"", ZEROS)
    with target.started(request) as simulator:
        simulator.send(packets.load_key(0, KEY), 10**4)
        _, cycles = simulator.send(struck, 10**4)
    with target.started(request) as simulator:
        simulator.send(packets.load_key(0, KEY), 10**4)
        simulator.rehearse([struck, signing], 10**4)
        for fault in every_fault(target, "control", ["flip", "zero", "skip"]):
            if fault.place not in ("alarm.beat", "alarm.full"):  # the response as it leaves
                target.strike(simulator, fault)
                simulator.replay(cycles)
        ways, numbers = simulator.replayed()

    old, wanted = reference.sign(WIDE, reference.expand_sk(WIDE, KEY), b"", ZEROS), ways[0]
    for answer, later in ways:
        succeeded = answer.data[:1] == b"\0" and not answer.aborted
        assert not succeeded or answer == wanted[0]
        assert later.data[8:] in (wanted[1].data[8:], b"", b"" if succeeded else old)
    assert np.count_nonzero(numbers) > 100


@pytest.mark.full
@pytest.mark.parametrize(
    ("p", "request_"),
    [
        (SQUARE, {"operation": "keygen"}),
        (SQUARE, {"operation": "verify"}),
        (SQUARE, {"operation": "verify", "forgery": "zeros"}),
        (SQUARE, {}),
        (WIDE, {"slot": True}),
    ],
    ids=str,
)
def test_no_fault_in_a_hardened_core_s_control_gets_through_in_any_cycle(p, request_):
    result = physical.exhaustive_campaign(hardened(p, key_slots=1), **request_)
    assert result.passed
    assert result.counts["detected"] > 100_000
