"""What verification rejects, and the one change that it lets pass."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from meds.cases import AWKWARD, BACKENDS, TOY, accepts, key_of, seeded

import mayo
from mayo import kat, meds
from mayo.meds import reference

MESSAGE = b"message"
SMALL = AWKWARD[1]  # q = 7 in 3 bits, with padding after each matrix


def signed(p, backend):
    key = key_of(p, backend)
    return key.public_key(), key.sign(MESSAGE, rng=seeded(1))


def changed(data, mask):
    return (int.from_bytes(data, "little") ^ mask).to_bytes(len(data), "little")


def first_zero_entry(data):
    number = int.from_bytes(data, "little")
    return next(bit for bit in range(0, 8 * len(data), 3) if not number >> bit & 7)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_wrong_length_is_rejected_by_name(backend):
    public, signature = signed(TOY, backend)
    for wrong in b"", signature[:-1], signature + b"\0", signature + MESSAGE:
        with pytest.raises(mayo.InvalidSignature, match=f"2132 bytes long, not {len(wrong)}"):
            public.verify(wrong, MESSAGE)


@pytest.mark.parametrize("backend", BACKENDS)
def test_another_encoding_of_the_same_response_is_rejected(backend):
    public, signature = signed(SMALL, backend)
    assert accepts(public, signature, MESSAGE)
    bit = first_zero_entry(signature)
    assert bit < 3 * SMALL.n**2
    assert not accepts(public, changed(signature, 7 << bit), MESSAGE)  # q in the place of 0
    for matrix in range(2 * SMALL.w):
        for bit in range(3 * SMALL.n**2, 8 * SMALL.matrix_bytes):
            mask = 1 << 8 * SMALL.matrix_bytes * matrix + bit
            assert not accepts(public, changed(signature, mask), MESSAGE)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("threads", [1, 2])
def test_a_singular_response_is_rejected_though_the_digest_fits(backend, threads):
    """With w = t and s = 2, the challenge is known, so any responses can be given their digest."""
    p = meds.Params(q=8191, n=4, s=2, t=2, w=2)
    public, F = key_of(p, backend).public_key(), reference.field(p)
    G = reference.expand_pk(p, public.to_bytes()).G[1]

    def forged(mu):
        nu = F.Identity(4)
        code = reference.systematic_form(reference.pi(mu, nu, G))
        (d,) = reference.xof(2 * reference.compress(p, code[:, 4:]) + MESSAGE, p.digest_bytes)
        return 2 * (reference.compress(p, mu) + reference.compress(p, nu)) + d + bytes(32)

    public.verify(forged(F.Identity(4)), MESSAGE, threads=threads)
    with pytest.raises(mayo.InvalidSignature):
        public.verify(forged(F(np.diag([1, 1, 1, 0]))), MESSAGE, threads=threads)


@pytest.mark.parametrize("backend", BACKENDS)
def test_unused_slots_of_the_path_are_ignored_and_used_ones_are_not(backend):
    public, signature = signed(TOY, backend)
    start = 2 * TOY.w * TOY.matrix_bytes
    slots = range(start, start + TOY.path_bytes, 16)
    unused = [not any(signature[at : at + 16]) for at in slots]
    assert set(unused) == {True, False}
    assert [accepts(public, changed(signature, 1 << 8 * at), MESSAGE) for at in slots] == unused


@given(st.integers(0, 8 * SMALL.signature_bytes - 1))
def test_the_back_ends_give_one_verdict_on_a_flipped_bit(bit):
    signature = changed(signed(SMALL, "numba")[1], 1 << bit)
    verdicts = {accepts(key_of(SMALL, x).public_key(), signature, MESSAGE) for x in BACKENDS}
    in_path = 0 <= bit // 8 - 2 * SMALL.w * SMALL.matrix_bytes < SMALL.path_bytes
    assert verdicts == {False} or (in_path and verdicts == {True})


@given(st.integers(0, 2**32), st.sampled_from(meds.Params.names()))
def test_random_bytes_are_no_signature(seed, name):
    p = meds.Params.named(name)
    assert not accepts(key_of(p).public_key(), seeded(seed)(p.signature_bytes), MESSAGE)


@pytest.mark.parametrize(("kind", "start"), [(meds.PublicKey, 32), (meds.PrivateKey, 64)])
def test_another_encoding_of_a_key_is_refused(kind, start):
    key = key_of(SMALL)
    data = (key if kind is meds.PrivateKey else key.public_key()).to_bytes()
    with pytest.raises(mayo.InvalidValue, match="matrix 1 has an entry that is not below q = 7"):
        kind.from_bytes(SMALL, changed(data, 7 << 8 * start + first_zero_entry(data[start:])))
    with pytest.raises(mayo.InvalidValue, match="padding"):
        kind.from_bytes(SMALL, changed(data, 1 << 8 * len(data) - 1))


@given(st.sampled_from(["meds9923", "meds134180", "meds-toy"]), st.integers(0, 99), st.data())
def test_a_key_is_refused_just_if_an_entry_reaches_q(name, index, data):
    p = meds.Params.named(name)
    entry = data.draw(st.integers(p.q - 2, 2**p.element_bits - 1))
    key = bytes(32) + (entry << index * p.element_bits).to_bytes(p.public_key_bytes - 32, "little")
    if entry < p.q:
        assert meds.PublicKey.from_bytes(p, key).to_bytes() == key
    else:
        with pytest.raises(mayo.InvalidValue, match="not below q"):
            meds.PublicKey.from_bytes(p, key)


def test_the_reference_gives_the_verdicts_and_signatures_of_the_edge_vectors():
    document = kat.edge_vectors(TOY)
    for x in document["cases"]:
        pk, signature, message = (
            bytes.fromhex(x[name]) for name in ("public_key", "signature", "message")
        )
        try:
            valid = reference.verify(TOY, reference.expand_pk(TOY, pk), signature, message)
        except mayo.InvalidValue:
            valid = False
        assert valid == x["valid"] == ("randomizer" in x or "unused slot" in x["name"]), x["name"]
        if "randomizer" in x:
            sk = bytes.fromhex(x.get("secret_key", document["secret_key"]))
            esk, randomness = reference.expand_sk(TOY, sk), bytes.fromhex(x["randomizer"])
            assert reference.sign(TOY, esk, message, randomness) == signature
        if "key_seed" in x:
            assert reference.key_gen(TOY, bytes.fromhex(x["key_seed"])) == (pk, sk)
    assert len(document["cases"]) > 30
