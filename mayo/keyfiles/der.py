"""Keys in ASN.1: PKCS#8, SubjectPublicKeyInfo, and the key inside a certificate or a request."""

from dataclasses import replace

from pyasn1.codec.ber import decoder
from pyasn1.codec.der import encoder
from pyasn1.type import char, namedtype, tag, univ
from pyasn1.type.base import Asn1Type
from pyasn1_modules import rfc2986, rfc5280, rfc5652, rfc5958, rfc7292

from mayo.errors import InvalidValue
from mayo.keyfiles.identifiers import has_identifier, identifier_of, set_named_by
from mayo.keyfiles.stored import Stored, stored_secret
from mayo.params import Params
from mayo.registry import AnyParams

_MAX_BYTES = 2**16  # ten times the largest compact key
_UNREAD = {
    "an encrypted key: decrypt it with `openssl pkey` first": rfc5958.EncryptedPrivateKeyInfo,
    "a PKCS#12 key store: take the key out with `openssl pkcs12` first": rfc7292.PFX,
    "a CMS (PKCS#7) message, not a key": rfc5652.ContentInfo,
    "a list of revoked certificates, not a key": rfc5280.CertificateList,
}


def _tagged(structure: Asn1Type, number: int) -> Asn1Type:
    """Return the structure as ``[number] IMPLICIT``."""
    return structure.subtype(implicitTag=tag.Tag(tag.tagClassContext, tag.tagFormatSimple, number))


_TAGGED_SEED = _tagged(univ.OctetString(), 0)
_PURPOSES = univ.SequenceOf(componentType=univ.ObjectIdentifier())
# What `openssl x509 -trustout` puts after a certificate.
_TRUST_SETTINGS = univ.Sequence(
    componentType=namedtype.NamedTypes(
        namedtype.OptionalNamedType("trust", _PURPOSES),
        namedtype.OptionalNamedType("reject", _tagged(_PURPOSES, 0)),
        namedtype.OptionalNamedType("alias", char.UTF8String()),
        namedtype.OptionalNamedType("keyid", univ.OctetString()),
        namedtype.OptionalNamedType("other", _tagged(univ.SequenceOf(componentType=univ.Any()), 1)),
    )
)


def encode(stored: Stored, *, wrapped: bool) -> bytes:
    """Return a key's DER. With ``wrapped``, a public key is an OCTET STRING in its BIT STRING."""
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


def _parsed(data: bytes, structure: Asn1Type) -> tuple[Asn1Type | None, bytes]:
    """Return the value that the data starts with, or None, and the bytes after that value."""
    try:
        return decoder.decode(data, asn1Spec=structure)
    except Exception:  # pyasn1 raises more than its own errors, and they quote the secret
        return None, b""


def _whole(data: bytes, structure: Asn1Type) -> Asn1Type | None:
    """Return the value, if it is all of the data."""
    value, rest = _parsed(data, structure)
    return None if rest else value


def is_sequence(data: bytes) -> bool:
    return len(data) <= _MAX_BYTES and _whole(data, univ.SequenceOf(univ.Any())) is not None


def _params(algorithm: rfc5280.AlgorithmIdentifier) -> Params:
    name = set_named_by(str(algorithm["algorithm"]))
    if algorithm["parameters"].isValue:
        raise InvalidValue("the algorithm identifier of a MAYO key must have no parameters")
    return Params.named(name)


def _public_bytes(bits: univ.BitString, p: AnyParams) -> bytes:
    if len(bits) % 8:
        raise InvalidValue("the public key's BIT STRING is not a whole number of bytes")
    key = bits.asOctets()
    inner = None if len(key) == p.public_key_bytes else _whole(key, univ.OctetString())
    return key if inner is None else bytes(inner)


def _borrowed(identified: Params, given: Params) -> str:
    return f"the key has the identifier of {identified.name}, and is read as {given.name}"


def _public(
    algorithm: rfc5280.AlgorithmIdentifier, bits: univ.BitString, given: AnyParams | None
) -> Stored:
    p = _params(algorithm)
    key = _public_bytes(bits, p)
    if len(key) == p.public_key_bytes:
        return Stored(p, public_key=key)
    if isinstance(given, Params) and len(key) == given.public_key_bytes:
        return Stored(given, public_key=key, cautions=(_borrowed(p, given),))
    raise InvalidValue(
        f"the key has the identifier of {p.name}, whose public key must be {p.public_key_bytes} "
        f"bytes long, not {len(key)}: if its maker has a set of its own, give that with --set"
    )


def _seed(contents: bytes, p: Params, given: AnyParams | None) -> Stored:
    """Read the contents of PKCS#8's privateKey, in each layout that we know."""
    if len(contents) in (p.secret_key_bytes, p.secret_key_bytes + p.public_key_bytes):
        return stored_secret(p, contents)
    if (inner := _whole(contents, univ.OctetString())) is not None:
        return stored_secret(p, bytes(inner))
    if (inner := _whole(contents, _TAGGED_SEED)) is None:
        raise InvalidValue(
            f"the private key's {len(contents)} bytes are in a layout that is not read: "
            "we read an OCTET STRING or a [0] that holds the seed"
        )
    # The programs that tag a seed also borrow identifiers, and no size shows when.
    if isinstance(given, Params) and not has_identifier(given):
        return replace(stored_secret(given, bytes(inner)), cautions=(_borrowed(p, given),))
    return stored_secret(p, bytes(inner))


def _private(info: rfc5958.OneAsymmetricKey, given: AnyParams | None) -> Stored:
    p = _params(info["privateKeyAlgorithm"])
    if info["version"] not in (0, 1):
        raise InvalidValue("the PKCS#8 version must be 0 or 1")
    stored = _seed(bytes(info["privateKey"]), p, given)
    if not info["publicKey"].isValue:
        return stored
    public_key = _public_bytes(info["publicKey"], stored.params)
    if stored.public_key not in (None, public_key):
        raise InvalidValue("this private key holds two public keys that differ")
    return replace(stored, public_key=public_key)


def _subject(info: rfc5280.SubjectPublicKeyInfo, given: AnyParams | None, *cautions: str) -> Stored:
    stored = _public(info["algorithm"], info["subjectPublicKey"], given)
    return replace(stored, cautions=(*stored.cautions, *cautions))


def _certificate(info: rfc5280.Certificate, given: AnyParams | None) -> Stored:
    caution = (
        "the key is a certificate's: no chain was checked, nor its signature, dates or purposes"
    )
    return _subject(info["tbsCertificate"]["subjectPublicKeyInfo"], given, caution)


def _request(info: rfc2986.CertificationRequest, given: AnyParams | None) -> Stored:
    caution = "the key is a certificate request's: no chain was checked, nor its signature"
    return _subject(info["certificationRequestInfo"]["subjectPKInfo"], given, caution)


_READERS = [
    (rfc5958.OneAsymmetricKey, _private),
    (rfc5280.SubjectPublicKeyInfo, _subject),
    (rfc5280.Certificate, _certificate),
    (rfc2986.CertificationRequest, _request),
]


def decode(data: bytes, given: AnyParams | None) -> Stored:
    """Read a key. The set that the user gave counts only where the identifier cannot be right."""
    if len(data) > _MAX_BYTES:
        raise InvalidValue(
            f"the DER encoding is over the limit of {_MAX_BYTES:,} bytes. An expanded key is that "
            "large, and only compact keys are read"
        )
    for structure, read in _READERS:
        value, rest = _parsed(data, structure())
        if value is None:
            continue
        if rest and not (read is _certificate and _whole(rest, _TRUST_SETTINGS) is not None):
            raise InvalidValue(f"the key's DER encoding is followed by {len(rest)} more bytes")
        return read(value, given)
    for what, structure in _UNREAD.items():
        if _whole(data, structure()) is not None:
            raise InvalidValue(f"this is {what}")
    if is_sequence(data) or not data.startswith(b"\x30"):
        raise InvalidValue(
            "this is not a PKCS#8 private key, a SubjectPublicKeyInfo, a certificate or a request"
        )
    raise InvalidValue("the key's DER encoding is truncated or damaged")
