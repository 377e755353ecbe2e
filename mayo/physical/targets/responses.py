"""Reading the responses of a faulty run, which may be damaged in ways that a driver refuses."""

from collections.abc import Sequence

from mayo.hw import Status
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.hw.sim.instrumented import Answer
from mayo.physical.targets.base import Released

FOLLOWING_REQUESTS = 2
"""The signings from a slot that follow a fault. The first may get a damaged response's rest."""


def _has_status(response: bytes, status: Status) -> bool:
    return response[:1] == bytes([status])


def verdict(response: bytes, seal: bytes) -> Released:
    """Read a verification's response. A driver accepts only a header that ends in ``seal``."""
    header = response[:BEAT_BYTES]
    succeeded, sealed = _has_status(header, Status.OK), header.endswith(seal)
    detected = _has_status(header, Status.FAULT_DETECTED) or (succeeded and not sealed)
    return Released(header or None, detected, accepted=succeeded and sealed)


def result(answer: Answer, right: bytes) -> Released:
    """Read a response with a key or a signature, given the ``right`` one."""
    response, payload = answer.data, answer.data[BEAT_BYTES:]
    if not _has_status(response, Status.OK):
        return Released(payload or None, detected=_has_status(response, Status.FAULT_DETECTED))
    # Once its status has gone out, a guarded core reports a fault by ending the response early.
    if answer.aborted and right.startswith(response):
        return Released(None, detected=True)
    return Released(payload)


def with_later(
    released: Released, later: Sequence[Answer], right: bytes, *, guarded: bool
) -> Released:
    """Add what became of the signings from a slot that followed, whose response is ``right``.

    A guarded core that refuses to use the slot has noticed the fault.
    """
    for response, ended, _ in later if guarded else later[-1:]:
        payload = response[BEAT_BYTES:]
        if response == right or not ended:
            continue
        if guarded and not _has_status(response, Status.OK) and not payload:
            released = released._replace(detected=True)
        elif payload != right[BEAT_BYTES:]:
            return released._replace(afterwards=payload)
    return released
