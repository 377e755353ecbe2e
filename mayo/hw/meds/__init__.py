"""The MEDS core: its configuration, latency formulas and circuits."""
