"""PEM's armour around DER, and the choice of a key among a file's blocks."""

import base64
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from mayo._support.files import blaming
from mayo.errors import InvalidValue
from mayo.keyfiles.pasted import from_base64
from mayo.keyfiles.stored import Stored

_ARMOUR = re.compile(r"-----(BEGIN|END) ((?:\w[ .#-]?){1,40})-----")
_PRIVATE, _PUBLIC, _ENCRYPTED = "PRIVATE KEY", "PUBLIC KEY", "ENCRYPTED PRIVATE KEY"
_CERTIFICATE, _REQUEST = "CERTIFICATE", "CERTIFICATE REQUEST"
_OTHER_SPELLINGS = {
    "TRUSTED CERTIFICATE": _CERTIFICATE,
    "X509 CERTIFICATE": _CERTIFICATE,
    "X.509 CERTIFICATE": _CERTIFICATE,
    "NEW CERTIFICATE REQUEST": _REQUEST,
}
# The block that is used, by whether a private key is wanted. The last ones give a better error.
_PREFERENCE = {
    True: (_PRIVATE, _ENCRYPTED, _PUBLIC, _CERTIFICATE, _REQUEST),
    False: (_PUBLIC, _PRIVATE, _CERTIFICATE, _REQUEST, _ENCRYPTED),
}


class _Block(NamedTuple):
    label: str
    line: int
    body: str

    def __str__(self) -> str:
        return f"the {self.label} at line {self.line}"

    @property
    def is_encrypted(self) -> bool:
        return self.label == _ENCRYPTED or "Proc-Type: 4,ENCRYPTED" in self.body

    def der(self) -> bytes:
        if self.is_encrypted:
            raise InvalidValue("the private key is encrypted: decrypt it with `openssl pkey` first")
        if (data := from_base64(self.body)) is None:
            raise InvalidValue(
                f"line {self.line}: the PEM block that starts here is not valid base64"
            )
        return data


def is_pem(text: str) -> bool:
    return "-----BEGIN " in text or "-----END " in text


def encode(der: bytes, *, private: bool) -> bytes:
    label = _PRIVATE if private else _PUBLIC
    body = base64.b64encode(der).decode()
    lines = [f"-----BEGIN {label}-----", *re.findall(".{1,64}", body), f"-----END {label}-----"]
    return "".join(f"{line}\n" for line in lines).encode()


def _blocks(text: str) -> list[_Block]:
    marks = list(_ARMOUR.finditer(text))
    begins, ends = marks[::2], marks[1::2]
    expected = [(edge, begin[2]) for begin in begins for edge in ("BEGIN", "END")]
    if not marks or [mark.groups() for mark in marks] != expected:
        raise InvalidValue("the PEM file is truncated or damaged: BEGIN and END do not pair up")
    blocks, line, counted = [], 1, 0
    for begin, end in zip(begins, ends, strict=True):
        line, counted = line + text.count("\n", counted, begin.start()), begin.start()
        label = _OTHER_SPELLINGS.get(begin[2], begin[2])
        blocks.append(_Block(label, line, text[begin.end() : end.start()]))
    return blocks


def decode(
    text: str, read_der: Callable[[bytes], Stored], *, private: bool, backend: str
) -> Stored:
    """Return the key of the wanted kind or, if there is none, that of the other kind.

    All of the file's blocks must be about that key, but for the rest of a chain of certificates.
    """
    blocks = _blocks(text)
    candidates = (b for label in _PREFERENCE[private] for b in blocks if b.label == label)
    if (chosen := next(candidates, None)) is None:
        raise InvalidValue(
            f"the PEM file holds no MAYO key: its first block is a {blocks[0].label}"
        )
    count = sum(block.label == chosen.label for block in blocks)
    if count > 1 and chosen.label not in (_CERTIFICATE, _ENCRYPTED):
        raise InvalidValue(f"the PEM file has {count} {chosen.label} blocks: keep one")
    stored = read_der(chosen.der())
    cautions = list(stored.cautions)
    if count > 1:
        cautions.append(
            f"of the {count} certificates the first is used, as a chain starts with the signer"
        )
    if encrypted := next((block for block in blocks if block.is_encrypted), None):
        cautions.append(f"{encrypted} is encrypted, and was not compared with {chosen}")
    others = [b for b in blocks if b.label != chosen.label and not b.is_encrypted]
    if others:
        identity = stored.identity(backend)
        _require_agreement(chosen, others, lambda der: read_der(der).identity(backend) == identity)
    return replace(stored, cautions=tuple(cautions))


def _require_agreement(
    chosen: _Block, others: list[_Block], has_same_key: Callable[[bytes], bool]
) -> None:
    def disagreement(other: object) -> InvalidValue:
        return InvalidValue(
            f"{chosen} and {other} hold different keys: keep only the one that you mean"
        )

    for block in others:
        if block.label in (_PRIVATE, _PUBLIC, _REQUEST):
            with blaming(f"{block} must have the same key as {chosen}, and cannot be read"):
                same = has_same_key(block.der())
            if not same:
                raise disagreement(block)
        elif block.label.endswith((_PRIVATE, _PUBLIC)):  # RSA's, say
            raise disagreement(block)
    # A chain may be in either order, and an issuer's key may be of any algorithm.
    certificates = [block for block in others if block.label == _CERTIFICATE]
    for block in certificates:
        with suppress(InvalidValue):
            if has_same_key(block.der()):
                return
    if len(certificates) == 1:
        with blaming(f"{certificates[0]} must have the same key as {chosen}, and cannot be read"):
            has_same_key(certificates[0].der())
        raise disagreement(certificates[0])
    if certificates:
        raise disagreement(f"all {len(certificates)} certificates")
