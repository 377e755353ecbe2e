"""Vectors for what MAYO's standard ones miss."""

from collections.abc import Iterator, Sequence

import numpy as np

from mayo import reference
from mayo._support.formats import Document
from mayo.kat.mayo import near_misses
from mayo.kat.mayo.restarts import restarting_messages
from mayo.kat.vectors import SHAKE256_RATE, message_case
from mayo.params import Params
from mayo.reference.algebra import row_reduce

_MESSAGE_LENGTHS = [0, 1] + [blocks * SHAKE256_RATE + d for blocks in (1, 2) for d in (-1, 0, 1)]

_ABOUT = (
    "Bytes are hex. Verifying each case must give `valid`. Where a case has a randomizer, "
    "signing its message under secret_key must also give its signature."
)


def _flipped(data: bytes, index: int, mask: int) -> bytes:
    changed = bytearray(data)
    changed[index] ^= mask
    return bytes(changed)


def _changed_signatures(p: Params, signature: bytes) -> Iterator[tuple[str, bytes]]:
    last_byte, last_is_high = divmod(p.n * p.k - 1, 2)
    s, salt = signature[: -p.salt_bytes], signature[-p.salt_bytes :]
    yield "empty signature", b""
    yield "signature one byte short", signature[:-1]
    yield "signature without its salt", s
    yield "signature with a trailing zero byte", signature + b"\0"
    yield "signature with a zero byte before its salt", s + b"\0" + salt
    yield "signature of zeros", bytes(p.signature_bytes)
    yield "first element of s changed", _flipped(signature, 0, 0x01)
    yield "last element of s changed", _flipped(signature, last_byte, 0x10 if last_is_high else 1)
    yield "first byte of the salt changed", _flipped(signature, len(s), 0x01)
    yield "last byte of the salt changed", _flipped(signature, -1, 0x80)
    if not last_is_high:
        yield "padding nibble changed", _flipped(signature, last_byte, 0xF0)


def _restart_name(attempts: Sequence[reference.Attempt]) -> str:
    A, y, restarts = attempts[0].A, attempts[0].y, len(attempts) - 1
    reduced = np.asarray(row_reduce(reference.GF16(np.column_stack([A, y])), A.shape[1]))
    without_unknowns = ~reduced[:, :-1].any(axis=1)
    solvable = not reduced[without_unknowns, -1].any()
    name = "restart" if restarts == 1 else f"{restarts} restarts"
    return f"{name}, though the first system has a solution" if solvable else name


def contents(p: Params) -> Document:
    """Return a set's cases, and what it has to omit. Every verdict is the reference's."""
    public_key, secret_key = reference.compact_key_gen(p, bytes(range(p.secret_key_bytes)))
    esk, epk = reference.expand_sk(p, secret_key), reference.expand_pk(p, public_key)
    cases, omitted = [], []

    def add(name: str, message: bytes, signature: bytes, key: bytes, **signing: object) -> None:
        expanded = epk if key == public_key else reference.expand_pk(p, key)
        valid = reference.verify(p, expanded, signature, message)
        data = {"public_key": key.hex(), "message": message.hex(), "signature": signature.hex()}
        cases.append({"name": name, "valid": valid, **signing, **data})

    def add_signed(name: str | None, message: bytes, randomizer: bytes) -> bytes:
        run = reference.trace_sign(p, esk, message, randomizer)
        signing = {
            "randomizer": randomizer.hex(),
            "restarts": len(run.attempts) - 1,
            "digest": run.digest.hex(),
        }
        add(name or _restart_name(run.attempts), message, run.signature, public_key, **signing)
        return run.signature

    for message in restarting_messages(p, secret_key, bytes(p.salt_bytes)):
        add_signed(None, message, bytes(p.salt_bytes))
    if not cases:
        spare = p.k * p.o - p.m + 1
        omitted.append(f"restart: at about one signature in 16^{spare}, too rare to search for")
    for length in _MESSAGE_LENGTHS:
        add_signed(*message_case(length), bytes(range(128, 128 + p.salt_bytes)))

    message = b"edge"
    signature = add_signed("deterministic signature", message, bytes(p.salt_bytes))
    for name, changed in _changed_signatures(p, signature):
        add(name, message, changed, public_key)
    if p.n * p.k % 2 == 0:
        omitted.append("padding nibble changed: nk is even, so a signature has no padding")
    add("message changed", _flipped(message, 0, 1), signature, public_key)
    add("message with a trailing zero byte", message + b"\0", signature, public_key)
    add("public seed changed", message, signature, _flipped(public_key, 0, 1))
    add("last byte of P3 changed", message, signature, _flipped(public_key, -1, 1))
    add("signature followed by its message", message, signature + message, public_key)
    message = near_misses.message_for(p, secret_key)
    add_signed("target that starts with a zero byte", message, bytes(p.salt_bytes))
    for name, signature in near_misses.signatures(esk, message):
        add(name, message, signature, public_key)
    return {
        "about": _ABOUT,
        "secret_key": secret_key.hex(),
        "omitted": omitted,
        "cases": cases,
    }
