"""The kernels give the bytes of the reference and of the official files, wherever they run."""

import hashlib
import json
import random
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import mayo
from mayo import Params, arrays, kat, reference
from mayo.backends.cuda.backend import Expansion
from mayo.backends.cuda.batches import Batch
from mayo.backends.cuda.plan import STREAMS

pytestmark = pytest.mark.xdist_group("cuda")

KAT = Path(__file__).parents[2] / "kat"
OFFICIAL = Params.names()[:16]
SMALL = {
    "r1": Params(n=13, m=8, o=3, k=3, revision="r1"),
    "r1n": Params(n=11, m=6, o=2, k=3, revision="r1n", level=5),
    "r2": Params(n=12, m=9, o=3, k=4, revision="r2", level=3, strict=False),
    "r3": Params(n=18, m=18, o=6, k=3, revision="r3"),
}
TINY = SMALL["r1n"]


def on(*places):
    return pytest.mark.parametrize("place", places, indirect=True)


everywhere = on("simulator", "host", "gpu")
both_methods = pytest.mark.parametrize("baseline", [False, True], ids=["block", "baseline"])


def seed_for(p, number=0):
    return random.Random(number).randbytes(p.secret_key_bytes)


@cache
def expected(p, seed, message):
    """Return the reference's public key and deterministic signature."""
    signature = reference.sign(p, reference.expand_sk(p, seed), message, bytes(len(seed)))
    return reference.compact_key_gen(p, seed)[0], signature


def check_round(place, p, inputs, public_key, signature, **options):
    """Check the key and the signature; return its verdicts for the message and for another."""
    assert place.call(p, "public_key", inputs[0], **options) == public_key
    assert place.call(p, "sign", *inputs, **options) == signature
    messages = [inputs[1], inputs[1] + b"!"]
    return place.verify_batch(p, [public_key] * 2, [signature] * 2, messages, **options)


def check_against_reference(place, p, seed, message, **options):
    public_key, signature = expected(p, seed, message)
    inputs = seed, message, bytes(len(seed))
    other = reference.verify(p, reference.expand_pk(p, public_key), signature, message + b"!")
    assert check_round(place, p, inputs, public_key, signature, **options) == [True, other]


def check_record(place, name, **options):
    p, record = Params.named(name), next(kat.read_records(KAT / "records" / f"{name}.rsp"))
    signature = record.sm[: p.signature_bytes]
    assert check_round(place, p, record.inputs(p), record.pk, signature, **options) == [True, False]


@everywhere
@both_methods
@pytest.mark.parametrize("revision", SMALL)
def test_small_sets_match_the_reference(place, revision, baseline):
    p = SMALL[revision]
    check_against_reference(place, p, seed_for(p), b"small", baseline=baseline, tile_bytes=600)


def check_digests(place, p, **options):
    seed = seed_for(p)
    public_key, signature = expected(p, seed, b"small")
    digest = hashlib.shake_256(b"small").digest(p.digest_bytes)
    assert place.call(p, "sign_digest", seed, digest, bytes(len(seed)), **options) == signature
    assert place.call(p, "verify_digest", public_key, signature, digest, **options) is True
    assert place.call(p, "verify", public_key, signature, digest, **options) is False


@on("host", "gpu")
@both_methods
@pytest.mark.parametrize("revision", SMALL)
def test_a_digest_gives_the_signature_of_its_message(place, revision, baseline):
    check_digests(place, SMALL[revision], baseline=baseline, order="shuffled", threads=32)


@pytest.mark.full
def test_the_simulator_takes_a_digest_too(simulator):
    check_digests(simulator, TINY)


@everywhere
@pytest.mark.parametrize("revision", SMALL)
def test_a_restart_matches_the_reference(place, revision):
    p = SMALL[revision]
    if p.k * p.o > p.m:  # restarts are frequent only in a square system
        p = Params(n=12, m=8, o=4, k=2, revision=revision)
    seed, zeros = seed_for(p), bytes(p.salt_bytes)
    esk = reference.expand_sk(p, seed)
    traces = ((x, reference.trace_sign(p, esk, x, zeros)) for x in map(bytes, range(300)))
    message, trace = next((x, trace) for x, trace in traces if len(trace.attempts) > 1)
    assert place.call(p, "sign", seed, message, zeros) == trace.signature


@pytest.mark.full
@on("host", "gpu")
def test_signing_gives_up_when_every_system_is_singular(place):
    seed = seed_for(TINY)
    zero_map = Expansion(seed, bytearray(len(place.call(TINY, "expand_secret", seed).rows)))
    with pytest.raises(mayo.SigningFailed):
        place.call(TINY, "sign", zero_map, b"", seed, threads=32)


@everywhere
@pytest.mark.parametrize("revision", ["r1", "r3"])
def test_expanded_keys_match_the_reference_and_give_the_same_results(place, revision):
    p = SMALL[revision]
    seed = seed_for(p)
    public_key, signature = expected(p, seed, b"small")
    assert place.call(p, "expanded_secret_bytes", seed) == reference.expand_sk(p, seed).to_bytes()
    epk = reference.expand_pk(p, public_key).to_bytes()
    assert place.call(p, "expanded_public_bytes", public_key) == epk
    secret, public = (
        place.call(p, "expand_secret", seed),
        place.call(p, "expand_public", public_key),
    )
    assert place.call(p, "sign", secret, b"small", bytes(len(seed))) == signature
    verdicts = place.verify_batch(p, [public] * 2, [signature] * 2, [b"other", b"small"])
    assert verdicts == [False, True]


@on("host", "gpu")
def test_only_the_padding_nibble_of_a_signature_can_change(place):
    p = Params(n=19, m=18, o=6, k=3, revision="r2")
    public_key, signature = expected(p, seed_for(p), b"")
    value, length = int.from_bytes(signature, "little"), len(signature)
    changed = [(value ^ 1 << 4 * i).to_bytes(length, "little") for i in range(2 * length)]
    changed += [b"", signature[:-1], signature + b"\0"]
    count = len(changed)
    verdicts = place.verify_by_key(p, public_key, changed, [b""] * count, threads=32)
    assert [i for i, valid in enumerate(verdicts) if valid] == [p.n * p.k]


@on("host", "gpu")
def test_messages_of_awkward_lengths_whole_or_in_pieces(place):
    seed, zeros = seed_for(TINY), bytes(TINY.salt_bytes)
    lengths = [0, 1, 7, 8, 127, 128, 135, 136, 137, 271, 272, 273, 544, 545, 1000]
    messages = [random.Random(length).randbytes(length) for length in lengths]
    signatures = [expected(TINY, seed, message)[1] for message in messages]
    for piece_bytes in (None, 272):
        files = [iter([x[:5], b"", x[5:300], x[300:]]) for x in messages]
        batch = [seed] * 2 * len(messages), messages + files, [zeros] * 2 * len(messages)
        options = {"piece_bytes": piece_bytes, "threads": 32}
        assert place.sign_batch(TINY, *batch, **options) == signatures * 2


@on("host", "gpu")
def test_a_workspace_too_large_for_shared_memory_goes_to_device_memory(place):
    check_against_reference(place, SMALL["r3"], seed_for(SMALL["r3"]), b"small", shared_bytes=1024)


@settings(max_examples=15)
@given(
    v=st.integers(7, 36),
    o=st.integers(1, 18),
    k=st.integers(1, 6),
    slack=st.integers(0, 9),
    revision=st.sampled_from(list(SMALL)),
    level=st.sampled_from([1, 3, 5]),
    message=st.binary(max_size=150),
    threads=st.sampled_from([2, 7, 32, 128]),
    tile_bytes=st.integers(1, 4000),
)
def test_any_shape_and_tuning_matches_the_reference(
    host, v, o, k, slack, revision, level, message, threads, tile_bytes
):
    tuning = {"threads": threads, "tile_bytes": tile_bytes}
    m = min(k * o - slack, 40)
    m -= m % 8 if revision == "r1" else 0
    try:
        p = Params(n=v + o, m=m, o=o, k=k, revision=revision, level=level, strict=False)
    except mayo.InvalidParameters:
        assume(False)
    check_against_reference(host, p, seed_for(p, v), message, order="shuffled", **tuning)


@pytest.mark.parametrize("order", ["descending", "shuffled"])
@pytest.mark.parametrize("name", ["mayo1-r1", "mayo1-r3"])
def test_the_order_of_threads_between_barriers_changes_nothing(host, name, order):
    check_record(host, name, order=order)


def _slow_unless(quick, names):
    return [x if x in quick else pytest.param(x, marks=pytest.mark.full) for x in names]


@on("host", "gpu")
@both_methods
@pytest.mark.parametrize("name", _slow_unless({"mayo1-r1", "mayo2-r2", "mayo1-r3"}, OFFICIAL))
def test_official_records(place, name, baseline):
    check_record(place, name, baseline=baseline)


@pytest.mark.full
def test_an_official_record_in_the_simulator(simulator):
    check_record(simulator, "mayo1-r1")


@on("host", "gpu")
@pytest.mark.parametrize("name", _slow_unless({"mayo1-r3"}, ["mayo1-r2", "mayo1-r3", "mayo5-r2"]))
def test_official_sets_restart_as_recorded(place, name):
    cases = [
        x for x in json.loads((KAT / "restarts.json").read_text())["cases"] if x["set"] == name
    ]
    keys, randomizers = ([bytes.fromhex(x[y]) for x in cases] for y in ("secret_key", "randomizer"))
    messages = [x["message"].encode() for x in cases]
    signatures = place.sign_batch(Params.named(name), keys, messages, randomizers)
    assert cases
    digests = [hashlib.sha256(signature).hexdigest() for signature in signatures]
    assert digests == [x["signature_sha256"] for x in cases]


def _batch(count):
    seeds, messages = [seed_for(TINY, i) for i in range(count)], list(map(bytes, range(count)))
    pairs = [expected(TINY, *item) for item in zip(seeds, messages, strict=True)]
    results = {
        "public keys": [public_key for public_key, _ in pairs],
        "signatures": [signature for _, signature in pairs],
        "signatures by the first key": [expected(TINY, seeds[0], x)[1] for x in messages],
        "own key": [True] * count,
        "first key": [True] + [False] * (count - 1),
    }
    return seeds, messages, results


@on("host", "gpu")
@pytest.mark.parametrize("backend", ["cuda", "cuda-baseline"])
@pytest.mark.parametrize("count", [5, pytest.param(70, marks=pytest.mark.full)])
def test_the_public_batch_methods(place, backend, count):
    seeds, messages, results = _batch(count)  # 70 is several blocks of the baseline
    assert place.rounds(TINY, seeds, messages, backend, threads=1) == results


@on("host", "gpu")
def test_a_long_batch_under_one_compact_key(place):
    seed, count = seed_for(TINY), 64
    public_key, signature = expected(TINY, seed, b"")
    batch = [seed] * count, [b""] * count, [bytes(len(seed))] * count
    assert place.sign_batch(TINY, *batch, threads=2) == [signature] * count
    batch = [public_key] * count, [signature] * count, [b"", b"!"] * (count // 2)
    assert place.verify_batch(TINY, *batch, threads=2) == [True, False] * (count // 2)


@on("simulator", "gpu")
@pytest.mark.parametrize("threads", [1, pytest.param(2, marks=pytest.mark.full)])
def test_a_batch_is_split_to_fit_the_memory_and_keeps_its_order(place, threads):
    seeds, messages, results = _batch(STREAMS + 1)
    actual, launches = place.launches_of(TINY, seeds, messages, "cuda", threads, lane_bytes=100)
    assert actual == results
    assert set(launches) == {1}


@everywhere
def test_no_secret_is_left_in_memory(place):
    seed = seed_for(TINY, 99)
    memory = place.memory_after_signing(TINY, seed)
    assert len(memory) > len(seed)
    assert seed[:8] not in memory


def test_signing_returns_only_after_the_devices_copy_is_wiped(simulator):
    events = simulator.stream_events_of_signing(TINY, seed_for(TINY))
    assert "upload" in events
    assert events[-2:] == ["upload zeros", "wait"]


@pytest.mark.parametrize("free_bytes", [200_000, 1_000_003])
def test_buffers_keep_to_half_of_the_free_memory(simulator, free_bytes):
    held = simulator.device_bytes_after_batches(TINY, 2000, free_bytes)
    assert free_bytes // 4 < held <= free_bytes // 2


@on("simulator", "gpu")
def test_a_wrong_length_is_refused_and_the_streams_are_given_back(place):
    with pytest.raises(mayo.InvalidValue, match="secret key must be 40 bytes long, not 3"):
        place.call(TINY, "public_key", b"abc")
    with pytest.raises(mayo.InvalidValue, match="as many of each"):
        place.sign_batch(TINY, [seed_for(TINY)], [b"", b""], [seed_for(TINY)])
    assert place.idle_lanes() == STREAMS


@pytest.mark.parametrize("name", ["mayo1-r1", "mayo1-r3"])
def test_a_large_batch_on_a_gpu_matches_the_cpu(gpu, name):
    p, count = Params.named(name), 30_000
    seeds = [seed_for(p, i) for i in range(count)]
    batch = p, seeds, [bytes(i % 300) for i in range(count)]
    assert gpu.rounds(*batch, "cuda", threads=4) == gpu.rounds(*batch, "numba", threads=None)


def check_arrays(place, p, count, backend):
    rng = np.random.default_rng(count)
    seeds, messages = (rng.integers(0, 256, (count, x), np.uint8) for x in (p.salt_bytes, 9))
    on_gpu = partial(place.on_arrays, backend=backend, threads=1)
    for keys in seeds, seeds[0]:
        publics = on_gpu("public_keys", p, keys)
        assert np.array_equal(publics, arrays.public_keys(p, keys))
        wanted = arrays.trace(p, keys, messages, deterministic=True, backend="reference")
        traces = on_gpu("trace", p, keys, messages, deterministic=True)
        assert all(map(np.array_equal, traces, wanted))
        signatures = on_gpu("sign", p, keys, messages, deterministic=True)
        assert np.array_equal(signatures, wanted.signatures)
        signatures[1, -1] ^= 1
        verdicts = on_gpu("verify", p, publics.squeeze(), signatures, messages)
        assert verdicts.tolist() == [i != 1 for i in range(count)]
    return wanted.restarts


@everywhere
@pytest.mark.parametrize("backend", ["cuda", "cuda-baseline"])
def test_arrays_give_the_references_traces(place, backend):
    check_arrays(place, SMALL["r2"], 2, backend)


@pytest.mark.full
@on("host", "gpu")
def test_arrays_span_launches_and_count_restarts(place):
    assert check_arrays(place, Params(n=12, m=8, o=4, k=2, revision="r3"), 70, "cuda").any()


@on("host", "gpu")
def test_long_rows_are_absorbed_in_pieces(place):
    seed, messages = seed_for(TINY), np.arange(600).astype(np.uint8).reshape(2, 300)
    public_key = np.frombuffer(expected(TINY, seed, b"")[0], np.uint8)
    signatures = arrays.sign(TINY, seed, messages[[0, 0]])
    keys, signatures = np.tile(public_key, (2, 1)), list(map(bytes, signatures))
    assert place.verify_batch(TINY, keys, signatures, messages, piece_bytes=136) == [True, False]


@on("host", "gpu")
@pytest.mark.parametrize("piece_bytes", [None, 136])
def test_one_message_serves_many_keys(place, piece_bytes):
    seeds, message = [seed_for(TINY, i) for i in range(3)], bytes(range(200))
    batch = seeds, [message] * 3, [bytes(TINY.salt_bytes)] * 3
    signatures = place.sign_batch(TINY, *batch, piece_bytes=piece_bytes, threads=32)
    assert signatures == [expected(TINY, seed, message)[1] for seed in seeds]


def test_a_launch_holds_a_shared_message_once():
    (launch,) = Batch(1000, messages=[bytes(10_000)] * 1000).launches(4096, 20_000)
    assert 8 * launch.words < 10_000 + 1000 * 24 + 100
