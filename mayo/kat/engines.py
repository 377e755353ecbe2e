"""Every implementation behind the three operations that a known answer needs."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from mayo.errors import InvalidSignature, InvalidValue
from mayo.kat.records import Record
from mayo.registry import AnyParams, require_feature, scheme_of


class Engine(NamedTuple):
    params: AnyParams
    keygen: Callable[[bytes], bytes]  # secret key -> public key
    sign: Callable[[bytes, bytes, bytes], bytes]  # secret key, message, randomizer
    verify: Callable[[bytes, bytes, bytes], bool]  # public key, signature, message
    note: str = ""
    backend: str = "numba"  # what makes a secret key that is more than its seed

    def answer(self, request: Record) -> Record:
        inputs = request.inputs(self.params, backend=self.backend)
        results = self.keygen(inputs.secret_key), self.sign(*inputs)
        return request.answered(self.params, *results, backend=self.backend)


def _software(p: AnyParams, backend: str) -> Engine:
    PrivateKey, PublicKey = scheme_of(p).keys.PrivateKey, scheme_of(p).keys.PublicKey

    def keygen(secret_key: bytes) -> bytes:
        return PrivateKey.from_bytes(p, secret_key, backend=backend).public_key().to_bytes()

    def sign(secret_key: bytes, message: bytes, randomizer: bytes) -> bytes:
        key = PrivateKey.from_bytes(p, secret_key, backend=backend)
        return key.sign(message, rng=lambda length: randomizer)

    def verify(public_key: bytes, signature: bytes, message: bytes) -> bool:
        try:
            PublicKey.from_bytes(p, public_key, backend=backend).verify(signature, message)
        except InvalidSignature:
            return False
        return True

    return Engine(p, keygen, sign, verify, backend=backend)


def on_device(
    p: AnyParams, device: Any, seen: Callable[[Any], object] = lambda run: None
) -> Engine:
    """Return the engine of a core or a firmware, whose every run is shown to ``seen``."""

    def output(operation: str, *arguments: bytes) -> Any:
        seen(run := getattr(device, operation)(*arguments))
        return run.output

    return Engine(p, partial(output, "keygen"), partial(output, "sign"), partial(output, "verify"))


def _rtl(p: AnyParams, name: str) -> Engine:
    from mayo.hw.host import bind

    core = bind(p)
    if "keygen" in core.operations:
        return on_device(p, core)
    note = "The circuit has no key generation, so the kernels made the keys."
    return on_device(p, core)._replace(keygen=_software(p, "numba").keygen, note=note)


def _armv7m(p: AnyParams, name: str) -> Engine:
    require_feature(p, "armv7m", "the armv7m firmware")
    return on_device(p, import_module("mayo.armv7m").Firmware(p))


ENGINES: dict[str, Callable[[AnyParams, str], Engine]] = {
    "reference": _software,
    "numba": _software,
    "cuda": _software,
    "rtl": _rtl,
    "armv7m": _armv7m,
}


def check_engine_name(on: str) -> None:
    if on not in ENGINES:
        raise InvalidValue(f"unknown back end {on!r}: choose from {', '.join(ENGINES)}")


def engine(p: AnyParams, on: str) -> Engine:
    check_engine_name(on)
    return ENGINES[on](p, on)
