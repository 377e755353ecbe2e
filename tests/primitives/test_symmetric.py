"""SHAKE256 against hashlib, and the AES keystream against PyCryptodome."""

import hashlib

import numpy as np
import pytest
from Crypto.Cipher import AES
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mayo.primitives import aes, keccak
from mayo.primitives.entry import Entry
from mayo.primitives.jit import inlined
from mayo.primitives.memory import address_of, load_word


@Entry
def absorb(sponge: bytearray, data: bytes, last: int) -> None:
    keccak.absorb(address_of(sponge), address_of(data), len(data))
    if last:
        keccak.finish(address_of(sponge))


@Entry
def squeeze(sponge: bytearray, out: bytearray) -> None:
    keccak.squeeze(address_of(sponge), address_of(out), len(out))


@Entry
def keystream(out: bytearray, length: int, key: bytes, iv: bytes, scratch: bytearray) -> None:
    aes.keystream(address_of(out), length, address_of(key), address_of(iv), address_of(scratch))


def shake256(pieces, lengths):
    sponge, outs = bytearray(keccak.SPONGE_BYTES), list(map(bytearray, lengths))
    for piece in pieces:
        absorb.call(sponge, piece, 0)
    absorb.call(sponge, b"", 1)
    for out in outs:
        squeeze.call(sponge, out)
    return b"".join(outs)


def test_shake256_is_right_for_every_length_up_to_three_blocks():
    data = hashlib.shake_128().digest(3 * keccak.RATE + 2)
    for length in range(len(data)):
        assert shake256([data[:length]], [length]) == hashlib.shake_256(data[:length]).digest(
            length
        )


@settings(max_examples=100)
@given(st.lists(st.binary(max_size=300), max_size=6), st.lists(st.integers(0, 300), max_size=6))
def test_shake256_does_not_depend_on_where_input_and_output_are_cut(pieces, lengths):
    assert shake256(pieces, lengths) == hashlib.shake_256(b"".join(pieces)).digest(sum(lengths))


@Entry
def hash_three(sponges: bytearray, places: bytes) -> None:
    at = address_of(places)
    first, second, third = hash_at(at), hash_at(at + 32), hash_at(at + 64)
    keccak.compute_together(address_of(sponges), (first, second, third))


@inlined
def hash_at(at):
    return keccak.Hash(load_word(at), load_word(at + 8), load_word(at + 16), load_word(at + 24))


@given(st.lists(st.tuples(st.binary(max_size=300), st.integers(0, 600)), min_size=3, max_size=3))
@example([(bytes(135), 136), (bytes(136), 137), (b"", 0)])
def test_hashes_computed_together_are_those_computed_alone(hashes):
    inputs = [np.frombuffer(data + b"?", np.uint8) for data, _ in hashes]
    outputs = np.zeros((3, 700), np.uint8)
    places = [
        (out.ctypes.data, length, array.ctypes.data, len(data))
        for out, array, (data, length) in zip(outputs, inputs, hashes, strict=True)
    ]
    sponges = bytearray(b"?" * keccak.TOGETHER * keccak.SPONGE_BYTES)
    hash_three.call(sponges, np.array(places, np.int64).tobytes())
    for out, (data, length) in zip(outputs, hashes, strict=True):
        assert out.tobytes() == hashlib.shake_256(data).digest(length).ljust(700, b"\0")


def expected_keystream(key, iv, length):
    blocks = b"".join((int.from_bytes(iv) ^ j).to_bytes(16) for j in range(length // 16 + 1))
    return AES.new(key, AES.MODE_ECB).encrypt(blocks)[:length]


BLOCKS = st.binary(min_size=16, max_size=16)


@settings(max_examples=50)
@given(BLOCKS, BLOCKS, st.integers(0, 20_000))
@example(bytes(16), bytes(16), 4096)
@example(bytes(16), b"\xff" * 16, 4097)
@example(bytes(range(16)), bytes(16), 16 * 2**16 + 50)  # into the counter's third byte
def test_the_keystream_is_right_and_stays_within_its_bounds(key, iv, length):
    out, scratch = bytearray(length + aes.STEP + 999), bytearray(aes.scratch_bytes(length) + 999)
    keystream.call(out, length, key, iv, scratch)
    assert out[:length] == expected_keystream(key, iv, length)
    assert out[-999:] == scratch[-999:] == bytes(999)


@pytest.mark.full
def test_the_keystream_is_right_in_the_counters_fourth_byte():
    length = 16 * 2**24 + 4096  # a key with n = m = 512 needs an eighth of this
    out, key = bytearray(length + aes.STEP), bytes(range(16))
    keystream.call(out, length, key, bytes(16), bytearray(aes.scratch_bytes(length)))
    counter = AES.new(key, AES.MODE_CTR, nonce=b"", initial_value=2**24 - 256)
    assert out[length - 8192 : length] == counter.encrypt(bytes(8192))
