"""The ARM paper's algorithms in Python, judged by galois and the reference."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mayo
from mayo import reference
from mayo.armv7m import algorithms as alg
from mayo.reference import GF16

seeds = st.integers(0, 2**32)
lengths = st.sampled_from([1, 7, 8, 9, 31, 32, 33, 64, 67])


def draw(seed, *shapes):
    rng = np.random.default_rng(seed)
    return [GF16(rng.integers(0, 16, shape)) for shape in shapes]


def quadratic(P, x):
    return (P @ x) @ x


@pytest.mark.parametrize("index", range(32))
def test_bitslicing_interleaves_the_four_words(index):
    vector = [0] * 32
    vector[index] = 0b1011
    bit = 1 << 4 * (index % 8) + index // 8
    assert alg.bitslice(vector) == [(bit, bit, 0, bit)]


@given(seeds, lengths)
def test_unbitslicing_undoes_bitslicing(seed, length):
    [vector] = draw(seed, length)
    assert alg.unbitslice(alg.bitslice(vector), length) == vector.tolist()


@pytest.mark.parametrize("b", range(16))
def test_multiplication_is_right_for_every_product(b):
    [c] = draw(b, 48)
    a = GF16(np.arange(48) % 16)
    result = alg.multiply_accumulate(alg.bitslice(c), alg.bitslice(a), b)
    assert alg.unbitslice(result, 48) == (c + a * GF16(b)).tolist()


def test_inversion_matches_the_field():
    assert [alg.invert(a) for a in range(16)] == [0, *(GF16.Range(1, 16) ** -1).tolist()]


@given(seeds, lengths, st.integers(1, 5), st.integers(1, 4))
def test_batched_product_matches_the_field(seed, m, rows, columns):
    x, M = draw(seed, rows, (m, rows, columns))
    counts = alg.Counts()
    assert alg.vector_matrix(x, M, counts=counts) == (x @ M).tolist()
    assert counts.multiplications == counts.bitslicings == rows * columns
    assert counts.block_multiplications == rows * columns * ((m + 31) // 32)


@given(seeds, lengths, st.integers(1, 7))
def test_all_four_evaluations_match_the_field(seed, m, n):
    full, x, y = draw(seed, (m, n, n), n, n)
    P = GF16(np.triu(full))
    assert alg.eval_const(P, x) == alg.eval_leak(P, x) == quadratic(P, x).tolist()
    polar = quadratic(P, x + y) - quadratic(P, x) - quadratic(P, y)
    assert alg.eval_polar_const(P, x, y) == alg.eval_polar_leak(P, x, y) == polar.tolist()


def test_the_algorithms_solve_and_evaluate_a_real_signature():
    p = mayo.Params(n=14, m=10, o=4, k=3, revision="r2")
    public_key, secret_key = reference.compact_key_gen(p, bytes(24))
    esk, P = reference.expand_sk(p, secret_key), reference.expand_pk(p, public_key).P
    trace = reference.trace_sign(p, esk, b"message", bytes(24))
    attempt = trace.attempts[-1]
    X = GF16(alg.solve_square(attempt.A, attempt.y)).reshape(p.k, p.o)
    s = np.concatenate([attempt.V + X @ esk.O.T, X], axis=1)
    t, E = GF16.Zeros(p.m), reference.emulsifier(p)
    for i in range(p.k):
        for j in range(i, p.k):
            u = alg.eval_const(P, s[i]) if i == j else alg.eval_polar_leak(P, s[i], s[j])
            t += np.linalg.matrix_power(E, p.schedule[i][j]) @ GF16(u)
    assert np.array_equal(t, trace.t)


@given(seeds, st.sampled_from([1, 2, 3, 5, 8, 33]), st.booleans())
def test_elimination_fails_exactly_on_singular_systems(seed, m, sparse):
    A, y, keep = draw(seed, (m, m), m, (m, m))
    if sparse:  # so that pivots are often zero
        A[np.asarray(keep) < 9] = 0
    counts = alg.Counts()
    x = alg.eliminate(A, y, counts=counts)
    if np.linalg.matrix_rank(A) < m:
        assert x is None
    else:
        assert np.array_equal(A @ GF16(x), y)
    assert counts.bitslicings + counts.unbitslicings == m * (m + 1)  # the paper's formula
    assert counts.multiplications == m * m


def test_the_square_subsystem_fails_about_once_in_sixteen():
    systems = np.random.default_rng(1).integers(0, 16, (3000, 4, 8))
    failures = sum(alg.solve_square(system[:, :7], system[:, 7]) is None for system in systems)
    assert 160 < failures < 240  # 3000 (1 - 15/16 * 255/256 * ...) = 199, give or take 14


def test_only_the_variable_time_steps_depend_on_the_input():
    n, P = 6, np.triu(np.ones((40, 6, 6), int))

    def count(evaluate, *vectors):
        counts = alg.Counts()
        evaluate(P, *vectors, counts=counts)
        return counts

    dense, sparse = [3] * n, [0] * (n - 1) + [3]
    assert count(alg.eval_const, dense) == count(alg.eval_const, sparse)
    assert count(alg.eval_const, dense).multiplications == n * (n + 1) // 2 + n
    assert count(alg.eval_polar_const, dense, sparse).multiplications == n * (n + 1) + 2 * n
    assert (count(alg.eval_leak, dense).lookups, count(alg.eval_leak, sparse).lookups) == (21, 1)
    assert count(alg.eval_polar_leak, dense, sparse).multiplications == 14


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (alg.bitslice, ([1, 16],), "0 to 15, not 16"),
        (alg.bitslice, ([1.0],), "not float64"),
        (alg.bitslice, ([],), "empty"),
        (alg.unbitslice, ([(0, 0, 0, 0)], 33), "up to 32 elements"),
        (alg.invert, (-1,), "not -1"),
        (alg.multiply_accumulate, ([], [(0, 0, 0, 0)], 1), "as many blocks"),
        (alg.vector_matrix, ([1, 2], [[[1], [2], [3]]]), r"x must have shape \(3\)"),
        (alg.eliminate, ([[1, 2], [3]], [1, 2]), "rows differ"),
        (alg.solve_square, ([[1], [2]], [1, 2]), "at least as many columns"),
        (alg.eval_const, ([[[1, 0], [1, 1]]], [1, 1]), "upper triangular"),
        (alg.eval_polar_leak, ([[[1]]], [1], [1, 2]), "y must have shape"),
    ],
)
def test_bad_input_is_named(function, arguments, cause):
    with pytest.raises(mayo.InvalidValue, match=cause):
        function(*arguments)
