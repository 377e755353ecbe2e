"""What a review of the exported Verilog asks: no reliance on first values, and text to be read."""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from amaranth import Cat, Const, Module, Mux, Signal, signed
from amaranth.back import rtlil
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from tiny_designs import Echo
from verilog_host import MAYO, MEDS, OK, beats, dialogue, request, status

from mayo import hw, meds, reference
from mayo.hw import tools
from mayo.hw.fpga.targets import XC7
from mayo.hw.lib.aes.steps import BlockRamSubBytes, SubBytes
from mayo.hw.meds.circuit.arithmetic import Inverter
from mayo.hw.meds.config import Config
from mayo.hw.sim import verilator
from mayo.hw.verilog import folding, internals
from mayo.hw.verilog.design import Design
from mayo.hw.verilog.emission import convert

KEYGEN = 1
HOST = Path(__file__).with_name("host.v")
CORES = {
    "mayo": lambda: hw.Accelerator(MAYO),
    "mayo, compact": lambda: hw.Accelerator(MAYO, preset="compact"),
    "mayo, tables": lambda: hw.Accelerator(MAYO, aes="tables", on_the_fly=False, banked=False),
    "mayo, tower": lambda: hw.Accelerator(MAYO, aes="tower", schedule="paper"),
    "meds": lambda: hw.MedsAccelerator(MEDS, s1=1, s2=2, s3=2, s4=2, s_mat=2),
}


def quick(*cores):
    """Return every core as a test's parameter. Only these are in the quick suite."""
    return [core if core in cores else pytest.param(core, marks=pytest.mark.full) for core in CORES]


@cache
def verilog(core):
    return CORES[core]().verilog(name="core")


def without_first_values(text):
    """Return Verilog as an ASIC's tools read it."""
    text = re.sub(r"(?ms)^  initial begin.*?^  end\n", "", text)
    text = re.sub(r"(?m)^  initial .*\n", "", text)
    assert not re.search(r"(?m)^[^/\n]*\binitial\b|^ *reg .*=", text)
    return "`define SYNTHESIS\n" + text


def session(core):
    """Return the requests for each of a core's operations, and the responses that are due."""
    if core == "meds":
        return zip(*dialogue(core, b"eleven byte"), strict=True)
    seed = bytes(range(7, 7 + MAYO.salt_bytes))
    keygen = request(KEYGEN, seed), status(OK, KEYGEN) + reference.compact_key_gen(MAYO, seed)[0]
    return zip(keygen, *dialogue(core, b"eleven byte"), strict=True)


def write_beats(folder, requests):
    """Write the host's file, and return its parameters."""
    words = [word for packet in requests for word in beats(packet)]
    (folder / "beats.hex").write_text("".join(f"{word:019x}\n" for word in words))
    return {"BEATS": len(words), "RESPONSES": len(requests), "LIMIT": 20_000 * len(requests)}


def packets(printed):
    """Return the responses that the host printed. It has complained of nothing, and seen no x."""
    lines = [line for line in printed.splitlines() if "$finish" not in line]
    responses = [b""]
    for line in lines:
        assert re.fullmatch(r"[0-9a-f]{16} [0-9a-f]{2} [01]", line), line
        data, keep, last = line.split()
        responses[-1] += int(data, 16).to_bytes(8, "little")[: int(keep, 16).bit_length()]
        responses += [b""] * int(last)
    return tuple(responses[:-1])


@pytest.mark.parametrize("core", quick("mayo", "meds"))
def test_a_core_that_powers_up_unknown_works_after_one_cycle_of_reset(core, tmp_path):
    requests, responses = session(core)
    settings = [f"-Phost.{name}={value}" for name, value in write_beats(tmp_path, requests).items()]
    (tmp_path / "core.v").write_text(without_first_values(verilog(core)))
    icarus = tools.find("iverilog")
    assert not icarus.run(["-g2005", *settings, "-o", "host.vvp", str(HOST), "core.v"], tmp_path)
    vvp = replace(icarus, executable=icarus.executable.with_name("vvp"))
    assert packets(vvp.run(["-n", "host.vvp"], tmp_path)) == responses


@pytest.mark.parametrize("core", quick())
def test_a_core_that_powers_up_at_random_works_after_one_cycle_of_reset(core, tmp_path):
    """Icarus takes the else of an unknown condition, which may hide a fault that this finds."""
    requests, responses = session(core)
    settings = [f"-G{name}={value}" for name, value in write_beats(tmp_path, requests).items()]
    files = {"host.v": HOST.read_text(), "core.v": without_first_values(verilog(core))}
    flags = [*verilator.BINARY_FLAGS, "--x-assign", "unique", "--x-initial", "unique", *settings]
    tool = tools.find("verilator")
    verilator.build(tool, [*flags, "--top-module", "host", *files], files, tmp_path)
    simulator = replace(tool, executable=tmp_path / "simulate")
    for seed in range(1, 41):
        options = ["+verilator+quiet", "+verilator+rand+reset+2", f"+verilator+seed+{seed}"]
        assert packets(simulator.run(options, tmp_path)) == responses, seed


def yosys(folder, script, **texts):
    for name, text in texts.items():
        (folder / f"{name}.v").write_text(text)
    (folder / "check.ys").write_text(script)
    tools.find("yosys").run(["-q", "check.ys"], folder)


def primitives(component, folder):
    yosys(folder, XC7.files["core.ys"].partition("{flatten}")[0], core=convert(component, "core"))
    used = json.loads((folder / "cells.json").read_text())["design"]["num_cells_by_type"]
    return {cell: count for cell, count in used.items() if cell.isupper()}


@pytest.mark.full
@pytest.mark.parametrize(
    ("block", "cells"),
    [
        (SubBytes, {"LUT6": 2 * 32, "MUXF7": 2 * 16, "MUXF8": 2 * 8}),
        (BlockRamSubBytes, {"RAMB18E1": 1}),
    ],
)
def test_two_s_boxes_take_32_luts_each_or_share_a_block_ram(block, cells, tmp_path):
    assert primitives(block(2), tmp_path) == cells


@pytest.mark.full
def test_two_lanes_of_meds_s_inverter_share_their_block_ram(tmp_path):
    used = primitives(Inverter(Config([meds.Params.named("meds13220")]), lanes=2), tmp_path)
    # 4,096 inverses of 12 bits are 48 kbit, which three halves of 16 kbit hold.
    assert 2 * used.get("RAMB36E1", 0) + used.get("RAMB18E1", 0) == 3


class Operators(wiring.Component):
    """Expressions that go wrong if Verilog widens an operand, or reads a passing value."""

    a: In(4)
    b: In(4)
    c: In(signed(3))
    o: Out(9).array(20)

    def elaborate(self, platform):
        m = Module()
        a, b, c, zero = self.a, self.b, self.c, Const(0, 4)
        chain = Signal(3)
        m.d.comb += chain[0].eq(a[0])
        with m.If(b[0]):
            m.d.comb += [chain[1].eq(~chain[2]), chain[2].eq(a[1])]
        results = [
            *((a + b)[:4] + b, (a + b) >> 1, ~a + b, (a - b)[:3] == b[:3], (a * b)[:5] ^ a),
            *((~a).bit_select(b[:2], 7), (a << b[:2])[:5], (c + a) >> b[:2], -c < a, (-a)[:2]),
            *(Cat(~a, (a & b).any(), a + b), (a + b) // (a ^ b), (c * c)[:4] % b, chain),
            *(Mux(zero == 1, a, b + zero), Mux(~zero, a & ~zero, b), (zero | a) > 15, a - zero),
            *(Mux(a[0].any(), b, b) + (zero + 3), (~(a | b)).all() ^ (~c).xor()),
        ]
        m.d.comb += [port.eq(result) for port, result in zip(self.o, results, strict=True)]
        return m


def test_every_kind_of_operator_does_what_amaranth_s_own_netlist_does(tmp_path):
    ports = ["a", "b", "c", *(f"o_{number}" for number in range(20))]
    original = Operators()
    signals = [original.a, original.b, original.c, *original.o]
    named = [(name, signal, None) for name, signal in zip(ports, signals, strict=True)]
    (tmp_path / "gold.il").write_text(rtlil.convert(original, "gold", ports=named))
    script = """
        read_rtlil gold.il; setattr -mod -unset top; read_verilog core.v; proc; flatten
        delete -port core/clk core/rst; splitnets; opt_clean
        miter -equiv -flatten -make_assert gold core miter; sat -verify -prove-asserts miter
    """
    text = convert(Operators(), "core")
    yosys(tmp_path, script, core=text)
    with pytest.raises(tools.ToolFailed, match="proof did fail"):
        yosys(tmp_path, script, core=text.replace(" + ", " - ", 1))


@pytest.mark.full
@pytest.mark.parametrize("core", ["mayo, compact", "meds"])
def test_each_module_of_a_core_is_equivalent_to_its_unfolded_form(core, tmp_path, monkeypatch):
    tidy = verilog(core)
    monkeypatch.setattr(folding, "folded", lambda body: body)
    monkeypatch.setattr(internals, "_narrow_operators", lambda netlist: None)
    monkeypatch.setattr(internals, "_without_logic", lambda cell: None)
    plain = CORES[core]().verilog(name="core")
    assert len(numbered_wires(plain)) > 4 * len(numbered_wires(tidy))

    # Signals are paired by their names, and a number means another wire in each text.
    prepare = "proc; memory_collect; memory_map -rom-only; setundef -zero; opt_clean"
    script = [f"read_verilog plain.v; {prepare}; design -stash plain"]
    script.append(f"read_verilog tidy.v; {prepare}")
    for module in re.findall(r"(?m)^module (\w+)", tidy):
        script.append(f"design -copy-from plain -as plain_{module} {module}")
        script.append(f"equiv_make plain_{module} {module} both_{module}")
    script.append("select both_*; opt_merge; equiv_simple -short; equiv_induct -seq 1")
    script.append("equiv_status -assert")
    yosys(tmp_path, "\n".join(script), tidy=tidy, plain=re.sub(r"\\\$(\d+ )", r"\\n$\1", plain))


def numbered_wires(text):
    return re.findall(r"(?m)^  (?:wire|reg) (?:\[\S+\] )?(?:\\\$\d+ |_\d+_)", text)


@pytest.mark.parametrize("core", ["mayo", "meds"])
def test_a_core_s_text_has_no_leftovers_and_few_waivers(core):
    text = verilog(core)
    assert not re.search(r"full_case|\d+'h\w+ [=!]= \d+'h|\$signature", text)
    assert not re.search(r"(?m)^  reg .*\$(signal|like)", text)
    modules = re.findall(r"(?ms)^module .*?^endmodule", text)
    assert max(module.count("lint_off UNUSEDSIGNAL") for module in modules) == 1
    synthesised = re.sub(r"(?s)`ifndef SYNTHESIS.*?`e(lse|ndif)|//[^\n]*", "", text)
    assert not re.search(r"\bstart\$(?!\d)", synthesised)


def test_a_module_follows_its_docstring_which_no_tool_sees_or_obeys(tmp_path):
    class Described(Echo):
        """Echo \u00d7 1.

        verilator no_such_pragma
        synthesis translate_off

        Ports:
            ``s_axis``: In. \\
        """

    described, plain = Design("echo", Described), Design("echo", Echo)
    text = described.documented_verilog("core")
    assert "/// Echo \\xd7 1.\n" in text
    assert "/// Ports:\n///     s_axis: In.\nmodule core(" in text
    assert described.digest == plain.digest
    yosys(tmp_path, "read_verilog core.v; hierarchy -check -top core", core=text)
    assert not tools.find("verilator").run(["--lint-only", "--quiet", "core.v"], tmp_path)


@pytest.mark.parametrize("core", ["mayo", "meds"])
def test_vivado_is_told_the_core_s_reset_clock_and_streams(core, tmp_path):
    top = verilog(core).partition("endmodule")[0] + "endmodule\n"
    yosys(tmp_path, "read_verilog -lib core.v; write_json core.json", core=top)
    module = json.loads((tmp_path / "core.json").read_text())["modules"]["core"]
    ports = {port: module["netnames"][port]["attributes"] for port in module["ports"]}
    assert ports["rst"]["X_INTERFACE_PARAMETER"] == "POLARITY ACTIVE_HIGH"
    clocked = "ASSOCIATED_RESET rst, ASSOCIATED_BUSIF s_axis:m_axis"
    assert ports["clk"]["X_INTERFACE_PARAMETER"] == clocked
    for bus in "s_axis", "m_axis":
        for signal in "TDATA", "TKEEP", "TLAST", "TVALID", "TREADY":
            role = ports[f"{bus}_{signal.lower()}"]["X_INTERFACE_INFO"]
            assert role == f"xilinx.com:interface:axis:1.0 {bus} {signal}"
