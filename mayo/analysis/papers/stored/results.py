"""A result, what it records of its making, and whether that still holds."""

from dataclasses import dataclass
from importlib import metadata

from mayo._support.formats import Document
from mayo._support.tables import Table, Tabular
from mayo.analysis.papers.stored import jobs, table
from mayo.hw import tools


def installed_version(name: str) -> str | None:
    """Return the version of Amaranth or of an external tool, without installing either."""
    if name == "amaranth":
        return next((found.version for found in metadata.distributions(name=name)), None)
    tool = tools.installed(name)
    return tool.version if tool else None


@dataclass(frozen=True)
class Result(Tabular):
    """Figures about some circuits, with what made them.

    - ``command``: the result's name. ``mayo COMMAND --json`` computes the same figures.
    - ``data``: that JSON, less any bulk that nothing shows.
    - ``stored``: whether it was read from a file, and not computed just now.
    - ``toolkit`` and ``tools``: the versions of mayo-toolkit, and of each tool by its name.
    - ``circuits``: the SHA-256 of each circuit's Verilog.
    - ``revision``: how often the method had changed by then.
    - ``seconds``: how long it took, if that was measured.
    """

    command: str
    data: Document
    stored: bool
    toolkit: str
    tools: dict[str, str]
    circuits: tuple[str, ...] = ()
    revision: int = 0
    seconds: int | None = None

    @property
    def _job(self) -> jobs.Job | None:
        return table.find(self.command) or jobs.of_report(self.command, self.data)

    @property
    def later_changes(self) -> tuple[str, ...]:
        """A sentence for each change of method that came after this result."""
        job = self._job
        return job.method.changes[self.revision :] if job else ()

    def why_stale(self, *, build: bool = True) -> str | None:
        """Return what has changed since the result was made, or None if nothing is found.

        This builds today's circuits to compare them, which takes seconds each and needs the ``hw``
        extra. With ``build=False`` it is quick, and compares only the method and the tools.
        """
        if self.later_changes:
            return "the method has changed since"
        for name, recorded in self.tools.items():
            installed = installed_version(name)
            if installed not in (None, recorded):
                return f"{name} {installed} is installed now"
        job = self._job
        if not build or not (job or self.stored):
            return None
        if not job:
            return "it records no circuit to compare"
        if tuple(design.digest for design in job.designs()) != self.circuits:
            return "the circuits have changed since"
        return None

    @property
    def stale(self) -> bool:
        """Whether a circuit, the method or a tool has changed since. It builds the circuits."""
        return self.why_stale() is not None

    @property
    def provenance(self) -> str:
        """A sentence on where the figures come from. It is quick, since it builds no circuit."""
        versions = {"mayo-toolkit": self.toolkit, **self.tools}
        makers = ", ".join(f"{name} {version}" for name, version in versions.items())
        if not self.stored:
            return f"Fresh result of `mayo {self.command}` ({makers})."
        text = f"Stored result of `mayo {self.command}` ({makers})"
        if reason := self.why_stale(build=False):
            return " ".join([f"{text}. STALE: {reason}.", *self.later_changes])
        return f"{text}, not compared with today's circuits."

    def __repr__(self) -> str:
        return f"<{self.provenance}>"

    def tables(self) -> list[Table]:
        return [Table("", (), (), [self.provenance.replace("`", '"')])]
