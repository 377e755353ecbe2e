"""The check that a key's packed matrices are ones that key generation could have written."""

from functools import lru_cache

from mayo.errors import InvalidValue
from mayo.meds.params import Params


@lru_cache(maxsize=32)
def _ones(entries: int, bits: int) -> int:
    """Return the integer whose ``entries`` digits of ``bits`` bits are all 1."""
    return ((1 << entries * bits) - 1) // ((1 << bits) - 1)


def require_canonical(p: Params, kind: str, data: bytes) -> None:
    """Refuse a "secret key" or "public key" with an entry of q or more, or with padding set."""
    if kind == "secret key":
        seeds, entries, length = 2, p.n**2, p.matrix_bytes
    else:
        seeds, entries, length = 1, p.public_code_entries, p.public_code_bytes
    # A matrix is read as one integer. Adding 2^bits - q to each of its digits at once makes a
    # carry out of a digit only if some entry is q or more.
    bits = p.element_bits
    ones = _ones(entries, bits)
    excess, carries = ones * (2**bits - p.q), ones << bits
    for number, start in enumerate(range(seeds * p.seed_bytes, len(data), length), 1):
        packed = int.from_bytes(data[start : start + length], "little")
        if packed >> entries * bits:
            fault = "padding bits that are not zero"
        elif ((packed + excess) ^ packed ^ excess) & carries:
            fault = f"an entry that is not below q = {p.q}"
        else:
            continue
        raise InvalidValue(f"this is not a {p.name} {kind}: its matrix {number} has {fault}")
