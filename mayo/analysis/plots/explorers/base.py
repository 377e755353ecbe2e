"""What the explorers share: a picture that always belongs to the present values of the controls.

A widget lives in the kernel, and a saved notebook holds only its name. So an explorer has two
outputs: the *live* widget, and a *still* of the present picture, which is plain HTML and can be
saved. The still's style sheet shows whichever of the two works.
"""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from html import escape
from threading import RLock
from typing import TYPE_CHECKING

from mayo._support.extras import require
from mayo.analysis.plots.style import Figure
from mayo.errors import MayoError

if TYPE_CHECKING:
    from IPython.display import DisplayHandle
    from ipywidgets import Dropdown, IntSlider, ValueWidget, Widget

_DRAWING = "Drawing..."
_INTERRUPTED = "Drawing was interrupted. Move a control to draw again."
_WITHOUT_KERNEL = "Run this cell in Jupyter to get the controls."
_LABEL_WIDTH = "7.5em"

# The first rule hides the still while its widget works. The second hides JupyterLab's output before
# the still, if that has no widget that works: it would show an error, or controls that do nothing.
_STILL = """\
<div class="mayo-still mayo-still-{name}"><style>
:root:has(.mayo-live-{name}:not(.jupyter-widgets-disconnected)) .mayo-still-{name}
{{display: none}}
.jp-OutputArea-child:has(+ * .mayo-still):not(:has(.mayo-live:not(.jupyter-widgets-disconnected)))
{{display: none}}
</style>{picture}<p>{text}</p></div>"""


class Explorer:
    """Controls that redraw a picture. Make one the last line of a notebook's cell to show it.

    Attributes:
        controls: The widgets, by name. Setting one's ``value`` has the effect of moving it.
        figure: The picture for the present values, or None if there is none.
        message: Why there is no picture, as when the values make no valid design.
    """

    def __init__(self, controls: Mapping[str, "ValueWidget"], *below: "Widget") -> None:
        widgets = require("notebooks", "ipywidgets")
        self.controls = dict(controls)
        self.figure: Figure | None = None
        self.message = ""
        self._lock = RLock()  # the end of a synthesis redraws from another thread
        self._adjusting = False
        self._stills: list[DisplayHandle] = []
        self._image, self._text = widgets.Image(format="png"), widgets.HTML()
        rows = widgets.Box(list(controls.values()), layout={"flex_flow": "row wrap"})
        self._box = widgets.VBox([rows, *below, self._text, self._image])
        self._box.add_class("mayo-live").add_class(f"mayo-live-{self._box.model_id}")
        for name, control in controls.items():
            control.description = name
            control.style.description_width = _LABEL_WIDTH
            control.observe(lambda _, moved=name: self._redraw(moved), "value")
        self._redraw()

    def _adjust(self, moved: str | None) -> None:
        """Bring the other controls into line with the one that was ``moved``, if any was."""

    def _draw(self) -> Figure:
        """Return the picture for the controls' values, or raise a ``MayoError`` that says why."""
        raise NotImplementedError

    @contextmanager
    def _not_following(self) -> Iterator[None]:
        """Let the explorer set controls without taking that for the user's doing."""
        self._adjusting = True
        try:
            yield
        finally:
            self._adjusting = False

    def _redraw(self, moved: str | None = None) -> None:
        with self._lock:
            if self._adjusting:
                return
            try:
                self._show(None, _DRAWING)  # first, so that no failure leaves the old picture
                with self._not_following():
                    self._adjust(moved)
                self._show(self._draw(), "")
            except MayoError as error:
                self._show(None, str(error))
            except KeyboardInterrupt:
                self._show(None, _INTERRUPTED)
                raise

    def _show(self, figure: Figure | None, message: str) -> None:
        if figure:
            self._image.value = figure._repr_png_()
        self.figure, self.message = figure, message
        # A hidden picture keeps its room, so the page does not jump.
        self._image.layout.visibility = "visible" if figure else "hidden"
        self._text.value = escape(message) or "&nbsp;"
        for still in self._stills:
            still.update(self._still(), raw=True)

    def _still(self) -> dict[str, str]:
        """Return the present picture and values, in the forms that a notebook can save."""
        values = ", ".join(f"{name} = {control.value}" for name, control in self.controls.items())
        if self.figure:
            png = b64encode(self._image.value).decode()
            picture = f'<img alt="The picture of an explorer" src="data:image/png;base64,{png}">'
            text = f"This picture is for {values}. {_WITHOUT_KERNEL}"
        else:
            picture, text = "", f"There is no picture for {values}. {_WITHOUT_KERNEL}"
        html = _STILL.format(name=self._box.model_id, picture=picture, text=escape(text))
        return {"text/html": html, "text/plain": text}

    def _ipython_display_(self) -> None:
        from IPython.display import display

        # Where a widget cannot show, as in a notebook that is not trusted, its text does.
        display(self._box._repr_mimebundle_() | {"text/plain": ""}, raw=True)
        self._stills.append(display(self._still(), raw=True, display_id=True))


def slider(value: int, least: int, most: int, step: int = 1) -> "IntSlider":
    """Return a slider whose range is widened, if need be, to hold its first value."""
    make = require("notebooks", "ipywidgets").IntSlider
    ends = {"min": min(least, value), "max": max(most, value)}
    return make(value, **ends, step=step, continuous_update=False)


def menu(value: object, choices: Iterable[object]) -> "Dropdown":
    """Return a menu of choices."""
    return require("notebooks", "ipywidgets").Dropdown(options=list(choices), value=value)
