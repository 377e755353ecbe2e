"""The reference's functions, each against its definition in plain integers."""

import hashlib
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from meds.cases import TOY

import mayo
from mayo import meds
from mayo.meds import reference

SMALL = meds.Params(q=7, n=4, s=3, t=11, w=3)
seeds = st.binary(min_size=32, max_size=32)


def shake(data, length):
    return hashlib.shake_256(data).digest(length)


def elements(p, seed, count):
    words = np.frombuffer(shake(seed, 8 * count + 200), "<u2") & 2**p.element_bits - 1
    return words[words < p.q][:count].astype(int)


def singular(M):
    return round(np.linalg.det(np.array(M, dtype=float))) % SMALL.q == 0


@st.composite
def challenges(draw):
    t = draw(st.integers(2, 70))
    positions = draw(st.sets(st.integers(0, t - 1), min_size=1))
    return meds.Params(q=7, n=3, s=2, t=t, w=len(positions)), [i in positions for i in range(t)]


@given(seeds)
def test_pi_is_the_product_with_a_kronecker_matrix(seed):
    A, B = elements(SMALL, seed, 32).reshape(2, 4, 4)
    G, F = reference.expand_syst_mat(SMALL, seed), reference.field(SMALL)
    assert np.array_equal(reference.pi(F(A), F(B), G), np.array(G, int) @ np.kron(A.T, B) % 7)


@given(seeds)
def test_sf_exists_just_if_the_left_block_is_invertible_and_keeps_the_row_space(seed):
    G = elements(SMALL, seed, 64).reshape(4, 16)
    result = reference.systematic_form(reference.field(SMALL)(G))
    assert (result is None) == singular(G[:, :4])
    assert result is None or np.array_equal(G[:, :4] @ np.array(result, int) % 7, G)


@given(seeds)
def test_the_matrices_come_row_by_row_from_one_stream(seed):
    stream = elements(SMALL, seed, 320)
    expected = np.hstack([np.eye(4), stream[:48].reshape(4, 12)])
    assert np.array_equal(reference.expand_syst_mat(SMALL, seed), expected)
    first = next(M for M in stream.reshape(-1, 4, 4) if not singular(M))
    assert np.array_equal(reference.expand_inv_mat(SMALL, seed), first)


@given(st.lists(st.integers(0, TOY.q - 1), min_size=1, max_size=30))
def test_compress_writes_one_little_endian_integer(entries):
    number = sum(e << 13 * j for j, e in enumerate(entries))
    packed = number.to_bytes(-(-13 * len(entries) // 8), "little")
    assert reference.compress(TOY, reference.field(TOY)(entries)) == packed
    assert reference.decompress(TOY, packed, 1, len(entries)).tolist() == [entries]


@pytest.mark.parametrize(("data", "cause"), [(b"\xff\x1f", "not below q"), (b"\0\x20", "padding")])
def test_decompress_is_strict(data, cause):
    with pytest.raises(mayo.InvalidValue, match=cause):
        reference.decompress(TOY, data, 1, 1)


def test_the_tree_hashes_each_node_with_the_salt_and_its_address():
    salt, nodes = bytes(range(32)), [bytes(16)]
    for address in range(15):
        children = shake(salt + nodes[address] + address.to_bytes(4, "little"), 32)
        nodes += children[:16], children[16:]
    assert reference.seed_tree(SMALL, nodes[0], salt) == nodes[15:26]
    h = [int(i in (2, 3, 7)) for i in range(11)]
    path = b"".join(nodes[address] for address in (7, 9, 21, 2))
    assert reference.seed_tree_to_path(SMALL, h, nodes[0], salt) == path.ljust(7 * 16, b"\0")


@given(challenges(), seeds)
def test_a_path_fits_its_slots_and_gives_just_the_unchallenged_leaves(challenge, salt):
    (p, h), root = challenge, salt[:16]
    leaves, path = reference.seed_tree(p, root, salt), reference.seed_tree_to_path(p, h, root, salt)
    assert len(path) == p.path_bytes
    expected = [None if h_i else leaf for h_i, leaf in zip(h, leaves, strict=True)]
    assert reference.path_to_seed_tree(p, h, path, salt) == expected


@pytest.mark.parametrize("name", meds.Params.names())
def test_parse_hash_gives_weight_w_and_every_value_below_s(name):
    p, rng = meds.Params.named(name), random.Random(0)
    samples = [reference.parse_hash(p, rng.randbytes(p.digest_bytes)) for _ in range(10)]
    assert {(len(h), np.count_nonzero(h)) for h in samples} == {(p.t, p.w)}
    assert set(np.ravel(samples)) == set(range(p.s))


def test_the_secret_matrices_take_each_public_code_back_to_the_first():
    pk, sk = reference.key_gen(TOY, bytes(32))
    (G0, *codes), esk = reference.expand_pk(TOY, pk).G, reference.expand_sk(TOY, sk)
    for G, A_inv, B_inv in zip(codes, esk.A_inv, esk.B_inv, strict=True):
        assert np.array_equal(reference.systematic_form(reference.pi(A_inv, B_inv, G)), G0)
