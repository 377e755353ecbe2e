"""Building the core of whichever scheme some parameter sets belong to."""

from collections.abc import Sequence
from pkgutil import resolve_name

from mayo.errors import BackendUnavailable, InvalidValue
from mayo.hw.host.accelerator import BaseAccelerator, BoundCore
from mayo.registry import AnyParams, scheme_of


def core_class(p: AnyParams) -> type[BaseAccelerator]:
    """Return the accelerator of a set's scheme."""
    scheme = scheme_of(p)
    if scheme.accelerator is None:
        raise BackendUnavailable(f"{scheme.title} has no accelerator")
    return resolve_name(scheme.accelerator)


def bind(sets: AnyParams | Sequence[AnyParams], **options: object) -> BoundCore:
    """Return the core for a set, or for a list of them, bound to the first.

    It takes its class's options and shorthands, where None stands for a default.
    """
    first, *others = sets if isinstance(sets, Sequence) else [sets]
    cls = core_class(first)
    for p in others:
        if core_class(p) is not cls:
            raise InvalidValue(
                f"one core cannot serve two schemes, as for {first.name} and {p.name}"
            )
    given = {name: value for name, value in options.items() if value is not None}
    for name, shorthand in cls.SHORTHANDS.items():
        if name in given:
            given[name] = shorthand.check(given[name])
    return cls.from_options([first, *others], **given).for_set(first)
