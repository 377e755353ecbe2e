"""Whether a key's packed entries are the ones that key generation could have written."""

from functools import lru_cache

from mayo.errors import InvalidValue
from mayo.meds.params import Params


@lru_cache(maxsize=32)
def _ones(entries: int, bits: int) -> int:
    """The integer whose ``entries`` digits of ``bits`` bits are all 1."""
    return ((1 << entries * bits) - 1) // ((1 << bits) - 1)


def require_canonical(p: Params, what: str, data: bytes, entries: int) -> None:
    """Check consecutive packed matrices of so many entries, with no need for a back end."""
    bits, length = p.element_bits, -(-entries * p.element_bits // 8)
    ones = _ones(entries, bits)
    excess, carries = ones * (2**bits - p.q), ones << bits
    for index, start in enumerate(range(0, len(data), length), 1):
        packed = int.from_bytes(data[start : start + length], "little")
        if packed >> entries * bits:
            fault = "padding bits that are not zero"
        elif ((packed + excess) ^ packed ^ excess) & carries:  # only q or more carries over
            fault = f"an entry that is not below q = {p.q}"
        else:
            continue
        raise InvalidValue(f"this is not a {p.name} {what}: its matrix {index} has {fault}")
