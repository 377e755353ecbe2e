"""From an Amaranth design to Verilog."""
