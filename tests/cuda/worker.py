"""Runs the back end in a process of its own, for ``conftest.Remote``.

numba-cuda chooses between the simulator and a GPU once, when it is imported.
"""

import gc
import pickle
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from commandline import run_mayo

import mayo
from mayo import arrays
from mayo.backends.cuda import availability
from mayo.backends.cuda.backend import CudaBackend
from mayo.backends.cuda.plan import Operation, Tuning, plan_for
from mayo.keys.columns import pack, unpack


def open_gpu():
    availability.the_gpu()


def _backend(p, baseline=False, order="ascending", piece_bytes=None, **tuning):
    gpu = availability.the_gpu()
    gpu.order = order
    backend = CudaBackend(p, gpu, baseline=baseline, tuning=gpu.tuning._replace(**tuning))
    backend.piece_bytes = piece_bytes or backend.piece_bytes
    return backend


def call(p, method, *args, **options):
    return getattr(_backend(p, **options), method)(*args)


def sign_batch(p, keys, messages, randomizers, **options):
    out = np.empty((len(keys), p.signature_bytes), np.uint8)
    call(p, "sign_batch", keys, messages, pack(randomizers, p.salt_bytes), out, **options)
    return unpack(out)


def verify_batch(p, keys, signatures, messages, **options):
    out = np.empty(len(keys), bool)
    call(p, "verify_batch", keys, pack(signatures, p.signature_bytes), messages, out, **options)
    return out.tolist()


def verify_by_key(p, public_key, signatures, messages, **options):
    key = mayo.PublicKey.from_bytes(p, public_key, backend=_backend(p, **options))
    return key.verify_batch(signatures, messages, threads=1).tolist()


def rounds(p, seeds, messages, backend, threads, lane_bytes=None):
    """Use the public batch methods: with a key for each item, and with the first for all."""
    gpu = availability.the_gpu()
    usual, gpu.lane_bytes = gpu.lane_bytes, lane_bytes or gpu.lane_bytes
    try:
        draws, options = iter(seeds), {"threads": threads}
        keys = mayo.PrivateKey.generate_batch(
            p, len(seeds), rng=lambda _: next(draws), backend=backend, **options
        )
        publics = [key.public_key() for key in keys]
        signatures = mayo.sign_many(keys, messages, deterministic=True, **options)
        by_first = keys[0].sign_batch(messages, deterministic=True, **options)
        return {
            "public keys": [key.to_bytes() for key in publics],
            "signatures": signatures,
            "signatures by the first key": by_first,
            "own key": mayo.verify_many(publics, signatures, messages, **options).tolist(),
            "first key": publics[0].verify_batch(signatures, messages, **options).tolist(),
        }
    finally:
        gpu.lane_bytes = usual


def on_arrays(function, *args, **options):
    return getattr(arrays, function)(*args, **options)


def launches_of(*args, **options):
    """Return the result of ``rounds``, and the number of items in each launch."""
    gpu, sizes = availability.the_gpu(), []
    start = gpu._start
    gpu._start = lambda lane, *rest: (sizes.append(lane.items), start(lane, *rest))
    try:
        return rounds(*args, **options), sizes
    finally:
        del gpu._start


def memory_after_signing(p, seed):
    """Return the input buffers that were used or, on the host, the shared memory."""
    call(p, "sign", seed, b"", seed)
    gpu = availability.the_gpu()
    if hasattr(gpu, "left_behind"):
        return gpu.left_behind.tobytes()
    lane = gpu._idle.queue[-1]
    return lane.host.tobytes() + lane.device.copy_to_host().tobytes()


def stream_events_of_signing(p, seed):
    """Return the uploads and the waits of the lane that signs, in order."""
    lane, events = availability.the_gpu()._idle.queue[-1], []
    upload, synchronize = lane._upload, lane.stream.synchronize

    def logged_upload(words):
        events.append("upload" if lane.host[words].any() else "upload zeros")
        upload(words)

    with (
        patch.object(lane, "_upload", logged_upload),
        patch.object(lane.stream, "synchronize", lambda: (synchronize(), events.append("wait"))),
    ):
        call(p, "sign", seed, b"", seed)
    return events


def device_bytes_after_batches(p, count, free_bytes):
    """Return what a GPU with this much free memory holds after large batches of each kind.

    No kernel is run.
    """
    from numba import cuda

    from mayo.backends.cuda.gpu import Gpu

    memory = SimpleNamespace(free=free_bytes)
    with patch.object(type(cuda.current_context()), "get_memory_info", lambda _: memory):
        gpu = Gpu()
    gpu._start = lambda lane, *_: lane.host.fill(0)
    seeds = np.zeros((count, p.secret_key_bytes), np.uint8)
    for baseline in False, True:
        on = {"backend": CudaBackend(p, gpu, baseline=baseline), "threads": 1}
        for messages in np.zeros((count, 100), np.uint8), bytes(1000):
            publics = arrays.public_keys(p, seeds, **on)
            signatures = arrays.trace(p, seeds, messages, **on).signatures
            arrays.verify(p, publics, signatures, messages, **on)
            arrays.verify(p, publics[0], signatures, messages, **on)
    return sum(lane.device.nbytes for lane in gpu._idle.queue if lane.device is not None)


def idle_lanes():
    return availability.the_gpu()._idle.qsize()


def ptx(p, operation, baseline=False):
    from numba import cuda
    from without_gpu import H100

    from mayo.backends.cuda.kernels import SIGNATURE, launch_bounds, specialised

    plan = plan_for(p, Operation[operation], Tuning(), baseline=baseline)
    function, bounds = specialised(Operation[operation], plan), launch_bounds(plan)
    return cuda.compile_ptx(function, SIGNATURE, cc=H100, launch_bounds=bounds)[0]


def _installed(program):
    return [x for folder in sys.path for x in Path(folder).glob(f"nvidia/*/bin/{program}")]


def assemble(path):
    """Return what ptxas says of a file, or None if there is no ptxas."""
    if not (found := _installed("ptxas")):
        return None
    command = [found[0], "--verbose", "-arch=sm_90", path, "-o", f"{path}.cubin"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr


def machine_round(p, seed, message, folder):
    """Return a round's results from the sm_90 code, and each kernel's instructions; or None."""
    from machine_code import EmulatedGpu

    def disassemble(operation):
        path = folder / f"{operation.name}.ptx"
        path.write_text(ptx(p, operation.name))
        assemble(path)
        command = [_installed("nvdisasm")[0], "-c", f"{path}.cubin"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    if not (_installed("ptxas") and _installed("nvdisasm")):
        return None
    backend = CudaBackend(p, gpu := EmulatedGpu(disassemble), tuning=Tuning())
    public_key, signature = backend.public_key(seed), backend.sign(seed, message, seed)
    results = public_key, signature, backend.verify(public_key, signature, message)
    return results, [int(x.counts.sum()) for x in gpu.blocks.values()]


def command(*arguments):
    return run_mayo(*arguments)


def serve(place):
    if place == "host":
        from on_host import HostGpu

        gpu = HostGpu()
        availability._open = lambda: gpu
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    while requests.peek():
        name, args, options = pickle.load(requests)
        try:
            reply = globals()[name](*args, **options)
        except Exception as error:
            reply = error
        replies.write(pickle.dumps(reply))
        replies.flush()


if __name__ == "__main__":
    gc.set_threshold(100_000)  # as in conftest.py: compiling makes many objects
    serve(sys.argv[1])
