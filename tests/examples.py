"""Finds and runs the examples in the manual and the notebooks."""

import re

import nbformat
from nbclient import NotebookClient


def blocks(text, language="python"):
    """Return the contents of a Markdown text's code blocks in one language."""
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_blocks(sources):
    """Run a page's Python blocks as one program, since a later one uses an earlier one's names."""
    assert sources, "there is no example"
    exec("\n".join(sources), {})


def code_cells(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def run_cells(cells, folder):
    """Run cells in a new kernel, and return them with their outputs. One that fails raises."""
    for number, cell in enumerate(cells):
        cell.id = str(number)
    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, timeout=1200, resources={"metadata": {"path": folder}}).execute()
    return notebook.cells
