"""One complete parameter set."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mayo._support.inputs import boolean, integer, require_set
from mayo._support.tables import Table, Tabular
from mayo.errors import InvalidParameters
from mayo.params import names, official
from mayo.params.found import FOUND_F_TAILS
from mayo.params.modulus import checked_f_tail, find_f_tail
from mayo.params.polynomials import monic
from mayo.params.schedules import MAX_SEARCHED_K, checked_schedule, default_schedule
from mayo.params.shape import Shape


def _default_f_tail(shape: Shape, schedule: official.Table) -> tuple[int, ...]:
    # The search gives a named set the same f; this only saves the time.
    if names.name_of(shape) in names.NAMED and schedule == default_schedule(shape):
        return official.F_TAILS.get(shape.m) or FOUND_F_TAILS[shape.m]
    return find_f_tail(shape.m, schedule)


@dataclass(frozen=True, init=False, repr=False)
class Params(Shape, Tabular):
    """A MAYO parameter set: m equations in n variables, o of them oil, whipped k times.

    ``level`` (1, 3 or 5) sets the lengths of seeds and digests; it does not make a set secure.
    f(z) = z^m + sum of f_tail[j] z^j, and the schedule is the table Z of the emulsifiers'
    exponents. Both default to the official ones, or else to the result of a fixed search.
    ``strict=False`` admits an odd m and k(k+1)/2 > m, which ``departures`` then lists.
    """

    f_tail: tuple[int, ...]
    schedule: official.Table
    strict: bool = field(compare=False)  # it changes what is admitted, never a byte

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
        n, m, o, k = integer(n, "n"), integer(m, "m"), integer(o, "o"), integer(k, "k")
        shape = Shape(n, m, o, k, revision, integer(level, "level"))
        strict = boolean(strict, "strict")
        shape.check(strict=strict)
        Z = default_schedule(shape) if schedule is None else checked_schedule(k, schedule)
        tail = _default_f_tail(shape, Z) if f_tail is None else checked_f_tail(m, f_tail, Z)
        vars(self).update(vars(shape), f_tail=tail, schedule=Z, strict=strict)

    @classmethod
    def named(cls, name: str) -> "Params":
        """Return a set such as ``"mayo1-r2"``, in any letter case, with ``-`` or ``_``.

        A custom set's ``name``, such as ``"custom-70-64-9-8-r2"``, is understood too.
        """
        shape, strict = names.parse_name(name)
        return cls(**vars(shape), strict=strict)

    @staticmethod
    def names() -> tuple[str, ...]:
        """Return the names of the 16 official sets, then those of the ARM paper's."""
        return tuple(names.NAMED)

    @cached_property
    def name(self) -> str:
        """A name that no different set has.

        ``named`` takes it back, unless it ends in the fingerprint that stands for an f(z) or a
        schedule other than the default.
        """
        if self.has_defaults:
            return names.name_of(self._shape)
        fingerprint = hashlib.sha256(repr((self.f_tail, self.schedule)).encode()).hexdigest()
        return f"{names.custom_name(self._shape)}-x{fingerprint[:8]}"

    @property
    def has_defaults(self) -> bool:
        """Whether f(z) and the schedule are those that the set gets when none is given."""
        try:
            Z = default_schedule(self._shape)
            return self.schedule == Z and self.f_tail == _default_f_tail(self._shape, Z)
        except InvalidParameters:
            return False  # this shape has no defaults

    @property
    def _shape(self) -> Shape:
        return Shape(self.n, self.m, self.o, self.k, self.revision, self.level)

    def singular_submatrix(self) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
        """Return the rows and columns of a square submatrix of (z^Z[i,j]) that is singular mod f.

        Round 3 wants there to be none, which gives None. k may be at most 14.
        """
        from mayo.params.minors import first_singular  # loads NumPy

        if self.k > MAX_SEARCHED_K:
            raise InvalidParameters(
                f"submatrices can be checked up to k = {MAX_SEARCHED_K}, not k = {self.k}"
            )
        return first_singular(self.schedule, monic(self.m, self.f_tail))

    def __repr__(self) -> str:
        outside = ", outside the specification" if self.departures else ""
        return f"<Params {self.name}: n={self.n}, m={self.m}, o={self.o}, k={self.k}{outside}>"

    def tables(self) -> list[Table]:
        """Return one table, of the dimensions, f(z) and the sizes."""
        return [Table(self.name, ["parameter", "value"], _summary(self))]


def require_params(p: object) -> None:
    """Raise TypeError for anything but a parameter set of MAYO."""
    require_set(p, Params, "mayo")


def _term(coefficient: int, power: int) -> str:
    """Return a term of f(z) as one would write it: "8", "z" or "2 z^3"."""
    if power == 0:
        return str(coefficient)
    monomial = "z" if power == 1 else f"z^{power}"
    return monomial if coefficient == 1 else f"{coefficient} {monomial}"


def _summary(p: Params) -> list[tuple[str, object]]:
    """Return the rows that show a set to a reader."""
    terms = [_term(c, j) for j, c in enumerate(p.f_tail) if c]
    rows: list[tuple[str, object]] = [
        ("n, m, o, k", f"{p.n}, {p.m}, {p.o}, {p.k}"),
        ("revision", f"{p.revision} ({p.encoding}{', linear term' if p.linear_term else ''})"),
        ("level claimed", p.level),
        ("f(z)", " + ".join([f"z^{p.m}", *reversed(terms)])),
        ("secret key bytes", p.secret_key_bytes),
        ("public key bytes", p.public_key_bytes),
        ("signature bytes", p.signature_bytes),
    ]
    if p.departures:
        rows.append(("outside the specification", "breaks " + " and ".join(p.departures)))
    return rows
