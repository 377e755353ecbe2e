"""Synthesis keeps a protected core's shares and copies apart, and the check tells if it has not."""

import json
import re

import pytest
from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo import Params, hw
from mayo.errors import WrongResult
from mayo.hw import asic, tools
from mayo.hw.fpga import mapping, synthesis
from mayo.hw.lib.expressions import registered
from mayo.hw.lib.masking import And, assign
from mayo.hw.verilog import keeping, separation
from mayo.hw.verilog.design import Design

TINY = Params(n=6, m=4, o=2, k=2, revision="r3")
CARELESS = """read_verilog -sv core.v
synth -flatten -top core -noabc -run :fine
techmap
opt -fast
dffunmap
abc -dff
opt -purge
"""


class Counter(wiring.Component):
    i: In(4)
    o: Out(4)

    def elaborate(self, platform):
        m, count = Module(), Signal(4)
        m.d.sync += count.eq(count + registered(m, self.i, "taken"))
        m.d.comb += self.o.eq(count)
        return m


class Miniature(wiring.Component):
    """Two copies of some control, and a product of shares, under a protected core's names."""

    i: In(4)
    a: In(2).array(2)
    b: In(2).array(2)
    mask: In(2)
    o: Out(2).array(2)
    count: Out(4)
    alarm: Out(1)

    def elaborate(self, platform):
        m = Module()
        m.submodules.guard = first = Counter()
        m.submodules.twin_guard = second = Counter()
        m.submodules.product = product = And(2)
        m.d.comb += [first.i.eq(self.i), second.i.eq(self.i), self.count.eq(first.o)]
        m.d.comb += self.alarm.eq(registered(m, first.o != second.o, "disagreed"))
        for d in range(2):
            m.submodules[f"share{d}"] = domain = Module()
            for ours, theirs in (self.a, product.a), (self.b, product.b):
                m.d.comb += theirs[d].eq(registered(domain, ours[d], "operand"))
        m.d.comb += [product.mask.eq(self.mask), *assign(self.o, product.o)]
        return m


def without_attributes(monkeypatch, pattern=r"\(\* keep.*\n"):
    marked = keeping.with_keep_attributes
    monkeypatch.setattr(keeping, "with_keep_attributes", lambda v: re.sub(pattern, "", marked(v)))


def synthesise_carelessly(design, folder):
    yosys = tools.find("yosys")
    (folder / "core.v").write_text(design.verilog("core"))
    (folder / "core.ys").write_text(CARELESS + separation.FLATTEN)
    yosys.run(["-q", "core.ys"], folder)
    separation.check(yosys, folder)


def test_the_attributes_withstand_flattening_and_sequential_optimisation(tmp_path):
    synthesise_carelessly(Design("a miniature", Miniature), tmp_path)


def test_without_them_the_copy_is_gone(tmp_path, monkeypatch):
    without_attributes(monkeypatch)
    with pytest.raises(WrongResult, match=r"merged or gone.*twin_guard\.count"):
        synthesise_carelessly(Design("a miniature", Miniature), tmp_path)


def test_a_gadget_s_registers_need_their_own_attribute(tmp_path, monkeypatch):
    without_attributes(monkeypatch, r"\(\* keep =.*\n")
    with pytest.raises(WrongResult, match=r"protection: \d+ registers now depend on both shares"):
        synthesise_carelessly(Design("a miniature", Miniature), tmp_path)


FLOWS = {
    "asic": lambda design: asic.synthesize(design, {}),
    "routing": lambda design: mapping.netlist(design, tools.find("yosys")),
    "xc7": lambda design: synthesis.synthesize(design, {}, "xc7"),
    "ecp5": lambda design: synthesis.synthesize(design, {}, "ecp5"),
}


@pytest.mark.parametrize("flow", ["asic", pytest.param("routing", marks=pytest.mark.full)])
def test_a_flow_that_flattens_needs_the_attributes_and_says_so(flow, monkeypatch):
    FLOWS[flow](Design("a miniature", Miniature))
    without_attributes(monkeypatch)
    with pytest.raises(WrongResult, match=r"merged or gone.*twin_guard\.taken"):
        FLOWS[flow](Design("a miniature", Miniature))


@pytest.mark.full
@pytest.mark.parametrize("flow", ["xc7", "ecp5"])
def test_a_flow_that_keeps_the_hierarchy_is_checked_all_the_same(flow, monkeypatch):
    without_attributes(monkeypatch)
    target = synthesis.TARGETS[flow]
    flattening = target.files["core.ys"].replace(" -noflatten", "").replace("-abc9", "-flatten")
    monkeypatch.setitem(target.files, "core.ys", flattening)
    with pytest.raises(WrongResult, match="merged or gone"):
        FLOWS[flow](Design("a miniature", Miniature))


@pytest.mark.parametrize("feeder", ["address", "system0", "system1"])
@pytest.mark.parametrize("namesake", ["system0", "system1"])
def test_a_flip_flop_that_yosys_named_holds_what_feeds_it(namesake, feeder, tmp_path):
    nets = {"address": 1, "system0": 2, "system1": 3}

    def flip_flop(inputs, output):
        directions = {"DI": "input", "Q": "output"}
        connections = {"DI": inputs, "Q": [output]}
        return {"type": "TRELLIS_FF", "connections": connections, "port_directions": directions}

    cells = {f"core.{name}": flip_flop([], net) for name, net in nets.items()}
    cells[f"core.{namesake}.0.0_DOB0_TRELLIS_FF_Q"] = flip_flop([nets[feeder]], 4)
    cells["core.reader"] = flip_flop([4, nets["system1"]], 5)
    path = tmp_path / "netlist.json"
    path.write_text(json.dumps({"modules": {"core": {"cells": cells, "netnames": {}}}}))
    netlist = separation._Circuit(path)
    mixing = {netlist.cells[number].name for number in netlist.mixing(netlist.state(set(), set()))}
    assert mixing == ({"core.reader"} if feeder == "system0" else set())


def test_an_unprotected_circuit_has_no_attributes():
    assert "keep" not in Design("a counter", Counter).verilog("core")


def masked_signer():
    return hw.Accelerator(TINY, preset="compact", protection="masked", operations="sign").design


@pytest.mark.full
@pytest.mark.parametrize("flow", FLOWS)
def test_each_flow_keeps_a_masked_core_apart(flow):
    FLOWS[flow](masked_signer())


@pytest.mark.full
def test_so_does_the_routing_flow_where_the_shares_lie_in_block_rams():
    core = hw.Accelerator(Params.named("mayo1-r3"), preset="compact", protection="masked")
    FLOWS["routing"](core.design)


@pytest.mark.full
def test_a_masked_core_needs_its_attributes(tmp_path, monkeypatch):
    synthesise_carelessly(masked_signer(), tmp_path)
    without_attributes(monkeypatch)
    with pytest.raises(WrongResult, match=r"merged or gone.*twin\.second.*on both shares"):
        synthesise_carelessly(masked_signer(), tmp_path)
