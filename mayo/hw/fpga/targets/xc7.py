"""Xilinx 7-series."""

FABRIC = "Xilinx 7-series"

_SCRIPT = """
read_verilog -sv core.v
synth_xilinx -family xc7 -top core -abc9 -noiopad -noclkbuf
tee -q -o cells.json stat -json
flatten
delete t:$scopeinfo
techmap -map timed.v
# abc9 leaves carry chains, wide multiplexers and LUT memories without their delays, and sta
# would then cut every path that runs through one.
delete =A:whitebox =A:blackbox
read_verilog -overwrite -lib -nowb -specify +/xilinx/cells_sim.v
hierarchy -top core
tee -q -o timing.txt sta
"""


def _as_dual_port(depth: int) -> str:
    """Yosys has delays only for a dual-port memory, whose first port is the same LUTs."""
    pins = [f"A{i}" for i in range(depth.bit_length() - 1)]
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

# The memories are replaced for timing alone, after the cells have been counted.
FILES = {"core.ys": _SCRIPT, "timed.v": "".join(map(_as_dual_port, (32, 64, 128))) + _AS_HALVES}

# Memories and shift registers made of LUTs count as LUTs.
COSTS: dict[str, tuple[str, float]] = {
    r"LUT[1-6]|INV|SRLC?(16|32)E?|RAM(32|64)X1S": ("luts", 1),
    r"RAM(32|64)X1D|RAM128X1S": ("luts", 2),
    r"RAM(32|64)M|RAM128X1D|RAM256X1S": ("luts", 4),
    r"FD[RSCP]E": ("ffs", 1),
    r"RAMB18E1": ("brams", 0.5),
    r"RAMB36E1": ("brams", 1),
    r"DSP48E1": ("dsps", 1),
    r"CARRY4|MUXF[78]|\$scopeinfo": ("luts", 0),
}
