"""``mayo bench --on cuda``, and what happens where the back end cannot run."""

from importlib.metadata import version
from importlib.util import find_spec

import pytest
from commandline import run_mayo
from kernels.subprocesses import run_python, start_python

pytestmark = pytest.mark.xdist_group("cuda")

TINY = "custom-11-6-2-3-r2"
_ASK = """
import mayo
try:
    mayo.PrivateKey.generate(mayo.Params.named("mayo1-r2"), backend="cuda")
except mayo.BackendUnavailable as error:
    print(error)
"""


def test_without_the_extra_the_error_says_how_to_install_it():
    hidden = "import sys; sys.modules['numba_cuda'] = None"
    assert 'pip install ".[cuda]"' in run_python("-c", hidden + _ASK)


@pytest.mark.skipif(find_spec("numba_cuda") is None, reason="numba-cuda is not installed")
@pytest.mark.skipif(version("numpy").startswith("1."), reason="numba-cuda asks less of NumPy 1")
def test_a_numpy_that_numba_cuda_cannot_use_is_named():
    as_in_2_5 = "import numba, numpy; vars(numpy).pop('row_stack', None)"
    message = run_python("-c", as_in_2_5 + _ASK, NUMBA_ENABLE_CUDASIM=0)
    assert f"does not work with NumPy {version('numpy')}" in message
    assert 'before 2.5: run pip install ".[cuda]"' in message


@pytest.mark.skipif(find_spec("numba_cuda") is None, reason="numba-cuda is not installed")
def test_without_a_gpu_the_command_says_so():
    hidden = {"CUDA_VISIBLE_DEVICES": "", "NUMBA_ENABLE_CUDASIM": 0}
    process = start_python("-m", "mayo", "bench", "--on", "cuda", **hidden)
    out, errors = process.communicate(timeout=300)
    assert (process.returncode, out) == (2, "")
    assert "needs an NVIDIA GPU and its driver" in errors
    assert "Traceback" not in errors


_WITH_A_P100 = """
from types import SimpleNamespace
from numba import cuda
gpu = SimpleNamespace(compute_capability=(6, 0))
cuda.is_available, cuda.gpus, cuda.get_current_device = lambda: True, [gpu], lambda: gpu
"""


@pytest.mark.skipif(find_spec("numba_cuda") is None, reason="numba-cuda is not installed")
def test_a_gpu_without_dp4a_is_refused_before_anything_is_compiled():
    message = run_python("-c", _WITH_A_P100 + _ASK, NUMBA_ENABLE_CUDASIM=0)
    assert "compute capability 6.1 or later (this one has 6.0)" in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--cycles", "--cycles is for the CPU"), ("--set meds-toy", "MEDS has no cuda")],
)
def test_the_benchmark_refuses_options_that_it_would_ignore(options, cause):
    outcome = run_mayo("bench", "--on", "cuda", *options.split())
    assert outcome.status == 2
    assert cause in outcome.err


@pytest.mark.full
@pytest.mark.parametrize("place", ["simulator", "host", "gpu"], indirect=True)
def test_the_benchmark_compares_both_methods_with_the_cpu(place):
    arguments = "bench", "--on", "cuda", "--set", TINY, "--batch", 2, "--seconds", 0.01
    report = place.command(*arguments, "--json").json
    assert (report["format"], report["version"]) == ("mayo-bench-gpu", 1)
    cpu, baseline, block = report["timings"]
    assert [x["backend"] for x in report["timings"]] == ["numba", "cuda-baseline", "cuda"]
    assert block["gain_over_cpu"] == pytest.approx(block["rate"] / cpu["rate"])
    assert block["rate"] * block["batch_milliseconds"] == pytest.approx(2000)
    assert 0 < block["device_bytes"] < baseline["device_bytes"]
    table = place.command(*arguments)
    assert "times the baseline's rate" in table.out
    assert ("say nothing about a GPU" in table.err) == ("simulator" in block["device"])
