"""The ARM paper's Table 4, repeated on our firmware."""

from collections.abc import Iterable
from dataclasses import asdict

from mayo._support.formats import Document
from mayo._support.tables import Table
from mayo.analysis.papers import published
from mayo.armv7m import studies
from mayo.params import Params

_COLUMNS = {
    "sign_instructions": "sign instructions",
    "quoted_sign_cycles": "paper's cycles",
    "verify_instructions": "verify instructions",
    "quoted_verify_cycles": "paper's cycles",
}


def beside_the_paper(costs: Iterable[Document]) -> list[Document]:
    """Add the cycles of Table 4 to each of our costs, which is a ``studies.Cost`` as a dict."""
    rows = []
    for cost in costs:
        quoted = published.table("arm", "table4").row(set=cost["set"])
        cycles = {"quoted_sign_cycles": quoted["sign"], "quoted_verify_cycles": quoted["verify"]}
        rows.append({"set": cost["set"], **cost, **cycles})
    return rows


def table_4(samples: int) -> list[Document]:
    """Measure each set of Table 4, and return our cost beside the paper's cycles."""
    return beside_the_paper(asdict(row.cost) for row in studies.table_4(samples=samples))


def with_gains(rows: list[Document]) -> Table:
    """Lay out ``table_4``, with what each of the paper's two changes of parameters gains."""
    cells = []
    for row in rows:
        p = Params.named(row["set"])
        figures = [row[column] for column in _COLUMNS]
        cells.append([f"{p.name} ({p.n}, {p.m}, {p.o}, {p.k})", *figures])
    old, k14, new = rows
    for change, slow, fast in [("m = 64", old, k14), ("k = 10", k14, new), ("both", old, new)]:
        gains = [f"{slow[column] / fast[column]:.2f}x" for column in _COLUMNS]
        cells.append([f"gain from {change}", *gains])
    caption = "From expanded keys, pair by pair, with the square solver"
    return Table(caption, ["set (n, m, o, k)", *_COLUMNS.values()], cells)
