"""The netlist that is routed still computes MAYO."""

import pytest

from mayo import Params, hw, reference
from mayo.hw import tools
from mayo.hw.fpga import mapping
from mayo.hw.verilog.design import Design

TOY = Params(n=15, m=6, o=2, k=3, revision="r3")

# Yosys's own models of the cells, made into plain Verilog. It has none of a block RAM.
UNMAPPING = """
read_json core.json
delete =$paramod*
read_verilog -overwrite -nowb +/lattice/cells_sim_ecp5.v
# Its LUT is a tree of multiplexers, which Verilator takes many minutes over.
read_verilog -overwrite <<END
module LUT4 #(parameter [15:0] INIT = 0) (input A, B, C, D, output Z);
    assign Z = INIT >> {D, C, B, A};
endmodule
END
hierarchy -top core
proc
setattr -mod -unset keep_hierarchy
flatten
opt -fast -purge
splitnets
rename -hide w:* x:* %d c:*
write_verilog -noattr gates.v
"""


@pytest.mark.full
def test_the_mapped_netlist_gives_the_reference_s_keys_and_signatures(monkeypatch, tmp_path):
    monkeypatch.setattr(mapping, "SCRIPT", mapping.SCRIPT.replace("-run :", "-nobram -run :"))
    core, yosys = hw.Accelerator(TOY, aes="iterative", keccak_width=64), tools.find("yosys")
    (tmp_path / "core.json").write_bytes(mapping.netlist(core.design, yosys).read_bytes())
    (tmp_path / "gates.ys").write_text(UNMAPPING)
    yosys.run(["-q", "gates.ys"], tmp_path)
    gates = (tmp_path / "gates.v").read_text()
    monkeypatch.setattr(Design, "verilog", lambda self, name: gates)

    seed, randomizer = bytes(range(TOY.secret_key_bytes)), bytes(TOY.salt_bytes)
    public_key, secret_key = reference.compact_key_gen(TOY, seed)
    assert core.keygen(seed).output == public_key
    run = core.sign(secret_key, b"hello", randomizer)
    expanded = reference.expand_sk(TOY, secret_key)
    assert run.output == reference.sign(TOY, expanded, b"hello", randomizer)
    assert core.verify(public_key, run.output, b"hello").output
    assert not core.verify(public_key, run.output, b"hullo").output
