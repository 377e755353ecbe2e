"""Back ends by name, each loaded when it is first asked for."""

from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from mayo._backend import Backend
from mayo.errors import InvalidValue
from mayo.params import Params


def _numba(params: Params) -> Backend:
    from mayo.kernels.backend import NumbaBackend

    return NumbaBackend(params)


def _reference(params: Params) -> Backend:
    from mayo.keys.on_reference import ReferenceBackend

    return ReferenceBackend(params)


def _cuda(params: Params, *, baseline: bool = False) -> Backend:
    from mayo.cuda.availability import the_gpu

    gpu = the_gpu()
    from mayo.cuda.backend import CudaBackend

    return CudaBackend(params, gpu, baseline=baseline)


_LOADERS: dict[str, Callable[[Params], Backend]] = {
    "numba": _numba,
    "reference": _reference,
    "cuda": _cuda,
    "cuda-baseline": lambda params: _cuda(params, baseline=True),
}

# Weak, so that a sweep over many sets does not keep the scratch memory of them all.
_loaded: WeakValueDictionary[tuple[Params, str], Backend] = WeakValueDictionary()
# Hashing a Params walks its exponent table, which takes as long as a tenth of a verification.
# An entry keeps its Params alive, so no other object can have that id meanwhile.
_by_identity: dict[tuple[int, str], tuple[Backend, Params]] = {}


def backend_for(params: Params, name: str) -> Backend:
    """Return the named back end for a parameter set, or raise: nothing falls back."""
    try:
        return _by_identity[id(params), name][0]
    except (KeyError, TypeError):
        pass
    _check(params, name)
    backend = _loaded.get((params, name))
    if backend is None:
        backend = _loaded[params, name] = _LOADERS[name](params)
    if len(_by_identity) >= 32:
        _by_identity.clear()
    _by_identity[id(params), name] = backend, params
    return backend


def _check(params: Any, name: Any) -> None:
    if isinstance(params, str):
        raise TypeError(f"params must be a mayo.Params, not str: use Params.named({params!r})")
    if not isinstance(params, Params):
        kind = f"{type(params).__module__}.{type(params).__qualname__}".removeprefix("builtins.")
        raise TypeError(f"a MAYO key needs a mayo.Params, not {kind}")
    if not isinstance(name, str) or name not in _LOADERS:
        raise InvalidValue(f"unknown back end {name!r}: choose from {', '.join(_LOADERS)}")
