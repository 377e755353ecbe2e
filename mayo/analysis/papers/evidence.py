"""Where our figures come from, and the list of what to compare in a document."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from mayo.analysis.papers import published
from mayo.analysis.papers.published import Row
from mayo.analysis.papers.stored import Result, storage
from mayo.analysis.papers.verdicts import Comparison
from mayo.params import Params

if TYPE_CHECKING:
    from mayo.bench import Machine, Timing

ESTIMATES = "Ours are Yosys's estimates without routing, and theirs are Vivado's, routed."
UNSTORED = "none is stored: --recompute runs it"
MEASURED = "measured"


class Found(NamedTuple):
    """Figures of ours, and the words that say how they were obtained."""

    data: Row
    method: str


class Evidence:
    """Gives each slow result once, and notes in ``provenance`` what was used."""

    def __init__(self, *, recompute: bool) -> None:
        self.recompute = recompute
        self.provenance: list[str] = []
        self._results: dict[str, Result | None] = {}

    def note(self, text: str) -> None:
        """Add a sentence on where figures come from, unless it is there already."""
        if text not in self.provenance:
            self.provenance.append(text)

    def result(self, command: str, method: str) -> Found | None:
        """Return a command's figures, or None if none are stored and we are not to recompute."""
        if command not in self._results:
            obtain = storage.compute if self.recompute else storage.load
            self._results[command] = obtain(command)
        result = self._results[command]
        if result is None:
            return None
        self.note(result.provenance)
        if result.stored:
            method += ", stored, STALE" if result.why_stale(build=False) else ", stored"
        return Found(result.data, method)

    def area(self, command: str, block: str | None = None) -> Found | None:
        """Return the resources of ``mayo hw synth``, or of one block, as the papers name them."""
        found = self.result(command, "synthesised")
        if found is None:
            return None
        area = found.data["blocks"][block] if block else found.data
        return Found({name: area[key] for name, key in published.RESOURCES.items()}, found.method)

    @property
    def seconds(self) -> float:
        """How long to time each set."""
        return 2.0 if self.recompute else 0.2

    @cached_property
    def machine(self) -> "Machine":
        """This computer. Asking for it notes it in the provenance."""
        from mayo import bench

        host = bench.machine()
        self.note(
            f"Measured now by the numba back end, for {self.seconds:g} s a set on one core of "
            f"{host.cpu} at {host.clock_ghz} GHz, with {host.path}."
        )
        return host

    def timings(self, names: Iterable[str]) -> dict[str, "Timing"]:
        """Time the kernels for each of these sets, and return the timings by the set's name."""
        from mayo import bench

        _ = self.machine  # whoever quotes a time must say where it was taken
        timings = bench.timings(map(Params.named, names), seconds=self.seconds)
        return {timing.set: timing for timing in timings}

    def cycles(self, microseconds: float) -> int:
        """Return a time as cycles of this computer's clock."""
        return round(microseconds * 1000 * self.machine.clock_ghz)


Compare: TypeAlias = Callable[[Evidence], Iterable[Comparison]]


class Topic(NamedTuple):
    """A table or a claim, and the function that compares its figures with ours."""

    title: str
    explanation: str
    compare: Compare


class Paper:
    """One of the five documents, with the topics that a module compares with it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.topics: list[Topic] = []

    def topic(self, title: str, explanation: str) -> Callable[[Compare], Compare]:
        """Return a decorator that adds its function to the topics."""

        def add(compare: Compare) -> Compare:
            self.topics.append(Topic(title, explanation, compare))
            return compare

        return add

    def table(self, name: str) -> published.Quotation:
        return published.table(self.name, name)

    def says(self, where: str, quantity: str | None = None) -> Any:
        """Return a figure of the text. ``quantity`` chooses among several at one place."""
        if quantity is None:
            return self.table("text").row(where=where)["value"]
        return self.table("text").row(where=where, quantity=quantity)["value"]
