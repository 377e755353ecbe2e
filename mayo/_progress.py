"""Progress bars."""

from typing import Any

_DELAY_SECONDS = 0.5


def progress_bar(shown: bool, *, total: int | None, unit: str) -> Any:
    """Return a bar on standard error. It appears only once the work has taken a moment."""
    from tqdm import tqdm

    scaled = total is None or total >= 10_000
    return tqdm(
        total=total,
        unit=unit,
        unit_scale=scaled,
        disable=not shown,
        delay=_DELAY_SECONDS,
        leave=False,
    )
