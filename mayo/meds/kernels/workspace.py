"""The memory in which the kernels work, and the record of sizes and addresses at its start."""

import math
from dataclasses import astuple, dataclass
from itertools import accumulate

import numpy as np

from mayo.meds.kernels.field import Field, spread
from mayo.meds.params import Params
from mayo.primitives import keccak
from mayo.primitives.jit import Address, inlined
from mayo.primitives.memory import Rows
from mayo.primitives.vector import WIDTH
from mayo.primitives.workspace import Memory, record_at, record_bytes, round_up

SEED_BYTES, SALT_BYTES = Params.seed_bytes, Params.salt_bytes
NODE_BYTES = 72  # the salt, the longest tree seed, and a word for the number
ROW_BYTES = 128  # a row of (M | I), or a plane of a paired square matrix, for the largest n
TILE_ROWS = 5  # with two sums a row, AVX2's 16 registers suffice; 14 and 30 rows waste little
_SLACK = 4 * WIDTH  # after each area, for the kernels to overrun
_CACHE_LINE = 64
_AS_IN_PARAMS = (
    *("q", "n", "s", "t", "w", "tree_seed_bytes", "digest_bytes"),
    *("matrix_bytes", "public_code_entries", "public_code_bytes"),
)


@dataclass(frozen=True)
class Fields:
    """The record at the start of a workspace, which a kernel sees as ``w``. Sizes are in bytes."""

    # As in Params.
    q: int
    n: int
    s: int
    t: int
    w: int
    tree_seed_bytes: int
    digest_bytes: int
    matrix_bytes: int
    public_code_entries: int
    public_code_bytes: int

    bits: int  # of a packed element
    height: int  # of the seed tree
    challenge_bits: int  # that are drawn for the value of a challenge
    q_inverse: int  # 1/q mod R, for Montgomery's R = 2^16
    r: int  # R mod q, between -q/2 and q/2
    r_squared: int  # R^2 mod q, between -q/2 and q/2
    pairs: int  # n/2, rounded up
    R_width: int  # the columns of a code (I | R) after its identity block
    code_width: int  # the entries of a row of an arranged code: see codes.arrange
    code_plane: int  # from one pair of an arranged code's rows to the next
    code_stride: int  # from one arranged code to the next
    image_plane: int  # from one pair of the rows of pi(G) to the next
    matrix_stride: int  # from one n x n matrix to the next
    stream_bytes: int  # enough of SHAKE256's output, nearly always, for one matrix

    # Scratch for one thread.
    sponge: Address  # one Keccak state
    states: Address  # the Keccak states that are permuted side by side
    seeds: Address  # what they squeeze for each round or node
    node: Address  # a round's input to SHAKE256, while it is retried
    words: Address  # bytes squeezed from ``sponge``
    streams: Address  # the bytes from which several rounds' A and B are sampled
    rows: Address  # the matrix under elimination
    factors: Address  # its pivot column
    chosen: Address  # for each of its rows, a mask that says whether it is the pivot's
    paired: Address  # an n x n right factor, paired: see products
    L: Address  # the leftmost block of pi(G)
    square: Address  # an n x n result
    A_P: Address  # A times each matrix of a code
    image: Address  # pi(G), paired
    R: Address  # a code (I | R), without I
    packed: Address  # the bytes of a matrix on its way in or out

    # Key generation.
    A: Address
    B: Address
    A_inv: Address
    B_inv: Address
    G0: Address  # arranged
    paired_R: Address  # the R of G0, paired

    # One signing or verification, which other threads may help with.
    transcript: Address  # the sponge that hashes the commitments and the message
    h: Address  # each round's challenge, in a byte
    slots: Address  # for each node of the tree, its place in the path plus 1, or 0
    nodes: Address  # the seed tree, level by level
    matrices: Address  # each round's A and B, or its response


fields_at = record_at(Fields)


@inlined
def field_of(w: Fields) -> Field:
    """Return the two vectors that reduction modulo q needs."""
    return spread(w.q), spread(w.q_inverse)


@inlined
def square_at(w: Fields, M: Address) -> Rows:
    """Return the rows of an n x n matrix that has no gaps."""
    return Rows(M, 2 * w.n)


def _numbers(p: Params) -> dict[str, int]:
    """Return the fields that are no addresses."""
    even_n, half_q = round_up(p.n, 2), p.q // 2
    code_plane = round_up(4 * even_n**2, _CACHE_LINE)
    image_bytes = 4 * p.n * round_up(p.n, TILE_ROWS) + 2 * WIDTH
    kept = p.q / 2**p.element_bits  # the chance that a drawn word is below q
    words = (p.n**2 + 3 * p.n * math.sqrt(1 - kept)) / kept  # the mean, and three deviations
    return {name: getattr(p, name) for name in _AS_IN_PARAMS} | {
        "bits": p.element_bits,
        "height": p.tree_height,
        "challenge_bits": (p.s - 1).bit_length(),
        "q_inverse": pow(p.q, -1, 2**16),
        "r": (2**16 + half_q) % p.q - half_q,
        "r_squared": (2**32 + half_q) % p.q - half_q,
        "pairs": even_n // 2,
        "R_width": p.n * (p.n - 1),
        "code_width": even_n**2,
        "code_plane": code_plane,
        "code_stride": code_plane * even_n // 2,
        # An odd number of cache lines, so that the planes do not meet in one cache set.
        "image_plane": round_up(image_bytes, _CACHE_LINE) | _CACHE_LINE,
        "matrix_stride": round_up(2 * p.n**2 + WIDTH, 16),
        "stream_bytes": round_up(math.ceil(2 * words), keccak.RATE),
    }


class Layout:
    """The sizes for one parameter set, from which workspaces and expanded keys are made."""

    def __init__(self, p: Params) -> None:
        numbers = self.numbers = _numbers(p)
        rows = round_up(p.n, TILE_ROWS)  # products read and write whole tiles
        square, planes = 2 * p.n * rows, numbers["pairs"] * numbers["image_plane"]
        lengths = {
            "sponge": keccak.SPONGE_BYTES,
            "states": keccak.STREAMS_BYTES,
            "seeds": keccak.STREAMS * 3 * SEED_BYTES,
            "node": NODE_BYTES,
            "words": numbers["stream_bytes"],
            "streams": keccak.STREAMS * 2 * numbers["stream_bytes"],
            "rows": p.n * ROW_BYTES,
            "factors": 2 * p.n,
            "chosen": 2 * p.n,
            "paired": numbers["pairs"] * ROW_BYTES,
            "L": 2 * numbers["pairs"] * ROW_BYTES,
            "square": square,
            "A_P": rows * 2 * numbers["code_width"],
            "image": planes,
            "R": rows * 2 * numbers["R_width"],
            "packed": p.commitment_bytes,
            "A": 2 * square,  # a tile may start at its last row
            "B": square,
            "A_inv": square,
            "B_inv": square,
            "G0": numbers["code_stride"],
            "paired_R": planes,
            "transcript": keccak.SPONGE_BYTES,
            "h": p.t,
            "slots": 4 << p.tree_height,
            "nodes": (2 << p.tree_height) * NODE_BYTES,
            "matrices": 2 * p.t * numbers["matrix_stride"] + square,
        }
        areas = [record_bytes(Fields), *lengths.values()]
        padded = [round_up(length + _SLACK, _CACHE_LINE) for length in areas]
        *offsets, self.workspace_bytes = accumulate(padded)
        self.offsets = dict(zip(lengths, offsets, strict=True))
        self.public_key_bytes = p.s * numbers["code_stride"] + _SLACK
        matrices = 2 * (p.s - 1) * numbers["matrix_stride"]
        self.secret_key_bytes = numbers["code_stride"] + matrices + square + _SLACK


class Workspace(Memory):
    """The memory of one thread. With ``only_rounds``, it serves only to help with rounds."""

    def __init__(self, layout: Layout, *, only_rounds: bool = False) -> None:
        super().__init__(layout.offsets["A"] if only_rounds else layout.workspace_bytes)
        self._offsets = layout.offsets
        addresses = {name: self.address + offset for name, offset in layout.offsets.items()}
        self.put(self.address, astuple(Fields(**layout.numbers, **addresses)), np.int64)

    def wipe(self, up_to: str | None = None) -> None:
        """Zero every area, or those before the one named."""
        end = self._offsets[up_to] if up_to else len(self.array)
        self.array[record_bytes(Fields) : end].fill(0)
