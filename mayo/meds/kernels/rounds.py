"""The rounds, which signing and verification share.

``run`` is the workspace of the operation, with its tree, challenges and matrices. ``w`` is that
of the thread, and may be the same.
"""

from mayo.meds.kernels.codes import transform
from mayo.meds.kernels.elimination import is_invertible
from mayo.meds.kernels.packing import pack
from mayo.meds.kernels.sampling import expand_inv_mat, keep_elements
from mayo.meds.kernels.tree import leaf, node_length
from mayo.meds.kernels.workspace import NODE_BYTES, SALT_BYTES, SEED_BYTES, Fields
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.keccak import STREAMS, absorb, shake256, shake256_streams
from mayo.primitives.memory import Rows, copy, load_byte

_SEEDS_BYTES = 3 * SEED_BYTES  # sigma_A, sigma_B and the next sigma


@inlined
def matrices_of(run: Fields, i: int) -> tuple[Address, Address]:
    """Return where round i's A and B are, or its mu and nu."""
    A = run.matrices + 2 * i * run.matrix_stride
    return A, A + run.matrix_stride


@kernel
def _start_streams(w: Fields, leaves: Address, count: int) -> None:
    """Hash ahead, for several rounds at once, what each nearly always needs of its two streams."""
    seeds, length = Rows(w.seeds, _SEEDS_BYTES), w.stream_bytes
    nodes = Rows(leaves, NODE_BYTES)
    shake256_streams(w.states, count, seeds, 2 * SEED_BYTES, nodes, node_length(w))
    for side in range(2):
        streams = Rows(w.streams + side * length, 2 * length)
        sigmas = Rows(seeds.start + side * SEED_BYTES, seeds.stride)
        shake256_streams(w.states, count, streams, length, sigmas, SEED_BYTES)


@kernel
def _first_try(w: Fields, A: Address, B: Address, streams: Address, G0: Address) -> bool:
    """Do a round from the streams that were hashed ahead, leaving its code in ``w.R``.

    Return False if they run out, or if a matrix is singular.
    """
    entries, length = w.n * w.n, w.stream_bytes
    if keep_elements(w, A, entries, streams, length) > 0 or not is_invertible(w, A):
        return False
    return keep_elements(w, B, entries, streams + length, length) <= 0 and transform(w, A, B, G0)


@kernel
def _with_retries(w: Fields, A: Address, B: Address, node: Address, G0: Address) -> None:
    """Do a round from its start, as it is specified. The leaf stays, since a path may hold it."""
    copy(w.node, node, NODE_BYTES)
    while True:
        shake256(w.sponge, w.seeds, _SEEDS_BYTES, w.node, node_length(w))
        expand_inv_mat(w, A, w.seeds)
        expand_inv_mat(w, B, w.seeds + SEED_BYTES)
        if transform(w, A, B, G0):
            return
        copy(w.node + SALT_BYTES, w.seeds + 2 * SEED_BYTES, w.tree_seed_bytes)


@kernel
def commit(w: Fields, run: Fields, codes: Address, start: int, stop: int, out: Address) -> bool:
    """Write the rounds' commitments to ``out``, or if that is 0 hash each as it is made.

    Return False if a response is singular or leads to a code with no systematic form.
    """
    for first in range(start, stop, STREAMS):
        count = min(STREAMS, stop - first)
        _start_streams(w, leaf(run, first), count)
        for i in range(first, first + count):
            (A, B), h = matrices_of(run, i), load_byte(run.h + i)
            if h:
                if not (is_invertible(w, A) and transform(w, A, B, codes + h * w.code_stride)):
                    return False
            elif not _first_try(w, A, B, w.streams + 2 * (i - first) * w.stream_bytes, codes):
                _with_retries(w, A, B, leaf(run, i), codes)
            length = pack(w, w.R, w.n * w.R_width)
            if out:
                copy(out + (i - start) * length, w.packed, length)
            else:
                absorb(run.transcript, w.packed, length)
    return True
