"""Every scheme's accelerator, for the tools that offer them all."""

from collections import defaultdict
from dataclasses import replace
from pkgutil import resolve_name

from mayo.hw.host.accelerator import BaseAccelerator
from mayo.hw.host.options import Option
from mayo.registry import SCHEMES

CORES: tuple[type[BaseAccelerator], ...] = tuple(
    resolve_name(scheme.accelerator) for scheme in SCHEMES.values() if scheme.accelerator
)
OPERATIONS = tuple(dict.fromkeys(operation for core in CORES for operation in core.OPERATIONS))


def declarations() -> dict[str, dict[str, Option]]:
    """Return every core's options and shorthands, by name and then by scheme."""
    found: dict[str, dict[str, Option]] = defaultdict(dict)
    for core in CORES:
        for name, option in (core.OPTIONS | core.SHORTHANDS).items():
            found[name][core.scheme] = option
    return found


def merged(by_scheme: dict[str, Option]) -> Option:
    """Return one option for a flag that several cores share, with the choices of them all.

    The core that is built still refuses the choices of the others.
    """
    first, *others = by_scheme.values()
    if not others:
        return first
    choices = dict.fromkeys(choice for option in by_scheme.values() for choice in option.choices)
    meanings = "; ".join(f"{scheme}: {option.description}" for scheme, option in by_scheme.items())
    return replace(first, choices=tuple(choices), help=meanings, default=None)


OPTIONS = {name: merged(declarations()[name]) for core in CORES for name in core.OPTIONS}
