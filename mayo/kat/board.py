"""NIST's known answers, run on a core at the end of a serial port."""

from collections.abc import Iterator
from typing import NamedTuple

from mayo._support.inputs import whole_number
from mayo.errors import InvalidValue
from mayo.hw.host.bound import BoundCore, Example
from mayo.hw.host.protocol import Command, Status
from mayo.hw.soc import Board
from mayo.kat.generating import generate
from mayo.kat.records import STANDARD_RECORDS, Record, standard_requests

_ANOTHER_CORE = Status.BAD_COMMAND, Status.SHORT_PACKET, Status.LONG_PACKET


class Outcome(NamedTuple):
    record: int
    check: str
    passed: bool


def records(view: BoundCore, count: int) -> Iterator[Record]:
    count = whole_number(count, "the count of records", least=1, most=STANDARD_RECORDS)
    return generate(view.params, requests=standard_requests(count))


def outcomes(view: BoundCore, board: Board, record: Record) -> Iterator[Outcome]:
    """Run each operation that the core has. Verification must also refuse another message."""
    secret_key, message, randomizer = record.inputs(view.params)
    example = Example(secret_key, record.pk, randomizer, record.sm[: view.params.signature_bytes])
    for name, command, text, due in (
        ("keygen", Command.KEYGEN, message, (Status.OK, example.public_key)),
        ("sign", Command.SIGN, message, (Status.OK, example.signature)),
        ("verify", Command.VERIFY, message, (Status.OK, b"")),
        ("refuse", Command.VERIFY, message + b"!", (Status.INVALID_SIGNATURE, b"")),
    ):
        if command in view.commands:
            answer = board.exchange(view.request(command, example, text))
            if answer.status in _ANOTHER_CORE:
                raise InvalidValue(
                    f"the board answers {answer.status.name} to {name} for {view.params.name}: "
                    "give the set and the options that its bitstream was built with"
                )
            yield Outcome(record.count, name, (answer.status, answer.payload) == due)
