"""Where our figures come from, and the list of what to compare in a document."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from mayo.analysis.papers import published
from mayo.analysis.papers.stored import storage
from mayo.analysis.papers.verdicts import Comparison
from mayo.params import Params

if TYPE_CHECKING:
    from mayo.bench import Machine, Timing

ESTIMATES = "Ours are Yosys's estimates without routing, and theirs are Vivado's, routed."
UNSTORED = "none is stored: --recompute runs it"
MEASURED = "measured"
AREA = {"LUT": "luts", "FF": "ffs", "DSP": "dsps", "BRAM36": "brams"}


class Found(NamedTuple):
    data: dict[str, Any]
    method: str


class Evidence:
    """Gives each slow result once, and notes in ``provenance`` what was used."""

    def __init__(self, *, recompute: bool) -> None:
        self.recompute = recompute
        self.provenance: list[str] = []
        self._found: dict[str, tuple[dict[str, Any], str]] = {}

    def note(self, text: str) -> None:
        if text not in self.provenance:
            self.provenance.append(text)

    def result(self, command: str, method: str) -> Found | None:
        """Return nothing where there is no stored result, since a new one takes minutes."""
        if command not in self._found:
            result = storage.compute(command) if self.recompute else storage.load(command)
            if result is None:
                return None
            self.note(result.provenance)
            marks = ""
            if result.stored:
                marks = ", stored, STALE" if result.why_stale(build=False) else ", stored"
            self._found[command] = result.data, marks
        data, marks = self._found[command]
        return Found(data, method + marks)

    def area(self, command: str, block: str | None = None) -> Found | None:
        """Return the resources of ``mayo hw synth``, or of one block, as the papers name them."""
        if (found := self.result(command, "synthesised")) is None:
            return None
        area = found.data["blocks"][block] if block else found.data
        return found._replace(data={name: area[key] for name, key in AREA.items()})

    @property
    def seconds(self) -> float:
        """How long to time each set."""
        return 2.0 if self.recompute else 0.2

    @cached_property
    def machine(self) -> "Machine":
        from mayo import bench

        host = bench.machine()
        self.note(
            f"Measured now by the numba back end, for {self.seconds:g} s a set on one core of "
            f"{host.cpu} at {host.clock_ghz} GHz, with {host.path}."
        )
        return host

    def timings(self, names: Iterable[str]) -> dict[str, "Timing"]:
        from mayo import bench

        _ = self.machine  # whoever quotes a time must say where it was taken
        return {x.set: x for x in bench.timings(map(Params.named, names), seconds=self.seconds)}

    def cycles(self, microseconds: float) -> int:
        return round(microseconds * 1000 * self.machine.clock_ghz)


Compare: TypeAlias = Callable[[Evidence], Iterable[Comparison]]


class Topic(NamedTuple):
    title: str
    explanation: str
    compare: Compare


class Document:
    """A part of the published figures, with the topics that are compared with it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.topics: list[Topic] = []

    def topic(self, title: str, explanation: str) -> Callable[[Compare], Compare]:
        def add(compare: Compare) -> Compare:
            self.topics.append(Topic(title, explanation, compare))
            return compare

        return add

    def table(self, name: str) -> published.Quotation:
        return published.table(self.name, name)

    def says(self, where: str, quantity: str | None = None) -> Any:
        """Return a single figure of the text."""
        which = {"where": where} | ({"quantity": quantity} if quantity else {})
        return self.table("text").row(**which)["value"]
