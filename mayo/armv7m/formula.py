"""The default firmware's cycles and RAM by a formula, quick enough for a parameter search.

It counts what the firmware does, and prices each step as the Cortex-M4's cycle model does. The
figures are for compact keys, a 32-byte message and no restart. No board has run them.
"""

from dataclasses import dataclass
from typing import NamedTuple

from mayo._support.inputs import one_of, type_name
from mayo.keys.implementation import OPERATIONS
from mayo.params.shape import Shape


class _Price(NamedTuple):
    """The cycles of a step on a whole block of 32 elements, on a half block, and besides."""

    whole: float
    half: float
    fixed: float = 0


# The assembly kernels. These follow from their instructions.
_AES_BLOCK, _AES_READ = 473, 270
_CONVERT, _CONVERT_ROUND_1 = _Price(26.5, 18, 5), _Price(11, 0, 5)
_DOT_STEP, _DOT_SUM = _Price(24.9, 14.9), _Price(44, 41)
_OUTER_STEP, _OUTER_VECTOR, _CALL = _Price(30, 18), _Price(17, 19), _Price(38, 38)
_PLANE_STEP_OF_4, _PLANE_STEP_OF_2, _PLANE = 13.75, 8.75, 48
_TABLE, _LOOKUPS, _LOOKUP_SUM = _Price(152, 76), _Price(40, 24), _Price(103, 90)
_LOOKUP_GROUP = _Price(66, 46)
# The C. These are read off profiles, and another compiler changes them.
_KECCAK, _ELEMENT = 16_900, 14
_FACTORS, _COMBINE, _GROUP = 45, 110, 170
_ENTRY, _PIVOT = _Price(15, 13, 10), _Price(190, 200, 150)
_SHIFT, _REDUCE, _PACK = _Price(36, 18, 22), 90, _Price(50, 25, 40)

_SHAKE_RATE = 136
_AES_BYTES = 1370  # a key schedule, its cursors and its table
_SHAKE_STACK = 1560  # two states, and the wiping of spills


@dataclass(frozen=True)
class Prediction:
    """One operation's modelled cost, as ``Run`` counts it on a Cortex-M4."""

    cycles: int
    stack_bytes: int
    ram_bytes: int


def _ceiling(numerator: int, denominator: int) -> int:
    return -(-numerator // denominator)


class _Firmware:
    """The sizes of src/mayo_layout.h, and the cycles and stack of each operation."""

    def __init__(self, p: Shape) -> None:
        self.p = p
        self.half = int(p.encoding == "nibble" and 1 <= p.m % 32 <= 16)
        self.whole = _ceiling(p.m, 32) - self.half
        self.vector_bytes = 16 * self.whole + 8 * self.half
        self.triangle = p.v * (p.v + 1) // 2
        self.groups = _ceiling(p.n, 4)
        self.sweep = min(self.groups, 40)
        if (p.m <= 64 or p.k < 6) and self.groups <= 64:
            self.sweep = _ceiling(self.groups, 2)
        self.oil_bytes = (p.n + 3) * p.o
        self.read_stack = p.n * p.m_bytes + 340

    def price(self, step: _Price) -> float:
        return step.whole * self.whole + step.half * self.half + step.fixed

    def hash(self, output_bytes: int) -> float:
        return _KECCAK * _ceiling(output_bytes, _SHAKE_RATE)

    def convert(self, vectors: int) -> float:
        p = self.p
        step, stride = _CONVERT, p.m_bytes
        if p.encoding == "bitsliced":
            step, stride = _CONVERT_ROUND_1, p.m // 8
        unaligned = (0, 1.25, 0.5, 1.25)[stride % 4]  # the mean penalty of a word
        return vectors * (self.price(step) + unaligned * p.m_bytes / 4)

    def expand(self, vectors: int, reads: int) -> float:
        aes = vectors * self.p.m_bytes / 16 * _AES_BLOCK + reads * _AES_READ
        return aes + self.convert(vectors)

    def dots(self, vectors: int, calls: int, width: int) -> float:
        sums = vectors * self.price(_DOT_STEP) + calls * self.price(_DOT_SUM)
        return width * sums + calls * self.price(_CALL)

    def rows(self, *widths: int) -> float:
        """Return the cycles to multiply all of P1 by some sets of secret vectors."""
        v, pairs = self.p.v, self.whole // 2
        by_pair: float = self.triangle * _FACTORS + v * sum(widths) * _COMBINE
        for width in widths:
            fours, twos = (width + 1) // 4, int(width % 4 in (1, 2))
            steps = fours * _PLANE_STEP_OF_4 + twos * _PLANE_STEP_OF_2
            by_pair += 9 * self.triangle * steps + v * (fours + twos) * (9 * _PLANE + _GROUP)
        single = self.triangle * _DOT_STEP.whole + v * _DOT_SUM.whole
        half = self.triangle * _DOT_STEP.half + v * _DOT_SUM.half
        return pairs * by_pair + sum(widths) * (self.whole % 2 * single + self.half * half)

    def group_bytes(self, width: int) -> int:
        return _ceiling(width, 4) * (36 * _ceiling(self.p.v, 8) + 296)

    def outer(self, vectors: int, calls: int, width: int) -> float:
        each = width * self.price(_OUTER_STEP) + self.price(_OUTER_VECTOR)
        return vectors * each + calls * self.price(_CALL)

    def whip(self, vectors: int, shifts: int, sums: int) -> float:
        words_to_reduce = _ceiling(self.p.k * (self.p.k + 1) // 2, 8) + 1
        moving = vectors * self.price(_PACK) + shifts * self.price(_SHIFT)
        return moving + sums * words_to_reduce * _REDUCE

    def expand_P(self) -> float:
        p = self.p
        return self.expand(self.triangle + p.v * p.o, 2 * p.v)

    def expand_oil(self) -> float:
        p = self.p
        return self.hash(p.pk_seed_bytes + p.O_bytes) + p.v * p.o * _ELEMENT

    def target(self) -> float:
        """Return the cycles to hash the message and derive t, and of round 3's linear term."""
        p = self.p
        if not p.linear_term:
            return _KECCAK + self.hash(p.m_bytes)
        return _KECCAK + self.hash(p.m_bytes + 32) + self.expand(p.n, 8) + self.dots(p.n, 1, p.k)

    def keygen(self) -> tuple[float, int]:
        p, v, o = self.p, self.p.v, self.p.o
        products = self.rows(o) + self.outer(v * o, v, o)
        encoding = o * (o + 1) * self.price(_PACK)
        frame = _AES_BYTES + self.oil_bytes + self.group_bytes(o)
        frame += (v + o + o * o) * self.vector_bytes
        stack = frame + max(self.read_stack, p.O_bytes + _SHAKE_STACK)
        return self.expand_oil() + self.expand_P() + products + encoding, stack

    def solve(self) -> float:
        k, columns = self.p.k, self.p.k * self.p.o
        chunks = columns * (self.p.o + 1) // 2
        pivots = columns * self.price(_PIVOT) + columns**2 / 2 * self.price(_ENTRY)
        return self.dots(columns, 1, 1) + pivots + self.outer(chunks, chunks, k)

    def sign(self) -> tuple[float, int]:
        p, v, o, k = self.p, self.p.v, self.p.o, self.p.k
        cycles = self.expand_oil() + self.expand_P() + self.target()
        cycles += _KECCAK + self.hash(k * p.v_bytes + p.r_bytes)  # the salt, and the vinegar
        cycles += self.outer(v * (k + o), 2 * v, k) + self.outer(v * k, v, o)
        through_transpose = k < o and v * k * self.vector_bytes <= 64 * 1024
        if through_transpose:
            cycles += self.rows(k) + self.outer(self.triangle, v, k) + v * k * self.vector_bytes * 3
        else:
            cycles += self.rows(k, o)
        if p.linear_term:
            cycles += self.dots(v, 1, o)
        pairs = k * (k + 1) // 2
        cycles += self.whip(k * o + pairs, k * k * o + pairs, k * o + 1) + self.solve()
        cycles += k * v * (2 * _ELEMENT + 7 * o)  # drawing the vinegar, and adding the oil

        workspace = self.oil_bytes + k * (p.n + p.v_bytes + 2 * o) + 300
        workspace += _AES_BYTES + k * (k + o) * self.vector_bytes
        vectors = v + k + o + k * o + (v * k if through_transpose else k)
        groups = self.group_bytes(k) + (0 if through_transpose else self.group_bytes(o))
        evaluation = vectors * self.vector_bytes + groups + self.read_stack
        solver = k * o * (self.vector_bytes + 4 * (self.whole + self.half)) + 1100
        linear_term = _AES_BYTES + p.n * self.vector_bytes + self.read_stack
        return cycles, workspace + max(evaluation, solver, linear_term if p.linear_term else 0)

    def verify(self) -> tuple[float, int]:
        p, n, k = self.p, self.p.n, self.p.k
        groups = n * (n + 4) / 8  # in all the rows
        sweeps = sum(max(0, n - first) for first in range(0, n, 4 * self.sweep))
        cycles = self.target() + self.expand_P() + self.convert(p.o * (p.o + 1) // 2)
        cycles += groups * (self.price(_TABLE) + k * self.price(_LOOKUPS))
        cycles += sweeps * (k * self.price(_LOOKUP_SUM) + 3 * self.price(_CALL))
        terms = self.price(_TABLE) + 3 * self.price(_CALL) + k * self.price(_LOOKUP_GROUP)
        cycles += self.groups * k * terms + n * k * (_ELEMENT + self.vector_bytes / 2)
        pairs = k * (k + 1) // 2
        cycles += self.whip(pairs, pairs, 1)

        frame = _AES_BYTES + (k * k + 2) * self.vector_bytes + 250
        row = 4 * (self.groups + k) * self.vector_bytes + (8 * k + 2) * self.groups
        evaluation = row + max(256 * self.sweep + 100, self.read_stack)
        linear_term = _AES_BYTES + n * (k + self.vector_bytes) + self.read_stack
        return cycles, frame + max(evaluation, _SHAKE_STACK, linear_term if p.linear_term else 0)


def predict(params: Shape, operation: str = "sign") -> Prediction:
    """Return what ``Firmware(params, cpu="m4")`` takes for "keygen", "sign" or "verify"."""
    if not isinstance(params, Shape):
        raise TypeError(f"params must be a mayo.Params, not {type_name(params)}")
    firmware = _Firmware(params)
    if one_of(operation, OPERATIONS, "operation") == "keygen":
        cycles, stack = firmware.keygen()
        buffers = params.secret_key_bytes + params.public_key_bytes
    elif operation == "sign":
        cycles, stack = firmware.sign()
        buffers = params.secret_key_bytes + params.salt_bytes + params.signature_bytes + 4
    else:
        cycles, stack = firmware.verify()
        buffers = params.public_key_bytes
    return Prediction(round(cycles), stack, stack + buffers)
