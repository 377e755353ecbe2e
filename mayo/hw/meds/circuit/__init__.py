"""The circuits of the MEDS core, in Amaranth."""
