"""What a test of an implementation found."""

from dataclasses import asdict, dataclass, field

from mayo._support.formats import Document, Format
from mayo._support.tables import Table
from mayo.params import Params

_FORMAT = Format("mayo-kat-test")
_FINDINGS_SHOWN = 3  # of each group
_LONGEST_SHOWN = 200  # hex digits of one value


def _shortened(word: str) -> str:
    if len(word) <= _LONGEST_SHOWN:
        return word
    return f"{word[:16]}...({len(word) // 2:,} bytes)"


@dataclass(frozen=True)
class Finding:
    """``request`` is the protocol's line that caused it, or empty for the program's ending."""

    case: str
    problem: str
    request: str = field(repr=False)

    def __str__(self) -> str:
        text = f"{self.case}: {self.problem}"
        if self.request:
            text += f"\n  input: {' '.join(map(_shortened, self.request.split()))}"
        return text


@dataclass
class Group:
    """Checks of one kind. ``not_tested`` says why some or all of them could not be made."""

    name: str
    passed: int = 0
    findings: list[Finding] = field(default_factory=list)
    not_tested: list[str] = field(default_factory=list)

    @property
    def status(self) -> str:
        if self.findings:
            return "failed"
        if not self.passed:
            return "not tested"
        return "partly tested" if self.not_tested else "passed"

    def skip(self, why: str) -> None:
        if why not in self.not_tested:
            self.not_tested.append(why)


@dataclass(frozen=True)
class Examination:
    """The outcome of ``examine``. ``follows`` names the set that it implements in place of ours."""

    params: Params
    groups: tuple[Group, ...]
    follows: str | None
    notes: tuple[str, ...]

    @property
    def findings(self) -> list[Finding]:
        return [finding for group in self.groups for finding in group.findings]

    @property
    def passed(self) -> bool:
        return not self.findings

    def __bool__(self) -> bool:
        return self.passed

    @property
    def cause(self) -> str | None:
        """The one reason for the failure, if it follows another set."""
        if self.follows is None:
            return None
        theirs, ours = (
            f"{p.name} (round {p.revision[1]})" for p in (Params.named(self.follows), self.params)
        )
        return f"it implements {theirs}, not {ours}"

    def _verdict(self) -> str:
        if self.cause:
            return f"FAILED: {self.cause}. Test it with --set {self.follows}."
        passed, failed = sum(group.passed for group in self.groups), len(self.findings)
        if failed:
            return f"FAILED: {failed:,} of {passed + failed:,} checks. --json has each input whole."
        verdict = f"Passed: {passed:,} checks."
        if gaps := [group.name for group in self.groups if group.status != "passed"]:
            verdict += f" Not tested, or only in part: {', '.join(gaps)}."
        return verdict

    def to_text(self) -> str:
        """Return what ``mayo kat test`` prints."""
        rows = [(g.name, g.status, g.passed, len(g.findings)) for g in self.groups]
        table = Table("", ("Checks", "Result", "Passed", "Failed"), rows, left=2)
        lines = [f"Set: {self.params.name}.", table.to_text(), ""]
        groups_with_gap: dict[str, list[str]] = {}
        for group in self.groups:
            lines += (f"{group.name}, {finding}" for finding in group.findings[:_FINDINGS_SHOWN])
            if (more := len(group.findings) - _FINDINGS_SHOWN) > 0:
                lines.append(f"... and {more} more in {group.name}.")
            for why in group.not_tested:
                groups_with_gap.setdefault(why, []).append(group.name)
        for why, names in groups_with_gap.items():
            lines.append(f"Not tested ({', '.join(names)}): {why}.")
        return "\n".join([*lines, *self.notes, self._verdict()])

    def to_dict(self) -> Document:
        """Return what ``mayo kat test --json`` prints."""
        return _FORMAT.document(
            {
                "set": self.params.name,
                "passed": self.passed,
                "follows": self.follows,
                "cause": self.cause,
                "groups": [{**asdict(group), "status": group.status} for group in self.groups],
                "notes": list(self.notes),
            }
        )
