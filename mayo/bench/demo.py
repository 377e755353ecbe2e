"""One official known answer through the reference, the kernels and the simulated core."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from mayo import kat
from mayo._support.extras import require
from mayo._support.notices import notice
from mayo.bench.race import median_microseconds
from mayo.hw.host import bind
from mayo.kat.implementations import implementation
from mayo.keys.implementation import Implementation
from mayo.params import Params
from mayo.registry import AnyParams

NAMES = {"reference": "galois reference", "numba": "numba kernels", "rtl": "Amaranth core"}
_BURSTS = {"reference": 1, "numba": 67}  # calls in each of three turns


@dataclass(frozen=True)
class Outcome:
    """What one implementation did."""

    name: str
    agrees: bool
    """Whether it gave the published key and signature, and the right verdicts."""
    method: str
    """How the figures were found: "measured" or "simulated"."""
    unit: str
    figures: dict[str, float]
    """The time or the cycles of each operation."""


@dataclass(frozen=True)
class Demo:
    """Record 0 of a set's known answers, on each implementation."""

    set: str
    message_bytes: int
    restarts: int
    outcomes: list[Outcome]


class _Checked(NamedTuple):
    """A back end, with what it made of the known answer's inputs."""

    backend: str
    software: Implementation[AnyParams]
    public_key: bytes
    signature: bytes
    agrees: bool


def demo(p: Params) -> Demo:
    """Check and time the reference and the kernels, and check the core and count its cycles."""
    require("hw", "amaranth")  # before the software has taken its time
    inputs = kat.standard_inputs(p)
    notice(f"the {NAMES['reference']}")
    reference = _check(p, "reference", inputs)

    # The first time, the kernels compile while the simulator is built.
    notice(f"the {NAMES['numba']} and the {NAMES['rtl']}")
    with ThreadPoolExecutor(max_workers=1) as pool:
        kernels = pool.submit(_check, p, "numba", inputs)
        core, restarts = _simulate(p, inputs)

    # Nothing else runs now that could disturb the times.
    outcomes = [_time(reference, inputs), _time(kernels.result(), inputs), core]
    return Demo(p.name, len(inputs.message), restarts, outcomes)


def _simulate(p: Params, inputs: kat.Inputs) -> tuple[Outcome, int]:
    """Return the core's outcome, and the restarts of its signing."""
    core = bind(p)
    keygen, sign = core.keygen(inputs.secret_key), core.sign(*inputs)
    verify = core.verify(keygen.output, sign.output, inputs.message)
    agrees = verify.output and _matches_and_rejects(
        core, keygen.output, sign.output, inputs.message
    )
    cycles: dict[str, float] = {run.operation: run.cycles for run in (keygen, sign, verify)}
    return Outcome("rtl", agrees, "simulated", "cycles", cycles), sign.restarts


def _check(p: Params, backend: str, inputs: kat.Inputs) -> _Checked:
    software = implementation(p, backend)
    public_key = software.keygen(inputs.secret_key).output
    signature = software.sign(*inputs).output
    accepted = software.verify(public_key, signature, inputs.message).output
    agrees = accepted and _matches_and_rejects(software, public_key, signature, inputs.message)
    return _Checked(backend, software, public_key, signature, agrees)


def _time(checked: _Checked, inputs: kat.Inputs) -> Outcome:
    backend, software, public_key, signature, agrees = checked
    heats: list[dict[str, Callable[[int], object]]] = [
        {"keygen": lambda _: software.keygen(inputs.secret_key)},
        {"sign": lambda _: software.sign(*inputs)},
        {"verify": lambda _: software.verify(public_key, signature, inputs.message)},
    ]
    times = median_microseconds(heats, seconds=0, burst=_BURSTS[backend])
    figures = {operation: round(time, 1) for operation, time in times.items()}
    return Outcome(backend, agrees, "measured", "microseconds", figures)


def _matches_and_rejects(
    maker: Implementation[AnyParams], public_key: bytes, signature: bytes, message: bytes
) -> bool:
    """Return whether this is the published record, and its maker rejects another message."""
    return (
        kat.matches_published(maker.params, public_key, signature)
        and not maker.verify(public_key, signature, message + b"!").output
    )
