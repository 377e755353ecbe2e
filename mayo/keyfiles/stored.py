"""What every key format is read into."""

from dataclasses import dataclass, field

from mayo.errors import InvalidValue
from mayo.registry import AnyParams, scheme_of

_EXPANDED_FACTOR = 8  # an expanded key is well over this many compact public keys


@dataclass(frozen=True)
class Stored:
    """The contents of a key file: a secret key, a public key or both. Lengths are checked.

    ``cautions`` are for the user to see, if this is the key that gets used.
    """

    params: AnyParams
    secret_key: bytes | None = field(default=None, repr=False)
    public_key: bytes | None = field(default=None, repr=False)
    cautions: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        p = self.params
        for what, data, length in [
            ("secret key", self.secret_key, p.secret_key_bytes),
            ("public key", self.public_key, p.public_key_bytes),
        ]:
            if data is not None and len(data) != length:
                problem = f"a {p.name} {what} must be {length} bytes long, not {len(data)}"
                if len(data) > _EXPANDED_FACTOR * p.public_key_bytes:
                    problem += ". An expanded key is that large, and only compact keys are read"
                raise InvalidValue(problem)

    def identity(self, backend: str) -> tuple[AnyParams, bytes | None]:
        """Return the set and the public key, which the files of one key pair share."""
        p = self.params
        if self.secret_key is None:
            return p, self.public_key
        key = scheme_of(p).keys.PrivateKey.from_bytes(p, self.secret_key, backend=backend)
        return p, key.public_key().to_bytes()


def stored_secret(p: AnyParams, data: bytes) -> Stored:
    """Read a seed, with or without the public key after it."""
    size = p.secret_key_bytes
    if len(data) == size + p.public_key_bytes:
        return Stored(p, data[:size], data[size:])
    return Stored(p, data)
