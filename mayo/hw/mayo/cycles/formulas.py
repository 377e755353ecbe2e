"""Closed formulas for the cycles of the default core and of the hardware paper's design.

They follow from the parameters and the units' named latencies alone. Nothing here looks at a
program, so they are an independent check on ``prediction``, and a search can afford millions.

Both designs have k ALUs and banks, and pipelined AES cores that give an m-vector in every cycle.
An instruction over the k columns of V or S so takes one cycle, and one over the o columns of O
takes ``folds`` = ceil(o / k). All other terms are waits for the pipeline.

The formulas are exact if each of m, o and v is at least ``LEAST_DIMENSION``. A smaller set has
loops that are shorter than the pipeline, and the formulas leave out their waits.
"""

from collections import Counter
from typing import NamedTuple

from mayo._support.inputs import boolean, one_of, whole_number
from mayo.hw.host.protocol import MESSAGE_BYTES
from mayo.hw.host.results import Prediction
from mayo.hw.lib.timing import (
    AES_PIPELINED_LATENCY,
    BEAT_BYTES,
    FIELD_WRITER_LATENCY,
    beats,
    ceil_div,
)
from mayo.hw.lib.timing import ring_shake256_cycles as shake
from mayo.hw.mayo.config import OPERATIONS
from mayo.hw.mayo.cycles.intake import END_CYCLES, START_CYCLES
from mayo.hw.mayo.cycles.latencies import (
    BANK_LATENCY,
    BEAT_NIBBLES,
    COMPARED,
    ELEMENT_SOLVED,
    PIECE_QUEUED,
    PIVOT_INVERTED,
    REFILL,
    SCALAR_ADDED,
    Stage,
)
from mayo.hw.mayo.cycles.prediction import ENGINE_START, MOST_RESTARTS, PHASE_DELAY
from mayo.hw.mayo.defaults import DEFAULT_TAU
from mayo.hw.mayo.isa import Phase
from mayo.params import Params
from mayo.params.official import Table
from mayo.params.params import require_params
from mayo.params.shape import Shape

Cycles = Counter[Phase]

LEAST_DIMENSION = BANK_LATENCY
START = ENGINE_START + PHASE_DELAY + REFILL  # from a request's header to its first instruction
CALL = Stage.ADDRESS + START_CYCLES + END_CYCLES  # of a routine of the intake, besides its words
JUMP = 1 + REFILL
STREAM_WAIT = Stage.ADDRESS  # until the keystream shows that it has been started
AES_START = AES_PIPELINED_LATENCY + 2 - STREAM_WAIT  # with a register before and after the AES
PIVOT = PIVOT_INVERTED - Stage.FETCHED  # from the search for a pivot to the first update
TRANSPOSER_WAIT = Stage.EXECUTE - Stage.FETCHED
SENDING = Stage.EXECUTE + PIECE_QUEUED + FIELD_WRITER_LATENCY - PHASE_DELAY


def closed_form(
    p: Params,
    operation: str,
    *,
    paper: bool = False,
    message_bytes: int = MESSAGE_BYTES,
    restarts: int = 0,
) -> Prediction:
    """Return the cycles of "keygen", "sign" or "verify" on the default core, by closed formulas.

    With ``paper``, the core is the hardware paper's design, which has ``schedule="paper"`` and
    ``solver="echelon"``. The result equals that core's ``predict`` in every phase, unless m, o or
    n - o is below 6: then it lacks some waits, and is too low.
    """
    require_params(p)
    formulas = Formulas(p, p.schedule, boolean(paper, "paper"))
    phases = formulas.phases(
        one_of(operation, OPERATIONS, "the operation"),
        whole_number(message_bytes, "message_bytes", least=0),
        whole_number(restarts, "restarts", least=0, most=MOST_RESTARTS),
    )
    return Prediction(phases)


def is_exact(p: Shape) -> bool:
    """Return whether the formulas count every wait of a set."""
    return min(p.m, p.o, p.v) >= LEAST_DIMENSION


def triangle(size: int) -> int:
    """Return the entries of a triangular matrix."""
    return size * (size + 1) // 2


def wait(distance: int) -> int:
    """Return the wait of a read that comes so many cycles after the store of its word."""
    return max(0, BANK_LATENCY - distance)


def response(pieces: int, nibbles: int, last_field: int) -> int:
    """Return the cycles that send the status and then ``nibbles``, which are read in ``pieces``.

    The last piece of the last field, which has ``last_field`` nibbles, may need a further beat.
    """
    last_piece = (last_field - 1) % BEAT_NIBBLES + 1
    spills = (nibbles - last_piece) % BEAT_NIBBLES + last_piece > BEAT_NIBBLES
    return 1 + pieces + SENDING + spills


class Formulas(NamedTuple):
    """The cycles by phase of a set with the schedule ``Z``, on the default core or the paper's."""

    p: Shape
    Z: Table
    paper: bool = False

    @property
    def folds(self) -> int:
        """The cycles of an instruction over the o columns of O."""
        return ceil_div(self.p.o, self.p.k)

    def phases(self, operation: str, message_bytes: int, restarts: int = 0) -> dict[str, int]:
        """Return the cycles of "keygen", "sign" or "verify" under the labels of their phases."""
        if operation == "keygen":
            cycles = self.keygen()
        elif operation == "sign":
            cycles = self.sign(message_bytes, restarts)
        else:
            cycles = self.verify(message_bytes)
        return {phase.label: cycles[phase] for phase in Phase if cycles[phase]}

    def keygen(self) -> Cycles:
        """P3 = Upper(O^T (P1 O + P2))."""
        p, v, o, folds = self.p, self.p.v, self.p.o, self.folds
        cycles: Cycles = Counter()
        cycles[Phase.HASHING] = START + CALL + self._read_seed() + 1
        cycles[Phase.KEYSTREAM] = AES_START
        cycles[Phase.P1] = STREAM_WAIT + triangle(v) * folds
        if self.paper:
            cycles[Phase.P2] = v * o
            cycles[Phase.P3] = v * o * folds
        else:  # P2 is multiplied as it comes; a row of P1 O is read at once if the ALUs span it
            cycles[Phase.P2] = v * o * folds + v * (1 if folds == 1 else o)
        # An entry of P3 off the diagonal is a sum, which takes a cycle more.
        pieces = beats(p.pk_seed_bytes) + triangle(o) * beats(p.m_bytes) + triangle(o - 1)
        cycles[Phase.OUTPUT] = response(pieces, 2 * p.public_key_bytes, 2 * p.m_bytes)
        return cycles

    def verify(self, message_bytes: int) -> Cycles:
        """U = P S block by block, then the whipped map against t."""
        p, v, o = self.p, self.p.v, self.p.o
        cycles: Cycles = Counter()
        cycles[Phase.HASHING] = START + CALL + beats(p.signature_bytes) + beats(p.pk_seed_bytes) + 2
        cycles[Phase.KEYSTREAM] = AES_START
        cycles[Phase.P1] = triangle(v)
        cycles[Phase.P2] = v * o + (2 * v if self.paper else 0)

        # Meanwhile the intake reads P3 and hashes the message. The engine waits for what is left.
        intake = CALL + self._read_P3() + self._hash_message(message_bytes)
        meanwhile = AES_START + cycles[Phase.P1] + cycles[Phase.P2]
        cycles[Phase.HASHING] += max(1, intake - meanwhile)

        cycles[Phase.P3] = triangle(o)
        if p.linear_term:
            cycles[Phase.KEYSTREAM] += AES_START
            cycles[Phase.LINEAR_TERM] = 1 + STREAM_WAIT + p.n
        cycles[Phase.EMULSIFY_Y] = self._whip(p.n) + 1 + BANK_LATENCY
        cycles[Phase.OUTPUT] = COMPARED - Stage.EXECUTE - 1 + response(0, 0, BEAT_NIBBLES)
        return cycles

    def sign(self, message_bytes: int, restarts: int) -> Cycles:
        """Attempts at A x = y until one has a solution, then s_i = (v_i + O x_i, x_i)."""
        p, attempts = self.p, restarts + 1
        cycles = Counter({phase: attempts * count for phase, count in self.attempt().items()})
        salt = beats(p.salt_bytes) + shake(p.digest_bytes + 2 * p.salt_bytes, p.salt_bytes)
        hashes = self._read_seed() + self._hash_message(message_bytes) + salt
        cycles[Phase.HASHING] += START + CALL + hashes
        if self.paper:  # L = (P1 + P1^T) O + P2 serves every attempt
            cycles[Phase.HASHING] += 1
            cycles[Phase.KEYSTREAM] += AES_START
            cycles[Phase.L] = self._symmetric_product(self.folds)
            cycles[Phase.P2] = p.v * p.o
        else:  # the wait between two calls, which the first attempt's hashing hides
            cycles[Phase.HASHING] += restarts * Stage.ADDRESS
        cycles[Phase.ELIMINATE] += restarts * 2 * JUMP
        cycles[Phase.SIGNATURE], cycles[Phase.OUTPUT] = self._signature()
        return cycles

    def attempt(self) -> Cycles:
        """Draw the vinegar vectors, build A and y, and eliminate."""
        p, v, o, k, folds = self.p, self.p.v, self.p.o, self.p.k, self.folds
        cycles: Cycles = Counter()
        vinegar = shake(p.digest_bytes + 2 * p.salt_bytes + 1, k * p.v_bytes + p.r_bytes)
        cycles[Phase.HASHING] = CALL + vinegar + 1
        cycles[Phase.KEYSTREAM] = AES_START
        if self.paper:
            cycles[Phase.P1] = STREAM_WAIT + triangle(v)
            cycles[Phase.M] = v * o + k * o
        else:
            cycles[Phase.P1] = self._symmetric_product(1)
            cycles[Phase.P2] = v * o
            cycles[Phase.M] = k * (v * folds + o)
        if p.linear_term:
            cycles[Phase.KEYSTREAM] += AES_START
            cycles[Phase.LINEAR_TERM] = 1 + STREAM_WAIT + v * (1 + folds) + o
        cycles[Phase.EMULSIFY_A] = self._emulsify_A()
        cycles[Phase.EMULSIFY_Y] = self._whip(v) + k * o + 1
        if self.paper:
            groups = ceil_div(p.m, DEFAULT_TAU)
            cycles[Phase.TRANSPOSE] = groups * (k * o + 1 + TRANSPOSER_WAIT) + p.m
            cycles[Phase.ELIMINATE] = self._echelon_form() + self._substitute_back() + JUMP
        else:
            cycles[Phase.ELIMINATE] = self._eliminate_columns() + JUMP
        return cycles

    def _read_seed(self) -> int:
        """Read the secret seed, and expand it to the public seed and O."""
        p = self.p
        return beats(p.salt_bytes) + shake(p.salt_bytes, p.pk_seed_bytes + p.O_bytes)

    def _hash_message(self, message_bytes: int) -> int:
        """The digest, and then t, with round 3's key and IV for the linear term."""
        p = self.p
        target_bytes = p.m_bytes + (32 if p.linear_term else 0)
        target = shake(p.digest_bytes + p.salt_bytes, target_bytes)
        return shake(message_bytes, p.digest_bytes) + target

    def _read_P3(self) -> int:
        """Each m-vector takes whole cycles, up to the one that the last beat belongs to."""
        p = self.p
        vectors = BEAT_BYTES * (beats(p.P3_bytes) - 1) // p.m_bytes
        return vectors * beats(p.m_bytes) + beats(p.P3_bytes) - beats(vectors * p.m_bytes)

    def _symmetric_product(self, steps: int) -> int:
        """Each word of P1 serves twice, and each row ends with a sum. The shortest rows wait."""
        v = self.p.v
        waits = sum(wait((2 * length - 1) * steps) for length in range(1, BANK_LATENCY))
        return STREAM_WAIT + (2 * triangle(v) + v) * steps + waits

    def _whip(self, rows: int) -> int:
        """The products s_i^T u_j, then Horner's rule, which waits for those with the last u_j."""
        k, first_of_last = self.p.k, max(self.Z[-1])
        terms_before = sum(exponent > first_of_last for row in self.Z for exponent in row)
        return k * rows + k * k + wait(1 + terms_before)

    def _emulsify_A(self) -> int:
        """Horner's rule from each block's highest exponent, and a store. M may not be ready."""
        first, last_M = self.Z[0], 0 if self.p.linear_term else -1
        steps = sum(max(exponents) + 2 for exponents in self.Z)
        return self.folds * steps + wait(self.folds * (1 + max(first) - first[last_M]))

    def _eliminate_columns(self) -> int:
        """Each of the ko columns gives a pivot, which updates y and the blocks from its own on."""
        o, k, folds = self.p.o, self.p.k, self.folds
        cycles = k * o * (PIVOT + 1) + o * triangle(k) * folds
        for blocks in range(1, min(k, BANK_LATENCY) + 1):  # too few to hide the banks' latency
            cycles += wait(blocks * folds + 1) if blocks < k else 0  # the block's first column
            cycles += (o - 1) * wait((blocks - 1) * folds + 2)
        solution_stored = max(0, ELEMENT_SOLVED + SCALAR_ADDED - JUMP - 1)
        return cycles + wait(1) + k * o + solution_stored

    def _echelon_form(self) -> int:
        """Each row gives a pivot, which updates the groups of k rows from its own on."""
        m, k = self.p.m, self.p.k
        cycles = 0
        for start in range(0, m, k):
            rows, groups = min(k, m - start), ceil_div(m - start, k)
            waits = rows - 1 if start == 0 else rows  # the first row of all is there already
            cycles += rows * (PIVOT + groups + 1) + waits * wait(groups + 1)
        return cycles

    def _substitute_back(self) -> int:
        """Each row's pivot updates the groups up to its own, which it has waited for."""
        m, k = self.p.m, self.p.k
        updates = sum(row // k + 1 for row in range(m))
        earlier_groups = ceil_div(m, k) - 1  # each was stored a cycle sooner
        return m * (wait(1) + PIVOT) + updates - earlier_groups

    def _signature(self) -> tuple[int, int]:
        """Return the cycles that make the signature, and those that send it.

        The vinegar and the oil of each s_i are gathered in parts of at most m elements.
        """
        p, o, k, folds = self.p, self.p.o, self.p.k, self.folds
        vinegar, oil = ([min(p.m, n - start) for start in range(0, n, p.m)] for n in (p.v, o))
        making = sum(rows * (folds + 1) + wait(rows + folds) + o for rows in vinegar) + o
        part_pieces = [ceil_div(rows, BEAT_NIBBLES) for rows in vinegar + oil]
        pieces = k * sum(part_pieces) + p.n * k % 2 + beats(p.salt_bytes)
        sending = response(pieces, 2 * p.signature_bytes, 2 * p.salt_bytes)
        return making, wait(2 + sum(part_pieces[:-1])) + sending
