"""The whole core under Verilator, against the reference and the MEDS team's known answers."""

import hashlib
from itertools import count
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mayo import InvalidValue, hw, meds
from mayo.hw.host import BoundCore
from mayo.kat import Drbg
from mayo.meds import reference

MESSAGE = b"a message"
seeds = st.binary(min_size=32, max_size=32)


class Signed(NamedTuple):
    pk: bytes
    sk: bytes
    randomness: bytes
    trace: reference.Trace


def signed(p, seed=bytes(32), randomness=bytes(32), message=MESSAGE):
    pk, sk = reference.key_gen(p, seed)
    trace = reference.trace_sign(p, reference.expand_sk(p, sk), message, randomness)
    return Signed(pk, sk, randomness, trace)


def agrees(core, p, case, message=MESSAGE):
    """Sign and verify as the reference did, and return both runs."""
    signing = core.sign(p, case.sk, message, case.randomness)
    verifying = core.verify(p, case.pk, case.trace.signature, message)
    assert signing.output == case.trace.signature
    assert verifying.output is True
    retries = [x.retries for x in case.trace.rounds]
    assert signing.restarts == sum(retries)
    assert verifying.restarts == sum(x for x, h in zip(retries, case.trace.h, strict=True) if not h)
    return signing, verifying


def patched(data, offset, replacement):
    return data[:offset] + replacement + data[offset + len(replacement) :]


def with_bits(data, bits):
    return (int.from_bytes(data, "little") | bits).to_bytes(len(data), "little")


@pytest.fixture(scope="module")
def example(odd):
    return signed(odd)


@settings(max_examples=40)
@given(seed=seeds, randomness=seeds, message=st.binary(max_size=300))
def test_a_tiny_field_signs_as_the_reference_through_all_its_retries(
    core, tiny, seed, randomness, message
):
    agrees(core, tiny, signed(tiny, seed, randomness, message), message)


def test_restarts_work_in_every_round_and_twice_in_one(core, tiny):
    missing = {*((i, 1) for i in range(tiny.t)), "twice"}
    for number in count():
        case = signed(tiny, randomness=number.to_bytes(32, "little"))
        events = {
            (i, 1) if x.retries == 1 else "twice"
            for i, x in enumerate(case.trace.rounds)
            if x.retries
        }
        if events & missing:
            agrees(core, tiny, case)
        if not (missing := missing - events):
            break


def test_messages_of_every_length_around_a_word_and_a_block(core, tiny):
    to_block = -tiny.t * tiny.commitment_bytes % 136
    for length in (*range(10), to_block - 1, to_block, to_block + 1, to_block + 136, 5000):
        message = hashlib.shake_256(b"message").digest(length)
        agrees(core, tiny, signed(tiny, message=message), message)


def test_odd_lengths_and_two_byte_positions(core, odd, example):
    agrees(core, odd, example)


# The first 8 bytes of SHA-256(pk, sk, signature), from the MEDS team's reference v1.1.
@pytest.mark.parametrize(
    ("number", "digest", "restarts"),
    [
        pytest.param(77, "ad82e4ffbe775785", (1, 1), id="SF fails, h = 0"),
        pytest.param(280, "ea61ca4dff007df9", (1, 0), id="SF fails, h > 0"),
        pytest.param(1164, "566a40f260de6db1", (0, 0), id="A redrawn"),
        pytest.param(488, "7ecb4ad4d458bff0", (0, 0), id="B redrawn"),
        pytest.param(1715, "61bb16caa160cbfb", (0, 0), id="T redrawn"),
        pytest.param(129, "3e41cc80a9640550", (0, 0), id="P1 singular"),
        pytest.param(1351, "12fd39bb1d4823c7", (0, 0), id="P1's block singular"),
        pytest.param(3198, "4c519c037c8e9a57", (0, 0), id="a = 0"),
        pytest.param(7728, "f44e184de7767651", (0, 0), id="A singular"),
        pytest.param(7084, "3aade3ec4f9fa6bb", (0, 0), id="C singular"),
        pytest.param(3098, "e4eddcef4d3a16ee", (0, 0), id="the key's SF fails"),
    ],
)
def test_the_toy_set_has_the_known_answers_of_the_rare_paths(core, toy, number, digest, restarts):
    rng = Drbg(number.to_bytes(48, "little"))
    pk, sk = reference.key_gen(toy, rng(32))
    signing = core.sign(toy, sk, b"", rng(32))
    assert hashlib.sha256(pk + sk + signing.output).hexdigest()[:16] == digest
    verifying = core.verify(toy, pk, signing.output, b"")
    assert verifying.output is True
    assert (signing.restarts, verifying.restarts) == restarts


@settings(max_examples=60)
@given(data=st.data())
def test_any_flipped_bit_gets_the_verdict_of_the_reference(core, tiny, data):
    case = signed(tiny, randomness=bytes([data.draw(st.integers(0, 3))]) * 32)
    signature = bytearray(case.trace.signature)
    signature[data.draw(st.integers(0, len(signature) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    expected = reference.verify(tiny, reference.expand_pk(tiny, case.pk), signature, MESSAGE)
    assert core.verify(tiny, case.pk, signature, MESSAGE).output is expected


def test_each_word_of_the_digest_is_compared(core, tiny):
    """A change that keeps the challenge leaves every commitment as it was."""
    p, case = tiny, signed(tiny)
    start = p.signature_bytes - p.salt_bytes - p.digest_bytes
    for word in range(0, p.digest_bytes, 8):
        digests = (patched(case.trace.d, word, i.to_bytes(8, "little")) for i in count())
        d = next(x for x in digests if reference.parse_hash(p, x) == case.trace.h)
        signature = patched(case.trace.signature, start, d)
        assert core.verify(p, case.pk, signature, MESSAGE).output is False


def test_another_message_key_or_length_is_rejected(core, odd, example):
    pk, signature = example.pk, example.trace.signature
    assert core.verify(odd, pk, signature, MESSAGE + b"\0").output is False
    other, _ = reference.key_gen(odd, bytes(range(32)))
    assert core.verify(odd, other, signature, MESSAGE).output is False
    for wrong in (b"", signature[:-1], signature + b"\0", signature + bytes(8), signature * 50):
        assert core.verify(odd, pk, wrong, MESSAGE).output is False


def test_an_entry_plus_q_is_rejected_though_it_is_the_same_element(core, tiny):
    case, changed = signed(tiny), 0
    number = int.from_bytes(case.trace.signature, "little")
    for i in range(2 * tiny.w * tiny.n**2):
        if (number >> 4 * i & 15) + tiny.q < 16:
            signature = (number + (tiny.q << 4 * i)).to_bytes(tiny.signature_bytes, "little")
            assert core.verify(tiny, case.pk, signature, MESSAGE).output is False
            changed += 1
    assert changed > 5


def test_set_padding_is_rejected_and_unused_path_slots_are_ignored(core, odd, example):
    p, signature = odd, example.trace.signature
    for matrices, bit in ((1, 1), (2, 7), (2 * p.w, 1)):
        padded = with_bits(signature, 1 << 8 * matrices * p.matrix_bytes - bit)
        assert core.verify(p, example.pk, padded, MESSAGE).output is False
    last_slot = 2 * p.w * p.matrix_bytes + p.path_bytes - p.tree_seed_bytes
    assert signature[last_slot:].startswith(bytes(p.tree_seed_bytes))
    assert core.verify(p, example.pk, patched(signature, last_slot, b"junk"), MESSAGE).output


def forged(p, case, *, singular):
    """A consistent signature with random responses, whose mu may be singular.

    With h fixed in advance the commitments are known, so try messages until the digest gives h.
    """
    GF, trace, G = reference.field(p), case.trace, reference.expand_pk(p, case.pk).G
    commitments, responses, rng = [], b"", np.random.default_rng(1)
    for x, h in zip(trace.rounds, trace.h, strict=True):
        commitment = x.commitment
        while h:
            pair = GF.Random((2, p.n, p.n), seed=rng)
            form = reference.systematic_form(reference.pi(*pair, G[h]))
            if form is not None and reference.is_invertible(pair[0]) != singular:
                commitment = reference.compress(p, form[:, p.k :])
                responses += b"".join(reference.compress(p, M) for M in pair)
                break
        commitments.append(commitment)
    for number in count():
        d = hashlib.shake_256(b"".join(commitments) + b"%d" % number).digest(p.digest_bytes)
        if reference.parse_hash(p, d) == trace.h:
            signature = patched(trace.signature, 0, responses)
            return patched(signature, -p.salt_bytes - p.digest_bytes, d), b"%d" % number
    raise AssertionError


@pytest.mark.parametrize("singular", [False, True])
def test_a_singular_response_is_rejected_even_when_the_digest_agrees(core, tiny, singular):
    case = signed(tiny)
    signature, message = forged(tiny, case, singular=singular)
    assert core.verify(tiny, case.pk, signature, message).output is not singular


def test_a_response_without_a_systematic_form_is_rejected_and_not_retried(core, tiny):
    p, case = tiny, signed(tiny)
    G = reference.expand_pk(p, case.pk).G[next(filter(None, case.trace.h))]
    B = reference.field(p).Identity(p.n)
    candidates = (reference.expand_inv_mat(p, bytes([i]) * 32) for i in range(256))
    A = next(x for x in candidates if reference.systematic_form(reference.pi(x, B, G)) is None)
    signature = patched(
        case.trace.signature, 0, reference.compress(p, A) + reference.compress(p, B)
    )
    run = core.verify(p, case.pk, signature, MESSAGE)
    honest = core.verify(p, case.pk, case.trace.signature, MESSAGE)
    assert run.output is False
    assert run.phases["rounds"] < honest.phases["rounds"]
    assert run.restarts <= honest.restarts


def test_a_malformed_key_is_an_error(core, odd, example):
    p, (pk, sk, randomness, trace) = odd, example
    for bits in (511 << 8 * 64, 1 << 8 * len(sk) - 1):
        with pytest.raises(InvalidValue, match="secret key is malformed"):
            core.sign(p, with_bits(sk, bits), MESSAGE, randomness)
    for bits in (511 << 8 * 32, 1 << 8 * len(pk) - 1):
        with pytest.raises(InvalidValue, match="public key is malformed"):
            core.verify(p, with_bits(pk, bits), trace.signature, MESSAGE)


def test_the_cycles_do_not_depend_on_the_secret_matrices(core, odd, example):
    zeros = example.sk[:64].ljust(len(example.sk), b"\0")
    real, blank = (core.sign(odd, sk, MESSAGE, bytes(32)) for sk in (example.sk, zeros))
    assert real.output != blank.output
    assert real.phases == blank.phases


def test_the_formulas_are_within_two_per_cent(core, toy):
    for operation, run in BoundCore(core, toy).exercise().items():
        assert run.restarts == 0
        assert core.predict(toy, operation) == pytest.approx(run.cycles, rel=0.02)
        assert list(core.predict(toy, operation).phases) == list(run.phases)
        if operation == "sign":
            busy = {stage: cycles / toy.t for stage, cycles in run.stages.items()}
            assert core.predict_stages(toy) == pytest.approx(busy, rel=0.02)


@pytest.mark.full
@pytest.mark.parametrize(
    ("values", "options"),
    [
        (
            (7, 3, 2, 2, 2, 32, 64),
            {"s1": 3, "s2": 1, "s3": 1, "s4": 1, "s_mat": 1, "operations": "sign"},
        ),
        (
            (97, 8, 9, 5, 1, 16, 24),
            {"s1": 1, "s2": 8, "s3": 8, "s4": 8, "s_mat": 8, "operations": "verify"},
        ),
    ],
    ids=["sign", "verify"],
)
def test_extreme_sets_and_widths_on_a_core_with_one_operation(values, options):
    p = meds.Params.named("-".join(["meds-custom", *map(str, values)]))
    core = hw.MedsAccelerator([p], **options)
    for i in range(10):
        runs = BoundCore(core, p).exercise(randomizer=bytes([i]) * 32)
        assert list(runs) == [options["operations"]]


@pytest.mark.full
def test_amaranths_simulator_gives_the_same_cycles(core, tiny):
    case = signed(tiny)
    widths = {name: x for name, x in core.options.items() if name != "operations"}
    slow = hw.MedsAccelerator(core.sets, **widths, simulator="amaranth")
    runs = [x.sign(tiny, case.sk, MESSAGE, case.randomness) for x in (core, slow)]
    assert runs[0] == runs[1]
