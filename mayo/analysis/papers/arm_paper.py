"""The ARM paper's Table 4, repeated on our firmware."""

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


def table_4(samples: int) -> list[Document]:
    """Return our cost for each set of Table 4, beside the paper's cycles."""
    printed = published.table("arm", "table4")
    rows = []
    for measured in studies.table_4(samples=samples):
        quoted = printed.row(set=measured.params.name)
        cycles = {"quoted_sign_cycles": quoted["sign"], "quoted_verify_cycles": quoted["verify"]}
        rows.append({"set": measured.params.name, **asdict(measured.cost), **cycles})
    return rows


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
    caption = f"From expanded keys, pair by pair, with the square solver; {studies.compiler()}"
    return Table(caption, ["set (n, m, o, k)", *_COLUMNS.values()], cells)
