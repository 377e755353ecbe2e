"""The object identifiers that other programs give to MAYO's sets."""

import re

from mayo.errors import InvalidValue
from mayo.registry import AnyParams

_LEVELS = (1, 2, 3, 5)
_WRITTEN = {
    f"mayo{level}-{revision}": f"1.3.9999.8.{level}.{arc}"  # oqs-provider's
    for revision, arc in (("r2", 3), ("r3", 5))
    for level in _LEVELS
}
_READ = (
    {oid: name for name, oid in _WRITTEN.items()}
    | {f"1.3.9999.8.{level}.1": f"mayo{level}-r1n" for level in _LEVELS}
    | {f"1.3.6.1.4.1.22554.2.10.{level}": f"mayo{level}-r2" for level in _LEVELS}  # Bouncy Castle's
)


def has_identifier(p: AnyParams) -> bool:
    """Whether any program that we know gives the set an identifier."""
    return p.name in _READ.values()


def is_written_in_der(p: AnyParams) -> bool:
    return p.name in _WRITTEN


def identifier_of(p: AnyParams) -> str:
    """Return the identifier that we write for a set, or raise InvalidValue."""
    if not is_written_in_der(p):
        raise InvalidValue(
            f"PEM and DER have no identifier for {p.name}, only for {', '.join(_WRITTEN)}: "
            "use one of those, or the format 'mayo'"
        )
    return _WRITTEN[p.name]


def set_named_by(oid: str) -> str:
    """Return the name of an identifier's set, or raise InvalidValue that says what else it is."""
    if oid in _READ:
        return _READ[oid]
    if re.fullmatch(r"1\.3\.9999\.8\.\d\.\d*[02468]", oid):
        raise InvalidValue(
            f"this is a hybrid key (OID {oid}), which is another algorithm than MAYO"
        )
    raise InvalidValue(
        f"this key is for another scheme or revision (OID {oid[:80]}): MAYO has 1.3.9999.8.L.R, "
        "with L = 1, 2, 3 or 5, and R = 1, 3 or 5 for rounds 1 to 3"
    )
