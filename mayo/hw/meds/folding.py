"""How often a value must be folded before one subtraction reduces it modulo q = 2^b - c."""

from collections.abc import Callable, Iterable


def fold(q: int, bound: int) -> int:
    """Return the most that low + c high can be, if low + 2^b high is at most ``bound``."""
    b = q.bit_length()
    return min(bound, (1 << b) - 1 + ((1 << b) - q) * (bound >> b))


def can_fold(q: int) -> bool:
    """Return whether folding ever brings a value below 2 q."""
    return 3 * q >= 2 << q.bit_length()


def fold_bounds(primes: Iterable[int], largest: Callable[[int], int]) -> list[dict[int, int]]:
    """Return the most that a value can be for each prime: at first, and after every fold.

    ``largest`` gives the first for a prime. There are as many folds as any of the primes needs.
    """
    bounds = [{q: largest(q) for q in primes}]
    while any(bound >= 2 * q for q, bound in bounds[-1].items()):
        bounds.append({q: fold(q, bound) for q, bound in bounds[-1].items()})
    return bounds
