"""Whether a result is still what its circuits, its flow's script and its tools would give."""

import hashlib
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mayo._support.notices import notice
from mayo.analysis.papers.stored.jobs import Job, job
from mayo.hw.verilog.snapshot import snapshot

if TYPE_CHECKING:
    from mayo.analysis.papers.stored import Result

_PACKAGE = Path(__file__).parents[3]
# All that goes into a circuit, and into the choice of a command's circuits.
SOURCES = (
    "hw/**/*.py",
    "params/**/*.py",
    "meds/params.py",
    "analysis/papers/meds_paper.py",
    "analysis/papers/stored/jobs.py",
)


class Judgement(NamedTuple):
    """Why a result is stale, if it is, and what could not be checked on this machine."""

    stale: str = ""
    unchecked: tuple[str, ...] = ()


def sources_digest(work: Job | None) -> str:
    """While this is as recorded, the circuits are too, and nothing needs elaborating.

    It is empty if a program has put code of its own into the circuits, which no file shows.
    """
    if work and snapshot(*(design.build for design in work.designs)) is None:
        return ""
    digest = hashlib.sha256()
    paths = (path for pattern in SOURCES for path in _PACKAGE.glob(pattern))
    for path in sorted(paths, key=Path.as_posix):
        digest.update(hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).digest())
    return digest.hexdigest()


def _installed(work: Job | None) -> Iterator[tuple[str, str | None]]:
    """Yield each tool's version, or None. Judging never installs one."""
    yield "amaranth", next((x.version for x in metadata.distributions(name="amaranth")), None)
    if work:
        yield from work.recipe.installed_versions().items()


def judge(result: "Result") -> Judgement:
    work = job(result.command)
    versions = dict(_installed(work))
    for name, recorded in result.tools.items():
        if versions.get(name) not in (None, recorded):
            return Judgement(f"{name} {versions[name]} is installed now")
    if work and result.script not in ("", work.recipe.digest):
        return Judgement("the flow's script has changed since")

    unchecked = tuple(f"{name}, which is not installed" for name, x in versions.items() if not x)
    if result.sources and result.sources == sources_digest(work):
        return Judgement(unchecked=unchecked)
    if not (work and result.circuits):
        return Judgement("it records no circuit, and the sources have changed since")
    if not versions["amaranth"]:
        return Judgement(unchecked=("the circuits, whose sources have changed", *unchecked))

    notice(f"the sources have changed, so elaborating the circuits of `mayo {result.command}`")
    pairs = zip(work.designs, result.circuits, strict=True)
    if len(work.designs) != len(result.circuits) or any(x.digest != was for x, was in pairs):
        return Judgement("the circuits have changed since")
    return Judgement(unchecked=unchecked)
