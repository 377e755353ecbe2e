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
    """The table of MAYO's "params and times" page."""
    machine, rows = bench.machine(), []
    for x in results:
        rows.append([x.set, *(f"{x.microseconds[name]:,.1f}" for name in HEADINGS)])
        if x.ratios:
            ratios = (f"{x.ratios[name]:.2f}" if name in x.ratios else "" for name in HEADINGS)
            rows.append([f"over liboqs {x.liboqs_version}", *ratios])
    note = f"{machine.cpu} at {machine.clock_ghz} GHz, path {machine.path}, load {machine.load}."
    return Table("Median microseconds, measured", ["set", *HEADINGS.values()], rows, [note])


def profile(results: Sequence[bench.Profile]) -> Figure:
    """``bench.profile``: each operation's time by stage."""
    stages = sorted({name for x in results for name in x.stages}, key=str.casefold)
    canvas, axes = figure(len(results), title=results[0].set, sharey=True, sharex=True)
    for ax, x in zip(axes, results, strict=True):
        series = {"measured": [x.stages.get(name, 0) for name in stages]}
        unit = f"microseconds, of {x.microseconds:.1f} for {x.operation}"
        grouped_bars(ax, stages, series, unit=unit, number=".1f")
        ax.axvline(x.aes_floor, color="black", linestyle=":", label="the keystream alone, measured")
    return legend_below(canvas)


def batches(results: Sequence[bench.BatchTiming]) -> Figure:
    """``bench.batch_timings``: items a second, on one thread and on all."""
    first = results[0]
    canvas, (ax,) = figure(title=f"{first.set}, batches of {first.items:,}", width=7.5, height=3.4)
    series = {
        "one thread": [x.rate_on_one_thread for x in results],
        f"{first.threads} threads": [x.rate for x in results],
    }
    grouped_bars(ax, [x.operation for x in results], series, unit="items a second, measured")
    return legend_below(canvas)


def gpu(p: Params) -> Table:
    """The GPU paper's Table 2 on this machine's GPU, or what is missing for that."""
    columns = "back end", "device", "rounds a second", "gain over a core"
    caption = f"Key generation, signing and verification of {p.name}, measured"
    try:
        results = bench.gpu_timings(p)
    except BackendUnavailable as error:
        return Table(caption, columns, [], [f"Nothing was measured: {error}."])
    rows = [(x.backend, x.device, round(x.rate), f"{x.gain_over_cpu:.1f}") for x in results]
    return Table(caption, columns, rows)
