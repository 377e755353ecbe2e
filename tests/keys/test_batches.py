"""Batches, threads and processes."""

import io
import os
import random
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from kernels.subprocesses import run_python

import mayo
from mayo import PrivateKey
from mayo.bench.batches import extra_bytes

P = mayo.Params(n=24, m=16, o=4, k=4, revision="r3")  # restarts one time in 15
KEY = PrivateKey.from_bytes(P, bytes(24))
MESSAGES = [random.Random(i).randbytes(i % 50 if i % 97 else 5000) for i in range(1300)]


def rng():
    return random.Random(1).randbytes


@pytest.mark.parametrize("threads", [1, 3, None])
@pytest.mark.parametrize("count", [0, 1, 2, 1300])
def test_a_batch_gives_what_a_loop_does(count, threads):
    messages, source = MESSAGES[:count], rng()
    keys = [PrivateKey.generate(P, rng=source) for _ in messages]
    batch = PrivateKey.generate_batch(P, count, rng=rng(), threads=threads)
    assert [(x, x.public_key()) for x in batch] == [(x, x.public_key()) for x in keys]

    source = rng()
    looped = [KEY.sign(message, rng=source) for message in messages]
    assert KEY.sign_batch(messages, rng=rng(), threads=threads) == looped
    verdicts = KEY.public_key().verify_batch(looped, messages, threads=threads)
    assert (verdicts.dtype, verdicts.tolist()) == (np.bool_, [True] * count)

    mixed = [key.expand() if i % 3 else key for i, key in enumerate(keys)]
    looped = [key.sign(x, deterministic=True) for key, x in zip(keys, messages, strict=True)]
    assert mayo.sign_many(mixed, messages, deterministic=True, threads=threads) == looped
    publics = [x.public_key().expand() if i % 2 else x.public_key() for i, x in enumerate(keys)]
    assert mayo.verify_many(publics, looped, messages, threads=threads).tolist() == [True] * count


@pytest.mark.parametrize("backend", ["numba", "reference"])
def test_each_bad_signature_is_one_false(backend):
    key = PrivateKey.from_bytes(P, bytes(24), backend=backend)
    good = key.sign_batch(MESSAGES[:9])
    bad = {1: b"", 3: good[3][:-1], 4: good[4] + b"\0", 6: good[7], 8: bytes(len(good[0]))}
    signatures = [bad.get(i, signature) for i, signature in enumerate(good)]
    verdicts = key.public_key().verify_batch(signatures, MESSAGES[:9])
    assert verdicts.tolist() == [i not in bad for i in range(9)]


def test_items_may_come_from_generators_arrays_and_files():
    rows = np.arange(40, dtype=np.uint8).reshape(10, 4)[:, ::2]
    expected = [KEY.sign(row.tobytes(), deterministic=True) for row in rows]
    for messages in rows, map(bytearray, rows), (io.BytesIO(row.tobytes()) for row in rows):
        assert KEY.sign_batch(messages, deterministic=True) == expected
    signatures = np.frombuffer(b"".join(expected), np.uint8).reshape(10, -1)
    assert mayo.verify_many((KEY.public_key() for _ in rows), signatures, iter(rows)).sum() == 10


def test_a_batch_of_files_opens_few_at_a_time():
    files, most_open = weakref.WeakSet(), 0

    def messages():
        nonlocal most_open
        for _ in range(600):
            files.add(file := io.BytesIO(b"m"))
            most_open = max(most_open, len(files))
            yield file

    assert set(KEY.sign_batch(messages(), deterministic=True, threads=2)) == {
        KEY.sign(b"m", deterministic=True)
    }
    assert most_open < 20


OTHER = PrivateKey.from_bytes(mayo.Params.named("mayo1-r2"), bytes(24))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: KEY.sign_batch(b"one message"), TypeError, "in a list"),
        (lambda: KEY.sign_batch(np.zeros(5, np.uint8)), TypeError, "in a list"),
        (lambda: KEY.sign_batch(None), TypeError, "iterable, not NoneType"),
        (lambda: KEY.sign_batch([b"", "text"]), TypeError, "encode"),
        (lambda: KEY.sign_batch([b""], threads=0), ValueError, "at least 1"),
        (lambda: KEY.sign_batch([b""], threads=1.5), TypeError, "integer"),
        (lambda: KEY.sign_batch([b""] * 3, rng=lambda n: b"x"), ValueError, "returned 1"),
        (lambda: KEY.public_key().verify_batch([b""], [b""] * 2), ValueError, "1 signatures and 2"),
        (lambda: KEY.public_key().verify_batch(iter([]), iter([b""])), ValueError, "equally many"),
        (lambda: PrivateKey.generate_batch(P, -1), ValueError, "count must be at least 0"),
        (lambda: mayo.sign_many([], [b""]), ValueError, "0 keys and 1 messages"),
        (lambda: mayo.sign_many(KEY, [b""]), TypeError, "iterable of PrivateKey"),
        (lambda: mayo.sign_many([KEY, OTHER], [b""] * 2), ValueError, f"{P.name} .* mayo1-r2"),
        (lambda: mayo.sign_many([KEY, KEY.public_key()], [b""] * 2), TypeError, "mayo.PrivateKey"),
        (lambda: mayo.verify_many([KEY], [b""], [b""]), TypeError, "mayo.PublicKey"),
    ],
)
def test_a_mistaken_batch_says_what_is_wrong(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_an_error_in_a_batch_ends_its_threads():
    before = threading.active_count()
    with pytest.raises(TypeError, match="binary mode"):
        KEY.sign_batch([*MESSAGES, io.StringIO(), *MESSAGES], threads=3)
    assert threading.active_count() == before


@pytest.mark.parametrize("method", ["sign", "verify"])
def test_memory_beyond_the_result_does_not_grow_with_the_batch(method):
    signature, public = KEY.sign(b"m"), KEY.public_key()

    def extra(count):
        messages, signatures = [b"m"] * count, [signature] * count
        if method == "sign":
            return extra_bytes(lambda: KEY.sign_batch(messages, threads=2))
        return extra_bytes(lambda: public.verify_batch(signatures, messages, threads=2))

    extra(1000)
    assert extra(100_000) < extra(10_000) + 300_000  # a mere list of the items would be 800 kB


@pytest.mark.parametrize("expanded", [False, True])
def test_threads_can_share_a_key(expanded):
    key = OTHER.expand() if expanded else OTHER
    expected = [key.sign(message, deterministic=True) for message in MESSAGES]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda x: key.sign(x, deterministic=True), MESSAGES)) == expected
        assert not any(pool.map(key.public_key().verify, expected, MESSAGES))


ROUND_TRIP = """
import os, threading
import mayo
from mayo import kat

def works(name):
    p = mayo.Params.named(name)
    seed, message, randomizer = kat.standard_inputs(p)
    key = mayo.PrivateKey.from_bytes(p, seed)
    signatures = key.sign_batch([message] * 4, rng=lambda _: randomizer, threads=2)
    key.public_key().verify(key.sign(message), message)
    return kat.matches_published(p, key.public_key().to_bytes(), signatures[3])
"""

SMALL_STACK = """
threading.stack_size(256 << 10)
thread = threading.Thread(target=lambda: print(works("mayo5-r1")))
thread.start()
thread.join()
print(threading.stack_size() >> 10)
"""


def test_everything_works_in_a_thread_with_a_small_stack():
    assert run_python("-c", ROUND_TRIP + SMALL_STACK).split() == ["True", "256"]


@pytest.mark.full
def test_even_compiling_works_in_a_thread_with_a_small_stack(tmp_path):
    output = run_python("-c", ROUND_TRIP + SMALL_STACK, MAYO_CACHE_DIR=tmp_path)
    assert output.split() == ["True", "256"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_child_works_and_draws_its_own_randomness():
    script = """
key = mayo.PrivateKey.generate(mayo.Params.named("mayo1-r2")).expand()
assert works("mayo1-r2")
busy = threading.Thread(target=key.sign_batch, args=[[b""] * 5000])
busy.start()
if child := os.fork():
    os.waitpid(child, 0)
print(works("mayo1-r2") and works("mayo2-r3"), key.sign(b"").hex(), flush=True)
if not child:
    os._exit(0)
"""
    child_works, child, parent_works, parent = run_python("-c", ROUND_TRIP + script).split()
    assert child_works == parent_works == "True"
    assert child != parent
