"""Back ends that do all of the host's work and start no kernel. Their results mean nothing."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mayo.backends.cpu.backend import Buffer, NumbaBackend
from mayo.backends.cuda.backend import CudaBackend
from mayo.backends.cuda.batches import Batch
from mayo.backends.cuda.plan import LAUNCH_ITEMS, LAUNCH_MESSAGE_BYTES, Operation, Plan, Tuning
from mayo.backends.interface import MayoBackend, Traces
from mayo.keys.columns import ByteRows
from mayo.params import Params
from mayo.primitives.entry import Entry


class _IdleKernels(NumbaBackend):
    """Packs each batch as the CPU's back end does, and calls no entry."""

    def run(self, entry: Entry, *args: int | Buffer) -> int:
        return 0

    def run_recording(self, out: Traces, *args: Buffer) -> int:
        return 0


class _IdleGpu:
    """Fills, lends and wipes buffers as ``Gpu.run`` does, without the driver's calls."""

    tuning = Tuning()

    def __init__(self) -> None:
        self.data = self.out = np.zeros(0, np.int64)

    def upload(self, array: NDArray[np.int64]) -> object:
        return array

    def run(
        self,
        operation: Operation,
        plan: Plan,
        tables: object,
        batch: Batch,
        take: Callable[[ByteRows], object],
    ) -> None:
        for launch in batch.launches(LAUNCH_ITEMS, LAUNCH_MESSAGE_BYTES):
            words = launch.items * plan.out_words
            if launch.words > len(self.data):
                self.data = np.zeros(launch.words, np.int64)
            if words > len(self.out):
                self.out = np.zeros(words, np.int64)
            launch.write(self.data)
            take(self.out[:words].view(np.uint8).reshape(launch.items, -1))
            if plan.secret:
                self.data[: launch.words] = self.out[:words] = 0


def idle_backends(p: Params) -> list[MayoBackend]:
    """Return the "numba" and "cuda" back ends with their kernels left out."""
    return [_IdleKernels(p), CudaBackend(p, _IdleGpu())]
