"""Keys in ASN.1: PKCS#8, SubjectPublicKeyInfo, and the key inside a certificate or a request."""

from typing import Any

from pyasn1.codec.ber import decoder
from pyasn1.codec.der import encoder
from pyasn1.type import tag, univ
from pyasn1_modules import rfc2986, rfc5280, rfc5652, rfc5958, rfc7292

from mayo._support.notices import notice
from mayo.errors import InvalidValue
from mayo.keyfiles.identifiers import has_identifier, identifier_of, set_named_by
from mayo.keyfiles.stored import Stored, stored_secret
from mayo.params import Params
from mayo.registry import AnyParams

_MAX_BYTES = 2**16  # ten times the largest compact key
_TAGGED_SEED = univ.OctetString().subtype(
    implicitTag=tag.Tag(tag.tagClassContext, tag.tagFormatSimple, 0)
)
_UNREAD = {
    "an encrypted key: decrypt it with `openssl pkey` first": rfc5958.EncryptedPrivateKeyInfo,
    "a PKCS#12 key store: take the key out with `openssl pkcs12` first": rfc7292.PFX,
    "a CMS (PKCS#7) message, not a key": rfc5652.ContentInfo,
    "a list of revoked certificates, not a key": rfc5280.CertificateList,
}


def encode(stored: Stored, *, wrapped: bool) -> bytes:
    """With ``wrapped``, a public key is an OCTET STRING inside its BIT STRING."""
    oid = identifier_of(stored.params)
    if stored.secret_key is None:
        key = encoder.encode(univ.OctetString(stored.public_key)) if wrapped else stored.public_key
        info = rfc5280.SubjectPublicKeyInfo()
        info["algorithm"]["algorithm"] = oid
        info["subjectPublicKey"] = univ.BitString.fromOctetString(key)
    else:
        info = rfc5958.OneAsymmetricKey()
        info["version"] = 0
        info["privateKeyAlgorithm"]["algorithm"] = oid
        secret = univ.OctetString(stored.secret_key + (stored.public_key or b""))
        info["privateKey"] = encoder.encode(secret)
    return encoder.encode(info)


def _parsed(data: bytes, structure: Any) -> tuple[Any, bytes | None]:
    """Return the value and the bytes after it, or None twice."""
    try:
        return decoder.decode(data, asn1Spec=structure)
    except Exception:  # pyasn1 raises more than its own errors, and they quote the secret
        return None, None


def _whole(data: bytes, structure: Any) -> Any:
    value, rest = _parsed(data, structure)
    return value if rest == b"" else None


def is_sequence(data: bytes) -> bool:
    return len(data) <= _MAX_BYTES and _whole(data, univ.SequenceOf(univ.Any())) is not None


def _params(algorithm: Any) -> Params:
    name = set_named_by(str(algorithm["algorithm"]))
    if algorithm["parameters"].isValue:
        raise InvalidValue("the algorithm identifier of a MAYO key must have no parameters")
    return Params.named(name)


def _public_bytes(bits: Any, p: AnyParams) -> bytes:
    if len(bits) % 8:
        raise InvalidValue("the public key's BIT STRING is not a whole number of bytes")
    key = bits.asOctets()
    inner = None if len(key) == p.public_key_bytes else _whole(key, univ.OctetString())
    return key if inner is None else bytes(inner)


def _instead(identified: Params, given: AnyParams) -> AnyParams:
    notice(f"the key has the identifier of {identified.name}, and is read as {given.name}")
    return given


def _public(algorithm: Any, bits: Any, given: AnyParams | None) -> Stored:
    p = _params(algorithm)
    key = _public_bytes(bits, p)
    if len(key) == p.public_key_bytes:
        return Stored(p, public_key=key)
    if isinstance(given, Params) and len(key) == given.public_key_bytes:
        return Stored(_instead(p, given), public_key=key)
    raise InvalidValue(
        f"the key has the identifier of {p.name}, whose public key must be {p.public_key_bytes} "
        f"bytes long, not {len(key)}: if its maker has a set of its own, give that with --set"
    )


def _private(info: Any, given: AnyParams | None) -> Stored:
    p: Any = _params(info["privateKeyAlgorithm"])
    if info["version"] not in (0, 1):
        raise InvalidValue("the PKCS#8 version must be 0 or 1")
    secret = bytes(info["privateKey"])
    if len(secret) not in (p.secret_key_bytes, p.secret_key_bytes + p.public_key_bytes):
        inner = _whole(secret, univ.OctetString())
        if inner is None and (inner := _whole(secret, _TAGGED_SEED)) is not None:
            # The programs that tag a seed also borrow identifiers, and no size shows when.
            borrowed = isinstance(given, Params) and not has_identifier(given)
            p = _instead(p, given) if given and borrowed else p
        if inner is None:
            raise InvalidValue(
                f"the private key's {len(secret)} bytes are in a layout that is not read: "
                "we read an OCTET STRING or a [0] that holds the seed"
            )
        secret = bytes(inner)
    stored = stored_secret(p, secret)
    if not info["publicKey"].isValue:
        return stored
    public_key = _public_bytes(info["publicKey"], p)
    if stored.public_key not in (None, public_key):
        raise InvalidValue("this private key holds two public keys that differ")
    return Stored(p, stored.secret_key, public_key)


def _subject(info: Any, given: AnyParams | None, remark: str = "") -> Stored:
    stored = _public(info["algorithm"], info["subjectPublicKey"], given)
    if remark:
        notice(remark)
    return stored


def _certificate(info: Any, given: AnyParams | None) -> Stored:
    remark = "the key is a certificate's: no chain was checked, nor its signature or dates"
    return _subject(info["tbsCertificate"]["subjectPublicKeyInfo"], given, remark)


def _request(info: Any, given: AnyParams | None) -> Stored:
    remark = "the key is a certificate request's: no chain was checked, nor its signature"
    return _subject(info["certificationRequestInfo"]["subjectPKInfo"], given, remark)


_READERS = [
    (rfc5958.OneAsymmetricKey, _private),
    (rfc5280.SubjectPublicKeyInfo, _subject),
    (rfc5280.Certificate, _certificate),
    (rfc2986.CertificationRequest, _request),
]


def decode(data: bytes, given: AnyParams | None) -> Stored:
    """``given`` is the set that the user named. It counts where the identifier cannot be right."""
    if len(data) > _MAX_BYTES:
        raise InvalidValue(
            f"the DER encoding is over the limit of {_MAX_BYTES:,} bytes. An expanded key is that "
            "large, and only compact keys are read"
        )
    for structure, read in _READERS:
        value, rest = _parsed(data, structure())
        if rest:
            raise InvalidValue(f"the key's DER encoding is followed by {len(rest)} more bytes")
        if value is not None:
            return read(value, given)
    for what, structure in _UNREAD.items():
        if _whole(data, structure()) is not None:
            raise InvalidValue(f"this is {what}")
    if is_sequence(data) or not data.startswith(b"\x30"):
        raise InvalidValue(
            "this is not a PKCS#8 private key, a SubjectPublicKeyInfo, a certificate or a request"
        )
    raise InvalidValue("the key's DER encoding is truncated or damaged")
