"""A protected core's guard: what it does after an alarm, its watchdog, and what it leaves behind.

These are hardened cores, which have a masked one's guard and are quicker to simulate. The campaigns
of faults are in tests/physical.
"""

import random
from collections import Counter
from itertools import chain, count, repeat

import pytest
from core_bench import AT_ONCE, Bench, cases, packet_of, predicted, stalls

from mayo import Params, hw, reference
from mayo.hw import Status
from mayo.hw.mayo.cycles.guarded import patience

TINY = Params(n=5, m=4, o=2, k=2, revision="r3")
KEPT, OLD, NEW, RANDOMIZER = (bytes(range(start, start + 24)) for start in (1, 31, 61, 91))
PUBLIC_KEY = reference.compact_key_gen(TINY, NEW)[0]
COPIES = "", "twin_"
BLOCK_BYTES = 136  # of SHAKE256


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


def signed(key, message):
    """Return the restarts and the signature."""
    trace = reference.trace_sign(TINY, reference.expand_sk(TINY, key), message, RANDOMIZER)
    return len(trace.attempts) - 1, trace.signature


def words(*keys):
    return [
        int.from_bytes(key[start : start + 8], "little") for key in keys for start in (0, 8, 16)
    ]


class GuardBench(Bench):
    def __init__(self, protection="hardened", aes="iterative", **options):
        super().__init__(hw.Accelerator(TINY, protection=protection, aes=aes, **options))
        self.packets = self.core.packets
        self.patience = patience(self.core.blueprint.config, self.core.blueprint.program)

    def alarm(self, ctx, cycle):
        """Return an ``on_cycle`` with which the guards seem to disagree in one cycle."""
        cycles, disagreed = count(), self.places.at("disagreed")

        def on_cycle():
            if next(cycles) == cycle:
                ctx.set(disagreed, 1)

        return on_cycle

    def stored(self, ctx):
        """Return the words of a vault that are not zero. Both agree, and no escrow has any."""
        for copy in COPIES:
            assert not any(map(ctx.get, self.places.under((f"{copy}guard", "escrow", "beats"))))
        first, second = (
            list(filter(None, map(ctx.get, self.places.under((f"{copy}vault", "share0")))))
            for copy in COPIES
        )
        assert first == second
        return first

    async def settle(self, ctx, on_cycle=lambda: None):
        """Wait until the core has been idle for a while, and see that it sends nothing."""
        idle = 0
        for _ in range(1000):
            on_cycle()
            assert not ctx.get(self.circuit.m_axis.tvalid)
            idle = idle + 1 if ctx.get(self.circuit.s_axis.tready) else 0
            if idle == 4:
                return
            await ctx.tick()
        raise TimeoutError("the core hangs")

    async def ask_with_alarm(self, ctx, packet, due, cycle, sending=AT_ONCE, taking=AT_ONCE):
        """Return what became of the one response: "whole", "withheld" or "cut short"."""
        alarm = self.alarm(ctx, cycle)
        answer = await self.ask_slowly(ctx, packet, sending, taking, cycles=9000, on_cycle=alarm)
        await self.settle(ctx, alarm)
        if answer == due:
            return "whole"
        if answer == (Status.FAULT_DETECTED, packet[0], 0, b""):
            return "withheld"
        assert answer[:3] == due[:3]
        assert due[3].startswith(answer.payload)
        return "cut short"

    async def load(self, ctx, slot, key):
        answer, _ = await self.ask(ctx, self.packets.load_key(slot, key))
        assert answer == (Status.OK, 4, 0, b"")

    async def signs_with(self, ctx, slot, key):
        answer, _ = await self.ask(ctx, self.packets.sign(slot, b"m", RANDOMIZER))
        return answer == (Status.OK, 6, *signed(key, b"m"))


def pausing(beats, cycles):
    """Return a host that stops for so many cycles, after so many beats."""
    return chain(repeat(True, beats), repeat(False, cycles), repeat(True))


def test_an_alarm_gives_one_answer_or_none_and_leaves_the_slots_and_nothing_else():
    bench = GuardBench(key_slots=1)
    packet, due = bench.packets.keygen(NEW), (Status.OK, 1, 0, PUBLIC_KEY)
    end = bench.core.predict("keygen")
    moments = [
        (2, {}, "withheld"),  # while the request arrives
        (6, {"sending": pausing(2, 30)}, "withheld"),
        (end // 3, {"taking": pausing(0, 30)}, "withheld"),
        (end - 4, {}, "cut short"),
        (end + 10, {"taking": pausing(1, 30)}, "cut short"),
        (end + 10, {}, "whole"),  # during the wipe
    ]

    async def testbench(ctx):
        await bench.load(ctx, 0, KEPT)
        await bench.settle(ctx, bench.alarm(ctx, 0))  # there is no request to answer
        for cycle, host, outcome in moments:
            assert await bench.ask_with_alarm(ctx, packet, due, cycle, **host) == outcome
            assert bench.stored(ctx) == words(KEPT)
        assert await bench.signs_with(ctx, 0, KEPT)
        assert bench.stored(ctx) == words(KEPT)

    bench.run(testbench)


@pytest.mark.full
@pytest.mark.parametrize("stalling", [False, True])
def test_so_does_one_at_any_cycle_of_any_operation(stalling):
    bench, outcomes = GuardBench(key_slots=1), Counter()
    keygen, sign, _, verify, *_ = cases(bench.core, seed=2)

    async def testbench(ctx):
        await bench.load(ctx, 0, KEPT)
        await bench.settle(ctx)
        for case, at_each_end, stride in [(keygen, 9, 97), (verify, 4, 97), (sign, 0, 293)]:
            packet, end = packet_of(bench.core, case), sum(predicted(bench.core, case).values())
            ends = [*range(at_each_end), *range(end - at_each_end, end)]
            for cycle in [*ends, *range(17, end, stride)]:
                host = [stalls(cycle + side, longest=4) for side in (0, 1)] if stalling else []
                outcomes[await bench.ask_with_alarm(ctx, packet, case.expected, cycle, *host)] += 1
                assert bench.stored(ctx) == words(KEPT)
        assert await bench.signs_with(ctx, 0, KEPT)

    bench.run(testbench)
    assert outcomes["withheld"] > 20
    assert stalling or outcomes["cut short"] >= 3


@pytest.mark.full
@pytest.mark.parametrize("operation", ["load_key", "zeroise"])
def test_a_slot_that_an_alarm_interrupts_has_the_old_key_or_the_new_or_none(operation):
    bench, seen = GuardBench(key_slots=2, operations="sign"), set()
    asked = (NEW,) if operation == "load_key" else ()
    packet = getattr(bench.packets, operation)(1, *asked)

    async def testbench(ctx):
        await bench.load(ctx, 0, KEPT)
        for cycle in range(19):
            await bench.load(ctx, 1, OLD)
            outcome = await bench.ask_with_alarm(ctx, packet, (0, packet[0], 0, b""), cycle)
            (held,) = [x for x in [(OLD,), (NEW,), ()] if bench.stored(ctx) == words(KEPT, *x)]
            assert outcome == "withheld" or held == asked
            for copy in COPIES:
                assert ctx.get(bench.places.at(f"{copy}vault", "occupied")) == 1 + 2 * len(held)
            seen.add(held)

    bench.run(testbench)
    assert seen == {(OLD,), (), asked}


@pytest.mark.full
@pytest.mark.parametrize("copy", COPIES)
def test_a_damaged_slot_never_signs_until_it_is_loaded_again(copy):
    bench = GuardBench(key_slots=1, operations="sign")

    async def testbench(ctx):
        await bench.load(ctx, 0, KEPT)
        word = list(filter(ctx.get, bench.places.under((f"{copy}vault", "share0"))))[-1]
        ctx.set(word, 0)
        for _ in range(2):
            answer, _ = await bench.ask(ctx, bench.packets.sign(0, b"m", RANDOMIZER))
            assert answer == (Status.FAULT_DETECTED, 6, 0, b"")
        await bench.load(ctx, 0, NEW)
        assert await bench.signs_with(ctx, 0, NEW)

    bench.run(testbench)


def test_the_watchdog_answers_for_an_engine_that_hangs():
    """Without its routine the intake gives no digest, and both guards agree to wait for one."""
    bench, cycles = GuardBench(operations="sign"), count()
    move = bench.places.at("engine", "intake", "move")

    async def testbench(ctx):
        def hang():
            next(cycles)
            ctx.set(move, 0)

        await bench.idle(ctx)
        packet = bench.packets.sign(NEW, bytes(100), RANDOMIZER)
        answer = await bench.ask_slowly(ctx, packet, cycles=3 * bench.patience, on_cycle=hang)
        assert answer == (Status.FAULT_DETECTED, 2, 0, b"")
        assert next(cycles) > bench.patience
        await bench.settle(ctx)
        assert bench.stored(ctx) == []

    bench.run(testbench)


@pytest.mark.full
def test_it_waits_for_a_host_however_slow():
    bench = GuardBench(operations=("keygen", "verify"))
    keygen, _, verify = cases(bench.core, seed=2)
    long = 2 * bench.patience + 10  # the watchdog counts to a power of two

    async def testbench(ctx):
        for case, beats in [(keygen, 2), (verify, 7)]:
            sending, taking = pausing(beats, long), pausing(case is keygen, long)
            answer = await bench.ask_slowly(ctx, packet_of(bench.core, case), sending, taking)
            assert answer == case.expected

    bench.run(testbench)


@pytest.mark.parametrize(
    "options",
    [
        full({"keccak_width": 200}),
        full({"keccak_width": 64}),
        full({"on_the_fly": False, "width": 1}),
        full({"pinned_key": True, "schedule": "folded"}),
        full({"protection": "masked"}),
    ],
    ids=str,
)
def test_a_sound_engine_never_tries_its_patience(options):
    """A message of whole blocks leaves the most to hash after the request's last beat."""
    bench = GuardBench(operations=("keygen", "verify"), **options)
    message, idle, longest = bytes(BLOCK_BYTES), bench.places.at("alarm", "idle"), 0
    packet = bench.packets.verify(PUBLIC_KEY, signed(NEW, message)[1], message)

    async def testbench(ctx):
        def watch():
            nonlocal longest
            longest = max(longest, ctx.get(idle))

        if "pinned_key" in options:
            ctx.set(bench.circuit.key_hash, int.from_bytes(hw.key_hash(PUBLIC_KEY), "little"))
        answer, _ = await bench.ask(ctx, packet, on_cycle=watch)
        assert answer == (Status.OK, 3, 0, b"")

    bench.run(testbench)
    assert 0 < longest < bench.patience


@pytest.mark.parametrize(
    "options",
    [
        full({}),
        full({"aes": "tower", "on_the_fly": False, "width": 3, "transposer": "shift"}),
        full({"protection": "masked", "width": 3}),
    ],
    ids=str,
)
def test_a_run_reads_nothing_that_it_has_not_written(options):
    """Otherwise one fault in such a word would change both runs alike."""
    bench, rng = GuardBench(**options), random.Random(1)
    keygen, sign, _, verify = cases(bench.core, seed=2)
    alarm = bench.places.at("engine", "twin", "differences")

    async def testbench(ctx):
        for case in (keygen, sign, verify):
            await bench.settle(ctx)
            for place in bench.places.under(("engine",)):
                if place is not alarm:
                    ctx.set(place, rng.getrandbits(len(place)))
            await ctx.tick()
            assert (await bench.ask(ctx, packet_of(bench.core, case)))[0] == case.expected

    bench.run(testbench)
