"""Running nextpnr for an ECP5: its progress, and the refusal of a design that does not fit."""

import re
import subprocess
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mayo._support.notices import notice, progress_bar
from mayo.errors import InvalidValue
from mayo.hw.flow import tools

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
_ARCS_LEFT = re.compile(r"Info: +\d+ \|[ \d]+\|[ \d]+\| +(\d+)\|")


Usage = dict[str, tuple[int, int]]  # what a design takes of each resource, and what there is


def _watched(
    lines: Iterable[str], label: str, device: str, progress: bool, used: Usage
) -> Iterator[str]:
    """Pass the log on. Its table of resources ends with an empty line, before any placement."""
    lacking, placed = [], False
    with progress_bar(progress, total=None, unit="arc", label="routing") as bar:
        for line in lines:
            if usage := _USAGE.match(line):
                used[usage[1]] = int(usage[2]), int(usage[3])
            if usage and int(usage[2]) > int(usage[3]):
                resource = RESOURCES.get(usage[1], usage[1])
                lacking.append(f"{int(usage[2]):,} {resource} of its {int(usage[3]):,}")
            elif lacking and not line.strip():
                raise InvalidValue(
                    f"{label} does not fit an {device}: it needs {' and '.join(lacking)}"
                )
            elif "Creating initial analytic placement" in line:
                notice(f"placing {label}")
            elif not placed and (clock := re.search(r"Max frequency .*: (\S+ MHz)", line)):
                placed = True
                notice(f"routing it; placement estimates {clock[1]}")
            elif arcs := _ARCS.match(line):
                bar.reset(int(arcs[1]))
            elif bar.total and (left := _ARCS_LEFT.match(line)):
                bar.update(max(0, bar.total - int(left[1]) - bar.n))
            yield line


def run(
    tool: tools.Tool,
    arguments: Sequence[str],
    folder: Path,
    *,
    label: str,
    device: str,
    progress: bool,
) -> Usage:
    used: Usage = {}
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
            tail = deque(_watched(process.stdout, label, device, progress, used), maxlen=20)
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise tools.failure(tool.executable.name, process.returncode, "".join(tail))
    return used
