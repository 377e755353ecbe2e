"""Runs the back end in a process of its own, for ``conftest.Remote``.

numba-cuda chooses between the simulator and a GPU once, when it is imported.
"""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
from commandline import run_mayo

import mayo
from mayo import arrays
from mayo.backends.cuda import availability
from mayo.backends.cuda.backend import CudaBackend
from mayo.backends.cuda.plan import Operation, Tuning, plan_for


def open_gpu():
    availability.the_gpu()


def call(p, method, *args, baseline=False, order="ascending", piece_bytes=None, **tuning):
    gpu = availability.the_gpu()
    gpu.order = order
    backend = CudaBackend(p, gpu, baseline=baseline, tuning=gpu.tuning._replace(**tuning))
    backend.piece_bytes = piece_bytes or backend.piece_bytes
    return getattr(backend, method)(*args)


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


def verify_rows(p, public_keys, signatures, messages, piece_bytes):
    out = np.empty(len(messages), bool)
    call(p, "verify_rows", public_keys, signatures, messages, out, piece_bytes=piece_bytes)
    return out.tolist()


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
    lane.stream.synchronize()
    return lane.data.host.tobytes() + lane.data.device.copy_to_host().tobytes()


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
    serve(sys.argv[1])
