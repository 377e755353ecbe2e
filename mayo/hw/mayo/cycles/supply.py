"""When the engine can claim each m-vector of the keystream and of P3.

The models follow ``circuit.supply`` to the cycle, with the stock AES. Times are cycle numbers.
For a core of several sets, a model takes ``config.for_set(p)``.
"""

from collections import deque
from enum import Enum, auto

from mayo.errors import InvalidValue
from mayo.hw.lib.timing import (
    AES_ITERATIVE_PERIOD,
    AES_ITERATIVE_REFILL,
    BEAT_BYTES,
    aes_start_cycles,
    beats,
    ceil_div,
)
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.trace import Numbers
from mayo.hw.mayo.cycles.transitions import State, Transitions
from mayo.params import Params

AES_BLOCK_BYTES = 16
PIECE_BYTES = 4  # what a supply of one m-vector collects in a cycle
COLLECTOR_LATENCY = 2  # a piece's register, and the shift register
FETCH_CYCLES = 2  # from reading a buffer to the first slice: its output register, and the outlet's
_KEY_CYCLES = 1  # the AES starts from registers
_QUEUE_DEPTH = 16  # LUT memory is no cheaper if it is shallower


class Buffering(Enum):
    """Where the keystream's m-vectors wait for their claims."""

    ON_DEMAND = auto()  # in the AES, which is known to give one in every cycle
    QUEUE = auto()  # in a short queue, which a slower AES fills at its own pace
    ONE_VECTOR = auto()  # in a shift register, which is enough for one iterative core
    STORE = auto()  # in a RAM that holds all of P1 and P2


def buffering(config: Config) -> Buffering:
    """Return the smallest buffer that loses none of the AES's rate."""
    if not config.on_the_fly:
        return Buffering.STORE
    if config.aes == "iterative":
        return Buffering.ONE_VECTOR if config.aes_cores == 1 else Buffering.QUEUE
    enough_cores = all(AES_BLOCK_BYTES * config.aes_cores >= p.m_bytes for p in config.sets)
    return Buffering.ON_DEMAND if enough_cores and not config.parts.aes else Buffering.QUEUE


def check_lead(lead: int) -> None:
    """Refuse a time from claim to slice that leaves no register between the claim and the fetch."""
    if lead <= FETCH_CYCLES:
        raise ValueError(f"the lead must be at least {FETCH_CYCLES + 1} cycles, not {lead}")


def queue_depth(lead: int) -> int:
    """Return the places in the keystream's queue, which are enough for a claim in every cycle."""
    return max(_QUEUE_DEPTH, lead)


def filled_slices(config: Config) -> int:
    """Return the slices that hold any of an m-vector's elements."""
    return ceil_div(config.params.m, config.elements)


def matrix_vectors(p: Params) -> int:
    """Return the m-vectors of P1 and P2."""
    return (p.P1_bytes + p.P2_bytes) // p.m_bytes


def first_vector_cycles(config: Config) -> int:
    """Return the cycles from a start until ``available``, for ``Buffering.ON_DEMAND``."""
    return _first_blocks_cycles(config) + 1


def _first_blocks_cycles(config: Config) -> int:
    """Return the cycles from the keystream's start until the AES's first blocks are valid."""
    between = aes_start_cycles(pipelined=config.aes != "iterative", tower=config.aes == "tower")
    return _KEY_CYCLES + between + 1


def _waits_for_ever(reason: str) -> InvalidValue:
    return InvalidValue(f"the program waits for ever: {reason}")


class _Steady:
    """A supply that is available from cycle ``first`` on."""

    def __init__(self, first: int) -> None:
        self._first = first

    def claim(self, t: int) -> int:
        return max(t, self._first)


class _Words:
    """A source of words of ``size`` bytes, whose first is valid in cycle ``first``.

    Each later one is valid ``period`` cycles after the one before it was, and no sooner than
    ``refill`` cycles after that was read.
    """

    def __init__(self, size: int, first: int, period: int = 1, refill: int = 1) -> None:
        self.size, self.valid, self._period, self._refill = size, first, period, refill

    def read(self, t: int) -> int:
        """Read the next word in the first possible cycle from ``t`` on, and return that."""
        t = max(t, self.valid)
        self.valid = max(self.valid + self._period, t + self._refill)
        return t


def _aes_words(config: Config, start: int) -> _Words:
    """Return the AES's output, after the keystream's start in cycle ``start``."""
    size, first = AES_BLOCK_BYTES * config.aes_cores, start + _first_blocks_cycles(config)
    if config.aes == "iterative":
        return _Words(size, first, AES_ITERATIVE_PERIOD, AES_ITERATIVE_REFILL)
    return _Words(size, first)


class _Gearbox:
    """The ``Gearbox`` from the AES to m-vectors, after a start in cycle ``start``."""

    def __init__(self, config: Config, start: int) -> None:
        self._words, self._vector_bytes = _aes_words(config, start), config.params.m_bytes
        self._left = 0  # the bytes that it holds
        self._moved = start  # when the last m-vector left it

    def move(self, room: int = 0) -> int:
        """Return when the next m-vector leaves, if it may from cycle ``room`` on."""
        words, t = self._words, self._moved + 1
        left = self._left - self._vector_bytes
        while left < -words.size:
            t, left = words.read(t) + 1, left + words.size
        t = max(t, room)
        if left < 0:  # the word that completes the m-vector is read as that leaves
            t, left = words.read(t), left + words.size
        self._moved, self._left = t, left
        return t

    def save(self, t: int) -> State:
        return self._left, self._moved - t, self._words.valid - t

    def restore(self, state: State, t: int) -> None:
        self._left, self._moved, self._words.valid = state[0], state[1] + t, state[2] + t


class _Queued:
    """A ``VectorQueue`` behind the gearbox."""

    def __init__(self, source: _Gearbox, lead: int) -> None:
        self._source, self._freeing = source, lead - FETCH_CYCLES + 1
        self._free = deque([0] * queue_depth(lead))  # when each place is free

    def claim(self, t: int) -> int:
        t = max(t, self._source.move(self._free.popleft()) + 1)
        self._free.append(t + self._freeing)
        return t

    def save(self, t: int) -> State:
        return *self._source.save(t), *[free - t for free in self._free]

    def restore(self, state: State, t: int) -> None:
        self._source.restore(state, t)
        self._free = deque([free + t for free in state[-len(self._free) :]])


class _OneVector:
    """A ``OneVector`` that collects from ``words``.

    Attributes:
        reads: The cycle in which each word is read, as far as the claims so far decide it.
    """

    def __init__(self, config: Config, lead: int, words: _Words) -> None:
        self._words, self._vector_bytes = words, config.params.m_bytes
        self._steps = ceil_div(self._vector_bytes, PIECE_BYTES)
        self._pause = lead - FETCH_CYCLES + filled_slices(config)  # from a claim to the next step
        self._left = 0  # the bytes that the collector has left over
        self._held = self._word_pieces = words.size // PIECE_BYTES  # the pieces in the splitter
        self.reads = [words.read(0)]
        self._available = self._collect(0)

    def claim(self, t: int) -> int:
        t = max(t, self._available)
        self._available = self._collect(t + self._pause)
        return t

    def save(self, t: int) -> State:
        times = self._available, self.reads[-1], self._words.valid
        return self._left, self._held, *[time - t for time in times]

    def restore(self, state: State, t: int) -> None:
        self._left, self._held = state[:2]
        self._available, self.reads[-1], self._words.valid = (time + t for time in state[2:])

    def _collect(self, t: int) -> int:
        """Return when the next m-vector is available, if its steps may begin in cycle ``t``."""
        missing = ceil_div(self._vector_bytes - self._left, PIECE_BYTES)
        self._left += missing * PIECE_BYTES - self._vector_bytes
        spare_steps = self._steps - missing  # the last step may need no piece
        while missing:
            taken = min(missing, self._held)
            t = max(t, self.reads[-1] + 1) + taken
            missing, self._held = missing - taken, self._held - taken
            if not self._held:
                self.reads.append(self._words.read(t))
                self._held = self._word_pieces
        return t + spare_steps


class KeystreamModel:
    """The timing of ``Keystream(config, lead)``, from its reset."""

    def __init__(self, config: Config, lead: int) -> None:
        check_lead(lead)
        self._config, self._lead, self._buffering = config, lead, buffering(config)
        self._stream: _Steady | _Queued | _OneVector | None = None
        self._storing_until: int | None = None  # when P1 and P2 are whole, if they are under way
        self._P_stored = False
        self._transitions = Transitions()

    def start_P(self, t: int) -> None:
        """Begin P1 and P2 with a pulse in cycle ``t``."""
        if self._buffering is not Buffering.STORE:
            self._start(t)
            return
        self._stop_storing(t)
        if self._P_stored:
            self._stream = _Steady(t + _KEY_CYCLES + 1)
        else:
            self._storing_until = self._store(t, matrix_vectors(self._config.params))

    def start_lambda(self, t: int) -> None:
        """Begin lambda with a pulse in cycle ``t``."""
        p = self._config.params
        if not p.linear_term:
            raise InvalidValue(f"the program streams lambda, which revision {p.revision} lacks")
        if self._buffering is not Buffering.STORE:
            self._start(t)
            return
        self._stop_storing(t)
        self._store(t, p.n)

    def claim(self, t: int) -> int:
        """Claim the next m-vector in the first possible cycle from ``t`` on, and return that."""
        if self._stream is None:
            raise _waits_for_ever("it takes from the keystream before it starts one")
        return self._stream.claim(t)

    def delay_of_claims(self, t: int, gaps: Numbers) -> int:
        """Return the total wait of further claims, each a gap after the last, from one in ``t``."""
        if isinstance(self._stream, _Queued | _OneVector):
            return self._transitions.delay(self._stream, t, gaps.tolist())
        return 0

    def _start(self, t: int) -> None:
        config, lead = self._config, self._lead
        if self._buffering is Buffering.ON_DEMAND:
            self._stream = _Steady(t + first_vector_cycles(config))
        elif self._buffering is Buffering.QUEUE:
            self._stream = _Queued(_Gearbox(config, t), lead)
        else:
            self._stream = _OneVector(config, lead, _aes_words(config, t))

    def _store(self, t: int, vectors: int) -> int:
        """Store a stream that starts in cycle ``t``, and return when its last vector is written."""
        source = _Gearbox(self._config, t)
        written = max(source.move() for _ in range(vectors))
        self._stream = _Steady(written + 1)
        return written

    def _stop_storing(self, t: int) -> None:
        """Note a start in cycle ``t``, which loses P1 and P2 unless they are whole by then."""
        if self._storing_until is not None:
            self._P_stored, self._storing_until = self._storing_until <= t, None


class P3Model:
    """The timing of ``P3Supply(config, lead, buffered=buffered)``, from its reset."""

    def __init__(self, config: Config, lead: int, *, buffered: bool) -> None:
        check_lead(lead)
        self._config, self._lead, self._buffered = config, lead, buffered
        self._vectors = config.params.P3_bytes // config.params.m_bytes
        self._last_word = beats(config.params.P3_bytes) - 1
        self._queue: deque[int] = deque()  # when each m-vector in the buffer is available
        self._unbuffered: _OneVector | None = None
        self._claims = 0
        self._end: int | None = None  # of the words, if they go into the buffer

    def begin(self, t: int) -> None:
        """Offer the first word in cycle ``t``, and each next one as soon as the last is taken."""
        if not self._buffered:
            self._unbuffered = _OneVector(self._config, self._lead, _Words(BEAT_BYTES, t))
            return
        size = self._config.params.m_bytes
        steps = beats(size)
        self._queue.extend(t + (j + 1) * steps + COLLECTOR_LATENCY for j in range(self._vectors))
        vector = BEAT_BYTES * self._last_word // size  # the one that takes the last word
        self._end = t + vector * steps + self._last_word + 1 - beats(vector * size)

    def claim(self, t: int) -> int:
        """Claim the next m-vector in the first possible cycle from ``t`` on, and return that."""
        if self._queue:
            return max(t, self._queue.popleft())
        if self._unbuffered is None or self._claims == self._vectors:
            raise _waits_for_ever("it takes more m-vectors of P3 than have come")
        self._claims += 1
        return self._unbuffered.claim(t)

    def delay_of_claims(self, t: int, gaps: Numbers) -> int:
        """Return the total wait of further claims, each a gap after the last, from one in ``t``."""
        claimed = t
        for gap in gaps.tolist():
            claimed = self.claim(claimed + gap)
        return claimed - t - int(gaps.sum())

    def end(self) -> int:
        """Return the cycle after the one in which the last word is taken."""
        if self._unbuffered and len(self._unbuffered.reads) > self._last_word:
            return self._unbuffered.reads[self._last_word] + 1
        if self._end is None:
            raise _waits_for_ever("P3 cannot all come in before more of its m-vectors are taken")
        return self._end
