"""The solver on systems that signing would almost never meet."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mayo
from mayo import reference
from mayo.backends.cpu import probes
from mayo.backends.cpu.backend import NumbaBackend

SETS = [
    mayo.Params(n=12, m=6, o=4, k=3, revision="r2"),
    mayo.Params(n=30, m=70, o=14, k=6, revision="r2"),
    # The solver by columns ends its second and third blocks here, and gives way after that.
    *(mayo.Params(n=40, m=m, o=20, k=-(-m // 20), revision="r2") for m in (128, 192, 194)),
]


def packed(columns):
    return (columns[0::2] | columns[1::2] << 4).tobytes()


def solve(p, A, y, r, leaky):
    x = bytearray(packed(r))
    if not NumbaBackend(p).run(probes.solve_alone, packed(A.T) + y.tobytes(), x, leaky):
        return None
    return [nibble for byte in x for nibble in (byte & 15, byte >> 4)]


@pytest.mark.parametrize("leaky", [0, 1])
@settings(max_examples=60)
@given(st.sampled_from(SETS), st.integers(0, 2**32), st.sampled_from([0.1, 0.3, 1]), st.booleans())
def test_sparse_and_dependent_columns_give_the_references_solution(leaky, p, seed, density, flaw):
    rng, columns = np.random.default_rng(seed), p.k * p.o
    A = rng.integers(0, 16, (p.m, columns), np.uint8) * (rng.random((p.m, columns)) < density)
    for _ in range(rng.integers(0, columns - p.m + 1)):
        A[:, rng.integers(columns)] = A[:, rng.integers(columns)]
    y, r = rng.integers(0, 16, p.m, np.uint8), rng.integers(0, 16, columns, np.uint8)
    if flaw and seed % 2:  # rank below m, though there may be solutions
        A[0], y[0] = A[-1], y[-1]
    x = reference.sample_solution(*map(reference.GF16, (A, y, r)))
    assert solve(p, A, y, r, leaky) == (None if x is None else x.tolist())


def test_a_pivot_is_found_however_far_right_it_lies():
    p = SETS[1]
    y, r = np.arange(p.m, dtype=np.uint8) % 16, np.zeros(p.k * p.o, np.uint8)
    A = np.eye(p.m, p.k * p.o, dtype=np.uint8)[:, ::-1]
    assert solve(p, A, y, r, 0) == [0] * (p.k * p.o - p.m) + y[::-1].tolist()
