"""Sweeps of the accelerators over parameter sets and options."""
