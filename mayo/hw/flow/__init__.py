"""From an Amaranth design to Verilog, simulation and synthesis."""
