"""MEDS parameter sets, and the sizes that follow from them."""

import math
import re
from dataclasses import dataclass, fields
from functools import cached_property
from typing import ClassVar

from mayo._support.inputs import brief, integer
from mayo._support.tables import Table, Tabular
from mayo.errors import InvalidParameters, UnknownSet

# q, n, s, t, w, tree seed bytes, digest bytes
_NAMED = {
    "meds9923": (4093, 14, 4, 1152, 14, 16, 32),
    "meds13220": (4093, 14, 5, 192, 20, 16, 32),
    "meds41711": (4093, 22, 4, 608, 26, 24, 32),
    "meds55604": (4093, 22, 5, 160, 36, 24, 32),
    "meds134180": (2039, 30, 5, 192, 52, 32, 32),
    "meds167717": (2039, 30, 6, 112, 66, 32, 32),
    "meds-toy": (8191, 10, 4, 16, 6, 16, 16),
}
NAMES_IN_WORDS = f"{', '.join(_NAMED)} and meds-custom-Q-N-S-T-W-SEEDBYTES-DIGESTBYTES"
_OTHER_NAMES = {"meds69497": "meds55604", "medstoy": "meds-toy", "toy": "meds-toy"}
_CUSTOM = re.compile(r"meds-custom" + r"-(\d{1,9})" * 7, re.ASCII)

_RANGES = {
    "q": (7, 8191),
    "n": (3, 32),
    "s": (2, 256),
    "t": (2, 4096),
    "w": (1, 4096),
    "tree_seed_bytes": (16, 32),
    "digest_bytes": (16, 64),
}
_LEVEL_BY_N = {14: 1, 22: 3, 30: 5}
_MAX_NQ = 2**17  # so that the kernels' sums of n products fit in 32 bits


def _ceil_log2(number: int) -> int:
    return (number - 1).bit_length()


@dataclass(frozen=True, kw_only=True, repr=False)
class Params(Tabular):
    """A MEDS parameter set: s codes of dimension k in the m x n matrices over GF(q), m = n = k.

    A signature has t rounds, w of them with a challenge other than 0. Nothing here checks that
    a custom set is secure.
    """

    q: int
    n: int
    s: int
    t: int
    w: int
    tree_seed_bytes: int = 16
    digest_bytes: int = 32

    seed_bytes: ClassVar[int] = 32
    """The length of every seed outside the tree, and of the randomness of one operation."""
    salt_bytes: ClassVar[int] = 32

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = integer(getattr(self, name), name)
            if not least <= value <= most:
                bound = f"at least {least}" if value < least else f"at most {most}"
                raise InvalidParameters(f"{name} must be {bound}, not {brief(value)}")
            vars(self)[name] = value
        if any(self.q % d == 0 for d in range(2, math.isqrt(self.q) + 1)):
            raise InvalidParameters(f"q must be a prime, not {self.q}")
        if self.n * self.q > _MAX_NQ:
            raise InvalidParameters(f"n q must be at most {_MAX_NQ}, not {self.n * self.q}")
        if self.w > self.t:
            raise InvalidParameters(f"w must be at most t = {self.t}, not {self.w}")

    @classmethod
    def named(cls, name: str) -> "Params":
        """Return a set such as ``"meds13220"`` or ``"MEDS-13220"``, or a custom one by its name.

        The paper's ``"MEDS-69497"`` is ``meds55604``.
        """
        if not isinstance(name, str):
            raise TypeError(f"a parameter set's name must be a str, not {type(name).__name__}")
        key = name.strip().lower().replace("_", "-")
        if custom := _CUSTOM.fullmatch(key):
            values = tuple(map(int, custom.groups()))
        else:
            key = key.replace("meds-", "meds", 1)
            values = _NAMED.get(_OTHER_NAMES.get(key, key), ())
        if key.startswith("mayo"):
            raise UnknownSet(f"{brief(name)} names a set of MAYO, not of MEDS")
        if not values:
            raise UnknownSet(
                f"unknown MEDS parameter set {brief(name)}: the names are {NAMES_IN_WORDS}"
            )
        return cls(**dict(zip(_RANGES, values, strict=True)))

    @staticmethod
    def names() -> tuple[str, ...]:
        """Return the names of the six round-1 sets, then the toy set's."""
        return tuple(_NAMED)

    @cached_property
    def name(self) -> str:
        """A name that no different set has, and that ``named`` takes back."""
        values = tuple(getattr(self, field.name) for field in fields(self))
        custom = "-".join(["meds-custom", *map(str, values)])
        return next((name for name, known in _NAMED.items() if known == values), custom)

    @property
    def m(self) -> int:
        """The rows of a code's matrices, which are square."""
        return self.n

    @property
    def k(self) -> int:
        """The dimension of a code."""
        return self.n

    @property
    def level(self) -> int | None:
        """The NIST level claimed in round 1; None for the toy set and custom ones."""
        return _LEVEL_BY_N.get(self.n) if self.name in _NAMED else None

    @property
    def element_bits(self) -> int:
        """The bits of a packed element of GF(q)."""
        return _ceil_log2(self.q)

    @property
    def tree_height(self) -> int:
        """The height H of the seed tree, whose first t leaves are used."""
        return _ceil_log2(self.t)

    def _packed_bytes(self, entries: int) -> int:
        return -(-entries * self.element_bits // 8)

    @property
    def matrix_bytes(self) -> int:
        """The length of a packed n x n matrix."""
        return self._packed_bytes(self.n**2)

    @property
    def commitment_bytes(self) -> int:
        """The length of a round's commitment: a packed code, less its identity block."""
        return self._packed_bytes(self.k * (self.n**2 - self.k))

    @property
    def public_code_entries(self) -> int:
        """The entries of a public code that its form does not imply."""
        return self.n + (self.k - 2) * (self.n**2 - self.k)

    @property
    def public_code_bytes(self) -> int:
        """The length of one packed code of the public key."""
        return self._packed_bytes(self.public_code_entries)

    @property
    def path_slots(self) -> int:
        """The most seeds that a path can need."""
        c = _ceil_log2(self.w)
        return 2**c + self.w * (self.tree_height - c - 1)

    @property
    def path_bytes(self) -> int:
        """The length of a signature's path, with its unused slots."""
        return self.path_slots * self.tree_seed_bytes

    @cached_property
    def secret_key_bytes(self) -> int:
        """The length of a secret key: two seeds, and two matrices for each code but G_0."""
        return 2 * self.seed_bytes + 2 * (self.s - 1) * self.matrix_bytes

    @cached_property
    def public_key_bytes(self) -> int:
        """The length of a public key: G_0's seed, and the other codes."""
        return self.seed_bytes + (self.s - 1) * self.public_code_bytes

    @cached_property
    def signature_bytes(self) -> int:
        """The length of a signature: w responses of two matrices, the path, a digest and a salt."""
        responses = 2 * self.w * self.matrix_bytes
        return responses + self.path_bytes + self.digest_bytes + self.salt_bytes

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={getattr(self, name)}" for name in "qnstw")
        return f"<meds.Params {self.name}: {values}>"

    def tables(self) -> list[Table]:
        """Return the table that shows the set to a reader."""
        return [Table(self.name, ["parameter", "value"], summary(self))]


def summary(p: Params) -> list[tuple[str, object]]:
    """Return the rows that show a set to a reader."""
    return [
        ("q", str(p.q)),
        ("m = n = k", p.n),
        ("s, t, w", f"{p.s}, {p.t}, {p.w}"),
        ("level claimed", p.level or "none"),
        ("tree seed bytes", p.tree_seed_bytes),
        ("digest bytes", p.digest_bytes),
        ("secret key bytes", p.secret_key_bytes),
        ("public key bytes", p.public_key_bytes),
        ("signature bytes", p.signature_bytes),
    ]
