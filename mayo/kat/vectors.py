"""Test vectors, and our own layout for them in JSON."""

from collections.abc import Iterator
from typing import NamedTuple

from mayo._support.formats import Document, Format
from mayo.kat.entries import HexEntries, entry, hex_entry

EDGE_FORMAT = Format("mayo-kat-edge")
SHAKE256_RATE = 136
"""Bytes. A hash's padding goes wrong, if at all, about the multiples of this."""


class Case(NamedTuple):
    """A signature to verify. ``valid`` is None where either verdict will do.

    With a ``secret_key``, which may be only its seed, signing with ``randomizer`` must give it.
    """

    number: int
    name: str
    valid: bool | None
    public_key: bytes
    message: bytes
    signature: bytes
    secret_key: bytes | None = None
    randomizer: bytes | None = None

    @property
    def flag(self) -> str:
        """The kind of case that it is, as a Wycheproof flag."""
        if self.valid:
            return "Restart" if "restart" in self.name else "ValidSignature"
        return "NearMiss" if self.name.startswith("near miss") else "Modified"


class Vectors(NamedTuple):
    set_name: str
    cases: list[Case]


def message_case(length: int) -> tuple[str, bytes]:
    """Return the name and the message of the case that tests a length of message."""
    names = {0: "empty message", 1: "message of 1 byte"}
    return names.get(length, f"message of {length} bytes"), bytes(i % 256 for i in range(length))


def edge_cases(document: Document) -> Iterator[Case]:
    """Yield the cases of what ``mayo kat generate --edge`` writes."""
    EDGE_FORMAT.check_version(entry(document, "version", int, "the file"))
    shared = HexEntries(document)
    for number, fields in enumerate(entry(document, "cases", list, "the file"), 1):
        where = f"case {number}"
        case = Case(
            number,
            entry(fields, "name", str, where),
            entry(fields, "valid", bool, where),
            hex_entry(fields, "public_key", where),
            hex_entry(fields, "message", where),
            hex_entry(fields, "signature", where),
        )
        if "randomizer" in fields:
            case = case._replace(
                secret_key=shared.own_or_shared(fields, "secret_key", where),
                randomizer=hex_entry(fields, "randomizer", where),
            )
        yield case
