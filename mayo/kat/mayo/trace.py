"""The intermediate values of MAYO's three operations, from the reference."""

from typing import Any

import numpy as np

from mayo import reference
from mayo._support.inputs import exact_bytes
from mayo.params import Params
from mayo.reference.algebra import one_thread, upper
from mayo.reference.encoding import decode_vec, encode_m_vectors, encode_matrices, encode_vec
from mayo.reference.signing import derive_target, message_digest

_ORDER = "elements is row-major with one hex digit each; packed is the specification's encoding"


def _array(values: Any, packed: bytes) -> dict[str, Any]:
    elements = np.asarray(values, dtype=np.uint8).tobytes().hex()[1::2]
    return {"shape": list(values.shape), "elements": elements, "packed": packed.hex()}


def _flat(values: Any) -> dict[str, Any] | None:
    return None if values is None else _array(values, encode_vec(values.reshape(-1)))


def _rows(values: Any) -> dict[str, Any]:
    return _array(values, encode_vec(values))


def _m_vectors(p: Params, values: Any) -> dict[str, Any] | None:
    return None if values is None else _array(values, encode_m_vectors(p, values))


def _matrices(p: Params, values: Any, *, triangular: bool = False) -> dict[str, Any]:
    return _array(values, encode_matrices(p, values, triangular=triangular))


def _public_map(p: Params, epk: reference.ExpandedPublicKey) -> dict[str, Any]:
    return {
        "P1": _matrices(p, epk.P1, triangular=True),
        "P2": _matrices(p, epk.P2),
        "P3": _matrices(p, epk.P3, triangular=True),
    }


def _attempt(esk: reference.ExpandedSecretKey, a: reference.Attempt, lam: Any) -> dict[str, Any]:
    p = esk.params
    return {
        "V": _rows(a.V),
        "r": _flat(a.r),
        "M": _matrices(p, a.V @ esk.L),
        "P1V": _matrices(p, esk.P1 @ a.V.T),
        "u": _matrices(p, upper(a.V @ esk.P1 @ a.V.T), triangular=True),
        "lambda_O": _m_vectors(p, None if lam is None else esk.O.T @ lam[: p.v] + lam[p.v :]),
        "lambda_V": _m_vectors(p, None if lam is None else a.V @ lam[: p.v]),
        "A": _rows(a.A),
        "y": _flat(a.y),
        "x": _flat(a.x),
    }


def _evaluation(p: Params, P: Any, s: Any, t: Any, lam: Any) -> dict[str, Any]:
    y = reference.whipped_map(p, P, s, lam)
    return {
        "verify_Ps": _matrices(p, P @ s.T),
        "verify_u": _matrices(p, upper(s @ P @ s.T), triangular=True),
        "verify_lambda_s": _m_vectors(p, None if lam is None else s @ lam),
        "verify_y": _flat(y),
        "valid": "01" if np.array_equal(y, t) else "00",
    }


@one_thread()
def contents(p: Params, secret_key: bytes, message: bytes, randomizer: bytes) -> dict[str, Any]:
    public_key, secret_key = reference.compact_key_gen(p, secret_key)
    esk, epk = reference.expand_sk(p, secret_key), reference.expand_pk(p, public_key)
    run = reference.trace_sign(p, esk, message, randomizer)
    values = {
        "secret_key": secret_key.hex(),
        "message": message.hex(),
        "randomizer": randomizer.hex(),
        "seed_pk": public_key[: p.pk_seed_bytes].hex(),
        "O": _flat(esk.O),
        **_public_map(p, epk),
        "public_key": public_key.hex(),
        "L": _matrices(p, esk.L),
        "digest": run.digest.hex(),
        "salt": run.salt.hex(),
        "t": _flat(run.t),
        "lambda": _m_vectors(p, run.lam),
        "attempts": [_attempt(esk, a, run.lam) for a in run.attempts],
        "s": _flat(run.s),
        "signature": run.signature.hex(),
        **_evaluation(p, epk.P, run.s, run.t, run.lam),
    }
    return {"about": _ORDER, "values": values}


@one_thread()
def verification(p: Params, public_key: bytes, signature: bytes, message: bytes) -> dict[str, Any]:
    signature = exact_bytes(signature, p.signature_bytes, "signature")
    epk, digest = reference.expand_pk(p, public_key), message_digest(p, message)
    s, salt = decode_vec(signature, p.n * p.k).reshape(p.k, p.n), signature[-p.salt_bytes :]
    t, lam = derive_target(p, digest, salt)
    values = {
        "public_key": public_key.hex(),
        "message": message.hex(),
        "signature": signature.hex(),
        "seed_pk": public_key[: p.pk_seed_bytes].hex(),
        **_public_map(p, epk),
        "digest": digest.hex(),
        "salt": salt.hex(),
        "t": _flat(t),
        "lambda": _m_vectors(p, lam),
        "s": _flat(s),
        **_evaluation(p, epk.P, s, t, lam),
    }
    return {"about": _ORDER, "values": values}
