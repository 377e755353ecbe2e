"""What the measurements report. Nothing here asserts a speed."""

import ctypes.util
import json
import os
from dataclasses import asdict

import numpy as np
import pytest
from commandline import run_mayo

import mayo
from mayo import bench
from mayo._support.welch import welch_t
from mayo.backends.cpu.workspace import streams_P1
from mayo.bench import leaks, race
from mayo.primitives.cpu import PATH

SMALL = "custom-24-16-4-5-r2"
OPERATIONS = ["keygen", "sign", "verify", "sign_expanded", "verify_expanded"]


def test_entrants_take_turns_and_get_their_own_medians(monkeypatch):
    now, calls = [0], []

    def entrant(name, nanoseconds):
        def call(i):
            calls.append(name)
            now[0] += nanoseconds if i else 10**6  # an outlier, which a median ignores

        return call

    monkeypatch.setattr(race.time, "perf_counter_ns", lambda: now[0])
    heats = [{"a": entrant("a", 3000), "b": entrant("b", 5000)}, {"c": entrant("c", 500)}]
    assert race.median_microseconds(heats, 1e-9, burst=3) == {"a": 3, "b": 5, "c": 0.5}
    assert "".join(calls) == "abc" + "abababccc" * 3


class SleepyCpu:
    """A clock, and a call that takes 10 us, but 30 until it has run for 1 ms since a pause."""

    def __init__(self, monkeypatch):
        self.now = self.woke = 0
        monkeypatch.setattr(race.time, "perf_counter_ns", lambda: self.now)
        monkeypatch.setattr(race.time, "monotonic", lambda: self.now / 1e9)
        monkeypatch.setattr(race.time, "sleep", self.pause)

    def pause(self, seconds):
        self.now = self.woke = self.now + round(seconds * 1e9)

    def call(self, i):
        self.now += 30_000 if self.now - self.woke < 1_000_000 else 10_000


def test_a_burst_after_its_warm_up_is_not_slowed_by_the_peers_long_calls(monkeypatch):
    cpu = SleepyCpu(monkeypatch)
    heats = [{"ours": cpu.call}, {"theirs": lambda i: cpu.pause(0.0007)}]
    assert race.median_microseconds(heats, 0.1)["ours"] == 30
    warmed = race.median_microseconds(heats, 0.1, warm_up=race.WARM_UP_SECONDS)
    assert warmed == {"ours": 10, "theirs": 700}


def test_a_lone_call_follows_a_pause_that_is_not_counted(monkeypatch):
    assert race.lone_microseconds({"ours": SleepyCpu(monkeypatch).call}, 1, 16) == {"ours": 30}


@pytest.mark.parametrize("backend", ["numba", "reference"])
def test_timings_are_plain_values(backend):
    (timing,) = bench.timings(mayo.Params.named(SMALL), backend=backend, seconds=0.01)
    assert json.loads(json.dumps(asdict(timing))) == asdict(timing)
    assert (timing.set, timing.backend, timing.ratios) == (SMALL, backend, None)
    assert list(timing.microseconds) == OPERATIONS
    assert min(timing.microseconds.values()) > 0


def test_bench_prints_the_table_with_the_cpu_and_the_path():
    machine = bench.machine()
    text = run_mayo("bench", "--set", SMALL, "mayo1-r3", "--seconds", 0.01).out
    for words in machine.cpu, machine.path, "ExpandSK + Sign", "ExpandPK + Verify", SMALL, "r3":
        assert words in text
    assert "cycles" in run_mayo("bench", "--set", SMALL, "--seconds", 0.01, "--cycles").out
    result = run_mayo("bench", "--seconds", 0.01, "--json").json
    assert (result["format"], result["version"]) == ("mayo-bench", 1)
    assert [x["set"] for x in result["timings"]] == [f"mayo{level}-r3" for level in "1235"]


def test_bench_times_every_batch_method():
    arguments = "bench", "--set", SMALL, "--batch", 50, "--threads", 3, "--seconds", 0.01
    batches = run_mayo(*arguments, "--json").json["batches"]
    assert len({x["operation"] for x in batches}) == 5
    for x in batches:
        assert x["speedup"] == pytest.approx(x["rate"] / x["rate_on_one_thread"])
    assert "3 threads" in run_mayo(*arguments).out


@pytest.mark.parametrize("name", ["mayo1-r1", "mayo2-r3"])
def test_a_profile_has_the_stages_that_each_operation_runs(name):
    keygen, sign, verify = bench.profile(mayo.Params.named(name), seconds=0.01)
    assert ["solver" in x.stages for x in (keygen, sign, verify)] == [False, True, False]
    assert ["wiping" in x.stages for x in (keygen, sign, verify)] == [True, True, False]
    # A streamed P1 is one stage. It takes the place of signing's two, and is split from P2's.
    counts = (2, 3, 3) if streams_P1(mayo.Params.named(name)) else (2, 4, 2)
    for x, products in zip((keygen, sign, verify), counts, strict=True):
        assert {"AES expansion", "hashing"} <= set(x.stages)
        assert sum(stage.startswith("product") for stage in x.stages) == products
        assert min(*x.stages.values(), x.aes_floor) > 0


def test_the_floors_count_the_products_of_a_hand_worked_set():
    from mayo.backends.cpu import stages
    from mayo.bench import floors

    # n = 24, m = 16, o = 4, k = 5: P1 has 210 entries and P 300. Elimination has 16 rows and
    # 20 unknowns: 15 * 20 + 14 * 19 + ... + 1 * 6 = 1,840.
    counts = floors.element_products(mayo.Params.named(SMALL))
    assert counts["keygen"] == {stages.OT_P1: 210 * 16 * 4, stages.OT_B: 80 * 16 * 4}
    assert counts["verify"] == {stages.ST_P: 300 * 16 * 5, stages.ST_P_S: 120 * 16 * 5}
    assert counts["sign"][stages.SOLVER] == 1840


@pytest.mark.skipif(not PATH.aes.endswith(("aes", "ni")), reason="no AES instructions of x86")
def test_a_profile_states_each_stage_over_its_floor():
    keygen, sign, _ = bench.profile(mayo.Params.named("mayo1-r2"), seconds=0.01)
    blocks = PATH.vector_bytes // 16 if PATH.aes == "vaes" else 1
    # The specification's P1 and P2 have 120,159 and 24,336 bytes: 7,510 and 1,521 blocks, of 8
    # rounds. P1's 3,081 entries of 78 elements each meet 8 scalars.
    assert keygen.instructions["AES expansion"] == pytest.approx(1521 * 8 / blocks, abs=8)
    products = 3081 * 78 * 8 / (PATH.vector_bytes * (4 if PATH.gfni else 2))
    one_pass = keygen.instructions["product with P1, and its AES"]
    assert one_pass == pytest.approx(7510 * 8 / blocks + products, abs=9)
    assert set(sign.floors) == set(sign.instructions) < set(sign.stages)
    assert "over the floor" in run_mayo("profile", "--seconds", 0.01).out


def test_the_overhead_is_timed_with_no_kernel_and_no_gpu(monkeypatch):
    from mayo.backends.cpu import entries

    for entry in entries.generate_keys, entries.sign, entries.verify:
        monkeypatch.setattr(entry, "call", None)
    arguments = "bench", "--set", SMALL, "--overhead", 5000, "--seconds", 0.01
    rows = run_mayo(*arguments, "--json").json["overheads"]
    assert [(x["backend"], x["form"]) for x in rows] == [
        (backend, form) for backend in ("numba", "cuda") for form in ("arrays", "objects")
    ]
    assert all(list(x["microseconds"]) == OPERATIONS[:3] for x in rows)
    assert "no speed of MAYO" in run_mayo(*arguments).out


def test_profile_quotes_the_gpu_paper_for_its_own_set_only():
    text = run_mayo("profile", "--seconds", 0.01).out
    assert "floor: AES alone" in text
    assert "61.4%" in text.partition("Quoted")[2]
    assert "Quoted" not in run_mayo("profile", "--set", SMALL, "--seconds", 0.01).out
    profiles = run_mayo("profile", "--seconds", 0.01, "--json").json["profiles"]
    assert [x["operation"] for x in profiles] == OPERATIONS[:3]


def test_welchs_t_is_the_textbooks():
    # Means 2 and 6, variances 1 and 10: t = -4 / sqrt(1/3 + 10/5).
    a, b = np.array([1, 2, 3]), np.array([2, 4, 6, 8, 10])
    assert welch_t(a, b) == pytest.approx(-2.6186, abs=1e-4)


def test_samples_of_one_kind_alone_are_no_evidence():
    with pytest.raises(mayo.InvalidValue, match="take more samples"):
        leaks.largest_t(np.arange(100.0), np.arange(100) == 7)


def test_kinds_that_do_not_overlap_are_a_leak_though_a_cut_holds_only_one():
    assert leaks.largest_t(np.arange(100.0), np.arange(100) >= 60) > leaks.THRESHOLD


@pytest.mark.parametrize(("shift", "found"), [(0, False), (0.1, True)])
def test_a_small_shift_is_found_under_a_long_tail(shift, found):
    rng = np.random.default_rng(0)
    fixed = rng.random(50_000) < 0.5
    times = rng.normal(size=len(fixed)) + shift * fixed + 1e4 * (rng.random(len(fixed)) < 0.02)
    assert (abs(leaks.largest_t(times, fixed)) > leaks.THRESHOLD) == found


@pytest.mark.parametrize(
    ("ts", "status", "words"),
    [((1, -2, 0, 30), 0, "as it should be"), ((1, -9, 0, 30), 1, "LEAKS"), ((0,) * 4, 1, "MISSED")],
)
def test_the_leakage_test_fails_on_a_leak_and_on_a_missed_control(monkeypatch, ts, status, words):
    values = iter(ts)
    monkeypatch.setattr(leaks, "largest_t", lambda times, fixed: next(values))
    outcome = run_mayo("bench", "--leakage", 200, "--set", SMALL)
    assert outcome.status == status
    assert words in outcome.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--liboqs", "no-such-library.so"], "cannot load liboqs"),
        (["--liboqs", __file__], "cannot load liboqs"),
        (["--seconds", "nan"], "positive"),
        (["--batch", 0], "at least 1"),
        (["--seconds", 1e9], "up to 600 (the limit)"),
        (["--batch", 999999999], "at most 1,104,672 (the limit)"),  # 2 GiB / (24 + 1456 + 464)
        (["--batch", 999999999, "--set", SMALL], "at most 2,000,000 (the limit)"),
        (["--leakage", 999999999], "at most 100,000,000 (the limit)"),
        (["--leakage", 5], "at least 100"),
        (["--any-revision"], "goes with --liboqs"),
        (["--overhead", 0], "at least 1"),
        (["--overhead", "--set", "meds13220"], "for MAYO only"),
        (["--threads", 2], "goes with --batch"),
        (["--leakage", "--on", "reference"], "numba back end"),
        (["--set", "mayo1"], "mayo1-r2"),
    ],
)
def test_bad_options_exit_with_2_and_the_cause(arguments, words):
    outcome = run_mayo("bench", *arguments)
    assert outcome.status == 2
    assert words in outcome.err


@pytest.mark.skipif(not ctypes.util.find_library("m"), reason="no C library to mistake for liboqs")
def test_another_library_is_not_taken_for_liboqs():
    assert "not liboqs" in run_mayo("bench", "--liboqs", ctypes.util.find_library("m")).err


needs_liboqs = pytest.mark.skipif(
    "MAYO_LIBOQS" not in os.environ, reason="set MAYO_LIBOQS to a liboqs with round 2 of MAYO"
)


@needs_liboqs
def test_liboqs_is_compared_on_its_own_revision_only():
    sets = [mayo.Params.named(name) for name in ("mayo3-r2", "mayo3-r3", "mayo1-r1", SMALL)]
    same, *others = bench.timings(sets, liboqs=os.environ["MAYO_LIBOQS"], seconds=0.01)
    assert same.ratios["sign"] == same.microseconds["sign"] / same.liboqs_microseconds["sign"]
    assert [x.ratios for x in others] == [None] * 3
    with pytest.raises(mayo.InvalidValue, match="implements none"):
        bench.timings(sets[1:], liboqs=os.environ["MAYO_LIBOQS"])


@needs_liboqs
def test_the_revision_of_liboqs_is_found_and_another_can_be_set_against_it():
    arguments = "bench", "--liboqs", os.environ["MAYO_LIBOQS"], "--seconds", 0.01, "--json"
    found = [(x["set"], x["liboqs_set"]) for x in run_mayo(*arguments).json["timings"]]
    assert found == [(f"mayo{level}-r2",) * 2 for level in "1235"]
    assert "It has mayo1-r2, mayo2-r2" in run_mayo(*arguments, "--set", "mayo1-r3").err
    (timing,) = run_mayo(*arguments, "--set", "mayo1-r3", "--any-revision").json["timings"]
    assert (timing["liboqs_set"], list(timing["ratios"])) == ("mayo1-r2", OPERATIONS[:3])


@needs_liboqs
def test_the_cross_check_fails_if_our_signatures_are_wrong(monkeypatch):
    monkeypatch.setattr(mayo.PrivateKey, "sign", lambda key, _: bytes(key.params.signature_bytes))
    outcome = run_mayo("bench", "--liboqs", os.environ["MAYO_LIBOQS"])
    assert outcome.status == 1
    assert "do not pass each other's checks" in outcome.err
