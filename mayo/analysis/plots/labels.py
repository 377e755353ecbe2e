"""Labels that cover neither a point nor each other, and leave no doubt whose they are."""

from collections.abc import Iterable, Sequence
from math import cos, hypot, pi, sin
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

Place = tuple[float, float]
Pixels = NDArray[np.float64]  # a place on the canvas, or a row for each of several

_POINTS_AN_INCH = 72
_MARKER_RADIUS = 4.5  # in points, as are the distances
_NEAR = 11  # a point that is nearer than this to a label would seem to be the one that it names
_DISTANCES = (8, 16, 25, 36, 50, 68, 90)  # a label that is further away than the first gets a line
_DIRECTIONS = (2, 8, 0, 6, 4, 10, 1, 7, 3, 9, 5, 11)  # in twelfths of a turn, the best first
_OFFSETS = [
    (distance * cos(direction * pi / 6), distance * sin(direction * pi / 6))
    for distance in _DISTANCES
    for direction in _DIRECTIONS
]


class _Choice(NamedTuple):
    """A place for a label. The least is the best."""

    clashes: int  # with points, other labels and the axes' edge
    doubts: int  # other points that are near it, and whatever its line or another one crosses
    rank: int  # in _OFFSETS
    shift: Place  # from the labelled point, in points
    box: Bbox  # in pixels
    line: Path | None  # to the labelled point, in pixels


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
        labels: list[_Choice] = []
        for text, centre in zip(self._texts, centres, strict=False):
            choice = self._best_choice(text, centre, centres, labels)
            text.set_position(choice.shift)
            if text.arrow_patch:
                text.arrow_patch.set_visible(choice.line is not None)
            labels.append(choice)

    def _best_choice(
        self, text: Annotation, centre: Pixels, centres: Pixels, placed: Sequence[_Choice]
    ) -> _Choice:
        scale, frame = self._pixels_a_point, self._ax.get_window_extent()
        text.set(position=(0, 0), ha="center", va="center")
        half_size = np.array(Text.get_window_extent(text).size) / 2  # without the line
        strangers = centres[np.hypot(*(centres - centre).T) > _MARKER_RADIUS * scale]
        markers = [Bbox([other, other]).padded(_MARKER_RADIUS * scale) for other in strangers]
        boxes = [label.box for label in placed]
        lines = [label.line for label in placed if label.line]
        choices = []
        for rank, (dx, dy) in enumerate(_OFFSETS):
            # An offset reaches the label's edge, so its centre lies further out.
            shift = np.array([dx, dy]) * (1 + 0.9 * half_size / scale / hypot(dx, dy))
            middle = centre + shift * scale
            box = Bbox([middle - half_size, middle + half_size]).padded(scale)
            clashes = box.count_overlaps(boxes) + _within(box, centres, _MARKER_RADIUS * scale)
            clashes += not all(frame.contains(*corner) for corner in box.get_points())
            doubts = _within(box, strangers, _NEAR * scale)
            line = Path([centre, middle]) if doubts or rank >= len(_DIRECTIONS) else None
            doubts += sum(other.intersects_bbox(box, filled=False) for other in lines)
            if line:
                doubts += sum(line.intersects_bbox(other, filled=False) for other in boxes)
                doubts += sum(line.intersects_bbox(other, filled=False) for other in markers)
            choices.append(_Choice(clashes, doubts, rank, (shift[0], shift[1]), box, line))
            if not clashes and not doubts:
                break
        return min(choices)


def _within(box: Bbox, centres: Pixels, distance: float) -> int:
    """Return how many points lie in a box, or within a distance of it."""
    outside = np.maximum(np.maximum(box.min - centres, centres - box.max), 0)
    return int((np.hypot(*outside.T) < distance).sum())
