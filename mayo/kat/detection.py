"""Working out which parameter set a response file is for."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, product
from operator import eq
from typing import NamedTuple

from mayo._support.files import blaming
from mayo.errors import InvalidParameters, InvalidValue
from mayo.kat.implementations import answer, implementation
from mayo.kat.opening import Source, source_name
from mayo.kat.parsing import Located
from mayo.kat.published import set_with_first_record
from mayo.kat.reading import only_records, read_items
from mayo.kat.records import Record
from mayo.keys.implementation import Implementation
from mayo.registry import SCHEMES, AnyParams, AnyScheme, named

_TRIAL_RECORDS = 4


class Detected(NamedTuple):
    """A file's set, and in words how it was found."""

    params: AnyParams
    how: str


class _Sizes(NamedTuple):
    public_key: int
    secret_key: int
    signature: int

    def agreeing(self, other: "_Sizes") -> int:
        return sum(map(eq, self, other))


def _sizes_in(record: Record) -> _Sizes:
    return _Sizes(len(record.pk), len(record.sk), len(record.sm) - len(record.msg))


def _sizes_of(scheme: AnyScheme, name: str) -> _Sizes:
    """Return a set's sizes, without the cost of making the set."""
    shape = scheme.tooling("files").sizes(name)
    return _Sizes(shape.public_key_bytes, shape.secret_key_bytes, shape.signature_bytes)


def _named_sizes() -> dict[str, _Sizes]:
    return {
        name: _sizes_of(scheme, name)
        for scheme in SCHEMES.values()
        for name in scheme.Params.names()
    }


def _agreeing_sizes(p: AnyParams, record: Record) -> int:
    """Return how many of a record's three sizes are the set's."""
    expected = _Sizes(p.public_key_bytes, p.secret_key_bytes, p.signature_bytes)
    return expected.agreeing(_sizes_in(record))


def _custom_set_in_header(first: Located) -> str | None:
    """Return the name of a custom set in the header, if that set has the record's sizes."""
    for word, scheme in product(first.header.split(), SCHEMES.values()):
        with suppress(InvalidParameters):
            sizes = scheme.tooling("files").sizes
            is_custom = all(sizes(word) != sizes(name) for name in scheme.Params.names())
            if is_custom and _sizes_of(scheme, word) == _sizes_in(first.record):
                return word
    return None


def _candidates(first: Located) -> list[str]:
    """Return the sets that have the record's three sizes or, as one may be at fault, two."""
    if custom := _custom_set_in_header(first):
        return [custom]
    found = _sizes_in(first.record)
    agreeing = {name: sizes.agreeing(found) for name, sizes in _named_sizes().items()}
    return [name for name, count in agreeing.items() if count == max(2, *agreeing.values())]


def _describe_sizes(first: Located) -> str:
    pk, sk, signature = _sizes_in(first.record)
    return (
        f"line {first.lines['pk']}: the first record has a public key of {pk} bytes, "
        f"a secret key of {sk} and a signature of {signature}"
    )


def require_sizes(p: AnyParams, first: Located) -> None:
    """Refuse a file that is plainly for another set than the one that was named."""
    if _agreeing_sizes(p, first.record) < 2:
        problem = (
            f"{_describe_sizes(first)}, where {p.name} has {p.public_key_bytes}, "
            f"{p.secret_key_bytes} and {p.signature_bytes}"
        )
        if others := _candidates(first):
            problem += f": it looks like {' or '.join(others)}"
        raise InvalidValue(problem)


def _resembles(ours: bytes, theirs: bytes) -> bool:
    """Whether more than half of our bytes are theirs too."""
    return 2 * sum(map(eq, ours, theirs)) > len(ours)


def _could_be(p: AnyParams, record: Record, on: str) -> bool:
    """Whether each field of an unexpected length is this set's own, cut short or padded."""
    if _agreeing_sizes(p, record) == 3:
        return True
    ours = answer(implementation(p, on), record)
    signatures = ours.sm[: p.signature_bytes], record.sm[: _sizes_in(record).signature]
    pairs = (ours.pk, record.pk), (ours.sk, record.sk), signatures
    return all(_resembles(a, b) for a, b in pairs if len(a) != len(b))


def _evidence(machine: Implementation[AnyParams], record: Record) -> int:
    """Count the signs that a record is of this set. One damaged field leaves some of them."""
    p = machine.params
    ours, size = answer(machine, record), p.signature_bytes
    pairs = (ours.pk, record.pk), (ours.sm[:size], record.sm)
    resemblances = sum(_resembles(a, b) for a, b in pairs)
    verifies = (
        len(record.pk) == p.public_key_bytes
        and machine.verify(record.pk, record.sm[:size], record.sm[size:]).output
    )
    return resemblances + 1 if verifies else resemblances


def detect(first: Located, rest: Iterator[Located], on: str) -> tuple[Detected, list[Located]]:
    """Return the set, and the records that were taken from ``rest`` to find it."""
    if name := set_with_first_record(first.record):
        return Detected(named(name), "by the published digest of its first record"), []
    # No circuit or firmware is built for a guess.
    on = on if on == "numba" else "reference"
    sets = [p for p in map(named, _candidates(first)) if _could_be(p, first.record, on)]
    if not sets:
        raise InvalidValue(
            f"{_describe_sizes(first)}. These sizes fit no named set: give yours with --set"
        )
    if len(sets) == 1:
        how = "by its sizes" if sets[0].name in _named_sizes() else "by its header"
        return Detected(sets[0], how), []
    tried, choices = [], " and ".join(p.name for p in sets)
    for located in chain([first], islice(rest, _TRIAL_RECORDS - 1)):
        tried.append(located)
        evidence = [_evidence(implementation(p, on), located.record) for p in sets]
        sets = [p for p, signs in zip(sets, evidence, strict=True) if signs == max(evidence)]
        if len(sets) == 1:
            return Detected(sets[0], f"by trial of {choices}"), tried[1:]
    return Detected(sets[-1], f"as a guess: a trial did not tell {choices} apart"), tried[1:]


def find_record(source: Source, count: int, params: AnyParams | None) -> tuple[AnyParams, Record]:
    """Return a file's set, unless it is given, and its record with this count."""
    with blaming(source_name(source)):
        rest = only_records(read_items(source))
        first, taken = next(rest), list[Located]()
        if params is None and first.record.is_request:
            raise InvalidValue("a request file does not say which set it is for: give --set")
        if params is None:
            (params, _), taken = detect(first, rest, "reference")
        for located in chain([first], taken, rest):
            if located.record.count == count:
                return params, located.record
        raise InvalidValue(f"there is no record with count = {count}")
