import re
from pathlib import Path

import nbformat
import pytest
from examples import code_cells, run_cells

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
from mayo.analysis.plots.style import Figure
def checked(figure, draw=Figure._repr_png_):
    from matplotlib.text import Text
    image = draw(figure)
    print(*(text.get_text() for text in figure.findobj(Text)), sep=" | ")
    for ax in figure.axes:
        for line in ax.lines:
            if line.get_marker() != "None":
                box, points = ax.bbox.padded(1), ax.transData.transform(line.get_xydata())
                assert all(box.contains(*point) for point in points), "a point is off its axes"
    return image
Figure._repr_png_ = checked
"""
# Notebooks that build a simulator run beside the other tests that need the same one.
GROUPS = {"2": "default core", "8": "physical"}


def cases(slow=()):
    for path in NOTEBOOKS:
        marks = [pytest.mark.xdist_group(GROUPS.get(path.stem[0], path.stem))]
        if path.stem[0] in slow:
            marks.append(pytest.mark.full)
        yield pytest.param(path, id=path.stem, marks=marks)


every_notebook = pytest.mark.parametrize("path", list(cases()))


def outputs(cells):
    return [output for cell in cells for output in cell.outputs]


def plots(cells):
    return sum("image/png" in output.get("data", {}) for output in outputs(cells))


def run_and_watch(cells, folder):
    """Run a notebook's cells, check that they draw as many plots as before, and return the text."""
    drawn = plots(cells)
    watch, forget_its_variables = map(nbformat.v4.new_code_cell, (WATCH, "%reset -f"))
    ran = run_cells([watch, forget_its_variables, *cells], folder)
    assert plots(ran) == drawn >= 2
    assert not [output for output in outputs(ran) if output.output_type == "error"]
    return "".join(output.get("text", "") for output in outputs(ran))


# Notebook 8 takes thousands of traces of the masked core, which is minutes.
@pytest.mark.parametrize("path", list(cases(slow=["8"])))
def test_a_notebook_runs_as_stored_and_draws_its_plots(path, tmp_path):
    _, only_with_other_values = CHANGES[path.stem[0]]
    assert only_with_other_values not in run_and_watch(code_cells(path), tmp_path)


@pytest.mark.full
@every_notebook
def test_a_notebook_runs_with_other_values(path, tmp_path):
    cells = code_cells(path)
    values, expected = CHANGES[path.stem[0]]
    for name, value in values.items():
        first = cells[0]
        first.source, found = re.subn(rf"(?m)^{name} = .*", f"{name} = {value!r}", first.source)
        assert found == 1
    assert expected in run_and_watch(cells, tmp_path)


@every_notebook
def test_a_notebook_is_stored_fully_run_with_no_widget_warning_or_local_path(path):
    assert "application/vnd.jupyter.widget" not in path.read_text(encoding="utf-8")
    cells = code_cells(path)
    counts = [cell.execution_count for cell in cells]
    assert counts == list(range(1, len(counts) + 1))
    for output in outputs(cells):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
        text = output.get("text") or output.data["text/plain"]
        assert not re.search(r"(^|\s)/\w+/", text)


def test_the_methods_that_a_notebook_suggests_exist():
    from mayo.analysis.sweeps.points import METHODS

    suggested = re.findall(r'method=\\"(\w+)', "".join(x.read_text() for x in NOTEBOOKS))
    assert suggested
    assert set(suggested) < set(METHODS)


def test_in_a_notebook_only_a_warning_is_red_and_a_bar_leaves_nothing(tmp_path):
    code = "from mayo._support.notices import *\nimport time\nnotice('one')\nwarn('two')\n"
    code += "with progress_bar(True, total=2, unit='x') as bar:\n    time.sleep(0.6); bar.update()"
    said, warned, bar = outputs(run_cells([nbformat.v4.new_code_cell(code)], tmp_path))
    assert said.data == {"text/plain": "mayo: one"}
    assert (warned.name, warned.text) == ("stderr", "mayo: warning: two\n")
    assert bar.data == {}
