"""The tools, the caches and the simulators, on circuits small enough to check by eye."""

import os
import subprocess
import sys

import pytest
from amaranth import Module, Signal
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out

import mayo
from mayo import hw
from mayo.hw.flow import tools, yosys
from mayo.hw.flow.design import Design, cached
from mayo.hw.flow.simulation import Simulation
from mayo.hw.lib.axis import AXI_STREAM


class Echo(wiring.Component):
    """Returns each beat a cycle later, unless its first byte is 0xff: then it never answers."""

    s_axis: In(AXI_STREAM)
    m_axis: Out(AXI_STREAM)
    phase: Out(1)

    def elaborate(self, platform):
        m, s, o = Module(), self.s_axis, self.m_axis
        m.d.comb += [s.tready.eq(1), self.phase.eq(o.tvalid)]
        m.d.sync += [o.tdata.eq(s.tdata), o.tkeep.eq(s.tkeep), o.tlast.eq(s.tlast)]
        m.d.sync += o.tvalid.eq(s.tvalid & (s.tdata[:8] != 0xFF))
        return m


class Summer(wiring.Component):
    """A 64-bit accumulator, and a submodule with 512 words of 64 bits."""

    s_axis: In(AXI_STREAM)
    m_axis: Out(AXI_STREAM)

    def elaborate(self, platform):
        m, total = Module(), Signal(64)
        m.d.sync += total.eq(total + self.s_axis.tdata)
        m.submodules.store = store = Module()
        store.submodules.words = words = memory.Memory(shape=64, depth=512, init=[])
        writer, reader = words.write_port(), words.read_port()
        store.d.comb += [writer.addr.eq(total), writer.data.eq(total), writer.en.eq(1)]
        store.d.comb += [reader.addr.eq(self.s_axis.tdata), self.m_axis.tdata.eq(reader.data)]
        return m


ECHO = Design("echo", "echo 1", Echo)


def send(simulation, packet, vcd=None, force=False):
    return simulation.exchange(packet, expected=4, limit=100, vcd=vcd, force=force)


@pytest.mark.parametrize("simulator", ["verilator", "amaranth"])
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


@pytest.fixture
def offline(tmp_path, monkeypatch):
    monkeypatch.setenv("MAYO_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("MAYO_CONDA_CHANNEL", (tmp_path / "no-channel").as_uri())
    monkeypatch.setenv("PATH", str(tmp_path))


def test_without_verilator_amaranth_serves_with_a_notice_unless_verilator_was_named(
    offline, capsys
):
    assert send(Simulation(ECHO, None), b"hello").packet == b"hello"
    notices = capsys.readouterr().err
    assert "installing conda-forge's" in notices
    assert "Amaranth's own simulator" in notices
    with pytest.raises(mayo.BackendUnavailable, match="verilator could not be installed"):
        send(Simulation(ECHO, "verilator"), b"hello")


@pytest.mark.parametrize(("version", "usable"), [("0.23", False), ("0.61+21", True)])
def test_a_tool_on_path_is_used_if_it_is_recent_enough(offline, tmp_path, version, usable):
    (tmp_path / "yosys").write_text(f"#!/bin/sh\necho Yosys {version}\n")
    (tmp_path / "yosys").chmod(0o755)
    if usable:
        assert tools.find("yosys") == tools.Tool(tmp_path / "yosys", "0.61", installed_by_us=False)
    else:
        with pytest.raises(mayo.BackendUnavailable):
            tools.find("yosys")


def test_a_product_is_made_once_and_a_failed_one_is_not_kept(offline):
    made = []

    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("kind", 1, fail)
    folders = [cached("kind", inputs, made.append) for inputs in (1, 1, 2)]
    assert len(made) == 2
    assert folders[0] == folders[1] != folders[2]
    assert os.listdir(folders[0]) == []


def test_synthesis_counts_by_block_and_times_carry_chains():
    result = yosys.synthesize(Design("summer", "summer 1", Summer), {"store": "memory"})
    assert (result.blocks["memory"].brams, result.blocks["control"].brams) == (1, 0)
    assert (result.blocks["control"].ffs, result.dsps) == (64, 0)
    assert result.blocks["control"].luts >= 64
    # Sixteen CARRY4 in a row, at about 0.11 ns each, and a block RAM's 2.45 ns.
    assert 2 < result.logic_delay_ns < 4
    assert "without routing" in result._repr_html_()


def test_formulas_need_no_amaranth_and_circuits_say_how_to_get_it():
    program = """
import sys
sys.modules["amaranth"] = None
import mayo
from mayo import hw
core = hw.Accelerator(mayo.Params.named("mayo1-r1"))
assert core.predict("sign") > 0 and core.memory_bits("sign")
try:
    core.verilog()
except mayo.BackendUnavailable as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert 'pip install "mayo-toolkit[hw]"' in done.stdout, done.stderr
