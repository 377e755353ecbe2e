"""The intermediate values of a MEDS signature, from the reference."""

from typing import Any

from mayo import meds
from mayo.meds import reference

_ABOUT = "matrices are packed by Compress; a round's values are those of its last attempt"


def contents(
    p: meds.Params, secret_key: bytes, message: bytes, randomizer: bytes
) -> dict[str, Any]:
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
    for i, (leaf, x) in enumerate(zip(run.leaves, run.rounds, strict=True)):
        values |= {
            f"leaf[{i}]": leaf,
            f"retries[{i}]": bytes([x.retries]),
            f"sigma_A[{i}]": x.sigma_A,
            f"sigma_B[{i}]": x.sigma_B,
            f"A[{i}]": reference.compress(p, x.A),
            f"B[{i}]": reference.compress(p, x.B),
            f"commitment[{i}]": x.commitment,
        }
    values |= {"d": run.d, "h": bytes(run.h), "signature": run.signature}
    return {"about": _ABOUT, "values": {name: value.hex() for name, value in values.items()}}
