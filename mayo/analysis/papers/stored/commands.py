"""The ``mayo`` commands by which results are named."""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping

from mayo._support.formats import Document
from mayo.hw import ToolFailed

PAPER_SET = "mayo1-r1"
MEDS_PAPER_SET = "meds13220"

# Results are compared with the papers, so a name without a set means the paper's.
_IMPLIED_SETS = {
    r"hw (ablation|latency|route|sim|synth)\b": PAPER_SET,
    r"hw meds sharing\b": MEDS_PAPER_SET,
    r"physical (faults|leakage|snr)\b": "mayo1-r3",
}
_CHOOSES_A_SET = re.compile(r" --(set|unified|[nmok])\b")
_FLAG_NAMES = {"operations": "only"}
_FAILED_CHECK = 1  # the exit status of a command that prints its result and has found a leak


def spell(subcommand: str, keywords: Mapping[str, object]) -> str:
    """Return the command whose flags stand for a library call's keywords. None has no flag."""
    words = subcommand.split()
    for keyword, value in keywords.items():
        flag = _FLAG_NAMES.get(keyword, keyword).replace("_", "-")
        if value is None:
            continue
        if value is True:
            words.append(f"--{flag}")
        elif value is False:
            words.append(f"--no-{flag}")
        elif isinstance(value, list):
            words += [f"--{flag}", *value]
        else:
            words += [f"--{flag}", str(value)]
    return shlex.join(words)


def with_set(command: str) -> str:
    """Return the command with single spaces, and with ``--set`` if it leaves its set unsaid."""
    command = shlex.join(shlex.split(command))
    for subcommand, name in _IMPLIED_SETS.items():
        if re.match(subcommand, command) and not _CHOOSES_A_SET.search(command):
            return f"{command} --set {name}"
    return command


def identity(command: str) -> tuple[str, frozenset[str]]:
    """Return a value that is equal for commands that differ only in the order of their flags."""
    subcommand, *flags = with_set(command).split(" --")
    return subcommand, frozenset(flag.replace("=", " ", 1) for flag in flags)


def run_command(command: str) -> Document:
    """Run a command as a program, and return the JSON that it prints."""
    program = [sys.executable, "-m", "mayo", *shlex.split(command), "--json"]
    done = subprocess.run(program, capture_output=True, text=True)
    if done.returncode not in (0, _FAILED_CHECK) or not done.stdout:
        raise ToolFailed(done.stderr.strip())
    document: Document = json.loads(done.stdout)
    return document
