"""Which core a command makes when it is not told, and what a core for a weak set says."""

from unittest import mock

import pytest
from amaranth import Fragment
from commandline import run_mayo

from mayo import Params, hw, meds
from mayo.hw import soc

WEAK = Params(n=9, m=6, o=2, k=3, revision="r2")
WARNING = f"WARNING: {WEAK.name} is "
SMALLEST = ("--preset", "compact", "--only", "verify")
ALL = ("keygen", "sign", "verify")
# The head of a .bit file, and the start of its configuration.
COMMENTS, CONFIGURATION = b"\xff\0Part: LFE5U-25F-8CABGA381\0", b"\xff\xff\xff\xbd\xb3\xff\0"
ROUTED = hw.Routing(99.0, {}, (), "LFE5U-25F", 8, 1, "nextpnr", COMMENTS + CONFIGURATION)


class Reached(Exception):
    """A command has chosen its core, and was about to do its long work."""


def core_of(command, *flags):
    def stop(core, *arguments, **keywords):
        raise Reached(core)

    with (
        mock.patch.multiple(hw.Accelerator, verilog=stop, route=stop, synthesize=stop),
        mock.patch.multiple(soc, board_bitstream=stop, secure_boot=stop),
        mock.patch("mayo.hw.soc.package.write", stop),
        pytest.raises(Reached) as reached,
    ):
        run_mayo("hw", command, *flags)
    return reached.value.args[0]


@pytest.mark.parametrize("flags", ["", "--aes iterative", "--only verify", "--key-slots 2"])
@pytest.mark.parametrize("command", ["rtl", "export", "route", "board", "boot", "synth"])
def test_a_command_makes_the_round_3_core_whatever_the_other_flags(command, flags, tmp_path):
    output = [] if command in ("boot", "synth") else ["-o", tmp_path / "out"]
    assert core_of(command, *flags.split(), *output).params.name == "mayo1-r3"


@pytest.mark.parametrize(
    ("flags", "preset", "operations"),
    [
        ("", "compact", ("verify",)),
        ("--aes pipelined", "compact", ("verify",)),
        ("--set mayo3-r3", "compact", ("verify",)),
        ("--n 9 --m 6 --o 2 --k 3", "compact", ("verify",)),
        ("--preset fast", "fast", ("verify",)),
        ("--alus 3", "compact", ("verify",)),
        ("--key-slots 1", "compact", ALL),
        ("--protection masks-off", "compact", ALL),
    ],
)
def test_boot_and_board_keep_each_default_that_no_flag_rules_out(
    flags, preset, operations, tmp_path
):
    options = core_of("boot", *flags.split()).options
    assert (options["preset"], options["operations"]) == (preset, operations)
    options = core_of("board", *flags.split(), "-o", tmp_path / "core.bit").options
    assert (options["preset"], options["operations"]) == (preset, ALL)


def test_a_meds_core_boots_as_a_verifier_too():
    assert core_of("boot", "--set", "meds-toy").options["operations"] == ("verify",)


def test_a_bad_flag_is_blamed_and_not_a_default():
    outcome = run_mayo("hw", "boot", "--alus", 99)
    assert (outcome.status, "alus must be an integer" in outcome.err) == (2, True)


def test_a_set_of_one_s_own_follows_round_3():
    report = run_mayo("hw", "latency", "--n", 12, "--m", 6, "--o", 2, "--k", 3, "--json").json
    assert report["set"] == "custom-12-6-2-3-r3"


def test_only_the_ablation_starts_from_the_paper_s_set():
    assert run_mayo("hw", "ablation", "--model", "--json").json["set"] == "mayo1-r1"
    outcome = run_mayo("hw", "latency", "--json")
    assert (outcome.json["set"], outcome.err) == ("mayo1-r3", "")


def test_a_command_warns_once_of_a_weak_set(tmp_path):
    assert (
        "warning: mayo1-r1 is 38.6 bits below" in run_mayo("hw", "latency", "--set", "mayo1-r1").err
    )
    for command in ("rtl", "export"):
        flags = "--set", WEAK.name, *SMALLEST, "-o", tmp_path / command
        assert run_mayo("hw", command, *flags).err.count("bits below level 1") == 1


def test_every_exported_file_of_a_weak_set_says_so_at_its_head(tmp_path, caplog):
    paths = hw.Accelerator(WEAK, preset="compact", operations="verify").export(tmp_path)
    assert len(paths) == 12
    for path in paths:
        assert WARNING in "\n".join(path.read_text().splitlines()[:8]), path.name
    assert caplog.text.count("bits below level 1") == 1


def test_a_component_of_a_weak_set_comes_with_a_warning(caplog):
    Fragment.get(
        hw.Accelerator(WEAK, preset="compact", operations="verify").component(), platform=None
    )
    assert "bits below level 1" in caplog.text


def test_a_core_has_the_warnings_of_all_its_sets_and_each_once():
    assert hw.Accelerator(Params.named("mayo1-r3")).security_warnings() == []
    sets = map(meds.Params.named, ["meds13220", "meds9923", "meds-toy"])
    official, toy = hw.MedsAccelerator(sets).security_warnings()
    assert "Do not rely on a round-1 set" in official
    assert "claims no security" in toy


@pytest.mark.parametrize("make", [hw.Accelerator.route, soc.board_bitstream])
def test_a_bitstream_of_a_weak_set_says_so_among_its_comments(make, caplog):
    with mock.patch("mayo.hw.fpga.routing.route", return_value=ROUTED):
        bitstream = make(hw.Accelerator(WEAK)).bitstream
    assert bitstream.startswith(COMMENTS + WARNING.encode())
    assert bitstream.endswith(b".\0" + CONFIGURATION)
    assert "bits below level 1" in caplog.text


def test_a_bitstream_of_a_sound_set_is_as_it_was_packed(caplog):
    with mock.patch("mayo.hw.fpga.routing.route", return_value=ROUTED):
        assert hw.Accelerator(Params.named("mayo1-r3")).route() == ROUTED
    assert caplog.text == ""
