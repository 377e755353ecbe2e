"""MEDS's key classes."""
