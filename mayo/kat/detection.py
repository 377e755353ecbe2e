"""Working out which parameter set a response file is for."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, product
from operator import eq
from typing import Any, NamedTuple

from mayo._support.files import blaming
from mayo.errors import InvalidParameters, InvalidValue
from mayo.kat.engines import Engine, engine
from mayo.kat.parsing import Located
from mayo.kat.published import set_with_first_record
from mayo.kat.reading import Source, only_records, read_items, source_name
from mayo.kat.records import Record
from mayo.registry import SCHEMES, AnyParams, named

_TRIAL_RECORDS = 4


class Detected(NamedTuple):
    params: AnyParams
    how: str


def _named_sizes() -> dict[str, Any]:
    return {
        name: scheme.tooling("files").sizes(name)
        for scheme in SCHEMES.values()
        for name in scheme.Params.names()
    }


def _sizes(record: Record) -> tuple[int, int, int]:
    return len(record.pk), len(record.sk), len(record.sm) - len(record.msg)


def _agreeing_sizes(p: AnyParams, record: Record) -> int:
    expected = p.public_key_bytes, p.secret_key_bytes, p.signature_bytes
    return sum(map(eq, expected, _sizes(record)))


def _candidates(first: Located) -> list[str]:
    """Return the sets that have the record's three sizes or, as one may be at fault, two."""
    known = _named_sizes()
    for word, scheme in product(first.header.split(), SCHEMES.values()):
        with suppress(InvalidParameters):
            shape = scheme.tooling("files").sizes(word)
            if _agreeing_sizes(shape, first.record) == 3 and shape not in known.values():
                return [word]
    agreeing = {name: _agreeing_sizes(shape, first.record) for name, shape in known.items()}
    return [name for name, count in agreeing.items() if count == max(2, *agreeing.values())]


def _describe_sizes(first: Located) -> str:
    pk, sk, signature = _sizes(first.record)
    return (
        f"line {first.lines['pk']}: the first record has a public key of {pk} bytes, "
        f"a secret key of {sk} and a signature of {signature}"
    )


def require_sizes(p: AnyParams, first: Located) -> None:
    """Refuse a file that is plainly for another set than the one that was named."""
    if _agreeing_sizes(p, first.record) < 2:
        others = _candidates(first)
        raise InvalidValue(
            f"{_describe_sizes(first)}, where {p.name} has {p.public_key_bytes}, "
            f"{p.secret_key_bytes} and {p.signature_bytes}"
            + (f": it looks like {' or '.join(others)}" if others else "")
        )


def _resembles(ours: bytes, theirs: bytes) -> bool:
    return 2 * sum(map(eq, ours, theirs)) > len(ours)


def _could_be(p: AnyParams, record: Record, on: str) -> bool:
    """A field of another length must be ours, cut or padded. If not, the set is another."""
    if _agreeing_sizes(p, record) == 3:
        return True
    ours = engine(p, on).answer(record)
    signatures = ours.sm[: p.signature_bytes], record.sm[: _sizes(record)[2]]
    pairs = (ours.pk, record.pk), (ours.sk, record.sk), signatures
    return all(_resembles(a, b) for a, b in pairs if len(a) != len(b))


def _evidence(machine: Engine, record: Record) -> int:
    """Count the signs that a record is of this set. One damaged field leaves some of them."""
    p = machine.params
    ours, size = machine.answer(record), p.signature_bytes
    pairs = (ours.pk, record.pk), (ours.sm[:size], record.sm)
    resemblances = sum(_resembles(a, b) for a, b in pairs)
    usable = len(record.pk) == p.public_key_bytes
    return resemblances + (usable and machine.verify(record.pk, record.sm[:size], record.sm[size:]))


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
        evidence = [_evidence(engine(p, on), located.record) for p in sets]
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
