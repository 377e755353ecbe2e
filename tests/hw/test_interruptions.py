"""A host that stops, sends a faulty packet or resets the core, at any cycle."""

from itertools import chain, repeat

import pytest
from core_bench import Bench, cases, packet_of, predicted, stalls
from interpreter import nibbles
from leftovers import not_public

from mayo import Params, hw, reference
from mayo.hw.lib.memories import Queue
from mayo.hw.mayo.circuit import sender
from mayo.hw.parts import Action, Writer

TINY = Params(n=5, m=4, o=2, k=2, revision="r3")
LONG_STOP = 50  # cycles, in which everything on its way reaches the sender's queue
# The nibbles of the public seed that are sent: short pieces, which fill a queue soonest, and long.
LENGTHS = [1] * 20 + [32] * 8 + [15, 17, 1, 31] * 3 + [16] * 16


class Chatty(Writer):
    @staticmethod
    def keygen(asm):
        asm.act(Action.JOIN)
        asm.act(Action.EMIT_STATUS, 16)
        for length in LENGTHS:
            asm.act(Action.EMIT_SEED, length)
        asm.act(Action.EMIT_SEED, 2, ends_packet=True)


def stopping_after(beats):
    return chain(repeat(True, beats), repeat(False, LONG_STOP), repeat(True))


def pieces_are_lost(width, hosts):
    """Return whether a core that sends as fast as it can loses anything to one of these hosts."""
    core = hw.Accelerator(TINY, aes="iterative", operations="keygen", width=width)
    bench, packet = Bench(core.with_parts(program=Chatty)), core.packets.keygen(bytes(24))
    seed = nibbles(reference.compact_key_gen(TINY, bytes(24))[0])
    due = [nibble for length in [*LENGTHS, 2] for nibble in seed[:length]]

    async def testbench(ctx):
        for taking in hosts:
            answer = await bench.ask_slowly(ctx, packet, taking=taking, cycles=2000)
            if answer is None or nibbles(answer.payload) != due:
                return True
        return False

    return bench.run(testbench)


def test_the_sender_loses_nothing_to_a_host_that_stops():
    hosts = [*map(stopping_after, (0, 3, 19, 32)), stalls(1, longest=LONG_STOP)]
    assert not pieces_are_lost(None, hosts)


@pytest.mark.full
@pytest.mark.parametrize("width", [None, 2])
def test_nor_wherever_it_stops(width):
    hosts = [*map(stopping_after, range(48)), *(stalls(seed, longest=8) for seed in range(4))]
    assert not pieces_are_lost(width, hosts)


@pytest.mark.full
def test_a_queue_that_is_too_short_would_be_found(monkeypatch):
    monkeypatch.setattr(sender, "Queue", lambda shape, depth: Queue(shape, depth - 3))
    assert pieces_are_lost(None, map(stopping_after, range(48)))


def test_a_verdict_waits_for_the_host_behind_another():
    core = hw.Accelerator(TINY, aes="iterative", operations="verify")
    bench, requests = Bench(core), cases(core, seed=2)

    async def testbench(ctx):
        for case in requests:
            cycles = sum(predicted(core, case).values()) + LONG_STOP
            await bench.ask_slowly(ctx, packet_of(core, case), taking=repeat(False), cycles=cycles)
        return [await bench.ask_slowly(ctx, b"", cycles=LONG_STOP) for _ in requests]

    assert bench.run(testbench) == [case.expected for case in requests]


def spread(*options_and_strides):
    """The first is quick. Each stride says how many cycles lie between two that are tried."""
    return pytest.mark.parametrize(
        ("options", "stride"),
        [
            pytest.param(*values, marks=[pytest.mark.full] if number else [])
            for number, values in enumerate(options_and_strides)
        ],
        ids=str,
    )


NARROW = {"width": 2, "alus": 2}
HARDENED, MASKED = {"protection": "hardened"}, NARROW | {"protection": "masked"}


@spread((NARROW, 401), ({}, 7), (NARROW, 31), (HARDENED, 101), (MASKED, 211))
def test_a_reset_at_any_cycle_clears_the_engine_and_the_next_request_is_served(options, stride):
    core = hw.Accelerator(TINY, aes="iterative", **options)
    bench, (keygen, sign, _, verify) = Bench(core), cases(core, seed=2)
    places = bench.places

    async def testbench(ctx):
        await bench.idle(ctx)
        await bench.reset(ctx)
        clean, checks = places.read(ctx), [keygen, verify, sign]
        for case in (keygen, sign, verify):
            last_beat = sum(predicted(core, case).values())
            for cycle in range(last_beat + 20, 0, -stride):
                await bench.ask_slowly(ctx, packet_of(core, case), cycles=cycle)
                for _ in range(last_beat, cycle):  # into the wipe that follows
                    await ctx.tick()
                await bench.reset(ctx)
                left = not_public(places.differences(clean, places.read(ctx)))
                # Verification sees no secret, and its P3 stays until the next one.
                assert case is verify or {path[1] for path in left} <= {"P3"}
                checks.append(check := checks.pop(0))
                answer = await bench.ask(ctx, packet_of(core, check))
                assert answer == (check.expected, predicted(core, check))

    bench.run(testbench)


@spread((NARROW, 151), ({}, 5), (NARROW, 11), (HARDENED, 31), (MASKED, 61))
def test_a_request_that_proves_faulty_at_any_cycle_is_refused_and_the_next_is_served(
    options, stride
):
    core = hw.Accelerator(TINY, aes="iterative", **options)
    bench, (keygen, _, _, verify) = Bench(core), cases(core, seed=2)

    async def testbench(ctx):
        for case in (keygen, verify):
            packet = packet_of(core, case)
            for cycle in range(sum(predicted(core, case).values()), 0, -stride):
                is_long = cycle % 2
                faulty = packet + bytes(8) if is_long else packet[:-1]
                sending = chain(repeat(True, (len(faulty) - 1) // 8), repeat(False, cycle))
                answer = await bench.ask_slowly(ctx, faulty, chain(sending, repeat(True)))
                status = hw.Status.LONG_PACKET if is_long else hw.Status.SHORT_PACKET
                assert answer == (status, packet[0], 0, b"")
                assert (await bench.ask(ctx, packet))[0] == case.expected

    bench.run(testbench)
