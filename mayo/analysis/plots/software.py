"""The speed of the kernels on this machine."""

from collections.abc import Sequence

from mayo import bench
from mayo._support.tables import Table
from mayo.analysis.plots.style import Figure, figure, grouped_bars, legend_below
from mayo.bench.single import HEADINGS
from mayo.errors import BackendUnavailable
from mayo.params import Params

__all__ = ["batches", "gpu", "profile", "timings"]


def timings(results: Sequence[bench.Timing]) -> Table:
    """Lay out ``bench.timings`` as MAYO's "params and times" page does."""
    machine, rows = bench.machine(), []
    for result in results:
        rows.append([result.set, *(f"{result.microseconds[name]:,.1f}" for name in HEADINGS)])
        if ratios := result.ratios:
            cells = (f"{ratios[name]:.2f}" if name in ratios else "" for name in HEADINGS)
            rows.append([f"over liboqs {result.liboqs_version}", *cells])
    note = f"{machine.cpu} at {machine.clock_ghz} GHz, path {machine.path}, load {machine.load}."
    return Table("Median microseconds, measured", ["set", *HEADINGS.values()], rows, [note])


def profile(results: Sequence[bench.Profile]) -> Figure:
    """Draw each operation's time by stage, from ``bench.profile``."""
    stages = sorted({name for result in results for name in result.stages}, key=str.casefold)
    canvas, axes = figure(len(results), title=results[0].set, sharey=True, sharex=True)
    for ax, result in zip(axes, results, strict=True):
        series = {"measured": [result.stages.get(name, 0) for name in stages]}
        unit = f"microseconds, of {result.microseconds:.1f} for {result.operation}"
        grouped_bars(ax, stages, series, unit=unit, number=".1f")
        label = "the keystream alone, measured"
        ax.axvline(result.aes_floor, color="black", linestyle=":", label=label)
    return legend_below(canvas)


def batches(results: Sequence[bench.BatchTiming]) -> Figure:
    """Draw the items a second on one thread and on all, from ``bench.batch_timings``."""
    first = results[0]
    canvas, (ax,) = figure(title=f"{first.set}, batches of {first.items:,}", width=7.5, height=3.4)
    series = {
        "one thread": [result.rate_on_one_thread for result in results],
        f"{first.threads} threads": [result.rate for result in results],
    }
    operations = [result.operation for result in results]
    grouped_bars(ax, operations, series, unit="items a second, measured")
    return legend_below(canvas)


def gpu(p: Params) -> Table:
    """Measure the GPU paper's Table 2 on this machine's GPU, or say what is missing for that."""
    columns = "back end", "device", "rounds a second", "gain over a core"
    caption = f"Key generation, signing and verification of {p.name}, measured"
    try:
        results = bench.gpu_timings(p)
    except BackendUnavailable as error:
        return Table(caption, columns, [], [f"Nothing was measured: {error}."])
    rows = [
        (result.backend, result.device, round(result.rate), f"{result.gain_over_cpu:.1f}")
        for result in results
    ]
    return Table(caption, columns, rows)
