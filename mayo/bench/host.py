"""What a measurement was made on."""

import os
import platform
import time
from dataclasses import dataclass
from pathlib import Path

from mayo._support.threads import thread_count


@dataclass(frozen=True)
class Machine:
    """The computer and the software that a benchmark ran on."""

    cpu: str
    cores: int
    clock_ghz: float
    """Measured with a chain of one-cycle instructions, so it includes any boost."""
    path: str
    """The instructions that the kernels use, such as "avx2+vaes"."""
    load: float | None
    """The system's load average over the last minute, where it has one."""
    python: str
    numba: str

    def to_text(self) -> str:
        """Return the lines that head a table of timings."""
        load = "" if self.load is None else f", load {self.load}"
        return (
            f"{self.cpu}, {self.cores} cores at {self.clock_ghz} GHz (measured){load}\n"
            f"instruction path {self.path}; Python {self.python}, numba {self.numba}"
        )


def machine() -> Machine:
    """Describe this machine, and the instruction path of this process."""
    import numba

    from mayo.primitives.cpu import PATH

    return Machine(
        cpu=_cpu_name(),
        cores=thread_count(None),
        clock_ghz=round(_clock_ghz(), 2),
        path=str(PATH),
        load=round(os.getloadavg()[0], 2) if hasattr(os, "getloadavg") else None,
        python=platform.python_version(),
        numba=numba.__version__,
    )


def _cpu_name() -> str:
    """Return the system's name of the CPU, and then LLVM's."""
    from llvmlite.binding import get_host_cpu_name

    try:
        lines = Path("/proc/cpuinfo").read_text().splitlines()
    except OSError:
        lines = []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    name = names[0] if names else platform.processor() or platform.machine()
    return f"{name} ({get_host_cpu_name()})"


def _clock_ghz() -> float:
    """Time a loop of a known number of cycles. The fastest run was interrupted least."""
    from mayo.backends.cpu.probes import CYCLES_A_STEP, spin

    steps, times = 50_000, []
    for _ in range(50):
        start = time.perf_counter_ns()
        spin.call(steps)
        times.append(time.perf_counter_ns() - start)
    return steps * CYCLES_A_STEP / min(times)
