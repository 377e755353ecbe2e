"""Run the notebooks, and store them with their outputs.

``jupyter execute`` would also store their widgets, which show as controls that do nothing.
"""

import argparse
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"
WIDGET = "application/vnd.jupyter.widget-view+json"


def _is_lasting(output: nbformat.NotebookNode) -> bool:
    """Return whether to store an output: it is no widget, no notice and no finished bar."""
    if output.output_type != "display_data":
        return True
    is_notice = output.data.get("text/plain", "").startswith("mayo: ")
    return bool(output.data) and WIDGET not in output.data and not is_notice


def renew(path: Path) -> None:
    """Run one notebook, and replace its file unless a cell fails."""
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook,
        resources={"metadata": {"path": FOLDER}},
        store_widget_state=False,
        record_timing=False,
        coalesce_streams=True,
    ).execute()
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = list(filter(_is_lasting, cell.outputs))
    nbformat.write(notebook, path)


def main() -> int:
    notebooks = {path.stem.partition("-")[0]: path for path in sorted(FOLDER.glob("*.ipynb"))}
    parser = argparse.ArgumentParser("python -m docs.notebooks", description=__doc__)
    parser.add_argument("numbers", nargs="*", metavar="NUMBER", help="default: all")
    numbers = parser.parse_args().numbers or notebooks
    if unknown := [number for number in numbers if number not in notebooks]:
        parser.error(f"there is no notebook {unknown[0]}")
    for number in numbers:
        print(f"running {notebooks[number].name}", flush=True)
        renew(notebooks[number])
    return 0


if __name__ == "__main__":
    sys.exit(main())
