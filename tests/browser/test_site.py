"""The built site, as a reader sees it from its folder with no network."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from mayo import hw

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("site in a browser")]
ROOT = Path(__file__).parents[2]

# What is wrong with the open page, as a list of sentences.
FAULTS = r"""() => {
  const article = document.querySelector("article"), faults = [];
  const all = selector => [...article.querySelectorAll(selector)];
  const edge = Math.min(article.getBoundingClientRect().right, window.innerWidth);
  for (const box of all("table, math[display=block]")) {
    const right = box.getBoundingClientRect().right;
    if (right > edge + 1 || box.parentElement.scrollWidth > box.parentElement.clientWidth + 1)
      faults.push(`clipped: ${box.textContent.trim().slice(0, 40)}`);
  }
  if (document.documentElement.scrollWidth > window.innerWidth) faults.push("clipped: the page");
  for (const image of all("img"))
    if (!image.naturalWidth) faults.push(`missing picture: ${image.src.slice(0, 80)}`);
  const prose = article.cloneNode(true);
  prose.querySelectorAll("pre, code, math, style, .sig").forEach(code => code.remove());
  const markup = /^#+ .*|\]\(.*|`.*|\*\*\w.*|\|--.*|\$.+\$|\\[a-z]{3,}.*/m.exec(prose.textContent);
  if (markup) faults.push(`raw Markdown: ${markup[0].slice(0, 60)}`);
  return faults;
}"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The site's folder, and the address at which ``--serve`` offers it."""
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "docs.site", "--site-dir", folder, "--serve", "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            said = server.stdout.readline() + server.stdout.readline()
            yield folder, re.search(r"http://\S+", said)[0]
        finally:
            server.terminate()


@pytest.fixture
def site(served):
    return served[0]


def test_no_page_has_raw_markdown_a_missing_picture_or_a_clipped_table(site, page):
    outside = []
    page.route(
        re.compile("^https?:"), lambda route: outside.append(route.request.url) or route.abort()
    )
    faults = {}
    for path in sorted(site.rglob("*.html")):
        page.goto(path.as_uri())
        faults[path.name] = page.evaluate(FAULTS)
    assert len(faults) > 50
    assert {name: found for name, found in faults.items() if found} == {}
    assert outside == []


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        (f"<table><tr><td>{'m' * 300}</td></tr></table>", "clipped"),
        ("<img src='gone.png'>", "missing picture"),
        ("<p>\n## A title</p>", "raw Markdown"),
        ("<p>$x^2$</p>", "raw Markdown"),
    ],
)
def test_the_check_finds_each_kind_of_fault(site, page, html, fault):
    page.goto((site / "index.html").as_uri())
    page.evaluate("html => document.querySelector('article').innerHTML += html", html)
    assert any(found.startswith(fault) for found in page.evaluate(FAULTS))


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebooks_page_shows_all_its_pictures(site, page, path):
    outputs = [x for cell in nbformat.read(path, 4).cells for x in cell.get("outputs", ())]
    shown = [x.get("data", {}) for x in outputs]
    pictures = sum("image/png" in x or "<img" in x.get("text/html", "") for x in shown)
    page.goto((site / "notebooks" / f"{path.stem}.html").as_uri())
    assert page.locator("article img:visible").count() == pictures >= 2


def test_formulas_are_drawn_with_no_network(site, page):
    page.context.set_offline(True)
    page.goto((site / "docs" / "mayo.html").as_uri())
    matrix, letter = page.locator("math mtable").first, page.locator("math mi").first
    assert letter.text_content() == "\N{MATHEMATICAL SCRIPT CAPITAL P}"
    assert matrix.bounding_box()["height"] > 2 * letter.bounding_box()["height"]


@pytest.mark.parametrize("from_folder", [True, False], ids=["folder", "server"])
def test_search_is_in_view_and_finds_the_accelerator(served, page, from_folder):
    folder, address = served
    page.goto((folder / "index.html").as_uri() if from_folder else address)
    box = page.locator("input.sidebar-search")
    assert 0 < box.bounding_box()["y"] < 200
    box.fill("hw.Accelerator")
    box.press("Enter")
    page.get_by_text("Search finished").wait_for()
    page.locator("#search-results li a").first.click()
    page.wait_for_url("**#mayo.hw.Accelerator")
    entry = page.locator("dl:has(> dt[id='mayo.hw.Accelerator'])")
    terms = entry.locator("dl.simple > dt").all_inner_texts()
    assert set(hw.Accelerator.OPTIONS) <= set(terms)
