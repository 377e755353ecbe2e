"""cocotb tests of the MEDS core's Verilog. Packets are framed here, from docs/meds-hardware.md."""

import cocotb
from cocotb.triggers import ClockCycles
from cocotb_flow import Host, bench_settings

SIGN, VERIFY = 2, 3
OK, INVALID, BAD_COMMAND, SHORT, LONG, BAD_KEY = 0, 1, 3, 4, 5, 6


def framed(command, index, key, second, message):
    fields = [x.ljust(len(x) + -len(x) % 8, b"\xff") for x in (key, second)]
    return b"".join([bytes([command, index]), len(message).to_bytes(6, "little"), *fields, message])


def header(status, command, restarts=0):
    return bytes([status, command, restarts]).ljust(8, b"\0")


def dialogue(number):
    """A case's signing and verification, each as a request and the response that is due."""
    case = bench_settings()["cases"][number]
    pk, sk, message, randomness, signature = map(bytes.fromhex, case["bytes"])
    index, (signer_restarts, verifier_restarts) = case["set"], case["restarts"]
    return (
        (
            framed(SIGN, index, sk, randomness, message),
            header(OK, SIGN, signer_restarts) + signature,
        ),
        (framed(VERIFY, index, pk, signature, message), header(OK, VERIFY, verifier_restarts)),
    )


async def converse(host, pairs):
    for request, _ in pairs:
        await host.source.send(request)
    assert [await host.receive() for _ in pairs] == [response for _, response in pairs]


@cocotb.test()
async def changing_the_set_between_commands(dut):
    first, second = dialogue(0), dialogue(1)
    await converse(await Host.start(dut), [first[0], second[0], first[1], second[1], first[0]])


@cocotb.test()
async def stalls(dut):
    host = await Host.start(dut)
    for number, rate in enumerate([0.9, 0.4]):
        host.stall(rate, seed=number)
        await converse(host, dialogue(number))


@cocotb.test()
async def a_reader_that_pauses_inside_the_responses(dut):
    host, (request, response) = await Host.start(dut), dialogue(1)[0]
    host.sink.pause = True
    await host.source.send(request)
    await dut.m_axis_tvalid.rising_edge
    await ClockCycles(dut.clk, 1500)
    host.sink.pause = False
    assert await host.receive() == response


@cocotb.test()
async def reset_in_every_phase(dut):
    host = await Host.start(dut)
    # Each phase of signing, and in the rounds each stage with the pipeline full.
    for number, phase in enumerate([1, 2, 3, 0xF4, 0x64, 5, 6, 0x37, 8]):
        await host.source.send(dialogue(1)[0][0])
        while dut.phase.value != phase:
            await dut.phase.value_change
        await ClockCycles(dut.clk, 20 * (phase > 8))
        await host.reset()
        await converse(host, [dialogue(0)[number % 2]])


@cocotb.test()
async def malformed_requests(dut):
    host = await Host.start(dut)
    sign, verify = dialogue(0)
    bad_key = sign[0][:72] + b"\xff" + sign[0][73:]
    refusals = [
        (b"\x01" + sign[0][1:], header(BAD_COMMAND, 1)),
        (b"\x82" + sign[0][1:], header(BAD_COMMAND, 0x82)),
        (bytes([SIGN, bench_settings()["sets"]]) + sign[0][2:], header(BAD_COMMAND, SIGN)),
        (bad_key, header(BAD_KEY, SIGN)),
        (sign[0][:3], header(SHORT, SIGN)),
        (sign[0][:8], header(SHORT, SIGN)),
        (verify[0][:100], header(SHORT, VERIFY)),
        (sign[0][:-1], header(SHORT, SIGN)),
        (verify[0] + b"\0", header(LONG, VERIFY)),
        (sign[0] + bytes(50), header(LONG, SIGN)),
        (verify[0][:-1] + b"!", header(INVALID, VERIFY, verify[1][2])),
    ]
    await converse(host, [*refusals[:6], verify, *refusals[6:], sign])
