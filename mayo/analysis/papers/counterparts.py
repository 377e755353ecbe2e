"""What the papers give for the design that a core of ours corresponds to."""

from typing import TYPE_CHECKING, Any

from mayo.analysis.papers import hardware_paper, meds_paper, published

if TYPE_CHECKING:
    from mayo.hw.host import BoundCore

Row = dict[str, Any]


def _mayo(view: "BoundCore") -> tuple[dict[str, int], list[Row]]:
    aes, fpga = view.options["aes"], published.table("hardware", "table5_fpga")
    if aes == "tables" or view.options["preset"] != "fast" or len(view.operations) < 3:
        return {}, []
    return hardware_paper.cycles(view.params, aes), fpga.where(set=view.params.name, aes=aes)


def _meds(view: "BoundCore") -> tuple[dict[str, int], list[Row]]:
    if row := meds_paper.quoted(view.core, view.params):
        return {x: row[x] for x in view.operations}, [row | {"device": "Artix-7"}]
    return {}, []


_FIGURES = {"MAYO": _mayo, "MEDS": _meds}


def _figures(view: "BoundCore") -> tuple[dict[str, int], list[Row]]:
    look_up = _FIGURES.get(view.core.scheme)
    return look_up(view) if look_up else ({}, [])


def quoted_cycles(view: "BoundCore") -> dict[str, int]:
    """Return the cycles by operation, or nothing if no paper has this design."""
    return _figures(view)[0]


def quoted_areas(view: "BoundCore") -> list[Row]:
    """Return a row for each FPGA, with its "device", "LUT", "FF", "BRAM36" and "DSP"."""
    return _figures(view)[1]


def quoted_sets(scheme: str) -> list[Row]:
    """Return the sets of a scheme that a paper gives, and that have no specification."""
    table = published.table("meds", "table1")
    marks = {"scheme": "meds", "implemented": False, "source": f"{table.citation}, Table 1"}
    return {"meds": [marks | row for row in table.where(set="May 2024")]}.get(scheme, [])
