"""MAYO's fast back ends: their interface, the CPU's kernels and CUDA."""
