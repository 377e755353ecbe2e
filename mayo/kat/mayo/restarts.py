"""Finding messages that make signing restart."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from mayo import PrivateKey, reference
from mayo.params import Params
from mayo.reference.algebra import matmul
from mayo.reference.encoding import decode_vec
from mayo.reference.symmetric import shake256

# As probabilities of a restart.
_RAREST_SEARCHED = 1 / 5000
_RAREST_ON_THE_REFERENCE = 1 / 20

# Where earlier searches, with the key 00 01 02 .. and no randomizer, ended. They only save time:
# the reference signs each message again and counts its restarts.
_FOUND: dict[str, tuple[int, ...]] = {
    "mayo1-r2": (6705, 54086),
    "mayo2-r2": (1045623,),
    "mayo3-r2": (8528, 111591),
    "mayo5-r2": (1061, 95689, 100000),
    "mayo1-r3": (20, 1, 15),
    "mayo2-r3": (344, 295),
    "mayo3-r3": (6680, 105741),
    "mayo5-r3": (3037, 48498),
}


def _message(number: int) -> bytes:
    return f"restart {number}".encode()


def _restarts_on_numba(
    esk: reference.ExpandedSecretKey, randomizer: bytes
) -> Callable[[bytes], bool]:
    """Return a fast test of whether signing a message restarts.

    The kernels do not count restarts, but O shows whether a signature has the first vinegar.
    """
    p, key = esk.params, PrivateKey.from_bytes(esk.params, esk.seed_sk).expand()

    def restarts(message: bytes) -> bool:
        signature = key.sign(message, rng=lambda length: randomizer)
        s, salt = decode_vec(signature, p.n), signature[-p.salt_bytes :]
        stream = shake256(shake256(message, p.digest_bytes) + salt + esk.seed_sk + b"\0", p.v_bytes)
        return not np.array_equal(s[: p.v] - matmul(esk.O, s[p.v :]), decode_vec(stream, p.v))

    return restarts


def restarting_messages(p: Params, secret_key: bytes, randomizer: bytes) -> Iterator[bytes]:
    """Yield messages whose signature needs a restart; none if that is too rare."""
    probability = p.restart_probability
    if p.name in _FOUND and secret_key == bytes(range(len(secret_key))) and not any(randomizer):
        yield from map(_message, _FOUND[p.name])
    elif probability >= _RAREST_SEARCHED:
        esk = reference.expand_sk(p, secret_key)

        def on_reference(message: bytes) -> bool:
            return len(reference.trace_sign(p, esk, message, randomizer).attempts) > 1

        rare = probability < _RAREST_ON_THE_REFERENCE
        restarts = _restarts_on_numba(esk, randomizer) if rare else on_reference
        # Thirty times the expected number of tries all fail with probability e^-30.
        messages = map(_message, range(round(30 / probability)))
        yield from islice(filter(restarts, messages), 1)
