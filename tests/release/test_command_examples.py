"""The command lines of a release's manual still work."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import groupby, takewhile

import pytest
from commandline import run_mayo
from release import recording
from release.breaks import upgraded
from release.recording import ROOT

from mayo import Params, kat
from mayo.cli import _parser

PAGES = {
    (release, page): upgraded(release, page, examples)
    for release, pages in recording.recorded().items()
    for page, examples in pages.items()
}
LINES = sorted({line for examples in PAGES.values() for line in examples.shell})
MENTIONS = sorted({mention for examples in PAGES.values() for mention in examples.mentions})

# A line with one of these is only parsed, since it needs what is named.
NOT_RUN = {
    "--on cuda": "a GPU",
    "--port": "a board",
    "--scheduler": "a cluster",
    "--library": "another implementation",
    "--liboqs": "another implementation",
    "program.elf": "a user's program",
    "hw ablation": "six simulators",
    "--liberty": "a cell library",
    "--recompute": "hours",
    "hw route": "a route of a whole core",
    "hw board": "a route of a whole core",
    "--method synthesised": "syntheses of whole cores",
    "--load sweep.csv": "the file that those syntheses write",
}


def parse(line):
    """Parse each command of a line, which ``|`` or ``&&`` may join. Bad usage exits."""
    words = shlex.split(line, comments=True)
    if "--help" in words:  # which exits too
        assert run_mayo(*words[1:]).status == 0
        return
    for is_operator, command in groupby(words, lambda word: word in ("|", "&&")):
        if not is_operator:
            _, *arguments = command
            _parser(arguments).parse_args(arguments)


def missing_words(mention):
    """Return what a command lacks of a mention such as ``mayo hw sim [--vcd FILE]``."""
    command = list(takewhile(re.compile(r"[a-z][\w-]*").fullmatch, mention.split()[1:]))
    helped = run_mayo(*command, "--help")
    if helped.status != 0:
        return command
    flags = re.compile(r"(?<![\w-])--?[a-z][\w-]*")
    return sorted(set(flags.findall(mention)) - set(flags.findall(helped.out)))


@pytest.mark.parametrize("line", LINES)
def test_a_command_line_parses(line):
    parse(line)


def test_todays_command_lines_parse():
    today = {line for examples in recording.collect(ROOT).values() for line in examples.shell}
    assert len(today) > 50
    for line in today - set(LINES):
        parse(line)


@pytest.mark.parametrize("mention", MENTIONS)
def test_a_command_in_the_prose_exists_with_its_flags(mention):
    assert missing_words(mention) == []


@pytest.mark.parametrize(
    "line", ["mayo gone", "mayo params --gone", "mayo params | mayo kat check - --on gone"]
)
def test_a_lost_command_flag_or_choice_does_not_parse(line):
    with pytest.raises(SystemExit):
        parse(line)


def test_a_lost_command_or_flag_in_the_prose_is_found():
    assert missing_words("mayo hw gone") == ["hw", "gone"]
    assert missing_words("mayo hw sim [--vc FILE] --set NAME") == ["--vc"]


def to_run():
    for (release, page), examples in PAGES.items():
        lines = [line for line in examples.shell if not any(text in line for text in NOT_RUN)]
        if lines:
            yield pytest.param(release, lines, id=f"{release}-{page}")


def write_the_users_files(folder, release):
    """Write the files that the command lines take for granted."""
    shutil.copytree(ROOT / "kat", folder / "kat")
    shutil.copy(ROOT / "kat" / "records" / "mayo1-r2.rsp", folder / "PQCsignKAT_24_MAYO_1.rsp")
    records = (folder / "PQCsignKAT_24_MAYO_1.rsp").read_text()
    (folder / "requests.req").write_text(re.sub(r"(?m)^(pk|sk|smlen|sm) = .*", r"\1 =", records))
    (folder / "report.pdf").write_bytes(b"a report")
    (folder / "firmware.bin").write_bytes(bytes(range(256)))
    seed, _, _ = kat.standard_inputs(Params.named("mayo1-r2"), 0)
    first_record = next(kat.read_records(folder / "PQCsignKAT_24_MAYO_1.rsp"))
    (folder / "dump.txt").write_text(f"public_key = {first_record.pk.hex()}")
    (folder / "seed.hex").write_text(seed.hex())
    (folder / "my_mayo.py").write_text(PAGES[release, "docs/testing-implementations.md"].python[0])


@pytest.mark.full
@pytest.mark.parametrize(("release", "lines"), list(to_run()))
def test_the_command_lines_of_a_page_run_in_order(release, lines, tmp_path):
    write_the_users_files(tmp_path, release)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    for line in lines:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", line],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        stated = re.search(r"#.*status (\d)", line)
        assert done.returncode == (int(stated[1]) if stated else 0), f"{line}\n{done.stderr}"
