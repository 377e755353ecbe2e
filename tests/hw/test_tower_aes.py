# amaranth: UnusedElaboratable=no
"""The pipelined AES over a tower field, against pycryptodome's."""

import random

import pytest
from amaranth import Fragment
from Crypto.Cipher import AES
from leftovers import storage
from streams import exchange, simulate

from mayo import InvalidValue, Params, hw
from mayo.hw.fpga.synthesis import synthesize
from mayo.hw.lib.aes import CounterMode
from mayo.hw.lib.timing import MOST_TOWER_CORES
from mayo.hw.lib.tower_aes import TowerCounterMode
from mayo.hw.verilog.design import Design


def keystream(key, iv, cores, count, first=0):
    counters = range(first, first + cores * count)
    blocks = b"".join((int.from_bytes(iv) ^ j).to_bytes(16) for j in counters)
    data, size = AES.new(key, AES.MODE_ECB).encrypt(blocks), 16 * cores
    return [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]


async def start(ctx, dut, rng):
    """Start with a random key and IV, which the ports hold for that cycle alone."""
    key, iv = rng.randbytes(16), rng.randbytes(16)
    ctx.set(dut.key, int.from_bytes(key, "little"))
    ctx.set(dut.iv, int.from_bytes(iv, "little"))
    ctx.set(dut.start, 1)
    await ctx.tick()
    ctx.set(dut.start, 0)
    ctx.set(dut.key, rng.getrandbits(128))
    ctx.set(dut.iv, rng.getrandbits(128))
    return key, iv


async def check_full_rate(ctx, dut, cores, count, rng):
    key, iv = await start(ctx, dut, rng)
    run = await exchange(ctx, None, dut.o, [], count)
    assert run.outputs == keystream(key, iv, cores, count)
    assert run.times == [dut.latency - 1 + i for i in range(count)]


@pytest.mark.parametrize(
    ("cores", "pages"),
    [
        (3, 2),  # which turn a page in different cycles
        *(pytest.param(cores, 4, marks=pytest.mark.full) for cores in (1, 2, 5)),
        pytest.param(MOST_TOWER_CORES, MOST_TOWER_CORES + 1, marks=pytest.mark.full),
    ],
)
def test_blocks_come_at_the_full_rate_from_page_to_page(cores, pages):
    count = 256 * pages // cores + 2
    dut = TowerCounterMode(cores=cores, blocks=cores * count)

    async def testbench(ctx):
        await check_full_rate(ctx, dut, cores, count, random.Random(cores))

    simulate(dut, testbench)


def test_stalls_lose_no_block_and_leave_no_gap_and_the_counter_carries_into_its_third_byte():
    dut = TowerCounterMode(cores=1, blocks=2**16 + 256)
    design = Fragment.get(dut, None)
    page = dict(storage(design))[("page",)]

    async def testbench(ctx):
        key, iv = await start(ctx, dut, random.Random(1))
        await ctx.tick()
        ctx.set(page, 255)  # skip 65,280 blocks
        await ctx.tick().repeat(80)  # the queue fills
        outputs = []
        for count, stall_rate in [(150, 0.0), (40, 0.5), (40, 0.0), (30, 0.3)]:
            run = await exchange(ctx, None, dut.o, [], count, stall_rate=stall_rate)
            assert stall_rate or run.times == list(range(count))
            outputs += run.outputs
        assert outputs == keystream(key, iv, 1, len(outputs), first=255 * 256)

    simulate(design, testbench)


@pytest.mark.parametrize(
    "delays",
    [(0, 1, 2, 17, 50), pytest.param(range(50), marks=pytest.mark.full)],
    ids=["some", "all"],
)
def test_a_start_abandons_the_one_before_it_in_any_cycle(delays):
    dut, rng = TowerCounterMode(cores=1, blocks=2), random.Random(2)

    async def testbench(ctx):
        for delay in delays:
            await start(ctx, dut, rng)
            for _ in range(delay):
                await ctx.tick()
            await check_full_rate(ctx, dut, 1, 2, rng)

    simulate(dut, testbench)


def test_more_cores_than_one_page_can_feed_are_refused():
    p = Params(n=60, m=512, o=32, k=16, revision="r2", strict=False)
    hw.Accelerator(p, aes="tower", aes_cores=MOST_TOWER_CORES)
    with pytest.raises(InvalidValue, match="at most 15 aes_cores, not 16"):
        hw.Accelerator(p, aes="tower")
    with pytest.raises(ValueError, match="1 to 15 cores, not 16"):
        TowerCounterMode(cores=16, blocks=1)


@pytest.mark.full
def test_it_takes_less_than_half_the_four_input_luts_of_the_plain_pipeline():
    tower = Design("tower", lambda: TowerCounterMode(cores=1, blocks=8192))
    plain = Design("plain", lambda: CounterMode(cores=1, blocks=8192, pipelined=True))
    tower, plain = (synthesize(design, {}, "ecp5") for design in (tower, plain))
    assert tower.brams == 0
    assert tower.luts < plain.luts / 2
