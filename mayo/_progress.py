"""Progress bars."""

from typing import Any


def progress_bar(shown: bool, *, total: int | None, unit: str) -> Any:
    """Return a bar on standard error. It appears only once the work has taken half a second."""
    from tqdm import tqdm

    scaled = total is None or total >= 10_000
    return tqdm(
        total=total, unit=unit, unit_scale=scaled, disable=not shown, delay=0.5, leave=False
    )
