"""Builds the MAYO in tests/kat/mutants, whose faults a variable of the environment switches on."""

import re
import subprocess
from pathlib import Path

SOURCES = Path(__file__).parent / "kat" / "mutants"
FAULTS = {
    name for x in SOURCES.iterdir() for name in re.findall(r"FAULT\((\w+)\)", x.read_text())
} - {"name"}


def _braced(values):
    return "{" + ", ".join(map(str, values)) + "}"


def build(folder, p, source="library.c", *options):
    """Compile a source for a set, with more options for ``cc``. With -c it gives an object file."""
    (folder / "params.h").write_text(
        f"enum {{ N = {p.n}, M = {p.m}, O = {p.o}, K = {p.k}, SEED = {p.seed_bytes},\n"
        f"DIGEST = {p.digest_bytes}, LINEAR_TERM = {int(p.linear_term)} }};\n"
        f"static const unsigned char F_TAIL[] = {_braced(p.f_tail)};\n"
        f"static const int Z[K][K] = {_braced(map(_braced, p.schedule))};\n"
    )
    shared = ["-shared", "-fPIC"] if source == "library.c" else []
    command = ["cc", "-O1", "-I", folder, *shared, *options, SOURCES / source]
    subprocess.run([*command, "-o", folder / "built"], check=True)
    return folder / "built"
