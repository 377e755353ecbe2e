import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from examples import blocks, run_blocks

from mayo import Params, hw
from mayo.analysis.papers import stored

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


# These run beside the tests of their subject. The GPU's needs one.
ELSEWHERE = {"armv7m", "extending-the-core", "gpu", "library", "parameters", "sweeps"}
ELSEWHERE |= {"security", "testing-implementations"}
GROUPS = dict.fromkeys(("README", "hardware", "guide-core"), "default core")
GROUPS |= dict.fromkeys(("physical", "masking", "guide-leakage"), "physical")


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(x, id=x.stem, marks=pytest.mark.xdist_group(GROUPS.get(x.stem, x.stem)))
        for x in PAGES
        if blocks(read(x)) and x.stem not in ELSEWHERE
    ],
)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_blocks(blocks(read(page)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", read(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            titles = re.findall(r"(?m)^#+ (.+)", read(target))
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in titles]


def test_the_readme_lists_every_page_and_notebook():
    for path in [*PAGES[1:], *(ROOT / "notebooks").glob("*.ipynb")]:
        assert f"({path.relative_to(ROOT).as_posix()})" in read("README.md")


def test_the_generated_figures_are_up_to_date():
    generator = [sys.executable, "-m", "docs.tables", "--check"]
    done = subprocess.run(generator, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def regenerated(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return import_module("docs.tables.pages").regenerated


def test_the_generator_mends_a_figure_and_leaves_the_prose(regenerated):
    page = "Before.\n\n<!-- generated: hardware.family -->\n| wrong |\n<!-- end -->\n\nAfter.\n"
    mended = regenerated(page)
    assert f"{hw.Accelerator(Params.named('mayo1-r3')).predict('sign'):,}" in mended
    assert ("wrong" in mended, mended[:7], mended[-7:]) == (False, "Before.", "After.\n")
    assert regenerated(mended) == mended
    with pytest.raises(ValueError, match="has no <!-- end -->"):
        regenerated(page.replace("<!-- end -->", "") + page)


def test_the_generator_says_which_figures_predate_a_change_of_method(regenerated, monkeypatch):
    page = "<!-- generated: hardware.family -->\n<!-- end -->"
    monkeypatch.setattr(stored.Result, "later_changes", ("It is shorter.",))
    assert "predate" in regenerated(page)
    monkeypatch.setattr(stored.Result, "later_changes", ())
    assert "predate" not in regenerated(page)
