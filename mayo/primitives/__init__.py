"""What the kernels of every scheme are built from: vectors, raw memory, Keccak and AES.

Nothing here is public. Kernels work on raw addresses and check no bounds, so the Python that
calls them checks every length first.
"""
