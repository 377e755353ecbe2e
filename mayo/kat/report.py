"""What a check of a file found."""

from dataclasses import asdict, dataclass

from mayo._support.formats import Document, Format
from mayo.kat.records import STANDARD_RECORDS
from mayo.registry import AnyParams

_FORMAT = Format("mayo-kat-check")
_MISMATCHES_SHOWN = 20


@dataclass(frozen=True)
class Mismatch:
    """A field that differs from ours, from offset ``byte`` on.

    ``byte`` is None where the bytes are right but the back end's verifier rejects them. In JSON,
    ``line`` is 0. The first few mismatches have a ``diagnosis``.
    """

    count: int
    line: int
    field: str
    byte: int | None
    detail: str
    diagnosis: str = ""

    def __str__(self) -> str:
        where = f"count = {self.count} (line {self.line})" if self.line else f"case {self.count}"
        text = f"{where}: {self.field} {self.detail}"
        return f"{text}\n  {self.diagnosis}" if self.diagnosis else text


@dataclass(frozen=True)
class Report:
    """The outcome of a check. ``official`` says that the records are the whole official file."""

    params: AnyParams
    detected: str
    on: str
    records: int
    failed: int
    mismatches: tuple[Mismatch, ...]
    official: bool
    notes: tuple[str, ...]
    unit: str = "record"  # "case" for vectors

    @property
    def passed(self) -> bool:
        return self.failed == 0

    def __bool__(self) -> bool:
        return self.passed

    def to_text(self, *, limit: int | None = None) -> str:
        """Return what ``mayo kat check`` prints, after a check of at most ``limit`` records."""
        lines = [f"Set: {self.params.name}, {self.detected}."]
        lines += map(str, self.mismatches[:_MISMATCHES_SHOWN])
        if (more := len(self.mismatches) - _MISMATCHES_SHOWN) > 0:
            lines.append(f"... and {more} more, which --json lists.")
        records = f"1 {self.unit}" if self.records == 1 else f"{self.records} {self.unit}s"
        verdict = f"Passed: {records} on {self.on}."
        if not self.passed:
            verdict = f"FAILED: {self.failed} of {records} did not match on {self.on}."
        elif self.official:
            verdict += " They are the whole official file."
        elif self.unit == "record" and self.records != limit and self.records < STANDARD_RECORDS:
            verdict += f" A full NIST file has {STANDARD_RECORDS}."
        return "\n".join([*lines, *self.notes, verdict])

    def to_dict(self) -> Document:
        """Return what ``mayo kat check --json`` prints."""
        return _FORMAT.document(
            {
                "set": self.params.name,
                "detected": self.detected,
                "on": self.on,
                "passed": self.passed,
                "records": self.records,
                "failed": self.failed,
                "official": self.official,
                "mismatches": [asdict(mismatch) for mismatch in self.mismatches],
                "notes": list(self.notes),
            }
        )
