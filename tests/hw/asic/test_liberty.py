"""Reading Liberty files: their forms, their figures, and the cells that are passed over."""

import gzip
import tracemalloc

import pytest
from commandline import run_mayo
from hypothesis import given
from hypothesis import strategies as st
from round_cells import CELLS, FLIP_FLOP, HEAD, LATE_SRAM, SRAM, energy, gate, with_cells

from mayo import InvalidValue
from mayo.hw import asic
from mayo.hw.asic import logic, reading
from mayo.hw.asic.cells import Figure
from mayo.hw.asic.lookup import Lookup


@pytest.fixture
def read(tmp_path):
    def read(*contents, exclude=()):
        files = [tmp_path / f"{number}.lib" for number in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return asic.load_library(files, exclude)

    return read


@pytest.fixture
def probe(read):
    """Return a NAND2 with more text in it, as it is read."""

    def probe(head="", **more):
        text = with_cells(gate("probe", 6, "!(A*B)", 0.2, **more)).replace(HEAD, HEAD + head)
        return next(cell for cell in read(text).gates if cell.name == "probe")

    return probe


def value(table):
    return pytest.approx(float(table.at(0.1, 0.0)))


NAND_PINS = "pin (A) { direction : input; capacitance : 0.002; }\npin (B)"
BY_EDGE = "rise_capacitance : 0.002; fall_capacitance : 0.001;"
FORMS = {
    "windows": CELLS.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": CELLS.encode("utf-16"),
    "gzip": gzip.compress(CELLS.encode()),
    "comments": f"/* \xa9 a foundry */\n\n// of ours\n{CELLS}/* end */".encode("latin-1"),
    "comment in a value": CELLS.replace("area : 4;", "area : 4/* um2 */;"),
    "comment in a table": CELLS.replace('("0.2")', '(/* 1, (2) */ "0.2")'),
    "spacing": CELLS.replace("area :", "AREA\t:").replace(";\n", " ; \\\n"),
    "no semicolons": CELLS.replace(";\n", "\n"),
    "operators": CELLS.replace("(inv)", '("inv")').replace("!A", "A'").replace("*", " & "),
    "unquoted function": CELLS.replace('"!(A*B)"', "!(A*B)"),
    "two pins in a group": CELLS.replace(NAND_PINS, "pin (A, B)"),
    "capacitance by edge": CELLS.replace("capacitance : 0.002;", BY_EDGE),
    "a zero beside the edges": CELLS.replace("capacitance : 0.002;", f"capacitance : 0; {BY_EDGE}"),
    "default capacitance": CELLS.replace("capacitance : 0.002;", "").replace(
        "nom_voltage", "default_input_pin_cap : 0.002; nom_voltage"
    ),
    "voltage of a rail": CELLS.replace(
        "nom_voltage : 2;", "voltage_map (VDD, 2); voltage_map (VSS, 0);"
    ),
    "voltage of a corner": CELLS.replace(
        "nom_voltage : 2;",
        "operating_conditions (tt) { voltage : 2; } default_operating_conditions : tt;",
    ),
    "two libraries": CELLS.replace(FLIP_FLOP, "") + HEAD + FLIP_FLOP + "}",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_library_reads_the_same_however_it_was_saved(read, form):
    assert FORMS[form] != CELLS
    assert read(FORMS[form]) == read(CELLS)


def test_a_folder_stands_for_its_plain_and_gzipped_files(read, tmp_path):
    folder = tmp_path / "corner"
    folder.mkdir()
    (folder / "cells.lib.gz").write_bytes(gzip.compress(CELLS.encode()))
    (folder / "sram.LIB").write_text(SRAM)
    (folder / "._sram.lib").write_bytes(b"\0\5\x16\7 what macOS leaves beside a file")
    assert asic.load_library(folder).digest == read(CELLS, SRAM).digest != read(CELLS).digest


def test_units_are_converted(read):
    text = CELLS.replace("1ns", "1ps").replace("1, pf", "1, ff").replace("1nW", "10pW")
    flip_flop = read(text).flip_flop
    data = flip_flop.inputs["d"]
    assert (value(flip_flop.launch.delays[0]), value(data.setups[0])) == (5e-4, 25e-5)
    assert (data.capacitance, flip_flop.leakage) == pytest.approx((5e-6, 10))
    assert value(flip_flop.energy) == 6e-3


def test_a_table_s_axes_are_known_by_their_variables(probe):
    head = """power_lut_template (t) { variable_1 : total_output_net_capacitance;
        variable_2 : equal_or_opposite_output_net_capacitance; variable_3 : input_transition_time;
        index_1 ("9, 99"); index_2 ("0, 1"); index_3 ("0.1, 0.2, 0.3"); }"""
    table = 'power (t) { index_1 ("1, 2"); values ("1, 2, 3", "0, 0, 0", "4, 5, 6", "0, 0, 0"); }'
    read = probe(head, in_y=f"internal_power () {{ {table} }}").energy
    assert read == Lookup((0.1, 0.2, 0.3), (1, 2), ((1, 4), (2, 5), (3, 6)))
    assert read.at([0.15, 0.4], [1.5, 3]).tolist() == pytest.approx([3, 10])


def leakage(value, when="", rail=""):
    attributes = {"value": value, "when": when, "related_pg_pin": rail}
    text = " ".join(f'{name} : "{given}";' for name, given in attributes.items() if given != "")
    return f"leakage_power () {{ {text} }}\n"


@pytest.mark.parametrize(
    ("groups", "nanowatts"),
    [
        (leakage(5), 5),
        (leakage(5, rail="VDD") + leakage(2, rail="VSS"), 7),
        (leakage(8, "!Y") + leakage(4, "Y"), 8 / 4 + 4 * 3 / 4),
        (leakage(8, "A*B", "VDD") + leakage(0, "A*B", "VSS") + leakage(4, rail="VDD"), 5),
        (leakage(8, "A*B") + leakage(4, "A*!B"), 6),  # the other states are not given
        (leakage(8, "A") + leakage(4, "!A") + leakage(100), 6),
        ("cell_leakage_power : 0;" + leakage(5), 5),
        ("cell_leakage_power : 3;" + leakage(5), 3),
        (leakage(5) + "leakage_power () { value : 0; related_pg_pin : VSS; }", 5),
    ],
)
def test_leakage_adds_over_rails_and_is_the_mean_over_states(probe, groups, nanowatts):
    cell = probe(in_cell=groups)
    assert (cell.leakage, cell.lacks) == (pytest.approx(nanowatts), ())


def test_a_default_leakage_counts_unless_it_is_zero(probe):
    assert probe("default_cell_leakage_power : 7;").leakage == 7
    assert probe("default_leakage_power_density : 2;").leakage == 12
    assert probe("default_cell_leakage_power : 0;").lacks == (Figure.LEAKAGE,)


def test_an_output_s_energy_adds_over_rails_and_is_the_mean_over_its_causes(probe):
    def rails(pin, pj):
        supply = energy(pj, 0, f"related_pin : {pin}; related_pg_pin : VDD;")
        return supply + energy(0, pj, f"related_pin : {pin}; related_pg_pin : VSS;")

    assert value(probe(in_y=rails("A", 2)).energy) == 2
    assert value(probe(in_y=rails("A", 2) + rails("B", 6)).energy) == 4
    by_state = energy(1, 1, 'related_pin : A; when : "B";') * 3 + energy(5, 5, "related_pin : B;")
    assert value(probe(in_y=by_state).energy) == 3
    assert Figure.OUTPUT_ENERGY in probe(in_y="").lacks


def test_an_input_s_energy_counts_in_the_states_for_which_it_is_given(probe):
    assert value(probe(in_a=energy(6, 8)).inputs[0].energy) == 7
    assert value(probe(in_a=energy(6, 8, 'when : "!B * Y";')).inputs[0].energy) == 3.5


def test_a_flip_flop_s_clock_costs_what_it_does_at_rest_and_out_of_reset(read):
    states = {"D*Q*R": 1, "!D*!Q*R": 3, "(D^Q)*R": 50, "!R": 90}
    clock = "".join(energy(pj, pj, f'when : "{when}";') for when, pj in states.items())
    text = CELLS.replace(energy(2, 4), clock).replace("next_state", 'clear : "!R"; next_state')
    text = text.replace("pin (D)", "pin (R) { direction : input; }\npin (D)")
    text = text.replace(
        energy(5, 7), energy(5, 7, "related_pin : CK;") + energy(0, 90, "related_pin : R;")
    )
    flip_flop = read(text).flip_flop
    assert (value(flip_flop.cycle_energy), value(flip_flop.energy)) == (4, 6)


@pytest.mark.parametrize(
    ("next_state", "output", "inverts"),
    [("!D", "IQ", True), ("D", "IQN", True), ("(D)", "!IQ", True), ("D'", "IQN", False)],
)
def test_a_flip_flop_may_invert(read, next_state, output, inverts):
    text = CELLS.replace('"D"', f'"{next_state}"').replace('"IQ"', f'"{output}"')
    assert read(text).flip_flop.inverts == inverts


@pytest.mark.parametrize(("area", "chosen", "other"), [(17, "dffn", "dff"), (19, "dff", "dffn")])
def test_an_inverting_flip_flop_is_charged_its_inverter(read, area, chosen, other):
    inverting = FLIP_FLOP.replace("(dff)", "(dffn)").replace('"D"', '"!D"')
    library = read(with_cells(inverting.replace("area : 20", f"area : {area}")))
    assert library.passed_over == {f"no smaller than the flip-flop {chosen}": [other]}


def test_a_macro_in_openram_s_form_is_read(read):
    (macro,) = read(CELLS, LATE_SRAM).srams
    assert (macro.depth, macro.width, macro.reads_late, macro.lacks) == (16, 32, True, ())
    assert (macro.access_ns(0.1), value(macro.inputs["ra"].setups[0])) == (6, 0.25)
    assert (value(macro.cycle_energy), value(macro.access_energy)) == (3 + 2, 20 - 3)


ODD = gate("odd", 6, "A*B", 0.2)
ODD_FLIP_FLOP = FLIP_FLOP.replace("(dff)", "(odd)")
ODD_SRAM = SRAM.removeprefix(HEAD).replace("(sram)", "(odd)").rstrip().removesuffix("}")
UNUSABLE = {
    "marked dont_use": ODD.replace("area", "dont_use : TRUE; area"),
    "for power domains": ODD.replace("area", "is_level_shifter : true; area"),
    "no area": ODD.replace("area : 6;", ""),
    "no capacitance": ODD.replace("capacitance : 0.002;", ""),
    "no tables of delay": ODD.replace("cell_fall", "fall_propagation"),
    "three-state": ODD.replace("function", 'three_state : "B"; function'),
    "several outputs": ODD.replace("pin (Y)", "pin (Y, Z)"),
    "no logic function": "cell (odd) { area : 1; }",
    "latch": ODD_FLIP_FLOP.replace("ff (", "latch ("),
    "falling edge": ODD_FLIP_FLOP.replace('clocked_on : "CK"', 'clocked_on : "!CK"'),
    "an enable": ODD_FLIP_FLOP.replace('"D"', '"D*E + IQ*!E"'),
    "one port": ODD_SRAM.replace("address : WA", "address : RA"),
    "without both": ODD_SRAM.replace("memory_write", "other"),
    "without a clock": ODD_SRAM.replace("rising_edge", "combinational"),
}


@pytest.mark.parametrize("reason", UNUSABLE)
def test_a_cell_that_cannot_be_used_is_named_with_the_reason(read, reason):
    library = read(with_cells(UNUSABLE[reason]))
    ((given, names),) = library.passed_over.items()
    assert (reason in given, names, len(library.gates)) == (True, ["odd"], 5)


def test_cells_are_excluded_by_patterns_even_if_they_are_malformed(read):
    library = read(CELLS.replace("area : 5", "area : nan"), SRAM, exclude=["?or", "sr*, xor"])
    assert library.passed_over == {"excluded": ["nor", "sram", "xor"]}
    assert ([cell.name for cell in library.gates], library.srams) == (["buf", "inv", "nand"], ())
    with pytest.raises(InvalidValue, match="no cell matches 'NOR'"):
        read(CELLS, exclude="NOR")
    with pytest.raises(InvalidValue, match=r"lack an inverter\. Passed over \(excluded\): inv"):
        read(CELLS, exclude="inv")
    with pytest.raises(InvalidValue, match="only from Liberty files"):
        asic.load_library(None, "inv")


BAD = [
    ("", "not a Liberty file"),
    ("module library;", "not a Liberty file"),
    (CELLS[:900], "cut short"),
    (CELLS.rstrip()[:-1], "cut short"),
    (gzip.compress(CELLS.encode())[:-20], "truncated or damaged"),
    (CELLS.replace("cell (dff)", "} cell (dff)"), "malformed at 'cell (dff)"),
    (
        CELLS.replace("}\ncell (buf)", "\ncell (buf)") + "}",
        "line 12: this Liberty file is malformed",
    ),
    (CELLS.replace("nom_voltage", "include_file (more.lib); nom_voltage"), "include_file"),
    (SRAM, "at least an inverter"),
    (CELLS.replace("area : 20;", ""), "Passed over (no area): dff"),
    (CELLS.replace("A^B", "A^C"), "not one of its cell's inputs"),
    (CELLS.replace("A^B", "(A^B"), "lacks a closing bracket"),
    (CELLS.replace("A^B", "A)^B"), "a bracket too many"),
    (CELLS.replace("area : 20", "area : big"), "'dff' is malformed"),
    (CELLS.replace("area : 20", "area : 2 * 10"), "area is '2 * 10'"),
    (CELLS.replace("area : 20", "area : 20,5"), "area is '20,5'"),
    (CELLS.replace("area : 20", "area : nan"), "area is 'nan'"),
    (CELLS.replace("area : 20", "area : -20"), "negative"),
    (CELLS.replace('"0.3"', '"inf"'), "'xor' is malformed"),
    (CELLS.replace('"0.3"', '"0.3, 0.4"'), "do not fit the template"),
    (CELLS.replace("1ns", "1 year"), "not a unit"),
    (CELLS.replace("1ns", "1nW"), "not a unit"),
    (CELLS.replace("nom_voltage : 2", "nom_voltage : high"), "nom_voltage is 'high'"),
    (CELLS + HEAD.replace("voltage : 2", "voltage : 3") + ODD + "}", "a single corner"),
]


@pytest.mark.parametrize(("text", "complaint"), BAD, ids=[complaint for _, complaint in BAD])
def test_a_bad_library_is_named_with_the_cause(tmp_path, text, complaint):
    (tmp_path / "bad.lib").write_bytes(text if isinstance(text, bytes) else text.encode())
    done = run_mayo("hw", "synth", "--target", "asic", "--liberty", tmp_path / "bad.lib")
    assert done.status == 2
    assert complaint in done.err


def test_a_file_that_unpacks_past_the_limit_is_refused_in_little_memory(read, monkeypatch):
    monkeypatch.setattr(reading, "MOST_BYTES", 32 << 20)
    monkeypatch.setattr(reading, "_MOST_BYTES_IN_MEMORY", 2 << 20)
    bomb = gzip.compress(HEAD.encode() + b" " * (33 << 20), compresslevel=1)
    tracemalloc.start()
    try:
        with pytest.raises(InvalidValue, match="larger than the limit of 32 MiB"):
            read(bomb)
        assert tracemalloc.get_traced_memory()[1] < 12 << 20
    finally:
        tracemalloc.stop()


FUNCTIONS = st.recursive(
    st.sampled_from("ABC"),
    lambda inner: (
        st.builds("(!{})".format, inner)
        | st.builds("({}{}{})".format, inner, st.sampled_from("&|^"), inner)
    ),
)


@given(FUNCTIONS)
def test_a_function_has_the_values_that_python_gives_it(function):
    values = [
        eval(function.replace("!", "~"), {"A": j, "B": j >> 1, "C": j >> 2}) for j in range(8)
    ]
    table = sum((bit & 1) << j for j, bit in enumerate(values))
    assert logic.truth_table(function, "ABC") == table


def test_sg13g2_has_the_figures_of_its_data_sheet(shared):
    library = asic.load_library(shared / "cells" / "sg13g2")
    assert (round(library.nand2_area, 2), library.volts, len(library.srams)) == (7.26, 1.2, 10)
    assert not any(cell.lacks for cell in (*library.gates, library.flip_flop, *library.srams))
