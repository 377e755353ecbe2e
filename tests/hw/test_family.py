"""The presets on real sets, and a user's own parts."""

import pickle
from pathlib import Path

import pytest
from examples import blocks, run_blocks

from mayo import InvalidValue, Params, hw
from mayo.analysis.papers import stored
from mayo.hw import parts

P = Params.named("mayo1-r3")
TOY = Params(n=9, m=6, o=2, k=3, revision="r2")
PAGE = (Path(__file__).parents[2] / "docs" / "extending-the-core.md").read_text(encoding="utf-8")


def cycles(core):
    """Simulate and check every operation, and hold the formulas to the cycles."""
    runs = core.check()
    for name, run in runs.items():
        assert run.phases == core.predict(name, restarts=run.restarts).phases
    return {name: run.cycles for name, run in runs.items()}


def test_the_compact_core_signs_in_400_000_cycles_with_10_000_luts_and_20_brams():
    assert cycles(hw.Accelerator(P, preset="compact"))["sign"] <= 400_000
    area = stored.result("hw synth --set mayo1-r3 --preset compact").data
    assert (area["luts"] <= 10_000, area["brams"] <= 20) == (True, True)


def test_the_verifier_takes_200_000_cycles_5_000_luts_and_8_brams():
    assert cycles(hw.Accelerator(P, preset="compact", operations="verify"))["verify"] <= 200_000
    area = stored.result("hw synth --set mayo1-r3 --preset compact --only verify").data
    assert (area["luts"] <= 5_000, area["brams"] <= 8) == (True, True)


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
    with pytest.raises(InvalidValue, match="simulate your own"):
        own.predict("sign")
    assert stock.check()["verify"].output
