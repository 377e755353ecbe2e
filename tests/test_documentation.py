"""The API's docstrings, the site, and names that load on first use."""

import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import yaml

import mayo

ROOT = Path(__file__).parents[1]


def public_callables():
    for path in (ROOT / "mayo").rglob("*.py"):
        if "\n__all__" in path.read_text(encoding="utf-8"):
            name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
            module = import_module(name)
            for thing in (getattr(module, x) for x in module.__all__):
                yield thing
                names = dir(thing) if inspect.isclass(thing) else ()
                yield from (
                    getattr(thing, x, None) for x in names if not x.startswith(("_", "elaborate"))
                )


def test_every_public_function_has_a_docstring():
    ours = [
        x
        for x in public_callables()
        if (inspect.isroutine(x) or inspect.isclass(x))
        and (getattr(x, "__module__", None) or "").startswith("mayo")
    ]
    assert len(ours) > 300
    assert {x.__qualname__ for x in ours if not inspect.getdoc(x)} == set()


def test_the_site_builds_with_no_warning_and_has_the_api(tmp_path):
    build = [sys.executable, "-m", "docs.site", "--site-dir", tmp_path]
    done = subprocess.run(build, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    api = (tmp_path / "api" / "mayo.hw.html").read_text("utf-8")
    assert 'id="mayo.hw.Accelerator.route"' in api
    assert 'id="mayo.hw.host.device.Device.load_key"' in api
    assert ("<dt>keccak_width</dt>" in api, "__slots__" in api) == (True, False)
    for notebook in (ROOT / "notebooks").glob("*.ipynb"):
        stored = notebook.read_text("utf-8")
        built = (tmp_path / "notebooks" / f"{notebook.stem}.html").read_text("utf-8")
        assert built.count("<img") == stored.count("image/png")
        assert built.count("<table") == built.count("</table>")


def test_packages_load_on_first_use():
    program = "import mayo; mayo.hw.soc.Board, mayo.analysis.plots.hardware.tau, mayo.physical.snr"
    program += "; assert 'meds' in dir(mayo) and not hasattr(mayo, 'nothing')"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_citation_names_this_version_and_no_person():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert citation["version"] == mayo.__version__
    assert [list(x) for x in citation["authors"]] == [["name"]]
