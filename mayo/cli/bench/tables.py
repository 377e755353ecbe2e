"""The table of each kind of measurement."""

from typing import TYPE_CHECKING

from mayo._support.tables import Table

if TYPE_CHECKING:
    from mayo.bench import BatchTiming, GpuTiming, Leakage, Overhead, Timing

_VERDICTS = {  # by whether it is the control, and whether it leaks
    (False, False): "no leak found",
    (False, True): "LEAKS",
    (True, True): "leak found, as it should be",
    (True, False): "LEAK MISSED: take more samples",
}


def single(timings: list["Timing"], clock_ghz: float | None) -> Table:
    """Return the times of single operations, in cycles if a clock is given."""
    from mayo.bench.single import HEADINGS, YARDSTICK

    def time(microseconds: float) -> str:
        if clock_ghz is None:
            return f"{microseconds:,.1f}"
        return f"{round(microseconds * clock_ghz * 1000, -2):,.0f}"

    rows = []
    for timing in timings:
        ours = [timing.microseconds[operation] for operation in HEADINGS]
        rows.append([timing.set, *map(time, ours)])
        if hashing := timing.microseconds.get(YARDSTICK):
            after_keygen = ours[1:]
            rows.append(
                ["  hashlib, commitments alone", "", *(time(hashing) for _ in after_keygen)]
            )
            rows.append(["  ours / hashlib", "", *(f"{own / hashing:.2f}" for own in after_keygen)])
        if timing.liboqs_microseconds and timing.ratios:
            theirs = map(time, timing.liboqs_microseconds.values())
            ratios = (f"{ratio:.2f}" for ratio in timing.ratios.values())
            rows.append([f"  liboqs {timing.liboqs_version}, {timing.liboqs_set}", *theirs, "", ""])
            rows.append(["  ours / liboqs", *ratios, "", ""])
        lone = {"ours": timing.lone_microseconds, "liboqs": timing.liboqs_lone_microseconds}
        for side, times in lone.items():
            if times:
                rows.append([f"  {side}, a lone call", *map(time, times.values()), "", ""])
    unit = "microseconds" if clock_ghz is None else "cycles (time x the measured clock)"
    threads = "one thread" if timings[0].threads == 1 else f"{timings[0].threads} threads"
    note = (
        f"Median {unit} on {timings[0].backend}, {threads}, Python included. "
        "The last two columns use an expanded key."
    )
    return Table("", ["set", *HEADINGS.values()], rows, [note, *_liboqs_notes(timings)])


def _liboqs_notes(timings: list["Timing"]) -> list[str]:
    if not any(timing.ratios for timing in timings):
        return []
    from mayo.bench.race import PAUSE_SECONDS

    notes = [
        f"A lone call follows a pause of {1000 * PAUSE_SECONDS:g} ms; the others run in a loop.",
        "Cross-check with liboqs passed: each side accepts the other's signatures.",
    ]
    if any(timing.liboqs_set not in (None, timing.set) for timing in timings):
        notes.append("That check is on liboqs's set, which is of another revision than ours.")
    if missing := [timing.set for timing in timings if timing.ratios is None]:
        notes.append(f"This liboqs does not implement {', '.join(missing)}.")
    return notes


def batches(timings: list["BatchTiming"]) -> Table:
    """Return the rates of the batch methods, on one thread and on several."""
    header = ["set", "method", "1 thread", f"{timings[0].threads} threads", "speed-up", "extra KiB"]
    rows = [
        [
            timing.set,
            timing.operation,
            round(timing.rate_on_one_thread),
            round(timing.rate),
            f"{timing.speedup:.2f}",
            timing.extra_bytes // 1024,
        ]
        for timing in timings
    ]
    note = f"Items a second in batches of {timings[0].items:,}, and peak memory beyond the result."
    return Table("", header, rows, [note], left=2)


def overheads(results: list["Overhead"]) -> Table:
    """Return the host's time for an item, by back end and form of batch."""
    header = ["set", "back end", "form", *results[0].microseconds, "rounds/s at most"]
    rows = [
        [
            overhead.set,
            overhead.backend,
            overhead.form,
            *(f"{time:.2f}" for time in overhead.microseconds.values()),
            round(overhead.most_rounds),
        ]
        for overhead in results
    ]
    note = (
        f"Median microseconds an item in batches of {results[0].items:,}, on one thread, with the "
        "kernels and a GPU's driver left out. This is the host's limit, and no speed of MAYO."
    )
    return Table("", header, rows, [note], left=3)


def leakage(tests: list["Leakage"]) -> Table:
    """Return the verdict of each timing test."""
    rows = [
        [test.set, test.target, _VERDICTS[test.control, test.leaks], test.samples, f"{test.t:.1f}"]
        for test in tests
    ]
    note = (
        "|t| above 4.5 counts as a leak. Finding none is evidence, not proof: it covers run "
        "time only, on this CPU, down to the noise of this many samples."
    )
    return Table("", ["set", "target", "verdict", "samples", "Welch's t"], rows, [note], left=3)


def gpu(by_set: list[list["GpuTiming"]]) -> Table:
    """Return the GPU paper's Table 2, from each set's timings on the CPU, baseline and blocks."""
    header = ["set", "back end", "rounds/s", "gain", "batch", "batch ms", "alone ms"]
    header += ["device bytes", "shared bytes"]
    rows = [
        [
            timing.set,
            timing.backend,
            f"{timing.rate:,.1f}",
            f"{timing.gain_over_cpu:,.2f}",
            timing.items,
            f"{timing.batch_milliseconds:,.2f}",
            f"{timing.single_milliseconds:,.2f}",
            timing.device_bytes or "",
            timing.shared_bytes or "",
        ]
        for timings in by_set
        for timing in timings
    ]
    notes = [
        f"{block.set}: cuda has {block.rate / baseline.rate:,.2f} times the baseline's rate."
        for _, baseline, block in by_set
    ]
    notes.append(
        "A round is key generation, signing and verification, with Python and transfers "
        "included. The gain is over numba on one core. Latency is given for a whole batch, as in "
        "the paper, and for a round alone. Memory is for one operation."
    )
    return Table(by_set[0][-1].device, header, rows, notes, left=2)
