"""The t-test against SciPy, and on targets that leak and that do not."""

import numpy as np
import pytest
from amaranth import Module, Signal
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from small_targets import FIRMWARE, MASKED, PLAIN, SMALL, together

from mayo import hw, physical
from mayo._support import welch
from mayo.hw.lib.masking import Product

pytestmark = together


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
    assert not result.second_order.leaks


@pytest.mark.parametrize("operation", ["sign", "keygen"])
def test_the_masked_core_leaks_at_second_order_or_without_randomness_but_not_else(operation):
    result = physical.leakage(MASKED, traces=2_000, operation=operation)
    assert 2 < result.max_t < result.threshold
    assert result.second_order.leaks
    assert len(result.phases) == MASKED.predict(operation)  # nothing is left out
    assert physical.leakage(MASKED, traces=100, operation=operation, masks=False).leaks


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
    assert clean.phases[at] == "P1"
    assert clean.peak > 0.3
    assert noisy.noise[at] == pytest.approx(clean.noise[at] + 30**2, rel=0.15)
    assert np.abs(clean.ratio[:100]).max() < 0.05  # before the vinegar exists
