"""One parameter set, and every size that follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from mayo.errors import InvalidParameters
from mayo.params import official
from mayo.params.official import Table


class Revision(NamedTuple):
    """The only three things in which the revisions differ."""

    encoding: Literal["bitsliced", "nibble"]
    standard_schedule: bool
    linear_term: bool


REVISIONS = {
    "r1": Revision("bitsliced", standard_schedule=True, linear_term=False),
    "r1n": Revision("nibble", standard_schedule=True, linear_term=False),
    "r2": Revision("nibble", standard_schedule=True, linear_term=False),
    "r3": Revision("nibble", standard_schedule=False, linear_term=True),
}

_SALT_BYTES = {1: 24, 3: 32, 5: 40}
_DIGEST_BYTES = {1: 32, 3: 48, 5: 64}


def standard_schedule(k: int) -> Table:
    """Return Z, counting up through i = 0 .. k-1 and, inside that, j = k-1 down to i."""
    pairs = [(i, j) for i in range(k) for j in reversed(range(i, k))]
    exponent = {pair: l for l, pair in enumerate(pairs)}
    return tuple(tuple(exponent[min(i, j), max(i, j)] for j in range(k)) for i in range(k))


def _packed(elements: int) -> int:
    return (elements + 1) // 2


@dataclass(frozen=True, init=False)
class Params:
    """A MAYO parameter set: m equations in n variables, o of them oil, whipped k times."""

    n: int
    m: int
    o: int
    k: int
    revision: str
    level: int
    f_tail: tuple[int, ...]
    schedule: Table
    strict: bool

    def __init__(
        self,
        *,
        n: int,
        m: int,
        o: int,
        k: int,
        revision: str,
        level: int = 1,
        f_tail: Sequence[int] | None = None,
        schedule: Sequence[Sequence[int]] | None = None,
        strict: bool = True,
    ) -> None:
        if f_tail is None:
            f_tail = official.F_TAILS[m]
        if schedule is None:
            standard = REVISIONS[revision].standard_schedule
            schedule = standard_schedule(k) if standard else official.SCHEDULES[k]
        vars(self).update(n=n, m=m, o=o, k=k, revision=revision, level=level, strict=strict)
        vars(self).update(f_tail=tuple(f_tail), schedule=tuple(map(tuple, schedule)))

    @classmethod
    def named(cls, name: str) -> "Params":
        """Return a set such as ``"mayo1-r2"``, in any letter case, with ``-`` or ``_``."""
        key = name.lower().replace("_", "-")
        if key not in official.SETS:
            raise InvalidParameters(f"unknown parameter set {name!r}")
        return cls(**official.SETS[key]._asdict(), revision=key.partition("-")[2])

    @property
    def name(self) -> str:
        """The set's name, or a description of a custom set."""
        for name in official.SETS:
            if name.endswith(f"-{self.revision}") and self == Params.named(name):
                return name
        return f"custom-{self.n}-{self.m}-{self.o}-{self.k}-{self.revision}"

    @property
    def v(self) -> int:
        """The number of vinegar variables."""
        return self.n - self.o

    @property
    def encoding(self) -> Literal["bitsliced", "nibble"]:
        """How an m-vector is packed into bytes."""
        return REVISIONS[self.revision].encoding

    @property
    def linear_term(self) -> bool:
        """Whether the equation has round 3's message-dependent linear term."""
        return REVISIONS[self.revision].linear_term

    @property
    def salt_bytes(self) -> int:
        """The length of the salt, and of the randomizer."""
        return _SALT_BYTES[self.level]

    @property
    def digest_bytes(self) -> int:
        return _DIGEST_BYTES[self.level]

    @property
    def pk_seed_bytes(self) -> int:
        return 16

    @property
    def m_bytes(self) -> int:
        """The length of an m-vector. An odd m is padded with a nibble that decoding ignores."""
        return _packed(self.m)

    @property
    def v_bytes(self) -> int:
        return _packed(self.v)

    @property
    def r_bytes(self) -> int:
        return _packed(self.k * self.o)

    @property
    def O_bytes(self) -> int:
        return _packed(self.v * self.o)

    @property
    def P1_bytes(self) -> int:
        return self.v * (self.v + 1) // 2 * self.m_bytes

    @property
    def P2_bytes(self) -> int:
        return self.v * self.o * self.m_bytes

    @property
    def P3_bytes(self) -> int:
        return self.o * (self.o + 1) // 2 * self.m_bytes

    @property
    def secret_key_bytes(self) -> int:
        return self.salt_bytes

    @property
    def public_key_bytes(self) -> int:
        return self.pk_seed_bytes + self.P3_bytes

    @property
    def signature_bytes(self) -> int:
        return _packed(self.n * self.k) + self.salt_bytes
