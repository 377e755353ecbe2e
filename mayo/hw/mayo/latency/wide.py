"""The wide engine's cycles."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mayo.hw.lib.timing import BEAT_BYTES, SERIAL_CLEAR_CYCLES, beats, ceil_div
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Phase
from mayo.hw.mayo.latency.model import Model, spills, triangle

_START = 4  # the header, the jump to the job, and two pipeline stages
_PIVOT = 3  # find, invert, normalise


class Pass(NamedTuple):
    """Rows of words from the keystream. A word takes ``word`` cycles, and more in some places."""

    phase: Phase
    lengths: Sequence[int]
    word: int
    row_end: int = 0
    row_start: int = 0
    last_row: int = 0

    @property
    def cycles(self) -> int:
        by_row = len(self.lengths) * (self.row_start + self.row_end)
        return sum(self.lengths) * self.word + by_row + self.lengths[-1] * self.last_row

    def words(self) -> Iterator[int]:
        for number, length in enumerate(self.lengths, start=1):
            word = self.word + self.last_row * (number == len(self.lengths))
            for c in range(length):
                yield word + self.row_start * (c == 0) + self.row_end * (c == length - 1)


class WideModel(Model):
    def __init__(self, config: Config, message_bytes: int, restarts: int) -> None:
        super().__init__(config, message_bytes, restarts)
        self.paper = config.schedule == "paper"
        self.matrices_stored = False

    def start(self, routine: int) -> None:
        """Count up to the end of a job's first routine, which a clearing Keccak holds up."""
        self.cycles[Phase.HASHING] += (
            (1 + SERIAL_CLEAR_CYCLES if self.serial else _START) + 1 + routine
        )

    def alu(self, columns: int) -> int:
        """The cycles of an operation that stays in the accumulators."""
        return ceil_div(columns, self.config.alus)

    def memory(self, columns: int) -> int:
        """The cycles of one in which every column reads or writes memory."""
        return ceil_div(columns, self.config.banks)

    def store(self, columns: int) -> int:
        return self.memory(columns) - self.alu(columns)

    def product(self, phase: Phase, lengths: Sequence[int], columns: int) -> Pass:
        return Pass(phase, lengths, self.alu(columns), row_end=self.store(columns))

    def symmetric_product(self, phase: Phase, columns: int, *, keep_U: bool) -> Pass:
        row_end = self.memory(columns) + keep_U * self.store(columns)
        return Pass(phase, triangle(self.p.v), self.alu(columns) + self.memory(columns), row_end)

    def P2_by_columns(self, columns: int) -> Pass:
        rows = [self.p.o] * self.p.v
        return Pass(Phase.P2, rows, self.alu(columns), last_row=self.store(columns))

    def stream(self, *passes: Pass) -> None:
        """Count passes over one keystream, which the AES may be too slow for."""
        self.cycles[Phase.KEYSTREAM] += self.aes_start
        for x in passes:
            self.cycles[x.phase] += x.cycles
        size, m_bytes = 16 * self.config.aes_cores, self.p.m_bytes
        if self.aes_period == 1 and size >= m_bytes:
            return
        # The AES starts its next blocks when the last are taken. Those that complete a word are
        # taken with it, and any before them as soon as the word before has gone.
        now = offered = free = held = 0
        for x in passes:
            for word in x.words():
                start = now
                while held < m_bytes:
                    held += size
                    taken = max(offered, free, now * (held >= m_bytes))
                    offered, free, now = taken + self.aes_period, taken + 1, max(now, taken)
                self.cycles[x.phase if start else Phase.KEYSTREAM] += now - start
                held, free, now = held - m_bytes, now + 1, now + word

    def stream_P(self, *passes: Pass) -> None:
        self.cycles[Phase.HASHING] += 1
        if self.config.on_the_fly:
            self.stream(*passes)
            return
        if not self.matrices_stored:
            self.stream(Pass(Phase.KEYSTREAM, [*triangle(self.p.v), self.p.v * self.p.o], 1))
            self.matrices_stored = True
        self.cycles[Phase.KEYSTREAM] += 1
        for x in passes:
            self.cycles[x.phase] += x.cycles

    def whip(self, rows: int) -> None:
        k = self.p.k
        if self.config.unrolled:
            self.cycles[Phase.EMULSIFY_Y] += k * rows * self.memory(k) + k * k
        else:
            self.cycles[Phase.EMULSIFY_Y] += k * k * rows + k * (k + 1) // 2

    def respond(self, cycles: int, nibbles: int, last_field: int) -> None:
        """Add the status, the pipeline, and the beat that a last piece may spill into."""
        pipeline = 3 + self.config.sees_secrets
        self.cycles[Phase.OUTPUT] += cycles + spills(nibbles, last_field) + pipeline

    def expand_secret_key(self) -> None:
        p = self.p
        L = self.symmetric_product(Phase.L, p.o, keep_U=False)
        self.stream_P(L, Pass(Phase.P2, [p.o] * p.v, 1))

    def fill_slot(self) -> None:
        self.start(self.read_seed + 1)
        self.expand_secret_key()
        self.cycles[Phase.HASHING] += 1

    def load_key(self) -> None:
        self.fill_slot()
        self.respond(0, 16, 16)

    def generate_key(self) -> None:
        self.fill_slot()
        self.public_key()

    def zeroise(self) -> None:
        self.start(2)
        self.respond(self.config.key_words, 16, 16)

    def keygen(self) -> None:
        self.start(self.read_seed)
        self.public_key()

    def public_key(self) -> None:
        p, o = self.p, self.p.o
        P1 = self.product(Phase.P1, triangle(p.v), o)
        if self.paper:
            self.stream_P(P1, Pass(Phase.P2, [o] * p.v, 1))
            self.cycles[Phase.P3] += self.product(Phase.P3, [p.v] * o, o).cycles
        else:
            self.stream_P(P1, self.P2_by_columns(o))
        # An entry off the diagonal takes two cycles to add up, which its beats may hide.
        word, off_diagonal = beats(p.m_bytes), o * (o - 1) // 2
        cycles = 2 + o * word + off_diagonal * max(2, word)
        self.respond(cycles, 2 * p.P3_bytes, 2 * p.m_bytes)

    def verify(self) -> None:
        p, k = self.p, self.p.k
        self.start(self.read_signature)
        started = self.cycles.total() + 1
        P2 = self.product(Phase.P2, [p.o] * p.v, k)
        if self.paper:
            self.cycles[Phase.P2] += 2 * p.v * self.memory(k)
        elif p.o > 1:
            P2 = P2._replace(row_start=self.store(k))
        self.stream_P(self.product(Phase.P1, triangle(p.v), k), P2)

        # P3 is read and the message is hashed meanwhile, at a beat or an m-vector a cycle.
        P3_beats = beats(p.P3_bytes)
        read_P3 = max(P3_beats, BEAT_BYTES * (P3_beats - 1) // p.m_bytes + 1)
        hashed = started + 1 + read_P3 + self.hash_message
        self.cycles[Phase.HASHING] += 1 + max(0, hashed - self.cycles.total())
        self.finish_verifying()
        self.respond(0, 16, 16)

    def finish_verifying(self) -> None:
        p, k = self.p, self.p.k
        self.cycles[Phase.P3] += self.product(Phase.P3, triangle(p.o), k).cycles
        if p.linear_term:
            self.stream(Pass(Phase.LINEAR_TERM, [p.n], 1))
            self.cycles[Phase.LINEAR_TERM] += 1
        self.whip(p.n)
        self.cycles[Phase.EMULSIFY_Y] += 2

    def sign_with_slot(self) -> None:
        self.sign(resident=True)

    def sign(self, *, resident: bool = False) -> None:
        p = self.p
        self.start(self.start_signing)
        if self.paper and not resident:
            self.expand_secret_key()
        for _ in range(self.restarts + 1):
            self.linear_system(from_L=self.paper or resident)
            self.eliminate()
        self.cycles[Phase.ELIMINATE] += 3 * self.restarts + 1

        o, k = p.o, p.k
        vinegar, oil = self.pieces(p.v), self.pieces(o)
        self.cycles[Phase.SIGNATURE] += (
            p.v * (self.alu(o) + self.alu(k))
            + len(vinegar) * (self.store(o) + o * self.alu(k) + self.store(k))
            + o * self.alu(k)
            + len(oil) * self.store(k)
        )
        self.send_signature()

    def send_signature(self) -> None:
        p, padding = self.p, self.p.n * self.p.k % 2
        pieces = sum(ceil_div(x, 16) for x in self.pieces(p.v) + self.pieces(p.o))
        cycles = p.k * pieces + padding + beats(p.salt_bytes)
        self.respond(cycles, 2 * p.signature_bytes, 2 * p.salt_bytes)

    def linear_system(self, *, from_L: bool) -> None:
        p, o, k = self.p, self.p.o, self.p.k
        self.cycles[Phase.HASHING] += 1 + self.hash_vinegar
        if from_L:
            self.stream_P(self.product(Phase.P1, triangle(p.v), k))
            self.cycles[Phase.M] += k * p.v * self.memory(o)
        else:
            self.stream_P(self.symmetric_product(Phase.P1, k, keep_U=True), self.P2_by_columns(k))
            self.cycles[Phase.M] += k * (p.v * self.alu(o) + o)
        if p.linear_term:
            vinegar = Pass(Phase.LINEAR_TERM, [p.v], 1 + self.memory(o))
            self.stream(vinegar, Pass(Phase.LINEAR_TERM, [o], 1))
            self.cycles[Phase.LINEAR_TERM] += 1

        # Horner's rule runs from each block's highest exponent: k terms, shifts, and a store.
        shifts = sum(max(exponents) + 1 - k for exponents in p.schedule)
        if self.config.unrolled:
            self.cycles[Phase.EMULSIFY_A] += k * (k + 1) * self.memory(o) + shifts * self.alu(o)
        else:
            self.cycles[Phase.EMULSIFY_A] += (k * (k + 1) + shifts) * o
        self.whip(p.v)
        self.cycles[Phase.EMULSIFY_Y] += k * self.memory(o) + o + 1

    def eliminate(self) -> None:
        m, o, k, tau = self.p.m, self.p.o, self.p.k, self.config.tau
        if not self.config.by_rows:
            updates = o * k * (k + 1) // 2 * self.memory(o)
            self.cycles[Phase.ELIMINATE] += k * o * (_PIVOT + 2) + updates
            return
        columns = k * o + 1
        transpose = ceil_div(m, tau) * (columns + 1) + m if tau else 2 * m * columns
        self.cycles[Phase.TRANSPOSE] += transpose
        if self.config.solver == "jordan":
            self.cycles[Phase.ELIMINATE] += m * (_PIVOT + 2 + self.memory(m))
            return
        # A row updates those from its own group on, and later those up to that group's end.
        for start in range(0, m, self.config.alus):
            stop = min(start + self.config.alus, m)
            updates = self.memory(m - start) + self.memory(stop)
            self.cycles[Phase.ELIMINATE] += (stop - start) * (_PIVOT + 3 + updates)
