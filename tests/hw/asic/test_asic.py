"""The ASIC target, on a library whose figures are round enough to work with by hand."""

import numpy as np
import pytest
from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from commandline import run_mayo
from hypothesis import given
from hypothesis import strategies as st
from tiny_designs import TALLY

from mayo import InvalidValue, Params, analysis, hw
from mayo.hw import tools
from mayo.hw.asic import activity, liberty, mapping, power, reading
from mayo.hw.fpga.synthesis import synthesize
from mayo.hw.lib.axis import AXI_STREAM
from mayo.hw.lib.memories import ram
from mayo.hw.verilog.design import Design

TOY = Params(n=15, m=6, o=2, k=3, revision="r3")


def timing(pin, ns, kind="timing_sense : non_unate"):
    edges = {"cell_rise": ns, "cell_fall": ns, "rise_transition": 0.1, "fall_transition": 0.1}
    tables = " ".join(f'{x} (scalar) {{ values ("{y}"); }}' for x, y in edges.items())
    return f'timing () {{ related_pin : "{pin}"; {kind}; {tables} }}\n'


def energy(rise, fall):
    tables = f'rise_power (scalar) {{ values ("{rise}"); }} fall_power (s) {{ values ("{fall}"); }}'
    return f"internal_power () {{ {tables} }}\n"


def gate(name, area, function, ns):
    inputs = [x for x in "AB" if x in function]
    pins = "".join(f"pin ({x}) {{ direction : input; capacitance : 0.002; }}\n" for x in inputs)
    arcs = "".join(timing(x, ns) for x in inputs)
    output = f'pin (Y) {{ direction : output; function : "{function}";\n{arcs}{energy(1, 3)}}}'
    return f"cell ({name}) {{ area : {area};\n{pins}{output} }}\n"


SETUP = 'timing () { timing_type : setup_rising; rise_constraint (scalar) { values ("0.25"); } }'
EDGE = "timing_type : rising_edge"
HEAD = 'library (round) {\ntime_unit : "1ns";\ncapacitive_load_unit (1, pf);\nnom_voltage : 2;\n'
CELLS = f"""{HEAD}{gate("inv", 2, "!A", 0.1)}{gate("buf", 3, "A", 0.1)}
{gate("nand", 4, "!(A*B)", 0.2)}{gate("nor", 5, "!(A+B)", 0.2)}{gate("xor", 10, "A^B", 0.3)}
cell (dff) {{ area : 20; cell_leakage_power : 1000;
ff (IQ, IQN) {{ clocked_on : "CK"; next_state : "D"; }}
pin (CK) {{ direction : input; capacitance : 0.25; {energy(2, 4)} }}
pin (D) {{ direction : input; capacitance : 0.005; {SETUP} }}
pin (Q) {{ direction : output; function : "IQ"; {timing("CK", 0.5, EDGE)}{energy(5, 7)} }} }}
}}
"""
SRAM = f"""{HEAD}cell (sram) {{ area : 900;
memory () {{ type : ram; address_width : 4; word_width : 32; }}
pin (CLK) {{ direction : input; {energy(40, 0)} }}
bus (WA) {{ direction : input; }} bus (RA) {{ direction : input; {SETUP} }}
bus (D) {{ direction : input; memory_write () {{ address : WA; clocked_on : CLK; }} }}
bus (Q) {{ direction : output; memory_read () {{ address : RA; }} {timing("CLK", 3, EDGE)} }} }}
}}
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    (folder / "cells.lib").write_text(CELLS)
    (folder / "sram.lib").write_text(SRAM)
    return folder / "cells.lib", folder / "sram.lib"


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
    result = synthesize(PARITY, {}, "asic", files)
    buffers = (result.area_um2 - 5 * 20 - 3 * 10) / 3  # ABC is free to put one after the last XOR
    assert (buffers, result.flip_flops) in [(0, 5), (1, 5)]
    assert result.gate_equivalents == round(result.area_um2 / 4)
    assert result.period_ns == pytest.approx(0.5 + 2 * 0.3 + buffers * 0.1 + 0.25, abs=0.002)


def test_without_a_library_transistors_are_counted_and_it_says_so():
    result = synthesize(PARITY, {}, "asic")
    assert (result.gate_equivalents, result.area_um2, result.period_ns) == (
        round((5 * 24 + 3 * 10) / 4),
        None,
        None,
    )
    assert "That library is our own" in result.caption


def test_a_ram_is_tiled_with_macros_and_the_path_through_them_is_timed(files):
    result = synthesize(STORE, {"store": "the store"}, "asic", files[0].parent)
    assert [(x.block, x.macro, x.count) for x in result.memories] == [("the store", "sram", 3 * 2)]
    assert result.sram_um2 == result.blocks["the store"].sram_um2 == 6 * 900
    assert 3 + 0.25 < result.period_ns < 5


def test_without_macros_a_ram_is_left_out_and_it_says_so(files):
    result = synthesize(STORE, {}, "asic", files[0])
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
    toggles = np.zeros(netlist.nets)
    *first, last = sorted(netlist.registers, key=lambda x: x.pins["q"] == netlist.ports["o"])
    toggles[last.pins["d"]], toggles[first[0].pins["q"]] = 10, 100
    run = activity.Activity(b"", 1000, toggles, toggles[:0])
    # A toggle costs C V^2 / 2 and the mean of two edges; a clock cycle C V^2 and both edges.
    assert power.Model(netlist, library, period_ns=2).nanojoules(run) == pytest.approx(
        {
            "logic": (10 * (0.005 * 2 + 2) + 100 * (0.002 * 2 + 6)) / 1000,
            "flip-flop clocks": 5 * (0.25 * 4 + 6),
            "SRAM": 0,
            "leakage": 5e-6 * 2000,
        }
    )


def test_the_gates_compute_what_the_circuit_does_and_their_toggles_are_counted(files):
    netlist = mapping.mapped(TALLY, {}, reading.read(files)).netlist
    packet = b"".join(x.to_bytes(8, "little") for x in (1, 1, 1, 1, 1, 2**63))
    run = activity.Simulator(netlist).exchange(packet, expected=1, limit=99, progress=False)
    assert (run.packet, run.cycles) == ((2**63 + 5).to_bytes(8, "little"), 7)
    assert run.toggles[netlist.ports["m_axis_tdata"]].tolist() == [5, 2, 1, *[0] * 60, 1]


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


@pytest.mark.parametrize(
    "saved",
    [
        CELLS.replace("\n", "\r\n").encode("utf-8-sig"),
        CELLS.encode("utf-16"),
        f"/* \xa9 a foundry */\n\n// of ours\n{CELLS}".encode("latin-1"),
        CELLS.replace("area :", "AREA\t:").replace(";\n", " ; \\\n").encode(),
        CELLS.replace("(inv)", '("inv")').replace("!A", "A'").replace("*", " & ").encode(),
    ],
    ids=["windows", "utf-16", "comments", "spacing", "operators"],
)
def test_a_library_reads_the_same_however_it_was_saved(files, tmp_path, saved):
    (tmp_path / "saved.lib").write_bytes(saved)
    assert reading.read([tmp_path / "saved.lib"]) == reading.read(files[:1])


def test_units_are_converted(tmp_path):
    (tmp_path / "ps.lib").write_text(CELLS.replace("1ns", "1ps").replace("1, pf", "1, ff"))
    flip_flop = reading.read([tmp_path / "ps.lib"]).flip_flop
    assert (flip_flop.access_ns, *flip_flop.data) == pytest.approx((5e-4, 5e-6, 25e-5))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "not a Liberty file"),
        ("module library;", "not a Liberty file"),
        (CELLS[:900], "cut short"),
        (SRAM, "at least an inverter"),
        (CELLS.replace("A^B", "A^C"), "not one of its cell's inputs"),
        (CELLS.replace("area : 20", "area : big"), "'dff' is malformed"),
        (CELLS.replace("1ns", "1 year"), "not a unit"),
    ],
    ids=lambda text: text[-20:].strip(),
)
def test_a_bad_library_is_named_with_the_cause(tmp_path, text, complaint):
    (tmp_path / "bad.lib").write_text(text)
    done = run_mayo("hw", "synth", "--target", "asic", "--liberty", tmp_path / "bad.lib")
    assert (done.status, complaint in done.err) == (2, True)


def test_what_makes_no_sense_is_refused_before_any_work(files, tmp_path):
    core = hw.Accelerator(TOY)
    (tmp_path / "slow.txt").write_text(CELLS.replace('"0.3"', '"0.6"'))
    for call, complaint in [
        (lambda: core.synthesize(liberty=files), "for the target asic"),
        (lambda: core.synthesize(target="asic", liberty=tmp_path), "no file that ends in .lib"),
        (lambda: core.energy(liberty=[*files, tmp_path / "slow.txt"]), "a single corner"),
        (lambda: core.energy(liberty=None), "needs Liberty files"),
        (lambda: analysis.sweep(TOY, liberty=files), "for the method asic"),
    ]:
        with pytest.raises(InvalidValue, match=complaint):
            call()


FUNCTIONS = st.recursive(
    st.sampled_from("ABC"),
    lambda x: (
        st.builds("(!{})".format, x) | st.builds("({}{}{})".format, x, st.sampled_from("&|^"), x)
    ),
)


@given(FUNCTIONS)
def test_a_function_has_the_values_that_python_gives_it(function):
    values = [
        eval(function.replace("!", "~"), {"A": j, "B": j >> 1, "C": j >> 2}) for j in range(8)
    ]
    assert liberty.truth_table(function, "ABC") == sum((x & 1) << j for j, x in enumerate(values))


def test_sg13g2_has_the_figures_of_its_data_sheet(shared):
    library = reading.read(sorted((shared / "cells" / "sg13g2").glob("*.lib")))
    assert (round(library.nand2_area, 2), library.volts, len(library.srams)) == (7.26, 1.2, 10)


@pytest.mark.full
def test_yowasp_s_yosys_serves_every_target(files, monkeypatch):
    monkeypatch.setattr(tools, "find", tools._web_assembly)
    assert 3 + 0.25 < synthesize(STORE, {}, "asic", files).period_ns < 5
    assert [synthesize(PARITY, {}, x).ffs for x in ("xc7", "ecp5")] == [5, 5]
