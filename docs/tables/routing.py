"""The routed cores, in docs/hardware.md, docs/routing.md and the picture of the family."""

from collections.abc import Iterator
from pathlib import Path

from mayo.analysis.papers import published
from mayo.analysis.papers.published import Row
from mayo.analysis.papers.stored import Result
from mayo.analysis.papers.stored.commands import PAPER_SET
from mayo.analysis.papers.stored.table import FAMILY_ROUTES, MEDS_ROUTE
from mayo.hw.mayo.config import OPERATIONS

from .markdown import OPERATION_TITLES, paragraph, table
from .sources import provenance, stored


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
    signing = ours["wide"].data["operations"]["sign"]["microseconds"]
    gain = 1000 * the_paper_s("pipelined")["sign"] / signing
    yield paragraph(
        f"At its routed clock, the wide core for `{PAPER_SET}` signs {gain:.1f} times as fast as "
        "the paper's pipelined design."
    )


def critical_paths() -> Iterator[str]:
    results, rows = routes() | {"balanced": stored(MEDS_ROUTE.command)}, []
    for name, route in results.items():
        data = route.data
        blocks = dict.fromkeys(step["block"] for step in data["critical_path"])
        delays = f"{data['logic_ns']:.1f}", f"{data['wires_ns']:.1f}"
        rows.append((f"{name}, `{data['set']}`", *delays, ", ".join(blocks)))
    yield table(("Core", "Logic, ns", "Wires, ns", "Through"), rows, left=(0, 3))
    yield provenance(results.values())


def draw_family(path: Path) -> None:
    """Draw the picture of time against area, which shows the figures of that table."""
    from mayo.analysis.plots import family

    figure = family.time_against_area({name: route.data for name, route in routes().items()})
    figure.savefig(path, dpi=110, metadata={"Software": None})
