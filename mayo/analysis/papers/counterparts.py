"""What the papers give for the design that a core of ours corresponds to."""

from typing import TYPE_CHECKING, NamedTuple

from mayo.analysis.papers import hardware_paper, published
from mayo.analysis.papers.published import Row

if TYPE_CHECKING:
    from mayo.hw.host import BoundCore


class _Figures(NamedTuple):
    cycles: dict[str, int]
    areas: list[Row]


def _figures(view: "BoundCore") -> _Figures:
    # Imported here, so that listing the parameter sets loads no hardware.
    from mayo import hw, meds
    from mayo.analysis.papers import meds_paper

    core, p = view.core, view.params
    if isinstance(core, hw.Accelerator) and len(core.sets) == 1:
        aes = core.options["aes"]
        if core.options["preset"] == "fast" and set(view.operations) == set(core.OPERATIONS):
            areas = published.table("hardware", "table5_fpga").where(set=p.name, aes=aes)
            return _Figures(hardware_paper.cycles(core.params, aes), areas)
    if isinstance(core, hw.MedsAccelerator) and isinstance(p, meds.Params):
        row = meds_paper.quoted(core, p)
        if row is not None:
            cycles = {operation: row[operation] for operation in view.operations}
            return _Figures(cycles, [row | {"device": "Artix-7"}])
    return _Figures({}, [])


def quoted_cycles(view: "BoundCore") -> dict[str, int]:
    """Return the cycles by operation, or nothing if no paper has this design."""
    return _figures(view).cycles


def quoted_areas(view: "BoundCore") -> list[Row]:
    """Return a row for each FPGA, with its "device", "LUT", "FF", "BRAM36" and "DSP"."""
    return _figures(view).areas


def quoted_sets(scheme: str) -> list[Row]:
    """Return the sets of a scheme that a paper gives, and that have no specification."""
    if scheme != "meds":
        return []
    table = published.table("meds", "table1")
    marks = {"scheme": "meds", "implemented": False, "source": f"{table.citation}, Table 1"}
    return [marks | row for row in table.where(set="May 2024")]
