"""The challenge and the seed tree.

A node is kept as the input from which its successors are hashed: the salt, its seed, and then
its address, or for a leaf the number of its round.
"""

from mayo.meds.kernels.field import load_entry, store_entry
from mayo.meds.kernels.workspace import NODE_BYTES, SALT_BYTES, SEED_BYTES, Fields
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.keccak import STREAMS, shake256, shake256_streams, squeeze
from mayo.primitives.memory import (
    Rows,
    clear,
    copy,
    load_byte,
    load_word,
    row_at,
    store_byte,
    store_word,
)


@inlined
def leaf(w: Fields, i: int) -> Address:
    """Return the address of round i's node."""
    return w.nodes + ((1 << w.height) - 1 + i) * NODE_BYTES


@inlined
def node_length(w: Fields) -> int:
    """Return how many bytes of a node are hashed: the salt, the seed and a 32-bit number."""
    return SALT_BYTES + w.tree_seed_bytes + 4


@kernel
def _next_bits(w: Fields, bits: int) -> int:
    """Return the low bits of the next whole bytes of the open stream."""
    squeeze(w.sponge, w.words, (bits + 7) >> 3)
    return load_word(w.words) & (1 << bits) - 1


@kernel
def parse_hash(w: Fields, d: Address) -> None:
    """Put the challenges in ``w.h``, a byte each."""
    shake256(w.sponge, w.words, 0, d, w.digest_bytes)
    clear(w.h, w.t)
    for _ in range(w.w):
        i, value = w.t, 0
        while i >= w.t or load_byte(w.h + i):
            i = _next_bits(w, w.height)
        while not 0 < value < w.s:
            value = _next_bits(w, w.challenge_bits)
        store_byte(w.h + i, value)


@kernel
def assign_slots(w: Fields) -> None:
    """From ``w.h``, give each node of the path its slot plus 1 in ``w.slots``, and the rest 0."""
    clear(w.slots, 4 << w.height)
    i = used = 0
    while i < w.t:
        challenged = i
        while challenged < w.t and not load_byte(w.h + challenged):
            challenged += 1
        clear_up_to = challenged if challenged < w.t else 1 << w.height
        while i < challenged:  # take the tallest subtree that starts here and fits
            up = 0
            while not i & 1 << up and i + (2 << up) <= clear_up_to:
                up += 1
            used += 1
            store_entry(w.slots + 2 * ((1 << w.height - up) - 1 + (i >> up)), used)
            i += 1 << up
        i += 1


@kernel
def _set_node(w: Fields, address: int, number: int, seed: Address, salt: Address) -> None:
    """Write the node whose place in the tree, counted level by level, is ``address``."""
    node = w.nodes + address * NODE_BYTES
    copy(node, salt, SALT_BYTES)
    copy(node + SALT_BYTES, seed, w.tree_seed_bytes)
    store_word(node + SALT_BYTES + w.tree_seed_bytes, number)


@kernel
def grow_tree(w: Fields, root: Address, salt: Address, path: Address) -> None:
    """Fill ``w.nodes``, a level at a time. If there is a path, its seeds replace their nodes'.

    A verifier has no root. What grows from the stand-in reaches only the challenged leaves.
    """
    length, seeds = w.tree_seed_bytes, Rows(w.seeds, 2 * SEED_BYTES)
    _set_node(w, 0, 0, root, salt)
    for depth in range(w.height):
        level, parents = (1 << depth) - 1, ((w.t - 1) >> w.height - depth) + 1
        for first in range(level, level + parents, STREAMS):
            count = min(STREAMS, level + parents - first)
            nodes = Rows(w.nodes + first * NODE_BYTES, NODE_BYTES)
            shake256_streams(w.states, count, seeds, 2 * length, nodes, node_length(w))
            for k in range(2 * count):
                child, seed = 2 * first + 1 + k, row_at(seeds, k >> 1) + (k & 1) * length
                if path and load_entry(w.slots + 2 * child):
                    seed = path + (load_entry(w.slots + 2 * child) - 1) * length
                number = child - (2 * level + 1) if depth + 1 == w.height else child
                _set_node(w, child, number, seed, salt)


@kernel
def write_path(w: Fields, path: Address) -> None:
    """Copy the seed of each node that has a slot to that slot of the path."""
    for address in range((2 << w.height) - 1):
        slot = load_entry(w.slots + 2 * address)
        if slot:
            seed = w.nodes + address * NODE_BYTES + SALT_BYTES
            copy(path + (slot - 1) * w.tree_seed_bytes, seed, w.tree_seed_bytes)
