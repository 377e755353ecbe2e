"""What is left in a core after a request, a refusal or a reset depends on no secret."""

import pytest
from core_bench import Bench
from leftovers import KEYSTREAM, P3_BUFFER, SENDER_QUEUE, not_public

from mayo import Params, hw, reference
from mayo.hw.parts import Phase

TOY = Params(n=9, m=6, o=3, k=3, revision="r3")
KEYS = bytes([1]) * 24, bytes([2]) * 24
LATE = Phase.ELIMINATE  # when every unit has seen a secret
SHAPES = pytest.mark.parametrize(
    "options",
    [
        {"width": 3, "alus": 3, "schedule": "fast", "aes": "iterative"},
        *(
            pytest.param(options, marks=pytest.mark.full)
            for options in [
                {},
                {"schedule": "paper", "alus": 2, "on_the_fly": False, "banked": False},
                {"preset": "compact", "width": 4, "transposer": "element", "solver": "echelon"},
                {"protection": "hardened", "aes": "iterative"},
                {"protection": "masked"},
                {"protection": "masked", "width": 4, "alus": 2, "aes": "iterative"},
            ]
        ),
    ],
    ids=str,
)


def digits(number):
    """Return a number's nibbles as text, from the lowest to the highest that is not zero."""
    return f"{number:x}"[::-1]


def published():
    """Return the nibbles of every response that these tests ask for."""
    responses = []
    for key in KEYS:
        trace = reference.trace_sign(TOY, reference.expand_sk(TOY, key), b"", key)
        responses.append(bytes([0, 2, len(trace.attempts) - 1]) + bytes(5) + trace.signature)
        responses.append(bytes([0, 1]) + bytes(6) + reference.compact_key_gen(TOY, key)[0])
    responses.append(bytes([hw.Status.LONG_PACKET, 1]))
    return " ".join(digits(int.from_bytes(each, "little")) for each in responses)


@SHAPES
def test_nothing_that_depends_on_a_secret_is_left_behind(options):
    core = hw.Accelerator(TOY, **options)
    bench, packets, public = Bench(core), core.packets, published()
    places, during = bench.places, []

    async def generate(ctx, key):
        await bench.ask(ctx, packets.keygen(key))

    async def sign(ctx, key):
        await bench.ask(ctx, packets.sign(key, b"", key))

    async def refuse(ctx, key):
        await bench.ask(ctx, packets.keygen(key) + bytes(800))

    async def interrupt(ctx, key):
        packet = packets.sign(key, b"", key)
        await bench.ask_slowly(ctx, packet, cycles=len(packet))
        await ctx.tick().until(bench.circuit.phase == LATE)
        # A masked core's bus is in use only while it feeds the solver.
        await ctx.tick().repeat(8 if core.blueprint.masked else 40)
        during.append(places.read(ctx))
        await bench.reset(ctx)

    async def testbench(ctx):
        for request in (generate, sign, refuse, interrupt):
            left = []
            for key in KEYS:
                await request(ctx, key)
                await ctx.tick().repeat(2)
                left.append(places.read(ctx))
                for word in places.under(SENDER_QUEUE) + places.under(P3_BUFFER):
                    assert digits(ctx.get(word) % 2**64) in public
            assert not_public(places.differences(*left)) == set()

    bench.run(testbench)
    exposed = {name for path in places.differences(*during) for name in path}
    assert exposed >= {"intake", "scalars", "banks", "bus_ring", "alus", "solver"}


@SHAPES
def test_what_the_keystream_keeps_is_the_same_for_other_secrets_with_the_same_public_seed(options):
    """No two keys share a public seed, so O is changed in the core's memory instead."""
    core = hw.Accelerator(TOY, **options)
    bench = Bench(core)
    places = bench.places
    shares = [places.under(("engine", f"share{d}", "scalars", "O")) for d in (0, 1)]
    first_word_of_O = [words[0] for words in shares if words]
    # The port does not show the phases of a protected core's second run, which must be the same.
    phase = places.at("engine", "phase")

    async def run(ctx, packet, O_word):
        def overwrite():
            if ctx.get(phase) == Phase.KEYSTREAM.value:
                for share, value in zip(first_word_of_O, (O_word, 0), strict=False):
                    ctx.set(share, value)

        answer, _ = await bench.ask(ctx, packet, on_cycle=overwrite)
        return answer, [ctx.get(place) for place in places.under(KEYSTREAM)]

    async def testbench(ctx):
        for packet in (core.packets.keygen(KEYS[0]), core.packets.sign(KEYS[0], b"", KEYS[0])):
            first, first_left = await run(ctx, packet, 0x0123456789ABCDEF)
            second, second_left = await run(ctx, packet, 0x5555AAAA3333CCCC)
            assert first.payload != second.payload
            assert first_left == second_left
            assert any(first_left)

    bench.run(testbench)


@pytest.mark.parametrize(
    "options",
    [{"width": 3}, pytest.param({"schedule": "fast"}, marks=pytest.mark.full)],
    ids=str,
)
def test_a_hardened_verifier_keeps_nothing_of_a_wrong_key_s_P3(options):
    hardened = {"operations": "verify", "protection": "hardened", "pinned_key": True}
    core = hw.Accelerator(TOY, aes="iterative", **hardened, **options)
    bench, signature = Bench(core), bytes(range(TOY.signature_bytes))

    async def testbench(ctx):
        left = []
        for byte in (0x11, 0xEE):
            public_key = bytes(TOY.pk_seed_bytes) + bytes([byte]) * TOY.P3_bytes
            await bench.ask(ctx, core.packets.verify(public_key, signature, b""))
            await ctx.tick().repeat(4)
            left.append(bench.places.read(ctx))
        assert bench.places.differences(*left) == set()

    bench.run(testbench)
