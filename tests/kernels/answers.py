"""What a back end says for fixed inputs. As a script, it prints that for its process's path."""

import hashlib
import json
import random
import sys
from functools import cache

import mayo
from mayo import kat

OFFICIAL = [f"mayo{level}-{revision}" for revision in ("r1", "r1n", "r2", "r3") for level in "1235"]

# Every remainder that a kernel handles: odd sizes, 1 to 10 pairs of columns, m on both sides of a
# vector's length, planes of each length, exponents beyond m, and frequent restarts (ko = m).
AWKWARD = [
    {"n": 3, "m": 1, "o": 1, "k": 1, "revision": "r2"},
    {"n": 9, "m": 6, "o": 3, "k": 2, "revision": "r3"},
    {"n": 13, "m": 15, "o": 5, "k": 3, "revision": "r3"},
    {"n": 12, "m": 8, "o": 3, "k": 3, "revision": "r1", "level": 3},
    {"n": 20, "m": 40, "o": 7, "k": 7, "revision": "r1"},
    {"n": 25, "m": 136, "o": 13, "k": 11, "revision": "r1", "level": 5},
    {"n": 21, "m": 13, "o": 2, "k": 13, "revision": "r2"},
    {"n": 27, "m": 66, "o": 14, "k": 5, "revision": "r1n"},
    {"n": 19, "m": 33, "o": 9, "k": 9, "revision": "r2"},
    {"n": 23, "m": 18, "o": 18, "k": 1, "revision": "r3"},
    {"n": 37, "m": 30, "o": 19, "k": 15, "revision": "r2"},
]


def params(sizes):
    return mayo.Params(**sizes, strict=False)


def random_sizes(seed):
    rng = random.Random(seed)
    revision = rng.choice(["r1", "r1n", "r2", "r3"])
    k = rng.randint(1, 6 if revision == "r3" else 15)
    o = rng.randint(-(-8 // k), 20)
    m = max(k * o - rng.choice([0, 0, 1, 2, 9]), 8)
    m = min(m - m % 8 * (revision == "r1"), 144)
    sizes = {"n": o + k + rng.randint(1, 25), "m": m, "o": o, "k": k, "revision": revision}
    return sizes | {"level": rng.choice([1, 3, 5])}


def answers(sizes, backend):
    p = params(sizes)
    rng = random.Random(p.n)
    key = mayo.PrivateKey.generate(p, rng=rng.randbytes, backend=backend)
    public, messages = key.public_key(), [rng.randbytes(68 * i) for i in range(4)]
    signatures = [key.sign(messages[0], rng=rng.randbytes)]
    signatures += key.sign_batch(messages[1:], rng=rng.randbytes, threads=1)
    signatures.append(key.expand().sign(b"", rng=rng.randbytes))
    verdicts = public.verify_batch(signatures, [*messages[:3], b"?", b""], threads=1).tolist()
    verdicts += public.verify_batch(signatures[:2], [messages[0], b"?"]).tolist()  # not expanded
    return {
        "public key": public.to_bytes().hex(),
        "esk": hashlib.sha256(key.to_expanded_bytes()).hexdigest(),
        "epk": hashlib.sha256(public.to_expanded_bytes()).hexdigest(),
        "signatures": [signature.hex() for signature in signatures],
        "verdicts": verdicts,
    }


@cache
def reference_answers():
    return [answers(sizes, "reference") for sizes in AWKWARD]


def gives_the_published_record(name):
    p = mayo.Params.named(name)
    seed, message, randomizer = kat.standard_inputs(p)
    key = mayo.PrivateKey.from_bytes(p, seed)
    signature, public = key.sign(message, rng=lambda _: randomizer), key.public_key()
    verdicts = public.verify_batch([signature] * 2, [message, message[1:]], threads=1).tolist()
    return kat.matches_published(p, public.to_bytes(), signature) and verdicts == [True, False]


if __name__ == "__main__":
    from mayo.primitives.cpu import PATH

    wrong = [name for name in OFFICIAL if not gives_the_published_record(name)]
    custom = [answers(sizes, "numba") for sizes in json.loads(sys.argv[1])]
    print(json.dumps({"path": str(PATH), "wrong": wrong, "custom": custom}))
