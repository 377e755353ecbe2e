"""One official known answer through the reference, the kernels and the simulated core."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mayo import kat
from mayo._support.extras import require
from mayo._support.notices import notice
from mayo.bench.race import median_microseconds
from mayo.hw.host import bind
from mayo.kat.engines import Engine, engine, on_device
from mayo.params import Params

NAMES = {"reference": "galois reference", "numba": "numba kernels", "rtl": "Amaranth core"}
_BURSTS = {"reference": 1, "numba": 67}  # calls in each of three turns


@dataclass(frozen=True)
class Outcome:
    """What one implementation did. Each dict is by operation."""

    name: str
    agrees: bool
    method: str
    unit: str
    figures: dict[str, float]


@dataclass(frozen=True)
class Demo:
    set: str
    message_bytes: int
    restarts: int
    outcomes: list[Outcome]


def _check(implementation: Engine, inputs: kat.Inputs) -> tuple[bool, bytes, bytes]:
    """It must make the published record, accept its signature, and refuse another message."""
    public_key, signature = implementation.keygen(inputs.secret_key), implementation.sign(*inputs)
    agrees = (
        kat.matches_published(implementation.params, public_key, signature)
        and implementation.verify(public_key, signature, inputs.message)
        and not implementation.verify(public_key, signature, inputs.message + b"!")
    )
    return agrees, public_key, signature


def _software(p: Params, backend: str, inputs: kat.Inputs) -> Outcome:
    software = engine(p, backend)
    agrees, public_key, signature = _check(software, inputs)
    heats: list[dict[str, Callable[[int], object]]] = [
        {"keygen": lambda _: software.keygen(inputs.secret_key)},
        {"sign": lambda _: software.sign(*inputs)},
        {"verify": lambda _: software.verify(public_key, signature, inputs.message)},
    ]
    times = median_microseconds(heats, seconds=0, burst=_BURSTS[backend])
    figures = {name: round(time, 1) for name, time in times.items()}
    return Outcome(backend, agrees, "measured", "microseconds", figures)


def demo(p: Params) -> Demo:
    require("hw", "amaranth")  # before the software has taken its time
    inputs, outcomes = kat.standard_inputs(p), []
    for backend in _BURSTS:
        notice(f"the {NAMES[backend]}")
        outcomes.append(_software(p, backend, inputs))

    notice(f"the {NAMES['rtl']}")
    runs: dict[str, Any] = {}
    agrees = _check(on_device(p, bind(p), lambda run: runs.setdefault(run.operation, run)), inputs)[
        0
    ]
    cycles = {name: run.cycles for name, run in runs.items()}
    outcomes.append(Outcome("rtl", agrees, "simulated", "cycles", cycles))
    return Demo(p.name, len(inputs.message), runs["sign"].restarts, outcomes)
