"""One point of a parameter search, and the constraints that it is held to."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isfinite
from typing import NamedTuple, cast

from mayo._support.formats import Document
from mayo._support.inputs import integer
from mayo.analysis.security.attacks import LEVEL_BITS
from mayo.analysis.security.estimates import LEAST_OFFICIAL_M
from mayo.armv7m import formula
from mayo.errors import InvalidValue
from mayo.hw.host.protocol import MESSAGE_BYTES
from mayo.hw.mayo.blueprint import MayoBlueprint
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.formulas import Formulas, is_exact
from mayo.params import Params
from mayo.params.names import name_of
from mayo.params.official import Table
from mayo.params.schedules import default_schedule
from mayo.params.shape import Shape


class Candidate(NamedTuple):
    """A set with its sizes in bytes, and its modelled cycles and security.

    ``weakest`` names the cheapest attack, ``bits`` is its cost, and ``margin`` is what that has
    over the level. ``cycles`` are those of the operation that the search was asked for, on the
    default accelerator. The Cortex-M4 firmware's figures are there if the objective is one of them.
    """

    name: str
    n: int
    m: int
    o: int
    k: int
    public_key_bytes: int
    signature_bytes: int
    cycles: int
    weakest: str
    bits: float
    margin: float
    restart_probability: float
    minrank_applies: bool  # n - o < m
    firmware_cycles: int | None = None
    firmware_ram_bytes: int | None = None

    @property
    def params(self) -> Params:
        """The whole parameter set, with its default f(z) and schedule."""
        return Params.named(self.name)

    @property
    def costs(self) -> tuple[int, int, int]:
        """The three figures that the front keeps small: the key, the signature and the cycles."""
        return self.public_key_bytes, self.signature_bytes, self.cycles

    def costs_for(self, objective: str) -> tuple[int, int, int]:
        """Return ``costs``, but with a firmware objective's figure as the third."""
        if objective not in FIRMWARE_OBJECTIVES:
            return self.costs
        return self.public_key_bytes, self.signature_bytes, OBJECTIVES[objective](self)

    def to_dict(self) -> Document:
        """Return the fields, without the firmware's if they were not asked for."""
        return {name: value for name, value in self._asdict().items() if value is not None}


OBJECTIVES: dict[str, Callable[[Candidate], int]] = {
    "public_key": lambda candidate: candidate.public_key_bytes,
    "signature": lambda candidate: candidate.signature_bytes,
    "sum": lambda candidate: candidate.public_key_bytes + candidate.signature_bytes,
    "cycles": lambda candidate: candidate.cycles,
    "firmware_cycles": lambda candidate: cast(int, candidate.firmware_cycles),
    "firmware_ram": lambda candidate: cast(int, candidate.firmware_ram_bytes),
}
FIRMWARE_OBJECTIVES = ("firmware_cycles", "firmware_ram")


class _Scheduled(Shape):
    """A stand-in for ``Params`` in a core's program. It lacks f(z), which is slow to find."""

    @property
    def schedule(self) -> Table:
        return default_schedule(self)


def modelled_cycles(shape: Shape, operation: str) -> int:
    """Return the default core's cycles with no restart, by closed formulas where they are exact."""
    if is_exact(shape):
        phases = Formulas(shape, default_schedule(shape)).phases(operation, MESSAGE_BYTES)
    else:
        p = cast(Params, _Scheduled(**vars(shape)))
        phases = MayoBlueprint(Config(p)).phase_cycles(p, operation, message_bytes=MESSAGE_BYTES)
    return sum(phases.values())


def candidate(
    shape: Shape, weakest: str, bits: float, operation: str, *, firmware: bool = False
) -> Candidate:
    """Return a set's figures, given the name and the cost of the cheapest attack on it."""
    predicted = formula.predict(shape, operation) if firmware else None
    return Candidate(
        name=name_of(shape),
        n=shape.n,
        m=shape.m,
        o=shape.o,
        k=shape.k,
        public_key_bytes=shape.public_key_bytes,
        signature_bytes=shape.signature_bytes,
        cycles=modelled_cycles(shape, operation),
        weakest=weakest,
        bits=bits,
        margin=bits - LEVEL_BITS[shape.level],
        restart_probability=shape.restart_probability,
        minrank_applies=shape.v < shape.m,
        firmware_cycles=predicted.cycles if predicted else None,
        firmware_ram_bytes=predicted.ram_bytes if predicted else None,
    )


@dataclass(frozen=True)
class Constraints:
    """What a search asks of a set. Each field is the argument of ``search`` of its name."""

    margin: float
    m_multiple: int
    max_public_key_bytes: int | None
    max_signature_bytes: int | None
    max_restart_probability: float | None
    avoid_minrank: bool
    ignore_claw: bool

    def __post_init__(self) -> None:
        if not isfinite(self.margin):
            raise InvalidValue(f"margin must be a finite number of bits, not {self.margin}")
        for name in ("m_multiple", "max_public_key_bytes", "max_signature_bytes"):
            value = getattr(self, name)
            if value is not None and integer(value, name) < 1:
                raise InvalidValue(f"{name} must be at least 1, not {value}")
        restarts = self.max_restart_probability
        if restarts is not None and not 0 <= restarts <= 1:
            raise InvalidValue(f"max_restart_probability must be from 0 to 1, not {restarts}")

    def least_bits(self, level: int) -> float:
        """Return what the cheapest attack must cost."""
        return LEVEL_BITS[level] + self.margin

    def broken_by(self, shape: Shape, bits: float) -> list[str]:
        """Return every constraint that a set fails, given its weakest attack's cost."""
        broken = []
        if bits < self.least_bits(shape.level):
            margin = f" with a margin of {self.margin:g} bits" if self.margin else ""
            broken.append(f"level {shape.level}{margin}")
        if not self.ignore_claw and shape.m < LEAST_OFFICIAL_M[shape.level]:
            broken.append(f"the claw bound (m >= {LEAST_OFFICIAL_M[shape.level]})")
        if self.avoid_minrank and shape.v < shape.m:
            broken.append("n - o >= m")
        if shape.m % self.m_multiple:
            broken.append(f"m a multiple of {self.m_multiple}")
        if self.max_public_key_bytes and shape.public_key_bytes > self.max_public_key_bytes:
            broken.append(f"public key <= {self.max_public_key_bytes} bytes")
        if self.max_signature_bytes and shape.signature_bytes > self.max_signature_bytes:
            broken.append(f"signature <= {self.max_signature_bytes} bytes")
        restarts = self.max_restart_probability
        if restarts is not None and shape.restart_probability > restarts:
            broken.append(f"restart probability <= {restarts:g}")
        return broken
