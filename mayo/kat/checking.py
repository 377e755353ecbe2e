"""Checking a response file, or a file of vectors."""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice

from mayo._support.files import blaming
from mayo._support.inputs import whole_number
from mayo.errors import InvalidParameters, InvalidValue
from mayo.kat.detection import Detected, detect, require_sizes
from mayo.kat.diagnosing import diagnose_record, diagnose_signature
from mayo.kat.implementations import answer, check_name, implementation, note
from mayo.kat.opening import Source, source_name
from mayo.kat.parsing import Located
from mayo.kat.published import published_digests, set_with_first_record
from mayo.kat.reading import only_records, read_items
from mayo.kat.records import header, secret_key_of_seed
from mayo.kat.report import Mismatch, Report
from mayo.kat.vectors import Case, Vectors
from mayo.keys.implementation import Implementation
from mayo.registry import AnyParams, named, scheme_of

_DIAGNOSED = 5  # records or cases; each takes the reference up to a few seconds


def _difference(ours: bytes, theirs: bytes, *, secret: bool) -> tuple[int, str]:
    """Return the first byte that differs, and words for it that quote no secret."""
    pairs = enumerate(zip(ours, theirs, strict=False))
    byte = next((i for i, (a, b) in pairs if a != b), min(len(ours), len(theirs)))
    detail = f"differs at byte {byte}"
    if len(ours) != len(theirs):
        detail += f": the file has {len(theirs)} bytes, expected {len(ours)}"
    elif not secret:
        detail += f": the file has {theirs[byte]:02X}, expected {ours[byte]:02X}"
    return byte, detail


def _mismatches(located: Located, machine: Implementation[AnyParams]) -> list[Mismatch]:
    theirs, size = located.record, machine.params.signature_bytes
    ours, found = answer(machine, theirs), []
    for field in ("pk", "sk", "sm"):
        a, b = getattr(ours, field), getattr(theirs, field)
        if a != b:
            byte, detail = _difference(a, b, secret=field == "sk")
            found.append(Mismatch(theirs.count, located.lines[field], field, byte, detail))
    if not found and not machine.verify(theirs.pk, theirs.sm[:size], theirs.msg).output:
        detail = "has the expected bytes, but the back end's verifier rejects it"
        found.append(Mismatch(theirs.count, located.lines["sm"], "sm", None, detail))
    return found


def _responses(records: Iterable[Located]) -> Iterator[Located]:
    for located in records:
        if located.record.is_request:
            raise InvalidValue(
                f"line {located.lines['pk']}: pk, sk and sm are empty, so this is a request file "
                "(.req), not a response file: `mayo kat generate FILE` answers it"
            )
        yield located


def check(
    source: Source,
    *,
    params: AnyParams | None = None,
    on: str = "numba",
    records: int | None = None,
    progress: bool = False,
) -> Report:
    """Recompute and verify each record of a response file, or only the first ``records``.

    The file may also hold edge vectors, in our layout or Wycheproof's, and may be compressed.
    The set is worked out from the file unless it is given. A record that differs is reported;
    a file that is empty, truncated or malformed raises InvalidValue, with the line.
    """
    check_name(on)
    if params is not None:
        scheme_of(params)  # raises TypeError for what is no set
    if records is not None:
        records = whole_number(records, "the number of records", least=1, most=sys.maxsize)
    with blaming(source_name(source)), closing(read_items(source, progress)) as items:
        if isinstance(item := next(items), Vectors):
            return _check_vectors(item._replace(cases=item.cases[:records]), params, on)
        rest = islice(_responses(only_records(chain([item], items))), records)
        first = next(rest)
        taken: list[Located] = []
        if params is None:
            detected, taken = detect(first, rest, on)
        else:
            require_sizes(params, first)
            detected = Detected(params, "as given")
        return _check_all(first, chain(taken, rest), detected, on)


def _check_all(first: Located, rest: Iterable[Located], detected: Detected, on: str) -> Report:
    p = detected.params
    machine = implementation(p, on)
    digest = hashlib.sha256(header(p).encode())  # of the file as it would be if tidy
    mismatches, checked, failed = [], 0, 0
    for located in chain([first], rest):
        found = _mismatches(located, machine)
        if failed < _DIAGNOSED:
            found = [
                replace(mismatch, diagnosis=diagnose_record(p, located.record, mismatch))
                for mismatch in found
            ]
        mismatches += found
        checked, failed = checked + 1, failed + bool(found)
        digest.update(f"{located.record.to_text()}\n".encode())
    notes = [remark] if (remark := note(machine)) else []
    if (other := set_with_first_record(first.record)) not in (None, p.name):
        notes.append(f"The first record is the official one of {other}, not of {p.name}.")
    official = digest.hexdigest() == published_digests(p).get("file")
    return Report(p, detected.how, on, checked, failed, tuple(mismatches), official, tuple(notes))


def _case_mismatches(
    case: Case, machine: Implementation[AnyParams], *, diagnosed: bool
) -> Iterator[Mismatch]:
    try:
        valid = bool(machine.verify(case.public_key, case.signature, case.message).output)
    except InvalidValue:  # a malformed key
        valid = False
    if case.valid not in (None, valid):
        says = "invalid, and it verifies" if valid else "valid, and it does not verify"
        yield Mismatch(case.number, 0, "verdict", None, f"of {case.name!r} is {says}")
    if case.secret_key is None or case.randomizer is None:
        return
    p, secret_key = machine.params, case.secret_key
    if len(secret_key) == p.seed_bytes:
        secret_key = secret_key_of_seed(p, secret_key)
    inputs = secret_key, case.message, case.randomizer
    with blaming(f"case {case.number}"):
        ours = machine.sign(*inputs).output
    if ours != case.signature:
        byte, detail = _difference(ours, case.signature, secret=False)
        why = diagnose_signature(p, *inputs, case.signature) if diagnosed else ""
        yield Mismatch(case.number, 0, "signature", byte, f"of {case.name!r} {detail}", why)


def _check_vectors(vectors: Vectors, given: AnyParams | None, on: str) -> Report:
    try:
        p = given or named(vectors.set_name)
    except InvalidParameters as error:
        raise InvalidValue(f"{error}. Give the set with --set") from None
    machine, mismatches, failed = implementation(p, on), [], 0
    for case in vectors.cases:
        found = list(_case_mismatches(case, machine, diagnosed=failed < _DIAGNOSED))
        mismatches += found
        failed += bool(found)
    how = "as given" if given else "as the file says"
    notes = () if vectors.set_name == p.name else (f"The file names {vectors.set_name[:80]!r}.",)
    return Report(p, how, on, len(vectors.cases), failed, tuple(mismatches), False, notes, "case")
