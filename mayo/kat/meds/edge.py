"""Vectors for what MEDS's standard ones miss."""

from collections.abc import Iterator

from mayo import meds
from mayo._support.formats import Document
from mayo.errors import InvalidValue
from mayo.kat.vectors import SHAKE256_RATE, message_case
from mayo.primitives.drbg import SEED_BYTES, Drbg

_ABOUT = (
    "Bytes are hex. Verifying each case must give `valid`. Where a case has a randomizer, "
    "signing its message with it must also give its signature, under the case's secret_key or "
    "else the file's. Where it has a key_seed, key generation must give its two keys."
)

# NIST's generator, seeded with this number, leads to the event for the empty message.
RARE_PATHS = {
    "T redrawn": {"meds-toy": 1715, "meds13220": 242},
    "P1 singular": {"meds-toy": 129, "meds13220": 2781},
    "P1's block singular": {"meds-toy": 1351, "meds13220": 58},
    "a = 0": {"meds-toy": 3198, "meds13220": 3198},
    "A singular, a not 0": {"meds-toy": 7728, "meds13220": 1591},
    "only B^-1 singular": {"meds-toy": 7084, "meds13220": 804},
    "SF fails in key generation": {"meds-toy": 3098, "meds13220": 941},
    "SF fails in a round with h = 0": {"meds-toy": 77},
    "SF fails in a round with h > 0": {"meds-toy": 280},
    "a round's A redrawn": {"meds-toy": 1164},
    "a round's B redrawn": {"meds-toy": 488},
}


def _with_bits(data: bytes, start: int, bits: int, value: int) -> bytes:
    """Return the data with a field of this many bits, from bit ``start``, set to a value."""
    mask = ((1 << bits) - 1) << start
    number = (int.from_bytes(data, "little") & ~mask) | (value << start)
    return number.to_bytes(len(data), "little")


def _flipped(data: bytes, bit: int) -> bytes:
    changed = bytearray(data)
    changed[bit // 8] ^= 1 << (bit % 8)
    return bytes(changed)


def _unreduced(p: meds.Params, data: bytes, start: int, entries: int) -> bytes:
    """Add q to an entry that has room for it. If none has, set the first to q."""
    bits = p.element_bits
    for bit in range(start, start + entries * bits, bits):
        window = int.from_bytes(data[bit // 8 : bit // 8 + 3], "little")
        entry = (window >> (bit % 8)) & ((1 << bits) - 1)
        if entry + p.q < 1 << bits:
            return _with_bits(data, bit, bits, entry + p.q)
    return _with_bits(data, start, bits, p.q)


def _changed_signatures(p: meds.Params, signature: bytes) -> Iterator[tuple[str, bytes]]:
    # These three count bits.
    matrix, row = 8 * p.matrix_bytes, p.n * p.element_bits
    path_end = 8 * (len(signature) - p.salt_bytes - p.digest_bytes)
    yield "empty signature", b""
    yield "signature one byte short", signature[:-1]
    yield "signature with a trailing zero byte", signature + b"\0"
    yield "signature of zeros", bytes(len(signature))
    yield "first response changed", _flipped(signature, 0)
    yield "mu singular", _with_bits(signature, (p.n - 1) * row, row, 0)
    yield "nu singular", _with_bits(signature, matrix + (p.n - 1) * row, row, 0)
    yield "response entry not below q", _unreduced(p, signature, 0, p.n**2)
    if p.n * row < matrix:
        yield "response padding set", _flipped(signature, matrix - 1)
    if p.path_slots:
        yield "first slot of the path changed", _flipped(signature, 2 * p.w * matrix)
        unused = not any(signature[: path_end // 8][-p.tree_seed_bytes :])
        last = "an unused slot" if unused else "last slot"
        yield f"{last} of the path changed", _flipped(signature, path_end - 1)
    yield "digest changed", _flipped(signature, path_end)
    yield "salt changed", _flipped(signature, 8 * len(signature) - 1)


def _case(p: meds.Params, name: str, key: bytes, message: bytes, signature: bytes) -> Document:
    try:
        valid = meds.PublicKey.from_bytes(p, key).verify_batch([signature], [message], threads=1)[0]
    except InvalidValue:
        valid = False
    data = {"public_key": key.hex(), "message": message.hex(), "signature": signature.hex()}
    return {"name": name, "valid": bool(valid), **data}


def _signed(key: meds.PrivateKey, name: str, message: bytes, randomizer: bytes) -> Document:
    signature = key.sign(message, rng=lambda length: randomizer)
    case = _case(key.params, name, key.public_key().to_bytes(), message, signature)
    return case | {"randomizer": randomizer.hex()}


def _rare_paths(p: meds.Params) -> Iterator[Document]:
    for event, numbers in RARE_PATHS.items():
        if p.name in numbers:
            rng = Drbg(numbers[p.name].to_bytes(SEED_BYTES, "little"))
            key = meds.PrivateKey.generate(p, rng=rng)
            secret = key.to_bytes()
            keys = {"key_seed": secret[: p.seed_bytes].hex(), "secret_key": secret.hex()}
            yield _signed(key, event, b"", rng(p.seed_bytes)) | keys


def contents(p: meds.Params) -> Document:
    """Return a set's cases, and what it has to omit.

    The kernels make them, since the reference would take minutes for a large set.
    """
    rng = Drbg(bytes(range(SEED_BYTES)))
    key = meds.PrivateKey.generate(p, rng=rng)
    cases, public_key = list(_rare_paths(p)), key.public_key().to_bytes()
    # The message is hashed after the commitments, so this length ends a block.
    boundary = -p.t * p.commitment_bytes % SHAKE256_RATE + SHAKE256_RATE
    for length in 0, 1, boundary - 1, boundary, boundary + 1:
        cases.append(_signed(key, *message_case(length), rng(p.seed_bytes)))

    message = b"edge"
    signature = key.sign(message, rng=rng)
    for name, changed in _changed_signatures(p, signature):
        cases.append(_case(p, name, public_key, message, changed))
    cases.append(_case(p, "message changed", public_key, _flipped(message, 0), signature))
    keys = {
        "public seed changed": _flipped(public_key, 0),
        "public entry not below q": _unreduced(
            p, public_key, 8 * p.seed_bytes, p.public_code_entries
        ),
    }
    if p.public_code_entries * p.element_bits % 8:
        keys["public key padding set"] = _flipped(public_key, 8 * len(public_key) - 1)
    cases += [_case(p, name, changed, message, signature) for name, changed in keys.items()]
    omitted = [
        f"{event}: no seed is stored for this set"
        for event, numbers in RARE_PATHS.items()
        if p.name not in numbers
    ]
    return {"about": _ABOUT, "secret_key": key.to_bytes().hex(), "omitted": omitted, "cases": cases}
