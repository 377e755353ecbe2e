"""One MAYO core for several parameter sets, which each request chooses among."""

import random
from contextlib import suppress
from itertools import permutations

import pytest
from amaranth.lib import data
from core_bench import Bench, stalls
from leftovers import not_public
from mixed_requests import Host, check
from random_cores import random_options, random_set
from streams import simulate

from mayo import InvalidValue, Params, hw
from mayo.analysis.papers.stored import storage, table
from mayo.hw import Status
from mayo.hw.lib.commands import MOST_SETS, SLOT_BITS, WITH_SLOT, Command
from mayo.hw.mayo.circuit.datapath.bus import Bus
from mayo.hw.mayo.config import Config
from mayo.hw.parts import Phase, Vector

# The first is the smallest in every way, so what is sized for set 0 alone falls short. No set is
# the largest in every way. The first two have seeds of one length, and all but the last restart.
SMALL = Params(n=5, m=4, o=2, k=2, revision="r3")
TALL = Params(n=9, m=12, o=4, k=3, revision="r2")
LONG_SEED = Params(n=11, m=6, o=2, k=3, revision="r3", level=5)
ODD = Params(n=8, m=7, o=2, k=4, revision="r3", level=3, strict=False)
TOYS = SMALL, TALL, LONG_SEED, ODD
BITSLICED = Params(n=7, m=8, o=4, k=2, revision="r1"), Params(n=10, m=16, o=4, k=4, revision="r1")
ROUND_3 = [Params.named(name) for name in table.ROUND_3_SETS]
SLOTS = {"key_slots": 2, "side_port": True}
HARDENED_VERIFIER = {"operations": "verify", "protection": "hardened"}
MOST_LUTS, MOST_SLOWDOWN = 1.25, 1.2


def full(*values, **keywords):
    return pytest.param(*values, marks=pytest.mark.full, **keywords)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param({"width": 5, "alus": 2, "schedule": "fast", "pinned_key": True}, id="sliced"),
        full({"aes": "pipelined"}, id="fast"),
        full({"preset": "compact", "width": 5}, id="compact"),
        full({"protection": "masked"}, id="masked"),
        full({"protection": "masked", "preset": "compact", "width": 5}, id="masked, compact"),
        full({"protection": "hardened", "width": 4, "pinned_key": True}, id="hardened"),
    ],
)
def core(request):
    return hw.Accelerator(TOYS, **{"aes": "iterative"} | SLOTS | request.param)


def check_all(core, requests):
    """Send the requests in one simulation, and return them."""
    with core.session() as device:
        sent = []
        for request in requests:
            check(core, device, request)
            sent.append(request)
    return sent


def test_mixed_requests_get_the_reference_s_bytes_in_exactly_the_predicted_cycles(core):
    sent = check_all(core, Host(core, seed=1).mixed())
    assert len({request.p for request in sent if request.due.restarts}) > 1
    statuses = {request.due.status for request in sent}
    assert statuses == {Status.OK, Status.INVALID_SIGNATURE, Status.EMPTY_SLOT, Status.WRONG_SET}


def test_every_set_signs_after_every_other(core):
    host = Host(core, seed=2)
    order = [p for pair in permutations(TOYS, 2) for p in pair]
    check_all(core, (host.request(p, Command.SIGN) for p in order))


def test_a_slot_serves_only_the_set_that_loaded_it(core):
    host = Host(core, seed=3)
    steps = [
        (SMALL, Command.GENERATE_KEY, Status.OK),
        (TALL, Command.SIGN_WITH_SLOT, Status.WRONG_SET),  # though its seed would fit
        (TALL, Command.SIGN_DIGEST_WITH_SLOT, Status.WRONG_SET),
        (TALL, Command.LOCK, Status.WRONG_SET),
        (SMALL, Command.SIGN_WITH_SLOT, Status.OK),
        (LONG_SEED, Command.LOAD_KEY, Status.OK),
        (SMALL, Command.SIGN_WITH_SLOT, Status.WRONG_SET),
        (ODD, Command.ZEROISE, Status.OK),
        (LONG_SEED, Command.SIGN_WITH_SLOT, Status.EMPTY_SLOT),
        (SMALL, Command.SIGN_WITH_SLOT, Status.EMPTY_SLOT),
        (TALL, Command.LOAD_KEY, Status.OK),
        (TALL, Command.LOCK, Status.OK),
        (SMALL, Command.LOAD_KEY, Status.LOCKED_SLOT),
        (SMALL, Command.ZEROISE, Status.LOCKED_SLOT),
        (SMALL, Command.SIGN_WITH_SLOT, Status.WRONG_SET),
        (TALL, Command.SIGN_WITH_SLOT, Status.OK),
    ]
    requests = [host.request(p, command, slot=1) for p, command, _ in steps]
    assert [request.due.status for request in requests] == [status for *_, status in steps]
    beside = host.request(ODD, Command.LOAD_KEY), host.request(ODD, Command.SIGN_WITH_SLOT)
    check_all(core, [beside[0], *requests, beside[1]])


def test_a_malformed_load_leaves_a_slot_with_its_key_and_its_set(core):
    host = Host(core, seed=4)
    other = core.packets.for_set(TALL).load_key(0, bytes(TALL.secret_key_bytes))
    with core.session() as device:
        check(core, device, host.request(SMALL, Command.LOAD_KEY))
        assert device.exchange(other[:-1]).status is Status.SHORT_PACKET
        assert device.exchange(other + bytes(8)).status is Status.LONG_PACKET
        for p in (TALL, SMALL):
            check(core, device, host.request(p, Command.SIGN_WITH_SLOT))


def test_the_side_port_binds_a_slot_too(core):
    host = Host(core, seed=5)
    with core.session() as device:
        for p, other in [(LONG_SEED, ODD), (SMALL, TALL), (TALL, SMALL)]:
            check(core, device, host.request(other, Command.KEYGEN))
            host.keys[1] = p, host.rng.randbytes(p.secret_key_bytes)
            device.for_set(p).side_load(1, host.keys[1][1])
            for asking in (other, p):
                check(core, device, host.request(asking, Command.SIGN_WITH_SLOT, slot=1))
        with pytest.raises(InvalidValue, match="slot 1 holds a key of another parameter set"):
            device.for_set(SMALL).sign(1, b"", bytes(SMALL.salt_bytes))


def test_an_unknown_set_is_refused_and_leaves_the_core_and_its_slots_usable(core):
    host = Host(core, seed=6)
    with core.session() as device:
        check(core, device, host.request(TALL, Command.LOAD_KEY))
        for command in core.blueprint.commands:
            packet = Host(core, seed=7).request(SMALL, command).packet
            numbers = [len(TOYS), MOST_SETS - 1]
            if command in WITH_SLOT:
                numbers = [number << SLOT_BITS for number in numbers] + [SLOTS["key_slots"]]
            else:
                numbers += [1 << SLOT_BITS, 255]
            for number in numbers:
                answer = device.exchange(bytes([command, number]) + packet[2:])
                assert answer == (Status.BAD_COMMAND, command, 0, b"")
        for command in (Command.SIGN_WITH_SLOT, Command.VERIFY):
            check(core, device, host.request(TALL, command))


@pytest.mark.parametrize("protection", ["none", full("hardened")])
def test_the_side_port_refuses_an_unknown_set(protection):
    options = {"aes": "iterative", "operations": "sign", "protection": protection, "alus": 1}
    core = hw.Accelerator(TOYS[:3], **options, **SLOTS)
    bench, host = Bench(core), Host(core, seed=12)
    circuit = bench.circuit

    async def testbench(ctx):
        await bench.idle(ctx)
        ctx.set(circuit.side_set, len(core.sets))
        ctx.set(circuit.side_valid, 1)
        assert await ctx.tick().sample(circuit.side_refused).until(circuit.side_ready) == (1,)
        ctx.set(circuit.side_valid, 0)
        request = host.request(SMALL, Command.SIGN_WITH_SLOT)
        assert (await bench.ask(ctx, request.packet))[0] == request.due

    bench.run(testbench)


def test_a_request_with_the_lengths_of_another_set_is_refused(core):
    host = Host(core, seed=8)
    with core.session() as device:
        for named, meant, status in [
            (SMALL, LONG_SEED, Status.LONG_PACKET),
            (LONG_SEED, SMALL, Status.SHORT_PACKET),
        ]:
            for command in (Command.KEYGEN, Command.SIGN, Command.VERIFY):
                packet = (
                    bytes([command, TOYS.index(named)]) + host.request(meant, command).packet[2:]
                )
                assert device.exchange(packet) == (status, command, 0, b"")
                check(core, device, host.request(meant, command))


@pytest.mark.parametrize(
    ("sets", "options"),
    [
        (TOYS[:3], HARDENED_VERIFIER | {"width": 4, "simulator": "amaranth"}),
        full(TOYS, HARDENED_VERIFIER | {"pinned_key": True}),
        full(BITSLICED, {"key_slots": 1}),
        full(BITSLICED, {"preset": "compact", "width": 6}),
        full(BITSLICED, {"protection": "masked", "width": 8, "alus": 2}),
        full(TOYS[::-1], {"banked": False, "unrolled": False, "alus": 3, "key_slots": 1}),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else f"{len(value)} sets",
)
def test_other_cores_serve_mixed_requests(sets, options):
    core = hw.Accelerator(sets, aes="iterative", **options)
    check_all(core, Host(core, seed=9).mixed())


def random_core(seed):
    """Return a core for two to five sets, with any options."""
    rng, protection = random.Random(seed), ["none", "none", "hardened", "masked"][seed % 4]
    while True:
        first, *others = (random_set(rng) for _ in range(rng.randint(2, 5)))
        sets = list(dict.fromkeys([first, *(p for p in others if p.encoding == first.encoding)]))
        options = random_options(rng, rng.choice(sets), protection)
        options |= {"transposer": "none", "tau": None, "solver": "jordan", "on_the_fly": True}
        options["pinned_key"] = "verify" in options["operations"] and rng.random() < 0.2
        with suppress(InvalidValue):  # the options of one set need not suit them all
            if len(sets) > 1:
                return hw.Accelerator(sets, **options)


@pytest.mark.full
@pytest.mark.parametrize("seed", range(12))
def test_a_random_core_serves_mixed_requests(seed):
    core = random_core(seed)
    check_all(core, Host(core, seed).mixed())


PAIR = SMALL, Params(n=7, m=6, o=3, k=2, revision="r2", level=3)
INSPECTED = pytest.mark.parametrize(
    "options",
    [
        {"width": 4, "alus": 2, "schedule": "fast"},
        full({}),
        full({"width": 4}),
        full({"width": 4, "alus": 2, "protection": "hardened"}),
    ],
    ids=str,
)


def bench_for(options):
    return Bench(hw.Accelerator(PAIR, aes="iterative", key_slots=1, **options))


@INSPECTED
def test_a_host_may_stall_and_reset_the_core_between_sets(options):
    bench = bench_for(options)
    host, sending, taking = Host(bench.core, seed=10), stalls(1, longest=9), stalls(2, longest=40)

    async def testbench(ctx):
        for request in host.mixed([Command.KEYGEN, Command.SIGN, Command.VERIFY_DIGEST]):
            interrupted = host.request(PAIR[request.p == SMALL], Command.SIGN)
            cycles = host.rng.randrange(1, sum(interrupted.predicted(bench.core).values()))
            assert await bench.ask_slowly(ctx, interrupted.packet, cycles=cycles) is None
            await bench.reset(ctx)
            assert await bench.ask_slowly(ctx, request.packet, sending, taking) == request.due

    bench.run(testbench)


@INSPECTED
def test_nothing_of_a_secret_outlasts_its_request_or_its_slot_whatever_set_comes_next(options):
    bench, (small, large) = bench_for(options), PAIR
    places, packets = bench.places, bench.core.packets.for_set(large)
    of_small = bench.core.packets.for_set(small)

    async def sign(ctx, key):
        await bench.ask(ctx, packets.sign(key, b"", key))

    async def refuse(ctx, key):
        await bench.ask(ctx, packets.keygen(key) + bytes(800))

    async def interrupt(ctx, key):  # the wipe that follows a reset has no set
        packet = packets.sign(key, b"", key)
        await bench.ask_slowly(ctx, packet, cycles=len(packet))
        await ctx.tick().until(bench.circuit.phase == Phase.ELIMINATE)
        await bench.reset(ctx)

    async def replace(ctx, key):
        await bench.ask(ctx, packets.load_key(0, key))
        await bench.ask(ctx, of_small.load_key(0, bytes(small.secret_key_bytes)))

    async def zeroise(ctx, key):
        await bench.ask(ctx, packets.load_key(0, key))
        await bench.ask(ctx, of_small.zeroise(0))

    async def keep(ctx, key):
        await bench.ask(ctx, packets.load_key(0, key))

    async def testbench(ctx):
        for life in (sign, refuse, interrupt, replace, zeroise, keep):
            left = []
            for byte in (0x35, 0xCA):
                await life(ctx, bytes([byte]) * large.secret_key_bytes)
                await ctx.tick().repeat(2)
                left.append(places.read(ctx))
            assert bool(not_public(places.differences(*left))) == (life is keep), life.__name__

    bench.run(testbench)


def test_the_bus_is_clear_after_as_many_empty_steps_as_the_job_s_set_has_slices():
    """A small set's wipe may be shorter than the ring of the largest."""
    config = Config.of([SMALL, TALL], width=2)
    step = data.StructLayout({"works": 1, "control": data.StructLayout({"vector": Vector})})
    bus = Bus(config, data.StructLayout({"FETCHED": step, "OPERANDS": step}), terms=1)

    async def testbench(ctx):
        working = {"works": 1, "control": {"vector": Vector.ZERO}}
        ctx.set(bus.steps, {"FETCHED": working, "OPERANDS": working})
        for number, view in enumerate(config.views):
            ctx.set(bus.set, number)
            ctx.set(bus.terms[0], 0xFF)
            await ctx.tick().repeat(config.slices)
            assert ctx.get(bus.whole[: 4 * view.params.m]) == 16**view.params.m - 1
            ctx.set(bus.terms[0], 0)
            await ctx.tick().repeat(view.slices)
            assert ctx.get(bus.whole) == 0

    simulate(bus, testbench)


@pytest.mark.full
@pytest.mark.parametrize("preset", ["fast", "compact"])
def test_one_core_serves_all_sets_of_round_3(preset):
    core = hw.Accelerator(ROUND_3, preset=preset)
    host = Host(core, seed=11)
    check_all(core, host.mixed([Command.KEYGEN, Command.SIGN, Command.VERIFY]))


@pytest.mark.parametrize("preset", ["fast", "compact"])
def test_a_set_of_round_3_is_hardly_slower_than_on_its_own_core(preset):
    core = hw.Accelerator(ROUND_3, preset=preset)
    for p in ROUND_3:
        own = hw.Accelerator(p, preset=preset)
        for operation in core.operations:
            assert core.for_set(p).predict(operation) <= MOST_SLOWDOWN * own.predict(operation)


@pytest.mark.parametrize("preset", ["fast", "compact"])
def test_the_core_for_round_3_is_hardly_larger_than_that_of_level_5(preset):
    joint, alone = (
        storage.load(jobs[preset].command).data["luts"]
        for jobs in (table.JOINT_AREAS, table.LEVEL_5_AREAS)
    )
    assert joint <= MOST_LUTS * alone
