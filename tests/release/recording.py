"""Record the examples of a release's manual and notebooks, for the tests beside this file.

At a release, in the repository's root:

    PYTHONPATH=tests .venv/bin/python -m release.recording NAME
"""

import argparse
import re
import tomllib
from dataclasses import asdict, dataclass, field
from pathlib import Path

from examples import blocks, code_cells

ROOT = Path(__file__).parents[2]
FOLDER = Path(__file__).with_name("examples")


@dataclass
class Examples:
    """What one page or notebook shows."""

    python: list[str] = field(default_factory=list)  # its blocks or cells, in order
    shell: list[str] = field(default_factory=list)  # the lines of its shell blocks that run `mayo`
    mentions: list[str] = field(default_factory=list)  # commands in its prose, whole or in part


def _of_page(text):
    lines = "".join(blocks(text, "sh")).splitlines()
    prose = " ".join(re.sub(r"(?s)```.*?```", "", text).split())
    mentions = [span for span in re.findall(r"`([^`]+)`", prose) if span.startswith("mayo ")]
    return Examples(
        python=blocks(text),
        shell=[line for line in lines if line.startswith("mayo ")],
        mentions=list(dict.fromkeys(mentions)),
    )


def collect(root):
    """Return the examples of a checkout, by the path of their page or notebook."""
    found = {}
    for path in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
        found[path] = _of_page(path.read_text(encoding="utf-8"))
    for path in sorted(root.glob("notebooks/*.ipynb")):
        found[path] = Examples(python=[cell.source + "\n" for cell in code_cells(path)])
    return {path.relative_to(root).as_posix(): examples for path, examples in found.items()}


def to_toml(pages):
    """Write examples in TOML's literal strings, which keep code as it was printed."""
    lines = ["# The examples of a release, as ../recording.py wrote them. Do not edit."]
    for page, examples in pages.items():
        lines += ["", f'["{page}"]']
        for kind, texts in asdict(examples).items():
            if texts:
                lines += [f"{kind} = [", *map(_literal, texts), "]"]
    return "\n".join(lines) + "\n"


def _literal(text):
    if "'''" in text:
        raise ValueError(f"an example cannot hold three single quotes in a row:\n{text}")
    opening = "'''\n" if "\n" in text else "'''"  # TOML drops a line break that comes first
    return f"{opening}{text}''',"


def from_toml(text):
    return {page: Examples(**examples) for page, examples in tomllib.loads(text).items()}


def recorded():
    """Return each recorded release's examples, by the release's name."""
    paths = sorted(FOLDER.glob("*.toml"))
    return {path.stem: from_toml(path.read_text(encoding="utf-8")) for path in paths}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("name", help="the release's version or commit")
    parser.add_argument("--checkout", type=Path, default=ROOT, help="default: this one")
    args = parser.parse_args()
    path = FOLDER / f"{args.name}.toml"
    if path.exists():
        parser.error(f"{path} exists, and a release's examples never change")
    path.write_text(to_toml(collect(args.checkout)), encoding="utf-8")
    print(f"Wrote {path}")


if __name__ == "__main__":
    main()
