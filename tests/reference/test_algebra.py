from functools import reduce

import galois
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mayo import InvalidValue, Params, reference
from mayo.reference import GF16, encoding, matmul
from mayo.reference.algebra import row_reduce

SMALL = [Params(n=15, m=8, o=3, k=3, revision=r) for r in ("r1", "r2", "r3")]
SMALL.append(Params(n=11, m=7, o=2, k=4, revision="r3", strict=False))
sets = st.sampled_from(SMALL)
seeds = st.binary(min_size=24, max_size=24)
numbers = st.integers(0, 2**32)


def keys(p, seed=bytes(24)):
    cpk, csk = reference.compact_key_gen(p, seed)
    return reference.expand_sk(p, csk), reference.expand_pk(p, cpk)


@given(sets, seeds, numbers)
def test_the_public_map_vanishes_on_the_oil_space(p, seed, number):
    esk, epk = keys(p, seed)
    x = GF16.Random(p.o, seed=number)
    oil = np.concatenate([matmul(esk.O, x), x])
    assert not np.any(matmul(oil, epk.P, oil))


@given(sets, numbers)
def test_the_emulsifier_multiplies_by_z(p, number):
    u = GF16.Random(p.m, seed=number)
    z = galois.Poly(GF16([1, 0]))
    f = z**p.m + galois.Poly(GF16(p.f_tail), order="asc")
    product = z * galois.Poly(u, order="asc") % f
    assert galois.Poly(matmul(reference.emulsifier(p), u), order="asc") == product


@given(st.integers(1, 4), st.integers(0, 2), numbers)
def test_sample_solution_solves_exactly_the_systems_of_full_rank(m, spare, number):
    A = GF16(np.random.default_rng(number).choice([0, 0, 1, 7], (m, m + spare)))  # often singular
    y, r = GF16.Random(m, seed=number), GF16.Random(m + spare, seed=number + 1)
    x = reference.sample_solution(A, y, r)
    assert (x is None) == (np.linalg.matrix_rank(A) < m)
    assert x is None or np.array_equal(matmul(A, x), y)


@given(st.integers(1, 6), st.integers(1, 6), st.integers(0, 2), st.floats(0, 1), numbers)
def test_row_reduce_gives_what_galois_gives(rows, columns, further, density, number):
    rng, shape = np.random.default_rng(number), (rows, columns + further)
    M = GF16(rng.integers(0, 16, shape) * (rng.random(shape) < density))
    before, reduced = M.copy(), row_reduce(M, columns)
    assert np.array_equal(reduced, before.row_reduce(ncols=columns))
    assert np.array_equal(M, before)


def test_a_singular_system_is_refused_even_if_it_has_a_solution():
    assert reference.sample_solution(GF16([[1, 2], [1, 2]]), GF16([5, 5]), GF16([0, 0])) is None


def test_the_two_encodings_of_an_m_vector():
    u = GF16([[1, 2, 4, 8, 15, 0, 0, 3]])
    assert encoding.encode_m_vectors(SMALL[1], u).hex() == "21840f30"
    planes = bytes([0b10010001, 0b10010010, 0b00010100, 0b00011000])
    assert encoding.encode_m_vectors(SMALL[0], u) == planes
    assert np.array_equal(encoding.decode_m_vectors(SMALL[0], planes), u)


@given(sets, seeds, st.binary(max_size=300))
def test_a_signature_maps_to_its_target(p, seed, message):
    esk, epk = keys(p, seed)
    run = reference.trace_sign(p, esk, message, seed)
    assert np.array_equal(reference.whipped_map(p, epk.P, run.s, run.lam), run.t)
    assert len(run.signature) == p.signature_bytes
    assert reference.verify(p, epk, run.signature, message)


def test_a_message_may_come_in_pieces():
    p = SMALL[1]
    esk, _ = keys(p)
    whole = reference.sign(p, esk, b"ab" * 100, bytes(24))
    assert reference.sign(p, esk, iter([b"ab"] * 100), bytes(24)) == whole


def test_a_key_of_another_set_is_named():
    esk, epk = keys(SMALL[1])
    with pytest.raises(InvalidValue, match=f"for {SMALL[1].name}, not for {SMALL[2].name}"):
        reference.sign(SMALL[2], esk, b"", bytes(24))
    with pytest.raises(InvalidValue, match="expanded for"):
        reference.verify(SMALL[2], epk, b"", b"")


def test_the_field_has_the_specifications_polynomial():
    assert str(GF16.irreducible_poly) == "x^4 + x + 1"


@pytest.mark.parametrize(
    "shapes",
    [
        [(5,), (5,)],
        [(3, 5), (5,)],
        [(5,), (4, 5, 2)],
        [(2, 700), (700, 3)],
        [(3, 5), (4, 5, 6), (6, 3)],
        [(4, 3, 5), (5,)],
        [(2, 1, 3, 5), (4, 5, 7)],
    ],
)
def test_matmul_gives_what_galois_gives(shapes):
    factors = [GF16.Random(shape, seed=seed) for seed, shape in enumerate(shapes)]
    result = matmul(*factors)
    assert type(result) is GF16
    assert np.array_equal(result, reduce(np.matmul, factors))


@pytest.mark.parametrize(("rows", "inner", "columns"), [(0, 3, 2), (2, 0, 3), (2, 3, 0)])
def test_matmul_takes_empty_matrices(rows, inner, columns):
    result = matmul(GF16.Ones((rows, inner)), GF16.Ones((inner, columns)))
    assert np.array_equal(result, GF16.Zeros((rows, columns)))


@pytest.mark.parametrize("shapes", [[(3, 1), (5, 2)], [(3, 5), (1,)], [(4,), (5,)]])
def test_matmul_refuses_factors_that_do_not_fit(shapes):
    with pytest.raises(InvalidValue, match="cannot multiply"):
        matmul(*map(GF16.Ones, shapes))


def test_matmul_multiplies_every_pair_of_elements():
    products = matmul(GF16.elements[:, None], GF16.elements[None, :])
    assert np.array_equal(products, np.multiply.outer(GF16.elements, GF16.elements))
