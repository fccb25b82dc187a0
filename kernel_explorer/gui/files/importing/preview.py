"""The picture that the chosen columns would give."""

import numpy as np
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.legend import LEGEND_HEIGHT, draw_legend
from kernel_explorer.drawing.markers import draw_points, marker_radius
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.drawing.words import draw_empty_state
from kernel_explorer.formatting import number, printable
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.scene.choices import default_model
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.common.marks import marks

_MOST_PICTURES = 24
_GREYS = np.repeat(np.arange(256.0), 3).reshape(256, 3)


def _some_pictures(data: Dataset, shape: PixelShape) -> list[tuple[Array, str]]:
    """The first of each class, then the second of each, and so on."""
    rows = np.arange(len(data))
    if data.classes:
        turns = np.zeros(len(data), int)
        for label in range(len(data.classes)):
            turns[data.targets == label] = np.arange((data.targets == label).sum())
        rows = np.lexsort((data.targets, turns))
    rows = rows[:_MOST_PICTURES]
    values = data.items[rows]
    greys = np.rint(255 * (values - values.min()) / (np.ptp(values) or 1)).astype(np.intp)
    captions = [str(label) if data.classes else number(label) for label in data.labels[rows].tolist()]
    return [(grey.reshape(shape), text if data.labelled else "") for grey, text in zip(greys, captions, strict=True)]


def _draw_pictures(ink: Ink, rect: Rect, pictures: list[tuple[Array, str]]) -> None:
    """In three rows, and in their own proportions."""
    height, width = pictures[0][0].shape
    gap, caption = ink.theme.px(8), ink.theme.px(18)
    size = min((rect.height / 3 - caption) / height, rect.width / width)
    step = max(size * width, ink.theme.px(40)) + gap
    across = max(1, int((rect.width + gap) // step))
    left = rect.centre_x - (min(across, len(pictures)) - 1) * step / 2
    for i, (greys, text) in enumerate(pictures[: 3 * across]):
        x, top = left + i % across * step, rect.top + i // across * rect.height / 3
        place = Rect(x - size * width / 2, top, size * width, size * height)
        ink.image(place, greys, _GREYS, smooth=size < 2)
        ink.frame(place)
        ink.text(x, place.bottom + caption / 2, printable(text), ink.theme.muted, 11, "centre", room=step - 2)


class Preview(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._scene: Scene | None = None
        self.pictures: list[tuple[Array, str]] = []  # greys from 0 to 255, and a caption
        self.text = ""
        self.setMinimumSize(320, 220)

    def display(self, data: Dataset | None, problem: str) -> None:
        self._scene, self.pictures = None, []
        self.text = problem or "These items have no coordinates. They will be shown in feature space."
        if data is not None and data.pixel_shape:
            self.pictures = _some_pictures(data, data.pixel_shape)
        elif data is not None and data.dimension:
            levels = {level.feature for level in data.levels}
            axes = sorted(range(data.dimension), key=lambda i: data.features[i] in levels)[:2]  # numbers come first
            shown = data.take_features(list(axes))
            self._scene = Scene(shown, model=default_model(data))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            ink, scene = Ink(QtPainter(painter), self._theme), self._scene
            rect = Rect(0, 0, self.width(), self.height())
            ink.box(rect.adjusted(0.5, 0.5, -0.5, -0.5), self._theme.paper, self._theme.line)
            if self.pictures:
                _draw_pictures(ink, rect.adjusted(10, 10, -10, -6), self.pictures)
                return
            if scene is None:
                draw_empty_state(ink, rect, self.text)
                return
            plot = Plot(inside_axes(rect, self._theme, LEGEND_HEIGHT), Box.around(scene.positions))
            looks = marks(scene, None)
            draw_axes(ink, plot, *scene.axis_titles, dated=scene.dated_axes)
            draw_points(
                ink, plot.pixels(scene.positions), looks, marker_radius(len(scene.data), rect, self._theme), plot.rect
            )
            draw_legend(ink, plot.rect, scene, looks)
