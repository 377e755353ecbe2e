"""Key formats that are not read, recognised so that they can be refused by name."""

import io
import re

from mayo.errors import InvalidValue

_TEXT_FORMATS = {
    "a JSON Web Key (JWK)": r'\A\s*[{\[](?s:.*)"kty"\s*:',
    "an OpenSSH key": r"\A\s*(?:ssh|ecdsa|sk)-[\w@.-]+ AAAA",
}

# CBOR's major types (RFC 8949), and the label of a COSE key's type (RFC 9052).
_UNSIGNED, _NEGATIVE, _BYTES, _TEXT, _ARRAY, _MAP, _TAG, _SIMPLE = range(8)
_KTY = 1
_DEEPEST, _MOST_ITEMS = 8, 1000  # far beyond any key, or set of keys


def _refusal(what: str) -> InvalidValue:
    return InvalidValue(f"this is {what}, which is not read: give PEM, DER or the raw key")


def refuse_text(text: str) -> None:
    """Raise InvalidValue for a JSON Web Key or an OpenSSH key."""
    for what, pattern in _TEXT_FORMATS.items():
        if re.match(pattern, text):
            raise _refusal(what)


def refuse_cose(data: bytes) -> None:
    """Raise InvalidValue if the bytes are exactly a COSE key, or a set of them."""
    stream = io.BytesIO(data)
    try:
        value = _cbor(stream, _DEEPEST)
    except ValueError:
        return
    first = value[0] if isinstance(value, list) and value else value
    if isinstance(first, dict) and isinstance(first.get(_KTY), int | str) and not stream.read(1):
        raise _refusal("a COSE key")


def _exactly(stream: io.BytesIO, length: int) -> bytes:
    if length > len(stream.getbuffer()) - stream.tell():
        raise ValueError("truncated")
    return stream.read(length)


def _cbor(stream: io.BytesIO, depth: int) -> object:
    """Read one item of definite length, as COSE's are. Raises ValueError."""
    kind, number = divmod(_exactly(stream, 1)[0], 32)
    if number > 27 or not depth:
        raise ValueError("indefinite, reserved or too deep")
    if number >= 24:  # it follows, in 1, 2, 4 or 8 bytes
        number = int.from_bytes(_exactly(stream, 1 << number - 24))
    if kind in (_UNSIGNED, _NEGATIVE):
        return number if kind == _UNSIGNED else -1 - number
    if kind in (_BYTES, _TEXT):
        data = _exactly(stream, number)
        return data if kind == _BYTES else data.decode()
    if kind == _TAG:
        return _cbor(stream, depth - 1)
    if kind == _SIMPLE:
        return None
    if number > _MOST_ITEMS:
        raise ValueError("too many items")
    if kind == _ARRAY:
        return [_cbor(stream, depth - 1) for _ in range(number)]
    pairs = [(_cbor(stream, depth - 1), _cbor(stream, depth - 1)) for _ in range(number)]
    return {label: value for label, value in pairs if isinstance(label, int)}
