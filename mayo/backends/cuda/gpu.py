"""The GPU: launches on several streams, so that transfers overlap with kernels."""

import queue
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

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

Rows = NDArray[np.uint8]


class _Buffer:
    """Words on the device, and perhaps their twin in pinned memory, which grow when they must."""

    def __init__(self, *, pinned: bool) -> None:
        self.pinned, self.capacity, self.used = pinned, 0, 0
        self.host: Any = None
        self.device: Any = None

    def reserve(self, words: int) -> None:
        self.used = max(1, words)
        if self.used > self.capacity:
            self.capacity, self.host, self.device = 0, None, None
            capacity = self.used + self.used // 4  # pinning is slow, so leave room
            self.device = cuda.device_array(capacity, np.int64)
            self.host = cuda.pinned_array(capacity, np.int64) if self.pinned else None
            self.capacity = capacity

    def upload(self, stream: Any) -> None:
        self.device[: self.used].copy_to_device(self.host[: self.used], stream=stream)

    def download(self, stream: Any) -> None:
        self.device[: self.used].copy_to_host(self.host[: self.used], stream=stream)


class _Lane:
    """A stream and its buffers. It has one launch at a time."""

    def __init__(self) -> None:
        self.stream = cuda.stream()
        self.data, self.out = _Buffer(pinned=True), _Buffer(pinned=True)
        self.workspaces = _Buffer(pinned=False)
        self.items = 0

    def load(self, plan: Plan, launch: Launch) -> None:
        self.stream.synchronize()  # an earlier wipe may still be reading the pinned buffers
        self.items = launch.items
        self.data.reserve(launch.words)
        self.out.reserve(launch.items * plan.out_words)
        self.workspaces.reserve(launch.items * plan.workspace_words)
        launch.write(self.data.host)
        self.data.upload(self.stream)

    def results(self) -> Rows:
        self.stream.synchronize()
        return self.out.host[: self.out.used].view(np.uint8).reshape(self.items, -1)

    def wipe(self) -> None:
        self.stream.synchronize()
        for buffer in (self.data, self.out):
            if buffer.capacity:
                buffer.host[: buffer.used] = 0
                buffer.upload(self.stream)


@contextmanager
def _launch_settings() -> Iterator[None]:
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
    """The first visible GPU. Threads share it."""

    def __init__(self) -> None:
        self.simulated = SIMULATED
        # Each simulated thread is a thread of Python's.
        self.tuning = Tuning(threads=3) if SIMULATED else Tuning()
        name = "numba-cuda's simulator" if SIMULATED else cuda.get_current_device().name
        self.name: str = name.decode() if isinstance(name, bytes) else name
        free = min(cuda.current_context().get_memory_info().free, 2**40)
        self.lane_bytes = int(free) // (2 * STREAMS)
        self._launching = threading.Lock()
        self._idle: queue.LifoQueue[_Lane] = queue.LifoQueue()
        for _ in range(STREAMS):
            self._idle.put(_Lane())

    def upload(self, array: NDArray[np.int64]) -> Any:
        on_device = cuda.to_device(array)
        cuda.synchronize()  # other streams do not wait for the default one
        return on_device

    def run(
        self,
        operation: Operation,
        plan: Plan,
        tables: Any,
        batch: Batch,
        take: Callable[[Rows], object],
    ) -> None:
        """Run a batch, and pass ``take`` the outputs of each launch in turn: a row an item.

        The rows are only lent.
        """
        cuda.current_context()  # a new thread has none
        message_bytes = min(LAUNCH_MESSAGE_BYTES, self.lane_bytes // 4)
        room = self.lane_bytes - message_bytes - len(batch.expanded)
        items = max(1, room // (batch.item_bytes + plan.item_bytes))
        busy: deque[_Lane] = deque()

        def finish_oldest() -> None:
            take(busy[0].results())
            self._release(busy.popleft(), plan)

        try:
            most = items if plan.baseline else min(items, LAUNCH_ITEMS)
            for launch in batch.launches(most, message_bytes):
                # Waiting for a lane while holding one could leave two threads waiting for ever.
                while (lane := self._acquire(wait=not busy)) is None:
                    finish_oldest()
                busy.append(lane)
                lane.load(plan, launch)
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

    def _start(self, lane: _Lane, operation: Operation, plan: Plan, tables: Any) -> None:
        shape = plan.blocks(lane.items), plan.block_threads, lane.stream, plan.shared_bytes
        with self._launching, _launch_settings():
            kernel(operation, plan)[shape](
                tables, lane.data.device, lane.out.device, lane.workspaces.device
            )
        lane.out.download(lane.stream)
