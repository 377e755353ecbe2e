"""Simulating a core, with Verilator or with Amaranth's own simulator."""
