"""What differs among the parameter sets of one circuit, which a request chooses by their number.

Nothing here adds logic where the sets agree, so a core of one set pays nothing.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from amaranth import Cat, Const, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from mayo.hw.lib.expressions import Choice, cut, lookup, select
from mayo.hw.mayo.config import Config

T = TypeVar("T")


def set_port(config: Config) -> wiring.Member:
    """Return a unit's port for the set's number. It comes from a register, and holds for a job."""
    return In(Choice(len(config.sets)))


def constant_by_set(config: Config, number: Value, of: Callable[[Config], int]) -> Value | int:
    """Return the constant that ``of`` gives for the configuration of the set with this number."""
    constants = [of(view) for view in config.views]
    return constants[0] if len(set(constants)) == 1 else lookup(constants, number)


def chosen_by_set(number: Value, places: Sequence[T], at: Callable[[T], Value]) -> Value:
    """Return ``at(places[number])``, with one input to the multiplexer for each distinct place."""
    distinct = list(dict.fromkeys(places))
    choice = number
    if len(distinct) < len(places):
        choice = lookup([distinct.index(place) for place in places], number)
    return select([at(place) for place in distinct], choice)


def within_vector(config: Config, number: Value, vector: Value) -> Value:
    """Return a vector with zeros in the place of the elements beyond the set's m."""
    if len({p.m for p in config.sets}) == 1:
        return vector
    ones = [Const((1 << 4 * p.m) - 1, len(vector)) for p in config.sets]
    return vector & select(ones, number)


def shifted(number: Value, register: Value, entering: Value, lengths: Sequence[int]) -> Value:
    """Return a register that has moved down by a word, with ``entering`` for its top word.

    Each set uses so many of the low words. Its top one takes ``entering`` too, and those above it
    hold nothing of use.
    """
    width = len(entering)
    if len(set(lengths)) == 1:
        return Cat(register[width:], entering)
    words = cut(register, width)[1:]
    for top in {length - 1 for length in lengths} - {len(words)}:
        is_top = lookup([int(length - 1 == top) for length in lengths], number)
        words[top] = Mux(is_top, entering, words[top])
    return Cat(*words, entering)
