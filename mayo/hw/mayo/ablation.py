"""The hardware paper's ablation (its section 6), on our circuits."""

from dataclasses import asdict, dataclass
from typing import Any

from mayo._support.formats import Document
from mayo._support.inputs import boolean
from mayo._support.notices import progress_bar
from mayo._support.tables import Table, Tabular
from mayo.hw.host.options import OptionValue
from mayo.hw.host.protocol import MESSAGE_BYTES
from mayo.hw.mayo.accelerator import Accelerator
from mayo.hw.mayo.config import OPERATIONS
from mayo.params import Params
from mayo.params.params import require_params

# Each step changes these options of the one before it.
_CHANGES: dict[str, dict[str, OptionValue]] = {
    "baseline": {
        "schedule": "paper",
        "on_the_fly": False,
        "banked": False,
        "transposer": "element",
        "unrolled": False,
        "solver": "echelon",
    },
    "+ OPT1 on the fly": {"on_the_fly": True},
    "+ OPT2 banks": {"banked": True},
    "+ OPT3 transposer": {"transposer": "shift"},
    "+ OPT4 unrolling": {"unrolled": True},
    "our schedule": {"schedule": "fast", "transposer": "none", "solver": "jordan"},
}
COLUMNS = ("step", *(f"{name} {unit}" for unit in ("cycles", "bits") for name in OPERATIONS))


@dataclass(frozen=True)
class Step:
    """A circuit's cycles by operation and phase, and its bits by operation and memory."""

    name: str
    options: dict[str, OptionValue | None]
    phases: dict[str, dict[str, int]]
    memories: dict[str, dict[str, int]]

    def cycles(self, operation: str) -> int:
        """Return an operation's cycles, over all phases."""
        return sum(self.phases[operation].values())

    def memory_bits(self, operation: str) -> int:
        """Return the bits that an operation uses, over all memories."""
        return sum(self.memories[operation].values())


@dataclass(frozen=True)
class Ablation(Tabular):
    """The cycles and memory of each of the ablation's ``steps``."""

    set: str
    method: str  # "simulated" or "modelled"
    restarts: int
    steps: tuple[Step, ...]

    @property
    def caption(self) -> str:
        return (
            f"{self.set}, {self.steps[0].options['aes']} AES: {self.method} cycles for a "
            f"{MESSAGE_BYTES}-byte message and {self.restarts} restarts, and the bits of memory "
            "that each operation uses"
        )

    def rows(self) -> list[list[object]]:
        """Return each step's name, and its cycles and bits by operation."""
        return [
            [step.name, *map(step.cycles, OPERATIONS), *map(step.memory_bits, OPERATIONS)]
            for step in self.steps
        ]

    def to_dict(self) -> Document:
        """Return the result as plain values."""
        return asdict(self)

    @classmethod
    def from_dict(cls, data: Document) -> "Ablation":
        """Read what ``to_dict`` returns."""
        steps = tuple(Step(**step) for step in data["steps"])
        return cls(data["set"], data["method"], data["restarts"], steps)

    def __repr__(self) -> str:
        return f"<Ablation of {self.set}, {self.method}>"

    def tables(self) -> list[Table]:
        return [Table(self.caption, COLUMNS, self.rows())]


def cores(p: Params, **options: Any) -> dict[str, Accelerator]:
    """Return each step's core. ``options`` are those that no step changes."""
    require_params(p)
    built = {}
    for name, changes in _CHANGES.items():
        options |= changes
        built[name] = Accelerator(p, **options)
    return built


def ablation(
    p: Params,
    *,
    aes: str = "pipelined",
    simulate: bool = True,
    simulator: str | None = None,
    progress: bool = False,
) -> Ablation:
    """Build the baseline, each cumulative optimisation and our own schedule.

    Every circuit is simulated and checked against the reference, unless ``simulate`` is false:
    then the cycles are predicted from each step's program.
    """
    simulate = boolean(simulate, "simulate")
    steps, restarts = [], 0
    with progress_bar(progress, total=len(_CHANGES), unit="circuit") as bar:
        for step, core in cores(p, aes=aes, simulator=simulator).items():
            if simulate:
                runs = core.exercise()
                phases = {name: runs[name].phases for name in OPERATIONS}
                restarts = runs["sign"].restarts
            else:
                phases = {name: core.predict(name).phases for name in OPERATIONS}
            memories = {name: core.memory_bits(name) for name in OPERATIONS}
            steps.append(Step(step, core.options, phases, memories))
            bar.update()
    return Ablation(p.name, "simulated" if simulate else "modelled", restarts, tuple(steps))
