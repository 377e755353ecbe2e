"""The exception that each of a core's refusals stands for."""

from mayo.errors import InvalidValue, MayoError, SigningFailed
from mayo.hw.host.protocol import Header
from mayo.hw.host.results import FaultDetected
from mayo.hw.lib.commands import Command, Status

# A signature of the wrong length makes a packet short or long, and is simply invalid. So is
# one under a key other than the pinned one.
_INVALID = (Status.INVALID_SIGNATURE, Status.SHORT_PACKET, Status.LONG_PACKET, Status.WRONG_KEY)


def raise_failure(status: Status, request: Header) -> None:
    """Raise the exception that a status stands for. An invalid signature is no failure."""
    if status is Status.OK or (request.command.ordinary is Command.VERIFY and status in _INVALID):
        return
    if status is Status.SIGNING_FAILED:
        raise SigningFailed
    if status is Status.FAULT_DETECTED:
        raise FaultDetected("the core detected a fault, and withheld its result")
    if status is Status.EMPTY_SLOT:
        raise InvalidValue(f"key slot {request.slot} is empty")
    if status is Status.LOCKED_SLOT:
        raise InvalidValue(f"key slot {request.slot} is locked until the next reset")
    if status is Status.WRONG_SET:
        raise InvalidValue(f"key slot {request.slot} holds a key of another parameter set")
    if status is Status.UNSEEDED:
        raise InvalidValue(
            "the core takes no secret until its port `entropy` has seeded it: "
            "call supply_entropy() first"
        )
    if status is Status.BAD_KEY:
        kind = "secret" if request.command is Command.SIGN else "public"
        raise InvalidValue(
            f"the {kind} key is malformed: "
            "it has an entry of q or more, or padding bits that are set"
        )
    raise MayoError(f"the core refused a well-formed request: {status.name}")
