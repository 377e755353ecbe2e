"""Finding a library's functions, or saying why they cannot be called."""

import ctypes
from collections.abc import Callable, Collection
from typing import NamedTuple

from mayo._support import liboqs
from mayo.errors import InvalidValue
from mayo.params import Params
from mayo.params.file_fields import response_title

Function = Callable[..., int]

_SUFFIXES = ("_keypair", "_signature", "_verify", "", "_open")  # in the order of Functions
_EXPORT_THEM = (
    "Build it with -fvisibility=default, after any -fvisibility=hidden, or give its static "
    "archives or object files, which are linked whatever their visibility"
)


class Functions(NamedTuple):
    """Named as in NIST's API, after ``crypto_sign``. Any may be missing."""

    keypair: Function | None
    signature: Function | None
    verify: Function | None
    sign: Function | None = None
    open: Function | None = None


def _stems(names: Collection[str], prefix: str | None) -> list[str]:
    """Return what may stand for ``crypto_sign`` in a library's names, the likeliest first."""
    if prefix is not None:
        bare = prefix.rstrip("_")
        return [f"{prefix}crypto_sign", f"{bare}_crypto_sign", bare]
    stems = {name.removesuffix(suffix) for name in names for suffix in _SUFFIXES}
    return sorted(stem for stem in stems if stem.endswith("crypto_sign"))


def _for_the_set(stems: list[str], p: Params) -> list[str]:
    """Return the stems that name the set, as ``pqmayo_MAYO_1_opt_`` does; or else all."""
    family = p.name.partition("-")[0]
    return [stem for stem in stems if family in stem.lower().replace("_", "")] or stems


def entry_points(names: Collection[str], p: Params, prefix: str | None) -> list[str]:
    """Return those of a library's names that the tester may call."""
    if prefix is None and liboqs.MARK in names:
        return [name for name in liboqs.FUNCTIONS if name in names]
    stems = _stems(names, prefix)
    if prefix is None:
        stems = _for_the_set(stems, p)
    candidates = dict.fromkeys(stem + suffix for stem in stems for suffix in _SUFFIXES)
    return [name for name in candidates if name in names]


def _under(library: ctypes.CDLL, stem: str) -> Functions:
    return Functions(*(getattr(library, stem + suffix, None) for suffix in _SUFFIXES))


def _of_liboqs(library: ctypes.CDLL, p: Params) -> Functions:
    name = liboqs.algorithm_name(response_title(p))
    algorithm = liboqs.Binding(library).algorithm(name)
    if algorithm is None:
        raise InvalidValue(f"this liboqs has no algorithm {name}")

    def verify(sig: object, siglen: object, m: object, mlen: object, pk: object) -> int:
        return algorithm.verify(m, mlen, sig, siglen, pk)

    return Functions(algorithm.keypair, algorithm.sign, verify)


def lacks_functions(prefix: str | None) -> str:
    """Return the words for a library in which none of the functions was found."""
    if prefix is not None:
        return f"the library exports no {prefix}crypto_sign_keypair, or its like"
    return (
        "the library exports neither NIST's crypto_sign functions nor liboqs's OQS_SIG_new. "
        "If they are NAME_keypair and so on, give --prefix NAME"
    )


def find_functions(
    library: ctypes.CDLL, names: Collection[str], p: Params, prefix: str | None
) -> Functions:
    """Return a library's functions. ``names`` are all that it may have, exported or not."""
    if prefix is None and hasattr(library, liboqs.MARK):
        return _of_liboqs(library, p)
    # ELF may store a name only as the end of a longer one.
    stems = [stem for stem in _stems({*names, "crypto_sign"}, prefix) if any(_under(library, stem))]
    if not stems:
        if hidden := entry_points(names, p, prefix):
            raise InvalidValue(
                f"the functions are there and not exported: {', '.join(hidden)}. {_EXPORT_THEM}"
            )
        raise InvalidValue(
            f"{lacks_functions(prefix)}. They may also be hidden and stripped. {_EXPORT_THEM}"
        )
    if prefix is None and len(stems := _for_the_set(stems, p)) > 1:
        prefixes = ", ".join(repr(stem.removesuffix("crypto_sign")) for stem in stems)
        raise InvalidValue(f"the library has several prefixes. Choose with --prefix: {prefixes}")
    return _under(library, stems[0])
