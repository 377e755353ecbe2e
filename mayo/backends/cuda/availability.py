"""Whether kernels can run here, and what is missing if they cannot."""

import importlib
import importlib.metadata
import importlib.util
import threading
from functools import cache, partial
from typing import TYPE_CHECKING

from mayo._support.extras import install_command
from mayo.errors import BackendUnavailable
from mayo.params import Params

if TYPE_CHECKING:
    from mayo.backends.cuda.backend import CudaBackend
    from mayo.backends.cuda.gpu import Gpu

_EXTRA = f"the cuda extra: run {install_command('cuda')}"
_OLDEST_GPU = (6, 1)  # the first compute capability with dp4a, which the look-ups of AES use
_opening = threading.Lock()


def _missing(what: str, cause: object = "") -> BackendUnavailable:
    first_line = str(cause).strip().partition("\n")[0]
    detail = f" ({first_line})" if first_line else ""
    return BackendUnavailable(f"the cuda back end needs {what}{detail}")


def _bad_pairing(error: AttributeError) -> BackendUnavailable:
    numpy, numba = map(importlib.metadata.version, ("numpy", "numba"))
    return BackendUnavailable(
        f"this numba-cuda does not work with NumPy {numpy} and numba {numba} ({error}). It needs "
        f"a NumPy before 2.5: run {install_command('cuda')}"
    )


def _check() -> None:
    """Raise BackendUnavailable unless the extra, the driver and a suitable GPU are there."""
    # Without numba-cuda, numba.cuda is an older copy that numba has stopped developing.
    if importlib.util.find_spec("numba_cuda") is None:
        raise _missing(_EXTRA, "numba-cuda is not installed")
    try:
        cuda = importlib.import_module("numba.cuda")
        if cuda.config.ENABLE_CUDASIM:
            return
        importlib.import_module("numba.cuda.cudaimpl")  # else loaded by the first compilation
    except (ImportError, RuntimeError) as error:
        raise _missing(_EXTRA, error) from error
    except AttributeError as error:
        raise _bad_pairing(error) from error
    try:
        gpus = len(cuda.gpus) if cuda.is_available() else 0
        capability = tuple(cuda.get_current_device().compute_capability) if gpus else ()
    except Exception as error:  # the driver's errors have no common base
        raise _missing("an NVIDIA GPU and its driver", error) from error
    if not gpus:
        raise _missing("an NVIDIA GPU and its driver", cuda.cuda_error() or "no GPU is visible")
    if capability < _OLDEST_GPU:
        needed, found = (".".join(map(str, pair)) for pair in (_OLDEST_GPU, capability))
        raise _missing(f"a GPU of compute capability {needed} or later", f"this one has {found}")
    for library in ("nvvm", "nvrtc", "nvJitLink"):
        try:
            importlib.import_module("cuda.pathfinder").load_nvidia_dynamic_lib(library)
        except RuntimeError as error:
            raise _missing(_EXTRA, f"NVIDIA's {library} library was not found") from error


@cache
def _open() -> "Gpu":
    _check()
    from mayo.backends.cuda.gpu import Gpu

    return Gpu()


def the_gpu() -> "Gpu":
    """Return the GPU, or raise BackendUnavailable."""
    with _opening:
        return _open()


def backend(params: Params, *, baseline: bool = False) -> "CudaBackend":
    """Return the back end for a set, or raise BackendUnavailable."""
    gpu = the_gpu()
    from mayo.backends.cuda.backend import CudaBackend

    return CudaBackend(params, gpu, baseline=baseline)


baseline_backend = partial(backend, baseline=True)
