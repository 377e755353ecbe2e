"""The circuits of the MAYO core, from its GF(16) arithmetic up to `core.Core`."""
