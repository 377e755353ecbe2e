"""The families of FPGAs that Yosys can synthesise for. A new one is a record in ``TARGETS``."""

from typing import Literal, NamedTuple

Resource = Literal["luts", "ffs", "brams", "dsps"]


class Target(NamedTuple):
    """How to synthesise for a family, and how to count the result.

    ``files`` has the text of ``core.ys`` and of what that reads. The script turns ``core.v`` into
    ``cells.json`` (Yosys's ``stat``, by module) and ``timing.txt`` (its ``sta``). In between it has
    ``{flatten}``, for the commands that flatten the finished netlist.

    ``costs`` has, for each regular expression of primitives, what one of them occupies and how
    much. Block RAMs count in units of 36 kbit.
    """

    family: str  # its name for people
    files: dict[str, str]
    costs: dict[str, tuple[Resource, float]]


_XC7_SCRIPT = """
read_verilog -sv core.v
synth_xilinx -family xc7 -top core -abc9 -noiopad -noclkbuf
tee -q -o cells.json stat -json
{flatten}
techmap -map timed.v
# abc9 leaves carry chains, wide multiplexers and LUT memories without their delays, and sta
# would then cut every path that runs through one.
delete =A:whitebox =A:blackbox
read_verilog -overwrite -lib -nowb -specify +/xilinx/cells_sim.v
hierarchy -top core
tee -q -o timing.txt sta
"""


def _as_dual_port(depth: int) -> str:
    """Return a rule that makes a LUT memory dual-port: Yosys has delays only for those."""
    pins = [f"A{bit}" for bit in range(depth.bit_length() - 1)]
    address = ", ".join(f".{pin}({pin})" for pin in pins)
    if depth == 128:
        address = f".A({{{', '.join(reversed(pins))}}})"
    return f"""
module RAM{depth}X1S (output O, input {", ".join(pins)}, D, WCLK, WE);
  parameter INIT = 0, IS_WCLK_INVERTED = 0;
  RAM{depth}X1D _TECHMAP_REPLACE_ (.SPO(O), {address}, .D(D), .WCLK(WCLK), .WE(WE));
endmodule
"""


# The deepest is two of the next, joined by the slice's last multiplexer.
_AS_HALVES = """
module RAM256X1S (output O, input [7:0] A, input D, WCLK, WE);
  parameter INIT = 0, IS_WCLK_INVERTED = 0;
  wire low, high;
  RAM128X1D lower (.SPO(low), .A(A[6:0]), .D(D), .WCLK(WCLK), .WE(WE));
  RAM128X1D upper (.SPO(high), .A(A[6:0]), .D(D), .WCLK(WCLK), .WE(WE));
  MUXF8 choice (.O(O), .I0(low), .I1(high), .S(A[7]));
endmodule
"""

XC7 = Target(
    family="Xilinx 7-series",
    files={
        "core.ys": _XC7_SCRIPT,
        # The memories are replaced for timing alone, after the cells have been counted.
        "timed.v": "".join(map(_as_dual_port, (32, 64, 128))) + _AS_HALVES,
    },
    # Memories and shift registers made of LUTs count as LUTs.
    costs={
        r"LUT[1-6]|INV|SRLC?(16|32)E?|RAM(32|64)X1S": ("luts", 1),
        r"RAM(32|64)X1D|RAM128X1S": ("luts", 2),
        r"RAM(32|64)M|RAM128X1D|RAM256X1S": ("luts", 4),
        r"FD[RSCP]E": ("ffs", 1),
        r"RAMB18E1": ("brams", 0.5),
        r"RAMB36E1": ("brams", 1),
        r"DSP48E1": ("dsps", 1),
        r"CARRY4|MUXF[78]|\$scopeinfo": ("luts", 0),
    },
)

_ECP5_SCRIPT = """
read_verilog -sv core.v
synth_ecp5 -top core -noflatten
tee -q -o cells.json stat -json
{flatten}
# As for 7-series, the primitives get back the delays that abc9 has dropped.
delete =A:whitebox =A:blackbox
read_verilog -overwrite -lib -nowb -specify +/lattice/cells_sim_ecp5.v
read_verilog -overwrite -lib -specify timed.v
hierarchy -top core
tee -q -o timing.txt sta
"""

# Yosys's own flip-flop has a path from its reset to its output, which sta follows even if the
# reset is synchronous. For a register that decides its own reset, sta then never ends.
_SYNCHRONOUS_FLIP_FLOP = """
module TRELLIS_FF (input CLK, LSR, CE, DI, M, output Q);
  parameter GSR = "", CEMUX = "", CLKMUX = "", LSRMUX = "", SRMODE = "", REGSET = "", LSRMODE = "";
  specify
    $setup(DI, posedge CLK, 0);
    $setup(CE, posedge CLK, 0);
    $setup(LSR, posedge CLK, 0);
    (posedge CLK => (Q : DI)) = 0;
  endspecify
endmodule
"""

ECP5 = Target(
    family="Lattice ECP5",
    files={"core.ys": _ECP5_SCRIPT, "timed.v": _SYNCHRONOUS_FLIP_FLOP},
    # A LUT has four inputs here, and a block RAM 18 kbit.
    costs={
        r"LUT4": ("luts", 1),
        r"CCU2C": ("luts", 2),
        r"TRELLIS_DPR16X4": ("luts", 6),
        r"TRELLIS_FF": ("ffs", 1),
        r"DP16KD|PDPW16KD": ("brams", 0.5),
        r"MULT18X18D": ("dsps", 1),
        r"PFUMX|L6MUX21|\$scopeinfo": ("luts", 0),
    },
)

TARGETS = {"xc7": XC7, "ecp5": ECP5}
