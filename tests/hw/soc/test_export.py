"""The exported folder, used as an integrator would."""

import hashlib
import json
import subprocess
import sys
from dataclasses import replace
from functools import cache

import pytest
from commandline import run_mayo

import mayo
from mayo import Params, hw, meds
from mayo.hw import tools
from mayo.hw.soc import package, vectors
from mayo.hw.soc.driver import identity

TOY = Params(n=15, m=6, o=2, k=3, revision="r3")
MEDS = meds.Params(q=13, n=3, s=2, t=3, w=1, digest_bytes=16)
SETS = [
    Params(n=5, m=4, o=2, k=2, revision="r3"),
    Params(n=7, m=6, o=2, k=3, revision="r2", level=3),
]
ALL_PORTS = {"key_slots": 2, "side_port": True, "pinned_key": True}
CORES = {
    "slots": lambda: hw.Accelerator(TOY, aes="iterative", key_slots=2, side_port=True),
    "verifier": lambda: hw.Accelerator(
        TOY, preset="compact", operations="verify", protection="hardened", pinned_key=True
    ),
    "masked": lambda: hw.Accelerator(
        TOY, aes="iterative", key_slots=1, protection="masked", side_port=True
    ),
    "sets": lambda: hw.Accelerator(SETS, aes="iterative", **ALL_PORTS),
    "masked sets": lambda: hw.Accelerator(SETS, preset="compact", protection="masked", **ALL_PORTS),
    "meds": lambda: hw.MedsAccelerator(MEDS, s1=1, s2=2, s3=2, s4=2, s_mat=2),
}
CORES = {name: cache(make) for name, make in CORES.items()}  # a core elaborates only once
LARGE_CORES = "masked", "sets", "masked sets"
full = pytest.mark.full


def exported(core, folder, **options):
    core.export(folder, name="signer", **options)
    return folder


def fusesoc(folder, tool, bus):
    if sys.version_info >= (3, 15):
        pytest.skip("FuseSoC's simplesat cannot be imported on Python 3.15")
    program = [sys.executable, "-m", "fusesoc.main", "--cores-root", ".", "run", "--target", "sim"]
    return subprocess.run(
        [*program, "--tool", tool, "signer", "--BUS", str(bus)],
        cwd=folder,
        env=tools.find({"icarus": "iverilog"}.get(tool, tool)).environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


@pytest.mark.parametrize(
    ("core", "tool", "bus", "cases"),
    [
        pytest.param("verifier", "verilator", 1, 5, marks=full),
        ("meds", "icarus", 0, 4),
        ("verifier", "icarus", 2, 5),
        *(pytest.param("slots", "icarus", bus, 16, marks=full) for bus in (0, 1, 2)),
        pytest.param("masked", "icarus", 1, 17, marks=full),
        pytest.param("sets", "icarus", 0, 35, marks=full),
    ],
)
def test_the_simulation_target_passes(core, tool, bus, cases, tmp_path):
    done = fusesoc(exported(CORES[core](), tmp_path), tool, bus)
    assert (done.returncode, f"PASS: {cases} cases" in done.stdout) == (0, True), done.stdout


@pytest.mark.parametrize(
    ("tool", "bus"),
    [("icarus", 1), *(pytest.param(*run, marks=full) for run in [("icarus", 2), ("verilator", 1)])],
)
def test_with_a_master_the_simulation_target_and_the_lint_pass(tool, bus, tmp_path):
    folder = exported(CORES["meds"](), tmp_path, master=True)
    done = fusesoc(folder, tool, bus)
    assert (done.returncode, "PASS: 4 cases" in done.stdout) == (0, True), done.stdout
    top, port = {1: ("signer_axil", "m_axi_araddr"), 2: ("signer_wishbone", "wbm_adr")}[bus]
    assert f"output [31:0] {port};" in (folder / "rtl" / f"{top}.v").read_text()
    assert lint(folder / "rtl", top, "signer.v", f"{top}.v") == ""


@full
def test_a_masked_core_of_several_sets_passes_behind_a_master(tmp_path):
    done = fusesoc(exported(CORES["masked sets"](), tmp_path, master=True), "verilator", 1)
    assert (done.returncode, "PASS: 36 cases" in done.stdout) == (0, True), done.stdout


def test_the_vectors_have_every_command_of_every_set_and_each_refusal():
    blueprint = CORES["masked sets"]().blueprint
    cases = vectors.cases(blueprint)
    served = {tuple(case.request[:2]) for case in cases if case.response[0] == 0}
    with_slot = {4, 5, 6, 7, 10, 11}
    due = {
        (command, 16 * place + 1 if command in with_slot else place)
        for command in range(1, 12)
        for place in (0, 1)
    }
    assert due - served == {(11, 1)}  # only one set can lock the slot, since a lock lasts
    assert {case.response[0] for case in cases} == {0, 1, 3, 7, 9, 10, 11, 12}
    unseeded, seeded = cases[1:3]
    assert (unseeded.request, unseeded.response[0], unseeded.inputs) == (seeded.request, 11, ())
    assert len({inputs["entropy"] for inputs in seeded.inputs if inputs.get("entropy_valid")}) == 8


def test_a_master_finds_the_message_of_each_set_and_slot():
    starts = package.message_starts(CORES["sets"]().blueprint)
    in_words = {(2, 0): 2 + 6 + 6, (2, 1): 2 + 8 + 8, (6, 1): 2 + 6, (6, 16): 2 + 8, (6, 17): 2 + 8}
    assert in_words.items() <= starts.items()
    assert (6, 2) not in starts


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({}, ["no protection against faults", "not masked"], ["random source", "synthesis"]),
        ({"operations": "verify"}, ["no protection against faults"], ["You must supply"]),
        ({"operations": "verify", "protection": "hardened"}, ["the seal"], ["twice", "synthesis"]),
        ({"operations": "sign", "protection": "hardened"}, ["twice", "dont_touch"], ["the seal"]),
        (
            {"protection": "masked"},
            ["first-order", "true random source", "8 of those words", "two shares whose XOR"],
            ["no protection", "MASKS ARE OFF"],
        ),
        ({"protection": "masks-off"}, ["MASKS ARE OFF"], ["first-order", "true random source"]),
    ],
    ids=lambda value: "-".join(value.values()) if isinstance(value, dict) else "",
)
def test_the_readme_and_the_header_describe_the_protection_of_this_build(options, said, unsaid):
    blueprint = hw.Accelerator(TOY, **options).blueprint
    header = package.driver_files(blueprint, "signer")["driver/signer.h"]
    readme = package.project_files(blueprint, "signer")["README.md"]
    sections = header.partition("#ifndef")[0], readme.split("## Protection")[1].split("\n## ")[0]
    for section in sections:
        text = " ".join(section.replace("*", "").split())
        assert [phrase for phrase in said + unsaid if phrase in text] == said


def test_every_file_of_a_core_without_masks_warns():
    core = hw.Accelerator(Params.named("mayo3-r3"), protection="masks-off")
    (warning,) = core.security_warnings()
    assert "masks are off" in warning
    files = package.driver_files(core.blueprint, "signer")
    files |= package.project_files(core.blueprint, "signer")
    assert [path for path, text in files.items() if f"WARNING: {warning}" not in text] == []


@full
@pytest.mark.parametrize("options", [{"key_slots": 1}, {"preset": "compact"}], ids=str)
def test_the_simulation_target_passes_for_a_real_set(options, tmp_path):
    core = hw.Accelerator(Params.named("mayo1-r3"), **options)
    assert "PASS" in fusesoc(exported(core, tmp_path), "verilator", 1).stdout


@pytest.mark.parametrize("bus", [0, 1])
def test_the_testbench_fails_on_a_wrong_byte_and_on_missing_vectors(bus, tmp_path):
    path = exported(CORES["meds"](), tmp_path) / "sim" / "vectors.hex"
    words = path.read_text().split()
    wrong = [*words[:-3], f"{int(words[-3], 16) ^ 1:08x}", *words[-2:]]
    for damaged, message in (wrong, "FAIL: case 3, byte"), (words[:-5], "cut short"):
        path.write_text("\n".join(damaged))
        done = fusesoc(tmp_path, "icarus", bus)
        assert (done.returncode, message in done.stdout, "PASS" in done.stdout) == (1, True, False)


def lint(folder, top, *files):
    arguments = ["--lint-only", "-Wall", "--quiet", "--top-module", top, *files]
    return tools.find("verilator").run(arguments, folder)


@pytest.mark.parametrize(
    "core",
    [pytest.param(name, marks=[full] if name in LARGE_CORES else []) for name in CORES],
)
def test_the_verilog_passes_verilator_s_whole_lint(core, tmp_path):
    rtl = exported(CORES[core](), tmp_path) / "rtl"
    assert lint(rtl, "signer", "signer.v") == ""
    for top in ("signer_axil", "signer_wishbone"):
        assert lint(rtl, top, "signer.v", f"{top}.v") == ""
    text = (rtl / "signer.v").read_text()
    (rtl / "signer.v").write_text(text.replace("lint_off UNUSEDSIGNAL", "lint_on UNUSEDSIGNAL"))
    with pytest.raises(hw.ToolFailed):
        lint(rtl, "signer", "signer.v")


@full
@pytest.mark.parametrize(
    "flags",
    [
        "--set mayo1-r3",
        "--set mayo1-r3 --preset compact --key-slots 3",
        "--set mayo5-r3 --preset compact --only verify",
        "--set mayo1-r1 --schedule paper --solver echelon --no-on-the-fly --no-banked",
        "--set meds13220",
    ],
)
def test_a_real_core_passes_the_lint(flags, tmp_path):
    run_mayo("hw", "rtl", *flags.split(), "--name", "core", "-o", tmp_path / "core.v")
    assert lint(tmp_path, "core", "core.v") == ""


def test_the_verilog_and_its_wrappers_read_as_verilog_2005(tmp_path):
    rtl = exported(CORES["verifier"](), tmp_path) / "rtl"
    files = [x.name for x in rtl.iterdir()]
    assert tools.find("iverilog").run(["-g2005", "-o", "all.vvp", *files], rtl) == ""


def vivado_s_view(path, folder):
    """Return the attributes of each port of a file's first module, as Yosys reads them."""
    tools.find("yosys").run(["-q", "-p", f"read_verilog -lib {path}; write_json top.json"], folder)
    module = json.loads((folder / "top.json").read_text())["modules"][path.stem]
    return {port: module["netnames"][port]["attributes"] for port in module["ports"]}


def test_vivado_is_told_the_reset_s_polarity_and_each_port_s_bus(tmp_path):
    rtl = exported(CORES["meds"](), tmp_path, master=True) / "rtl"
    axi, wishbone = (vivado_s_view(rtl / f"signer_{x}.v", tmp_path) for x in ("axil", "wishbone"))
    for ports in axi, wishbone:
        assert ports["rst"]["X_INTERFACE_INFO"] == "xilinx.com:signal:reset:1.0 rst RST"
        assert ports["rst"]["X_INTERFACE_PARAMETER"] == "POLARITY ACTIVE_HIGH"
    assert wishbone["clk"]["X_INTERFACE_PARAMETER"] == "ASSOCIATED_RESET rst"
    assert axi["clk"]["X_INTERFACE_PARAMETER"].endswith("ASSOCIATED_BUSIF s_axi:m_axi")
    roles = {port: attributes["X_INTERFACE_INFO"] for port, attributes in axi.items()}
    assert roles["m_axi_rlast"] == "xilinx.com:interface:aximm:1.0 m_axi RLAST"
    assert len(set(roles.values())) == 3 + 17 + 12


def test_the_heading_gives_the_set_the_options_the_sizes_and_the_version():
    head = "".join(CORES["slots"]().verilog().splitlines(keepends=True)[:12])
    for fact in (TOY.name, "key_slots=2", "signature 47", "randomizer 24", mayo.__version__):
        assert fact in head


def test_digests_and_locks_leave_the_id_that_earlier_drivers_expect():
    facts = repr(([(TOY.name, command) for command in range(1, 8)], 2))
    due = int.from_bytes(hashlib.sha256(facts.encode()).digest()[:4])
    assert identity(CORES["slots"]().blueprint) == due
    plain = hw.Accelerator(TOY, operations="verify")
    assert identity(CORES["verifier"]().blueprint) != identity(plain.blueprint)


def test_a_core_of_several_sets_has_a_function_for_each(tmp_path):
    core = hw.MedsAccelerator([MEDS, replace(MEDS, t=4)], operations="verify")
    header = (exported(core, tmp_path) / "driver" / "signer.h").read_text()
    for p in core.sets:
        assert f"int signer_{p.name.replace('-', '_')}_verify(" in header


def test_the_command_replaces_nothing_without_force(tmp_path):
    command = "hw", "export", "--set", TOY.name, "--only", "verify", "-o", tmp_path / "a" / "b"
    first = run_mayo(*command, "--json")
    assert (first.status, len(first.json["files"])) == (0, 12)
    (kept := tmp_path / "a" / "b" / "vivado.tcl").write_text("mine")
    (tmp_path / "a" / "b" / "README.md").unlink()
    again = run_mayo(*command)
    assert (again.status, "--force" in again.err, kept.read_text()) == (2, True, "mine")
    assert run_mayo(*command, "--force").status == 0
    assert "UNTRIED" in kept.read_text()
    assert "is not a folder" in run_mayo(*command[:-1], kept).err


@pytest.mark.parametrize("name", ["../core", "a b", "module", "x;y", "", "core\n"])
def test_a_name_that_is_no_identifier_is_refused(name, tmp_path):
    with pytest.raises(mayo.InvalidValue, match="module's name"):
        CORES["verifier"]().export(tmp_path / "out", name=name)
    assert list(tmp_path.iterdir()) == []
