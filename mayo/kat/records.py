"""The records of NIST's request and response files, and the standard inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from mayo._support.formats import Format
from mayo._support.inputs import as_bytes
from mayo.errors import InvalidValue
from mayo.primitives.drbg import SEED_BYTES, Drbg
from mayo.registry import AnyParams, scheme_of

FIELDS = ("count", "seed", "mlen", "msg", "pk", "sk", "smlen", "sm")
BYTES_FIELDS = ("seed", "msg", "pk", "sk", "sm")
STANDARD_RECORDS = 100
MESSAGE_STEP = 33
"""The bytes of NIST's first message, and by which each is longer than the last."""
RECORDS_FORMAT = Format("mayo-kat-records")


class Inputs(NamedTuple):
    """What decides a record's key pair and signature."""

    secret_key: bytes
    message: bytes
    randomizer: bytes

    def __repr__(self) -> str:
        return f"<Inputs with a message of {len(self.message)} bytes>"


def secret_key_of_seed(p: AnyParams, seed: bytes, *, backend: str = "numba") -> bytes:
    """Return the secret key that key generation makes of a seed. MAYO's is the seed itself."""
    if p.secret_key_bytes == p.seed_bytes:
        return seed
    key = scheme_of(p).keys.PrivateKey.generate(p, rng=lambda length: seed, backend=backend)
    return key.to_bytes()


@dataclass(frozen=True)
class Record:
    """One record, with the file's field names. In a request, pk, sk and sm are empty."""

    count: int
    seed: bytes = field(repr=False)
    msg: bytes = field(repr=False)
    pk: bytes = field(default=b"", repr=False)
    sk: bytes = field(default=b"", repr=False)
    sm: bytes = field(default=b"", repr=False)

    def __post_init__(self) -> None:
        # A copy, since whoever yields records may go on to fill the same buffer again.
        for name in BYTES_FIELDS:
            vars(self)[name] = as_bytes(getattr(self, name), f"record's {name}")

    @property
    def is_request(self) -> bool:
        return not (self.pk or self.sk or self.sm)

    def inputs(self, p: AnyParams, *, backend: str = "numba") -> Inputs:
        """Draw from the record's own generator: first for the key, then for the signature.

        Where a secret key is more than its seed, ``backend`` computes it.
        """
        scheme_of(p)  # raises TypeError for what is no set
        rng = Drbg(self.seed)
        secret_key = secret_key_of_seed(p, rng(p.seed_bytes), backend=backend)
        return Inputs(secret_key, self.msg, randomizer=rng(p.seed_bytes))

    def answered(
        self, p: AnyParams, public_key: bytes, signature: bytes, *, backend: str = "numba"
    ) -> "Record":
        """Return the response that holds these results."""
        secret_key = self.inputs(p, backend=backend).secret_key
        return Record(self.count, self.seed, self.msg, public_key, secret_key, signature + self.msg)

    def to_text(self) -> str:
        """Return the eight lines, each ended by LF."""
        return "".join(f"{name} = {value}".rstrip() + "\n" for name, value in self._fields())

    def to_dict(self) -> dict[str, object]:
        """Return the fields for JSON, with bytes as hex."""
        data = {name: getattr(self, name).hex() for name in BYTES_FIELDS}
        return {"count": self.count, **data}

    def _fields(self) -> Iterator[tuple[str, object]]:
        msg = self.msg or b"\0"  # NIST's way to write an empty message
        smlen = len(self.sm) or ""
        values = self.count, self.seed, len(self.msg), msg, self.pk, self.sk, smlen, self.sm
        for name, value in zip(FIELDS, values, strict=True):
            yield name, value.hex().upper() if isinstance(value, bytes) else value


def header(p: AnyParams) -> str:
    """Return a response file's first two lines."""
    return f"# {scheme_of(p).tooling('files').response_title(p)}\n\n"


def standard_requests(records: int = STANDARD_RECORDS) -> Iterator[Record]:
    """Yield the first requests of NIST's generator, which are the same for every scheme."""
    rng = Drbg(bytes(range(SEED_BYTES)))
    for count in range(records):
        seed = rng(SEED_BYTES)
        yield Record(count, seed, msg=rng(MESSAGE_STEP * (count + 1)))


def standard_request(count: int) -> Record:
    if not 0 <= count < STANDARD_RECORDS:
        raise InvalidValue(f"the standard records are 0 to {STANDARD_RECORDS - 1}, not {count}")
    return next(islice(standard_requests(), count, None))


def standard_inputs(p: AnyParams, count: int = 0) -> Inputs:
    """Return the secret key, message and randomizer of a record of the official file."""
    return standard_request(count).inputs(p)
