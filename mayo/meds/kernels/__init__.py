"""MEDS with numba: one compilation serves every parameter set. Nothing here is public.

A matrix is its rows of signed 16-bit words, one after another, each word a residue between -q
and q. Kernels store whole vectors, so they run past the end of what they write, into slack that
the workspace leaves for it.

A kernel's ``w`` is the ``Fields`` of its workspace, so ``w.w`` is the parameter w. A name that
the paper has, such as ``parse_hash`` or ``expand_inv_mat``, does what the reference's does.
"""
