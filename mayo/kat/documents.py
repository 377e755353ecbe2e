"""Edge vectors and traces. Their contents are each scheme's own."""

from collections.abc import Iterator
from typing import Any

from mayo._support.inputs import as_bytes
from mayo.kat.vectors import as_wycheproof
from mayo.registry import AnyParams, require_feature, scheme_of


def edge_vectors(p: AnyParams, *, wycheproof: bool = False) -> dict[str, Any]:
    """Return what ``mayo kat generate --edge`` writes, or ``--wycheproof``."""
    contents = scheme_of(p).tooling("edge").contents(p)
    document = {"format": "mayo-kat-edge", "version": 1, "set": p.name, **contents}
    return as_wycheproof(document) if wycheproof else document


def trace(p: AnyParams, secret_key: bytes, message: bytes, randomizer: bytes) -> dict[str, Any]:
    """Return what ``mayo kat trace --json`` prints: every value, in the order it is computed.

    It holds the secret key. It is for test keys.
    """
    inputs = secret_key, as_bytes(message, "message"), as_bytes(randomizer, "randomizer")
    contents = scheme_of(p).tooling("trace").contents(p, *inputs)
    return {"format": "mayo-kat-trace", "version": 1, "set": p.name, **contents}


def trace_verification(
    p: AnyParams, public_key: bytes, signature: bytes, message: bytes
) -> dict[str, Any]:
    """Like ``trace``, for the verification of any signature, valid or not."""
    require_feature(p, "diagnosis", "a trace of verification")
    inputs = as_bytes(public_key, "public key"), signature, as_bytes(message, "message")
    contents = scheme_of(p).tooling("trace").verification(p, *inputs)
    return {"format": "mayo-kat-trace", "version": 1, "set": p.name, **contents}


def _lines(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield f"{name} = {value.upper()}"
    elif isinstance(value, dict):
        yield f"# {name}: {' x '.join(map(str, value['shape']))} elements"
        yield f"{name} = {value['packed'].upper()}"
    elif isinstance(value, list):
        for ctr, attempt in enumerate(value):
            yield f"ctr = {ctr}"
            for inner_name, inner in attempt.items():
                yield from _lines(inner_name, inner)
            if attempt["x"] is None:
                yield "# A has rank below m, so signing restarts"


def trace_text(traced: dict[str, Any]) -> str:
    """Return a trace as ``name = HEX`` lines, to compare with what a C program prints."""
    lines = [f"# {traced['format']}, version {traced['version']}", f"set = {traced['set']}"]
    for name, value in traced["values"].items():
        lines += _lines(name, value)
    return "\n".join(lines) + "\n"
