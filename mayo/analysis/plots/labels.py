"""Labels of points that cover neither a point nor each other."""

from collections.abc import Iterable, Sequence
from math import cos, hypot, pi, sin
from typing import Any

import numpy as np
from matplotlib.text import Text
from matplotlib.transforms import Bbox

Place = tuple[float, float]

_POINT = 4.5  # the radius of a marker, in points
_NEAR = 8  # a label that is further away gets a line
_OFFSETS = [
    (r * cos(turn * pi / 6), r * sin(turn * pi / 6))
    for r in (_NEAR, 16, 25, 36, 50)
    for turn in (2, 8, 0, 6, 4, 10, 1, 7, 3, 9, 5, 11)
]


class Labels:
    """An axes' labels. Their room depends on the figure's size, so each drawing places them."""

    def __init__(
        self, ax: Any, texts: Iterable[tuple[Place, str]], others: Sequence[Place]
    ) -> None:
        line = {"arrowstyle": "-", "linewidth": 0.4, "color": "grey", "shrinkA": 0, "shrinkB": 3}
        look = {"textcoords": "offset points", "size": 8, "in_layout": False, "arrowprops": line}
        self._ax = ax
        self._texts = [ax.annotate(text, place, (0, 0), **look) for place, text in texts]
        self._points = [*(x.xy for x in self._texts), *others]

    def arrange(self) -> None:
        """Put each at the nearest free place within the axes, or else at the least crowded."""
        scale, frame = self._ax.figure.dpi / 72, self._ax.get_window_extent()
        centres = self._ax.transData.transform(self._points) if self._points else []
        taken = [Bbox([x, x]).padded(_POINT * scale) for x in centres]
        for text, centre in zip(self._texts, centres, strict=False):
            text.arrow_patch.set_visible(False)
            text.set(position=(0, 0), ha="center", va="center")
            size = np.array(Text.get_window_extent(text).size) / 2
            choices: list[tuple[int, int, Any, Bbox]] = []
            for x, y in _OFFSETS:
                shift = np.array([x, y]) * (1 + 0.9 * size / scale / hypot(x, y))
                box = Bbox([centre + shift * scale - size, centre + shift * scale + size])
                outside = not all(frame.contains(*corner) for corner in box.get_points())
                choices.append((box.count_overlaps(taken) + outside, len(choices), shift, box))
                if not choices[-1][0]:
                    break
            _, number, shift, box = min(choices)
            text.set_position(tuple(shift))
            text.arrow_patch.set_visible(number >= 12)
            taken.append(box.padded(scale))
