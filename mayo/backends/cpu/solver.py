"""SampleSolution, by the faster of two methods that this CPU and this set allow."""

from mayo.backends.cpu.elimination import eliminate, substitute
from mayo.backends.cpu.pivoting import MOST_EQUATIONS, solve_by_columns
from mayo.backends.cpu.workspace import Fields
from mayo.primitives.cpu import PATH
from mayo.primitives.jit import inlined


@inlined
def _solve_by_equations(w: Fields) -> bool:
    full_rank = eliminate(w)
    substitute(w)  # whatever the rank, so that only the caller branches on it
    return full_rank


@inlined
def _solve_by_either(w: Fields) -> bool:
    return solve_by_columns(w) if w.m <= MOST_EQUATIONS else _solve_by_equations(w)


solve = _solve_by_either if PATH.name == "avx512" else _solve_by_equations
"""Turn r in ``w.x`` into the solution of ``w.system``. Return False if A's rank is below m."""
