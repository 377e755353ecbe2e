"""Every answer belongs to the circuit that would be elaborated now, whatever the cache holds."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from amaranth import Signal
from amaranth.lib import memory, wiring
from tiny_designs import ECHO, Echo, send

import mayo
from mayo import hw
from mayo.hw import tools
from mayo.hw.fpga import synthesis
from mayo.hw.lib import expressions
from mayo.hw.mayo.circuit import alu, datapath
from mayo.hw.sim.simulation import Simulation
from mayo.hw.verilog.design import Design
from mayo.hw.verilog.snapshot import snapshot

TOY = "custom-15-8-3-3-r2"


def toy(**options):
    return hw.Accelerator(mayo.Params.named(TOY), **options)


def in_another_process(program, folder=None, **environment):
    done = subprocess.run(
        [sys.executable, "-c", f"import mayo\nfrom mayo import hw\n{program}"],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    found = {name: tools.find(name) for name in ("verilator", "yosys")}
    monkeypatch.setattr(tools, "find", found.get)
    monkeypatch.setenv("MAYO_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


PRODUCTS = {
    "verilog/*/core.v": lambda: ECHO.verilog("echo"),
    "verilator/*/simulate": lambda: send(Simulation(ECHO, "verilator"), b"hello"),
    "yosys/*/timing.txt": lambda: synthesis.synthesize(ECHO, {}),
}


@pytest.mark.parametrize("file", PRODUCTS)
def test_a_damaged_product_is_made_again(own_cache, file):
    whole = PRODUCTS[file]()
    (path,) = own_cache.glob(file)
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 20])
    assert PRODUCTS[file]() == whole
    assert path.stat().st_size > len(content) // 2


def test_an_unusable_cache_costs_only_time(own_cache):
    own_cache.write_text("a file, where a folder should be")
    assert "module echo" in ECHO.verilog("echo")
    assert synthesis.synthesize(ECHO, {}).ffs == 64 + 8 + 1 + 1


def test_simulation_and_synthesis_follow_a_circuit_that_reads_the_environment(monkeypatch):
    class Masked(Echo):
        def elaborate(self, platform):
            m = super().elaborate(platform)
            m.d.sync += self.m_axis.tdata.eq(self.s_axis.tdata & int(os.environ["MASK"]))
            return m

    design = Design("masked", Masked)
    simulation = Simulation(design, "verilator")
    for mask, answer, bits in [(0x0F, b"\x0e", 4), (0xFF, b"\x7e", 8), (0x0F, b"\x0e", 4)]:
        monkeypatch.setenv("MASK", str(mask))
        assert send(simulation, b"\x7e").packet == answer
        assert synthesis.synthesize(design, {}).ffs == bits + 8 + 1 + 1


def test_a_substituted_alu_is_followed_in_either_order_and_poisons_nothing(monkeypatch):
    class Marked(alu.Alu):
        def elaborate(self, platform):
            m = super().elaborate(platform)
            m.d.sync += Signal(name="my_own_register").eq(self.own)
            return m

    core = toy()
    with monkeypatch.context() as patch:
        patch.setattr(datapath, "Alu", Marked)
        assert "my_own_register" in core.verilog()
    stock = core.verilog()
    assert "my_own_register" not in stock
    monkeypatch.setattr(datapath, "Alu", Marked)
    assert "my_own_register" in core.verilog()
    later = f"print(hw.Accelerator(mayo.Params.named({TOY!r})).verilog())"
    assert in_another_process(later) == stock.strip()


def test_a_stock_core_is_elaborated_once_until_something_changes(monkeypatch):
    stock = toy()._design.digest
    calls = []
    sys.setprofile(lambda frame, event, _: calls.append(frame.f_code.co_name))
    try:
        core = toy()
        core.predict("sign")
        assert core._design.digest == stock
    finally:
        sys.setprofile(None)
    assert "elaborate" not in calls
    monkeypatch.setattr(alu, "_inverses", partial(list, range(16)))
    assert core._design.digest != stock


def test_a_snapshot_sees_any_name_of_the_circuits_modules_rebound():
    design = toy()._design
    assert design.digest  # imports the circuit
    stock = snapshot(design.build)
    assert stock is not None
    patches = [
        mock.patch.object(alu.Alu, "elaborate", datapath.Datapath.elaborate),
        mock.patch.object(alu, "xor_all", expressions.select),
        mock.patch.object(alu, "len", abs, create=True),
        mock.patch.object(wiring, "connect", wiring.flipped),
        mock.patch.object(memory.Memory, "read_port", memory.Memory.write_port),
        mock.patch.object(mayo.Params, "v", 3),
        mock.patch("mayo.hw.mayo.circuit.top.Core", alu.Alu),
    ]
    for patch in patches:
        with patch:
            assert snapshot(design.build) not in (stock, None), patch.attribute
        assert snapshot(design.build) == stock
    with mock.patch.object(alu, "xor_all", toy):
        assert snapshot(design.build) is None


def test_the_exception_hook_of_a_notebook_is_no_part_of_a_circuit():
    program = """
import sys
sys.excepthook = lambda *_: None
from mayo.hw.verilog.snapshot import snapshot
from mayo.hw.mayo.circuit import core
print(snapshot(core) is None, sys.modules["amaranth._unused"]._old_excepthook.__name__)
"""
    assert in_another_process(program).split() == ["False", "<lambda>"]


def test_a_snapshot_sees_a_function_changed_in_place(monkeypatch):
    stock = snapshot(alu.Alu)
    with monkeypatch.context() as patch:
        patch.setattr(expressions.xor_all, "__code__", expressions.select.__code__)
        assert snapshot(alu.Alu) != stock
    assert snapshot(alu.Alu) == stock
    monkeypatch.setattr(expressions.xor_all, "__defaults__", ([],))
    assert snapshot(alu.Alu) != stock


@pytest.mark.parametrize("table", [[1, 2], bytearray(2), {0: 1}, np.zeros(2)], ids=repr)
def test_a_snapshot_sees_a_table_changed_in_place(table):
    before = snapshot((table,))
    assert snapshot((table,)) == before
    table[0] = 7
    assert snapshot((table,)) != before


def test_the_digest_is_the_same_for_any_folder_hash_seed_and_cache(tmp_path):
    shutil.copytree(Path(mayo.__file__).parent, tmp_path / "mayo")
    program = f"print(mayo.__file__, hw.Accelerator(mayo.Params.named({TOY!r}))._design.digest)"
    elsewhere = {"PYTHONHASHSEED": "7", "MAYO_CACHE_DIR": str(tmp_path / "cache")}
    file, digest = in_another_process(program, tmp_path, **elsewhere).rsplit(maxsplit=1)
    assert Path(file).is_relative_to(tmp_path)
    assert digest == toy()._design.digest != toy(alus=1)._design.digest
