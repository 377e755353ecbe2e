"""Traces: every intermediate value of an operation. Which values they are is each scheme's own."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias, TypedDict

from mayo._support.formats import Document, Format
from mayo._support.inputs import as_bytes
from mayo.registry import AnyParams, require_feature, scheme_of

_FORMAT = Format("mayo-kat-trace")


class Array(TypedDict):
    """Field elements: row-major with one hex digit each, and in the specification's encoding."""

    shape: list[int]
    elements: str
    packed: str


Values: TypeAlias = Mapping[str, "str | Array | list[Values] | None"]
"""Hex or arrays by name. A list has the values of each attempt, and None is a value not reached."""


class Traced(NamedTuple):
    """One value of a trace. ``ctr`` is None outside the attempts."""

    name: str
    ctr: int | None
    value: str | Array


def trace(p: AnyParams, secret_key: bytes, message: bytes, randomizer: bytes) -> Document:
    """Return what ``mayo kat trace --json`` prints: every value, in the order it is computed.

    It holds the secret key. It is for test keys.
    """
    inputs = secret_key, as_bytes(message, "message"), as_bytes(randomizer, "randomizer")
    return _FORMAT.document({"set": p.name, **scheme_of(p).tooling("trace").contents(p, *inputs)})


def trace_verification(
    p: AnyParams, public_key: bytes, signature: bytes, message: bytes
) -> Document:
    """Return every value in the verification of a signature, valid or not, laid out as a trace."""
    require_feature(p, "diagnosis", "a trace of verification")
    inputs = as_bytes(public_key, "public key"), signature, as_bytes(message, "message")
    contents = scheme_of(p).tooling("trace").verification(p, *inputs)
    return _FORMAT.document({"set": p.name, **contents})


def flattened(values: Values, ctr: int | None = None) -> Iterator[Traced]:
    """Yield the values in the order of computing, with those of each attempt in their place."""
    for name, value in values.items():
        if isinstance(value, list):
            for number, attempt in enumerate(value):
                yield from flattened(attempt, number)
        elif value is not None:
            yield Traced(name, ctr, value)


def _lines(values: Values) -> Iterator[str]:
    for name, value in values.items():
        if isinstance(value, str):
            yield f"{name} = {value.upper()}"
        elif isinstance(value, list):
            for ctr, attempt in enumerate(value):
                yield f"ctr = {ctr}"
                yield from _lines(attempt)
                if attempt["x"] is None:
                    yield "# A has rank below m, so signing restarts"
        elif value is not None:
            yield f"# {name}: {' x '.join(map(str, value['shape']))} elements"
            yield f"{name} = {value['packed'].upper()}"


def trace_text(traced: Document) -> str:
    """Return a trace as ``name = HEX`` lines, to compare with what a C program prints."""
    head = [f"# {traced['format']}, version {traced['version']}", f"set = {traced['set']}"]
    return "".join(f"{line}\n" for line in [*head, *_lines(traced["values"])])
