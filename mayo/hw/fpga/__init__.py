"""Synthesis for FPGAs, and placing and routing for the Lattice ECP5."""
