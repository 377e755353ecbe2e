"""docs/meds-hardware.md."""

from collections.abc import Iterator

from mayo import hw, meds
from mayo.analysis.papers import meds_paper, published
from mayo.analysis.papers.meds_paper import RESOURCES, Study
from mayo.analysis.papers.published import Row
from mayo.analysis.papers.stored import Result
from mayo.analysis.papers.stored.commands import MEDS_PAPER_SET
from mayo.analysis.papers.stored.table import MEDS_ROUTE
from mayo.hw.meds.config import OPERATIONS, PRESETS, official_sets

from .markdown import number, paragraph, span, table
from .sources import provenance, stored

_BLOCK_TITLES = {"matmul": "matrix product"}
_SHOWN_SETS = ("meds13220", "meds41711", "meds167717")  # one of each level


def shares(study: Study, preset: str | None = None) -> list[float]:
    """Return our cycles over the paper's, for every operation and set."""
    rows = [row for row in study.rows if preset in (None, row["preset"])]
    return [row[name] / row[f"paper {name}"] for row in rows for name in OPERATIONS]


def cycles() -> Iterator[str]:
    unified, specific = meds_paper.cycles(unified=True), meds_paper.cycles(unified=False)
    rows = []
    for builds in zip(unified.rows, specific.rows, strict=True):
        cells = [
            f"{row[name] / 1000:,.0f} ({row[name] / row[f'paper {name}']:.2f})"
            for row in builds
            for name in OPERATIONS
        ]
        rows.append((builds[0]["preset"], f"`{builds[0]['set']}`", *cells))
    columns = "Preset", "Set", "Unified: sign", "Verify", "Specific: sign", "Verify"
    yield table(columns, rows, left=(0, 1))


def rebalanced() -> Iterator[str]:
    studies = [meds_paper.cycles(unified=unified, rebalance=True) for unified in (True, False)]
    rows = [(name, *(span(shares(study, name), ".2f") for study in studies)) for name in PRESETS]
    yield table(("The DSPs of", "Unified, share of Table 9", "Specific"), rows)


def simulated() -> Iterator[str]:
    result = stored("hw meds cycles --simulate")
    errors = [
        abs(run[name] / formula[name] - 1)
        for run, formula in zip(result.data["rows"], meds_paper.cycles().rows, strict=True)
        for name in OPERATIONS
    ]
    yield paragraph(
        f"In the [stored](papers.md#stored-results) run with `--simulate`, the largest difference "
        f"from the {len(errors)} unified figures above is {max(errors):.2%}."
    )


def _core_area(p: meds.Params, preset: str, *, unified: bool) -> tuple[Result, Row]:
    source = meds_paper.area_source(p, preset, unified=unified)
    result = stored(source.command)
    return result, source.area(result.data)


def area() -> Iterator[str]:
    builds = {"unified": official_sets()}
    builds |= {f"`{name}`": [meds.Params.named(name)] for name in _SHOWN_SETS}
    rows, results = [], []
    for preset in PRESETS:
        for build, sets in builds.items():
            result, ours = _core_area(sets[0], preset, unified=len(sets) > 1)
            theirs = meds_paper.table_9_row(hw.MedsAccelerator(sets, preset=preset), sets[0])
            cells = [f"{number(ours[name])} ({number(theirs[name])})" for name in RESOURCES]
            rows.append((preset, build, *cells, f"{ours['logic delay (ns)']:.2f} ns"))
            results.append(result)
    yield table(("Preset", "Build", *RESOURCES, "Logic delay"), rows, left=(0, 1))
    clocks = span((row["MHz"] for row in published.table("meds", "table9").rows), "d")
    yield paragraph(f"The paper's run at {clocks} MHz on Artix-7.")
    yield provenance(results, "Ours")


def routed() -> Iterator[str]:
    route = stored(MEDS_ROUTE.command)
    data = route.data
    used = [data["usage"][name][0] for name in ("LUT4", "block RAMs", "multipliers")]
    times = [f"{data['operations'][name]['microseconds'] / 1000:.1f}" for name in OPERATIONS]
    row = f"balanced, `{data['set']}`", data["device"], *used, f"{data['fmax_mhz']:.1f}", *times
    columns = "Core", "Device", "LUTs", "Block RAMs", "Multipliers", "MHz", "Sign, ms", "Verify, ms"
    yield table(columns, [row], left=(0, 1))
    yield provenance([route])


def speed() -> Iterator[str]:
    rows = []
    for row in meds_paper.speed_against_resources(meds.Params.named(MEDS_PAPER_SET)).rows:
        widths = ", ".join(str(row[name]) for name in ("s1", "s2", "s3", "s4", "s_mat"))
        rows.append((row["budget"], row["DSP"], widths, row["slowest"], row["sign"], row["verify"]))
    columns = "Budget", "DSP", "S1, S2, S3, S4, S_mat", "Slowest stage", "Signing", "Verification"
    yield table(columns, rows, left=(2, 3))


def sharing() -> Iterator[str]:
    result = stored(f"hw meds sharing --set {MEDS_PAPER_SET}")
    signer, verifier, both, _ = result.data["rows"]
    rows = [
        (name, *(f"{number(row[key])} ({row[key] / both[key]:.0%})" for key in RESOURCES))
        for name, row in {"signs only": signer, "verifies only": verifier}.items()
    ]
    yield table(("Core", *RESOURCES), rows)
    yield provenance([result])


def joint() -> Iterator[str]:
    blocks, cores = stored("hw meds blocks"), stored("hw meds joint")
    by_block: dict[str, list[Row]] = {}
    for row in blocks.data["rows"]:
        by_block.setdefault(row["block"], []).append(row)
    rows = []
    for block, (*specific, joint_build) in by_block.items():
        cells = [
            f"{number(max(row[key] or 0 for row in specific))}, {number(joint_build[key])}"
            for key in ("LUT", "paper LUT")
        ]
        rows.append((_BLOCK_TITLES.get(block, block), *cells))
    yield table(("", "Ours, by Yosys", "The paper's, by Vivado"), rows)
    level_5, unified = cores.data["rows"]
    ours, theirs = (unified[key] / level_5[key] - 1 for key in ("LUT", "paper LUT"))
    yield paragraph(
        f"The [unified balanced core](#area-and-timing) has {ours:.0%} more LUTs than level 5's "
        f"alone, and the paper's has {theirs:.0%} more."
    )
    yield provenance([blocks, cores], "Ours")
