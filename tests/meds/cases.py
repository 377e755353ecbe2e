"""What the MEDS tests share."""

import random
from functools import cache

from mayo import meds

TOY = meds.Params.named("meds-toy")
BACKENDS = ["numba", "reference"]

# With so small a field, nearly every operation redraws and retries. galois compiles for each
# prime, so the default tests keep to few.
AWKWARD = [
    meds.Params(q=7, n=3, s=2, t=2, w=2),
    meds.Params(q=7, n=5, s=3, t=13, w=4, tree_seed_bytes=17, digest_bytes=21),
    meds.Params(q=7, n=17, s=2, t=3, w=1, tree_seed_bytes=32, digest_bytes=64),
    meds.Params(q=7, n=4, s=200, t=5, w=5),
    meds.Params(q=8191, n=16, s=2, t=9, w=2),  # the largest sums that Params admits
]
WIDE = [
    meds.Params(q=4093, n=32, s=2, t=5, w=2),
    meds.Params(q=4099, n=31, s=3, t=4, w=3),  # half of the words are rejected
    meds.Params(q=257, n=9, s=17, t=300, w=150),
    meds.Params(q=31, n=8, s=2, t=257, w=1),
]


def seeded(seed):
    return random.Random(seed).randbytes


@cache
def key_of(p, backend="numba"):
    return meds.PrivateKey.generate(p, rng=seeded(0), backend=backend)


def accepts(public_key, signature, message):
    return public_key.verify_batch([signature], [message], threads=1)[0]


def transcript(p, backend, seed):
    """A key pair and a signature, which must verify."""
    rng = seeded(seed)
    key = meds.PrivateKey.generate(p, rng=rng, backend=backend)
    signature = key.sign(b"message", rng=rng)
    key.public_key().verify(signature, b"message")
    return key.public_key().to_bytes(), key.to_bytes(), signature
