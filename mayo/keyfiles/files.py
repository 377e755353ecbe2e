"""Keys and signatures to and from paths."""

import os
import re
from collections.abc import Callable
from typing import TypeVar

from mayo._support.files import Output, PathLike, blaming, write_files
from mayo.errors import InvalidValue
from mayo.keyfiles import formats
from mayo.keys.private_key import BasePrivateKey
from mayo.registry import AnyParams, AnyPrivateKey, AnyPublicKey

T = TypeVar("T")

_LOOKS_PASTED = re.compile(r"(0x)?[0-9a-fA-F]{48,}|(?s:.*\n.*)")  # a seed in hex, or several lines


def _read(path: PathLike, decode: Callable[..., T], **options: object) -> T:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"expected a path, not {type(path).__name__}: decode_* reads contents")
    pasted = isinstance(path, str) and _LOOKS_PASTED.fullmatch(path)
    if pasted and not os.path.exists(path):  # keep a secret out of the "no such file" message
        raise InvalidValue("expected the name of a file, but this looks like its contents")
    with blaming(path), open(path, "rb") as file:
        return decode(file.read(formats.MAX_FILE_BYTES + 1), **options)


def read_private_key(
    path: PathLike, *, params: AnyParams | None = None, backend: str = "numba"
) -> AnyPrivateKey:
    """Read a private key's file, in any format. A raw or hex key needs ``params``."""
    return _read(path, formats.decode_private_key, params=params, backend=backend)


def read_public_key(
    path: PathLike, *, params: AnyParams | None = None, backend: str = "numba"
) -> AnyPublicKey:
    """Read a public key from its own file, a certificate or a private key's file."""
    return _read(path, formats.decode_public_key, params=params, backend=backend)


def read_signature(path: PathLike, params: AnyParams) -> bytes:
    """Read a signature's file: raw, hex or base64."""
    return _read(path, formats.decode_signature, params=params)


def write_key(
    key: AnyPrivateKey | AnyPublicKey,
    path: PathLike,
    *,
    public_path: PathLike | None = None,
    format: str = "mayo",
    seed_only: bool = False,
    layout: str = "openssl",
    force: bool = False,
) -> None:
    """Write a key, and with ``public_path`` also a private key's public key.

    A private key's file has mode 0600. An existing file raises FileExistsError unless ``force``,
    and stays whole if writing fails.
    """
    contents = formats.encode_key(key, format=format, seed_only=seed_only, layout=layout)
    outputs = [Output(path, [contents], secret=isinstance(key, BasePrivateKey))]
    if public_path is not None:
        if not isinstance(key, BasePrivateKey):
            raise InvalidValue("public_path goes with a private key, and this is a public key")
        public = formats.encode_key(key.public_key(), format=format, layout=layout)
        # It goes first: should only one file be replaced, the old secret is the one to keep.
        outputs.insert(0, Output(public_path, [public]))
    write_files(*outputs, force=force)
