"""Computing results, and keeping each in a file that is named after its command."""

import json
import re
import time
from dataclasses import replace
from pathlib import Path

import mayo
from mayo._support.extras import require
from mayo._support.files import Output, write_files
from mayo._support.formats import Document, Format
from mayo.analysis.papers.stored import commands, jobs, table
from mayo.analysis.papers.stored.jobs import Job
from mayo.analysis.papers.stored.results import Result, installed_version
from mayo.errors import InvalidValue, MayoError
from mayo.hw import ToolFailed

FOLDER = Path(__file__).parents[1] / "results"
_FORMAT = Format("mayo-stored-result", 3)
_FIELDS = ("command", "toolkit", "tools", "circuits", "revision", "seconds", "data")


def _name(command: str) -> str:
    job = table.find(command)
    return job.command if job else commands.with_set(command)


def path(command: str) -> Path:
    words = re.findall("[a-z0-9]+", _name(command).lower())
    return FOLDER / f"{'-'.join(words)}.json"


def load(command: str) -> Result | None:
    """Return a command's stored result, if there is one."""
    file = path(command)
    if not file.exists():
        return None
    try:
        document = dict(json.loads(file.read_bytes()))
        fields = {name: document[name] for name in _FIELDS}
        fields["circuits"] = tuple(fields["circuits"])
    except (KeyError, TypeError, ValueError):
        document = {}
    if not _FORMAT.matches(document):
        raise InvalidValue(f"{file} is not a stored result of version {_FORMAT.version}")
    _FORMAT.check_version(document.get("version"))
    return Result(**fields, stored=True)


def save(result: Result) -> None:
    document = _FORMAT.document({name: getattr(result, name) for name in _FIELDS})
    text = json.dumps(document, indent=1) + "\n"
    write_files(Output(path(result.command), [text.encode()]), force=True)


def _figures(command: str) -> tuple[Document, Job | None]:
    """Run a command's job. A command that the table lacks runs as a program."""
    if job := table.find(command):
        require("hw", "amaranth")
        return json.loads(json.dumps(job.run())), job  # with lists for tuples, as when read back
    report = commands.run_command(command)
    return report, jobs.of_report(command, report)


def compute(command: str) -> Result:
    """Compute a command's result now, and record what made it."""
    name, start = _name(command), time.monotonic()
    try:
        data, job = _figures(name)
    except MayoError as error:
        raise ToolFailed(f"`mayo {name}` failed: {error}") from error
    seconds = round(time.monotonic() - start)
    result = Result(name, data, stored=False, toolkit=mayo.__version__, tools={}, seconds=seconds)
    if job is None:
        return result
    versions = {tool: installed_version(tool) for tool in ("amaranth", *job.method.tools)}
    return replace(
        result,
        tools={tool: version for tool, version in versions.items() if version},
        circuits=tuple(design.digest for design in job.designs()),
        revision=job.method.revision,
    )
