"""The scheme-independent circuits, against hashlib and plain Python."""

import hashlib
import random

import pytest
from amaranth import Const
from amaranth.lib.data import StructLayout
from hypothesis import given
from hypothesis import strategies as st
from streams import exchange, simulate

from mayo.hw.lib import timing
from mayo.hw.lib.axis import BeatWriter, FieldWriter, PacketWriter
from mayo.hw.lib.expressions import record
from mayo.hw.lib.gearbox import Gearbox
from mayo.hw.lib.keccak import Shake256
from mayo.hw.lib.memories import Queue


def number(data):
    return int.from_bytes(data, "little")


def words(data, size):
    return [number(data[i : i + size]) for i in range(0, len(data) - size + 1, size)]


@pytest.mark.parametrize("stall_rate", [0.0, 0.4])
def test_shake256_matches_hashlib_around_the_rate(stall_rate):
    dut, rng = Shake256(), random.Random(1)

    async def testbench(ctx):
        for length, count in [(0, 1), (1, 17), (128, 18), (135, 4), (136, 35), (137, 2), (300, 3)]:
            message, tail = rng.randbytes(length), length % 8
            inputs = [{"data": x} for x in words(message, 8)]
            junk = number(message[length - tail :] + b"\xff" * (8 - tail))
            inputs.append({"data": junk, "bytes": tail, "last": 1})

            def stop_at_last(taken, count=count):
                ctx.set(dut.stop, taken == count - 1)

            run = await exchange(
                ctx, dut.i, dut.o, inputs, count, stall_rate=stall_rate, before=stop_at_last
            )
            assert run.outputs == words(hashlib.shake_256(message).digest(8 * count), 8)
            if not stall_rate:
                assert run.times[-1] + 1 == timing.shake256_cycles(length, 8 * count)

    simulate(dut, testbench)


@given(st.sampled_from([8, 16, 48, 80]), st.integers(1, 80), st.sampled_from([0.0, 0.5]))
def test_a_gearbox_regroups_bytes_at_the_narrower_side_s_full_rate(size_in, size_out, stall_rate):
    dut, data = Gearbox(size_in, size_out), random.Random(3).randbytes(20 * size_in)
    expected = words(data, size_out)

    async def testbench(ctx):
        inputs = words(data, size_in)
        run = await exchange(ctx, dut.i, dut.o, inputs, len(expected), stall_rate=stall_rate)
        assert run.outputs == expected
        assert stall_rate or run.times[-1] < max(len(inputs), len(expected))

    simulate(dut, testbench)


@pytest.mark.parametrize("sizes_out", [(5, 16, 35), (40, 17), (2, 8)])
def test_a_gearbox_of_several_lengths_keeps_the_full_rate_for_each(sizes_out):
    dut, rng = Gearbox(16, *sizes_out), random.Random(3)

    async def testbench(ctx):
        for number, size in [*enumerate(sizes_out), (0, sizes_out[0])]:
            ctx.set(dut.length, number)
            ctx.set(dut.i.valid, 0)
            ctx.set(dut.flush, 1)
            await ctx.tick()
            ctx.set(dut.flush, 0)
            data = rng.randbytes(9 * 16)
            inputs, expected = words(data, 16), words(data, size)
            run = await exchange(ctx, dut.i, dut.o, inputs, len(expected))
            assert [word % 256**size for word in run.outputs] == expected
            assert run.times[-1] < max(len(inputs), len(expected))

    simulate(dut, testbench)


@pytest.mark.parametrize("most_nibbles", [16, 40])
@given(data=st.data())
def test_a_writer_joins_nibbles_into_packets(most_nibbles, data):
    packet = st.lists(st.integers(1, most_nibbles), min_size=1, max_size=5)
    packets = data.draw(st.lists(packet, min_size=1, max_size=3))
    dut = FieldWriter() if most_nibbles == 16 else PacketWriter(4 * most_nibbles)
    rng = random.Random(4)
    fields, expected, received = [], [], [b""]
    for lengths in packets:
        lengths, value, total = lengths + [1] * (sum(lengths) % 2), 0, 0
        for i, length in enumerate(lengths, start=1):
            fields.append({"data": rng.getrandbits(4 * length), "nibbles": length})
            fields[-1]["last"] = i == len(lengths)
            value, total = value | fields[-1]["data"] << 4 * total, total + length
        expected.append(value.to_bytes(total // 2, "little"))

    async def testbench(ctx):
        for _ in range(150):
            valid = bool(fields) and rng.random() < 0.8
            ctx.set(dut.i.valid, valid)
            ctx.set(dut.i.payload, fields[0] if fields else {})
            ctx.set(dut.o.tready, rng.random() < 0.6)
            if valid and ctx.get(dut.i.ready):
                fields.pop(0)
            if ctx.get(dut.o.tvalid & dut.o.tready):
                keep, last = ctx.get(dut.o.tkeep), ctx.get(dut.o.tlast)
                assert keep == 0xFF or (last and keep and not keep & keep + 1)
                received[-1] += ctx.get(dut.o.tdata).to_bytes(8, "little")[: keep.bit_length()]
                received.extend([b""] * last)
            await ctx.tick()

    simulate(dut, testbench)
    assert received == [*expected, b""]


@pytest.mark.parametrize(
    ("writer", "lengths", "latency"),
    [
        (BeatWriter, [16], timing.BEAT_WRITER_LATENCY),
        (FieldWriter, [16, 16, 3, 13], timing.FIELD_WRITER_LATENCY),
        (FieldWriter, [15, 15, 4], timing.FIELD_WRITER_LATENCY + 1),
    ],
)
def test_a_writer_takes_a_field_a_cycle_and_has_its_declared_latency(writer, lengths, latency):
    dut = writer()

    async def testbench(ctx):
        ctx.set(dut.o.tready, 1)
        ctx.set(dut.i.valid, 1)
        for number, length in enumerate(lengths, start=1):
            ctx.set(dut.i.payload, {"nibbles": length, "last": number == len(lengths)})
            assert ctx.get(dut.i.ready)
            await ctx.tick()
        ctx.set(dut.i.valid, 0)
        for cycle in range(1, latency + 1):
            assert ctx.get(dut.o.tvalid & dut.o.tlast) == (cycle == latency)
            await ctx.tick()

    simulate(dut, testbench)


@given(st.integers(1, 6), st.sampled_from([0.0, 0.3, 0.8]))
def test_a_queue_keeps_the_order_and_passes_a_word_a_cycle(depth, stall_rate):
    dut, inputs = Queue(8, depth), list(random.Random(5).randbytes(30))

    async def testbench(ctx):
        run = await exchange(ctx, dut.i, dut.o, inputs, len(inputs), stall_rate=stall_rate)
        assert run.outputs == inputs
        assert stall_rate or depth == 1 or run.times == list(range(1, len(inputs) + 1))

    simulate(dut, testbench)


def test_a_record_follows_its_layout_and_needs_every_field():
    layout = StructLayout({"low": 4, "high": 8})
    assert Const.cast(record(layout, high=1, low=0xAB).as_value()).value == 0x01B
    with pytest.raises(TypeError, match="high"):
        record(layout, low=1)
