"""Signing's intermediate values, copied out for ``mayo.arrays.trace``.

``w.records`` has a word for each value: where the next item's goes, or 0 if nobody wants it. So
the kernel that is traced is the very one that signs.
"""

from mayo.backends.cpu.workspace import RECORD_SLOTS, Fields
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.memory import Rows, copy, load_byte, load_word, store_byte, store_word

_RESTARTS, _V, _A, _Y, _X = range(0, 8 * RECORD_SLOTS, 8)  # in the order of Traces


@kernel
def _write_equation(w: Fields, to: Address, pairs: Rows) -> None:
    """Write k o elements. Each o of them take ``w.o_pairs`` bytes, a stride apart."""
    (source, stride), o = pairs, w.o
    for first in range(to, to + w.k * o, o):
        for here in range(first, first + o, 2):
            pair, source = load_byte(source), source + stride
            store_byte(here, pair & 15)
            if here + 1 < first + o:
                store_byte(here + 1, pair >> 4)


@kernel
def write_system(w: Fields) -> None:
    """Write V, A and y, which a later attempt overwrites."""
    V, A, y = load_word(w.records + _V), load_word(w.records + _A), load_word(w.records + _Y)
    for i in range(w.k if V else 0):
        copy(V + i * w.v, w.elements + 2 * i * w.v_bytes, w.v)
    for i in range(w.m if A else 0):
        _write_equation(w, A + i * w.k * w.o, Rows(w.system + i, w.poly_stride))
    for i in range(w.m if y else 0):
        halves = load_byte(w.system + w.unknown_pairs * w.poly_stride + i)
        store_byte(y + i, (halves ^ halves >> 4) & 15)


@inlined
def _claim(w: Fields, slot: int, length: int) -> Address:
    address = load_word(w.records + slot)
    if address:
        store_word(w.records + slot, address + length)
    return address


@kernel
def finish(w: Fields, restarts: int) -> None:
    """Write x and the restarts, and go on to the next item."""
    count = _claim(w, _RESTARTS, 1)
    if count:
        store_byte(count, restarts)
        _claim(w, _V, w.k * w.v)
        _claim(w, _A, w.m * w.k * w.o)
        _claim(w, _Y, w.m)
        x = _claim(w, _X, w.k * w.o)
        if x:
            _write_equation(w, x, Rows(w.x, 1))
