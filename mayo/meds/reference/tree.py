"""The seed tree. Node (depth, j) is the j-th from the left; round i takes leaf (H, i)."""

from collections.abc import Iterator, Sequence

from mayo.meds.params import Params
from mayo.meds.reference.encoding import cut
from mayo.meds.reference.sampling import le32, xof

Node = tuple[int, int]


def _leaves_under(p: Params, depth: int, j: int) -> range:
    """Return the rounds whose leaves are below a node."""
    width = 2 ** (p.tree_height - depth)
    return range(j * width, min((j + 1) * width, p.t))


def _grow(p: Params, salt: bytes, node: Node, seed: bytes) -> Iterator[tuple[Node, bytes]]:
    """Yield a node and all below it with their seeds, if it covers one of the t leaves."""
    depth, j = node
    if not _leaves_under(p, depth, j):
        return
    yield node, seed
    if depth < p.tree_height:
        address = 2**depth - 1 + j
        left, right = xof(salt + seed + le32(address), p.tree_seed_bytes, p.tree_seed_bytes)
        yield from _grow(p, salt, (depth + 1, 2 * j), left)
        yield from _grow(p, salt, (depth + 1, 2 * j + 1), right)


def _revealed(p: Params, h: Sequence[int], depth: int = 0, j: int = 0) -> Iterator[Node]:
    """Yield, from left to right, the highest nodes under which every challenge is 0."""
    challenges = [h[i] for i in _leaves_under(p, depth, j)]
    if challenges and not any(challenges):
        yield depth, j
    elif challenges and depth < p.tree_height:
        yield from _revealed(p, h, depth + 1, 2 * j)
        yield from _revealed(p, h, depth + 1, 2 * j + 1)


def seed_tree(p: Params, root: bytes, salt: bytes) -> list[bytes]:
    """SeedTree: return the t leaves."""
    seeds = dict(_grow(p, salt, (0, 0), root))
    return [seeds[p.tree_height, i] for i in range(p.t)]


def seed_tree_to_path(p: Params, h: Sequence[int], root: bytes, salt: bytes) -> bytes:
    """SeedTreeToPath: return the seeds that give the leaves with h_i = 0, then empty slots."""
    seeds = dict(_grow(p, salt, (0, 0), root))
    return b"".join(seeds[node] for node in _revealed(p, h)).ljust(p.path_bytes, b"\0")


def path_to_seed_tree(p: Params, h: Sequence[int], path: bytes, salt: bytes) -> list[bytes | None]:
    """PathToSeedTree: return the t leaves, None where h_i is not 0. Unused slots are ignored."""
    seeds: dict[Node, bytes] = {}
    for node, seed in zip(_revealed(p, h), cut(path, p.tree_seed_bytes), strict=False):
        seeds.update(_grow(p, salt, node, seed))
    return [seeds.get((p.tree_height, i)) for i in range(p.t)]
