"""Liberty text of a library whose figures are round enough to work with by hand."""


def timing(pin, ns, kind="timing_sense : non_unate"):
    edges = {"cell_rise": ns, "cell_fall": ns, "rise_transition": 0.1, "fall_transition": 0.1}
    tables = " ".join(f'{edge} (scalar) {{ values ("{time}"); }}' for edge, time in edges.items())
    return f'timing () {{ related_pin : "{pin}"; {kind}; {tables} }}\n'


def energy(rise, fall, attributes=""):
    tables = f'rise_power (scalar) {{ values ("{rise}"); }} fall_power (s) {{ values ("{fall}"); }}'
    return f"internal_power () {{ {attributes} {tables} }}\n"


def gate(name, area, function, ns, *, in_cell="", in_a="", in_y=None):
    """The last three are more text for the cell, its pin A, and its output's energy."""
    inputs = [pin for pin in "AB" if pin in function]
    pins = "".join(
        f"pin ({pin}) {{ direction : input; capacitance : 0.002; {in_a if pin == 'A' else ''}}}\n"
        for pin in inputs
    )
    arcs = "".join(timing(pin, ns) for pin in inputs)
    in_y = energy(1, 3) if in_y is None else in_y
    output = f'pin (Y) {{ direction : output; function : "{function}";\n{arcs}{in_y}}}'
    return f"cell ({name}) {{ area : {area};\n{in_cell}{pins}{output} }}\n"


SETUP = 'timing () { timing_type : setup_rising; rise_constraint (scalar) { values ("0.25"); } }'
EDGE = "timing_type : rising_edge"
HEAD = """library (round) {
time_unit : "1ns";
capacitive_load_unit (1, pf);
leakage_power_unit : "1nW";
nom_voltage : 2;
"""
FLIP_FLOP = f"""cell (dff) {{ area : 20; cell_leakage_power : 1000;
ff (IQ, IQN) {{ clocked_on : "CK"; next_state : "D"; }}
pin (CK) {{ direction : input; capacitance : 0.25; {energy(2, 4)} }}
pin (D) {{ direction : input; capacitance : 0.005; {SETUP} }}
pin (Q) {{ direction : output; function : "IQ"; {timing("CK", 0.5, EDGE)}{energy(5, 7)} }} }}
"""
CELLS = f"""{HEAD}{gate("inv", 2, "!A", 0.1)}{gate("buf", 3, "A", 0.1)}
{gate("nand", 4, "!(A*B)", 0.2)}{gate("nor", 5, "!(A+B)", 0.2)}{gate("xor", 10, "A^B", 0.3)}
{FLIP_FLOP}}}
"""
SRAM = f"""{HEAD}cell (sram) {{ area : 900;
memory () {{ type : ram; address_width : 4; word_width : 32; }}
pin (CLK) {{ direction : input; {energy(40, 0, 'when : "CS";')} }}
bus (WA) {{ direction : input; }} bus (RA) {{ direction : input; {SETUP} }}
bus (D) {{ direction : input; memory_write () {{ address : WA; clocked_on : CLK; }} }}
bus (Q) {{ direction : output; memory_read () {{ address : RA; }} {timing("CLK", 3, EDGE)} }} }}
}}
"""
# As OpenRAM writes one: marked dont_use, with a clock for each port, the figures in the buses'
# pins, and a word that follows the falling edge.
LATE_SRAM = f"""{HEAD}cell (late_sram) {{ area : 900; dont_use : true; cell_leakage_power : 70;
memory () {{ type : ram; address_width : 4; word_width : 32; }}
pin (C0) {{ direction : input; capacitance : 0.5;
  {energy(10, 10, 'when : "!csb0";')} {energy(1, 2, 'when : "csb0";')} }}
pin (C1) {{ direction : input; capacitance : 0.5;
  {energy(6, 6, 'when : "!csb1";')} {energy(1, 1, 'when : "csb1";')} }}
bus (A0) {{ direction : input; capacitance : 0.01; pin (A0[3:0]) {{ {SETUP} }} }}
bus (A1) {{ direction : input; capacitance : 0.01; pin (A1[3:0]) {{ {SETUP} }} }}
bus (D0) {{ direction : input; capacitance : 0.01; pin (D0[31:0]) {{ {SETUP} }}
  memory_write () {{ address : A0; clocked_on : C0; }} }}
bus (Q0) {{ direction : output; memory_read () {{ address : A0; }}
  pin (Q0[31:0]) {{ {timing("C0", 9, "timing_type : falling_edge")} }} }}
bus (Q1) {{ direction : output; memory_read () {{ address : A1; }}
  pin (Q1[31:0]) {{ {timing("C1", 3, "timing_type : falling_edge")} }} }} }}
}}
"""


def with_cells(*cells):
    """Return CELLS with more cells."""
    return CELLS.rstrip().removesuffix("}") + "".join(cells) + "}\n"
