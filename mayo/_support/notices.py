"""What we tell the user while we work: notices through the logger "mayo", and progress bars."""

import io
import logging
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.display import DisplayHandle
    from tqdm import tqdm

_DELAY_SECONDS = 0.5
_NOTEBOOK_BAR_COLUMNS = 100


def _in_notebook() -> bool:
    """Return whether a Jupyter kernel runs us. It shows standard error in a red box."""
    if "ipykernel" not in sys.modules:
        return False
    from IPython import get_ipython

    return hasattr(get_ipython(), "kernel")


class _Console(logging.Handler):
    """Writes above any progress bar, unless the program's own logging shows the notice already."""

    def emit(self, record: logging.LogRecord) -> None:
        streams = [getattr(handler, "stream", None) for handler in logging.root.handlers]
        if sys.stderr is None or sys.stderr in streams:
            return
        label = "warning: " if record.levelno == logging.WARNING else ""
        text = f"mayo: {label}{record.getMessage()}"
        try:
            if record.levelno < logging.WARNING and _in_notebook():
                from IPython.display import display

                display({"text/plain": text}, raw=True)
            else:
                from tqdm import tqdm

                tqdm.write(text, file=sys.stderr)
        except (OSError, ValueError):
            self.handleError(record)


logger = logging.getLogger("mayo")
logger.setLevel(logger.level or logging.INFO)  # a wait of minutes should not go unexplained
logger.addHandler(_Console())
notice, warn = logger.info, logger.warning


class _CellLine(io.TextIOBase):
    """A line of a cell's output, which each write replaces.

    A bar that is a widget would be saved with the notebook, and be an error when that is reopened.
    This one is text, and the blanks with which tqdm clears it leave an empty output.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        self._output: DisplayHandle | None = None

    def write(self, text: str) -> int:
        from IPython.display import display

        line = text.strip()
        shown = {"text/plain": line} if line else {}
        if self._output:
            self._output.update(shown, raw=True)
        elif line:
            self._output = display(shown, raw=True, display_id=True)
        return len(text)


def progress_bar(shown: bool, *, total: int | None, unit: str, label: str | None = None) -> "tqdm":
    """Return a bar on standard error, or in a notebook's cell. It appears only after a moment."""
    from tqdm import tqdm

    place = {"file": _CellLine(), "ncols": _NOTEBOOK_BAR_COLUMNS} if _in_notebook() else {}
    return tqdm(
        total=total,
        desc=label,
        unit=unit,
        unit_scale=total is None or total >= 10_000,
        disable=not shown or sys.stderr is None,
        delay=_DELAY_SECONDS,
        leave=False,
        **place,
    )
