"""cocotb tests of the MAYO core's Verilog. Packets are framed here, from docs/hardware.md."""

import hashlib

import cocotb
from cocotb.triggers import ClockCycles
from cocotb_flow import Host, bench_settings
from cocotbext.axi import AxiStreamFrame

KEYGEN, SIGN, VERIFY = 1, 2, 3
OK, INVALID, FAILED, BAD_COMMAND, SHORT, LONG = range(6)


def packet(opcode, *fields, message=b""):
    header = bytes([opcode, 0]) + len(message).to_bytes(6, "little")
    return header + b"".join(x + b"\xa5" * (-len(x) % 8) for x in fields) + message


def status(code, opcode, restarts=0):
    return bytes([code, opcode, restarts, 0, 0, 0, 0, 0])


def conversation(case):
    """Return requests with the responses that are due."""
    sk, pk, message, randomizer, signature = (
        bytes.fromhex(case[name]) for name in ("sk", "pk", "message", "randomizer", "signature")
    )
    return [
        (packet(KEYGEN, sk), status(OK, KEYGEN) + pk),
        (
            packet(SIGN, sk, randomizer, message=message),
            status(OK, SIGN, case["restarts"]) + signature,
        ),
        (packet(VERIFY, signature, pk, message=message + b"!"), status(INVALID, VERIFY)),
        (packet(VERIFY, signature, pk, message=message), status(OK, VERIFY)),
    ]


def conversations():
    return [conversation(case) for case in bench_settings()["cases"]]


@cocotb.test()
async def back_to_back(dut):
    host = await Host.start(dut)
    pairs = [pair for pairs in conversations() for pair in pairs]
    for request, _ in pairs:
        await host.source.send(request)
    for _, response in pairs:
        assert await host.receive() == response


@cocotb.test()
async def stalls(dut):
    host = await Host.start(dut)
    for seed, (pairs, rate) in enumerate(zip(conversations(), [0.2, 0.5, 0.9], strict=False)):
        host.stall(rate, seed)
        for request, _ in pairs:
            await host.source.send(request)
        for _, response in pairs:
            assert await host.receive() == response


@cocotb.test()
async def responses_wait_for_the_reader(dut):
    host = await Host.start(dut)
    host.sink.pause = True
    pairs = conversations()[0][::-1]
    for request, _ in pairs:
        await host.source.send(request)
    await ClockCycles(dut.clk, 2000)
    host.sink.pause = False
    for _, response in pairs:
        assert await host.receive() == response


@cocotb.test()
async def reset_in_mid_operation(dut):
    host = await Host.start(dut)
    pairs, others = conversations()[:2]
    for number, cycles in enumerate(range(60, 900, 71)):
        await host.source.send(others[number % 4][0])
        await ClockCycles(dut.clk, cycles)
        await host.reset()
        request, response = pairs[number % 3]
        assert await host.ask(request) == response


@cocotb.test()
async def malformed_requests(dut):
    host = await Host.start(dut)
    host.stall(0.2, seed=4)
    pairs = conversations()[0]
    keygen = pairs[0][0]
    holed = AxiStreamFrame(keygen, tkeep=[1] * 10 + [0] + [1] * (len(keygen) - 11))
    refusals = [
        (bytes(8), status(BAD_COMMAND, 0)),
        (b"\x04" + keygen[1:], status(BAD_COMMAND, 4)),
        (b"\x81" + keygen[1:], status(BAD_COMMAND, 0x81)),
        (b"\x01\x01" + keygen[2:], status(BAD_COMMAND, KEYGEN)),
        (packet(KEYGEN, keygen[8:], message=b"x"), status(BAD_COMMAND, KEYGEN)),
        (holed, status(SHORT, KEYGEN)),
    ]
    for request, _ in pairs[:3]:
        for length in (1, 8, 16, len(request) - 8, len(request) - 1):
            refusals.append((request[:length], status(SHORT, request[0])))
        refusals += [(request + bytes(n), status(LONG, request[0])) for n in (1, 8, 100)]
    for number, (request, response) in enumerate(refusals):
        assert await host.ask(request) == response
        if number % 2:
            request, response = pairs[number // 2 % 4]
            assert await host.ask(request) == response


@cocotb.test()
async def restart_vectors(dut):
    host = await Host.start(dut)
    host.stall(0.3, seed=5)
    for case in bench_settings()["cases"]:
        fields = bytes.fromhex(case["secret_key"]), bytes.fromhex(case["randomizer"])
        response = await host.ask(packet(SIGN, *fields, message=case["message"].encode()))
        assert response[:8] == status(OK, SIGN, case["restarts"])
        assert hashlib.sha256(response[8:]).hexdigest() == case["signature_sha256"]
