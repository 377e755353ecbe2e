"""Every implementation behind the three operations that a known answer needs."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from mayo.errors import InvalidSignature, InvalidValue
from mayo.kat.records import Record
from mayo.keys import PrivateKey, PublicKey
from mayo.params import Params


class Engine(NamedTuple):
    params: Params
    keygen: Callable[[bytes], bytes]  # secret key -> public key
    sign: Callable[[bytes, bytes, bytes], bytes]  # secret key, message, randomizer
    verify: Callable[[bytes, bytes, bytes], bool]  # public key, signature, message
    note: str = ""

    def answer(self, request: Record) -> Record:
        inputs = request.inputs(self.params)
        return request.answered(self.params, self.keygen(inputs.secret_key), self.sign(*inputs))


def _software(p: Params, backend: str) -> Engine:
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

    return Engine(p, keygen, sign, verify)


def _output_of(run: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: run(*arguments).output


def _rtl(p: Params, name: str) -> Engine:
    core = import_module("mayo.hw").Accelerator(p)
    return Engine(p, _output_of(core.keygen), _output_of(core.sign), _output_of(core.verify))


def _armv7m(p: Params, name: str) -> Engine:
    firmware = import_module("mayo.armv7m").Firmware(p)
    keygen = _software(p, "reference").keygen
    note = "The firmware has no key generation, so the reference made the public keys."
    return Engine(p, keygen, _output_of(firmware.sign), _output_of(firmware.verify), note)


ENGINES: dict[str, Callable[[Params, str], Engine]] = {
    "reference": _software,
    "numba": _software,
    "cuda": _software,
    "rtl": _rtl,
    "armv7m": _armv7m,
}


def check_engine_name(on: str) -> None:
    if on not in ENGINES:
        raise InvalidValue(f"unknown back end {on!r}: choose from {', '.join(ENGINES)}")


def engine(p: Params, on: str) -> Engine:
    check_engine_name(on)
    return ENGINES[on](p, on)
