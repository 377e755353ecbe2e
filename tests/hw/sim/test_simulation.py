"""Sessions and hooks, which both simulators must serve alike."""

import copy
import pickle
from itertools import accumulate

import pytest
from amaranth import Assert, Print
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_designs import ECHO, TALLY, Echo, send

import mayo
from mayo import hw
from mayo.hw.sim.simulation import SIMULATORS, Simulation
from mayo.hw.verilog.design import Design

either_simulator = pytest.mark.parametrize("simulator", SIMULATORS)


def add(session, number):
    answer = session.exchange(number.to_bytes(8, "little"), expected=4, limit=100)
    return int.from_bytes(answer.packet, "little")


@either_simulator
def test_both_simulators_count_alike_trace_and_end_a_hang(simulator, tmp_path):
    simulation, vcd = Simulation(ECHO, simulator), tmp_path / "a b;$(x).vcd"
    assert send(simulation, bytes(range(20)), vcd) == (bytes(range(20)), {0: 1, 1: 3}, 0)
    waveform = vcd.read_text()
    assert "tdata" in waveform
    with pytest.raises(FileExistsError):
        send(simulation, b"x", vcd)
    with pytest.raises(hw.SimulationHung, match="after 100 cycles"):
        send(simulation, b"\xff", vcd, force=True)
    assert len(vcd.read_text()) > len(waveform)


@either_simulator
def test_only_its_owner_may_read_a_waveform_since_it_shows_keys(simulator, tmp_path):
    vcd = tmp_path / "run.vcd"
    vcd.touch()
    vcd.chmod(0o644)
    send(Simulation(ECHO, simulator), b"a key", vcd, force=True)
    assert vcd.stat().st_mode & 0o777 == 0o600


@either_simulator
@settings(max_examples=8, derandomize=True, deadline=None)
@given(packets=st.lists(st.binary(max_size=40), min_size=1, max_size=6))
def test_a_session_keeps_the_cores_state_and_counts_each_packet(simulator, packets):
    beats = [[x[i : i + 8] for i in range(0, len(x) or 1, 8)] for x in packets]
    totals = accumulate(sum(int.from_bytes(beat, "little") for beat in x) for x in beats)
    with Simulation(TALLY, simulator).session() as session:
        answers = [session.exchange(x, expected=4, limit=10) for x in packets]
    assert answers == [
        ((total % 2**64).to_bytes(8, "little"), {0: len(x), 1: 1}, 2)
        for total, x in zip(totals, beats, strict=True)
    ]


@either_simulator
def test_a_hook_sees_every_cycle_once_and_can_flip_a_bit(simulator):
    seen = []

    def hook(probe):
        if probe.cycle == 3:
            probe["adder.total"] ^= 1 << 70 | 1 << 8
        seen.append((probe.cycle, probe["busy"], probe["adder.total"]))

    with Simulation(TALLY, simulator).session(on_cycle=hook) as session:
        assert [add(session, 5), add(session, 2)] == [5, 263]
    flipped = 2**70 + 256
    totals = [0, 5, 5, flipped + 5, flipped + 5, flipped + 7, flipped + 7, flipped + 7]
    assert seen == list(zip(range(8), [0, 1, 2, 4] * 2, totals, strict=True))


@either_simulator
def test_a_probe_refuses_unknown_names_wide_values_and_use_outside_its_hook(simulator):
    probes = []

    def hook(probe):
        probes.append(probe)
        for name in ("nothing", "no.busy", "", "adder.", "busy\ngo", "é"):
            with pytest.raises(mayo.InvalidValue, match="no signal"):
                probe[name]
        for value in (8, -1):
            with pytest.raises(mayo.InvalidValue, match="busy has 3 bits"):
                probe["busy"] = value

    with Simulation(TALLY, simulator).session(on_cycle=hook) as session:
        assert add(session, 5) == 5
        with pytest.raises(mayo.InvalidValue, match="only while its hook"):
            probes[0]["busy"]


@either_simulator
def test_a_session_takes_nothing_after_a_hang_a_failed_hook_or_its_end(simulator):
    simulation = Simulation(TALLY, simulator)
    with simulation.session() as session:
        with pytest.raises(hw.SimulationHung):
            session.exchange(bytes(80), expected=4, limit=5)
        with pytest.raises(mayo.InvalidValue, match="did not finish"):
            add(session, 1)
    with simulation.session(on_cycle=lambda probe: 1 / 0) as session:
        with pytest.raises(ZeroDivisionError):
            add(session, 1)
        with pytest.raises(mayo.InvalidValue, match="did not finish"):
            add(session, 1)
    with simulation.session() as session:
        assert add(session, 1) == 1
    with pytest.raises(mayo.InvalidValue, match="has ended"):
        add(session, 1)


def test_a_circuit_may_print_and_its_failed_assertion_is_reported():
    class Talker(Echo):
        def elaborate(self, platform):
            m = super().elaborate(platform)
            m.d.sync += [Print("hung"), Assert(self.s_axis.tdata != 7, "not seven")]
            return m

    simulation = Simulation(Design("talker", Talker), "verilator")
    assert send(simulation, b"hello").packet == b"hello"
    with pytest.raises(hw.ToolFailed, match="not seven"):
        send(simulation, b"\x07")


@pytest.mark.parametrize("error", [hw.SimulationHung(1000), mayo.SigningFailed()], ids=repr)
def test_an_error_with_its_own_arguments_can_cross_processes(error):
    error.add_note("from a worker")
    for twin in (pickle.loads(pickle.dumps(error)), copy.copy(error)):
        assert (type(twin), str(twin)) == (type(error), str(error))
        assert twin.__notes__ == ["from a worker"]
