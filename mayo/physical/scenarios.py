"""The request that a fault disturbs."""

import hashlib

from mayo import reference
from mayo._support.inputs import as_bytes, boolean, exact_bytes, one_of
from mayo.errors import InvalidValue
from mayo.keys.implementation import OPERATIONS
from mayo.params import Params
from mayo.physical.experiment import first_request
from mayo.physical.targets.base import Instrumented, Request, Verification

Scenario = Request | Verification

FORGERIES = ("unrelated", "zeros", "wrong key")
_LEAST_MARGIN = 4  # of n - 2o: a random vector lies in the oil space once in 16^(n - 2o)


def _forged(p: Params, signing: Request, forgery: str) -> Verification:
    """Return a verification of the message under the key that must fail."""
    secret_key, message = signing.secret_key, signing.message
    public_key = trusted_key = reference.compact_key_gen(p, secret_key)[0]
    if forgery == "zeros":
        return Verification(public_key, bytes(p.signature_bytes), trusted_key, signing)
    if forgery == "wrong key":
        secret_key = hashlib.shake_256(secret_key).digest(p.secret_key_bytes)
        public_key, signed = reference.compact_key_gen(p, secret_key)[0], message
    else:
        signed = b"not " + message
    signature = reference.sign(p, reference.expand_sk(p, secret_key), signed, signing.randomizer)
    return Verification(public_key, signature, trusted_key, signing)


def scenario(
    target: Instrumented,
    operation: str,
    slot: bool,
    forgery: str | None = None,
    secret_key: bytes | None = None,
    message: bytes | None = None,
    randomizer: bytes | None = None,
) -> Scenario:
    """Return the request for the arguments of ``inject``, with the defaults that it describes."""
    p, operation = target.params, one_of(operation, OPERATIONS, "the operation")
    if boolean(slot, "slot") and operation != "sign":
        raise InvalidValue(f"a slot is tested in signing, not in {operation}")
    if forgery is not None and operation != "verify":
        raise InvalidValue(f"a forgery is for operation='verify', not for {operation!r}")
    if operation == "sign" and p.v - p.o < _LEAST_MARGIN:
        raise InvalidValue(
            f"{p.name} is too small to tell an oil vector from chance: "
            f"n - 2o must be at least {_LEAST_MARGIN}"
        )
    request = first_request(p, "keygen" if operation == "keygen" else "sign", secret_key, slot=slot)
    if message is not None:
        request = request._replace(message=as_bytes(message, "message"))
    if randomizer is not None:
        request = request._replace(randomizer=exact_bytes(randomizer, p.salt_bytes, "randomizer"))
    if operation != "verify":
        return request
    forgery = FORGERIES[0] if forgery is None else one_of(forgery, FORGERIES, "the forgery")
    if forgery == "wrong key" and not target.pinned:
        raise InvalidValue("no key is wrong for a core without pinned_key")
    return _forged(p, request, forgery)
