"""docs/asic.md."""

from collections.abc import Iterator

from mayo._support.formats import Document
from mayo.analysis.papers.stored.table import CHIPS
from mayo.hw.mayo.config import OPERATIONS

from .markdown import OPERATION_TITLES, table
from .sources import provenance, stored


def _figures(chip: Document) -> dict[str, object]:
    energy = chip["energy"]
    figures = {
        "Logic, in gate equivalents": chip["gate_equivalents"],
        "Area with the SRAMs, mm²": f"{chip['area_um2'] / 1e6:.1f}",
        "SRAM's share of it": f"{chip['sram_um2'] / chip['area_um2']:.0%}",
        "Period, ns": f"{chip['period_ns']:.2f}",
        "Signing, µs": round(energy["cycles"]["sign"] * chip["period_ns"] / 1000),
    }
    for operation, title in zip(OPERATIONS, OPERATION_TITLES, strict=True):
        nanojoules = sum(energy["nanojoules"][operation].values())
        figures[f"{title}, µJ, modelled"] = round(nanojoules / 1000)
    return figures


def level_1() -> Iterator[str]:
    results = [stored(job.command) for job in CHIPS.values()]
    columns = [_figures(result.data) for result in results]
    rows = [(name, *(column[name] for column in columns)) for name in columns[0]]
    yield table(("", *map(str.capitalize, CHIPS)), rows)
    yield provenance(results)
