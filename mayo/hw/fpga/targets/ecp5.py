"""Lattice ECP5."""

FABRIC = "Lattice ECP5"

_SCRIPT = """
read_verilog -sv core.v
synth_ecp5 -top core -noflatten
tee -q -o cells.json stat -json
flatten
delete t:$scopeinfo
# As for 7-series, the primitives get back the delays that abc9 has dropped.
delete =A:whitebox =A:blackbox
read_verilog -overwrite -lib -nowb -specify +/lattice/cells_sim_ecp5.v
hierarchy -top core
tee -q -o timing.txt sta
"""

FILES = {"core.ys": _SCRIPT}

# A LUT has four inputs here, and a block RAM 18 kbit.
COSTS: dict[str, tuple[str, float]] = {
    r"LUT4": ("luts", 1),
    r"CCU2C": ("luts", 2),
    r"TRELLIS_DPR16X4": ("luts", 6),
    r"TRELLIS_FF": ("ffs", 1),
    r"DP16KD|PDPW16KD": ("brams", 0.5),
    r"MULT18X18D": ("dsps", 1),
    r"PFUMX|L6MUX21|\$scopeinfo": ("luts", 0),
}
