"""The toolkit's own implementations by name, and the known answers that one gives."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

from mayo.errors import InvalidValue
from mayo.kat.records import Record
from mayo.keys.implementation import Implementation, Software
from mayo.registry import AnyParams, require_feature, scheme_of


def _software(p: AnyParams, backend: str) -> Software[AnyParams]:
    return Software(scheme_of(p), p, backend)


def _core(p: AnyParams) -> Implementation[AnyParams]:
    from mayo.hw.host import bind

    return bind(p)


def _firmware(p: AnyParams) -> Implementation[AnyParams]:
    require_feature(p, "armv7m", "the armv7m firmware")
    return import_module("mayo.armv7m").Firmware(p)


MAKERS: dict[str, Callable[[AnyParams], Implementation[AnyParams]]] = {
    "reference": partial(_software, backend="reference"),
    "numba": partial(_software, backend="numba"),
    "cuda": partial(_software, backend="cuda"),
    "rtl": _core,
    "armv7m": _firmware,
}


def check_name(name: str) -> None:
    """Refuse a name that no implementation has, without building any."""
    if name not in MAKERS:
        raise InvalidValue(f"unknown back end {name!r}: choose from {', '.join(MAKERS)}")


def implementation(p: AnyParams, name: str) -> Implementation[AnyParams]:
    """Return the implementation of a set that ``--on`` knows by this name."""
    check_name(name)
    return MAKERS[name](p)


def answer(machine: Implementation[AnyParams], request: Record) -> Record:
    """Return the response that an implementation gives to a request of a known-answer file.

    The kernels make what a core cannot: a secret key that is more than its seed, and the public
    key if the core has no key generation.
    """
    p = machine.params
    software = machine if isinstance(machine, Software) else _software(p, "numba")
    key_maker = machine if "keygen" in machine.operations else software
    inputs = request.inputs(p, backend=software.backend)
    public_key = key_maker.keygen(inputs.secret_key).output
    signature = machine.sign(*inputs).output
    return request.answered(p, public_key, signature, backend=software.backend)


def note(machine: Implementation[AnyParams]) -> str:
    """Return what a report must say about the answers of an implementation, or ""."""
    if "keygen" in machine.operations:
        return ""
    return "The circuit has no key generation, so the kernels made the keys."
