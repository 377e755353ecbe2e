import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
# Other values for what each notebook offers to change, and a text that must then appear.
CHANGES = {
    "1": ({"SET": "custom-20-12-3-4-r2"}, "custom-20-12-3-4-r2"),
    "2": ({"SET": "custom-9-6-2-3-r2"}, "Signing on custom-9-6-2-3-r2, modelled"),
    "3": ({"SET": "mayo2-r3", "MEGAHERTZ": 300}, "mayo2-r3, front"),
    "4": ({"SET": "mayo5-r3", "MARGIN": 200}, "none was found"),
    "5": ({"SET": "mayo2-r3"}, "mayo2-r3, batches"),
    "6": ({"SET": "custom-40-32-8-4-r2", "M": [32, 34]}, "custom-40-32-8-4-r2: instructions"),
    "7": ({"SET": "meds41711", "DSPS": 200}, "MEDS-41711, quoted"),
    "8": ({"NOISE": 5}, "noise 5"),
}
# Runs first. It makes each figure say its texts, and fail if a point lies outside its axes.
WATCH = """
from mayo.analysis.plots.style import Figure as _Figure
from matplotlib.text import Text as _Text
def _checked(figure, draw=_Figure._repr_png_):
    image = draw(figure)
    print(*(x.get_text() for x in figure.findobj(_Text)), sep=" | ")
    for ax in figure.axes:
        for line in ax.lines:
            if line.get_marker() != "None":
                box, points = ax.bbox.padded(1), ax.transData.transform(line.get_xydata())
                assert all(box.contains(*x) for x in points), "a point is off its axes"
    return image
_Figure._repr_png_ = _checked
"""


def cases():
    for path in NOTEBOOKS:
        marks = [pytest.mark.xdist_group("physical")] * ("physical" in path.stem)
        yield pytest.param(path, id=path.stem, marks=marks)


every_notebook = pytest.mark.parametrize("path", list(cases()))


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def plots(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs(notebook))


@every_notebook
@pytest.mark.parametrize("changed", [False, True], ids=["as stored", "changed"])
def test_a_notebook_runs_and_draws_the_plots_that_it_is_stored_with(path, changed, tmp_path):
    notebook, (values, expected) = nbformat.read(path, as_version=4), CHANGES[path.stem[0]]
    drawn, first = plots(notebook), next(x for x in notebook.cells if x.cell_type == "code")
    for name, value in values.items() if changed else ():
        first.source, found = re.subn(rf"(?m)^{name} = .*", f"{name} = {value!r}", first.source)
        assert found == 1
    notebook.cells.insert(0, nbformat.v4.new_code_cell(WATCH))
    NotebookClient(notebook, timeout=1200, resources={"metadata": {"path": tmp_path}}).execute()
    assert plots(notebook) == drawn >= 2
    assert not [x for x in outputs(notebook) if x.output_type == "error"]
    said = "".join(x.get("text", "") for x in outputs(notebook))
    assert (expected in said) == changed


@every_notebook
def test_a_notebook_is_stored_fully_run_with_no_warning_and_no_local_path(path):
    notebook = nbformat.read(path, as_version=4)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    for output in outputs(notebook):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
        text = output.get("text") or output.data["text/plain"]
        assert not re.search(r"STALE|(^|\s)/\w+/", text)


def test_the_methods_that_a_notebook_suggests_exist():
    from mayo.analysis.sweeps.points import METHODS

    suggested = re.findall(r'method=\\"(\w+)', "".join(x.read_text() for x in NOTEBOOKS))
    assert len(suggested) == 4
    assert set(suggested) < set(METHODS)


def test_a_progress_bar_in_a_notebook_is_a_widget(tmp_path):
    code = "from mayo._support.notices import progress_bar as bar\nimport time\n"
    code += "with bar(True, total=2, unit='x') as b:\n    time.sleep(0.6); b.update()"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    (shown,) = outputs(notebook)
    assert "application/vnd.jupyter.widget-view+json" in shown.data
