"""The notebooks and their explorers in JupyterLab, with the settings of scripts/notebooks."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import nbformat
import pytest

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("JupyterLab")]
ROOT = Path(__file__).parents[2]
START = "import mayo\nfrom mayo.analysis.plots import explorers\n"


class Lab(NamedTuple):
    """A running JupyterLab, whose root is a copy of the manual and the notebooks."""

    root: Path
    address: str
    token: str
    environment: dict

    def open(self, page, name):
        page.goto(f"{self.address}lab/tree/notebooks/{name}?reset&token={self.token}")
        page.locator(".jp-Notebook .jp-Cell").first.wait_for()
        kernel = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"
        page.wait_for_function(f"{kernel}?.status == 'idle'")

    def run(self, page, name, source):
        """Open a new notebook of one cell, and start that."""
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = [nbformat.v4.new_code_cell(source)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), self.path(name))
        self.open(page, name)
        command(page, "notebook:run-all-cells")

    def reopen(self, page, name):
        """Save the notebook, end its kernel and open it again."""
        command(page, "docmanager:save")
        page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
        self.open(page, name)

    def path(self, name):
        return self.root / "notebooks" / name


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    root, home = tmp_path_factory.mktemp("checkout"), tmp_path_factory.mktemp("jupyter")
    for folder in ("docs", "notebooks", "scripts"):
        shutil.copytree(ROOT / folder, root / folder)
    token = secrets.token_hex()
    environment = os.environ | {"JUPYTER_TOKEN": token}
    environment |= {f"JUPYTER_{x}_DIR": str(home / x) for x in ("CONFIG", "DATA", "RUNTIME")}
    arguments = [
        *("--config", "scripts/jupyterlab/config.py", "--no-browser", "--allow-root"),
        *("--ServerApp.ip=127.0.0.1", "--expose-app-in-browser"),
        # These three keep it from the network.
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
    ]
    log = home / "log.txt"
    with log.open("w") as file:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *arguments], cwd=root, env=environment, stderr=file
        )
    try:
        while not (address := re.search(r"http://127.0.0.1:\d+/", log.read_text())):
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        yield Lab(root, address[0], token, environment)
    finally:
        server.terminate()
        server.wait()


def command(page, name):
    """Give one of JupyterLab's commands. Only saving is waited for."""
    wait = "await" if name == "docmanager:save" else ""
    page.evaluate(f"async () => {{ {wait} jupyterapp.commands.execute('{name}') }}")


def menu(page, name):
    return page.locator(f".mayo-live .widget-dropdown:has(label:text-is('{name}')) select")


def picture(page):
    """Wait for the explorer's picture, and return its address, which changes when it does."""
    image = page.locator(".mayo-live img:visible")
    image.wait_for()
    return image.get_attribute("src")


def wait_for_settings(page, text):
    """Wait until the picture has been drawn for settings that include this text."""
    still = page.locator(".mayo-still", has_text=re.compile(f"picture is for.*{text}"))
    still.wait_for(state="attached")


def assert_shows_only_the_still(page):
    page.locator(".mayo-still img").first.wait_for()
    page.wait_for_function("!document.body.textContent.includes('Loading widget')")
    assert page.evaluate("document.querySelector('.mayo-still img').naturalWidth") > 0
    assert "model not found" not in page.locator(".jp-Notebook").inner_text()
    assert page.locator(".jp-Notebook .jupyter-widgets:visible").count() == 0


def test_the_core_explorer_follows_its_controls_through_an_interrupt_and_a_reopening(lab, page):
    lab.run(page, "core.ipynb", START + "explorers.core(mayo.Params.named('mayo1-r3'))")
    first = picture(page)
    assert not page.locator(".mayo-still").is_visible()
    menu(page, "aes").select_option("tower")
    wait_for_settings(page, "aes = tower")
    menu(page, "preset").select_option("compact")
    wait_for_settings(page, "preset = compact")
    assert (menu(page, "aes").input_value(), picture(page) != first) == ("iterative", True)

    menu(page, "schedule").select_option("paper")
    wait_for_settings(page, "schedule = paper")
    before = picture(page)
    page.get_by_role("button", name="Synthesise").click()
    page.get_by_text(re.compile(r": [2-9] s so far")).wait_for()
    menu(page, "keccak_width").select_option("400")
    wait_for_settings(page, "keccak_width = 400")
    assert picture(page) != before
    command(page, "notebook:interrupt-kernel")
    page.get_by_text("The synthesis was stopped.").wait_for()

    menu(page, "protection").select_option("masked")
    wait_for_settings(page, "protection = masked")
    assert "paper" not in menu(page, "schedule").inner_text()
    page.screenshot(path=lab.root / "live.png")
    lab.reopen(page, "core.ipynb")
    assert_shows_only_the_still(page)
    assert "protection = masked" in page.locator(".mayo-still").inner_text()
    page.screenshot(path=lab.root / "reopened.png")

    command(page, "notebook:run-all-cells")
    menu(page, "preset").select_option("compact")
    wait_for_settings(page, "preset = compact, protection = none")
    assert not page.locator(".mayo-still").is_visible()


def test_a_synthesis_that_ends_puts_its_luts_in_the_picture(lab, page):
    toy = "mayo.Params.named('custom-9-6-2-3-r3')"
    lab.run(page, "toy.ipynb", f"{START}explorers.core({toy})")
    menu(page, "preset").select_option("compact")
    wait_for_settings(page, "preset = compact")
    assert page.locator(".widget-slider:has-text('aes_cores') [disabled]").count()  # one is enough
    before = picture(page)
    page.get_by_role("button", name="Synthesise").click()
    page.get_by_text(re.compile(r"gave [\d,]+ LUTs")).wait_for(timeout=900_000)
    page.locator("button:disabled", has_text="Synthesise").wait_for()
    assert picture(page) != before


def test_a_restart_of_the_kernel_leaves_no_dead_controls(lab, page):
    lab.run(page, "sets.ipynb", START + "explorers.parameters(mayo.Params.named('mayo2-r3'))")
    menu(page, "level").select_option("3")
    wait_for_settings(page, "level = 3")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    assert_shows_only_the_still(page)


def test_notices_and_progress_bars_are_plain_and_leave_no_error(lab, page):
    source = (
        "import time\nfrom mayo._support.notices import notice, progress_bar\nnotice('building')\n"
        "with progress_bar(True, total=30, unit='step') as bar:\n"
        "    for _ in range(30):\n        time.sleep(0.1)\n        bar.update()\nprint('done')"
    )
    lab.run(page, "bar.ipynb", source)
    output = page.locator(".jp-OutputArea")
    output.get_by_text("step/s").wait_for()
    output.get_by_text("done").wait_for()
    lab.reopen(page, "bar.ipynb")
    assert output.inner_text().split() == ["mayo:", "building", "done"]
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0


@pytest.mark.parametrize("trusted", [False, True])
def test_a_stored_notebook_shows_its_explorers_picture_and_no_controls(lab, page, trusted):
    name = "4-parameters.ipynb"
    if trusted:
        trust = "from nbformat.sign import TrustNotebookApp as App; App.launch_instance()"
        subprocess.run(
            [sys.executable, "-c", trust, lab.path(name)], env=lab.environment, check=True
        )
    lab.open(page, name)
    page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(5)")
    assert_shows_only_the_still(page)


def test_a_link_to_the_manual_opens_it_as_a_page(lab, page):
    lab.open(page, "1-tour.ipynb")
    page.get_by_role("link", name="How MAYO works").first.click()
    page.locator(".jp-MarkdownViewer h1", has_text="How MAYO works").wait_for()
