"""Placing and routing for the ECP5."""

import pytest
from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from commandline import run_mayo
from tiny_designs import SUMMER, TALLY

from mayo import InvalidValue, Params, analysis, hw
from mayo.hw.flow import nextpnr, routing
from mayo.hw.flow.design import Design
from mayo.hw.flow.synthesis import synthesize

pytestmark = pytest.mark.xdist_group("nextpnr")

TOY = Params(n=15, m=6, o=2, k=3, revision="r3")
SMALLEST = "LFE5U-25F"


class Multipliers(wiring.Component):
    """One more than the smallest device has."""

    i: In(18)
    o: Out(18)

    def elaborate(self, platform):
        m, value = Module(), self.i
        for _ in range(29):
            product = Signal(18)
            m.d.sync += product.eq(value * self.i)
            value = product
        m.d.comb += self.o.eq(value)
        return m


def test_a_small_block_goes_to_a_bitstream_and_is_cached(monkeypatch):
    routed = routing.route(TALLY, {"adder": "the adder"}, device="lfe5u-25f")
    assert (routed.device, routed.grade, routed.seed) == (SMALLEST, 8, 1)
    assert routed.usage["flip-flops"] == (64 + 3, 24_288)  # the sum's top 8 bits go nowhere
    assert 64 <= routed.luts < 200
    assert 1000 / (routed.logic_ns + routed.wires_ns) == pytest.approx(routed.fmax_mhz, rel=0.03)
    assert min(routed.logic_ns, routed.wires_ns) > 0
    # The preamble and the device's ID code, from Lattice's configuration guide.
    assert bytes.fromhex("ffffbdb3") in routed.bitstream[:100]
    assert bytes.fromhex("41111043") in routed.bitstream[:100]

    monkeypatch.delattr(nextpnr, "run")
    assert routing.route(TALLY, {"adder": "the adder"}, device=SMALLEST) == routed


class Lane(wiring.Component):
    """Flip-flops with the name of Keccak's last lane, and a LUT for each."""

    i: In(32)
    o: Out(32)

    def elaborate(self, platform):
        m, lane24 = Module(), Signal(32)
        m.submodules.keccak = keccak = Module()
        keccak.d.sync += lane24.eq(lane24.rotate_left(1) ^ self.i & lane24.rotate_left(7))
        m.d.comb += self.o.eq(lane24)
        return m


@pytest.mark.full
def test_spacers_are_placed_but_are_not_in_the_routed_design(monkeypatch, tmp_path):
    luts, run = [], nextpnr.run

    def counting(*arguments, **options):
        luts.append((used := run(*arguments, **options))["TRELLIS_COMB"][0])
        return used

    monkeypatch.setattr(nextpnr, "run", counting)
    monkeypatch.setattr(routing, "SCRIPT", f"# {tmp_path.parent.name}{routing.SCRIPT}")  # no cache
    routed = routing.route(Design("a lane", Lane), {}, device=SMALLEST)
    assert luts == [routed.luts, routed.luts + 48, routed.luts]


def test_a_design_that_does_not_fit_is_refused_with_the_resource():
    with pytest.raises(InvalidValue, match=f"{SMALLEST}: it needs 29 multipliers of its 28"):
        routing.route(Design("multipliers", Multipliers), {}, device=SMALLEST)


def test_synthesis_for_the_ecp5_counts_its_own_primitives():
    result = synthesize(SUMMER, {"store": "the store"}, "ecp5")
    assert (result.target, result.blocks["the store"].brams) == ("ecp5", 1)  # 512 x 36, twice
    assert result.blocks["control"].ffs == 64
    assert result.logic_delay_ns > 1


@pytest.mark.parametrize(
    "choice", [{"device": "XC7A35T"}, {"device": None}, {"grade": 9}, {"seed": -1}], ids=str
)
def test_a_bad_choice_is_refused_at_once(choice):
    with pytest.raises((InvalidValue, TypeError), match=next(iter(choice))):
        hw.Accelerator(TOY).route(**choice)


def test_a_sweep_refuses_a_device_that_it_cannot_use():
    for choices in ({"device": SMALLEST}, {"method": "routed", "device": "XC7A35T"}):
        with pytest.raises(InvalidValue, match="device"):
            analysis.sweep(TOY, **choices)


@pytest.mark.full
def test_a_toy_core_is_routed_by_the_command_and_by_a_sweep(tmp_path):
    flags = "--set", TOY.name, "--preset", "compact", "--only", "verify", "--device", SMALLEST
    report = run_mayo("hw", "route", *flags, "-o", tmp_path / "core.bit", "--json").json
    assert report["fmax_mhz"] > 75
    assert (tmp_path / "core.bit").stat().st_size > 100_000
    (point,) = run_mayo("hw", "sweep", *flags, "--method", "routed", "--json").json["points"]
    assert (point["clock_mhz"], point["luts"]) == (report["fmax_mhz"], report["luts"])
    shown = run_mayo("hw", "sweep", *flags, "--method", "routed", "--operation", "verify").out
    assert "verify microseconds against LUTs" in " ".join(shown.split())
