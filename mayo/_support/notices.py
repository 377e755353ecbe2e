"""What we tell the user while we work: notices through the logger "mayo", and progress bars."""

import logging
import sys
from typing import Any

_DELAY_SECONDS = 0.5


class _Console(logging.Handler):
    """Writes above any progress bar, unless the program's own logging shows the notice already."""

    def emit(self, record: logging.LogRecord) -> None:
        streams = [getattr(handler, "stream", None) for handler in logging.root.handlers]
        if sys.stderr is None or sys.stderr in streams:
            return
        from tqdm import tqdm

        label = "warning: " if record.levelno == logging.WARNING else ""
        try:
            tqdm.write(f"mayo: {label}{record.getMessage()}", file=sys.stderr)
        except (OSError, ValueError):
            self.handleError(record)


logger = logging.getLogger("mayo")
logger.setLevel(logger.level or logging.INFO)  # a wait of minutes should not go unexplained
logger.addHandler(_Console())
notice, warn = logger.info, logger.warning


def progress_bar(shown: bool, *, total: int | None, unit: str, label: str | None = None) -> Any:
    """Return a bar on standard error, or a widget in Jupyter. It appears only after a moment."""
    from tqdm.auto import tqdm

    return tqdm(
        total=total,
        desc=label,
        unit=unit,
        unit_scale=total is None or total >= 10_000,
        disable=not shown or sys.stderr is None,
        delay=_DELAY_SECONDS,
        leave=False,
    )
