"""A public key's polynomial system, as a script for a computer algebra system."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, SupportsIndex

from mayo._support.inputs import (
    BytesLike,
    MessageLike,
    as_message,
    boolean,
    exact_bytes,
    one_of,
    type_name,
    whole_number,
)
from mayo.errors import InvalidValue
from mayo.scheme import PublicKey

if TYPE_CHECKING:
    from mayo.reference.algebra import Array


class _Language(NamedTuple):
    """How a computer algebra system writes each part of a script, as templates for ``format``."""

    comment: str  # what begins one
    variable: str  # given its index
    first_index: int
    power: str  # of the field's generator a, given the exponent
    start: str  # defines the field and the ring, given the number N of variables
    equation: str  # adds one, given its terms
    between_terms: str
    end: str


LANGUAGES = {
    "sage": _Language(
        comment="#",
        variable="x[{}]",
        first_index=0,
        power="a**{}",
        start='F = GF(16, "a", modulus=[1, 1, 0, 0, 1])\na = F.gen()\n'
        'R = PolynomialRing(F, {N}, "x", order="degrevlex")\nx = R.gens()\nP = []\n',
        equation="P.append(R.sum([\n{}]))\n",  # Python cannot compile a long sum
        between_terms=", ",
        end="I = R.ideal(P)\n",
    ),
    "magma": _Language(
        comment="//",
        variable="x[{}]",
        first_index=1,
        power="a^{}",
        start="F<a> := ext<GF(2) | Polynomial(GF(2), [1, 1, 0, 0, 1])>;\n"
        'R<[x]> := PolynomialRing(F, {N}, "grevlex");\nP := [R | ];\n',
        equation="Append(~P, &+[R |\n{}]);\n",
        between_terms=", ",
        end="I := ideal<R | P>;\n",
    ),
    "singular": _Language(
        comment="//",
        variable="x({})",
        first_index=1,
        power="a^{}",
        start="ring R = (2, a), x(1..{N}), dp;\nminpoly = a^4 + a + 1;\nideal I;\n",
        equation="I[size(I) + 1] =\n{};\n",
        between_terms=" + ",
        end="",
    ),
}

# A term takes about 19 bytes in a script, and Sage some kilobytes while it loads one. This many
# admit the unwhipped system of every named set.
MOST_TERMS = 2_000_000
_TERMS_IN_A_LINE = 6


@dataclass(frozen=True)
class PublicSystem:
    """m equations over GF(16) = GF(2)[a] / (a^4 + a + 1), whose element 2 is a.

    Unwhipped they are P(x) = 0, which the oil space solves. Whipped they are P*(s) = t, for the
    ``digest`` of a message and a ``salt``, so that a solution is a signature.
    """

    key: PublicKey
    whipped: bool
    digest: bytes
    salt: bytes

    @property
    def variables(self) -> int:
        """The number of unknowns: nk if whipped, and else n."""
        p = self.key.params
        return p.n * p.k if self.whipped else p.n

    @property
    def terms(self) -> int:
        """The number of quadratic terms in all equations, those with a zero coefficient too."""
        return self.key.params.m * self.variables * (self.variables + 1) // 2

    def equations(self) -> Iterator[tuple["Array", "Array", "Array"]]:
        """Yield each as (Q, l, c), for x^T Q x + l x + c = 0, with Q upper triangular."""
        import numpy as np

        from mayo.reference import GF16, expand_pk
        from mayo.reference.algebra import matmul, upper
        from mayo.reference.signing import derive_target
        from mayo.reference.whipping import emulsifier_powers

        p, N = self.key.params, self.variables
        P = expand_pk(p, self.key.to_bytes()).P
        if not self.whipped:
            yield from ((Q, GF16.Zeros(N), GF16(0)) for Q in P)
            return
        t, lam = derive_target(p, self.digest, self.salt)
        E, Z = emulsifier_powers(p), np.array(p.schedule)
        for row in range(p.m):
            mixed = matmul(E[:, row], P.reshape(p.m, -1)).reshape(-1, p.n, p.n)
            linear = GF16.Zeros(N) if lam is None else matmul(E[Z[:, 0], row], lam.T).reshape(N)
            yield upper(mixed[Z].swapaxes(1, 2).reshape(N, N)), linear, t[row]

    def script(self, language: str) -> Iterator[str]:
        """Yield a script for ``"sage"``, ``"magma"`` or ``"singular"``, an equation at a time.

        It defines the ring R, and the ideal I of the equations. A system of over two million
        ``terms`` is refused at once.
        """
        syntax = LANGUAGES[one_of(language, LANGUAGES, "the language")]
        if self.terms > MOST_TERMS:
            other = " or --unwhipped (whipped=False)" if self.whipped else ""
            raise InvalidValue(
                f"this system of {self.key.params.name} has {self.terms:,} terms, and the limit "
                f"for a script is {MOST_TERMS:,}: take a smaller set{other}, or read the "
                "coefficients as arrays from analysis.public_system(key).equations()"
            )
        return self._pieces(syntax)

    def _pieces(self, language: _Language) -> Iterator[str]:
        from mayo.reference import GF16

        p, N = self.key.params, self.variables
        what = f"P*(s) = t, for the salt {self.salt.hex()}" if self.whipped else "P(x) = 0"
        yield f"{language.comment} {what}: {p.m} equations in {N} variables, of a {p.name} key.\n"
        yield language.start.format(N=N)
        x = [language.variable.format(i + language.first_index) for i in range(N)]
        scalar = {int(GF16(2) ** i): language.power.format(i) for i in range(15)}
        plus = language.between_terms
        for Q, linear, constant in self.equations():
            rows, columns = (indices.tolist() for indices in Q.nonzero())
            quadratic = zip(Q[rows, columns].tolist(), rows, columns, strict=True)
            terms = [f"{scalar[c]}*{x[i]}*{x[j]}" for c, i, j in quadratic]
            terms += [f"{scalar[c]}*{x[i]}" for i, c in enumerate(linear.tolist()) if c]
            terms.append(scalar.get(int(constant), "0"))
            starts = range(0, len(terms), _TERMS_IN_A_LINE)
            lines = (plus.join(terms[start : start + _TERMS_IN_A_LINE]) for start in starts)
            yield language.equation.format(f"{plus.rstrip()}\n".join(lines))
        yield language.end

    def signature(self, solution: Iterable[SupportsIndex]) -> bytes:
        """Encode a solution of the whipped system, whose values are from 0 to 15, with the salt."""
        from mayo.reference.encoding import encode_vec

        if not self.whipped:
            raise InvalidValue("only a solution of the whipped system is a signature")
        s = [whole_number(s_i, "each value of the solution", least=0, most=15) for s_i in solution]
        if len(s) != self.variables:
            raise InvalidValue(f"a solution has {self.variables} values, not {len(s)}")
        return encode_vec(s) + self.salt


def require_public_key(key: object) -> None:
    """Raise TypeError for anything but a public key of MAYO."""
    if not isinstance(key, PublicKey):
        raise TypeError(f"this needs a mayo.PublicKey, not {type_name(key)}")


def public_system(
    key: PublicKey,
    *,
    whipped: bool = True,
    message: MessageLike = b"",
    salt: BytesLike | None = None,
) -> PublicSystem:
    """Return the equations that a forger faces, or with ``whipped=False`` those of the oil space.

    The salt is all zero unless it is given.
    """
    from mayo.reference.signing import message_digest

    require_public_key(key)
    p = key.params
    salt = bytes(p.salt_bytes) if salt is None else exact_bytes(salt, p.salt_bytes, "salt")
    digest = message_digest(p, as_message(message))
    return PublicSystem(key, boolean(whipped, "whipped"), digest, salt)
