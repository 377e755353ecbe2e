"""Running cocotb benches on a design's emitted Verilog, and a host for them to use."""

import json
import os
import random
import sys
from pathlib import Path
from unittest import mock

import pytest

pytest.importorskip("cocotb", reason="cocotb has no build for this Python")

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, with_timeout
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

PERIOD_NS = 10


def run_bench(design, bench, tests, folder, **settings):
    """Run these tests of the file ``bench``, which reads ``settings`` with ``bench_settings``."""
    from cocotb_tools.check_results import get_results
    from cocotb_tools.runner import get_runner

    from mayo.hw import tools
    from mayo.hw.sim import verilator

    tool = tools.find("verilator")
    # Only the ports need to be visible, which halves the build.
    flags = [*verilator.LANGUAGE_FLAGS, "--no-public-flat-rw", "--public-depth", "1"]
    environment = tool.environment | {"MAKEFLAGS": "OPT_FAST=-O0 OPT_GLOBAL=-O0"}

    def make(build):
        get_runner("verilator").build(
            sources=[build / "core.v"], hdl_toplevel="core", build_dir=build, build_args=flags
        )

    with (
        mock.patch.dict(os.environ, environment),
        mock.patch.object(sys, "path", [str(Path(bench).parent), *sys.path]),
    ):
        build = design.product("cocotb", (tool, flags, cocotb.__file__, cocotb.__version__), make)
        results = get_runner("verilator").test(
            test_module=Path(bench).stem,
            hdl_toplevel="core",
            hdl_toplevel_lang="verilog",
            test_filter=rf"\.({'|'.join(tests)})$",
            build_dir=build,
            test_dir=folder,
            seed=1,
            extra_env={
                "BENCH_SETTINGS": json.dumps(settings),
                "COCOTB_LOG_LEVEL": "WARNING",
                "PYTHONWARNINGS": "ignore::DeprecationWarning",  # cocotbext-axi's
            },
        )
    assert get_results(results) == (len(tests), 0)


def bench_settings():
    return json.loads(os.environ["BENCH_SETTINGS"])


class Host:
    """cocotbext-axi's source and sink on a core's two streams."""

    def __init__(self, dut):
        self.dut = dut
        Clock(dut.clk, PERIOD_NS, unit="ns").start()
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk, dut.rst)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk, dut.rst)
        for port in (self.source, self.sink):
            port.log.setLevel("ERROR")

    @classmethod
    async def start(cls, dut):
        host = cls(dut)
        await host.reset()
        return host

    async def reset(self):
        self.dut.rst.value = 1
        await ClockCycles(self.dut.clk, 1)
        self.source.clear()
        self.sink.clear()
        self.dut.rst.value = 0
        await ClockCycles(self.dut.clk, 1)  # a source drops a frame that it has begun in reset

    def stall(self, rate, seed):
        rng = random.Random(seed)
        for port in (self.source, self.sink):
            port.set_pause_generator(iter(lambda: rng.random() < rate, None))

    async def receive(self, cycles=200_000):
        return bytes((await with_timeout(self.sink.recv(), cycles * PERIOD_NS, "ns")).tdata)

    async def ask(self, packet, cycles=200_000):
        await self.source.send(packet)
        return await self.receive(cycles)
