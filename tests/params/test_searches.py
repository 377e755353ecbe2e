"""f(z) and the schedules. The pinned values are part of the key format: never change one."""

import hashlib
from itertools import combinations, permutations

import galois
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mayo import InvalidParameters, Params
from mayo.params import find_schedule, official, polynomials
from mayo.params.found import FOUND_SCHEDULES
from mayo.params.minors import first_singular
from mayo.params.modulus import checked_f_tail, find_f_tail
from mayo.params.schedules import checked_schedule, round_3_schedule, standard_schedule
from mayo.reference import GF16

PINNED_TAILS = {
    8: (14, 0, 13, 14),
    28: (1, 1, 8, 6, 11),
    62: (3, 14, 15, 5),
    66: (7, 3, 5, 8),
    67: (7, 14, 11, 12),
    72: (5, 0, 5, 10),
    99: (5, 3, 15, 2),
    130: (15, 6, 7, 2, 2),
    132: (12, 12, 1, 6),
    160: (13, 3, 1, 12),
}


def digest(values):
    return hashlib.sha256(repr(values).encode()).hexdigest()


def poly(m, tail):
    return galois.Poly.Degrees([m], field=GF16) + galois.Poly(GF16(list(tail)), order="asc")


def determinant(Z, rows, columns):
    """Leibniz's formula, which has no signs in characteristic 2."""
    degrees = set()
    for order in permutations(columns):
        degrees ^= {sum(Z[i][j] for i, j in zip(rows, order, strict=True))}
    if not degrees:
        return galois.Poly(GF16([0]))
    return galois.Poly.Degrees(sorted(degrees), field=GF16)


def submatrices(k):
    for size in range(1, k + 1):
        for rows in combinations(range(k), size):
            for columns in combinations(range(k), size):
                yield rows, columns


@st.composite
def labellings(draw, k):
    Z = np.zeros((k, k), dtype=int)
    Z[np.triu_indices(k)] = draw(st.permutations(range(k * (k + 1) // 2)))
    return tuple(map(tuple, np.maximum(Z, Z.T).tolist()))


@pytest.mark.parametrize(("m", "tail"), PINNED_TAILS.items())
def test_f_is_pinned(m, tail):
    assert Params(n=200, m=m, o=80, k=3, revision="r2", strict=False).f_tail == tail


def test_f_is_pinned_for_every_m_up_to_160():
    tails = [find_f_tail(m, standard_schedule(2)) for m in range(2, 161)]
    assert digest(tails) == "9a130228717994509a5ce25638dc80e73f258feb796c9afdb6ee697b5b37da74"


@pytest.mark.parametrize(
    "m", [8, 28, *(pytest.param(m, marks=pytest.mark.full) for m in PINNED_TAILS if m > 28)]
)
def test_galois_finds_the_pinned_f_irreducible(m):
    assert poly(m, PINNED_TAILS[m]).is_irreducible()


def test_the_search_is_the_documented_one():
    candidates = (hashlib.shake_256(b"MAYO f(z) 8 %d" % i).digest(4 + i // 32) for i in range(99))
    tails = (tuple(byte % 16 for byte in candidate) for candidate in candidates)
    assert next(tail for tail in tails if poly(8, tail).is_irreducible()) == PINNED_TAILS[8]


@pytest.mark.parametrize("name", official.SETS)
def test_the_official_f_meets_the_conditions_and_is_preferred(name):
    p = Params.named(name)
    checked_f_tail(p.m, p.f_tail, p.schedule)
    assert Params(n=p.n + 1, m=p.m, o=p.o, k=p.k, revision=p.revision).f_tail == p.f_tail


@pytest.mark.parametrize("name", [name for name in Params.names() if name not in official.SETS])
def test_the_stored_f_of_an_arm_set_is_what_the_search_finds(name):
    p = Params.named(name)
    assert p.f_tail == find_f_tail(p.m, p.schedule)


@pytest.mark.parametrize(("m", "count"), [(1, 16), (2, 120), (3, 1360)])
def test_irreducible_polynomials_number_as_gauss_says(m, count):
    assert sum(polynomials.is_irreducible(16**m + tail) for tail in range(16**m)) == count


@given(st.integers(4, 30), st.lists(st.integers(0, 15), min_size=1, max_size=30), st.binary())
def test_reduction_agrees_with_galois(m, tail, data):
    digits = "0" + data.hex()
    remainder = galois.Poly(GF16([int(digit, 16) for digit in digits])) % poly(m, tail[:m])
    assert polynomials.reducer(polynomials.monic(m, tail[:m]))(int(digits, 16)) == int(remainder)


# Over GF(2) these have small degree, so they do divide minors that are not zero.
SMALL_MODULI = st.sampled_from([(1, (1,)), (1, (2,)), (2, (8, 1)), (3, (1, 1))])


@given(labellings(4), SMALL_MODULI)
def test_singular_submatrices_are_those_of_leibniz(Z, modulus):
    f = poly(*modulus)
    assert f.is_irreducible()
    singular = [s for s in submatrices(4) if determinant(Z, *s) % f == 0]
    found = first_singular(Z, int(f))
    assert found in singular if singular else found is None
    whole = (tuple(range(4)),) * 2
    assert polynomials.divides_determinant(int(f), Z) == (whole in singular)


@pytest.mark.parametrize("k", [1, 2, 3, 4, 5])
def test_a_found_schedule_has_no_zero_minor(k):
    Z = find_schedule(k, seed=7)
    checked_schedule(k, Z)
    assert all(determinant(Z, *s) != 0 for s in submatrices(k))


def test_the_seed_chooses_the_schedule():
    assert find_schedule(6, seed=1) != find_schedule(6, seed=2)
    assert Params(n=40, m=22, o=4, k=6, revision="r3").schedule == find_schedule(6)


def test_default_schedules_are_pinned():
    schedules = [round_3_schedule(k) for k in range(1, 15)]
    assert digest(schedules) == "e3ed0f617b9b1037c0317dba7e845c31bb14e11539312a6103fcc171ff4ed094"


@pytest.mark.parametrize("level", [1, 2, 3, 5])
def test_round_3_has_no_singular_submatrix(level):
    assert Params.named(f"mayo{level}-r3").singular_submatrix() is None


def test_the_standard_schedule_has_a_singular_submatrix():
    p = Params.named("mayo1-r2")
    assert determinant(p.schedule, *p.singular_submatrix()) == 0


@pytest.mark.full
@pytest.mark.parametrize("k", [13, 14])
def test_the_stored_schedules_are_what_the_search_finds(k):
    assert find_schedule(k) == FOUND_SCHEDULES[k]


def test_the_search_and_the_check_say_where_they_stop():
    with pytest.raises(InvalidParameters, match="1 to 14"):
        find_schedule(15)
    with pytest.raises(InvalidParameters, match="up to k = 14"):
        Params.named("arm3-old").singular_submatrix()
