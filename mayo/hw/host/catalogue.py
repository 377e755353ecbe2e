"""Every scheme's accelerator, for the tools that offer them all."""

from collections import defaultdict
from dataclasses import replace
from pkgutil import resolve_name

from mayo.hw.host.options import Option
from mayo.registry import SCHEMES

CORES = tuple(resolve_name(x.accelerator) for x in SCHEMES.values() if x.accelerator)
OPERATIONS = tuple(dict.fromkeys(x for core in CORES for x in core.OPERATIONS))


def declarations() -> dict[str, dict[str, Option]]:
    """Return every core's options and shorthands, by name and then by scheme."""
    found: dict[str, dict[str, Option]] = defaultdict(dict)
    for core in CORES:
        for name, option in (core.OPTIONS | core.SHORTHANDS).items():
            found[name][core.scheme] = option
    return found


def merged(by_scheme: dict[str, Option]) -> Option:
    """Options of one name share a flag. The chosen core refuses the others' choices."""
    first, *others = by_scheme.values()
    if not others:
        return first
    choices = dict.fromkeys(x for option in by_scheme.values() for x in option.choices)
    meanings = "; ".join(f"{scheme}: {x.description}" for scheme, x in by_scheme.items())
    return replace(first, choices=tuple(choices), help=meanings, default=None)


OPTIONS = {name: merged(declarations()[name]) for core in CORES for name in core.OPTIONS}
