"""Finding a page's generated parts, and filling them."""

import re
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_START = re.compile(r"^<!-- generated: (\w+)\.(\w+) -->$", re.MULTILINE)
_END = "<!-- end -->"


def regenerated(text: str) -> str:
    """Return a page's text with each generated part as its function gives it now."""
    parts = []
    while start := _START.search(text):
        old, end, rest = text[start.end() :].partition(_END)
        if not end or _START.search(old):
            raise ValueError(f"{start[0]} has no {_END}")
        module, function = start.groups()
        blocks = getattr(import_module(f"{__package__}.{module}"), function)()
        parts.append("\n\n".join([text[: start.end()], *blocks, _END]))
        text = rest
    return "".join([*parts, text])
