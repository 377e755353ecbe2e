"""The intake alone: its results against hashlib, and its cycles against their model."""

import hashlib
import random
from typing import NamedTuple

import pytest
from streams import simulate

import mayo
from mayo.hw.mayo.circuit.intake import Intake
from mayo.hw.mayo.circuit.masked.intake import MaskedIntake
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.intake import ready_after_reset, routine_cycles
from mayo.hw.mayo.routines import ProtectedRoutine, Routine, ScalarMap, routines, target_bytes

P = mayo.Params(n=15, m=6, o=2, k=3, revision="r3")
SCALARS = ScalarMap(P)
CTR = 5


def shake(data, length):
    return hashlib.shake_256(data).digest(length)


def padded(data):
    return data + bytes(-len(data) % 8)


class Call(NamedTuple):
    scalars: dict  # the words that were written, by address
    P3: bytes
    digest: bytes  # what a guard was given


class Bench:
    """Stands in for the request's reader and for the engine, which takes P3 at its own pace."""

    def __init__(self, ctx, dut, config, stall_rate):
        self.ctx, self.dut, self.config, self.stall_rate = ctx, dut, config, stall_rate
        self.rng, self.request, self.message_bytes = random.Random(1), b"", 0

    async def await_reset(self):
        cycle = 0
        while self.ctx.get(self.dut.busy):
            await self.ctx.tick()
            cycle += 1
        assert cycle == ready_after_reset(self.config)
        self.ctx.set(self.dut.ctr, CTR)

    def send(self, fields, message=b""):
        self.request = b"".join(map(padded, fields)) + message
        self.message_bytes = len(message)

    def register(self, name, length):
        return self.ctx.get(getattr(self.dut, name)).to_bytes(200, "little")[:length]

    def offer_request(self):
        left, port = len(self.request), self.dut.request
        data = int.from_bytes(self.request[:8].ljust(8, b"\xff"), "little")
        self.ctx.set(port.payload, {"data": data, "bytes": left % 8, "short": left < 8})
        self.ctx.set(port.valid, left > 0 and self.rng.random() >= self.stall_rate)
        self.ctx.set(self.dut.receiving, left > 0)

    async def call(self, routine):
        ctx, dut = self.ctx, self.dut
        scalars, P3, before_P3, origin, cycle = {}, b"", None, 0, 0
        digest = b""
        ctx.set(dut.routine, routine.value)
        while cycle == 0 or ctx.get(dut.busy):
            ctx.set(dut.start, cycle == 0)
            ctx.set(dut.P3.ready, self.rng.random() < 0.5)
            self.offer_request()
            if self.config.masked:
                ctx.set(dut.mask, self.rng.getrandbits(len(dut.mask)))
            if ctx.get(dut.P3.valid) and before_P3 is None:
                before_P3 = cycle
            if ctx.get(dut.P3.valid) and ctx.get(dut.P3.ready):
                P3, origin = P3 + ctx.get(dut.P3.payload).to_bytes(8, "little"), cycle + 1
            if ctx.get(dut.request.valid) and ctx.get(dut.request.ready):
                self.request = self.request[8:]
            if (write := ctx.get(dut.scalars)).valid:
                word = write.data ^ (ctx.get(dut.word1) if self.config.masked else 0)
                scalars[write.address] = word.to_bytes(8, "little")
            if self.config.guarded and (given := ctx.get(dut.digest_word)).valid:
                digest += given.data.to_bytes(8, "little")
            await ctx.tick()
            cycle += 1
            assert cycle < 50_000
        assert not ctx.get(dut.scalars.valid)
        if not self.stall_rate:
            assert (before_P3, cycle - origin) == routine_cycles(
                self.config, routine, self.message_bytes
            )
        return Call(scalars, P3, digest)


def stored(data, address=0):
    return {address + i // 8: data[i : i + 8] for i in range(0, len(data), 8)}


def run(config, script, stall_rate=0.0):
    dut = MaskedIntake(config) if config.masked else Intake(config)

    async def testbench(ctx):
        bench = Bench(ctx, dut, config, stall_rate)
        await bench.await_reset()
        await script(bench)

    simulate(dut, testbench)


def secret_fields(config, seed):
    if not config.masked:
        return [seed]
    share = shake(b"share", len(seed))
    return [bytes(a ^ b for a, b in zip(seed, share, strict=True)), share]


async def sign(bench, message_bytes=32):
    seed, randomizer, message = (bench.rng.randbytes(size) for size in (24, 24, message_bytes))
    fields, digest = (
        [*secret_fields(bench.config, seed), randomizer],
        shake(message, P.digest_bytes),
    )
    if bench.config.guarded:  # the guard has the message hashed first, and keeps the digest
        bench.send([], message)
        assert (await bench.call(ProtectedRoutine.DIGEST)).digest == digest
        bench.send([*fields, digest])
    else:
        bench.send(fields, message)
    salt = shake(digest + randomizer + seed, P.salt_bytes)
    key = shake(seed, 16 + 8 * SCALARS.O_words)
    assert (await bench.call(Routine.SIGN)).scalars == stored(key[16:], SCALARS.O_address)
    vinegar = shake(digest + salt + seed + bytes([CTR]), 8 * SCALARS.vinegar_words)
    assert (await bench.call(Routine.VINEGAR)).scalars == stored(vinegar)
    assert bench.register("public_seed", 16) == key[:16]
    assert bench.register("salt", P.salt_bytes) == salt
    assert bench.register("target", target_bytes(P)) == shake(digest + salt, target_bytes(P))


async def verify(bench, message_bytes):
    sizes = P.signature_bytes, 16, P.P3_bytes, message_bytes
    signature, public_seed, P3, message = map(bench.rng.randbytes, sizes)
    bench.send([signature, public_seed, P3], message)
    assert (await bench.call(Routine.VERIFY)).scalars == stored(padded(signature))
    received = b""
    for routine in (Routine.READ_P3, Routine.VERIFY_REST):
        if routine in routines(bench.config):
            received += (await bench.call(routine)).P3
    salted = shake(message, P.digest_bytes) + signature[-P.salt_bytes :]
    assert received == padded(P3)
    assert bench.register("public_seed", 16) == public_seed
    assert bench.register("target", target_bytes(P)) == shake(salted, target_bytes(P))


@pytest.mark.parametrize("stall_rate", [0.0, 0.4])
def test_signing_and_verification_hash_what_the_specification_says(stall_rate):
    async def script(bench):
        await sign(bench)
        for message_bytes in (0, 135, 136):
            await verify(bench, message_bytes)

    run(Config(P), script, stall_rate)


@pytest.mark.parametrize("width", [400, pytest.param(64, marks=pytest.mark.full)])
def test_a_narrower_hash_takes_its_predicted_cycles(width):
    config = Config(P, preset="compact", operations="verify", keccak_width=width)
    run(config, lambda bench: verify(bench, 140))


@pytest.mark.full
def test_so_does_the_masked_serial_hash():
    run(Config(P, protection="masked", keccak_width=64), sign)


def test_the_masked_intake_gives_shares_of_the_same_values():
    async def script(bench):
        await sign(bench)
        refreshed = await bench.call(ProtectedRoutine.REFRESH)
        assert len(refreshed.scalars) == SCALARS.vinegar_words + SCALARS.O_words
        assert set(refreshed.scalars.values()) == {bytes(8)}

    run(Config(P, protection="masked"), script)


def test_a_hardened_signer_s_intake_gives_them_too():
    run(Config(P, protection="hardened"), sign, stall_rate=0.4)


@pytest.mark.parametrize("protection", ["none", "masked"])
def test_the_other_routines_take_their_predicted_cycles(protection):
    config = Config(P, key_slots=1, protection=protection)

    async def script(bench):
        bench.send(secret_fields(config, bytes(24)))
        await bench.call(Routine.KEYGEN)
        if not config.guarded:  # a guard keeps the slots itself
            bench.send([bytes(24)])
            await bench.call(Routine.LOAD_KEY)
            await bench.call(Routine.ZEROISE)
            bench.send([bytes(24)], b"message")
            await bench.call(Routine.SIGN_WITH_SLOT)
        zeros = stored(bytes(8 * SCALARS.vector_words))
        zeros |= stored(bytes(8 * SCALARS.O_words), SCALARS.O_address)
        assert (await bench.call(Routine.WIPE)).scalars == zeros

    run(config, script)
