"""Keys and signatures to and from bytes, in whichever format."""

import io
import re
from contextlib import suppress
from functools import partial

from mayo._support.archives import unpacked
from mayo._support.inputs import as_bytes, boolean
from mayo._support.notices import notice
from mayo._support.text import decode
from mayo.errors import InvalidValue
from mayo.keyfiles import foreign, native, pem
from mayo.keyfiles.identifiers import identifier_of
from mayo.keyfiles.pasted import from_base64, is_plain_text, parse_pasted
from mayo.keyfiles.stored import Stored, stored_secret
from mayo.keys.base import BaseKey
from mayo.keys.private_key import BasePrivateKey
from mayo.registry import AnyParams, AnyPrivateKey, AnyPublicKey, scheme_of

MAX_FILE_BYTES = 4 * 2**20
FORMATS = ("mayo", "pem", "der", "raw", "hex")
LAYOUTS = ("openssl", "bouncycastle")

# How a key or a certificate starts, even one that was cut short. Random bytes do so once in 2^29.
_LENGTH = rb"(?:[\0-\x80]|\x81.|\x82..|\x83...)"
_KEY = rb"(?:\x02\x01.)?\x30%b\x06[\1-\x10][\x2a\x2b\x60]" % _LENGTH
_CERTIFICATE = rb"\x30\x82..(?:\xa0\x03\x02\x01|\x02[\1-\x15])"
_DER_START = re.compile(rb"\x30%b(?:%b|%b)" % (_LENGTH, _KEY, _CERTIFICATE), re.DOTALL)


def _within_limit(data: bytes, what: str) -> bytes:
    data = as_bytes(data, f"contents of a {what} file")
    if len(data) > MAX_FILE_BYTES:
        raise InvalidValue(f"a {what} file may hold {MAX_FILE_BYTES:,} bytes (the limit), no more")
    return data


def _contents(data: bytes, what: str, raw_lengths: tuple[int, ...]) -> bytes:
    """Return a file's contents, unpacked if it is compressed."""
    data = _within_limit(data, what)
    try:
        with unpacked(io.BytesIO(data)) as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except InvalidValue:
        if len(data) not in raw_lengths:  # raw bytes may start like an archive
            raise
    return _within_limit(data, what)


def _raw_lengths(p: AnyParams | None) -> tuple[int, ...]:
    """Return the lengths of a raw secret key, a public key, and both together."""
    if p is None:
        return ()
    scheme_of(p)  # raises TypeError for what is no set
    return p.secret_key_bytes, p.public_key_bytes, p.secret_key_bytes + p.public_key_bytes


def _bare(p: AnyParams, data: bytes, private: bool) -> Stored:
    """Read the specification's bytes, with nothing around them."""
    if len(data) not in _raw_lengths(p):
        foreign.refuse_cose(data)
    if not private or len(data) == p.public_key_bytes != p.secret_key_bytes:
        return Stored(p, public_key=data)
    return stored_secret(p, data)


def _pasted_or_raw(data: bytes, p: AnyParams) -> bytes:
    """Return the bytes that hex or base64 stands for, or else the data itself."""
    is_text = is_plain_text(data)
    if len(data) in _raw_lengths(p) and not is_text:
        return data
    try:
        pasted = parse_pasted(decode(data), "the key", least=min(_raw_lengths(p)))
    except InvalidValue:
        if is_text:
            raise
        return data  # raw, of a wrong length, which is the error to give
    return pasted if pasted or is_text else data


def _from_der(data: bytes, params: AnyParams | None) -> Stored:
    from mayo.keyfiles import der  # its ASN.1 structures take a while to load

    return der.decode(data, params)


def _is_other_der(data: bytes, params: AnyParams | None) -> bool:
    """Whether this is DER that is no key, such as a PKCS#12 store."""
    if not data.startswith(b"\x30") or len(data) in _raw_lengths(params) or is_plain_text(data):
        return False
    from mayo.keyfiles import der

    return der.is_sequence(data)


def _in_any_format(data: bytes, params: AnyParams | None, private: bool, backend: str) -> Stored:
    text = decode(data)
    if not data or (not text.strip() and params is None):
        raise InvalidValue("the key file is empty")
    foreign.refuse_text(text)
    if _DER_START.match(data):
        return _from_der(data, params)
    if native.is_native(text):
        return native.decode(text)
    if pem.is_pem(text):
        return pem.decode(text, partial(_from_der, params=params), private=private, backend=backend)
    if _DER_START.match(unarmoured := from_base64(text) or b""):
        return _from_der(unarmoured, params)
    if _is_other_der(data, params):
        return _from_der(data, params)
    if len(data) not in _raw_lengths(params):
        foreign.refuse_cose(data)
    if params is None:
        raise InvalidValue(
            "this is not a key file of ours, nor PEM or DER. A raw, hex or base64 key does not "
            "say which set it is for: give that with --set (params=)"
        )
    return _bare(params, _pasted_or_raw(data, params), private)


def _stored(data: bytes, params: AnyParams | None, *, private: bool, backend: str) -> Stored:
    stored = _in_any_format(_contents(data, "key", _raw_lengths(params)), params, private, backend)
    if params is not None and stored.params != params:
        raise InvalidValue(f"this key is for {stored.params.name}, not for {params.name}")
    for caution in stored.cautions:
        notice(caution)
    return stored


def _private_key(stored: Stored, backend: str) -> AnyPrivateKey:
    if stored.secret_key is None:
        raise InvalidValue("this is a public key, where a private key is needed")
    p = stored.params
    key = scheme_of(p).keys.PrivateKey.from_bytes(p, stored.secret_key, backend=backend)
    if p.secret_key_bytes > p.seed_bytes:
        key.public_key()  # raises if the rest of the key does not follow from its seed
    if stored.public_key is not None and stored.public_key != key.public_key().to_bytes():
        raise InvalidValue("the public key inside this private key does not match its seed")
    return key


def decode_private_key(
    data: bytes, *, params: AnyParams | None = None, backend: str = "numba"
) -> AnyPrivateKey:
    """Read a private key in any format. A raw or hex key needs ``params``; others must match."""
    return _private_key(_stored(data, params, private=True, backend=backend), backend)


def decode_public_key(
    data: bytes, *, params: AnyParams | None = None, backend: str = "numba"
) -> AnyPublicKey:
    """Read a public key in any format. A private key that says it is one gives its public key."""
    stored = _stored(data, params, private=False, backend=backend)
    if stored.secret_key is not None:
        return _private_key(stored, backend).public_key()
    assert stored.public_key is not None
    p = stored.params
    return scheme_of(p).keys.PublicKey.from_bytes(p, stored.public_key, backend=backend)


def decode_signature(data: bytes, params: AnyParams) -> bytes:
    """Read a raw, hex or base64 signature. A wrong length is left for ``verify`` to reject."""
    scheme_of(params)
    length = params.signature_bytes
    data = _contents(data, "signature", (length,))
    if len(data) == length:
        return data
    if is_plain_text(data):
        return parse_pasted(decode(data), "the signature", least=length)
    with suppress(InvalidValue):  # text, if what is not ASCII is in comments
        pasted = parse_pasted(decode(data), "the signature", least=length)
        return pasted if len(pasted) >= length else data  # a signed message may end in "x=12"
    return data


def encode_key(
    key: AnyPrivateKey | AnyPublicKey,
    *,
    format: str = "mayo",
    seed_only: bool = False,
    layout: str = "openssl",
) -> bytes:
    """Return a key file's contents, in the format "mayo", "pem", "der", "raw" or "hex".

    In PEM and DER the public key follows a private key's seed, unless ``seed_only``. They are laid
    out as OpenSSL reads them or, with ``layout="bouncycastle"``, as that library does.
    """
    if not isinstance(key, BaseKey):
        raise TypeError(f"expected a mayo.PrivateKey or mayo.PublicKey, not {type(key).__name__}")
    if format not in FORMATS:
        raise InvalidValue(f"unknown key format {format!r}: choose from {', '.join(FORMATS)}")
    if layout not in LAYOUTS:
        raise InvalidValue(f"unknown layout {layout!r}: choose from {', '.join(LAYOUTS)}")
    seed_only = boolean(seed_only, "seed_only")
    p, data, private = key.params, key.to_bytes(), isinstance(key, BasePrivateKey)
    stored = Stored(p, data) if private else Stored(p, public_key=data)
    bouncy_castle = layout == "bouncycastle"
    if format in ("pem", "der"):
        from mayo.keyfiles import der

        identifier_of(p)  # refuses a set that has none, before its public key is computed
        if isinstance(key, BasePrivateKey) and not (seed_only or bouncy_castle):
            stored = Stored(p, data, key.public_key().to_bytes())
        encoded = der.encode(stored, wrapped=bouncy_castle)
        return pem.encode(encoded, private=private) if format == "pem" else encoded
    if bouncy_castle:
        raise InvalidValue(f"a layout goes with the format pem or der, not with {format}")
    if format == "mayo":
        data = native.encode(stored)
    elif format == "hex":
        data = f"{data.hex()}\n".encode()
    return _within_limit(data, "key")  # never write what could not be read back
