"""A new core gets the circuit that would be elaborated now, whatever the cache holds."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from amaranth import Signal
from tiny_designs import ECHO, Echo, send

import mayo
from mayo import hw
from mayo.hw import tools
from mayo.hw.fpga import synthesis
from mayo.hw.mayo.circuit import field
from mayo.hw.mayo.circuit.datapath import alu, column
from mayo.hw.sim import verilator
from mayo.hw.sim.simulation import Simulation
from mayo.hw.verilog.design import Design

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
    "verilog/*/core.v": lambda: Design("echo", Echo).verilog("echo"),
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


def test_simulators_share_a_runtime_that_is_compiled_once(monkeypatch, tmp_path):
    tool, outputs = tools.find("verilator"), []
    run = tools.Tool.run

    def printed_by(name):
        files = {
            "core.v": f'module core; initial $display("{name}"); endmodule',
            "main.cpp": '#include "Vcore.h"\nint main() { Vcore().eval(); }',
        }
        verilator.build(tool, [*verilator.FLAGS, *files], files, tmp_path)
        return subprocess.check_output(tmp_path / "simulate", text=True).split()[0]

    def recorded(self, arguments, folder):
        output = run(self, arguments, folder)
        if "--dry-run" not in arguments:
            outputs.append(output)
        return output

    assert printed_by("first") == "first"
    monkeypatch.setattr(tools.Tool, "run", recorded)
    assert printed_by("second") == "second"
    assert "Vcore__ALL.cpp" in "".join(outputs)
    assert "verilated.cpp" not in "".join(outputs)


def test_an_unusable_cache_is_named_with_what_to_do(own_cache):
    own_cache.write_text("a file, where a folder should be")
    with pytest.raises(mayo.BackendUnavailable, match="set MAYO_CACHE_DIR") as error:
        Design("echo", Echo).verilog("echo")
    assert str(own_cache) in str(error.value)


@pytest.mark.full
def test_a_new_design_follows_a_circuit_that_reads_the_environment(monkeypatch):
    class Masked(Echo):
        def elaborate(self, platform):
            m = super().elaborate(platform)
            m.d.sync += self.m_axis.tdata.eq(self.s_axis.tdata & int(os.environ["MASK"]))
            return m

    for mask, answer, bits in [(0x0F, b"\x0e", 4), (0xFF, b"\x7e", 8), (0x0F, b"\x0e", 4)]:
        monkeypatch.setenv("MASK", str(mask))
        design = Design("masked", Masked)
        assert send(Simulation(design, "verilator"), b"\x7e").packet == answer
        assert synthesis.synthesize(design, {}).ffs == bits + 8 + 1 + 1


def test_a_substituted_alu_is_followed_in_either_order_and_poisons_nothing(monkeypatch):
    class Marked(alu.Alu):
        def elaborate(self, platform):
            m = super().elaborate(platform)
            m.d.sync += Signal(name="my_own_register").eq(self.scalar[0])
            return m

    with monkeypatch.context() as patch:
        patch.setattr(column, "Alu", Marked)
        assert "my_own_register" in toy().verilog()
    stock = toy().verilog()
    assert "my_own_register" not in stock
    monkeypatch.setattr(column, "Alu", Marked)
    assert "my_own_register" in toy().verilog()
    later = f"print(hw.Accelerator(mayo.Params.named({TOY!r})).verilog())"
    assert in_another_process(later) == stock.strip()


def test_a_design_is_elaborated_once_for_each_module_name():
    built = []
    design = Design("echo", lambda: built.append(Echo()) or built[-1])
    assert design.digest == ECHO.digest
    send(Simulation(design, "verilator"), b"hello")
    assert "module core" in design.verilog("core")
    assert len(built) == 1
    assert "module other" in design.verilog("other")


def test_a_new_core_sees_a_changed_function_deep_in_its_circuit(monkeypatch):
    stock = toy().design.digest
    monkeypatch.setattr(field, "_inverses", partial(list, range(16)))
    assert toy().design.digest != stock


def test_the_digest_is_the_same_for_any_folder_hash_seed_and_cache(tmp_path):
    shutil.copytree(Path(mayo.__file__).parent, tmp_path / "mayo")
    program = f"print(mayo.__file__, hw.Accelerator(mayo.Params.named({TOY!r})).design.digest)"
    elsewhere = {"PYTHONHASHSEED": "7", "MAYO_CACHE_DIR": str(tmp_path / "cache")}
    file, digest = in_another_process(program, tmp_path, **elsewhere).rsplit(maxsplit=1)
    assert Path(file).is_relative_to(tmp_path)
    assert digest == toy().design.digest != toy(alus=1).design.digest
