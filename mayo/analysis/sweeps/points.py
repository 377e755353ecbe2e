"""One point of a sweep: a set, a core's options, and its figures."""

from dataclasses import dataclass, fields
from typing import Any, TypeVar, get_args

from mayo._support.inputs import one_of
from mayo.errors import InvalidValue
from mayo.hw.host.accelerator import BaseAccelerator
from mayo.hw.host.catalogue import CORES, OPERATIONS, OPTIONS

T = TypeVar("T")

METHODS = ("modelled", "simulated", "synthesised", "routed", "asic")


def _with_every_option(cls: type[T]) -> type[T]:
    """Append a field for each further option, so that the written ones keep their places."""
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
    MAYO core's options from ``solver`` on, where all of them have their defaults.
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


KINDS: dict[str, Any] = {x.name: (*get_args(x.type), x.type)[0] for x in fields(SweepPoint)}
IN_EVERY_FILE = list(KINDS)[: list(KINDS).index("error") + 1]
_FPGA = {"luts": "LUT", "ffs": "FF", "brams": "BRAM36"}
# What every point of a method has, by its column's title. The first is a front's default area.
TOOL_FIGURES = {
    "synthesised": _FPGA | {"logic_delay_ns": "logic ns"},
    "routed": _FPGA | {"luts": "LUT4", "clock_mhz": "MHz"},
    "asic": {"gate_equivalents": "GE", "ffs": "FF"},
}


def core_of(point: SweepPoint) -> type[BaseAccelerator]:
    """Tell by the options, since a stored point's set may have a name that gives no set."""
    names = point.options.keys()
    for core in CORES:
        if names <= core.OPTIONS.keys():
            return core
    raise InvalidValue(f"no core has all of the options {', '.join(names)}")


def counted_areas(core: type[BaseAccelerator]) -> list[str]:
    """Return the areas that a core has without synthesis."""
    return ["multipliers", *["memory_bits"] * hasattr(core, "memory_bits")]


def cycles_method(method: str) -> str:
    return "simulated" if method == "simulated" else "modelled"


def cell(value: object) -> object:
    """Several choices, such as a core's operations, share a cell."""
    return "+".join(value) if isinstance(value, tuple) else value


def spelt(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={cell(x)}" for name, x in options.items() if x is not None)
