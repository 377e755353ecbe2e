"""The t-test against SciPy, and on targets that leak and that do not."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from amaranth import Module, Signal
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from small_targets import FIRMWARE, MASKED, PLAIN, SMALL, ZEROS, together

from mayo import hw, physical, reference
from mayo._support import welch
from mayo.hw.lib.masking import Product
from mayo.hw.mayo.assembler import When
from mayo.hw.mayo.isa import Vector
from mayo.hw.mayo.operands import Crossed
from mayo.hw.mayo.program import masked
from mayo.physical.experiment import first_request
from mayo.physical.ratios import chance_ratio
from mayo.physical.targets.core import InstrumentedCore
from mayo.reference.signing import derive_vinegar

pytestmark = together
# One key in 2^24 has an r of zero for the first message. This one was found by trying them in turn.
ZERO_R_KEY = (1_197_177).to_bytes(24, "little")


@settings(max_examples=20, derandomize=True)
@given(st.integers(0, 99), st.integers(4, 60), st.integers(4, 60))
def test_t_is_scipy_s_at_both_orders(seed, first, second):
    rng = np.random.default_rng(seed)
    groups = rng.normal(1000, 5, (first, 3)), rng.normal(1002, 9, (second, 3))
    sums = [welch.Moments(np.full(3, 1000.0)) for _ in groups]
    for total, group in zip(sums, groups, strict=True):
        for trace in group:
            total.add(trace)
    for order, prepare in {1: lambda x: x, 2: lambda x: (x - x.mean(axis=0)) ** 2}.items():
        expected = stats.ttest_ind(*map(prepare, groups), equal_var=False).statistic
        assert welch.welch(*sums, order) == pytest.approx(expected)


@pytest.mark.parametrize("points", [1, 10**4, 10**6])
@pytest.mark.parametrize("group", [25, 500, 50_000])
def test_the_threshold_is_student_s_quantile_for_so_many_points(points, group):
    expected = stats.t.isf(1e-5 / 2 / points, group - 1)
    assert welch.threshold(points, group) == pytest.approx(expected, rel=0.01)


def test_t_of_two_arrays_is_scipy_s_and_says_when_there_is_none():
    a, b, ones = np.array([1.0, 4, 2]), np.array([7.0, 5, 9, 6]), np.ones(3)
    assert welch.welch_t(a, b) == pytest.approx(stats.ttest_ind(a, b, equal_var=False).statistic)
    assert (welch.welch_t(ones, ones), welch.welch_t(ones, 2 * ones)) == (0, -math.inf)
    assert math.isnan(welch.welch_t(a[:1], b))


def test_the_fewest_traces_are_where_groups_that_do_not_overlap_become_unlikely_enough():
    def chance_of_no_overlap(traces):
        low, high = np.split(np.arange(traces), 2)
        return stats.mannwhitneyu(low, high, method="exact").pvalue

    fewest = welch.fewest_traces(points=1)
    assert chance_of_no_overlap(fewest) <= 1e-5 < chance_of_no_overlap(fewest - 2)


@pytest.mark.parametrize("operation", ["sign", "keygen"])
def test_the_plain_core_leaks_its_secrets_and_no_public_value(operation):
    result = physical.leakage(PLAIN, traces=1_000, operation=operation)
    peaks = dict(zip(result.names, np.abs(result.t).max(axis=1), strict=True))
    assert min(peaks["total"], peaks["Keccak"], peaks["ALUs"]) > 3 * result.threshold
    assert peaks["AES-128"] == 0  # it works on the public seed, which is pinned
    assert "signature" not in result.phases


def test_the_firmware_leaks_once_it_uses_the_oil_space():
    result = physical.leakage(FIRMWARE, traces=100)
    assert result.leaks
    assert not result.t[:, result.phases == "keccak_round"][:, -10_000:].any()  # they line up


@pytest.mark.parametrize("target", [PLAIN, MASKED, FIRMWARE], ids=["plain", "masked", "firmware"])
def test_fixed_against_fixed_stays_quiet(target):
    result = physical.leakage(target, traces=100, control=True, noise=1)
    assert 2 < result.max_t < result.threshold
    assert result.passed
    assert not result.second_order.leaks


def assert_inconclusive(result, cause):
    assert (result.verdict, result.passed, cause in result.reason) == ("inconclusive", False, True)
    with pytest.raises(physical.Inconclusive, match=cause):
        assert not result.leaks
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["leaks"] is None
    assert "no leak" not in str(result.tables())


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        (PLAIN, {"traces": 16}, "fewer than 34 traces"),
        (PLAIN, {"traces": 16, "control": True}, "fewer than 34 traces"),
        (MASKED, {"traces": 8}, "fewer than 36 traces"),
        (PLAIN, {"traces": 50, "noise": 1e300}, "no number"),
        (PLAIN, {"traces": 50, "noise": 1_000}, "has missed what it leaks"),
        (PLAIN, {"traces": 150, "noise": 1_000, "control": True}, "also misses"),
        (MASKED, {"traces": 40, "noise": 1_000, "masks": False}, "has missed what it leaks"),
        (MASKED, {"traces": 40, "noise": 1_000}, "also misses"),
    ],
)
def test_a_test_that_could_not_have_found_a_leak_is_inconclusive(target, options, cause):
    result = physical.leakage(target, **options)
    assert_inconclusive(result, cause)
    assert result.second_order.verdict == "inconclusive"


@settings(max_examples=12)
@given(st.integers(8, 120), st.sampled_from([0, 1, 10, 30, 100]), st.integers(0, 9))
def test_the_plain_core_never_passes(traces, noise, seed):
    result = physical.leakage(PLAIN, traces=traces, noise=noise, seed=seed)
    assert not result.passed
    assert not result.second_order.passed


def test_a_pass_says_what_it_may_miss_and_does_not_reach_the_second_order_or_over_a_nan():
    result = physical.leakage(MASKED, traces=50)
    assert (result.verdict, result.leaks) == ("pass", False)
    shifted = stats.ttest_ind_from_stats(result.resolution, 1, 25, 0, 1, 25, equal_var=False)
    assert shifted.statistic == pytest.approx(result.threshold)
    assert_inconclusive(result.second_order, "No masks protect this target at this order")

    t = result.t.copy()
    t[0, 0] = math.nan
    assert_inconclusive(replace(result, t=t), "At 1 of")
    t[0, 1] = -math.inf  # two unequal constants
    assert replace(result, t=t).leaks
    assert_inconclusive(replace(result, t=t, traces=8), "chance alone")


@pytest.mark.parametrize("operation", ["sign", "keygen"])
def test_the_masked_core_leaks_at_second_order_or_without_randomness_but_not_else(operation):
    result = physical.leakage(MASKED, traces=600, operation=operation)
    assert 2 < result.max_t < result.threshold
    assert result.passed
    assert result.second_order.leaks
    assert len(result.phases) == MASKED.predict(operation)  # nothing is left out
    assert physical.leakage(MASKED, traces=100, operation=operation, masks=False).leaks


@pytest.mark.parametrize("entropy", [bytes(16), bytes(range(100, 116))], ids=["zero", "repeated"])
def test_a_careless_host_cannot_turn_the_masks_off(entropy, monkeypatch):
    packets = InstrumentedCore._packets

    def careless(self, request):
        return [packet[:8] + entropy + packet[24:] for packet in packets(self, request)]

    monkeypatch.setattr(InstrumentedCore, "_packets", careless)
    assert physical.leakage(MASKED, traces=200, operation="keygen").passed


@pytest.mark.full
def test_an_experiment_s_build_without_masks_leaks():
    core = hw.Accelerator(SMALL, preset="compact", protection="masks-off", operations="keygen")
    result = physical.leakage(core, traces=100, operation="keygen")
    assert (result.leaks, "randomness off" in result.label) == (True, True)


@pytest.mark.full
@pytest.mark.parametrize(
    "options", [{"aes": "iterative", "alus": 2, "width": 3}, {"preset": "compact"}], ids=str
)
def test_a_smaller_masked_core_does_not_leak_in_any_operation(options):
    core = hw.Accelerator(SMALL, protection="masked", key_slots=1, **options)
    for job in ({"operation": "keygen"}, {"slot": True}, {"secret_key": ZERO_R_KEY}):
        assert physical.leakage(core, traces=1_000, **job).passed


@pytest.mark.full
@pytest.mark.parametrize("key", [bytes(24), b"\xff" * 24, ZERO_R_KEY], ids=["zeros", "ones", "r"])
def test_the_masked_core_does_not_leak_a_degenerate_key(key):
    assert physical.leakage(MASKED, traces=1_000, secret_key=key).passed


def test_the_chosen_key_has_an_r_of_zero():
    request = first_request(SMALL, "sign", ZERO_R_KEY)
    trace = reference.trace_sign(
        SMALL, reference.expand_sk(SMALL, ZERO_R_KEY), request.message, ZEROS
    )
    _, r = derive_vinegar(SMALL, ZERO_R_KEY, trace.digest, trace.salt, 0)
    assert not np.asarray(r).any()


@pytest.mark.full
def test_a_degenerate_key_shows_up_sums_of_products_that_start_from_zero(monkeypatch):
    """Without its mask, each domain's sum A r is zero if r is. Any other r hides it."""

    def passes(asm, columns):
        for c in asm.loop(columns):
            asm.compute(only=c, vector=Vector.ZERO, acc=0, reset=When.ALWAYS)
        yield lambda elements: elements
        yield lambda elements: Crossed(*elements)

    monkeypatch.setattr(masked, "passes", passes)
    broken = hw.Accelerator(SMALL, preset="compact", protection="masked", operations="sign")
    result = physical.leakage(broken, traces=100, secret_key=ZERO_R_KEY)
    assert result.leaks
    assert not result.unexplained


@pytest.mark.full
def test_the_test_finds_a_product_that_forgets_its_masks(monkeypatch):
    def unmasked(self, platform):
        m = Module()
        for d in range(2):
            own, crossed = (Signal(len(self.mask), name=f"{x}{d}") for x in ("own", "crossed"))
            m.d.sync += [
                own.eq(self.multiply(m, self.a[d], self.b[d])),
                crossed.eq(self.multiply(m, self.a[d], self.b[1 - d])),
                self.o[d].eq(own ^ crossed),
            ]
        return m

    monkeypatch.setattr(Product, "elaborate", unmasked)
    broken = hw.Accelerator(SMALL, aes="iterative", protection="masked")
    broken.check()
    assert physical.leakage(broken, traces=2_000).leaks


def test_an_element_s_signal_is_in_the_products_and_noise_dilutes_it():
    clean, noisy = (physical.snr(PLAIN, traces=1_000, noise=x) for x in (0, 30))
    at = clean.ratio.argmax()
    assert clean.phases[at] in ("P1", "P2")
    assert clean.peak > 0.3
    assert noisy.noise[at] == pytest.approx(clean.noise[at] + 30**2, rel=0.15)
    assert np.abs(clean.ratio[:100]).max() < 0.05  # before the vinegar exists
    assert clean.ratio[:100].max() < clean.chance_ratio < clean.peak


def test_a_ratio_from_noise_alone_stays_below_the_stated_chance():
    result = physical.snr(PLAIN, traces=64, noise=1e6)
    assert 0.3 < result.peak < result.chance_ratio
    assert f"up to {result.chance_ratio:.3g}" in result.tables()[0].caption


@pytest.mark.parametrize("samples", [1, 10**3, 10**6])
@pytest.mark.parametrize("traces", [32, 200, 4_000])
def test_the_chance_ratio_is_at_or_a_little_above_fisher_s_quantile(traces, samples):
    expected = 15 * (stats.f.isf(1e-5 / samples, 15, traces - 16) - 1) / traces
    found = chance_ratio(traces, 16, samples)
    assert expected < found
    assert traces < 200 or found < 1.1 * expected
