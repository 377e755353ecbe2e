"""A set's dimensions, the conditions on them, and every size that follows from them."""

from dataclasses import dataclass
from math import expm1, log1p
from typing import Literal, NamedTuple

from mayo._support.inputs import brief
from mayo.errors import InvalidParameters

LIMITS = {"n": 512, "m": 512, "o": 512, "k": 32}


class Revision(NamedTuple):
    """The only three things in which the revisions differ.

    Attributes:
        encoding: How an m-vector is packed into bytes.
        standard_schedule: Whether the emulsifiers' exponents count up, or come from a table.
        linear_term: Whether the equation has a linear term that depends on the message.
    """

    encoding: Literal["bitsliced", "nibble"]
    standard_schedule: bool
    linear_term: bool


REVISIONS = {
    "r1": Revision("bitsliced", standard_schedule=True, linear_term=False),
    "r1n": Revision("nibble", standard_schedule=True, linear_term=False),
    "r2": Revision("nibble", standard_schedule=True, linear_term=False),
    "r3": Revision("nibble", standard_schedule=False, linear_term=True),
}

# By level.
_SALT_BYTES = {1: 24, 3: 32, 5: 40}
_DIGEST_BYTES = {1: 32, 3: 48, 5: 64}


def check_revision_and_level(revision: str, level: int) -> None:
    """Raise InvalidParameters for a revision or a level that does not exist."""
    if not isinstance(revision, str) or revision not in REVISIONS:
        choices = ", ".join(REVISIONS)
        raise InvalidParameters(f"revision must be one of {choices}, not {brief(revision)}")
    if level not in _SALT_BYTES:
        raise InvalidParameters(f"level must be 1, 3 or 5, not {brief(level)}")


def _packed(elements: int) -> int:
    """Return the bytes that hold so many elements of GF(16)."""
    return (elements + 1) // 2


class Condition(NamedTuple):
    """A rule that a set breaks. ``strict=False`` admits the set if the rule is waivable."""

    rule: str
    found: str  # the set's own values, for a message
    waivable: bool = False


@dataclass(frozen=True)
class Shape:
    """A parameter set without f(z) and the schedule, on which no size or attack cost depends.

    Making one checks and searches nothing, so a parameter search can afford millions.
    """

    n: int
    m: int
    o: int
    k: int
    revision: str
    level: int

    def broken_conditions(self) -> list[Condition]:
        """Return the specification's conditions on n, m, o and k that do not hold."""
        m, k = self.m, self.k
        ko = k * self.o
        pairs = k * (k + 1) // 2
        broken = []
        if ko < m:
            broken.append(Condition("ko >= m", f"ko = {ko} and m = {m}"))
        if k >= self.v:
            broken.append(Condition("k < n - o", f"k = {k} and n - o = {self.v}"))
        if m % 2:
            broken.append(Condition("m even", f"m = {m}", waivable=True))
        if m % 8 and self.encoding == "bitsliced":
            broken.append(Condition("m a multiple of 8 for the bitsliced encoding", f"m = {m}"))
        if pairs > m:
            found = f"k(k+1)/2 = {pairs} and m = {m}"
            broken.append(Condition("k(k+1)/2 <= m", found, waivable=True))
        return broken

    def refusals(self, *, strict: bool) -> list[Condition]:
        """Return the broken conditions that are not waived."""
        broken = self.broken_conditions()
        return [condition for condition in broken if strict or not condition.waivable]

    def check(self, *, strict: bool) -> None:
        """Raise InvalidParameters, naming each limit or condition that fails."""
        check_revision_and_level(self.revision, self.level)
        for name, limit in LIMITS.items():
            if not 1 <= (value := getattr(self, name)) <= limit:
                raise InvalidParameters(
                    f"{name} must be from 1 to the limit of {limit}, not {brief(value)}"
                )
        if broken := self.refusals(strict=strict):
            causes = "; ".join(f"{condition.rule}, but {condition.found}" for condition in broken)
            waivable = all(condition.waivable for condition in broken)
            hint = " (strict=False, or -nonstrict after a name, admits this)" if waivable else ""
            raise InvalidParameters(f"MAYO needs {causes}{hint}")

    @property
    def departures(self) -> tuple[str, ...]:
        """The specification's conditions that the set breaks. Empty for a set within it."""
        return tuple(condition.rule for condition in self.broken_conditions())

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
    def restart_probability(self) -> float:
        """The probability that a random m x ko matrix has rank below m."""
        spare = self.k * self.o - self.m
        # Later factors differ from 1 by less than a float can add to the first.
        return -expm1(sum(log1p(-(16.0 ** -(spare + i))) for i in range(1, min(self.m, 16) + 1)))

    @property
    def seed_bytes(self) -> int:
        """The randomness that a key or a signature takes."""
        return self.salt_bytes

    @property
    def salt_bytes(self) -> int:
        """The length of the salt, and of the randomizer."""
        return _SALT_BYTES[self.level]

    @property
    def digest_bytes(self) -> int:
        """The length of a message's digest."""
        return _DIGEST_BYTES[self.level]

    @property
    def pk_seed_bytes(self) -> int:
        """The length of the seed from which P1 and P2 are expanded."""
        return 16

    @property
    def m_bytes(self) -> int:
        """The length of an m-vector. An odd m is padded with a nibble that decoding ignores."""
        return _packed(self.m)

    @property
    def v_bytes(self) -> int:
        """The length of one vector of vinegar."""
        return _packed(self.v)

    @property
    def r_bytes(self) -> int:
        """The length of the ko random values that choose among a system's solutions."""
        return _packed(self.k * self.o)

    @property
    def O_bytes(self) -> int:
        """The length of the v x o matrix O."""
        return _packed(self.v * self.o)

    @property
    def P1_bytes(self) -> int:
        """The length of the m upper triangular v x v matrices P1."""
        return self.v * (self.v + 1) // 2 * self.m_bytes

    @property
    def P2_bytes(self) -> int:
        """The length of the m matrices P2, each v x o."""
        return self.v * self.o * self.m_bytes

    @property
    def P3_bytes(self) -> int:
        """The length of the m upper triangular o x o matrices P3."""
        return self.o * (self.o + 1) // 2 * self.m_bytes

    @property
    def secret_key_bytes(self) -> int:
        """The length of a compact secret key, which is a seed."""
        return self.salt_bytes

    @property
    def public_key_bytes(self) -> int:
        """The length of a compact public key: a seed, and P3."""
        return self.pk_seed_bytes + self.P3_bytes

    @property
    def signature_bytes(self) -> int:
        """The length of a signature: k vectors of n elements, and the salt."""
        return _packed(self.n * self.k) + self.salt_bytes
