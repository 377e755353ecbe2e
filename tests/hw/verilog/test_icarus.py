"""The exported Verilog of both cores under Icarus, whose logic has unknown values."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from mayo import Params, hw, meds, reference
from mayo.hw import tools
from mayo.meds import reference as meds_reference

SIGN, VERIFY = 2, 3
OK, SHORT, LONG = 0, 4, 5
MAYO = Params(n=15, m=6, o=2, k=3, revision="r3")
MEDS = meds.Params(q=13, n=3, s=2, t=3, w=1, digest_bytes=16)
CORES = {
    "mayo": lambda: hw.Accelerator(MAYO),
    "mayo, paper": lambda: hw.Accelerator(
        MAYO, aes="iterative", schedule="paper", on_the_fly=False, banked=False, unrolled=False
    ),
    "meds": lambda: hw.MedsAccelerator(MEDS, s1=1, s2=2, s3=2, s4=2, s_mat=2),
}


def request(command, *fields, message=b""):
    header = bytes([command, 0]) + len(message).to_bytes(6, "little")
    return header + b"".join(x + bytes(-len(x) % 8) for x in fields) + message


def status(code, command, restarts=0):
    return bytes([code, command, restarts]).ljust(8, b"\0")


def dialogue(core, message):
    """Return a signing and a verification, each as a request and the response that is due."""
    if core == "meds":
        pk, sk = meds_reference.key_gen(MEDS, bytes(32))
        randomizer = bytes([1]) * 32
        esk = meds_reference.expand_sk(MEDS, sk)
        trace = meds_reference.trace_sign(MEDS, esk, message, randomizer)
        retries = [x.retries for x in trace.rounds]
        restarts = sum(retries), sum(x for x, h in zip(retries, trace.h, strict=True) if h == 0)
        checked = pk, trace.signature
    else:
        sk, randomizer = bytes(range(MAYO.salt_bytes)), bytes([1]) * MAYO.salt_bytes
        trace = reference.trace_sign(MAYO, reference.expand_sk(MAYO, sk), message, randomizer)
        restarts = len(trace.attempts) - 1, 0
        checked = trace.signature, reference.compact_key_gen(MAYO, sk)[0]
    signed = status(OK, SIGN, restarts[0]) + trace.signature
    return [
        (request(SIGN, sk, randomizer, message=message), signed),
        (request(VERIFY, *checked, message=message), status(OK, VERIFY, restarts[1])),
    ]


def beats(packet, *trailing):
    """Cut a packet into beats, which ``trailing`` ones follow. The last has ``tlast``."""
    pieces = [*(packet[i : i + 8] for i in range(0, len(packet), 8)), *trailing]
    words = [int.from_bytes(x.ljust(8, b"\xa5"), "little") for x in pieces]
    words = [word | (1 << len(x)) - 1 << 64 for word, x in zip(words, pieces, strict=True)]
    return [*words[:-1], words[-1] | 1 << 72]


@cache
def verilog(core):
    return CORES[core]().verilog(name="core")


def converse(folder, core, requests, language="2012", **parameters):
    """Return the responses that follow the last reset."""
    words = [word for packet in requests for word in packet]
    (folder / "beats.hex").write_text("".join(f"{word:019x}\n" for word in words))
    (folder / "core.v").write_text(verilog(core))
    parameters |= {"BEATS": len(words), "RESPONSES": len(requests), "LIMIT": 5000 * len(requests)}
    icarus = tools.find("iverilog")
    settings = [f"-Phost.{name}={value}" for name, value in parameters.items()]
    sources = [str(Path(__file__).with_name("host.v")), "core.v"]
    assert not icarus.run([f"-g{language}", *settings, "-o", "host.vvp", *sources], folder)
    vvp = replace(icarus, executable=icarus.executable.with_name("vvp"))
    printed = vvp.run(["-n", "host.vvp"], folder)

    lines = [line for line in printed.splitlines() if "$finish" not in line]
    assert not {"active in reset", "undefined handshake"} & set(lines)
    if "INTERRUPT" in parameters:
        lines = lines[lines.index("reset") + 1 :]
    responses = [b""]
    for data, keep, last in map(str.split, lines):
        responses[-1] += int(data, 16).to_bytes(8, "little")[: int(keep, 16).bit_length()]
        responses += [b""] * int(last)
    return responses[:-1]


@pytest.mark.parametrize("language", ["2005", "2012"])
@pytest.mark.parametrize("core", CORES)
def test_a_core_signs_and_verifies_as_the_reference(core, language, tmp_path):
    requests, responses = zip(*dialogue(core, b"eleven byte"), strict=True)
    assert converse(tmp_path, core, list(map(beats, requests)), language) == list(responses)


@pytest.mark.parametrize("core", ["mayo", "meds"])
def test_one_cycle_of_reset_mends_undriven_inputs_and_silences_a_response(core, tmp_path):
    packet, response = dialogue(core, b"")[0]
    assert converse(tmp_path, core, [beats(packet)], UNDRIVEN=5, INTERRUPT=1) == [response]


@pytest.mark.parametrize("message", [b"", b"three", b"8 bytes."])
@pytest.mark.parametrize("core", ["mayo", "meds"])
def test_tlast_may_come_on_an_empty_beat_which_mends_no_wrong_length(core, message, tmp_path):
    (sign, signed), (verify, verified) = dialogue(core, message)
    cases = [
        (beats(sign, b""), signed),
        (beats(sign[:8], b""), status(SHORT, SIGN)),
        (beats(sign[:-1], b""), status(SHORT, SIGN)),
        (beats(verify[:-8], b""), status(SHORT, VERIFY)),
        (beats(sign + b"!", b""), status(LONG, SIGN)),
        (beats(sign, b"", b"!"), status(LONG, SIGN)),
        (beats(verify, *[b""] * 1200, b"!", b""), status(LONG, VERIFY)),  # outlasts the work
        (beats(verify, b"", b""), verified),
    ]
    requests, responses = zip(*cases, strict=True)
    assert converse(tmp_path, core, requests) == list(responses)
