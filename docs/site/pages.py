"""MkDocs's hooks. They add the README, the notebooks and the API reference to the site."""

import re
from collections.abc import Iterator
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from nbconvert import MarkdownExporter

ROOT = Path(__file__).parents[2]
OUTSIDE = {
    "README.md": "index.md",
    "CHANGELOG.md": "changelog.md",
    "CONTRIBUTING.md": "contributing.md",
    "LICENSE": "licence.md",
}
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
PLOTS = "scheme security hardware family physical explorers software cortex_m meds"
MODULES = [
    "mayo",
    *(
        f"mayo.{name}"
        for name in ("arrays", "reference", "keyfiles", "kat", "bench", "armv7m", "meds")
    ),
    *("mayo.meds.reference", "mayo.hw", "mayo.hw.parts", "mayo.hw.soc", "mayo.physical"),
    *("mayo.analysis", "mayo.analysis.papers.stored", "mayo.analysis.papers.published"),
    "mayo.analysis.meds_paper",
    *(f"mayo.analysis.plots.{name}" for name in PLOTS.split()),
]


def _generated() -> Iterator[tuple[str, str | bytes]]:
    for name, page in OUTSIDE.items():
        yield page, (ROOT / name).read_text(encoding="utf-8")
    for path in NOTEBOOKS:
        text, resources = MarkdownExporter().from_filename(path, {"unique_key": path.stem})
        yield f"{path.stem}.md", text
        yield from resources["outputs"].items()
    for module in MODULES:
        yield f"api/{module}.md", f"# {module}\n\n::: {module}\n"


def on_config(config: MkDocsConfig) -> None:
    """The manual's order is that of the README's table."""
    table = (ROOT / "README.md").read_text(encoding="utf-8").partition("## Docs")[2]
    config.nav = [
        {"Start": "index.md"},
        {
            "Manual": [
                *re.findall(r"\(docs/(\S+?\.md)\)", table),
                "changelog.md",
                "contributing.md",
                "licence.md",
            ]
        },
        {"Notebooks": [f"{path.stem}.md" for path in NOTEBOOKS]},
        {"API reference": [f"api/{module}.md" for module in MODULES]},
    ]


def on_files(files: Files, config: MkDocsConfig) -> None:
    for name, content in _generated():
        files.append(File.generated(config, name, content=content))


def on_page_markdown(markdown: str, **_: object) -> str:
    """Links are written for the repository, whose folders the site does not have."""

    def moved(link: re.Match[str]) -> str:
        return f"]({OUTSIDE.get(link[1], link[1].replace('.ipynb', '.md'))}"

    return re.sub(r"\]\((?:\.\./)?(?:docs/|notebooks/)?([\w.-]+)(?=[#)])", moved, markdown)
