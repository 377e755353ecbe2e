"""NIST's known answers, run on a core at the end of a serial port."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mayo._support.inputs import whole_number
from mayo.errors import WrongResult
from mayo.kat.generating import generate
from mayo.kat.records import STANDARD_RECORDS, Record, standard_requests
from mayo.keys.implementation import Implementation, Result
from mayo.registry import AnyParams


class Outcome(NamedTuple):
    record: int
    check: str  # an operation, or "refuse" for the verification of another message
    passed: bool


def records(p: AnyParams, count: int) -> Iterator[Record]:
    """Return the first ``count`` known answers of a set."""
    count = whole_number(count, "the count of records", least=1, most=STANDARD_RECORDS)
    return generate(p, requests=standard_requests(count))


def outcomes(machine: Implementation[AnyParams], record: Record) -> Iterator[Outcome]:
    """Run each operation that the core has. Verification must also refuse another message."""
    secret_key, message, randomizer = record.inputs(machine.params)
    signature = record.sm[: machine.params.signature_bytes]

    def check(
        name: str, due: object, run: Callable[..., Result[object]], *inputs: bytes
    ) -> Outcome:
        try:
            return Outcome(record.count, name, run(*inputs).output == due)
        except WrongResult:
            return Outcome(record.count, name, passed=False)

    if "keygen" in machine.operations:
        yield check("keygen", record.pk, machine.keygen, secret_key)
    if "sign" in machine.operations:
        yield check("sign", signature, machine.sign, secret_key, message, randomizer)
    if "verify" in machine.operations:
        yield check("verify", True, machine.verify, record.pk, signature, message)
        yield check("refuse", False, machine.verify, record.pk, signature, message + b"!")
