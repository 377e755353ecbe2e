"""The kernels that Python calls: each does whole operations, and wipes its secrets after them.

``jobs`` has two 64-bit words for each item. The first is the address of its expanded key, or
COMPACT if its compact key is the next in ``keys``. The second is the length of its message, which
is the next in ``messages``, or HASHED if its digest is there instead. The other buffers hold one
value for each item.
"""

import struct

from mayo.backends.cpu import stages
from mayo.backends.cpu.keygen import (
    P2_of,
    encode,
    expand_public,
    expand_secret,
    turn_B_into_L,
    write_public_key,
)
from mayo.backends.cpu.signing import sign_digest
from mayo.backends.cpu.stages import lap
from mayo.backends.cpu.verifying import verify_digest
from mayo.backends.cpu.window import store_panels
from mayo.backends.cpu.workspace import PK_SEED_BYTES, Fields, fields_at
from mayo.primitives.entry import Entry
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.keccak import shake256
from mayo.primitives.memory import address_of, copy, load_word, store_byte, wipe, wipe_stack
from mayo.primitives.vector import reset_registers

COMPACT, HASHED = 0, -1
pack_job = struct.Struct("qq").pack
_JOB_BYTES = 16


@inlined
def _job(jobs: Address, i: int) -> tuple[Address, int]:
    return load_word(jobs + i * _JOB_BYTES), load_word(jobs + i * _JOB_BYTES + 8)


@kernel
def _wipe(w: Fields, start: Address, end: Address) -> None:
    wipe(start, end - start)
    wipe_stack()
    lap(w, stages.WIPING)


@kernel
def _take_digest(w: Fields, message: Address, length: int) -> Address:
    """Put a message's digest in ``w.transcript``, and return where the next message starts."""
    if length == HASHED:
        copy(w.transcript, message, w.digest_bytes)
        return message + w.digest_bytes
    shake256(w.sponge, w.transcript, w.digest_bytes, message, length)
    lap(w, stages.HASHING)
    return message + length


@Entry
def generate_keys(workspace: int, seeds: bytes, public_keys: bytearray) -> None:
    w, out = fields_at(workspace), address_of(public_keys)
    reset_registers()
    stages.start(w)
    for seed in range(address_of(seeds), address_of(seeds) + len(seeds), w.salt_bytes):
        expand_secret(w, w.key, seed, w.streamed)
        write_public_key(w, out, w.key)
        out += PK_SEED_BYTES + w.P3_bytes
    _wipe(w, w.key, w.keygen_end)


@Entry
def sign(
    workspace: int, jobs: bytes, keys: bytes, messages: bytes, randomizers: bytes, out: bytearray
) -> int:
    """Return the most restarts that an item needed: ATTEMPTS if one failed."""
    w, seed, message = fields_at(workspace), address_of(keys), address_of(messages)
    reset_registers()
    stages.start(w)
    most = 0
    for i in range(len(jobs) // _JOB_BYTES):
        key, length = _job(address_of(jobs), i)
        if key == COMPACT:
            copy(w.key + w.key_seed, seed, w.salt_bytes)
            key, seed = w.key, seed + w.salt_bytes
        message = _take_digest(w, message, length)
        signature = address_of(out) + i * w.signature_bytes
        most = max(most, sign_digest(w, signature, key, address_of(randomizers) + i * w.salt_bytes))
    _wipe(w, w.key if len(keys) else w.sponge, w.end)
    return most


@Entry
def verify(
    workspace: int, jobs: bytes, keys: bytes, messages: bytes, signatures: bytes, out: bytearray
) -> int:
    """Return how many signatures are valid. Unless it is empty, ``out`` gets each verdict."""
    w, public_key, message = fields_at(workspace), address_of(keys), address_of(messages)
    reset_registers()
    stages.start(w)
    count = 0
    for i in range(len(jobs) // _JOB_BYTES):
        key, length = _job(address_of(jobs), i)
        compact = key == COMPACT
        if compact:
            key, public_key = public_key, public_key + PK_SEED_BYTES + w.P3_bytes
        message = _take_digest(w, message, length)
        valid = verify_digest(w, key, compact, address_of(signatures) + i * w.signature_bytes)
        count += valid
        if len(out):
            store_byte(address_of(out) + i, 1 if valid else 0)
    return count


@Entry
def expand_secret_key(workspace: int, key: int, seed: bytes) -> None:
    w = fields_at(workspace)
    P1 = expand_secret(w, key, address_of(seed), w.streamed)
    store_panels(w, key + w.key_panels, P1.rows)
    _wipe(w, w.sponge, w.keygen_end)


@Entry
def expand_public_key(workspace: int, key: int, public_key: bytes) -> None:
    w = fields_at(workspace)
    P1 = expand_public(w, address_of(public_key), w.streamed)
    copy(key, P2_of(w), w.n * w.o * w.m_bytes)
    store_panels(w, key + w.public_key_panels, P1.rows)


@Entry
def encode_secret_key(workspace: int, out: int, seed: bytes) -> None:
    """Write the specification's esk after its seed: O, P1 and L. See ``encode`` for overruns."""
    w = fields_at(workspace)
    expand_secret(w, w.key, address_of(seed), 0)
    turn_B_into_L(w, w.key)
    copy(out, w.key + w.key_hashed + PK_SEED_BYTES, w.O_bytes)
    encode(w, out + w.O_bytes, w.P, w.P1_bytes)
    encode(w, out + w.O_bytes + w.P1_bytes, w.key + w.key_B, w.P2_bytes)
    _wipe(w, w.key, w.keygen_end)


@Entry
def encode_public_key(workspace: int, out: int, public_key: bytes) -> None:
    """Write the specification's epk: P1, P2 and P3. See ``encode`` for overruns."""
    w = fields_at(workspace)
    expand_public(w, address_of(public_key), 0)
    encode(w, out, w.P, w.P1_bytes + w.P2_bytes)
    out, P3 = out + w.P1_bytes + w.P2_bytes, P2_of(w) + w.P2_bytes
    for i in range(w.o):
        encode(w, out, P3 + i * (w.o + 1) * w.m_bytes, (w.o - i) * w.m_bytes)
        out += (w.o - i) * w.m_bytes
