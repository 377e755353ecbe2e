"""Showing a configuration's options as the keywords of a core's constructor."""

import inspect
import textwrap
from collections.abc import Callable
from typing import TypeVar

from mayo.hw.host.accelerator import SIMULATOR, BaseAccelerator
from mayo.hw.host.options import Option, declared

A = TypeVar("A", bound=BaseAccelerator)


def configured_by(configuration: type) -> Callable[[type[A]], type[A]]:
    """Make a configuration's options the ``OPTIONS`` of a core, and show them to ``help``.

    The class's constructor must take its sets, ``simulator`` and ``**options``, in that order.
    """

    def decorate(cls: type[A]) -> type[A]:
        cls.OPTIONS = declared(configuration)
        signature = inspect.signature(cls.__init__)
        this, sets, simulator, _ = signature.parameters.values()
        keywords = [
            simulator.replace(name=name, default=option.default, annotation=option.annotation)
            for name, option in cls.OPTIONS.items()
        ]
        shown = signature.replace(parameters=[this, sets, *keywords, simulator])
        cls.__init__.__signature__ = shown  # type: ignore[attr-defined]
        entries = [_help_entry(option) for option in (*cls.OPTIONS.values(), SIMULATOR)]
        cls.__doc__ = "\n".join([inspect.getdoc(cls) or "", "", *entries])
        return cls

    return decorate


def _help_entry(option: Option) -> str:
    """Return an option's name above its description, which the site shows as a definition."""
    text = option.description
    if option.choices:
        text += f". Choices: {', '.join(option.choices)}"
    lines = textwrap.fill(text, 88, break_on_hyphens=False)
    return f"{option.name}\n{textwrap.indent(lines, '    ')}"
