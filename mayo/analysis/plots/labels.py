"""Labels of points that cover neither a point nor each other."""

from collections.abc import Iterable, Sequence
from math import cos, hypot, pi, sin
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

Place = tuple[float, float]

_POINTS_AN_INCH = 72
_MARKER_RADIUS = 4.5  # in points, as are the distances
_DISTANCES = (8, 16, 25, 36, 50)  # a label that is further away than the first gets a line
_DIRECTIONS = (2, 8, 0, 6, 4, 10, 1, 7, 3, 9, 5, 11)  # in twelfths of a turn, the best first
_OFFSETS = [
    (distance * cos(direction * pi / 6), distance * sin(direction * pi / 6))
    for distance in _DISTANCES
    for direction in _DIRECTIONS
]


class _Choice(NamedTuple):
    """A place for a label. The least is the best."""

    clashes: int
    rank: int  # in _OFFSETS
    shift: Place  # from the labelled point, in points
    box: Bbox  # in pixels


class Labels:
    """An axes' labels. Their room depends on the figure's size, so each drawing places them."""

    def __init__(
        self, ax: Axes, texts: Iterable[tuple[Place, str]], others: Sequence[Place]
    ) -> None:
        line = {"arrowstyle": "-", "linewidth": 0.4, "color": "grey", "shrinkA": 0, "shrinkB": 3}
        self._ax = ax
        self._texts = [
            ax.annotate(
                text,
                place,
                (0, 0),
                textcoords="offset points",
                size=8,
                in_layout=False,
                arrowprops=line,
            )
            for place, text in texts
        ]
        self._points = [*(text.xy for text in self._texts), *others]

    @property
    def _pixels_a_point(self) -> float:
        return self._ax.figure.dpi / _POINTS_AN_INCH

    def arrange(self) -> None:
        """Put each label at the nearest free place within the axes, or else the least crowded."""
        if not self._texts:
            return
        centres = self._ax.transData.transform(self._points)
        radius = _MARKER_RADIUS * self._pixels_a_point
        taken = [Bbox([centre, centre]).padded(radius) for centre in centres]
        for text, centre in zip(self._texts, centres, strict=False):
            choice = self._best_choice(text, centre, taken)
            text.set_position(choice.shift)
            if text.arrow_patch:
                text.arrow_patch.set_visible(choice.rank >= len(_DIRECTIONS))
            taken.append(choice.box.padded(self._pixels_a_point))

    def _best_choice(
        self, text: Annotation, centre: NDArray[np.float64], taken: Sequence[Bbox]
    ) -> _Choice:
        scale, frame = self._pixels_a_point, self._ax.get_window_extent()
        text.set(position=(0, 0), ha="center", va="center")
        half_size = np.array(Text.get_window_extent(text).size) / 2  # without the line
        choices = []
        for rank, (dx, dy) in enumerate(_OFFSETS):
            # An offset reaches the label's edge, so its centre lies further out.
            shift = np.array([dx, dy]) * (1 + 0.9 * half_size / scale / hypot(dx, dy))
            middle = centre + shift * scale
            box = Bbox([middle - half_size, middle + half_size])
            clashes = box.count_overlaps(taken)
            if not all(frame.contains(*corner) for corner in box.get_points()):
                clashes += 1
            choices.append(_Choice(clashes, rank, (shift[0], shift[1]), box))
            if not clashes:
                break
        return min(choices)
