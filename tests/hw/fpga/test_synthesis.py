"""Yosys on tiny designs, and what decides its results."""

import json

import pytest
from amaranth import Cat, ClockSignal, Instance, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from tiny_designs import SUMMER

import mayo
from mayo.hw.fpga import synthesis
from mayo.hw.fpga.targets import XC7
from mayo.hw.verilog.design import Design


class Chain(wiring.Component):
    """Memories of 32, 64, 128 and 256 bits in a row, each reading into the next one's address."""

    i: In(10)
    o: Out(1)

    def elaborate(self, platform):
        m, held = Module(), Signal(10)
        bit = held[9]
        for bits in (5, 6, 7, 8):
            address, bit = [bit, *held[1:bits]], Signal()
            pins = {f"i_A{i}": x for i, x in enumerate(address)}
            if bits == 8:
                pins = {"i_A": Cat(address)}
            m.submodules += Instance(
                f"RAM{2**bits}X1S", o_O=bit, i_D=held[0], i_WE=held[8], i_WCLK=ClockSignal(), **pins
            )
        m.d.sync += [held.eq(self.i), self.o.eq(bit)]
        return m


CHAIN = Design("chain", Chain)


def test_synthesis_counts_by_block_and_times_carry_chains():
    result = synthesis.synthesize(SUMMER, {"store": "memory"})
    assert (result.blocks["memory"].brams, result.blocks["control"].brams) == (1, 0)
    assert (result.blocks["control"].ffs, result.dsps) == (64, 0)
    assert result.blocks["control"].luts >= 64
    # Sixteen CARRY4 in a row, at about 0.11 ns each, and a block RAM's 2.45 ns.
    assert 2 < result.logic_delay_ns < 4
    assert "without routing" in result._repr_html_()


def test_paths_through_single_port_memories_are_timed():
    result = synthesis.synthesize(CHAIN, {})
    assert (result.luts, result.untimed) == (1 + 1 + 2 + 4, ())
    # From Yosys's library: the first memory's clock to its output, then A0 to the output of a
    # RAM64X1D and of two RAM128X1D, and a MUXF8.
    assert result.logic_delay_ns == pytest.approx(1.153 + 0.642 + 2 * 1.010 + 0.104)
    assert "not timed" not in result.caption


class Decade(wiring.Component):
    """A counter that resets itself, which synthesis does through its flip-flops' reset pins."""

    o: Out(4)

    def elaborate(self, platform):
        m = Module()
        m.d.sync += self.o.eq(self.o + 1)
        with m.If(self.o == 9):
            m.d.sync += self.o.eq(0)
        return m


@pytest.mark.parametrize("target", synthesis.TARGETS)
def test_a_synchronous_reset_ends_a_path(target):
    result = synthesis.synthesize(Design("decade", Decade), {}, target)
    assert (result.ffs, result.untimed) == (4, ())
    assert 0 < result.logic_delay_ns < 2


def test_what_stays_untimed_is_in_the_result_its_caption_and_its_json(monkeypatch):
    monkeypatch.setitem(XC7.files, "timed.v", XC7.files["timed.v"].replace("RAM128X1S", "OTHER"))
    result = synthesis.synthesize(CHAIN, {})
    assert result.untimed == ("RAM128X1S",)
    assert "RAM128X1S are not timed" in result.caption
    assert "RAM128X1S are not timed" in result._repr_html_()
    assert json.loads(json.dumps(result.to_dict()))["untimed"] == ["RAM128X1S"]


@pytest.mark.parametrize("target", ["xc8", "asic", "", "__init__", "..tools", None])
def test_an_unknown_target_is_refused(target):
    with pytest.raises(mayo.InvalidValue, match=r"must be one of .*xc7"):
        synthesis.synthesize(SUMMER, {}, target)
