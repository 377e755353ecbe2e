"""The intermediate values of a MEDS signature, from the reference."""

from mayo import meds
from mayo._support.formats import Document
from mayo.meds import reference

_ABOUT = "matrices are packed by Compress; a round's values are those of its last attempt"


def contents(p: meds.Params, secret_key: bytes, message: bytes, randomizer: bytes) -> Document:
    """Return the values of a key, of each round of signing, and of the signature."""
    key = meds.PrivateKey.from_bytes(p, secret_key, backend="reference")
    esk = reference.expand_sk(p, key.to_bytes())
    run = reference.trace_sign(p, esk, message, randomizer)
    values = {
        "secret_key": key.to_bytes(),
        "message": message,
        "randomizer": randomizer,
        "G0": reference.compress(p, esk.G0),
        "public_key": key.public_key().to_bytes(),
        "root": run.root,
        "salt": run.salt,
    }
    for i, (leaf, round_) in enumerate(zip(run.leaves, run.rounds, strict=True)):
        values |= {
            f"leaf[{i}]": leaf,
            f"retries[{i}]": bytes([round_.retries]),
            f"sigma_A[{i}]": round_.sigma_A,
            f"sigma_B[{i}]": round_.sigma_B,
            f"A[{i}]": reference.compress(p, round_.A),
            f"B[{i}]": reference.compress(p, round_.B),
            f"commitment[{i}]": round_.commitment,
        }
    values |= {"d": run.d, "h": bytes(run.h), "signature": run.signature}
    return {"about": _ABOUT, "values": {name: value.hex() for name, value in values.items()}}
