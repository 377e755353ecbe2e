"""AES's field as a tower over GF(16) and GF(4), and the small tables that invert in it.

All arithmetic here is that of FIPS 197, on its bytes: GF(4) and GF(16) are subfields of its field.
A byte x is written S (h + l Y), with h and l in GF(16). Each of those is written a_0 Z_0 + a_1 Z_1,
with *digits* a_0 and a_1 in GF(4), and a digit b_0 + b_1 W is two bits. The *tower basis* gives x
the bits of h_0, h_1, l_0 and l_1, from the lowest up. With Y + Y^16 = 1,

    1 / x = (d h + d l Y^16) / S,   where d = 1 / N and N = h^2 + h l + l^2 Y^17 is in GF(16).

Karatsuba's method multiplies in GF(16) by three products of digits, with a_2 = a_0 + a_1:

    a b = a_0 b_0 C_0 + a_1 b_1 C_1 + a_2 b_2 C_2.

A bit of such a product depends on four bits, and so does a bit of d. Each is one four-input LUT.

A table of a function of two digits has the first digit in the low bits of its index. A linear map
is given by the image of each of its input bits.
"""

from collections.abc import Sequence
from functools import reduce
from operator import xor

_POLYNOMIAL = 0x11B  # x^8 + x^4 + x^3 + x + 1
_AFFINE_CONSTANT = 0x63
_W = 0xBC  # W^2 + W + 1 = 0
_GF4 = (0, 1, _W, _W ^ 1)  # by a digit's two bits

# These are free choices, as long as Y + Y^16 = 1 and Z is a basis of GF(16) over GF(4). A search
# over them found the fewest LUTs for the maps OUTPUT and DOUBLE, and then for the changes of basis.
_S, _Y, _Z = 0xA0, 0xA2, (0x51, 0x01)
_D_SCALE = 0x50  # in GF(16): the circuit has d divided by it
_PRODUCT_SCALES = (_W, 1, _W, _W, 1, _W)  # in GF(4): likewise, for each product of digits


def multiply(*factors: int) -> int:
    """Return a product in AES's field."""
    product = 1
    for factor in factors:
        multiple, product = product, 0
        for bit in range(8):
            if factor >> bit & 1:
                product ^= multiple
            multiple <<= 1
            if multiple >> 8:
                multiple ^= _POLYNOMIAL
    return product


def _inverse(x: int) -> int:
    """Return x^254, which is 1 / x, or 0 for 0."""
    return multiply(*[x] * 254)


def _affine(x: int) -> int:
    """Return the S-box's affine map of a byte, without its constant."""
    shifts = x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4
    return (shifts ^ shifts >> 8) & 0xFF


def _span(basis: Sequence[int]) -> list[int]:
    """Return every sum of elements of ``basis``, at the index whose bits select them."""
    return [
        reduce(xor, (element for bit, element in enumerate(basis) if index >> bit & 1), 0)
        for index in range(1 << len(basis))
    ]


def _over_gf2(basis: Sequence[int]) -> list[int]:
    """Turn a basis over GF(4) into one over GF(2)."""
    return [multiply(element, unit) for element in basis for unit in (1, _W)]


FROM_TOWER = [multiply(_S, power, z) for power in (1, _Y) for z in _over_gf2(_Z)]
_BYTES = _span(FROM_TOWER)


def to_tower(x: int) -> int:
    """Return a byte's bits in the tower basis."""
    return _BYTES.index(x)


TO_TOWER = [to_tower(1 << bit) for bit in range(8)]
DOUBLE = [to_tower(multiply(2, x)) for x in FROM_TOWER]  # MixColumns's product by 2

_GF16 = _span(_over_gf2(_Z))
_C = [multiply(z, _Z[0] ^ _Z[1]) for z in _Z] + [multiply(*_Z)]
# N has a basis of its own: the multiples of C_0 and C_1 whose sum is C_2. So digit j of N takes
# Karatsuba's products j and 2, and not the other.
_NORMS = next(
    _span(_over_gf2([multiply(a, _C[0]), multiply(b, _C[1])]))
    for a in _GF4
    for b in _GF4
    if multiply(a, _C[0]) ^ multiply(b, _C[1]) == _C[2]
)
_DIGIT_PAIRS = [(a, b) for b in _GF4 for a in _GF4]


def _norm_digit(j: int, high: int, low: int) -> int:
    """Return the bits of digit j of N, for h = ``high`` and l = ``low``."""
    norm = multiply(high, high ^ low) ^ multiply(low, low, _Y, _Y ^ 1)
    return _NORMS.index(norm) >> 2 * j & 3


# Digit j of N is NORM_SHARED(h_2, l_2) + NORM_OWN[j](h_j, l_j) + NORM_REST[j](l_(1 - j)).
NORM_SHARED = [_GF4.index(multiply(a, a ^ b)) for a, b in _DIGIT_PAIRS]
NORM_OWN = [
    [
        _norm_digit(j, multiply(a, _Z[j]), multiply(b, _Z[j])) ^ shared
        for (a, b), shared in zip(_DIGIT_PAIRS, NORM_SHARED, strict=True)
    ]
    for j in range(2)
]
NORM_REST = [[_norm_digit(j, 0, multiply(b, _Z[1 - j])) for b in _GF4] for j in range(2)]


def _reciprocal_digits(norm: int) -> int:
    """Return the bits of d_0, d_1 and d_2."""
    d = _GF16.index(_inverse(multiply(norm, _D_SCALE)))
    return d | (d & 3 ^ d >> 2) << 4


RECIPROCAL = [_reciprocal_digits(norm) for norm in _NORMS]

# The products of d's three digits with h's, and then with l's.
PRODUCTS = [
    [_GF4.index(multiply(a, b, scale, scale)) for a, b in _DIGIT_PAIRS]  # scale^2 = 1 / scale
    for scale in _PRODUCT_SCALES
]
_PRODUCT_WEIGHTS = [multiply(c, power, _D_SCALE, _inverse(_S)) for power in (1, _Y ^ 1) for c in _C]
# From the products' twelve bits to the S-box's output, in the tower basis.
OUTPUT = [
    to_tower(_affine(x)) for x in _over_gf2(list(map(multiply, _PRODUCT_WEIGHTS, _PRODUCT_SCALES)))
]
OUTPUT_CONSTANT = to_tower(_AFFINE_CONSTANT)
SBOX_ROOT = 0x52  # the byte that the S-box takes to zero
