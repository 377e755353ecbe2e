"""What is fixed when a core is generated."""

from dataclasses import dataclass, fields
from typing import Any

from mayo.errors import InvalidValue
from mayo.hw.lib.timing import ceil_div
from mayo.params import Params

DEFAULT_TAU = 8
CHOICES = {
    "aes": ("pipelined", "iterative"),
    "schedule": ("fast", "paper"),
    "transposer": ("none", "shift", "element"),
}


def _count(name: str, value: Any, most: int, limit: str) -> int:
    if type(value) is not int or not 1 <= value <= most:
        raise InvalidValue(f"{name} must be an integer from 1 to {limit} = {most}, not {value!r}")
    return value


@dataclass(frozen=True, init=False)
class Config:
    """A parameter set and the design-time options, with every default filled in."""

    params: Params
    aes: str
    alus: int
    schedule: str
    on_the_fly: bool
    banked: bool
    transposer: str
    tau: int | None
    unrolled: bool

    def __init__(
        self,
        params: Params,
        *,
        aes: str = "pipelined",
        alus: int | None = None,
        schedule: str = "fast",
        on_the_fly: bool = True,
        banked: bool = True,
        transposer: str | None = None,
        tau: int | None = None,
        unrolled: bool = True,
    ) -> None:
        p = params
        if transposer is None:
            transposer = "shift" if schedule == "paper" or tau is not None else "none"
        choices = {"aes": aes, "schedule": schedule, "transposer": transposer}
        for name, value in choices.items():
            if value not in CHOICES[name]:
                allowed = " or ".join(map(repr, CHOICES[name]))
                raise InvalidValue(f"{name} must be {allowed}, not {value!r}")
        switches = {"on_the_fly": on_the_fly, "banked": banked, "unrolled": unrolled}
        for name, switch in switches.items():
            if type(switch) is not bool:
                raise InvalidValue(f"{name} must be True or False, not {switch!r}")
        if transposer == "shift":
            tau = _count("tau", min(DEFAULT_TAU, p.m) if tau is None else tau, p.m, "m")
        elif tau is not None:
            raise InvalidValue(f"tau is the width of transposer='shift', not of {transposer!r}")
        alus = _count("alus", p.k if alus is None else alus, max(p.k, p.o), "max(k, o)")
        vars(self).update(choices | switches, params=p, alus=alus, tau=tau)

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments that make this configuration."""
        return {field.name: getattr(self, field.name) for field in fields(self)[1:]}

    @property
    def by_rows(self) -> bool:
        """Whether the solver works on the rows of A, which takes a transposer."""
        return self.transposer != "none"

    @property
    def elements(self) -> int:
        """The width of an ALU: an m-vector, or a row of (A | y)."""
        p = self.params
        return max(p.m, p.k * p.o + 1) if self.by_rows else p.m

    @property
    def multipliers(self) -> int:
        """The general GF(16) multipliers in the core."""
        return self.alus * self.elements

    @property
    def banks(self) -> int:
        return self.alus if self.banked else 1

    @property
    def aes_cores(self) -> int:
        """Enough for an m-vector at a time."""
        return ceil_div(self.params.m_bytes, 16)
