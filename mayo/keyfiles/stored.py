"""What every key format is read into."""

from dataclasses import dataclass, field

from mayo.errors import InvalidValue
from mayo.registry import AnyParams


@dataclass(frozen=True)
class Stored:
    """The contents of a key file: a secret key, a public key or both. Lengths are checked."""

    params: AnyParams
    secret_key: bytes | None = field(default=None, repr=False)
    public_key: bytes | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        p = self.params
        for what, data, length in [
            ("secret key", self.secret_key, p.secret_key_bytes),
            ("public key", self.public_key, p.public_key_bytes),
        ]:
            if data is not None and len(data) != length:
                expanded = len(data) > 8 * p.public_key_bytes
                raise InvalidValue(
                    f"a {p.name} {what} must be {length} bytes long, not {len(data)}"
                    + ". An expanded key is that large, and only compact keys are read" * expanded
                )


def stored_secret(p: AnyParams, data: bytes) -> Stored:
    """Read a seed, with or without the public key after it."""
    size = p.secret_key_bytes
    if len(data) == size + p.public_key_bytes:
        return Stored(p, data[:size], data[size:])
    return Stored(p, data)
