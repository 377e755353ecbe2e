"""A batch takes each item as it is when it is drawn, in every scheme."""

import io
import mmap
import random
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kernels.subprocesses import run_python

import mayo
from mayo import meds
from mayo.bench.batches import extra_bytes

SETS = [
    (mayo, mayo.Params(n=24, m=16, o=4, k=4, revision="r3")),
    (meds, meds.Params(q=7, n=3, s=3, t=40, w=12)),
]
LONG = 1 << 20  # from here on, a file is not read at once
pytestmark = pytest.mark.parametrize(("scheme", "p"), SETS, ids=["mayo", "meds"])


def rng():
    return random.Random(1).randbytes


def one_bytearray(items):
    buffer = bytearray()
    for item in items:
        buffer[:] = item
        yield buffer


def one_array(items):
    buffer = np.zeros(max(map(len, items), default=0), np.uint8)
    for item in items:
        buffer[: len(item)] = np.frombuffer(item, np.uint8)
        yield buffer[: len(item)]


def one_file(items):
    file = io.BytesIO()
    for item in items:
        file.seek(0)
        file.truncate(file.write(item))
        file.seek(0)
        yield file


def closed_files(items):
    for item in items:
        with io.BytesIO(item) as file:
            yield file


def closed_maps(items):
    for item in items:
        with mmap.mmap(-1, len(item)) if item else io.BytesIO() as mapped:
            mapped.write(item)
            yield mapped


def listed_files(items):
    return [io.BytesIO(item) for item in items]


BUFFERS = [one_bytearray, one_array]
SOURCES = [*BUFFERS, one_file, closed_files, closed_maps, listed_files]


def check_against_a_loop(scheme, p, messages, source, signatures_from, threads):
    key, draw = scheme.PrivateKey.generate(p, rng=rng()), rng()
    looped = [key.sign(message, rng=draw) for message in messages]
    keys, publics = [key] * len(messages), [key.public_key()] * len(messages)
    assert key.sign_batch(source(messages), rng=rng(), threads=threads) == looped
    assert scheme.sign_many(keys, source(messages), rng=rng(), threads=threads) == looped

    shifted = looped[:1] + looped[:-1]
    expected = [a == b for a, b in zip(messages, messages[:1] + messages[:-1], strict=True)]
    columns = [(signatures_from(shifted), source(messages)) for _ in range(2)]
    assert key.public_key().verify_batch(*columns[0], threads=threads).tolist() == expected
    assert scheme.verify_many(publics, *columns[1], threads=threads).tolist() == expected


def test_a_refilled_buffer_does_not_pass_an_unsigned_message(scheme, p):
    key = scheme.PrivateKey.generate(p, rng=rng())
    signature = key.sign(b"good", rng=rng())
    verdicts = key.public_key().verify_batch([signature] * 2, one_bytearray([b"EVIL", b"good"]))
    assert verdicts.tolist() == [False, True]


@given(
    messages=st.lists(st.sampled_from([b"", b"a", b"b", b"ab" * 3000]), max_size=12),
    source=st.sampled_from(SOURCES),
    signatures_from=st.sampled_from([list, *BUFFERS]),
    threads=st.integers(1, 3),
)
def test_a_batch_is_a_loop_whatever_its_source_reuses(
    scheme, p, messages, source, signatures_from, threads
):
    check_against_a_loop(scheme, p, messages, source, signatures_from, threads)


@pytest.mark.parametrize("source", SOURCES)
def test_a_long_message_is_finished_before_the_next_is_drawn(scheme, p, source):
    lengths = 3, LONG - 1, LONG, 2, 2 * LONG + 1, 2 * LONG + 1, 0
    messages = [bytes([i]) * length for i, length in enumerate(lengths)]
    check_against_a_loop(scheme, p, messages, source, list, 2)


def test_a_file_that_is_listed_twice_is_read_as_a_loop_would(scheme, p):
    key, message = scheme.PrivateKey.generate(p, rng=rng()), b"m" * 8 * LONG
    expected = key.sign_batch([message, b""], rng=rng())
    assert key.sign_batch([io.BytesIO(message)] * 2, rng=rng(), threads=2) == expected


LAYOUTS = {
    "bytearray": bytearray,
    "array": np.array,
    "matrix": lambda flat: flat.reshape(4, -1),
    "strided": lambda flat: np.repeat(flat, 2)[::2],
    "column-major": lambda flat: np.asfortranarray(flat.reshape(1024, -1)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_long_buffer_is_not_copied(scheme, p, layout):
    flat = np.resize(np.arange(251, dtype=np.uint8), 8 * LONG + 1024)
    key, message = scheme.PrivateKey.generate(p, rng=rng()), LAYOUTS[layout](flat)
    public, signature = key.public_key(), key.sign(flat.tobytes(), rng=rng())
    assert key.sign(message, rng=rng()) == signature
    assert extra_bytes(lambda: key.sign(message)) < LONG
    assert extra_bytes(lambda: public.verify(signature, message)) < LONG
    assert extra_bytes(lambda: public.verify_batch([signature], [message])) < 4 * LONG


@pytest.mark.parametrize("flag", ["no", "", 0, 1, None])
def test_deterministic_takes_only_a_bool(scheme, p, flag):
    key = scheme.PrivateKey.generate(p, rng=rng())
    calls = [partial(key.sign, b""), partial(key.sign_batch, []), partial(scheme.sign_many, [], [])]
    for call in calls:
        with pytest.raises(TypeError, match="deterministic must be True or False"):
            call(deterministic=flag)
    assert key.sign(b"", deterministic=np.False_) != key.sign(b"", deterministic=np.False_)


def test_columns_are_drawn_in_step(scheme, p):
    key, buffer = scheme.PrivateKey.generate(p, rng=rng()), bytearray(1)

    def signatures():
        for i in range(9):
            buffer[0] = i
            yield key.sign(buffer)

    assert key.public_key().verify_batch(signatures(), [buffer] * 9).all()


LATE = """
import atexit, threading
from mayo import registry

def work():
    p = registry.named({name!r})
    key = registry.scheme_of(p).keys.PrivateKey.generate_batch(p, 80, threads=2)[0]
    signatures = [key.sign(b"m", threads=2), *key.sign_batch([b"m"] * 79, threads=2)]
    print(key.public_key().verify_batch(signatures, [b"m"] * 80, threads=2).sum())

atexit.register(work)
threading.Thread(target=lambda: (threading.main_thread().join(), work())).start()
"""


def test_signing_works_after_the_main_thread_has_ended(scheme, p):
    assert run_python("-c", LATE.format(name=p.name)).split() == ["80", "80"]
