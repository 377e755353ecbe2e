"""The ULX3S design, simulated bit by bit behind a pseudo-terminal, and its host."""

import io
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest
import serial
from commandline import run_mayo
from tiny_designs import Echo

from mayo import InvalidValue, MayoError, Params, hw, reference
from mayo.hw import soc, tools
from mayo.hw.sim import verilator
from mayo.hw.soc.board import building, ulx3s
from mayo.hw.verilog.emission import convert
from mayo.kat.board import outcomes, records

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="it has no pseudo-terminals"),
    pytest.mark.xdist_group("board"),
]

TOY, SEED = Params(n=15, m=6, o=2, k=3, revision="r3"), bytes(range(24))
CORE = hw.Accelerator(TOY, preset="compact")
FLAGS = ("--set", TOY.name, "--preset", "compact")
# A cycle of the simulation is one of the PLL's output.
PLL = """
module EHXPLLL (input CLKI, CLKFB, RST, STDBY, output CLKOP, LOCK);
  parameter CLKI_DIV = 0, CLKFB_DIV = 0, CLKOP_DIV = 0, CLKOP_CPHASE = 0;
  parameter CLKOP_ENABLE = "", FEEDBK_PATH = "";
  reg [15:0] settled = 0;
  always @(posedge CLKI) settled <= {settled, !RST && !STDBY};
  assign CLKOP = CLKI, LOCK = settled[15];
endmodule
"""


def frequencies(verilog):
    """The output's and the oscillator's MHz, by the formulas of Lattice's sysCLOCK guide."""
    i, fb, op = (int(re.search(rf"{x}_DIV\(32'd(\d+)", verilog)[1]) for x in ("I", "FB", "OP"))
    return 25 * fb / i, 25 * fb / i * op


def simulator(core, folder):
    verilog = building.design(core, 25).verilog("core")
    harness = Path(__file__).with_name("board.cpp").read_text()
    files = {"core.v": verilog, "pll.v": PLL, "board.cpp": harness}
    verilator.build(tools.find("verilator"), [*verilator.FLAGS, *files], files, folder)
    return folder / "simulate", frequencies(verilog)[0]


@pytest.fixture(scope="module")
def toy_board(tmp_path_factory):
    return simulator(CORE, tmp_path_factory.mktemp("board"))


@contextmanager
def plugged_in(board, baud_error=0.0):
    (program, mhz), (master, slave) = board, os.openpty()
    command = [program, str(master), str(mhz * (1 + baud_error))]  # a bit lasts a microsecond
    with subprocess.Popen(command, pass_fds=[master]) as process:
        try:
            yield os.ttyname(slave)
        finally:
            process.kill()
            os.close(master)
            os.close(slave)


@pytest.mark.parametrize("baud_error", [-0.02, 0.0, 0.02])
def test_the_host_runs_known_answers_over_the_serial_line(toy_board, baud_error):
    with plugged_in(toy_board, baud_error) as port:
        checks = run_mayo("hw", "board", *FLAGS, "--port", port, "--count", 5, "--json").json
    names = "keygen", "sign", "verify", "refuse"
    due = [{"record": i, "check": x, "passed": True} for i in range(5) for x in names]
    assert checks["checks"] == due


def test_packets_of_every_length_around_a_chunk_arrive_whole(toy_board):
    esk = reference.expand_sk(TOY, SEED)
    with plugged_in(toy_board) as port, soc.Board(port) as board:
        for length in (0, 1, 63, 64, 65, 184, 185, 1000):
            message = b"\xff" * length  # which is a reset only in the place of a header
            answer = board.exchange(CORE.packets.sign(SEED, message, SEED))
            assert answer.payload == reference.trace_sign(TOY, esk, message, SEED).signature
        assert board.exchange(b"\x01").status is hw.Status.SHORT_PACKET
        with pytest.raises(InvalidValue, match="empty"):
            board.exchange(b"")


@pytest.mark.parametrize("left", [b"\x7e", b"\xf8\x02", b"\xa0\x01" + bytes(31), b"\x03abc"])
def test_a_new_host_starts_afresh_whatever_the_last_one_left(toy_board, left):
    with plugged_in(toy_board) as port:
        with serial.Serial(port) as line:
            line.write(left)
        with soc.Board(port) as board:
            answer = board.exchange(CORE.packets.keygen(SEED))
    assert answer.payload == reference.compact_key_gen(TOY, SEED)[0]


def test_a_bitstream_of_another_set_or_revision_does_not_pass(toy_board):
    with plugged_in(toy_board) as port:
        same_sizes = run_mayo(
            "hw", "board", "--set", "custom-15-6-2-3-r2", "--port", port, "--count", 1
        )
        other = run_mayo("hw", "board", "--set", "mayo5-r3", "--port", port, "--count", 1)
    assert (same_sizes.status, other.status) == (1, 2)
    assert "record 0: sign FAILED" in same_sizes.out
    assert "the set and the options that its bitstream was built with" in other.err


def test_the_core_on_a_board_finds_a_signature_of_any_length_invalid(toy_board):
    public_key, _ = reference.compact_key_gen(TOY, SEED)
    with plugged_in(toy_board) as port, soc.Board(port) as board:
        machine = soc.CoreOnBoard(board, CORE, TOY)
        signature = machine.sign(SEED, b"m", SEED).output
        candidates = signature, signature[:-1], signature + b"\0", b""
        verdicts = [machine.verify(public_key, x, b"m").output for x in candidates]
    assert verdicts == [True, False, False, False]


@pytest.mark.parametrize(
    ("status", "payload"), [(hw.Status.FAULT_DETECTED, b""), (hw.Status.OK, b"stray")]
)
def test_an_answer_that_no_working_core_gives_fails_every_check(status, payload):
    board = mock.Mock(**{"exchange.return_value": hw.Response(status, 0, 0, payload)})
    found = outcomes(soc.CoreOnBoard(board, CORE, TOY), next(records(TOY, 1)))
    assert [x.passed for x in found] == [False] * 4


def test_a_silent_or_missing_port_is_an_error(tmp_path):
    master, slave = os.openpty()
    with pytest.raises(MayoError, match="does not answer"):
        soc.Board(os.ttyname(slave), timeout=0.05)
    os.close(master)
    os.close(slave)
    missing = run_mayo("hw", "board", *FLAGS, "--port", tmp_path / "tty")
    assert (missing.status, "tty" in missing.err) == (2, True)


def test_a_success_without_the_expected_seal_is_a_fault(toy_board):
    with plugged_in(toy_board) as port, soc.Board(port) as board:
        request = CORE.packets.keygen(SEED)
        assert board.exchange(request, seal=b"seal").status is hw.Status.FAULT_DETECTED
        assert board.exchange(request, seal=bytes(4)).status is hw.Status.OK


def test_a_core_with_side_ports_is_refused(tmp_path):
    with pytest.raises(InvalidValue, match="no fuses or key manager for the ports key_hash"):
        soc.board_bitstream(hw.Accelerator(TOY, pinned_key=True))
    flags = "--key-slots", 1, "--side-port", "--port", tmp_path / "tty"
    outcome = run_mayo("hw", "board", *FLAGS, *flags)
    assert (outcome.status, "side_key" in outcome.err) == (2, True)


def test_a_masked_core_is_refused_unless_its_masks_are_off():
    with pytest.raises(InvalidValue, match="no true random source"):
        soc.board_bitstream(hw.Accelerator(TOY, protection="masked"))
    for protection in ("masks-off", "hardened"):
        assert "ULX3S" in building.design(hw.Accelerator(TOY, protection=protection), 25).label


def test_a_response_that_ends_with_an_empty_beat_is_a_fault_and_leaves_the_host_in_step():
    begun = b"\x08\x00\x01" + bytes(6) + b"\x08" + b"a key..." + b"\x80"
    line = mock.Mock(read=io.BytesIO(begun + b"\x88\x00\x07" + bytes(6)).read)
    with mock.patch("serial.Serial", return_value=line), soc.Board("a port") as board:
        assert board.exchange(b"\x01") == (hw.Status.FAULT_DETECTED, 1, 0, b"")
        assert board.exchange(b"\x07") == (hw.Status.OK, 7, 0, b"")


def test_the_host_asks_for_low_latency(toy_board):
    with mock.patch.object(serial.Serial, "set_low_latency_mode") as asked:
        with plugged_in(toy_board) as port, soc.Board(port):
            asked.assert_called_once_with(True)


def test_the_pll_gives_each_clock_with_its_oscillator_in_range():
    for mhz in building.CLOCKS_MHZ:
        output, oscillator = frequencies(convert(ulx3s.Top(Echo, mhz), "core"))
        assert output == mhz
        assert 400 <= oscillator <= 800
    with pytest.raises(InvalidValue, match="the clock is one of"):
        soc.board_bitstream(CORE, clock_mhz=60)


def test_the_pins_are_those_of_the_board_s_schematic():
    sites = dict(re.findall(r'COMP "(.+)" SITE "(.+)"', "".join(ulx3s.constraints())))
    assert [sites[x] for x in ("clk", "rx", "tx", "leds[0]")] == ["G2", "M1", "L4", "B2"]
    assert [sites["wifi_gpio0[0]"], sites["wifi_gpio0[1]"]] == ["L2", "F1"]  # v3.0, and v3.1.6
    assert len(set(sites.values())) == 14


@pytest.mark.full
def test_the_official_answers_of_the_default_core(tmp_path):
    core = hw.Accelerator(Params.named("mayo1-r3"), preset="compact")
    with plugged_in(simulator(core, tmp_path)) as port:
        done = run_mayo("hw", "board", "--port", port, "--count", 3)
    assert (done.status, done.out) == (0, "12 of 12 checks passed for mayo1-r3\n")


@pytest.mark.full
@pytest.mark.parametrize(
    "core", [("--only", "verify"), ("--only", "keygen", "--protection", "hardened")], ids=" ".join
)
def test_one_command_builds_a_bitstream(core, tmp_path):
    flags = *FLAGS, *core, "--device", "LFE5U-25F", "-o", tmp_path / "core.bit"
    report = run_mayo("hw", "board", *flags, "--json").json
    assert (report["grade"], report["usage"]["pins"][0]) == (6, 14)
    assert report["fmax_mhz"] >= report["clock_mhz"] == 50
    assert b"LFE5U-25F-6CABGA381" in (tmp_path / "core.bit").read_bytes()[:100]
