"""The GPU: launches on several streams, so that transfers overlap with kernels."""

from __future__ import annotations

import queue
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from mayo.backends.cuda.batches import Batch, Launch
from mayo.backends.cuda.device.team import SIMULATED
from mayo.backends.cuda.kernels import kernel
from mayo.backends.cuda.plan import (
    LAUNCH_ITEMS,
    LAUNCH_MESSAGE_BYTES,
    STREAMS,
    Operation,
    Plan,
    Tuning,
)
from mayo.keys.columns import ByteRows

if TYPE_CHECKING:
    from numba.cuda.cudadrv.devicearray import DeviceNDArray

_MOST_FREE_BYTES = 2**40  # the simulator reports infinity


class _Lane:
    """A stream and its memory. It has one launch at a time.

    One array on the device holds the launch's input, its output and its workspaces, in that order,
    so that one limit bounds them all. The first two have a twin in pinned memory on the host.
    """

    def __init__(self) -> None:
        self.stream = cuda.stream()
        self.host: NDArray[np.int64] = np.empty(0, np.int64)
        self.device: DeviceNDArray = None  # until the first launch
        self.items = 0
        self._input = self._output = self._workspaces = slice(0, 0)

    def load(self, plan: Plan, launch: Launch, most_bytes: int) -> None:
        """Make room for a launch, and start to upload its input."""
        self.stream.synchronize()  # a launch that was abandoned may still be running
        output_end = launch.words + launch.items * plan.out_words
        end = output_end + max(1, launch.items * plan.workspace_words)
        self._input = self._output = slice(0, 0)  # nothing to wipe, if there is no memory
        self._reserve(output_end, end, most_bytes // 8)
        self.items = launch.items
        self._input = slice(0, launch.words)
        self._output = slice(launch.words, output_end)
        self._workspaces = slice(output_end, end)
        launch.write(self.host)
        self._upload(self._input)

    def _reserve(self, host_words: int, device_words: int, most_words: int) -> None:
        def roomy(words: int) -> int:
            """Allocation is slow, so leave a quarter spare where the limit allows it."""
            return max(words, min(words + words // 4, most_words))

        if self.device is None or device_words > len(self.device):
            self.device = None
            if not SIMULATED:  # numba-cuda would put off freeing the old array
                cuda.current_context().memory_manager.deallocations.clear()
            self.device = cuda.device_array(roomy(device_words), np.int64)
        if host_words > len(self.host):
            self.host = cuda.pinned_array(roomy(host_words), np.int64)

    def _upload(self, words: slice) -> None:
        self.device[words].copy_to_device(self.host[words], stream=self.stream)

    def kernel_arguments(self) -> list[DeviceNDArray]:
        """Return the input, the output and the workspaces on the device."""
        return [self.device[words] for words in (self._input, self._output, self._workspaces)]

    def download(self) -> None:
        """Have the output copied to the host when the kernel has ended."""
        self.device[self._output].copy_to_host(self.host[self._output], stream=self.stream)

    def results(self) -> ByteRows:
        """Wait for the launch, and return a row of output for each item."""
        self.stream.synchronize()
        return self.host[self._output].view(np.uint8).reshape(self.items, -1)

    def wipe(self) -> None:
        """Zero the input and the output on both sides. The kernels zero their own workspaces."""
        used = slice(0, self._output.stop)
        try:
            self.stream.synchronize()
        finally:  # even if the GPU has failed
            self.host[used] = 0
        if used.stop:
            self._upload(used)
            self.stream.synchronize()  # so that no call returns while the device has its secret


@contextmanager
def _launch_settings() -> Iterator[None]:
    """Change two global settings for the time of a launch."""
    warns, interval = cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS, sys.getswitchinterval()
    cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = 0  # a batch of one is the caller's choice
    if SIMULATED:  # it polls its barriers, holding the interpreter for this long each time
        sys.setswitchinterval(1e-6)
    try:
        yield
    finally:
        cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = warns
        sys.setswitchinterval(interval)


class Gpu:
    """The first visible GPU, as a ``Launcher``. Threads share it."""

    def __init__(self) -> None:
        self.simulated = SIMULATED
        # Each simulated thread is a thread of Python's.
        self.tuning = Tuning(threads=3) if SIMULATED else Tuning()
        name = "numba-cuda's simulator" if SIMULATED else cuda.get_current_device().name
        self.name: str = name.decode() if isinstance(name, bytes) else name
        free = min(cuda.current_context().get_memory_info().free, _MOST_FREE_BYTES)
        self.lane_bytes = int(free) // 2 // STREAMS  # half of the free memory, in equal shares
        self._launching = threading.Lock()
        self._idle: queue.LifoQueue[_Lane] = queue.LifoQueue()
        for _ in range(STREAMS):
            self._idle.put(_Lane())

    def upload(self, array: NDArray[np.int64]) -> DeviceNDArray:
        """Return a copy of an array on the device."""
        on_device = cuda.to_device(array)
        cuda.synchronize()  # other streams do not wait for the default one
        return on_device

    def run(
        self,
        operation: Operation,
        plan: Plan,
        tables: object,
        batch: Batch,
        take: Callable[[ByteRows], object],
    ) -> None:
        """Run a batch, and lend ``take`` the outputs of each launch in turn: a row an item."""
        cuda.current_context()  # a new thread has none
        message_bytes = min(LAUNCH_MESSAGE_BYTES, self.lane_bytes // 4)
        room = self.lane_bytes - message_bytes - batch.fixed_bytes - 8  # a word if no workspaces
        most_items = max(1, room // (batch.item_bytes + plan.item_bytes))
        if not plan.baseline:
            most_items = min(most_items, LAUNCH_ITEMS)
        busy: deque[_Lane] = deque()

        def finish_oldest() -> None:
            take(busy[0].results())
            self._release(busy.popleft(), plan)

        try:
            for launch in batch.launches(most_items, message_bytes):
                # Waiting for a lane while holding one could leave two threads waiting for ever.
                while (lane := self._acquire(wait=not busy)) is None:
                    finish_oldest()
                busy.append(lane)
                lane.load(plan, launch, self.lane_bytes)
                self._start(lane, operation, plan, tables)
            while busy:
                finish_oldest()
        finally:
            self._abandon(busy, plan)

    def _acquire(self, *, wait: bool) -> _Lane | None:
        try:
            return self._idle.get(block=wait)
        except queue.Empty:
            return None

    def _release(self, lane: _Lane, plan: Plan) -> None:
        try:
            if plan.secret:
                lane.wipe()
        finally:
            self._idle.put(lane)

    def _abandon(self, lanes: deque[_Lane], plan: Plan) -> None:
        """Give back every lane, even if the GPU has failed, so that no other thread hangs."""
        if lanes:
            try:
                self._release(lanes.popleft(), plan)
            finally:
                self._abandon(lanes, plan)

    def _start(self, lane: _Lane, operation: Operation, plan: Plan, tables: object) -> None:
        shape = plan.blocks(lane.items), plan.block_threads, lane.stream, plan.shared_bytes
        with self._launching, _launch_settings():
            kernel(operation, plan)[shape](tables, *lane.kernel_arguments())
        lane.download()
