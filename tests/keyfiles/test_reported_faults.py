"""Faults that have been reported against other implementations of MAYO.

Stale state after a restart is also in reference/test_known_answers.py, and a generator shared
between records is in kat/test_generating.py.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from mayo import InvalidSignature, Params, PrivateKey, PublicKey, kat

KAT = Path(__file__).parents[2] / "kat"
P = Params.named("mayo2-r3")
RECORD = next(kat.read_records(KAT / "records" / "mayo2-r3.rsp"))
SIGNATURE = RECORD.sm[: P.signature_bytes]

pytestmark = pytest.mark.parametrize("backend", ["reference", "numba"])


@pytest.mark.parametrize("signature", [SIGNATURE + b"\0", RECORD.sm, b""], ids=len)
def test_trailing_bytes_and_an_empty_signature_are_invalid(backend, signature):
    key = PublicKey.from_bytes(P, RECORD.pk, backend=backend)
    key.verify(SIGNATURE, RECORD.msg)
    with pytest.raises(InvalidSignature):
        key.verify(signature, RECORD.msg)


def test_an_empty_secret_key_is_refused(backend):
    with pytest.raises(ValueError, match="24 bytes long, not 0"):
        PrivateKey.from_bytes(P, b"", backend=backend)


def test_an_over_long_public_key_is_refused(backend):
    with pytest.raises(ValueError, match="2928 bytes long, not 2929"):
        PublicKey.from_bytes(P, RECORD.pk + b"\0", backend=backend)


def test_the_salt_starts_on_a_byte_when_nk_is_odd(backend):
    p, seed = Params(n=15, m=8, o=3, k=3, revision="r2"), bytes(range(24))
    key = PrivateKey.from_bytes(p, seed, backend=backend)
    signature = key.sign(b"odd", deterministic=True)
    salt = hashlib.shake_256(hashlib.shake_256(b"odd").digest(32) + bytes(24) + seed).digest(24)
    assert (signature[22] >> 4, signature[23:]) == (0, salt)
    key.public_key().verify(signature, b"odd")


def test_a_restart_leaves_no_stale_state(backend):
    cases = json.loads((KAT / "restarts.json").read_text())["cases"]
    cases = [case for case in cases if case["set"] == "mayo1-r3"]
    seed = bytes.fromhex(cases[0]["secret_key"])
    key = PrivateKey.from_bytes(Params.named("mayo1-r3"), seed, backend=backend).expand()
    for case in cases + cases:
        signature = key.sign(case["message"].encode(), deterministic=True)
        assert hashlib.sha256(signature).hexdigest() == case["signature_sha256"]


def test_rng_is_the_only_source_of_randomness(backend):
    rng = kat.Drbg(RECORD.seed)
    key = PrivateKey.generate(P, rng=rng, backend=backend)
    assert (key.to_bytes(), key.sign(RECORD.msg, rng=rng)) == (RECORD.sk, SIGNATURE)


def test_an_rng_that_returns_too_few_bytes_is_refused(backend):
    def short(length):
        return bytes(length - 1)

    with pytest.raises(ValueError, match="returned 23"):
        PrivateKey.generate(P, rng=short, backend=backend)
    with pytest.raises(ValueError, match="returned 23"):
        PrivateKey.from_bytes(P, RECORD.sk, backend=backend).sign(b"", rng=short)


def strided(data):
    return np.repeat(np.frombuffer(data, np.uint8), 2)[::2]


@pytest.mark.parametrize("kind", [bytearray, memoryview, strided])
def test_every_kind_of_buffer_gives_the_same_result(backend, kind):
    randomizer = RECORD.inputs(P).randomizer
    key = PrivateKey.from_bytes(P, kind(RECORD.sk), backend=backend)
    assert key.sign(kind(RECORD.msg), rng=lambda length: kind(randomizer)) == SIGNATURE
    public = PublicKey.from_bytes(P, kind(RECORD.pk), backend=backend)
    public.verify(kind(SIGNATURE), kind(RECORD.msg))


def test_a_str_message_is_to_be_encoded(backend):
    with pytest.raises(TypeError, match="encode it"):
        PrivateKey.from_bytes(P, RECORD.sk, backend=backend).sign("text")


def test_no_repr_shows_the_secret(backend):
    shown = repr(PrivateKey.from_bytes(P, RECORD.sk, backend=backend)) + repr(RECORD)
    assert RECORD.sk.hex()[:8] not in shown.lower()
    assert repr(RECORD.sk)[2:12] not in shown + repr(RECORD.inputs(P))
