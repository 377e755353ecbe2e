"""Between an m-vector's bytes and its elements. For one set, both encodings are only wiring."""

from amaranth import Cat, Const, Value

from mayo.hw.mayo.circuit.sets import chosen_by_set
from mayo.hw.mayo.config import Config
from mayo.params import Params


def decode(config: Config, number: Value, packed: Value) -> Value:
    """Return the elements of the m-vector whose bytes begin ``packed``, for the set of this number.

    Those beyond that set's m mean nothing.
    """
    if config.params.encoding == "nibble":
        return packed[: 4 * config.params.m]

    def from_planes(m: int) -> Value:
        return Cat(packed[plane * m + j] for j in range(m) for plane in range(4))

    return chosen_by_set(number, [p.m for p in config.sets], from_planes)


def encode(p: Params, vector: Value) -> Value:
    """Return the bytes of the m-vector whose elements begin ``vector``."""
    if p.encoding == "nibble":
        return Cat(vector[: 4 * p.m], Const(0, 4 * (p.m % 2)))
    return Cat(vector[4 * j + plane] for plane in range(4) for j in range(p.m))
