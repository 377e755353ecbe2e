"""The routed cores, in docs/hardware.md, docs/routing.md and the picture of the family."""

from collections.abc import Iterator
from pathlib import Path

from mayo import hw
from mayo.analysis.papers import designs, published
from mayo.analysis.papers.published import Row
from mayo.analysis.papers.stored import Result
from mayo.analysis.papers.stored.commands import PAPER_SET
from mayo.analysis.papers.stored.table import FAMILY_ROUTES, FAMILY_SET, MEDS_ROUTE
from mayo.hw.mayo import restarts
from mayo.hw.mayo.config import OPERATIONS

from .hardware import members
from .markdown import OPERATION_TITLES, paragraph, table
from .sources import provenance, stored

ROUND_3_CORE, PAPER_SET_CORE = "fast, level 1 of round 3", "fast, the paper's set"


def routes() -> dict[str, Result]:
    """Return the MAYO cores' routes, by the core's name."""
    return {name: stored(job.command) for name, job in FAMILY_ROUTES.items()}


def microseconds(route: Result) -> list[int | None]:
    """Return each operation's time, or None where the core lacks it."""
    times = route.data["operations"]
    return [round(times[name]["microseconds"]) if name in times else None for name in OPERATIONS]


def quoted_microseconds(row: Row) -> list[int | None]:
    return [round(1000 * row[name]) if name in row else None for name in OPERATIONS]


def the_paper_s(aes: str) -> Row:
    return published.table("hardware", "table5_fpga").row(set=PAPER_SET, aes=aes, device="Artix-7")


def _quoted_designs() -> Iterator[tuple[str, Row]]:
    for aes in ("pipelined", "iterative"):
        yield f"the paper, {aes} AES, `{PAPER_SET}`", the_paper_s(aes)
    yield "HaMAYO, older parameters", published.table("hardware", "table5_hamayo").row()
    uov = published.table("hardware", "table5_uov").row(aes="pipelined")
    yield "UOV at level 1, pipelined AES", uov | {"device": "Artix-7"}


def time_against_area() -> Iterator[str]:
    ours, rows = routes(), []
    for name, route in ours.items():
        data = route.data
        used = data["luts"], data["usage"]["block RAMs"][0], f"{data['fmax_mhz']:.1f}"
        rows.append((f"{name}, `{data['set']}`", data["device"], *used, *microseconds(route)))
    for name, row in _quoted_designs():
        used = row["LUT"], row["BRAM36"], row["MHz"]
        rows.append((f"{name}, quoted", row["device"], *used, *quoted_microseconds(row)))
    columns = "Core", "Device", "LUTs", "Block RAMs", "MHz", *OPERATION_TITLES
    yield table(columns, rows, left=(0, 1))
    yield provenance(ours.values(), "Ours")
    yield from _mean_signing(ours)
    yield from _area_time(ours)


def mean_signing_microseconds(route: Result) -> int | None:
    """Return the mean time of signing, if the core signs and its restarts are common."""
    core = designs.core_of(route.data)
    if "sign" not in core.operations or core.params.restart_probability < restarts.COMMON:
        return None
    return round(hw.mean_signing_cycles(core) / route.data["fmax_mhz"])


def _mean_signing(ours: dict[str, Result]) -> Iterator[str]:
    means = [
        f"{mean:,} µs ({name})"
        for name, route in ours.items()
        if (mean := mean_signing_microseconds(route))
    ]
    yield paragraph(
        f"Those times have no restart. With its restarts, `{FAMILY_SET}` signs on average in "
        f"{' and '.join(means)}. For `{PAPER_SET}` they are too rare to count."
    )


def _area_time(ours: dict[str, Result]) -> Iterator[str]:
    routed = {name: designs.routed(name, route.data) for name, route in ours.items()}
    pipelined, iterative = designs.the_paper_s()
    yield paragraph(
        "The paper's measure of area is LUTs + 100 DSPs + 300 BRAM36s, and it multiplies that by "
        "the milliseconds. Lower is better. We count each of our four-input LUTs as one LUT, and "
        "two of our block RAMs as one BRAM36. The fabrics differ, so this compares designs only "
        "roughly."
    )
    rows = []
    for design in (*routed.values(), pipelined, iterative, *designs.related_work()):
        title = f"{design.name}, `{design.set}`" if design.set else design.name
        if design.name not in routed:
            title += ", quoted"
        products = [product and round(product) for product in map(design.area_time, OPERATIONS)]
        rows.append((title, round(design.area), *products))
    yield table(("Core", "Area", *(f"x ms, {title.lower()}" for title in OPERATION_TITLES)), rows)

    fast = routed[PAPER_SET_CORE]
    times = [fast.microseconds[name] / pipelined.microseconds[name] for name in OPERATIONS]
    products = [ratio * fast.area / pipelined.area for ratio in times]
    yield paragraph(
        f"For `{PAPER_SET}`, the fast core takes {_listed(times)} of the times of the paper's "
        f"pipelined design, and {_listed(products)} of its products. The paper's times are as its "
        "Table 5 prints them, where that of verification is "
        "[too short for its cycles](papers.md#the-hardware-paper)."
    )


def _listed(ratios: list[float]) -> str:
    return "{:.2f}, {:.2f} and {:.2f}".format(*ratios)


def critical_paths() -> Iterator[str]:
    results, rows = routes() | {"balanced": stored(MEDS_ROUTE.command)}, []
    for name, route in results.items():
        data = route.data
        blocks = dict.fromkeys(step["block"] for step in data["critical_path"])
        delays = f"{data['logic_ns']:.1f}", f"{data['wires_ns']:.1f}"
        rows.append((f"{name}, `{data['set']}`", *delays, ", ".join(blocks)))
    yield table(("Core", "Logic, ns", "Wires, ns", "Through"), rows, left=(0, 3))
    yield provenance(results.values())


def draw_family(folder: Path) -> None:
    """Draw the pictures of time against area: the whole family, and the routed cores alone."""
    from mayo.analysis.plots import family

    routed = {name: route.data for name, route in routes().items()}
    synthesised = {name: synthesis.data for name, synthesis in members().items()}
    for name, syntheses in {"family.png": synthesised, "routed.png": None}.items():
        figure = family.time_against_area(routed, syntheses)
        figure.savefig(folder / name, dpi=110, metadata={"Software": None})
