"""The MEDS core's cycles in closed form, from the parameters and widths alone.

The multiplier, pi and the systemizers are exact. What depends on a hash (rejected samples, and
the challenge with its path) is an expected value. A job counts from its first cycle to its last.
"""

from math import ceil, comb

from mayo.hw.lib.commands import Command
from mayo.hw.lib.timing import BEAT_BYTES, KECCAK_ROUNDS, SHAKE256_RATE_WORDS, beats, ceil_div
from mayo.hw.meds.config import Config
from mayo.hw.meds.protocol import STAGES, field_beats
from mayo.meds.params import Params

_RATE_BYTES = BEAT_BYTES * SHAKE256_RATE_WORDS
_SEED_WORDS = beats(Params.seed_bytes)
_STEP = 3  # the cycles by which a step of the pipeline outlasts its slowest stage
_HASH_OVERHEAD = 4  # the XOF takes the job, fetches a word, registers it, and ends the input
_EXPORT_CYCLES = 3  # for each word that leaves the XOF's memory: fetch, latch and offer
_IMPORT_CYCLES = 4  # for each word that enters it from the store, a pair of bytes at a time
_SEEK_CYCLES = 4  # until the store gives data from a new place
_RESTARTED_STAGES = 3  # those that a restart runs again: all before the hash


def _drain(config: Config, p: Params) -> int:
    """Return the cycles after a product's last operands, until its last entry has left."""
    return config.product_latency + (p.n - 1) % config.widths.s2


def multiplier(config: Config, p: Params) -> int:
    """Return the cycles of S_mat products of n x n matrices."""
    return 1 + p.n**2 * config.vectors(p) + _drain(config, p)


def pi(config: Config, p: Params) -> int:
    """Return the cycles of stage 2: two products for each group of a code's rows."""
    pause = 0 if config.products_overlap(p) else _drain(config, p) + 1
    return 2 + config.groups(p) * (2 * p.n**2 * config.vectors(p) + pause) + _drain(config, p)


def response(config: Config, p: Params) -> int:
    """Return the cycles of a response: two products, each then sent an entry a cycle."""
    return 1 + 2 * (multiplier(config, p) + p.n**2 + 3)


def systemizer(config: Config, p: Params, *, square: bool) -> int:
    """Return the cycles of stage 1's test of a ``square`` matrix, or of stage 3's form of a code.

    A phase streams the blocks from its own on, but the next cannot begin until the second of
    them has come through the array.
    """
    width = config.widths.s1 if square else config.widths.s3
    phases = ceil_div(p.k, width)
    blocks = phases if square else config.blocks(p)
    array = 2 + width * config.processor_latency
    dropped = width if square else 0  # the rows that each phase leaves out of the next
    *earlier_rows, last_rows = (p.k - dropped * phase for phase in range(phases))
    earlier = sum(
        max((blocks - phase) * rows, 2 * rows + array) for phase, rows in enumerate(earlier_rows)
    )
    return 2 + earlier + (blocks - phases + 1) * last_rows + array


def _hash(words_in: int, words_out: int) -> int:
    """Return the cycles of a job of the XOF that needs one permutation."""
    return words_in + words_out + KECCAK_ROUNDS + _HASH_OVERHEAD


def _derivation(p: Params) -> int:
    """Return the cycles in which a round's seed gives sigma_A, sigma_B and the next seed."""
    words = beats(p.tree_seed_bytes)
    return _hash(_SEED_WORDS + words, 2 * _SEED_WORDS + words)


def _sampling(p: Params, count: int) -> float:
    """Return the expected cycles to sample ``count`` entries, at a candidate a cycle.

    A block's last word is still being used as the permutation starts, which hides 3 of its rounds.
    """
    candidates = count * 2**p.element_bits / p.q
    permutations = ceil(2 * candidates / _RATE_BYTES) - 1
    return _hash(_SEED_WORDS, 1) + candidates + (KECCAK_ROUNDS - 3) * permutations


def expand(config: Config, p: Params, *, given: bool = False) -> int:
    """Return the cycles of stage 1, for matrices that are sampled or ``given`` by a signature."""
    tests = 2 * (systemizer(config, p, square=True) + 1)
    if given:
        return _SEEK_CYCLES + 2 * p.n**2 + tests
    return round(1 + _derivation(p) + 2 * _sampling(p, p.n**2) + tests)


def compress(config: Config, p: Params) -> int:
    """Return the cycles of stage 4: a piece a cycle, and a pause for each permutation."""
    words, rest = divmod(p.n**2 - p.k, config.widths.s3)
    pieces = words * ceil_div(config.widths.s3, config.piece) + ceil_div(rest, config.piece)
    return round(5 + p.k * pieces + KECCAK_ROUNDS * p.commitment_bytes / _RATE_BYTES)


def stages(config: Config, p: Params) -> dict[str, int]:
    """Return the cycles of each stage for one round."""
    form = systemizer(config, p, square=False)
    cycles = expand(config, p), pi(config, p), form, compress(config, p)
    return dict(zip(STAGES, cycles, strict=True))


def _pipelined(jobs: list[int], rounds: int) -> int:
    """Return the cycles of so many rounds, through stages that take ``jobs`` cycles each.

    A step lasts as long as the slowest stage that has a round. Some have none in the ``partial``
    steps, in which the pipeline fills and empties.
    """
    depth = len(jobs)
    partial = {*range(depth - 1), *range(rounds, rounds + depth - 1)}
    edges = sum(max(jobs[max(0, step - rounds + 1) : step + 1]) for step in partial)
    steps = rounds + depth - 1
    return edges + (steps - len(partial)) * max(jobs) + _STEP * (steps + 1)


def _marks(p: Params) -> tuple[float, float]:
    """Return the expected inner nodes above a challenged leaf, and seeds in the path."""
    marked = revealed = 0.0

    def unmarked(leaves: int) -> float:
        """Return the chance that none of so many leaves is challenged."""
        return comb(p.t - leaves, p.w) / comb(p.t, p.w)

    for height in range(1, p.tree_height + 1):
        whole, rest = divmod(p.t, 1 << height)
        for nodes, leaves in ((whole, 1 << height), (1, rest)):
            if nodes and leaves:
                left = min(leaves, 1 << height - 1)
                children = [below for below in (left, leaves - left) if below]
                marked += nodes * (1 - unmarked(leaves))
                revealed += nodes * sum(unmarked(below) - unmarked(leaves) for below in children)
    return marked, revealed


def tree(p: Params, walk: str) -> int:
    """Return the cycles of a walk of the seed tree: "grow", "regrow" from a path, or "reveal"."""
    words, (marked, revealed) = beats(p.tree_seed_bytes), _marks(p)
    if walk == "reveal":
        visits = 4 * marked + 5 * (revealed + p.w)
        return round(2 + visits + p.path_slots * (1 + _EXPORT_CYCLES * words))
    inner = sum(ceil_div(p.t, 2 << height) for height in range(p.tree_height))
    climbs = p.t - 1 - (p.t - 1).bit_count()
    expansion = _hash(_SEED_WORDS + words, 2 * words)
    grow = 2 + inner * (3 + expansion) + 5 * p.t + climbs
    if walk == "grow":
        return grow
    return round(grow - marked * expansion + revealed * (1 + _IMPORT_CYCLES * words))


def parse_hash(p: Params) -> int:
    """Return the expected cycles to draw w positions and values by rejection, and to mark them."""
    positions = sum(2**p.tree_height / (p.t - i) for i in range(p.w))
    values = p.w * 2 ** (p.s - 1).bit_length() / (p.s - 1)
    drawn = positions * ceil_div(p.tree_height, 8) + values
    pauses = (KECCAK_ROUNDS - BEAT_BYTES + 1) * (drawn // _RATE_BYTES)
    start = _hash(beats(p.digest_bytes), 0)
    return round(start + drawn + 2 * positions + values + p.w * (p.tree_height + 1) + pauses)


def predict(
    config: Config, p: Params, operation: str, *, message_bytes: int, restarts: int
) -> dict[str, int]:
    """Return an operation's cycles by phase. A restart is taken to find the pipeline full."""
    jobs, digest = list(stages(config, p).values()), beats(p.digest_bytes)
    rounds = _pipelined(jobs, p.t)
    refill = sum(max(jobs[: i + 1]) + _STEP for i in range(_RESTARTED_STAGES)) + _derivation(p)
    blocks = (p.t * p.commitment_bytes % _RATE_BYTES + message_bytes) // _RATE_BYTES + 1
    message = beats(message_bytes) + KECCAK_ROUNDS * blocks + 3 + digest
    phases = {
        "load": field_beats(p, Command.of(operation))
        + 3
        + 2 * (1 + _SEEK_CYCLES + _IMPORT_CYCLES * _SEED_WORDS),
        "expand": round(_sampling(p, p.k * (p.n**2 - p.k))) + p.k * (p.k - 1),
        "challenge": (1 << p.tree_height) + p.t + p.t % 2 + 1 + parse_hash(p),
        "message": message,
    }
    if operation == "sign":
        root = _hash(_SEED_WORDS, beats(p.tree_seed_bytes) + _SEED_WORDS)
        return phases | {
            "unpack": 2 * (p.s - 1) * (p.n**2 + 1),
            "tree": root + tree(p, "grow"),
            "rounds": rounds + restarts * refill,
            "responses": _pipelined([jobs[0], response(config, p)], p.w) + 2 * (p.t - p.w),
            "output": tree(p, "reveal") + _EXPORT_CYCLES * (digest + _SEED_WORDS) + 6,
        }
    with_responses = _pipelined([expand(config, p, given=True), *jobs[1:]], p.t)
    return phases | {
        "load": phases["load"] + _IMPORT_CYCLES * digest + 1,
        "unpack": 1 + (p.s - 1) * p.k * p.n**2,
        "tree": 1 + tree(p, "regrow"),
        "rounds": round(rounds + (with_responses - rounds) * p.w / p.t) + restarts * refill,
        "output": 3,
    }


def flush_cycles(config: Config) -> int:
    """Return enough cycles for zeros to pass through the longest chain of processors or of sums."""
    return (config.processor_latency + 1) * max(config.widths) + 32


def wipe_bound(config: Config) -> int:
    """Return more cycles than a wipe takes, which is one for each word of the deepest RAM."""
    packets = config.most(lambda p: p.public_key_bytes + p.secret_key_bytes + p.signature_bytes)
    matrices = 4 * config.most(lambda p: p.s + 1) * config.n**3
    return packets + matrices + 16 * config.most(lambda p: p.t) + flush_cycles(config) + 64
