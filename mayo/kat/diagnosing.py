"""Saying why a record differs from ours. The finer points are each scheme's own."""

from mayo.errors import InvalidValue
from mayo.kat.implementations import implementation
from mayo.kat.records import Record
from mayo.kat.report import Mismatch
from mayo.registry import AnyParams, scheme_of


def diagnose_signature(
    p: AnyParams, secret_key: bytes, message: bytes, randomizer: bytes, signature: bytes
) -> str:
    """Return why a signature is not ours, or nothing if it is."""
    scheme, inputs = scheme_of(p), (secret_key, message, randomizer)
    if "diagnosis" in scheme.features:
        return scheme.tooling("diagnosis").of_signature(p, *inputs, signature) or ""
    machine = implementation(p, "numba")
    valid = machine.verify(machine.keygen(secret_key).output, signature, message).output
    return f"the signature {'verifies' if valid else 'does not verify'}"


def _of_signed_message(p: AnyParams, record: Record, secret_key: bytes) -> str:
    size, message = len(record.sm) - len(record.msg), record.msg
    if not record.sm.endswith(message):
        if record.sm.startswith(message):
            return "the message comes first, and in sm it follows the signature"
        return "sm does not end with the message"
    randomizer = record.inputs(p).randomizer
    why = diagnose_signature(p, secret_key, message, randomizer, record.sm[:size])
    return why or "the signature is right for the file's secret key"


def diagnose_record(p: AnyParams, record: Record, mismatch: Mismatch) -> str:
    """Return the cause of a mismatch in one of a record's fields, or nothing if none is known."""
    if mismatch.byte is None:
        return ""
    if mismatch.field == "sk":
        return "it is not what NIST's generator gives for the record's seed"
    scheme = scheme_of(p)
    secret_key = record.sk if len(record.sk) == p.secret_key_bytes else record.inputs(p).secret_key
    try:
        if mismatch.field == "sm":
            return _of_signed_message(p, record, secret_key)
    except InvalidValue as error:  # a scheme may refuse the file's secret key
        return str(error)
    if "diagnosis" in scheme.features:
        return scheme.tooling("diagnosis").of_public_key(p, secret_key, record.pk)
    return ""
