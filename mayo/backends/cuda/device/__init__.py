"""The code that runs on the GPU.

A *team* of threads does one operation: a block, or in the baseline a single thread. Each function
that takes a team is called by all of its threads, shares out its work with ``share``, and ends
with a barrier.

Every value is an int64, the one type that numba and the simulator treat alike, so a right shift
extends the sign and needs a mask after it. A word holds 16 elements, the first in its low nibble.
"""
