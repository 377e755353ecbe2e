import re
from pathlib import Path

import pytest

from mayo import Params, hw
from mayo.analysis.papers import hardware_paper, stored

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page):
    return "".join(re.findall(r"```python\n(.*?)```", read(page), re.DOTALL))


# These run beside the tests of their subject. The GPU's needs one.
ELSEWHERE = {"armv7m", "extending-the-core", "gpu", "library", "parameters", "sweeps"}
ELSEWHERE |= {"security", "testing-implementations"}
GROUPS = dict.fromkeys(("README", "hardware"), "mayo1-r1 core")
GROUPS |= dict.fromkeys(("physical", "masking"), "physical")


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(x, id=x.stem, marks=pytest.mark.xdist_group(GROUPS.get(x.stem, x.stem)))
        for x in PAGES
        if examples(x) and x.stem not in ELSEWHERE
    ],
)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(examples(page), {})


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


def test_the_hardware_figures_in_the_docs_are_today_s():
    manual, p = read("docs/hardware.md"), Params.named("mayo1-r1")
    rows = re.findall(r"(?m)^\| `(mayo\S+)` \|(?: (pipelined|iterative) \|)?(.+)", manual)
    assert len(rows) == 15
    for name, aes, cells in rows:
        core = hw.Accelerator(Params.named(name), aes=aes or "pipelined")
        cycles = [f"{core.predict(x):,}" for x in ("keygen", "sign", "verify")]
        assert [cell.split()[0] for cell in cells.split("|")[:3]] == cycles
    for step in hw.ablation(p, simulate=False).steps:
        assert f"| {step.cycles('sign'):,} | {step.cycles('verify'):,} |" in manual
    area = stored.result("hw synth").data
    assert f"| {area['luts']:,} | {area['ffs']:,} | {area['brams']:g} |" in manual
    assert f"{area['luts']:,}" in read("README.md")
    for operation in hardware_paper.cycles(p):
        assert f"{hw.Accelerator(p).predict(operation):,}" in read("README.md")


def test_the_routed_and_asic_figures_in_the_docs_are_the_stored_ones():
    routed, chips = (
        [x.data for x in stored.everything() if word in x.command] for word in ("route", "asic")
    )
    assert (len(routed), len(chips)) == (5, 2)
    for x in routed:
        page = read("docs/meds-hardware.md" if "meds" in x["set"] else "docs/hardware.md")
        assert f"{x['luts']:,}" in page
        assert f" {x['fmax_mhz']:.1f} " in page
        assert f"| {x['logic_ns']:.1f} | {x['wires_ns']:.1f} |" in read("docs/routing.md")
    for x in chips:
        assert f"| {x['gate_equivalents']:,} |" in read("docs/asic.md")
        assert f"| {x['period_ns']:.2f} |" in read("docs/asic.md")
