"""Our own text format, which holds the whole parameter set beside the key.

No error here quotes the file: in a damaged one, any value may be part of the secret.
"""

import hashlib
import re

from mayo._support.fields import Fields
from mayo._support.formats import Format
from mayo._support.text import split_field, unknown_field, without_comment
from mayo.errors import InvalidValue
from mayo.keyfiles.stored import Stored
from mayo.keys.record import Scheme
from mayo.registry import SCHEMES, AnyParams, scheme_of

_FORMAT = Format("mayo-key")
_OPTIONAL = ("set", "checksum")
_MARK = re.compile(r"^[^\S\n]*(?:format|scheme|f_tail)[^\S\n]*=", re.IGNORECASE | re.MULTILINE)


def is_native(text: str) -> bool:
    return _MARK.search(text) is not None


def _names(scheme: Scheme) -> tuple[str, ...]:
    """Return the fields that a key of this scheme has."""
    parameters = scheme.tooling("files").KEY_FIELDS
    return "format", "version", "scheme", "type", "set", *parameters, "checksum", "key"


def _values(stored: Stored) -> dict[str, object]:
    """Return the fields in the order in which they are written."""
    p, scheme = stored.params, scheme_of(stored.params)
    values = dict.fromkeys(_names(scheme)) | {
        "format": _FORMAT.name,
        "version": _FORMAT.version,
        "scheme": scheme.name,
        "type": "public" if stored.secret_key is None else "private",
        "set": p.name,
        **scheme.tooling("files").to_fields(p),
        "key": (stored.secret_key or stored.public_key or b"").hex().upper(),
    }
    # Any bytes are a well-formed key, so only the checksum shows that one was mistyped.
    covered = _text({name: value for name, value in values.items() if name not in _OPTIONAL})
    return values | {"checksum": hashlib.sha256(covered.encode()).hexdigest()[:8].upper()}


def _text(values: dict[str, object]) -> str:
    return "".join(f"{name} = {value}\n" for name, value in values.items())


def encode(stored: Stored) -> bytes:
    title = "public key" if stored.secret_key is None else "private key. Keep it secret."
    return f"# {scheme_of(stored.params).title} {title}\n{_text(_values(stored))}".encode()


def _fields(text: str) -> Fields:
    fields = Fields()
    for number, whole_line in enumerate(text.split("\n"), 1):
        if line := without_comment(whole_line):
            name, value = split_field(number, line)
            if name in fields.lines:
                raise InvalidValue(f"line {number}: repeats the field of line {fields.lines[name]}")
            fields.add(number, name, value.lower())
    return fields


def _params(fields: Fields, scheme: Scheme) -> AnyParams:
    p, name = scheme.tooling("files").from_fields(fields), fields.values.get("set")
    if name != p.name and any(name in known.Params.names() for known in SCHEMES.values()):
        raise InvalidValue(
            f"{fields.at('set')} is {name}, but the parameters are those of {p.name}"
        )
    return p


def decode(text: str) -> Stored:
    fields = _fields(text)
    fields.choice("format", _FORMAT.name)
    _FORMAT.check_version(fields.number("version"))
    if (scheme := SCHEMES.get(fields.text("scheme"))) is None:
        ours = " or ".join(known.title for known in SCHEMES.values())
        raise InvalidValue(
            f"{fields.at('scheme')} says that this key is for another scheme, not for {ours}"
        )
    for name, number in fields.lines.items():
        if name not in _names(scheme):
            names = ", ".join(_names(scheme))
            raise unknown_field(number, name, f"a {scheme.title} key has {names}")
    private = fields.choice("type", "private", "public") == "private"
    key, p = fields.hex("key"), _params(fields, scheme)
    stored = Stored(p, secret_key=key) if private else Stored(p, public_key=key)
    checksum = _values(stored)["checksum"]
    if "checksum" in fields.values and fields.hex("checksum").hex().upper() != checksum:
        raise InvalidValue(
            f"{fields.at('checksum')} does not match: the key or its parameters have been "
            "changed. If that was meant, delete the checksum line"
        )
    return stored
