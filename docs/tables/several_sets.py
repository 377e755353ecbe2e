"""docs/hardware.md: what one core for all sets of round 3 costs."""

from collections.abc import Iterator

from mayo import Params, hw
from mayo.analysis.papers.stored.table import JOINT_AREAS, JOINT_ROUTE, LEVEL_5_AREAS, ROUND_3_SETS
from mayo.hw.mayo.config import OPERATIONS

from .hardware import AREA_TITLES, area_cells
from .markdown import OPERATION_TITLES, paragraph, table
from .sources import provenance, stored


def area() -> Iterator[str]:
    rows, results = [], []
    for preset, job in JOINT_AREAS.items():
        joint, alone = stored(job.command), stored(LEVEL_5_AREAS[preset].command)
        ratio = joint.data["luts"] / alone.data["luts"]
        rows.append((preset, f"`{alone.data['set']}`", *area_cells(alone), None))
        rows.append((preset, "all four", *area_cells(joint), f"{ratio:.2f}"))
        results += [joint, alone]
    yield table(("Preset", "Sets", *AREA_TITLES, "Ratio of LUTs"), rows, left=(0, 1))

    route = stored(JOINT_ROUTE.command)
    data = route.data
    yield paragraph(
        f"The table is synthesised for 7-series. Routed on an {data['device']}, the compact core "
        f"for all four takes {data['luts']:,} four-input LUTs and {data['usage']['block RAMs'][0]} "
        f"block RAMs, and reaches {data['fmax_mhz']:.1f} MHz."
    )
    yield provenance([*results, route])


def cycles() -> Iterator[str]:
    sets, rows = [Params.named(name) for name in ROUND_3_SETS], []
    for preset in JOINT_AREAS:
        core = hw.Accelerator(sets, preset=preset)
        for p in sets:
            own, cells = hw.Accelerator(p, preset=preset), []
            for operation in OPERATIONS:
                joint = core.for_set(p).predict(operation)
                cells.append(f"{joint:,} ({joint / own.predict(operation):.2f})")
            rows.append((preset, f"`{p.name}`", *cells))
    yield table(("Preset", "Set", *OPERATION_TITLES), rows, left=(0, 1))
    yield paragraph(
        "The cycles are predicted, with no restart. In brackets is their ratio to those of the "
        "set's own core of that preset."
    )
