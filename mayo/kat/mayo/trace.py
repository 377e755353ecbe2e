"""The intermediate values of MAYO's three operations, from the reference."""

import numpy as np

from mayo import reference
from mayo._support.formats import Document
from mayo._support.inputs import exact_bytes
from mayo.kat import traces
from mayo.params import Params
from mayo.reference.algebra import Array, matmul, upper
from mayo.reference.encoding import decode_vec, encode_m_vectors, encode_matrices, encode_vec
from mayo.reference.signing import derive_target, message_digest

_ORDER = "elements is row-major with one hex digit each; packed is the specification's encoding"


def _array(values: Array, packed: bytes) -> traces.Array:
    elements = np.asarray(values, dtype=np.uint8).tobytes().hex()[1::2]
    return {"shape": list(values.shape), "elements": elements, "packed": packed.hex()}


def _flat(values: Array | None) -> traces.Array | None:
    """Pack all the elements as one vector."""
    return None if values is None else _array(values, encode_vec(values.reshape(-1)))


def _rows(values: Array) -> traces.Array:
    """Pack a matrix so that each row starts on a byte."""
    return _array(values, encode_vec(values))


def _m_vectors(p: Params, values: Array | None) -> traces.Array | None:
    return None if values is None else _array(values, encode_m_vectors(p, values))


def _matrices(p: Params, values: Array, *, triangular: bool = False) -> traces.Array:
    return _array(values, encode_matrices(p, values, triangular=triangular))


def _public_map(p: Params, epk: reference.ExpandedPublicKey) -> traces.Values:
    return {
        "P1": _matrices(p, epk.P1, triangular=True),
        "P2": _matrices(p, epk.P2),
        "P3": _matrices(p, epk.P3, triangular=True),
    }


def _attempt(
    esk: reference.ExpandedSecretKey, attempt: reference.Attempt, lam: Array | None
) -> traces.Values:
    p, V = esk.params, attempt.V
    lambda_O = lambda_V = None
    if lam is not None:
        lambda_O = matmul(esk.O.T, lam[: p.v]) + lam[p.v :]
        lambda_V = matmul(V, lam[: p.v])
    P1V = matmul(esk.P1, V.T)
    return {
        "V": _rows(V),
        "r": _flat(attempt.r),
        "M": _matrices(p, matmul(V, esk.L)),
        "P1V": _matrices(p, P1V),
        "u": _matrices(p, upper(matmul(V, P1V)), triangular=True),
        "lambda_O": _m_vectors(p, lambda_O),
        "lambda_V": _m_vectors(p, lambda_V),
        "A": _rows(attempt.A),
        "y": _flat(attempt.y),
        "x": _flat(attempt.x),
    }


def _evaluation(p: Params, P: Array, s: Array, t: Array, lam: Array | None) -> traces.Values:
    Ps, y = matmul(P, s.T), reference.whipped_map(p, P, s, lam)
    return {
        "verify_Ps": _matrices(p, Ps),
        "verify_u": _matrices(p, upper(matmul(s, Ps)), triangular=True),
        "verify_lambda_s": _m_vectors(p, None if lam is None else matmul(s, lam)),
        "verify_y": _flat(y),
        "valid": "01" if np.array_equal(y, t) else "00",
    }


def contents(p: Params, secret_key: bytes, message: bytes, randomizer: bytes) -> Document:
    """Return the values of key generation, of signing, and of verifying that signature."""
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
        "attempts": [_attempt(esk, attempt, run.lam) for attempt in run.attempts],
        "s": _flat(run.s),
        "signature": run.signature.hex(),
        **_evaluation(p, epk.P, run.s, run.t, run.lam),
    }
    return {"about": _ORDER, "values": values}


def verification(p: Params, public_key: bytes, signature: bytes, message: bytes) -> Document:
    """Return the values of verifying a signature, which need not be valid."""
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
