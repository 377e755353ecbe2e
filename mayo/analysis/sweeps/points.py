"""One point of a sweep: a set, a core's options, and its figures."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, fields
from typing import Any, TypeVar, cast, get_args

from mayo._support.inputs import one_of
from mayo.errors import InvalidValue
from mayo.hw.host.accelerator import BaseAccelerator
from mayo.hw.host.catalogue import CORES, OPERATIONS, OPTIONS

T = TypeVar("T")

METHODS = ("modelled", "simulated", "synthesised", "routed", "asic")


def _with_every_option(cls: type[T]) -> type[T]:
    """Give a class a field for each core option that it does not declare, after its own fields."""
    for name, option in OPTIONS.items():
        if name not in cls.__annotations__:
            cls.__annotations__[name] = option.kind | None
            setattr(cls, name, None)
    return cls


@dataclass(frozen=True)
@_with_every_option
class SweepPoint:
    """A set and a core's options, with its figures or with the ``error`` that it met.

    Every option of either core is an attribute. What a point's core lacks is None. So are the
    MAYO core's options from ``solver`` on, where all of them have their defaults. The page on
    sweeps explains each figure.
    """

    set: str
    aes: str | None = None
    alus: int | None = None
    schedule: str | None = None
    on_the_fly: bool | None = None
    banked: bool | None = None
    transposer: str | None = None
    tau: int | None = None
    unrolled: bool | None = None
    keygen_cycles: int | None = None
    sign_cycles: int | None = None
    verify_cycles: int | None = None
    restarts: int | None = None
    multipliers: int | None = None
    memory_bits: int | None = None  # of the operation that uses the most
    luts: int | None = None
    ffs: int | None = None
    brams: float | None = None
    dsps: int | None = None
    logic_delay_ns: float | None = None
    tool: str | None = None
    error: str | None = None
    untimed: str | None = None  # primitives whose paths the delay leaves out
    clock_mhz: float | None = None
    gate_equivalents: int | None = None
    area_um2: float | None = None
    fabric: str | None = None  # the device or the library

    def microseconds(self, operation: str) -> float | None:
        """Return an operation's time at the point's clock, if it has both."""
        cycles = getattr(self, f"{one_of(operation, OPERATIONS, 'operation')}_cycles")
        return cycles / self.clock_mhz if cycles and self.clock_mhz else None

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments of ``hw.Accelerator`` or of ``hw.MedsAccelerator``."""
        return {name: getattr(self, name) for name in OPTIONS if getattr(self, name) is not None}


def _kind(field: "Field[object]") -> type:
    """Return the type of a field's value: ``int`` for the annotation ``int | None``."""
    alternatives = get_args(field.type) or [field.type]
    return cast(type, alternatives[0])


KINDS = {field.name: _kind(field) for field in fields(SweepPoint)}

# The fields up to "error" are columns of every file. A later one is there only if a point has it.
IN_EVERY_FILE = list(KINDS)[: list(KINDS).index("error") + 1]

# The figures that every point of a method has, with the titles of their columns. The first is the
# default area of a front.
TOOL_FIGURES = {
    "synthesised": {"luts": "LUT", "ffs": "FF", "brams": "BRAM36", "logic_delay_ns": "logic ns"},
    "routed": {"luts": "LUT4", "ffs": "FF", "brams": "BRAM36", "clock_mhz": "MHz"},
    "asic": {"gate_equivalents": "GE", "ffs": "FF"},
}


def core_of(point: SweepPoint) -> type[BaseAccelerator]:
    """Return the accelerator that has a point's options. Its set may be a user's own label."""
    names = point.options.keys()
    for core in CORES:
        if names <= core.OPTIONS.keys():
            return core
    raise InvalidValue(f"no core has all of the options {', '.join(names)}")


def counted_areas(core: type[BaseAccelerator]) -> list[str]:
    """Return the measures of area that a core has without synthesis."""
    return ["multipliers", "memory_bits"] if hasattr(core, "memory_bits") else ["multipliers"]


def cycles_method(method: str) -> str:
    """Return how the cycles of a sweep are obtained. The tools give only area and clock."""
    return "simulated" if method == "simulated" else "modelled"


def cell(value: object) -> object:
    """Return a value as a table holds it. Several choices share a cell, as in "sign+verify"."""
    return "+".join(value) if isinstance(value, tuple) else value


def options_text(options: Mapping[str, object]) -> str:
    """Return options as "aes=iterative, alus=3", without those that are None."""
    given = {name: value for name, value in options.items() if value is not None}
    return ", ".join(f"{name}={cell(value)}" for name, value in given.items())
