"""galois's finite fields, made without starting numba's thread pool.

On Linux that pool is GNU OpenMP's, and a forked child of a process that has started it is killed
when it uses it. Starting it also settles numba's threading layer, which is the user's choice.
"""

import os
import threading
from functools import cache

import galois

_lock = threading.Lock()  # or two threads could each make a class for one field
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


@cache
def finite_field(order: int) -> type[galois.FieldArray]:
    """Return ``galois.GF(order)``: the very class that the user gets, in the mode that it had."""
    (characteristic,), _ = galois.factors(order)
    with _lock:
        _make_prime_field(characteristic)
    return galois.GF(order)


def _make_prime_field(prime: int) -> None:
    """Make GF(prime) in pure Python: galois checks a new one with a parallel function."""
    modes = {field: field.ufunc_mode for field in galois.FieldArray.__subclasses__()}
    field = galois.GF(prime, compile="python-calculate")
    field.compile(modes.get(field, "auto"))
