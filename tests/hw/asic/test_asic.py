"""The ASIC target, on a library whose figures are round enough to work with by hand."""

import numpy as np
import pytest
from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from commandline import run_mayo
from round_cells import CELLS, HEAD, LATE_SRAM, SETUP, SRAM, energy
from tiny_designs import TALLY

from mayo import InvalidValue, Params, analysis, hw
from mayo.hw import asic, tools
from mayo.hw.asic import activity, mapping, power, reading, timing
from mayo.hw.asic.netlist import Netlist, PlacedGate, Register
from mayo.hw.fpga import synthesis
from mayo.hw.lib.axis import AXI_STREAM
from mayo.hw.lib.memories import ram
from mayo.hw.verilog.design import Design

TOY = Params(n=15, m=6, o=2, k=3, revision="r3")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    (folder / "cells.lib").write_text(CELLS)
    (folder / "sram.lib").write_text(SRAM)
    return folder / "cells.lib", folder / "sram.lib"


@pytest.fixture
def save(tmp_path):
    def save(text):
        (tmp_path / "saved.lib").write_text(text)
        return tmp_path / "saved.lib"

    return save


class Parity(wiring.Component):
    """Five flip-flops and three XORs."""

    i: In(4)
    o: Out(1)

    def elaborate(self, platform):
        m, held, parity = Module(), Signal(4, reset_less=True), Signal(reset_less=True)
        m.d.sync += [held.eq(self.i), parity.eq(held.xor())]
        m.d.comb += self.o.eq(parity)
        return m


class Store(wiring.Component):
    """A beat writes its upper 40 bits at byte 0, and is answered with the word at byte 1."""

    s_axis: In(AXI_STREAM)
    m_axis: Out(AXI_STREAM)

    def elaborate(self, platform):
        m, s, o = Module(), self.s_axis, self.m_axis
        m.submodules.store = store = Module()
        words = ram(store, "words", 40, 48)
        writer = words.write_port()
        reader = words.read_port(transparent_for=[writer])
        m.d.comb += [writer.addr.eq(s.tdata), writer.data.eq(s.tdata[24:]), writer.en.eq(s.tvalid)]
        m.d.comb += [reader.addr.eq(s.tdata[8:]), reader.en.eq(s.tvalid)]
        reading = Signal()
        m.d.sync += [o.tdata.eq(reader.data), reading.eq(s.tvalid), o.tvalid.eq(reading)]
        m.d.comb += [s.tready.eq(1), o.tkeep.eq(0x1F), o.tlast.eq(1)]
        return m


PARITY, STORE = Design("parity", Parity), Design("store", Store)


def test_area_and_period_are_the_sums_of_the_library_s_figures(files):
    result = asic.synthesize(PARITY, {}, files)
    buffers = (result.area_um2 - 5 * 20 - 3 * 10) / 3  # ABC is free to put one after the last XOR
    assert (buffers, result.flip_flops) in [(0, 5), (1, 5)]
    assert result.gate_equivalents == round(result.area_um2 / 4)
    assert result.period_ns == pytest.approx(0.5 + 2 * 0.3 + buffers * 0.1 + 0.25, abs=0.002)


def test_without_a_library_transistors_are_counted_and_it_says_so():
    result = asic.synthesize(PARITY, {})
    assert (result.gate_equivalents, result.area_um2, result.period_ns) == (
        round((5 * 24 + 3 * 10) / 4),
        None,
        None,
    )
    assert "That library is our own" in result.caption


def test_a_ram_is_tiled_with_macros_and_the_path_through_them_is_timed(files):
    result = asic.synthesize(STORE, {"store": "the store"}, files[0].parent)
    assert [(x.block, x.macro, x.count) for x in result.memories] == [("the store", "sram", 3 * 2)]
    assert result.sram_um2 == result.blocks["the store"].sram_um2 == 6 * 900
    assert 3 + 0.25 < result.period_ns < 5


def test_without_macros_a_ram_is_left_out_and_it_says_so(files):
    result = asic.synthesize(STORE, {}, files[0])
    assert "1,920 bits are left out" in result.caption
    assert result.period_ns < 3


def test_the_tiles_behave_as_the_ram_did(files):
    netlist = mapping.mapped(STORE, {}, reading.read(files)).netlist
    gates, words = activity.Simulator(netlist), {}
    for n, (written, read) in enumerate([(x, x) for x in range(48)] + [(7, x) for x in range(48)]):
        words[written] = (n * 0x9E3779B97F4A7C15 % 2**40).to_bytes(5, "little")
        packet = bytes([written, read, 0]) + words[written]
        run = gates.exchange(packet, expected=1, limit=9, progress=False)
        assert (run.packet, run.accesses.sum()) == (words[read], 4)


def test_energy_is_the_library_s_figure_for_each_event(files):
    library = reading.read(files)
    netlist = mapping.mapped(PARITY, {}, library).netlist
    toggles = np.zeros(netlist.net_count)
    *first, last = sorted(netlist.registers, key=lambda x: x.pins["q"] == netlist.ports["o"])
    toggles[last.pins["d"]], toggles[first[0].pins["q"]] = 10, 100
    run = activity.Activity(b"", 1000, toggles, toggles[:0])
    # A toggle costs C V^2 / 2 and the mean of two edges; a clock cycle C V^2 and both edges.
    model = power.Model(netlist, library)
    assert model.nanojoules(run) == pytest.approx(
        {
            "logic": (10 * (0.005 * 2 + 2) + 100 * (0.002 * 2 + 6)) / 1000,
            "flip-flop clocks": 5 * (0.25 * 4 + 6),
            "SRAM": 0,
            "leakage": 5e-6 * 1000 * model.period_ns,
        }
    )


@pytest.mark.parametrize("next_state", ["D", "!D"])
def test_the_gates_compute_what_the_circuit_does_and_their_toggles_are_counted(save, next_state):
    library = asic.load_library(save(CELLS.replace('"D"', f'"{next_state}"')))
    netlist = mapping.mapped(TALLY, {}, library).netlist
    packet = b"".join(x.to_bytes(8, "little") for x in (1, 1, 1, 1, 1, 2**63))
    run = activity.Simulator(netlist).exchange(packet, expected=1, limit=99, progress=False)
    assert (run.packet, run.cycles) == ((2**63 + 5).to_bytes(8, "little"), 7)
    assert run.toggles[netlist.ports["m_axis_tdata"]].tolist() == [5, 2, 1, *[0] * 60, 1]


def loop(library, gate_name, stages):
    """Return a flip-flop whose output goes through gates of one input, and back to its input."""
    cell = next(gate for gate in library.gates if gate.name == gate_name)
    gates = [PlacedGate("", cell, [net], net + 1) for net in range(2, 2 + stages)]
    flip_flop = Register("", library.flip_flop, {"d": [2 + stages], "q": [2]}, 1)
    return Netlist(3 + stages, gates[::-1], [flip_flop], {}, [0, 1])


def test_timing_follows_each_edge_with_its_slew_and_its_load(save):
    head = """lu_table_template (t) { variable_1 : input_net_transition; index_1 ("0, 1");
        variable_2 : total_output_net_capacitance; index_2 ("0, 0.001"); }"""
    sloped = """cell (sloped) { area : 9; pin (A) { direction : input; capacitance : 0.002; }
        pin (Y) { direction : output; function : "!A";
        timing () { related_pin : A; timing_sense : negative_unate;
            cell_rise (t) { values ("1, 2", "3, 4"); }
            rise_transition (t) { values ("0, 1", "0, 1"); }
            cell_fall (t) { values ("0, 0", "1, 1"); } fall_transition (scalar) { values ("0.5"); }
        } } }"""
    fall = 'fall_constraint (scalar) { values ("7"); } rise_constraint'
    text = CELLS.replace(HEAD, HEAD + head + sloped)
    periods = [
        timing.analyse(loop(library, "sloped", 2), library).period_ns
        for library in (
            asic.load_library(save(each)) for each in (text, text.replace("rise_constraint", fall))
        )
    ]
    # A rise takes 1 + 2 slew + 1000 load and leaves a slew of 1000 load. A fall takes its slew.
    fall_then_rise, rise_then_fall = 0.1 + (1 + 2 * 0.5 + 5), (1 + 2 * 0.1 + 2) + 2
    assert periods == pytest.approx([0.5 + fall_then_rise + 0.25, 0.5 + rise_then_fall + 7])


def test_no_period_is_shorter_than_a_cell_allows(save):
    library = asic.load_library(save(CELLS.replace("pin (CK) {", "pin (CK) { min_period : 4;")))
    assert timing.analyse(loop(library, "inv", 1), library).period_ns == 4


def test_a_toggle_costs_the_energy_of_the_inputs_that_it_reaches(save):
    text = CELLS.replace("capacitance : 0.002;", "capacitance : 0.002;" + energy(6, 8))
    library = asic.load_library(save(text.replace(SETUP, SETUP + energy(10, 30))))
    model = power.Model(loop(library, "inv", 1), library)
    costs = [
        model.nanojoules(activity.Activity(b"", 0, toggles, np.zeros(0)))["logic"]
        for toggles in 1000 * np.eye(4)[2:]
    ]
    assert costs == pytest.approx([6 + 0.002 * 2 + 7, 2 + 0.005 * 2 + 20])


def test_a_word_that_follows_the_falling_edge_has_half_a_period(files, save):
    liberty = [files[0], save(LATE_SRAM)]
    result = asic.synthesize(STORE, {}, liberty)
    assert [(kind.macro, kind.count) for kind in result.memories] == [("late_sram", 6)]
    assert 2 * (3 + 0.25) < result.period_ns < 2 * 5

    meter = asic.energy_meter(STORE, {}, liberty)
    meter.run("one word", bytes(8), expected=1, limit=9, progress=False)
    measured = meter.energy()
    idle = 6 * (3 + 2 + 2 * 0.5 * 4) * measured.cycles["one word"]
    assert measured.nanojoules["one word"]["SRAM"] == pytest.approx((idle + 4 * 17) / 1000)


def test_figures_that_the_files_lack_are_named_and_never_shown_as_zero(save):
    liberty = save(CELLS.replace("cell_leakage_power : 1000;", "").replace(SETUP, ""))
    result = asic.synthesize(STORE, {}, liberty)
    assert result.to_dict()["missing"] == {"setup time": ["dff"]}
    assert "The files give no setup time for dff." in str(result.tables()[0])

    meter = asic.energy_meter(STORE, {}, liberty)
    meter.run("one word", bytes(8), expected=1, limit=9, progress=False)
    measured = meter.energy()
    assert list(measured.nanojoules["one word"]) == ["logic", "flip-flop clocks"]
    assert {"dff", "nand"} <= set(measured.missing["leakage"])
    assert measured.missing["macro"] == ["the RAMs of control"]
    assert dict(measured.tables()[0].rows)["leakage"] == "unknown"


def test_a_small_figure_is_shown_with_enough_places():
    measured = asic.Energy({"sign": {"logic": 25.0, "leakage": 0.04}}, {"sign": 9}, 1.0, "small")
    shown = dict(measured.tables()[0].rows)
    assert (shown["leakage"], shown["total"]) == ("0.00004", "0.02504")


def test_the_result_names_what_was_excluded_or_found_no_use(files, save):
    slow = save(SRAM.replace("(sram)", "(slow)").replace('"3"', '"4"'))
    result = asic.synthesize(PARITY, {}, [*files, slow], exclude_cells="x*")
    assert result.to_dict()["passed_over"] == {
        "excluded": ["xor"],
        "over 10% slower than the fastest macro": ["slow"],
        "no RAM is smallest in this macro": ["sram"],
    }
    assert "Passed over (excluded): xor." in result._repr_html_()
    assert result.area_um2 > 5 * 20 + 3 * 10 + 3


@pytest.mark.full
@pytest.mark.xdist_group("asic core")
def test_a_core_s_gates_give_the_reference_s_bytes_in_the_formulas_cycles(files):
    flags = "--set", TOY.name, "--preset", "compact", "--target", "asic", "--energy", "--json"
    report = run_mayo("hw", "synth", *flags, "--liberty", *files).json
    core = hw.Accelerator(TOY, preset="compact")
    assert (report["method"], report["energy"]["method"]) == ("synthesised", "modelled")
    for operation in ("keygen", "verify"):
        assert report["energy"]["cycles"][operation] == core.predict(operation)
    assert sum(x["area_um2"] for x in report["blocks"].values()) == report["area_um2"]
    assert min(report["energy"]["nanojoules"]["sign"].values()) > 0


@pytest.mark.full
def test_the_energy_of_a_masked_core_is_of_the_chosen_set_with_its_ports_driven(files):
    small = Params(n=5, m=4, o=2, k=2, revision="r3")
    core = hw.Accelerator([TOY, small], preset="compact", protection="masked", pinned_key=True)
    cycles = core.for_set(small).energy(liberty=files).cycles
    for operation in ("keygen", "verify"):
        assert cycles[operation] == core.for_set(small).predict(operation)


@pytest.mark.full
@pytest.mark.xdist_group("asic core")
def test_a_sweep_takes_the_method_and_its_file_opens_again(files, tmp_path):
    sweep = analysis.sweep(TOY, preset="compact", method="asic", liberty=files, jobs=1)
    (point,) = sweep.front("sign", area="area_um2")
    result = hw.Accelerator(TOY, preset="compact").synthesize(target="asic", liberty=files)
    assert (point.gate_equivalents, point.fabric) == (result.gate_equivalents, "round")
    microseconds = point.sign_cycles * result.period_ns / 1000
    assert point.microseconds("sign") == pytest.approx(microseconds, rel=1e-3)
    assert "sign microseconds" in sweep.plot().axes[0].get_ylabel()
    (tmp_path / "sweep.csv").write_text(sweep.to_csv())
    assert analysis.Sweep.load(tmp_path / "sweep.csv") == sweep


def test_what_makes_no_sense_is_refused_before_any_work(files, tmp_path):
    core = hw.Accelerator(TOY)
    (tmp_path / "slow.txt").write_text(CELLS.replace('"0.3"', '"0.6"'))
    for call, complaint in [
        (lambda: core.synthesize(liberty=files), "for the target asic"),
        (lambda: core.synthesize(target="asic", liberty=tmp_path), "no file that ends in .lib"),
        (lambda: core.energy(liberty=[*files, tmp_path / "slow.txt"]), "a single corner"),
        (lambda: core.energy(liberty=None), "needs Liberty files"),
        (lambda: core.energy(liberty=files, exclude_cells="nand"), "lack a NAND2"),
        (lambda: analysis.sweep(TOY, liberty=files), "for the method asic"),
    ]:
        with pytest.raises(InvalidValue, match=complaint):
            call()
    for output in ([], ["--json"]):
        flags = "--target", "asic", "--liberty", *files, "--exclude-cells", "n*", *output
        assert "lack a NAND2" in run_mayo("hw", "synth", *flags).err


@pytest.mark.full
def test_yowasp_s_yosys_serves_every_target(files, monkeypatch):
    monkeypatch.setattr(tools, "find", tools._web_assembly)
    assert 3 + 0.25 < asic.synthesize(STORE, {}, files).period_ns < 5
    assert [synthesis.synthesize(PARITY, {}, fpga).ffs for fpga in ("xc7", "ecp5")] == [5, 5]
