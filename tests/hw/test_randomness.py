"""A masked core's masks: when it has them, that they never repeat, and who takes them."""

import random
from itertools import count

import pytest
from core_bench import Bench, cases, packet_of
from leftovers import MASKS, not_public
from streams import simulate

from mayo import Params, hw
from mayo.hw import Status
from mayo.hw.mayo.circuit.masked.randomness import MaskSource
from mayo.hw.parts import Phase

TINY = Params(n=5, m=4, o=2, k=2, revision="r3")
KEY, OTHER_KEY = bytes(range(1, 25)), bytes(range(31, 55))
SEED_WORDS = 8  # twice the 128 bits of the generator's key
WORDS = random.Random(1).sample(range(1, 2**32), 2 * SEED_WORDS)


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


def after_supplying(words, valid=1):
    """Return whether a source of masks is seeded by these words, and the masks that it gives."""
    dut, found = MaskSource(64, off=False), []

    async def testbench(ctx):
        ctx.set(dut.entropy_valid, valid)
        for word in words:
            ctx.set(dut.entropy, word)
            await ctx.tick()
        ctx.set(dut.entropy_valid, 0)
        ctx.set(dut.load, 1)
        await ctx.tick()
        ctx.set(dut.load, 0)
        ctx.set(dut.take, 1)
        await ctx.tick().repeat(20)
        found.extend((ctx.get(dut.seeded), ctx.get(dut.o)))

    simulate(dut, testbench)
    return found


def test_only_enough_words_that_change_seed_the_generator():
    assert after_supplying(WORDS[:SEED_WORDS])[0]
    assert after_supplying([word for word in WORDS[:SEED_WORDS] for _ in range(3)])[0]
    assert not after_supplying([0, *WORDS[: SEED_WORDS - 1]])[0]
    assert not after_supplying(WORDS, valid=0)[0]
    for stuck in (0, 2**32 - 1, WORDS[0]):
        assert not after_supplying([stuck] * 40)[0]


def test_every_word_of_the_source_changes_the_masks_even_after_the_seed():
    supplies = [WORDS[:10], *([*WORDS[:i], WORDS[-1], *WORDS[i + 1 : 10]] for i in range(10))]
    assert len({after_supplying(words)[1] for words in supplies}) == len(supplies)


def test_a_source_that_repeats_its_words_does_not_cancel_them():
    supplies = [[], WORDS[:4] * 2, WORDS[4:8] * 2, WORDS[:8] * 2, WORDS[8:] * 2]
    assert len({after_supplying(words)[1] for words in supplies}) == len(supplies)


def bench_of(protection="masked", **options):
    return Bench(hw.Accelerator(TINY, aes="iterative", protection=protection, **options))


@pytest.mark.full
def test_an_unseeded_core_refuses_every_secret_and_still_verifies():
    bench = bench_of(key_slots=1, side_port=True)
    core, packets, digest = bench.core, bench.core.packets, bytes(TINY.digest_bytes)
    keygen, _, forged, genuine, *_ = cases(core, seed=2)
    with_secrets = [
        *(packets.keygen(KEY), packets.load_key(0, KEY), packets.generate_key(0, KEY)),
        *(packets.sign(key, b"m", KEY) for key in (KEY, 0)),
        *(packets.sign_digest(key, digest, KEY) for key in (KEY, 0)),
    ]
    assert {packet[0] for packet in with_secrets} == {1, 2, 4, 5, 6, 8, 10}

    async def testbench(ctx):
        ctx.set(bench.circuit.side_valid, 1)  # shares need no masks to lie in a slot
        await ctx.tick().until(bench.circuit.side_ready)
        ctx.set(bench.circuit.side_valid, 0)
        await bench.supply(ctx, WORDS[: SEED_WORDS - 1] + [WORDS[SEED_WORDS - 2]] * 20)
        for packet in with_secrets:
            assert (await bench.ask(ctx, packet))[0] == (Status.UNSEEDED, packet[0], 0, b"")
        for case in (forged, genuine):
            assert (await bench.ask(ctx, packet_of(core, case)))[0] == case.expected
        assert (await bench.ask(ctx, packets.zeroise(0)))[0].status is Status.OK

        await bench.supply(ctx, WORDS[-1:])
        assert (await bench.ask(ctx, packet_of(core, keygen)))[0] == keygen.expected
        await bench.pulse_reset(ctx)
        assert (await bench.ask(ctx, packets.keygen(KEY)))[0].status is Status.UNSEEDED

    bench.run(testbench, seeded=False)


def masks_of_requests(protection, entropy, faults):
    """Load one key after each fault, and return the masks that each request has used.

    A fault is a request's length, if it is cut short, and the cycle of an alarm, if there is one.
    """
    bench = bench_of(protection, operations="sign", key_slots=1, keccak_width=64)
    packet = bench.core.packets.masked_by(lambda length: entropy * length).load_key(0, KEY)
    source, control = bench.unit("masks"), bench.unit("guard").control
    disagreed, used = bench.places.at("disagreed"), []

    async def testbench(ctx):
        for length, alarm in [each for fault in faults for each in (fault, (None, None))]:
            cycles, masks = count(), []

            def on_cycle(alarm=alarm, cycles=cycles, masks=masks):
                if next(cycles) == alarm:
                    ctx.set(disagreed, 1)
                if ctx.get(control.take_mask & ~control.warm_up):
                    masks.append(ctx.get(source.o))

            await bench.idle(ctx)
            answer, _ = await bench.ask(ctx, packet[:length], on_cycle=on_cycle)
            assert (answer.status is Status.OK) == (length is alarm is None)
            used.append(masks)

    bench.run(testbench)
    assert all(used[1::2])
    return used


SOME_FAULTS = [(None, None), (40, None), (None, 27)]
MORE_FAULTS = [*((n, None) for n in (16, 24, 32, 64)), *((None, n) for n in (2, 4, 6, 24, 26, 33))]


@pytest.mark.parametrize(
    ("entropy", "faults"), [(b"\0", SOME_FAULTS), full(b"\0", MORE_FAULTS), full(b"Z", SOME_FAULTS)]
)
def test_no_host_can_repeat_a_mask(entropy, faults):
    used = masks_of_requests("masked", entropy, faults)
    masks = [mask for request in used for mask in request]
    assert len(set(masks)) == len(masks)
    assert sum(map(bool, used[::2])) > 1  # so faults came after masks had been used


@pytest.mark.full
def test_with_the_masks_off_they_are_the_same_in_every_request():
    first, *others = masks_of_requests("masks-off", b"Z", SOME_FAULTS)[1::2]
    assert others == [first, first]


@pytest.mark.full
def test_what_the_generator_keeps_depends_on_the_host_s_entropy_and_on_no_key():
    bench, left = bench_of(operations="keygen"), []

    async def testbench(ctx):
        for key, entropy in [(KEY, b"1"), (OTHER_KEY, b"1"), (KEY, b"2")]:
            packets = bench.core.packets.masked_by(lambda length, byte=entropy: byte * length)
            await bench.reset(ctx)
            await bench.ask(ctx, packets.keygen(key))
            left.append([ctx.get(place) for place in bench.places.under(MASKS)])

    bench.run(testbench)
    assert left[0] == left[1] != left[2]


@pytest.mark.parametrize(
    ("options", "seed"), [({"operations": "sign"}, 2), full({"width": 2}, 1)], ids=str
)
def test_each_mask_goes_to_one_unit_once(options, seed):
    bench, taken = bench_of(**options), {}
    source = bench.unit("masks")
    takers = {
        "guard": bench.unit("guard").control.take_mask,
        "intake": bench.unit("engine", "intake").take,
        "solver": bench.unit("engine", "solver").take,
        "bus": bench.places.at("engine", "takes_MASK"),
    }

    async def testbench(ctx):
        def on_cycle():
            for name, takes in takers.items():
                if ctx.get(takes):
                    mask = ctx.get(source.o[:64])
                    assert mask not in taken or ctx.get(source.ratchet), (name, taken[mask])
                    taken[mask] = name

        await bench.idle(ctx)  # the wipe after a reset has no masks, and no secret
        for case in cases(bench.core, seed)[:2]:
            answer, _ = await bench.ask(ctx, packet_of(bench.core, case), on_cycle=on_cycle)
            assert answer == case.expected

    bench.run(testbench)
    assert {*taken.values()} == {*takers}


@pytest.mark.full
def test_no_unit_reads_a_mask_without_taking_it():
    """Masks that nobody takes are inverted in a second run, and no register may notice."""
    bench = bench_of(operations="sign")
    places, source, (case,) = bench.places, bench.unit("masks"), cases(bench.core, seed=2)
    packet = packet_of(bench.core, case)
    outputs = [places.at(*MASKS, "generator", f"z{i}") for i in range(len(source.o) // 64)]

    async def run(ctx, inverting):
        cycles, states, inverted = count(), [], False

        def on_cycle():
            nonlocal inverted
            if inverting and inverted == ctx.get(source.take | source.load):
                inverted = not inverted
                for output in outputs:
                    ctx.set(output, ctx.get(~output))
            if next(cycles) % 23 == 22:
                states.append(places.read(ctx))

        await bench.reset(ctx)
        assert (await bench.ask(ctx, packet, on_cycle=on_cycle))[0] == case.expected
        return states

    async def testbench(ctx):
        for a, b in zip(await run(ctx, False), await run(ctx, True), strict=True):
            assert not_public(places.differences(a, b)) == set()

    bench.run(testbench)


@pytest.mark.full
def test_the_wipe_after_a_reset_has_no_masks_and_so_multiplies_no_shares():
    """The solver's RAMs keep through a reset what they have last read."""
    bench = bench_of(operations="sign")
    (case,) = cases(bench.core, seed=2)
    products = [
        register
        for gadget in ("select", "inverse", "factor", "scale")
        for register in bench.places.under(("engine", "solver", gadget))
    ]

    async def testbench(ctx):
        await bench.ask_slowly(ctx, packet_of(bench.core, case), cycles=200)
        await ctx.tick().until(bench.circuit.phase == Phase.ELIMINATE)
        await ctx.tick().repeat(50)
        assert any(map(ctx.get, products))
        await bench.pulse_reset(ctx)
        while not ctx.get(bench.circuit.s_axis.tready):
            assert not any(map(ctx.get, products))
            await ctx.tick()

    bench.run(testbench)
