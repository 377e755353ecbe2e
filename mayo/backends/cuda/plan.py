"""What a kernel knows of a parameter set: its sizes, and where things are in its workspace."""

from enum import Enum, auto
from typing import NamedTuple

from mayo.params import Params

ATTEMPTS = 256  # at signing, before it fails
RATE = 136  # of SHAKE256, in bytes
LANES = 25  # of Keccak's state
PK_SEED_WORDS = 2
ROUND_KEY_WORDS = 22  # AES-128 has 11 round keys
AES_WORDS = 512  # four tables of 256 32-bit entries
SPREAD = 2 * AES_WORDS  # the 32-bit entry at which the table that decodes bit planes starts
TABLE_WORDS = AES_WORDS + 128  # with that table
SHARED_LIMIT = 48 * 1024
"""The shared memory that a block gets on every GPU, without asking for more."""

_UNCROWDED = 28 * 1024  # the shared memory of a block that lets eight run at once on an H100
_UNCROWDED_THREADS, _CROWDED_THREADS = 128, 256
_MOST_PX_ROWS = 24
_BASELINE_BLOCK = 32  # the threads of a block in the baseline, each with an operation of its own

STREAMS = 4
LAUNCH_ITEMS = 4096
"""Enough blocks to fill an H100 three times. The baseline takes as many as memory allows."""
LAUNCH_MESSAGE_BYTES = 16 * 2**20


class Operation(Enum):
    """The kernels. ``device.operations`` says what each writes."""

    KEYGEN = auto()
    SIGN = auto()
    TRACE = auto()  # signing that also returns V, A, y and x
    VERIFY = auto()
    EXPAND_SECRET = auto()
    EXPAND_PUBLIC = auto()
    ENCODE_SECRET = auto()  # from an expanded key to the specification's bytes
    ENCODE_PUBLIC = auto()
    ABSORB = auto()  # a piece of a long message


class Tuning(NamedTuple):
    """The choices that change speed and never a byte."""

    threads: int | None = None
    """In a block. None is 128, or 256 where shared memory lets few blocks run at once."""
    tile_bytes: int = 8192
    """The most that a tile takes, unless one row is larger."""
    shared_bytes: int = SHARED_LIMIT
    """A larger workspace goes to device memory."""


class Plan(NamedTuple):
    """The sizes and the workspace of one operation on one set.

    It holds only integers, so that it can be a constant in a kernel. Sizes are in 64-bit words
    unless they are named as bytes. ``device.products`` explains X and G.
    """

    threads: int  # of a team
    baseline: int  # whether a team is one thread
    in_shared: int  # whether the workspace is in shared memory
    secret: int  # whether the operation has a secret key

    # As in Params.
    n: int
    m: int
    o: int
    k: int
    v: int
    bitsliced: int
    linear_term: int
    m_bytes: int

    s_bytes: int  # of a signature without its salt
    W: int  # the words of an m-vector
    rows: int  # of P that are used: v, or n with P3
    tile_rows: int  # of P that are held at once
    PX_rows: int  # of P X that are added to G at once
    table_words: int  # of the look-up tables, with which the workspace starts
    q: int  # the columns of X
    G_rows: int  # the rows of G that are needed
    unknowns: int  # of the linear system: k o in signing, and else 0
    pairs: int  # of vectors that are whipped: k (k + 1) / 2
    column_words: int  # of n elements
    excess_words: int  # of a column's coefficients from z^m on
    salt_words: int  # of a salt, a seed or a randomizer
    O_words: int
    target_words: int  # of t, with the linear term's key and IV
    vinegar_words: int  # of V and r
    signature_words: int
    trace_words: int  # of V, A, y and x, or 0 if they are not wanted
    out_words: int  # of an item's output
    words: int  # of the workspace

    # Places in the workspace.
    sponge: int  # Keccak's state, and a second one for the middle of a round
    round_keys: int
    digest: int  # this and the next three are hashed as one string
    salt: int
    seed: int
    counter: int
    target: int
    seed_pk: int  # O follows
    vinegar: int  # r follows
    X: int  # by columns
    PX: int
    G: int  # its upper triangle, by rows
    keystream: int  # a tile's bytes, as AES gives them
    tile: int  # a few rows of P, decoded
    A: int  # by columns; y follows
    excess: int  # each column's coefficients from z^m on
    pivots: int  # for each column, the word and the bit of its pivot
    multiples: int  # of the pivot's column
    unused: int  # two masks of the rows that have had no pivot
    x: int
    expansion: int  # the baseline's expanded key

    @property
    def block_threads(self) -> int:
        """The threads of a block."""
        return _BASELINE_BLOCK if self.baseline else self.threads

    @property
    def shared_bytes(self) -> int:
        """The shared memory of a block: its workspace, or else only the look-up tables."""
        if self.baseline:
            return 0
        return 8 * (self.words if self.in_shared else self.table_words)

    @property
    def workspace_words(self) -> int:
        """The words of an item's workspace in device memory."""
        return 0 if self.in_shared else self.words

    @property
    def item_bytes(self) -> int:
        """The device memory that an item takes, beyond its input."""
        return 8 * (self.out_words + self.workspace_words)

    def blocks(self, items: int) -> int:
        """Return the blocks of a launch of this many items."""
        return -(-items // _BASELINE_BLOCK) if self.baseline else items


def words_of(length: int) -> int:
    """Return the number of words that hold ``length`` bytes."""
    return -(-length // 8)


def _words_of_elements(count: int) -> int:
    return -(-count // 16)


def _triangle(rows: int, width: int) -> int:
    """Return the number of entries in the first rows of an upper triangle."""
    return sum(range(width - rows + 1, width + 1))


def _sizes(p: Params, operation: Operation) -> dict[str, int]:
    """Return the fields of a plan that no tuning changes."""
    public = operation in (Operation.VERIFY, Operation.EXPAND_PUBLIC, Operation.ENCODE_PUBLIC)
    tracing, verifying = operation is Operation.TRACE, operation is Operation.VERIFY
    signing = tracing or operation is Operation.SIGN
    rows = p.n if public else p.v
    vectors = _triangle(rows, p.n)  # the m-vectors in those rows of P
    W, column_words = words_of(p.m_bytes), _words_of_elements(p.n)
    pairs, unknowns = _triangle(p.k, p.k), p.k * p.o
    signature_words = words_of(p.signature_bytes)
    trace_words = 0
    if tracing:
        trace_words = p.k * column_words + (unknowns + 1) * W + _words_of_elements(unknowns)
    G_rows = p.k if signing or verifying else p.o
    out_words = {
        Operation.KEYGEN: words_of(p.public_key_bytes),
        Operation.SIGN: signature_words + 1,
        Operation.TRACE: signature_words + 1 + trace_words,
        Operation.VERIFY: 1,
        Operation.EXPAND_SECRET: vectors * W + words_of(p.O_bytes),
        Operation.EXPAND_PUBLIC: vectors * W,
        Operation.ENCODE_SECRET: words_of(vectors * p.m_bytes),
        Operation.ENCODE_PUBLIC: words_of(vectors * p.m_bytes),
        Operation.ABSORB: LANES,
    }
    return {name: getattr(p, name) for name in ("n", "m", "o", "k", "v", "m_bytes")} | {
        "secret": int(not public),
        "bitsliced": int(p.encoding == "bitsliced"),
        "linear_term": int(p.linear_term),
        "s_bytes": p.signature_bytes - p.salt_bytes,
        "W": W,
        "table_words": TABLE_WORDS if p.encoding == "bitsliced" else AES_WORDS,
        "rows": rows,
        "q": p.k + p.o if signing else G_rows,
        "G_rows": G_rows,
        "unknowns": unknowns if signing else 0,
        "pairs": pairs,
        "column_words": column_words,
        "excess_words": _words_of_elements(pairs),
        "salt_words": p.salt_bytes // 8,
        "O_words": 0 if public else words_of(p.O_bytes),
        "target_words": words_of(p.m_bytes + 32),
        "vinegar_words": words_of(p.k * p.v_bytes + p.r_bytes) if signing else 0,
        "signature_words": signature_words,
        "trace_words": trace_words,
        "out_words": out_words[operation],
    }


def _lay_out(
    p: Params, sizes: dict[str, int], tile_rows: int, PX_rows: int, baseline: bool
) -> dict[str, int]:
    """Return the places in a workspace, and its ``words``."""
    W, q, unknowns = sizes["W"], sizes["q"], sizes["unknowns"]
    places: dict[str, int] = {}

    def place(at: int, **words: int) -> int:
        """Put areas one after another from ``at``, and return where they end."""
        for name, count in words.items():
            places[name], at = at, at + count
        return at

    lasting = place(
        sizes["table_words"],
        sponge=2 * LANES,
        round_keys=ROUND_KEY_WORDS,
        digest=p.digest_bytes // 8,
        salt=sizes["salt_words"],
        seed=sizes["salt_words"],
        counter=1,
        target=sizes["target_words"],
        seed_pk=PK_SEED_WORDS + sizes["O_words"],
        vinegar=sizes["vinegar_words"],
        X=q * sizes["column_words"],
        PX=PX_rows * q * W,
        G=_triangle(sizes["G_rows"], q) * W,
    )
    # The system is made when the tiles are done with, and takes their place. Both ends of both
    # stretches of keystream are rounded to blocks.
    tile = _triangle(tile_rows, p.n)
    tiles = place(lasting, keystream=words_of(tile * p.m_bytes + 4 * 16), tile=tile * W)
    system = place(
        lasting,
        A=(unknowns + 1) * W,
        excess=(unknowns + 1) * sizes["excess_words"],
        pivots=2 * unknowns,
        multiples=4 * W,
        x=_words_of_elements(unknowns),
        unused=2 * W,  # last, as a string of elements is read past its end
    )
    expansion = _triangle(sizes["rows"], p.n) * W if baseline else 0
    places["words"] = place(max(tiles, system), expansion=expansion)
    return places


def plan_for(p: Params, operation: Operation, tuning: Tuning, *, baseline: bool = False) -> Plan:
    """Choose the tile and the team that suit an operation, and lay out its workspace."""
    sizes = _sizes(p, operation)
    most_rows = min(p.v, max(1, tuning.tile_bytes // (8 * p.n * sizes["W"])))
    layouts = {rows: _lay_out(p, sizes, rows, rows, baseline) for rows in range(1, most_rows + 1)}
    fitting = [rows for rows in layouts if 8 * layouts[rows]["words"] <= tuning.shared_bytes]
    crowded = 8 * layouts[most_rows]["words"] > _UNCROWDED
    usual_threads = _CROWDED_THREADS if crowded else _UNCROWDED_THREADS
    threads = 1 if baseline else tuning.threads or usual_threads

    def rows_a_pass(rows: int) -> float:
        """Return the rows that a tile of this size gets done in a pass of the team.

        A tile costs whole passes over its product, and half of one for its barriers.
        """
        word_pairs = rows * sizes["q"] * ((sizes["W"] + 1) // 2)  # a thread takes one at a time
        return rows / (-(-word_pairs // threads) + 0.5)

    tile_rows = max(fitting or layouts, key=rows_a_pass)
    # What room is left holds more rows of P X, since each addition to G has a fixed cost.
    room = (tuning.shared_bytes if crowded else min(tuning.shared_bytes, _UNCROWDED)) // 8
    spare = max(0, room - layouts[tile_rows]["words"]) // (sizes["q"] * sizes["W"])
    whole_tiles = min(tile_rows + spare, _MOST_PX_ROWS, sizes["rows"]) // tile_rows
    PX_rows = max(1, whole_tiles) * tile_rows
    return Plan(
        threads=threads,
        baseline=int(baseline),
        in_shared=int(bool(fitting) and not baseline),
        tile_rows=tile_rows,
        PX_rows=PX_rows,
        **sizes,
        **_lay_out(p, sizes, tile_rows, PX_rows, baseline),
    )
