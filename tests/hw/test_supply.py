"""The keystream and P3 on their way to the engine: bytes against PyCryptodome, and cycles."""

import random
from functools import partial
from itertools import cycle
from types import SimpleNamespace

import pytest
from amaranth import Elaboratable, Module, Mux, ResetInserter, Signal
from amaranth.lib import memory, stream, wiring
from amaranth.lib.wiring import In, Out
from Crypto.Cipher import AES
from streams import simulate

from mayo import Params
from mayo.errors import InvalidValue
from mayo.hw.lib.aes import CounterMode
from mayo.hw.lib.timing import AES_ITERATIVE_PERIOD, AES_ITERATIVE_REFILL, aes_start_cycles
from mayo.hw.mayo.circuit.supply import keystream
from mayo.hw.mayo.circuit.supply.keystream import Keystream
from mayo.hw.mayo.circuit.supply.p3 import P3Supply
from mayo.hw.mayo.cycles.supply import KeystreamModel, P3Model, first_vector_cycles


def shape(m, revision="r3", n=9, o=3):
    """Return what the supplies read of a parameter set, which need not be a sound one."""
    p = SimpleNamespace(n=n, m=m, m_bytes=(m + 1) // 2, revision=revision)
    p.encoding, p.linear_term = "bitsliced" if revision == "r1" else "nibble", revision == "r3"
    v = n - o
    p.P1_bytes, p.P2_bytes = v * (v + 1) // 2 * p.m_bytes, v * o * p.m_bytes
    p.P3_bytes = o * (o + 1) // 2 * p.m_bytes
    return p


class Design(SimpleNamespace):
    """What the supplies read of a configuration."""

    @property
    def views(self):
        if len(self.sets) == 1:
            return [self]
        changes = [{"params": p, "slices": -(-p.m // self.elements)} for p in self.sets]
        return [Design(**vars(self) | change) for change in changes]


def design_for(sets, slices=1, elements=None, *, user_aes=None, **options):
    p = max(sets, key=lambda p: p.m)
    return Design(
        params=p,
        sets=sets,
        slices=slices,
        elements=elements or -(-p.m // slices),
        parts=SimpleNamespace(aes=user_aes),
        **{"aes": "pipelined", "aes_cores": -(-p.m // 32), "on_the_fly": True} | options,
    )


def design(m, slices=1, elements=None, *, revision="r3", n=9, o=3, **options):
    return design_for([shape(m, revision, n, o)], slices, elements, **options)


class Jobs(Elaboratable):
    """A supply that is reset before each job, as it is in the engine."""

    def __init__(self, supply):
        self.supply, self.stopped = supply, Signal()

    def elaborate(self, platform):
        return ResetInserter(self.stopped)(self.supply)

    async def begin(self, ctx, number):
        ctx.set(self.stopped, 1)
        await ctx.tick()
        ctx.set(self.stopped, 0)
        ctx.set(self.supply.set, number)


def vectors_of(p, data):
    """Return the m-vectors in ``data``, each as a number whose nibbles are its elements."""
    starts = range(0, len(data) - p.m_bytes + 1, p.m_bytes)
    packed = [int.from_bytes(data[i : i + p.m_bytes], "little") for i in starts]
    if p.encoding == "nibble":
        return [x % 16**p.m for x in packed]
    places = [(plane * p.m + j, 4 * j + plane) for plane in range(4) for j in range(p.m)]
    return [sum((x >> source & 1) << place for source, place in places) for x in packed]


def counter_mode(key, iv, length):
    blocks = b"".join((int.from_bytes(iv) ^ j).to_bytes(16) for j in range(-(-length // 16)))
    return AES.new(key, AES.MODE_ECB).encrypt(blocks)


class Engine:
    """Claims m-vectors at random times, and checks ``o`` in every cycle."""

    def __init__(self, ctx, dut, config, lead, rng):
        self.ctx, self.dut, self.config, self.lead, self.rng = ctx, dut, config, lead, rng
        self.now, self.due = 0, {}

    async def tick(self, cycles=1):
        for _ in range(cycles):
            assert self.ctx.get(self.dut.o) == self.due.pop(self.now, 0), self.now
            await self.ctx.tick()
            self.now += 1

    async def take(self, vectors, model, gaps):
        """Claim each vector after one of ``gaps``, and return the cycles of the claims."""
        times, width = [], 4 * self.config.elements
        for vector in vectors:
            await self.tick(self.rng.choice(gaps))
            asked = self.now
            while not self.ctx.get(self.dut.available):
                assert self.now < asked + 2_000, "no m-vector came"
                await self.tick()
            assert model is None or model.claim(asked) == self.now
            times.append(self.now)
            for j in range(self.config.slices):
                self.due[self.now + self.lead + j] = vector >> width * j & (1 << width) - 1
            self.ctx.set(self.dut.claim, 1)
            await self.tick()
            self.ctx.set(self.dut.claim, 0)
            await self.tick(self.config.slices - 1)
        return times

    async def drain(self):
        while self.due:
            await self.tick()


class Playback(wiring.Component):
    """An AES for one key, which replays its blocks with the documented timing of a stock one.

    It simulates much faster. A word is valid ``period`` cycles after the one before it, and no
    sooner after that one's read than the next of ``refills`` says.
    """

    def __init__(self, data, first, period, refills, *, cores, **_):
        size = 16 * cores
        self.words = [
            int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)
        ]
        self.first, self.period, self.refills = first, period, refills
        ports = {"key": In(128), "iv": In(128), "start": In(1)}
        super().__init__(ports | {"o": Out(stream.Signature(128 * cores))})

    def elaborate(self, platform):
        m = Module()
        width, depth = len(self.o.payload), len(self.words) + 1
        rows = [x | refill - 1 << width for x, refill in zip(self.words, cycle(self.refills))]
        m.submodules.rows = table = memory.Memory(shape=width + 8, depth=depth, init=rows)
        row, running = table.read_port(domain="comb"), Signal()
        now, due, refilled = Signal(16), Signal(16), Signal(16)
        m.d.sync += now.eq(now + 1)
        m.d.comb += self.o.valid.eq(running & (now >= due) & (now >= refilled))
        with m.If(self.o.valid):
            m.d.comb += self.o.payload.eq(row.data)
        with m.If(self.start):
            m.d.sync += [
                running.eq(1),
                now.eq(0),
                due.eq(self.first),
                refilled.eq(0),
                row.addr.eq(0),
            ]
        with m.Elif(self.o.valid & self.o.ready):
            m.d.sync += [
                due.eq(Mux(due > refilled, due, refilled) + self.period),
                refilled.eq(now + 1 + row.data[width:]),
                row.addr.eq(row.addr + 1),
            ]
        return m


EAGER, FITFUL, SLOW = [0], [0, 0, 0, 0, 1, 2, 5, 30], [3, 4, 9]
KEY = bytes(range(16))


def run_keystream(config, lead, streams, *, seed=0, fixed_key=False, numbers=(0,)):
    """Take ``streams`` of (name, count, gaps), and return the cycles from each start to a claim.

    That is a job, and there is one for each of the sets' ``numbers``.
    """
    dut, rng, results = Keystream(config, lead), random.Random(seed), []
    jobs = Jobs(dut)

    async def testbench(ctx):
        for number in numbers:
            await jobs.begin(ctx, number)
            await job(ctx, config.views[number])

    async def job(ctx, view):
        p, engine = view.params, Engine(ctx, dut, view, lead, rng)
        model = None if view.parts.aes else KeystreamModel(view, lead)
        for wanted, count, gaps in streams:
            name = wanted if p.linear_term else "P"
            await engine.tick(rng.choice(gaps))
            key, iv = KEY, bytes(16)
            if name == "lambda" and not fixed_key:
                key, iv = rng.randbytes(16), rng.randbytes(16)
            inputs = [(dut.public_seed, KEY), (dut.lambda_key, key), (dut.lambda_iv, iv)]
            if name == "P":
                inputs[1:] = [(dut.lambda_key, b"other"), (dut.lambda_iv, b"other")]
            inputs.append((getattr(dut, f"start_{name}"), b"\1"))
            started = engine.now
            if model:
                getattr(model, f"start_{name}")(started)
            for port, value in inputs:
                ctx.set(port, int.from_bytes(value, "little"))
            await engine.tick()
            for port, _ in inputs:
                ctx.set(port, 0)
            vectors = vectors_of(p, counter_mode(key, iv, count * p.m_bytes))[:count]
            times = await engine.take(vectors, model, gaps)
            results.append([t - started for t in times])
            await engine.drain()

    simulate(jobs, testbench)
    return results


@pytest.fixture
def playback(monkeypatch):
    """Put ``Playback`` in the place of the stock AES."""

    def build(config):
        iterative = config.aes == "iterative"
        first = aes_start_cycles(pipelined=not iterative, tower=config.aes == "tower")
        data = counter_mode(KEY, bytes(16), 100 * config.params.m_bytes)
        period, refill = (AES_ITERATIVE_PERIOD, AES_ITERATIVE_REFILL) if iterative else (1, 1)
        return Playback(data, first, period, [refill], cores=config.aes_cores)

    monkeypatch.setattr(keystream, "_build_aes", build)


def seeds(quick, full):
    return [*range(quick), *(pytest.param(x, marks=pytest.mark.full) for x in range(quick, full))]


LENGTHS = [1, 2, 5, 6, 9, 16, 24, 32, 35, 48, 64, 78, 80, 108, 142]


def random_design(rng, **options):
    revision = rng.choice(["r1", "r3", "r3"])
    m = rng.choice(LENGTHS)
    m += -m % 8 if revision == "r1" else 0
    slices = rng.choice([1, 1, 2, 2, 3, 5])
    elements = -(-m // slices) + rng.choice([0, 0, 0, 1, 20])
    return design(m, slices, elements, revision=revision, **options)


def random_design_for_several(rng, **options):
    """Return a design for two to four sets, and their numbers in an order in which one recurs."""
    revisions, sets = rng.choice([["r1"], ["r2", "r3"], ["r2", "r3"]]), []
    for _ in range(rng.randint(2, 4)):
        m, revision = rng.choice(LENGTHS), rng.choice(revisions)
        m += -m % 8 if revision == "r1" else 0
        sets.append(shape(m, revision, o=rng.randint(1, 4)))
    numbers = rng.sample(range(len(sets)), len(sets))
    return design_for(sets, rng.choice([1, 2, 3, 5]), **options), [*numbers, numbers[0]]


@pytest.mark.parametrize("seed", seeds(8, 150))
def test_the_keystream_serves_each_of_several_sets(seed, playback):
    rng = random.Random(seed)
    config, numbers = random_design_for_several(rng, aes=["pipelined", "iterative"][seed % 2])
    config.aes_cores = rng.choice([1, config.aes_cores, rng.randint(1, config.aes_cores)])
    streams = [("P", 20, EAGER), ("lambda", 5, rng.choice([FITFUL, SLOW]))]
    lead = rng.choice([3, 4, 6])
    run_keystream(config, lead, streams, seed=seed, fixed_key=True, numbers=numbers)


def test_a_real_aes_gives_lambda_to_a_set_that_is_not_the_longest():
    config = design_for([shape(12, "r2"), shape(7, "r3")], aes="iterative")
    run_keystream(config, 4, [("lambda", 3, EAGER)], numbers=[1, 0])


@pytest.mark.parametrize("seed", seeds(12, 200))
def test_the_keystream_follows_its_model_in_random_designs(seed, playback):
    rng = random.Random(seed)
    aes = rng.choice(["pipelined", "tower", "iterative", "iterative"])
    config = random_design(rng, aes=aes, on_the_fly=rng.random() < 0.8)
    config.aes_cores = rng.choice([1, config.aes_cores, rng.randint(1, config.aes_cores)])
    streams = [("P", 0, SLOW), ("lambda", 9, FITFUL), ("P", 25, SLOW), ("lambda", 0, EAGER)]
    streams += [("P", 20, EAGER), ("P", 12, FITFUL)]
    run_keystream(config, rng.choice([3, 4, 4, 6]), streams, seed=seed, fixed_key=True)


@pytest.mark.parametrize(
    "config",
    [
        design(21),
        design(35, 2, aes="tables", aes_cores=1),
        pytest.param(design(35, aes="tower", aes_cores=1), marks=pytest.mark.full),
        design(32, 2, aes="iterative"),
        design(35, aes="iterative"),
        design(9, on_the_fly=False, n=6, o=2),
    ],
    ids=["on demand", "tables", "tower", "one iterative", "two iterative", "stored"],
)
def test_the_keystream_of_a_real_aes_is_counter_mode(config):
    run_keystream(config, 4, [("P", 5, EAGER), ("lambda", 4, SLOW), ("P", 2, EAGER)])


@pytest.mark.parametrize("options", [{}, {"aes": "iterative"}, {"on_the_fly": False}])
@pytest.mark.parametrize("m", [7, 40])
def test_a_user_s_aes_may_go_at_any_pace(m, options):
    data = counter_mode(KEY, bytes(16), 2_000)
    config = design(m, user_aes=partial(Playback, data, 0, 1, [1, 1, 7, 1, 23, 2]), **options)
    run_keystream(config, 4, [("P", 25, EAGER), ("P", 25, FITFUL)])


def test_a_user_s_pipelined_aes_gives_an_m_vector_in_every_cycle():
    (times,) = run_keystream(design(21, user_aes=CounterMode), 4, [("P", 20, EAGER)])
    assert times == list(range(times[0], times[0] + 20))


@pytest.mark.parametrize(
    ("config", "gap", "cycles"),
    [
        (design(80), 0, 1),
        (design(80, aes_cores=2), 0, 1.25),
        (design(80, aes_cores=1), 0, 2.5),
        (design(80, aes="iterative", aes_cores=3), 0, AES_ITERATIVE_PERIOD * 40 / 48),
        (design(80, aes="iterative", aes_cores=1), 9, AES_ITERATIVE_PERIOD * 40 / 16),
        (design(80, 2, aes="iterative", aes_cores=1), 18, AES_ITERATIVE_PERIOD * 40 / 16),
    ],
)
def test_none_of_the_aes_s_rate_is_lost(config, gap, cycles, playback):
    (times,) = run_keystream(config, 4, [("P", 31, [gap])])
    assert times[30] - times[6] == pytest.approx(24 * cycles)


def test_the_default_core_s_first_m_vector_comes_at_a_fixed_time(playback):
    config = design(80)
    assert run_keystream(config, 4, [("P", 1, EAGER)]) == [[first_vector_cycles(config)]]


def test_a_start_loses_the_stored_matrices_only_until_they_are_whole(playback):
    config = design(40, on_the_fly=False, n=4, o=1)
    ((whole,),) = run_keystream(config, 4, [("P", 1, EAGER)])
    for gap, kept in [(whole - 3, False), (whole - 2, True)]:
        streams = [("P", 0, EAGER), ("lambda", 0, [gap]), ("P", 9, EAGER)]
        times = run_keystream(config, 4, streams, fixed_key=True)[-1]
        assert (times[0] < whole) == kept


def run_p3(config, lead, gaps, *, buffered, stall_rate=0.0, seed=0, numbers=(0,)):
    """Send a P3 for each of the sets' ``numbers``, and claim all of it.

    The model is checked unless the words stall. Return the cycles in which the last P3 came in.
    """
    dut, rng = P3Supply(config, lead, buffered=buffered), random.Random(seed)
    jobs, views, begin, ends = Jobs(dut), [config.views[number] for number in numbers], 3, []
    P3s = [rng.randbytes(view.params.P3_bytes + -view.params.P3_bytes % 8) for view in views]

    async def intake(ctx):
        for data in P3s:
            await ctx.tick().until(jobs.stopped)
            await send(ctx, data)

    async def send(ctx, data):
        await ctx.tick().repeat(begin)
        now, taken = begin, 0
        while taken < len(data) and now < 5_000:
            valid = rng.random() >= stall_rate
            word = data[taken : taken + 8] if valid else rng.randbytes(8)
            ctx.set(dut.i.payload, int.from_bytes(word, "little"))
            ctx.set(dut.i.valid, valid)
            taken += 8 * (valid and ctx.get(dut.i.ready))
            await ctx.tick()
            now += 1
        ctx.set(dut.i.valid, 0)
        ends.append(now)

    async def testbench(ctx):
        for number, view, data in zip(numbers, views, P3s, strict=True):
            await jobs.begin(ctx, number)
            model = P3Model(view, lead, buffered=buffered)
            model.begin(begin)
            engine = Engine(ctx, dut, view, lead, random.Random(seed))
            vectors = vectors_of(view.params, data[: view.params.P3_bytes])
            await engine.take(vectors, None if stall_rate else model, gaps)
            await engine.drain()
            assert stall_rate or ends[-1] == model.end()

    simulate(jobs, intake, testbench)
    return ends[-1] - begin


@pytest.mark.parametrize("buffered", [False, True])
@pytest.mark.parametrize("seed", seeds(4, 100))
def test_p3_serves_each_of_several_sets(seed, buffered):
    rng = random.Random(seed)
    (config, numbers), lead = random_design_for_several(rng), rng.choice([3, 4, 6])
    run = partial(run_p3, config, lead, buffered=buffered, seed=seed, numbers=numbers)
    run(rng.choice([EAGER, FITFUL, SLOW]))
    run(EAGER, stall_rate=0.4)


@pytest.mark.parametrize("buffered", [False, True])
@pytest.mark.parametrize("seed", seeds(6, 100))
def test_p3_follows_its_model_in_random_designs(seed, buffered):
    rng = random.Random(seed)
    config, lead = random_design(rng, o=rng.randint(1, 4)), rng.choice([3, 4, 4, 6])
    run_p3(config, lead, rng.choice([EAGER, FITFUL, SLOW]), buffered=buffered, seed=seed)
    run_p3(config, lead, FITFUL, buffered=buffered, stall_rate=0.4, seed=seed)


@pytest.mark.parametrize(
    ("m", "slices", "revision"), [(16, 2, "r3"), (48, 3, "r3"), (32, 2, "r1"), (78, 2, "r3")]
)
def test_slices_are_right_whether_or_not_they_are_whole_pieces(m, slices, revision):
    run_p3(design(m, slices, revision=revision, o=2), 3, EAGER, buffered=False)


def test_a_buffered_p3_comes_in_at_a_word_a_cycle_with_no_claim():
    assert run_p3(design(80, o=2), 4, [40], buffered=True) == 3 * 5


def test_the_models_refuse_a_program_that_waits_for_ever():
    config = design(80, o=2)
    unbuffered, buffered = (P3Model(config, 4, buffered=x) for x in (False, True))
    hanging = [KeystreamModel(config, 4).claim, unbuffered.claim, buffered.claim]
    for claim in hanging:
        with pytest.raises(InvalidValue, match="waits for ever"):
            claim(0)
    for model in (unbuffered, buffered):
        model.begin(0)
    with pytest.raises(InvalidValue, match="waits for ever"):
        unbuffered.end()
    for model in (unbuffered, buffered):
        for t in (100, 200, 300):
            assert model.claim(t) == t
        with pytest.raises(InvalidValue, match="waits for ever"):
            model.claim(400)


def test_only_a_set_with_a_linear_term_has_lambda():
    config = design(64)
    config.params = Params.named("mayo1-r1")
    with pytest.raises(InvalidValue, match="revision r1 lacks"):
        KeystreamModel(config, 4).start_lambda(0)
