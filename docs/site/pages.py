"""The site's sources: the repository's own pages, the API's pages, and the tables of contents."""

import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).parents[2]
_COPIED = ("CHANGELOG.md", "CONTRIBUTING.md", "docs/**/*.md", "docs/*.png", "notebooks/*.ipynb")

_SUBPACKAGES = "arrays reference keyfiles kat bench armv7m armv7m.studies meds meds.reference"
_HARDWARE = "hw hw.parts hw.soc physical"
_ANALYSIS = "papers.stored papers.published meds_paper"
_PLOTS = "scheme security hardware family physical explorers software cortex_m meds"
MODULES = [
    "mayo",
    *(f"mayo.{name}" for name in f"{_SUBPACKAGES} {_HARDWARE} analysis".split()),
    *(f"mayo.analysis.{name}" for name in _ANALYSIS.split()),
]
PLOT_MODULES = [f"mayo.analysis.plots.{name}" for name in _PLOTS.split()]

# Users get objects of these classes and never import them, so no module's __all__ has them.
RETURNED_CLASSES = {
    "mayo.hw": [
        "mayo.hw.host.device.Device",
        "mayo.hw.host.packets.Packets",
        "mayo.hw.meds.device.MedsDevice",
        "mayo.hw.meds.device.MedsPackets",
        "mayo.hw.sim.probe.Probe",
    ],
}


def _contents(entries: Iterable[str], caption: str) -> str:
    """Return a part of the sidebar, in Sphinx's notation."""
    lines = "\n".join(entries)
    return f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{lines}\n```\n"


def _front_page() -> str:
    """Return the README with the sidebar, which follows the subsections of its "Docs"."""
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    listing = readme.partition("\n## Docs\n")[2].partition("\n## ")[0]
    sidebar = []
    for section in listing.split("\n### ")[1:]:
        caption, _, text = section.partition("\n")
        links = re.findall(r"\[([^]]+)\]\(([^):#]+)\)", text)
        sidebar.append(_contents((f"{title} <{path}>" for title, path in links), caption))
    api = [*(f"api/{module}" for module in MODULES), "api/plots"]
    return "".join([readme, *sidebar, _contents(api, "API reference")])


def _api_page(title: str, directives: Iterable[str]) -> str:
    return "\n\n".join([f"{title}\n{'=' * len(title)}", *directives]) + "\n"


def _api_pages() -> Iterator[tuple[str, str]]:
    for module in MODULES:
        classes = [f".. autoclass:: {name}" for name in RETURNED_CLASSES.get(module, ())]
        yield module, _api_page(module, [f".. automodule:: {module}", *classes])
    plots = [f"{name}\n{'-' * len(name)}\n\n.. automodule:: {name}" for name in PLOT_MODULES]
    figure = ".. automethod:: mayo.analysis.plots.style.Figure.save"
    yield "plots", _api_page("mayo.analysis.plots", [figure, *plots])


def write_sources(folder: Path) -> None:
    """Fill a new folder. It has the repository's layout, so that links work in both."""
    for pattern in (*_COPIED, "LICENSE"):
        for path in ROOT.glob(pattern):
            copy = folder / path.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    (folder / "index.md").write_text(_front_page(), encoding="utf-8")
    (folder / "api").mkdir()
    for name, text in _api_pages():
        (folder / "api" / f"{name}.rst").write_text(text, encoding="utf-8")
