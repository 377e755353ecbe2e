"""Running nextpnr for an ECP5: its progress, and the refusal of what does not fit or route."""

import re
import subprocess
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mayo._support.notices import progress_bar
from mayo.errors import InvalidValue
from mayo.hw import tools

# nextpnr's names of the resources, and ours.
RESOURCES = {
    "TRELLIS_COMB": "LUT4",
    "TRELLIS_FF": "flip-flops",
    "TRELLIS_RAMW": "LUT RAMs",
    "DP16KD": "block RAMs",
    "MULT18X18D": "multipliers",
    "TRELLIS_IO": "pins",
}
_USAGE = re.compile(r"Info:\s+(\w+): +(\d+)/ *(\d+) +\d+%")
_ARCS = re.compile(r"Info: Routing (\d+) arcs")
_ARCS_LEFT = re.compile(r"Info: +\d+ \|[ \d]+\|[ \d]+\| +(\d+)\|")  # after 1,000 tries
_PASS = re.compile(r"Info: +iter=(\d+) ")  # of router2, over all that clashes

# Neither router ever gives up by itself. These count work and not time, so that results repeat.
_REPORTS, _LEAST_GAIN = 100, 10_000  # in so many reports, router1 must clear so many arcs
_MOST_PASSES = 200


class Stalled(tools.ToolFailed):
    """The wires do not fit, as far as this router can tell."""


def _watched(lines: Iterable[str], label: str, device: str, progress: bool) -> Iterator[str]:
    """Pass the log on. Its table of resources ends with an empty line."""
    lacking, backlog = [], deque[int](maxlen=_REPORTS + 1)
    stalled = Stalled(
        f"{label} has too many wires for an {device}: choose another seed or a smaller design"
    )
    with progress_bar(progress, total=None, unit="arc", label="routing") as bar:
        for line in lines:
            if (usage := _USAGE.match(line)) and int(usage[2]) > int(usage[3]):
                resource = RESOURCES.get(usage[1], usage[1])
                lacking.append(f"{int(usage[2]):,} {resource} of its {int(usage[3]):,}")
            elif lacking and not line.strip():
                raise InvalidValue(
                    f"{label} does not fit an {device}: it needs {' and '.join(lacking)}"
                )
            elif arcs := _ARCS.match(line):
                bar.reset(int(arcs[1]))
            elif left := _ARCS_LEFT.match(line):
                backlog.append(int(left[1]))
                bar.update(max(0, (bar.total or 0) - backlog[-1] - bar.n))
                if len(backlog) > _REPORTS and backlog[0] - backlog[-1] < _LEAST_GAIN:
                    raise stalled
            elif (passes := _PASS.match(line)) and int(passes[1]) > _MOST_PASSES:
                raise stalled
            yield line


def run(
    tool: tools.Tool,
    arguments: Sequence[str],
    folder: Path,
    label: str,
    device: str,
    progress: bool,
) -> None:
    with subprocess.Popen(
        [tool.executable, *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        assert process.stdout
        try:
            tail = deque(_watched(process.stdout, label, device, progress), maxlen=20)
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise tools.failure(tool.executable.name, process.returncode, "".join(tail))
