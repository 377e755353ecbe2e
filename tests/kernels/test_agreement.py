"""The kernels give the published bytes, and the reference's, on every instruction path."""

import hashlib
import json
import random
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernels import answers
from kernels.subprocesses import EMULATED_PATHS, EMULATOR, X86_PATHS, path_environment, run_python

import mayo
from mayo import reference
from mayo.primitives.cpu import PATH


@pytest.mark.parametrize("name", answers.OFFICIAL)
def test_the_first_record_is_the_published_one(name):
    assert answers.gives_the_published_record(name)


@pytest.mark.parametrize("expanded", [False, True])
def test_signing_restarts_as_the_known_answers_do(request, expanded):
    cases = json.loads((request.config.rootpath / "kat/restarts.json").read_text())["cases"]
    assert max(case["restarts"] for case in cases) > 1
    for case in cases:
        p, seed = mayo.Params.named(case["set"]), bytes.fromhex(case["secret_key"])
        key = mayo.PrivateKey.from_bytes(p, seed)
        signature = (key.expand() if expanded else key).sign(
            case["message"].encode(), rng=lambda _, case=case: bytes.fromhex(case["randomizer"])
        )
        assert hashlib.sha256(signature).hexdigest() == case["signature_sha256"]


@pytest.mark.parametrize("index", range(len(answers.AWKWARD)))
def test_awkward_sizes_give_the_references_bytes(index):
    assert answers.answers(answers.AWKWARD[index], "numba") == answers.reference_answers()[index]


@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_random_sizes_give_the_references_bytes(seed):
    sizes = answers.random_sizes(seed)
    assert answers.answers(sizes, "numba") == answers.answers(sizes, "reference")


def test_a_tiny_set_agrees_through_many_restarts_and_unusual_pivots():
    p = mayo.Params(n=5, m=4, o=2, k=2, revision="r2")
    key = mayo.PrivateKey.from_bytes(p, bytes(24))
    esk = reference.expand_sk(p, bytes(24))
    traces = [reference.trace_sign(p, esk, bytes([i]), bytes(24)) for i in range(150)]
    assert sum(len(trace.attempts) > 1 for trace in traces) >= 3
    signatures = key.sign_batch([bytes([i]) for i in range(150)], deterministic=True)
    assert signatures == [trace.signature for trace in traces]


def test_a_long_tail_of_f_is_reduced_in_several_passes():
    sizes, rng = {"n": 14, "m": 22, "o": 4, "k": 6, "revision": "r2"}, random.Random(1)
    for _ in range(1000):  # about one polynomial in m is irreducible
        sizes["f_tail"] = [rng.randrange(1, 16) for _ in range(22)]
        try:
            answers.params(sizes)
            break
        except mayo.InvalidParameters:
            continue
    assert answers.answers(sizes, "numba") == answers.answers(sizes, "reference")


def test_every_changed_bit_of_a_signature_is_rejected_but_the_padding():
    p = mayo.Params.named("mayo3-r1n")  # nk is odd
    key = mayo.PrivateKey.from_bytes(p, bytes(32))
    signature, length = int.from_bytes(key.sign(b""), "little"), p.signature_bytes
    changed = [(signature ^ 1 << bit).to_bytes(length, "little") for bit in range(8 * length)]
    accepted = key.public_key().verify_batch(changed, [b""] * len(changed)).nonzero()[0]
    assert accepted.tolist() == list(range(4 * p.n * p.k, 4 * p.n * p.k + 4))


@pytest.mark.parametrize("name", ["mayo1-r1", "mayo1-r2"])
def test_every_changed_byte_of_a_public_key_is_rejected(name):
    p = mayo.Params.named(name)
    key = mayo.PrivateKey.from_bytes(p, bytes(24))
    data, signature = key.public_key().to_bytes(), key.sign(b"", deterministic=True)
    changed = [data[:i] + bytes([data[i] ^ 1 << i % 8]) + data[i + 1 :] for i in range(len(data))]
    keys = [mayo.PublicKey.from_bytes(p, x) for x in changed]
    assert not mayo.verify_many(keys, [signature] * len(keys), [b""] * len(keys)).any()


def check_path(path, cases, expected):
    if (environment := path_environment(path)) is not None:
        output = run_python(answers.__file__, json.dumps(cases), **environment)
    elif path in EMULATED_PATHS:
        output = run_python(EMULATOR, path, answers.__name__, json.dumps(cases))
    else:
        pytest.skip(f"this CPU cannot run {path}")
    assert json.loads(output) == {"path": path, "wrong": [], "custom": expected}


@pytest.mark.parametrize("path", ["portable", "avx2+aes-ni", "avx512+gfni+vaes"])
def test_other_paths_give_the_same_bytes(path):
    if path == str(PATH):
        pytest.skip("the tests above have run these cases on this path, which is the CPU's own")
    check_path(path, answers.AWKWARD, answers.reference_answers())


@cache
def many_cases():
    cases = answers.AWKWARD + [answers.random_sizes(seed) for seed in range(80)]
    return cases, [answers.answers(sizes, "reference") for sizes in cases]


@pytest.mark.full
@pytest.mark.parametrize("path", ["portable", *X86_PATHS])
def test_every_path_gives_the_same_bytes_for_many_sizes(path):
    check_path(path, *many_cases())


@pytest.mark.full
def test_the_emulated_avx512_path_solves_wipes_and_traces(request):
    names = "kernels/test_elimination.py", "kernels/test_secrets.py", "keys/test_arrays.py"
    files = [request.config.rootpath / "tests" / name for name in names]
    assert " passed" in run_python(EMULATOR, "avx512+gfni+vaes", "pytest", "-q", *files)


@pytest.mark.full
def test_this_cpus_path_gives_the_same_bytes_for_many_sizes():
    cases, expected = many_cases()
    assert [answers.answers(sizes, "numba") for sizes in cases] == expected


@pytest.mark.full
@pytest.mark.parametrize("name", mayo.Params.names())
def test_named_sets_give_the_references_expanded_keys_and_signatures(name):
    p = mayo.Params.named(name)
    sizes = {x: getattr(p, x) for x in ("n", "m", "o", "k", "revision", "level")}
    assert answers.answers(sizes, "numba") == answers.answers(sizes, "reference")


@pytest.mark.full
@pytest.mark.parametrize(
    "sizes",
    [
        {"n": 512, "m": 24, "o": 5, "k": 5, "revision": "r1"},
        {"n": 52, "m": 512, "o": 17, "k": 32, "revision": "r1"},
        {"n": 300, "m": 30, "o": 290, "k": 2, "revision": "r3"},
    ],
)
def test_the_largest_sizes_give_the_references_bytes(sizes):
    assert answers.answers(sizes, "numba") == answers.answers(sizes, "reference")
