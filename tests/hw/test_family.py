"""The presets on real sets, and a user's own parts."""

import pickle
import re
from pathlib import Path

import pytest
from amaranth import Module, Mux, Signal
from examples import blocks, run_blocks

from mayo import InvalidValue, Params, hw
from mayo.analysis.papers.stored import storage
from mayo.hw import parts
from mayo.hw.mayo.cycles import latencies

P = Params.named("mayo1-r3")
TOY = Params(n=9, m=6, o=2, k=3, revision="r2")
PAGE = (Path(__file__).parents[2] / "docs" / "extending-the-core.md").read_text(encoding="utf-8")


def stored_data(command):
    """Fail if a result is missing, where ``stored.result`` would spend half an hour on it."""
    result = storage.load(command)
    assert result, f"no result of {command} is stored"
    return result.data


def cycles(core):
    """Simulate and check every operation, and hold the prediction to the cycles."""
    runs = core.check()
    for name, run in runs.items():
        assert run.phases == core.predict(name, restarts=run.restarts).phases
    return {name: run.cycles for name, run in runs.items()}


def test_the_compact_core_signs_in_120_000_cycles():
    assert cycles(hw.Accelerator(P, preset="compact"))["sign"] <= 120_000


@pytest.mark.full
def test_the_verifier_takes_200_000_cycles():
    assert cycles(hw.Accelerator(P, preset="compact", operations="verify"))["verify"] <= 200_000


@pytest.mark.parametrize(
    ("name", "most"), [("mayo1-r1", (2_670, 7_363, 3_248)), ("mayo1-r3", (4_624, 12_318, 5_588))]
)
def test_the_default_core_keeps_to_its_cycles(name, most):
    core = hw.Accelerator(Params.named(name))
    for operation, limit in zip(core.OPERATIONS, most, strict=True):
        assert core.predict(operation) <= limit


@pytest.mark.parametrize(
    ("flags", "luts", "brams"),
    [
        ("--set mayo1-r1", 32_000, 36),
        ("--set mayo1-r3", 42_000, 45),
        ("--set mayo1-r3 --preset compact", 9_000, 20),
        ("--set mayo1-r3 --preset compact --only verify", 5_000, 8),
    ],
)
def test_a_stored_synthesis_keeps_to_its_area(flags, luts, brams):
    area = stored_data(f"hw synth {flags}")
    assert area["luts"] <= luts
    assert area["brams"] <= brams


@pytest.mark.parametrize(
    ("name", "options", "device", "microseconds"),
    [
        ("mayo1-r1", {"aes": "tower"}, "LFE5U-85F", {"keygen": 35, "sign": 85, "verify": 40}),
        ("mayo1-r3", {"aes": "tower"}, "LFE5U-85F", {"keygen": 60, "sign": 150, "verify": 70}),
        ("mayo1-r3", {"preset": "compact"}, "LFE5U-45F", {"sign": 2_000, "verify": 1_200}),
    ],
    ids=["mayo1-r1", "mayo1-r3", "compact"],
)
def test_a_stored_route_keeps_to_its_times(name, options, device, microseconds):
    ((option, value),) = options.items()
    routed = stored_data(f"hw route --set {name} --{option} {value} --device {device}")
    core = hw.Accelerator(Params.named(name), **options)
    for operation, limit in microseconds.items():
        assert core.predict(operation) / routed["fmax_mhz"] <= limit


@pytest.mark.full
def test_the_fast_core_signs_from_a_slot_in_7_800_cycles():
    core = hw.Accelerator(P, key_slots=2)
    with core.session() as device:
        device.load_key(1, bytes(range(24)))
        run = device.sign(1, bytes(32), bytes(24))
    assert run.output == core.check()["sign"].output
    assert run.cycles == core.predict("sign", from_slot=True) <= 7_800


@pytest.mark.full
@pytest.mark.parametrize("name", ["mayo1-r1", "mayo2-r2", "mayo2-r3", "mayo3-r3", "mayo5-r3"])
def test_the_compact_core_works_for_other_sets(name):
    assert len(cycles(hw.Accelerator(Params.named(name), preset="compact", key_slots=1))) == 3


def test_the_family_spans_two_decades():
    fast = hw.Accelerator(P).predict("sign")
    assert hw.Accelerator(P, preset="compact", width=4).predict("sign") > 100 * fast


def test_the_worked_example_runs():
    run_blocks(blocks(PAGE))


def test_the_page_gives_the_declared_latencies():
    found = latencies.PIVOT_FOUND - latencies.Stage.FETCHED
    inverted = latencies.PIVOT_INVERTED - latencies.Stage.FETCHED
    declared = [1, latencies.BANK_LATENCY, found, inverted, 1 + latencies.REFILL]
    table = PAGE.partition("| From | To |")[2].partition("\n\n")[0]
    assert [int(cycles) for cycles in re.findall(r"(\d+) \|$", table, re.MULTILINE)] == declared


@pytest.mark.parametrize("codes", [parts.Action, parts.Vector, parts.Scalar, parts.Jump])
def test_the_page_explains_every_code(codes):
    assert [x.name for x in codes if f"`{x.name}`" not in PAGE] == []


class Gullible(parts.Writer):
    @staticmethod
    def verify(asm):
        asm.act(parts.Action.CALL, parts.Routine.VERIFY.value)
        asm.act(parts.Action.CALL, parts.Routine.VERIFY_REST.value)
        asm.act(parts.Action.JOIN)
        asm.act(parts.Action.EMIT_STATUS, 16, ends_packet=True)


class Keyless(parts.CounterMode):
    def elaborate(self, platform):
        key, self.key = self.key, 0
        m, self.key = super().elaborate(platform), key
        return m


@pytest.mark.parametrize(
    ("part", "message"),
    [({"program": Gullible}, "accepts a signature"), ({"aes": Keyless}, "differs from")],
)
def test_a_faulty_part_fails_the_check_and_leaves_the_stock_core_alone(part, message):
    stock = hw.Accelerator(TOY, aes="iterative", simulator="amaranth")
    own = pickle.loads(pickle.dumps(stock)).with_parts(**part)
    with pytest.raises(hw.WrongResult, match=message):
        own.check()
    assert stock.check()["verify"].output


def test_the_cycles_of_a_core_with_another_aes_are_not_predicted():
    with pytest.raises(InvalidValue, match="simulate your own"):
        hw.Accelerator(TOY).with_parts(aes=Keyless).predict("sign")


class Hesitant(parts.CounterMode):
    """Ours, which pauses for up to three cycles after each block."""

    def __init__(self, **shape):
        super().__init__(**shape)
        self._inner = parts.CounterMode(**shape)

    def elaborate(self, platform):
        m, cycle, offering = Module(), Signal(range(3)), Signal()
        m.submodules.inner = inner = self._inner
        m.d.comb += [
            *(getattr(inner, port).eq(getattr(self, port)) for port in ("key", "iv", "start")),
            self.o.payload.eq(inner.o.payload),
            self.o.valid.eq(inner.o.valid & offering),
            inner.o.ready.eq(self.o.ready & offering),
        ]
        m.d.sync += cycle.eq(Mux(cycle == 2, 0, cycle + 1))
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += offering.eq(0)
        with m.Elif(cycle == 0):
            m.d.sync += offering.eq(1)
        return m


@pytest.mark.full
@pytest.mark.parametrize(
    "options",
    [{}, {"width": 2}, {"on_the_fly": False}, {"aes": "iterative"}, {"aes": "tower"}],
    ids=str,
)
def test_an_aes_may_go_at_any_pace(options):
    p = Params(n=9, m=6, o=2, k=3, revision="r3")
    stock = hw.Accelerator(p, simulator="amaranth", **options)
    assert set(stock.with_parts(aes=Hesitant).check()) == set(stock.OPERATIONS)
