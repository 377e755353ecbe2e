"""The host's side of a core for several sets. test_several_sets.py simulates such cores."""

import itertools
import pickle
from dataclasses import replace
from unittest import mock

import pytest
from commandline import run_mayo
from hypothesis import given
from hypothesis import strategies as st

from mayo import InvalidValue, Params, hw, meds
from mayo.analysis.papers.stored import jobs
from mayo.hw.host import bind, reports
from mayo.hw.host.device import Device
from mayo.hw.host.side_ports import key_inputs
from mayo.hw.soc import secure_boot

SHORT = Params(n=9, m=6, o=2, k=3, revision="r3")
LONG = Params(n=7, m=4, o=2, k=2, revision="r2", level=5)
ABSENT = Params(n=12, m=6, o=2, k=3, revision="r3")
CORE = hw.Accelerator([SHORT, LONG], key_slots=3, side_port=True)
NAMES = f"{SHORT.name},{LONG.name}"
MEDS = meds.Params(q=13, n=4, s=2, t=4, w=1)
KEY = bytes(range(24))


def many(count):
    return [Params(n=9 + extra, m=6, o=2, k=3, revision="r3") for extra in range(count)]


def test_any_iterable_gives_the_sets_in_their_order_and_a_repeated_one_counts_once():
    for sets in ([LONG, SHORT], (LONG, SHORT, LONG), iter([LONG, LONG, SHORT])):
        assert hw.Accelerator(sets).sets == (LONG, SHORT)
    assert len(hw.Accelerator(many(16) * 2).sets) == 16


def test_a_list_of_one_set_is_that_set_s_own_core():
    listed, own = (hw.Accelerator(sets, key_slots=2) for sets in ([SHORT, SHORT], SHORT))
    assert listed.blueprint.config == own.blueprint.config
    assert (listed.params, listed.predict("sign")) == (SHORT, own.for_set(SHORT).predict("sign"))
    assert listed.packets.load_key(1, KEY) == b"\4\1" + bytes(6) + KEY


@pytest.mark.parametrize(
    ("sets", "error", "cause"),
    [
        ([], InvalidValue, "1 to 16 parameter sets, not none"),
        (many(17), InvalidValue, "1 to 16 parameter sets, not more"),
        (itertools.cycle(many(17)), InvalidValue, "not more"),
        ([SHORT, MEDS], TypeError, "must hold mayo.Params"),
        (MEDS, TypeError, "takes a mayo.Params or a list"),
        (["mayo1-r3"], TypeError, r"see mayo\.Params\.named"),
        (None, TypeError, "not None"),
        ([SHORT, Params.named("mayo1-r1")], InvalidValue, "one encoding"),
    ],
    ids=range(8),
)
def test_a_bad_list_is_refused_with_its_cause(sets, error, cause):
    with pytest.raises(error, match=cause):
        hw.Accelerator(sets)


@given(st.integers(1, 16), st.integers(1, 16), st.data())
def test_the_second_byte_is_the_set_s_place_above_any_slot(count, slots, data):
    sets = many(count)
    place, slot = data.draw(st.integers(0, count - 1)), data.draw(st.integers(0, slots - 1))
    packets = hw.Accelerator(sets, key_slots=slots).for_set(sets[place]).packets
    assert packets.keygen(KEY)[:2] == bytes([1, place])
    assert packets.sign(KEY, b"", KEY)[:2] == bytes([2, place])
    assert packets.sign(slot, b"", KEY)[:2] == bytes([6, 16 * place + slot])
    assert packets.lock(slot)[:2] == bytes([11, 16 * place + slot])
    with pytest.raises(InvalidValue, match="the key slot"):  # which would name the next set
        packets.lock(16 + slot)


def test_an_operand_must_have_the_length_of_the_chosen_set():
    assert len(CORE.packets.for_set(LONG).keygen(bytes(40))) == 48
    with pytest.raises(InvalidValue, match="40 bytes"):
        CORE.for_set(LONG).keygen(KEY)


def test_whatever_needs_a_set_says_so_and_builds_nothing():
    device = Device(CORE.blueprint, mock.Mock(spec=[]))
    for call in [
        lambda: CORE.params,
        lambda: CORE.keygen(KEY),
        lambda: CORE.sign(KEY, b"", KEY),
        lambda: CORE.verify(b"", b"", b""),
        lambda: CORE.sign_digest(KEY, bytes(32), KEY),
        lambda: CORE.verify_digest(b"", b"", bytes(32)),
        lambda: CORE.predict("sign"),
        lambda: CORE.memory_bits("sign"),
        lambda: CORE.check(),
        lambda: CORE.energy(liberty=[]),
        lambda: CORE.packets.keygen(KEY),
        lambda: hw.mean_signing_cycles(CORE),
        lambda: device.sign(0, b"", KEY),
        lambda: device.side_load(0, KEY),
    ]:
        with pytest.raises(InvalidValue, match=rf"{SHORT.name}, {LONG.name}: .* for_set\(p\)"):
            call()
    assert CORE.packets.zeroise(2) == b"\7\2" + bytes(6)  # a slot of any set


def test_only_a_set_of_the_core_can_be_chosen():
    for owner in CORE, CORE.packets, Device(CORE.blueprint, mock.Mock()):
        with pytest.raises(InvalidValue, match=f"not for {ABSENT.name}"):
            owner.for_set(ABSENT)
        for no_set in SHORT.name, MEDS, None:
            with pytest.raises(TypeError, match=r"must be a mayo\.Params"):
                owner.for_set(no_set)
    with pytest.raises(TypeError, match="give the whole core"):
        secure_boot(CORE.for_set(SHORT))


def test_each_set_has_its_own_cycles_and_memory_even_after_pickling():
    short, long = (pickle.loads(pickle.dumps(CORE.for_set(p))) for p in CORE.sets)
    assert (short.params, long.params, long.core.sets) == (SHORT, LONG, CORE.sets)
    assert short.predict("sign", from_slot=True) != long.predict("sign", from_slot=True)
    assert [view.memory_bits("verify")["P3"] for view in (short, long)] == [3 * 4 * 6, 3 * 4 * 4]
    assert hw.mean_signing_cycles(long) > long.predict("sign")


@pytest.mark.parametrize("protection", ["none", "masked"])
def test_a_short_key_lies_in_the_low_bytes_of_each_share_on_the_side_port(protection):
    core = hw.Accelerator([LONG, SHORT], key_slots=3, side_port=True, protection=protection)
    inputs = key_inputs(core.blueprint, SHORT, 2, KEY, lock=True, rng=lambda n: b"\xff" * n)
    shares = [bytes(255 - byte for byte in KEY), b"\xff" * 24] if protection == "masked" else [KEY]
    key = int.from_bytes(b"".join(share + bytes(16) for share in shares), "little")
    assert inputs == {"side_key": key, "side_slot": 2, "side_lock": 1, "side_set": 1}


def test_the_meds_core_has_the_same_interface():
    other = replace(MEDS, t=5)
    core, key = hw.MedsAccelerator([MEDS, other]), bytes(other.secret_key_bytes)
    view = core.for_set(other)
    assert (view.params, view.predict("sign")) == (other, core.predict(other, "sign"))
    assert view.packets.sign(key, b"", bytes(32)) == core.packets.sign(other, key, b"", bytes(32))
    assert core.packets.for_set(other).sign(key, b"", bytes(32))[:2] == b"\2\1"
    for call, cause in [
        (lambda: view.keygen(bytes(32)), "no key generation"),
        (lambda: view.sign_digest(key, bytes(32), bytes(32)), "no operation 'sign_digest'"),
        (lambda: view.memory_bits("sign"), "no formula"),
    ]:
        with pytest.raises(InvalidValue, match=cause):
            call()


def test_a_command_takes_several_sets_with_commas_or_by_repeating_the_flag():
    spellings = [NAMES], [f"{SHORT.name}, {LONG.name}"], [SHORT.name, "--set", NAMES]
    first, *others = (run_mayo("hw", "latency", "--json", "--set", *x).json for x in spellings)
    assert others == [first, first]
    assert (first["set"], first["options"]["sets"]) == (SHORT.name, NAMES.split(","))
    core, text = hw.Accelerator([SHORT, LONG]), run_mayo("hw", "latency", "--set", NAMES).out
    for p in core.sets:
        cycles = core.for_set(p).predict("sign")
        assert first["operations_by_set"][p.name]["sign"]["cycles"] == cycles
        assert f"{cycles:,}" in text.partition(f"{p.name}: ")[2]
    assert "operations_by_set" not in run_mayo("hw", "latency", "--json", "--set", LONG.name).json


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--set mayo1-r3,meds13220", "cannot serve two schemes"),
        ("--set mayo1-r3,mayo1-r1", "one encoding"),
        ("--set mayo1-r3,", "unknown"),
        ("--set mayo1-r3,mayo3", "which revision"),
        ("--set mayo1-r3,mayo2-r3 --n 9", "either --set or"),
    ],
)
def test_a_command_refuses_a_bad_list(flags, cause):
    outcome = run_mayo("hw", "rtl", *flags.split())
    assert (outcome.status, outcome.out, cause in outcome.err) == (2, "", True), outcome.err


def test_a_route_s_report_has_every_set_s_times_and_leads_back_to_its_core():
    route = mock.Mock(fmax_mhz=100.0, **{"to_dict.return_value": {}})
    report = reports.routed(bind([LONG, SHORT], alus=2), route)
    core = hw.Accelerator([LONG, SHORT], alus=2)
    for p in core.sets:
        signing = report["operations_by_set"][p.name]["sign"]
        assert signing["microseconds"] == core.for_set(p).predict("sign") / 100
    (design,) = jobs.of_report("hw route", report).designs()
    assert design.build.__self__.config == core.blueprint.config
