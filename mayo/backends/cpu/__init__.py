"""MAYO with numba. ``docs/performance.md`` explains the design.

The kernels read their sizes from a workspace, so one compilation serves every parameter set.

``entries`` is what Python calls. Below it are the operations (``keygen``, ``signing``,
``verifying``), the products (``triangle``, ``window``, ``products``, ``panels``, ``factors``),
``whipping`` and the ``solver``.

The kernels take no arithmetic or packing from the reference, which is their judge.
"""
