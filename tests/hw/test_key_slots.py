"""Keys that stay in the core, and sessions."""

import pytest
from core_bench import Bench
from leftovers import not_public

from mayo import InvalidValue, Params, hw, reference

TOY = Params(n=9, m=6, o=2, k=3, revision="r2")
A, B, R = (bytes([x]) * 24 for x in (1, 2, 3))


def core_of(width, **more):
    return hw.Accelerator(TOY, aes="iterative", key_slots=2, width=width, **more)


def signature(seed, message):
    return reference.trace_sign(TOY, reference.expand_sk(TOY, seed), message, R).signature


@pytest.mark.parametrize("width", [None, pytest.param(3, marks=pytest.mark.full)])
def test_slots_keep_their_own_keys_through_other_work_and_refusals(width):
    core = core_of(width, simulator="amaranth")
    with core.session() as device:
        with pytest.raises(InvalidValue, match="slot 0 is empty"):
            device.sign(0, b"m", R)
        assert device.load_key(0, A).output == b""
        public_key = device.generate_key(1, B).output
        assert public_key == reference.compact_key_gen(TOY, B)[0]

        load, zeroise = core.packets.load_key(0, R), core.packets.zeroise(0)
        for packet, status in [
            (load[:-1], hw.Status.SHORT_PACKET),
            (load + b"!", hw.Status.LONG_PACKET),
            (zeroise + b"!", hw.Status.LONG_PACKET),
            (load[:1] + b"\2" + load[2:], hw.Status.BAD_COMMAND),
        ]:
            assert device.exchange(packet).status is status
        assert device.sign(R, b"m", R).output == signature(R, b"m")
        assert device.verify(public_key, signature(B, b""), b"").output
        assert device.sign(0, b"m", R).output == signature(A, b"m")

        device.zeroise(0)
        assert device.exchange(core.packets.sign(0, b"m", R)).status is hw.Status.EMPTY_SLOT
        assert device.sign(1, b"m", R).output == signature(B, b"m")
    with pytest.raises(InvalidValue, match="it has ended"):
        device.zeroise(1)


@pytest.mark.parametrize(
    ("options", "by_reset"),
    [
        ({}, False),
        pytest.param({}, True, marks=pytest.mark.full),
        pytest.param({"width": 3}, False, marks=pytest.mark.full),
        pytest.param({"width": 3}, True, marks=pytest.mark.full),
        ({"width": 3, "alus": 3, "schedule": "fast"}, True),
        pytest.param({"protection": "masked"}, False, marks=pytest.mark.full),
        pytest.param({"protection": "hardened"}, False, marks=pytest.mark.full),
        pytest.param({"protection": "hardened"}, True, marks=pytest.mark.full),
    ],
    ids=str,
)
def test_an_emptied_slot_leaves_nothing_of_its_key_and_cycles_tell_nothing(options, by_reset):
    core = hw.Accelerator(TOY, aes="iterative", key_slots=2, operations="sign", **options)
    bench = Bench(core)
    places = bench.places

    async def life(ctx, seed):
        packets = core.packets.load_key(1, seed), core.packets.sign(1, b"", R)
        cycles = [(await bench.ask(ctx, packet))[1] for packet in packets]
        held = places.read(ctx)
        await (bench.reset(ctx) if by_reset else bench.ask(ctx, core.packets.zeroise(1)))
        await ctx.tick().repeat(2)
        return cycles, held, places.read(ctx)

    async def testbench(ctx):
        (cycles_a, held_a, left_a), (cycles_b, held_b, left_b) = [
            await life(ctx, x) for x in (A, B)
        ]
        assert cycles_a == cycles_b
        keepers = {"vault", "twin_vault"} if core.blueprint.config.guarded else {"keys"}
        assert keepers <= {path[0] for path in places.differences(held_a, held_b)}
        assert not_public(places.differences(left_a, left_b)) == set()

    bench.run(testbench)


def test_a_request_that_the_core_cannot_serve_is_refused_before_it_is_sent():
    with pytest.raises(InvalidValue, match="no key slots"):
        hw.Accelerator(TOY).packets.load_key(0, A)
    for slot in (-1, 2, True):
        with pytest.raises((InvalidValue, TypeError), match="the key slot"):
            core_of(None).packets.sign(slot, b"", R)
    with pytest.raises(InvalidValue, match="key slots are for signing"):
        core_of(None, operations="verify")
    with pytest.raises(InvalidValue, match="no key generation"):
        hw.Accelerator(TOY, operations="verify").keygen(A)
