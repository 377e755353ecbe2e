"""The masked core's gadgets: what they compute, and that no single probe learns of it."""

import random

import pytest
from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from streams import simulate

import mayo
from mayo import physical
from mayo.hw.lib.masked_keccak import chi_terms
from mayo.hw.lib.masking import And, Crossing, Masks, assign, registers
from mayo.hw.lib.timing import TRIVIUM_WARM_UP, search_levels
from mayo.hw.lib.trivium import MaskGenerator
from mayo.hw.mayo.circuit.masked.gadgets import Inverse, PivotSearch, Scale, Select
from mayo.reference.algebra import GF16


class ChiRow(wiring.Component):
    B: In(5).array(2)
    mask: In(5)
    o: Out(5).array(2)

    def elaborate(self, platform):
        m, own, crossed = Module(), registers(5, "own"), registers(5, "crossed")
        for d in (0, 1):
            m.d.sync += assign((own[d], crossed[d]), map(Cat, chi_terms(self.B, self.mask, d)))
            m.d.comb += self.o[d].eq(own[d] ^ crossed[d])
        return m


class WithoutRegisters(And):
    """Secure on paper, until a glitch arrives before the mask does."""

    def elaborate(self, platform):
        m = Module()
        for d in (0, 1):
            crossed = self.a[d] & self.b[1 - d] ^ self.mask
            m.d.sync += self.o[d].eq(self.a[d] & self.b[d] ^ crossed)
        return m


class WithoutMask(And):
    def elaborate(self, platform):
        m = Module()
        m.d.comb += assign(self.o, Masks(m, Signal()).apply("inner", And(1), a=self.a, b=self.b))
        return m


class WithoutRefresh(Inverse):
    def elaborate(self, platform):
        m = Module()
        turned = [x.rotate_left(1) for x in self.x]
        m.d.comb += assign(self.o, Masks(m, self.mask).apply("cube", Scale(1), a=self.x, b=turned))
        return m


GADGETS = {
    "and": (lambda: And(2), {}),
    "chi": (ChiRow, {}),
    "scale": (lambda: Scale(1), {}),
    "select": (lambda: Select(3), {}),
    "inverse": (Inverse, {}),
    "search": (lambda: PivotSearch(1), {}),
    "continued search": (lambda: PivotSearch(1, continued=True), {}),
    "search for a free row": (lambda: PivotSearch(1, continued=True), {"anywhere": 1}),
    "own share": (lambda: Crossing(2), {"own": 1}),
    "crossed share": (lambda: Crossing(2), {"crossed": 1}),
}


@pytest.mark.parametrize("name", GADGETS)
def test_no_glitch_extended_probe_learns_anything(name):
    build, controls = GADGETS[name]
    result = physical.probe_gadget(build(), **controls)
    assert result.probes >= 4
    assert result.secure


def test_each_broken_gadget_fails():
    for gadget in (WithoutRegisters(1), WithoutMask(1), WithoutRefresh()):
        assert not physical.probe_gadget(gadget).secure
    assert not physical.probe_gadget(Crossing(1), own=1, crossed=1).secure
    assert {"b__0[0]", "b__1[0]"} < set(physical.probe_gadget(WithoutRegisters(1)).leaks[0])


def test_a_gadget_too_wide_to_exhaust_is_refused():
    with pytest.raises(mayo.InvalidValue, match="narrower gadget"):
        physical.probe_gadget(Select(16))


class Enabled(wiring.Component):
    """Unmasks its input, but only with ``enable``."""

    i: In(1).array(2)
    enable: In(1)
    o: Out(1)

    def elaborate(self, platform):
        m, gated = Module(), registers(1, "gated")
        m.d.sync += assign(gated, [share & self.enable for share in self.i])
        m.d.sync += self.o.eq(gated[0] ^ gated[1])
        return m


class Empty(wiring.Component):
    def elaborate(self, platform):
        return Module()


def test_a_gadget_that_is_idle_is_not_called_secure():
    assert not physical.probe_gadget(Enabled(), enable=True).secure
    empty = Empty({"i": In(1).array(2), "o": Out(1)})
    for gadget, controls in [(Enabled(), {}), (And(1), {"rst": 1}), (empty, {})]:
        with pytest.raises(mayo.InvalidValue, match="inconclusive"):
            physical.probe_gadget(gadget, **controls)


def test_an_input_is_never_checked_as_something_that_it_is_not():
    with pytest.raises(mayo.InvalidValue, match="control enable must be at most 1"):
        physical.probe_gadget(Enabled(), enable=2)
    with pytest.raises(mayo.InvalidValue, match="over two shares"):
        physical.probe_gadget(Empty({"i": In(1).array(3)}))


def results(gadget, cycles, cases, output="o"):
    """Hold each case's random shares for so many cycles, and return the unmasked outputs."""
    rng, found = random.Random(0), []

    async def testbench(ctx):
        for case in cases:
            for port, value in case.items():
                first, second = getattr(gadget, port)
                ctx.set(first, mask := rng.getrandbits(len(first)))
                ctx.set(second, value ^ mask)
            for _ in range(cycles):
                ctx.set(gadget.mask, rng.getrandbits(len(gadget.mask)))
                await ctx.tick()
            first, second = getattr(gadget, output)
            found.append(ctx.get(first ^ second))

    simulate(gadget, testbench)
    return found


def test_products_and_inverses_are_galois_s():
    pairs = [{"a": a, "b": b} for a in range(16) for b in range(16)]
    assert results(Scale(1), 2, pairs) == [GF16(x["a"]) * GF16(x["b"]) for x in pairs]
    assert results(Inverse(), 5, [{"x": x} for x in range(16)]) == [0, *GF16.elements[1:] ** -1]


def test_the_search_marks_the_first_free_row_that_is_not_zero():
    rng, rows = random.Random(1), 7
    cases = [
        {"column": rng.getrandbits(28) & rng.getrandbits(28) & rng.getrandbits(28), "free": free}
        for free in range(128)
    ]
    for case, found in zip(
        cases, results(PivotSearch(rows), 2 * search_levels(rows), cases), strict=True
    ):
        usable = [
            j for j in range(rows) if case["free"] >> j & 1 and case["column"] >> j & 0x204081
        ]
        assert found == (1 << usable[0] if usable else 0)


@pytest.mark.parametrize("rows", [1, 4])
def test_a_continued_search_marks_a_row_only_if_no_earlier_slice_had_one(rows):
    rng = random.Random(2)
    cases = [
        {"column": rng.getrandbits(4 * rows) & rng.getrandbits(4 * rows), "free": free}
        | {"none_earlier": none_earlier}
        for free in range(1 << rows)
        for none_earlier in (0, 1, 1)
    ]
    marks, nones, cycles = [], [], 2 * search_levels(rows + 1)
    for case in cases:
        elements = [[case["column"] >> b * rows + j & 1 for b in range(4)] for j in range(rows)]
        usable = [j for j in range(rows) if case["free"] >> j & 1 and any(elements[j])]
        marks.append(1 << usable[0] if usable and case["none_earlier"] else 0)
        nones.append(case["none_earlier"] and not usable)
    assert results(PivotSearch(rows, continued=True), cycles, cases) == marks
    assert results(PivotSearch(rows, continued=True), cycles, cases, output="none") == nones


def trivium(key, iv, length):
    """A bit at a time, as its specification has it."""
    bits = [[int.from_bytes(x, "little") >> 79 - i & 1 for i in range(80)] for x in (key, iv)]
    s, stream = [None, *bits[0], *[0] * 13, *bits[1], *[0] * 112, 1, 1, 1], 0
    for i in range(-1152, length):
        t1, t2, t3 = s[66] ^ s[93], s[162] ^ s[177], s[243] ^ s[288]
        stream |= (t1 ^ t2 ^ t3) << i if i >= 0 else 0
        t1, t2 = t1 ^ s[91] & s[92] ^ s[171], t2 ^ s[175] & s[176] ^ s[264]
        s = [None, t3 ^ s[286] & s[287] ^ s[69], *s[1:93], t1, *s[94:177], t2, *s[178:288]]
    return stream


def test_the_masks_are_trivium_s_keystreams():
    published = bytes.fromhex("FBE0BF265859051B517A2E4E239FC97F")  # eSTREAM's, for zeros
    assert trivium(bytes(10), bytes(10), 128).to_bytes(16, "little") == published
    generator, seed = MaskGenerator(130), bytes(range(1, 17))

    async def testbench(ctx):
        ctx.set(generator.load, 1)
        ctx.set(generator.seed, int.from_bytes(seed, "little"))
        await ctx.tick()
        ctx.set(generator.load, 0)
        ctx.set(generator.take, 1)
        await ctx.tick().repeat(TRIVIUM_WARM_UP)
        streams = [trivium(seed[:10], seed[10:] + bytes([i, 0, 0, 0]), 128) for i in range(3)]
        for step in (0, 64):
            words = [x >> step & (1 << 64) - 1 for x in streams]
            assert ctx.get(generator.o) == sum(x << 64 * i for i, x in enumerate(words))
            await ctx.tick()

    simulate(generator, testbench)
