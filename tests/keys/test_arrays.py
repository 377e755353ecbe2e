"""Batches as arrays give the reference's bytes and intermediate values."""

import hashlib
import json
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernels import answers

import mayo
from mayo import arrays, reference
from mayo.bench.batches import extra_bytes

TINY = mayo.Params(n=12, m=8, o=4, k=2, revision="r3")  # a square system, which often restarts


def inputs(p, count, length=5, seed=0):
    rng = np.random.default_rng(seed)
    widths = p.secret_key_bytes, length, p.salt_bytes
    return [rng.integers(0, 256, (count, width), np.uint8) for width in widths]


def check_traces(p, traces, seeds, messages, randomizers):
    for i, (seed, message, R) in enumerate(zip(seeds, messages, randomizers, strict=True)):
        trace = reference.trace_sign(p, reference.expand_sk(p, bytes(seed)), bytes(message), R)
        assert bytes(traces.signatures[i]) == trace.signature
        assert traces.restarts[i] == len(trace.attempts) - 1
        for name in "VAyx":
            assert getattr(traces, name)[i].tolist() == getattr(trace.attempts[-1], name).tolist()


@pytest.mark.parametrize(
    "p", [*map(answers.params, answers.AWKWARD), mayo.Params.named("mayo1-r3")]
)
def test_traces_are_the_references(p):
    seeds, messages, R = inputs(p, 2)
    check_traces(p, arrays.trace(p, seeds, messages, randomizers=R), seeds, messages, R)


@pytest.mark.parametrize("backend", ["numba", "reference"])
def test_a_trace_after_restarts_is_of_the_last_attempt(backend):
    seeds, messages, R = inputs(TINY, 60)
    traces = arrays.trace(TINY, seeds, messages, randomizers=R, backend=backend, threads=3)
    assert traces.restarts.any()
    check_traces(TINY, traces, seeds, messages, R)
    publics = arrays.public_keys(TINY, seeds, backend=backend)
    assert bytes(publics[-1]) == reference.compact_key_gen(TINY, bytes(seeds[-1]))[0]
    assert arrays.verify(TINY, publics, traces.signatures, messages, backend=backend).all()
    verdicts = arrays.verify(TINY, publics[1], traces.signatures[:3], messages[:3], backend=backend)
    assert verdicts.tolist() == [False, True, False]


def test_restart_counts_are_the_known_ones(request):
    for case in json.loads((request.config.rootpath / "kat/restarts.json").read_text())["cases"]:
        seed, R = (bytes.fromhex(case[x]) for x in ("secret_key", "randomizer"))
        p = mayo.Params.named(case["set"])
        traces = arrays.trace(p, seed, case["message"].encode(), (), randomizers=R)
        assert traces.restarts.tolist() == [case["restarts"]]
        assert hashlib.sha256(traces.signatures).hexdigest() == case["signature_sha256"]


@settings(max_examples=20)
@given(st.sampled_from([0, 1, 17, 600]), st.sampled_from([0, 1, 136, 5000]), st.data())
def test_any_shared_or_strided_column_gives_what_a_loop_over_keys_does(count, length, data):
    columns = inputs(TINY, count, length)
    shared = data.draw(st.sets(st.integers(0, 2), max_size=2 if count else 0))
    layout = data.draw(st.sampled_from([np.asfortranarray, lambda x: x[::-1].copy()[::-1]]))
    seeds, messages, R = (x[0] if i in shared else layout(x) for i, x in enumerate(columns))
    threads = data.draw(st.integers(1, 3))
    signatures = arrays.sign(TINY, seeds, messages, randomizers=R, threads=threads)
    assert signatures.shape == (count, TINY.signature_bytes)
    for i, signature in enumerate(signatures):
        seed, message, randomizer = (
            bytes(x[i] if x.ndim == 2 else x) for x in (seeds, messages, R)
        )
        key = mayo.PrivateKey.from_bytes(TINY, seed)
        assert bytes(signature) == key.sign(message, rng=lambda _, R=randomizer: R)
    publics = arrays.public_keys(TINY, seeds, threads=threads)
    signatures[::3, -1] ^= 1
    verdicts = arrays.verify(
        TINY, publics[0] if 0 in shared else publics, layout(signatures), messages, threads=threads
    )
    assert verdicts.dtype == bool
    assert verdicts.tolist() == [i % 3 != 0 for i in range(count)]


def test_only_the_chosen_values_are_kept_and_later_signing_does_not_touch_them():
    seeds, messages, _ = inputs(TINY, 4)
    everything = arrays.trace(TINY, seeds, messages, deterministic=True)
    for name in "VAyx":
        room = arrays.trace(TINY, seeds, messages, [name], deterministic=True, threads=1)
        mayo.PrivateKey.generate(TINY).sign(b"")
        assert [x for x in "VAyx" if getattr(room, x) is not None] == [name]
        assert np.array_equal(getattr(room, name), getattr(everything, name))
    assert not any(
        x.view(x.fields.records, 40).any() for x in mayo.PrivateKey.generate(TINY)._backend.idle
    )


def test_randomizers_are_fresh_unless_signing_is_deterministic():
    seed, messages = bytes(24), np.zeros((300, 1), np.uint8)
    assert len(np.unique(arrays.sign(TINY, seed, messages), axis=0)) == 300
    (same,) = np.unique(arrays.sign(TINY, seed, messages, deterministic=True), axis=0)
    assert bytes(same) == reference.sign(TINY, reference.expand_sk(TINY, seed), b"\0", bytes(24))


def test_memory_beyond_the_result_does_not_grow(monkeypatch):
    monkeypatch.setattr(arrays, "_CHUNK_BYTES", 200_000)
    seeds, message = inputs(TINY, 20_000)[0], bytes(50_000)
    arrays.sign(TINY, seeds[0], message)
    assert extra_bytes(lambda: arrays.sign(TINY, seeds, b"m", threads=1)) < 100_000
    assert extra_bytes(lambda: arrays.sign(TINY, seeds[:200], message, threads=1)) < 200_000
    strided = np.zeros((200, 100_000), np.uint8)[:, ::2]
    assert extra_bytes(lambda: arrays.sign(TINY, seeds[:200], strided, threads=1)) < 400_000


@pytest.mark.parametrize("backend", ["numba", "reference"])
@pytest.mark.parametrize("single", [0, 1, 2])
def test_an_array_of_one_row_serves_every_item(single, backend):
    columns = inputs(TINY, 3)
    columns[single] = columns[single][:1]
    seeds, messages, R = columns
    signatures = arrays.sign(TINY, seeds, messages, randomizers=R, backend=backend)
    for signature, *item in zip(
        signatures, *(np.resize(x, (3, x.shape[1])) for x in columns), strict=True
    ):
        esk = reference.expand_sk(TINY, item[0])
        assert bytes(signature) == reference.sign(TINY, esk, item[1], item[2])
    publics = arrays.public_keys(TINY, seeds, backend=backend)
    verify = partial(arrays.verify, TINY, publics, backend=backend)
    assert verify(signatures, messages).tolist() == [True] * 3
    assert verify(signatures[1:2], messages).tolist() == [False, True, False]


def test_the_public_key_of_one_seed_verifies_a_batch_of_any_size():
    seed = bytes(24)
    for count in 0, 1, 5:
        messages = inputs(TINY, count)[1]
        signatures = arrays.sign(TINY, seed, messages)
        verdicts = arrays.verify(TINY, arrays.public_keys(TINY, seed), signatures, messages)
        assert verdicts.tolist() == [True] * count


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, np.array, np.atleast_2d])
def test_a_long_shared_message_is_not_copied(kind):
    seeds, message = inputs(TINY, 3)[0], np.resize(np.arange(251, dtype=np.uint8), 8 << 20)
    given = kind(message)
    sign = partial(arrays.sign, TINY, seeds, given, deterministic=True, threads=1)
    key = mayo.PrivateKey.from_bytes(TINY, seeds[2])
    assert bytes(sign()[2]) == key.sign(message.tobytes(), deterministic=True)
    assert extra_bytes(sign) < 1 << 20


SEEDS, MESSAGES, _ = inputs(TINY, 3)


@pytest.mark.parametrize(
    ("arguments", "options", "error", "words"),
    [
        ((SEEDS[:, 1:], MESSAGES), {}, mayo.InvalidValue, r"rows of 24 bytes.*\(3, 23\)"),
        ((SEEDS.ravel(), MESSAGES), {}, mayo.InvalidValue, "rows of 24 bytes"),
        ((SEEDS[:2], MESSAGES), {}, mayo.InvalidValue, "2 seeds and 3 messages"),
        ((SEEDS, MESSAGES[None]), {}, mayo.InvalidValue, "a row for each item"),
        ((SEEDS.astype(int), MESSAGES), {}, TypeError, "uint8, not of int"),
        ((SEEDS, [b"a", b"b", b"c"]), {}, TypeError, "not list"),
        ((SEEDS, "text"), {}, TypeError, "encode it"),
        ((SEEDS, MESSAGES, ["O"]), {}, mayo.InvalidValue, "V, A, y, x"),
        ((SEEDS, MESSAGES), {"randomizers": b"short"}, mayo.InvalidValue, "randomizers"),
        ((SEEDS, b""), {"randomizers": SEEDS, "deterministic": True}, mayo.InvalidValue, "leave"),
        ((SEEDS, MESSAGES), {"deterministic": "no"}, TypeError, "True or False, not 'no'"),
        ((SEEDS, MESSAGES), {"threads": 0}, mayo.InvalidValue, "at least 1"),
        ((SEEDS, MESSAGES), {"backend": "gpu"}, mayo.InvalidValue, "unknown back end"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, options, error, words):
    with pytest.raises(error, match=words):
        arrays.trace(TINY, *arguments, **options)
