"""Lets numba-cuda compile for an H100 with neither a driver nor NVRTC, a 90 MB download.

It asks them only which architecture to compile for, and where they are. Import this in a
subprocess: the patches are for good.
"""

from types import SimpleNamespace

from numba.cuda import cuda_paths, dispatcher
from numba.cuda.cudadrv import nvrtc

H100 = (9, 0)

dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=H100)
nvrtc.get_supported_ccs = lambda: [H100]
cuda_paths._get_nvrtc_path = lambda: None
