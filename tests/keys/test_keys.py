"""The key classes, one operation at a time."""

import copy
import hashlib
import io
import mmap
import pickle
import tracemalloc

import numpy as np
import pytest
from examples import blocks, run_blocks
from hypothesis import given
from hypothesis import strategies as st
from kernels.subprocesses import run_python

import mayo
from mayo import PrivateKey, PublicKey, reference

P = mayo.Params(n=24, m=16, o=4, k=5, revision="r2")
SEED = bytes(range(24))


@pytest.fixture(params=["numba", "reference"])
def key(request):
    return PrivateKey.from_bytes(P, SEED, backend=request.param)


def expected_signature(message, randomizer=bytes(24)):
    return reference.sign(P, reference.expand_sk(P, SEED), message, randomizer)


def test_importing_mayo_loads_nothing_heavy():
    script = "import mayo, sys; print({'numpy', 'numba', 'galois', 'amaranth'} & set(sys.modules))"
    assert run_python("-c", script) == "set()"


@given(st.binary(max_size=300), st.binary(min_size=24, max_size=24))
def test_signatures_are_the_references(message, randomizer):
    key = PrivateKey.from_bytes(P, SEED)
    signature = key.sign(message, rng=lambda _: randomizer)
    assert signature == expected_signature(message, randomizer)
    assert key.public_key().verify(signature, message) is None


@pytest.mark.parametrize("length", [4095, 4096, 4097, 600_000])
def test_long_messages_and_files_give_the_same_signature(key, length):
    message = hashlib.shake_128().digest(length)
    signature = expected_signature(message)
    assert key.sign(message, deterministic=True) == signature
    assert key.sign(io.BytesIO(message), deterministic=True) == signature
    key.public_key().verify(signature, io.BytesIO(message))
    with pytest.raises(mayo.InvalidSignature):
        key.public_key().verify(signature, io.BytesIO(message[:-1]))


def test_a_file_is_read_from_where_it_stands_and_a_mapping_whole(key):
    file = io.BytesIO(b"header, message")
    file.read(8)
    assert key.sign(file, deterministic=True) == expected_signature(b"message")
    with mmap.mmap(-1, 7) as mapping:
        mapping.write(b"message")
        assert key.sign(mapping, deterministic=True) == expected_signature(b"message")


class Zeros(io.RawIOBase):
    def __init__(self, length):
        self.left = length

    def read(self, size):
        size = min(size, self.left)
        self.left -= size
        return bytes(size)


def test_a_file_is_hashed_in_constant_memory(key):
    key.sign(b"")
    tracemalloc.start()
    signature = key.sign(Zeros(30 << 20), deterministic=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 << 20
    assert signature == expected_signature(bytes(30 << 20))


def test_files_that_would_give_the_wrong_bytes_are_refused(key):
    class NotReady(io.RawIOBase):
        def read(self, size):
            return None

    with pytest.raises(TypeError, match="binary mode"):
        key.sign(io.StringIO("text"))
    with pytest.raises(mayo.InvalidValue, match="non-blocking"):
        key.sign(NotReady())


def test_an_expanded_key_is_the_same_key(key):
    public = key.public_key()
    secret_expanded, public_expanded = key.expand(), public.expand()
    assert (key.expanded, secret_expanded.expanded) == (False, True)
    assert (secret_expanded, public_expanded) == (key, public)
    assert secret_expanded.expand() is secret_expanded
    assert secret_expanded.public_key() == public
    assert secret_expanded.sign(b"m", deterministic=True) == expected_signature(b"m")
    public_expanded.verify(expected_signature(b"m"), b"m")
    with pytest.raises(mayo.InvalidSignature):
        public_expanded.verify(expected_signature(b"m"), b"n")


def test_expanded_bytes_are_the_specifications(key):
    public = key.public_key()
    assert key.to_expanded_bytes() == reference.expand_sk(P, SEED).to_bytes()
    assert public.to_expanded_bytes() == reference.expand_pk(P, public.to_bytes()).to_bytes()


def test_randomness_is_one_request_and_is_fresh_by_default(key):
    requests = []
    made = PrivateKey.generate(P, rng=lambda n: requests.append(n) or SEED, backend=key.backend)
    made.sign(b"", rng=lambda n: requests.append(n) or SEED)
    assert (made, requests) == (key, [24, 24])
    assert key.sign(b"") != key.sign(b"")
    assert PrivateKey.generate(P) != PrivateKey.generate(P)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"rng": lambda n: bytes(n + 1)}, ValueError, "24 bytes and returned 25"),
        ({"rng": lambda n: "x" * n}, TypeError, "result of rng"),
        ({"rng": np.random.default_rng(0)}, TypeError, "function that returns n bytes"),
        ({"rng": bytes, "deterministic": True}, ValueError, "leave rng out"),
    ],
)
def test_a_bad_rng_is_refused(key, options, error, words):
    with pytest.raises(error, match=words):
        key.sign(b"", **options)


@pytest.mark.parametrize("change", [-1, 1, 1000])
def test_a_key_of_the_wrong_length_is_refused_with_both_lengths(change):
    for kind, length in (PrivateKey, P.secret_key_bytes), (PublicKey, P.public_key_bytes):
        with pytest.raises(ValueError, match=f"{P.name} .* {length} bytes .* {length + change}"):
            kind.from_bytes(P, bytes(length + change))


def test_a_signature_of_the_wrong_length_is_invalid(key):
    signature = key.sign(b"m")
    for wrong in b"", signature[:-1], signature + b"\0", signature * 1000:
        with pytest.raises(mayo.InvalidSignature, match=f"{len(signature)} .* {len(wrong)}$"):
            key.public_key().verify(wrong, b"m")


def test_a_key_does_not_follow_changes_to_the_buffer_that_it_came_from():
    buffer = bytearray(SEED)
    key = PrivateKey.from_bytes(P, buffer)
    buffer[0] ^= 1
    assert key.to_bytes() == SEED


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: PrivateKey.generate("mayo1-r2"), TypeError, "Params.named"),
        (lambda: PrivateKey.from_bytes(SEED, P), TypeError, "needs a mayo.Params, not bytes"),
        (lambda: PrivateKey.from_bytes(P, 24), TypeError, "bytes-like, not int"),
        (lambda: PrivateKey.from_bytes(P, SEED.hex()), TypeError, "not str"),
        (lambda: PrivateKey.from_bytes(P, np.arange(24)), TypeError, "uint8"),
        (lambda: PrivateKey.generate(P, backend="c"), ValueError, "numba, reference, cuda"),
        (lambda: PrivateKey.generate(P, backend=[]), ValueError, "unknown back end"),
        (lambda: PublicKey(P, SEED), TypeError, "from_bytes"),
    ],
)
def test_a_mistaken_constructor_call_says_what_is_wrong(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_signing_that_fails_256_times_raises(key):
    # With one equation in one unknown, a key whose L is zero makes every system singular.
    p = mayo.Params(n=3, m=1, o=1, k=1, revision="r2", strict=False)
    seeds = (i.to_bytes(24) for i in range(10_000))
    made = (PrivateKey.from_bytes(p, seed) for seed in seeds)
    seed = next(x for x in made if x.to_expanded_bytes()[-2:] == bytes(2)).to_bytes()
    assert not reference.expand_sk(p, seed).L.any()
    doomed = PrivateKey.from_bytes(p, seed, backend=key.backend)
    with pytest.raises(mayo.SigningFailed):
        doomed.sign(b"")
    with pytest.raises(mayo.SigningFailed):
        mayo.sign_many(
            [doomed, PrivateKey.from_bytes(p, bytes(24), backend=key.backend)], [b""] * 2
        )


def test_keys_are_equal_by_set_and_bytes(key):
    other_revision = mayo.Params(n=24, m=16, o=4, k=5, revision="r1n")
    assert {key, key.public_key()} == {x := PrivateKey.from_bytes(P, SEED), x.public_key()}
    assert key != PrivateKey.from_bytes(other_revision, SEED)
    assert key != SEED


@pytest.mark.parametrize("clone", [lambda x: pickle.loads(pickle.dumps(x)), copy.deepcopy])
def test_keys_are_pickled_and_copied_with_their_back_end_and_expansion(key, clone):
    for original in key, key.expand(), key.public_key(), key.public_key().expand():
        assert (clone(original), repr(clone(original))) == (original, repr(original))
        assert len(pickle.dumps(original)) < 1000
    assert clone(key.expand()).sign(b"m", deterministic=True) == expected_signature(b"m")


def test_a_pickle_of_a_later_format_is_refused():
    restore, (version, *state) = PrivateKey.from_bytes(P, SEED).__reduce__()
    with pytest.raises(mayo.InvalidValue, match="format 2"):
        restore(version + 1, *state)


def test_the_examples_in_the_manual_run(request):
    page = (request.config.rootpath / "docs/library.md").read_text()
    run_blocks(blocks(page))
