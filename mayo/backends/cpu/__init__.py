"""MAYO with numba. ``docs/performance.md`` explains the design.

The kernels read their sizes from a workspace, so one compilation serves every parameter set.
They take no arithmetic or packing from the reference, which is their judge.
"""
