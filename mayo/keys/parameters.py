"""What every scheme's parameter sets have, for code that serves any scheme."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

from mayo._support.tables import Table


class ParameterSet(Protocol):
    """An immutable, hashable parameter set, such as ``mayo.Params`` or ``meds.Params``."""

    @classmethod
    def named(cls, name: str) -> "ParameterSet":
        """Return the set with this name. Raise UnknownSet if the name is not of this scheme."""

    @staticmethod
    def names() -> tuple[str, ...]:
        """Return the names of the sets that are listed to users."""

    @property
    def name(self) -> str:
        """A name that no different set has, in any scheme."""

    @property
    def level(self) -> int | None:
        """The NIST security level that the set claims, if any."""

    @property
    def seed_bytes(self) -> int:
        """The length of the random seed of a key, and of the randomizer of a signature."""

    @property
    def secret_key_bytes(self) -> int:
        """The length of a compact secret key."""

    @property
    def public_key_bytes(self) -> int:
        """The length of a compact public key."""

    @property
    def signature_bytes(self) -> int:
        """The length of a signature, without its message."""

    def tables(self) -> Iterable[Table]:
        """Return the tables that show the set to a reader."""


P = TypeVar("P", bound=ParameterSet)
"""The parameter sets of one scheme."""
