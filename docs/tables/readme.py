"""The README's headline figures, which repeat those of the manual."""

import re
from collections.abc import Iterator
from textwrap import fill

from mayo.analysis.papers import meds_paper
from mayo.analysis.papers.stored import Result
from mayo.armv7m import studies
from mayo.hw.mayo.config import OPERATIONS

from . import meds_hardware, routing
from .armv7m import PQM4_CYCLES
from .markdown import paragraph, span
from .pages import ROOT
from .sources import outdated

_SIGNING = OPERATIONS.index("sign")
_MICROSECONDS = "\N{NO-BREAK SPACE}µs"


def _item(text: str) -> str:
    return fill(text, 100, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)


def _signs(route: Result) -> str:
    return f"{routing.microseconds(route)[_SIGNING]:,}{_MICROSECONDS}"


def _shares_of_pqm4() -> Iterator[float]:
    recorded = studies.record()["sets"]
    for name, quoted in PQM4_CYCLES.items():
        for operation, theirs in zip(OPERATIONS, quoted, strict=True):
            yield recorded[name][operation]["cycles"] / theirs


def _percentages(shares: Iterator[float]) -> str:
    return f"{span((100 * share for share in shares), '.0f')}%"


def _share_of_the_c() -> str:
    """Return the range of our time over that of the MAYO team's C, from the manual's table."""
    page = (ROOT / "docs" / "performance.md").read_text(encoding="utf-8")
    row = re.search(r"(?m)^\| `mayo1-r3` \| (.+?) \|", page.partition("## Against C")[2])
    return _percentages(map(float, row[1].split(", ")))


def headlines() -> Iterator[str]:
    routes = routing.routes()
    fast, compact = routes[routing.ROUND_3_CORE], routes["compact"]
    for_the_paper, paper = routes[routing.PAPER_SET_CORE], routing.the_paper_s("pipelined")
    meds_studies = [meds_paper.cycles(unified=unified) for unified in (True, False)]
    meds_shares = (share for study in meds_studies for share in meds_hardware.shares(study))
    sentences = [
        "On a CPU with AVX-512 and GFNI, the [software](docs/performance.md#against-c) makes keys, "
        f"signs and verifies with `mayo1-r3` in {_share_of_the_c()} of the time of the MAYO team's "
        "C, which we put together from its published files. That is measured on one thread, in "
        "a shared machine's quiet moments. When it was busy, we led clearly only in signing.",
        f"The fast [core](docs/hardware.md#time-against-area) signs with `mayo1-r3` in "
        f"{_signs(fast)}, and takes {fast.data['luts']:,} LUTs, the logic cells of an FPGA. The "
        f"compact one signs in {_signs(compact)} with {compact.data['luts']:,}. Both times are for "
        "a first attempt, at the routed clock.",
        f"For the paper's own parameter set, our core signs in {_signs(for_the_paper)} with "
        f"{for_the_paper.data['luts']:,} LUTs. The paper reports "
        f"{routing.quoted_microseconds(paper)[_SIGNING]}{_MICROSECONDS} with {paper['LUT']:,}.",
        f"The [firmware](docs/armv7m.md#cycles) for the Cortex-M4 needs "
        f"{_percentages(_shares_of_pqm4())} of the cycles that the pqm4 project publishes for "
        "MAYO. Our cycles are modelled, and theirs were counted on a board.",
        "The [core](docs/meds-hardware.md#cycles) for MEDS, a second signature scheme, needs "
        f"{_percentages(meds_shares)} of the cycles of the published design that it follows, by "
        "our formulas.",
    ]
    yield "\n".join(map(_item, sentences))
    if warning := outdated(routes.values(), "The routed figures"):
        yield paragraph(warning)
