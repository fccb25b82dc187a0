"""The picture that the chosen columns would give."""

import numpy as np
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kernel_explorer.analysis.box import Box
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.items import draw_point
from kernel_explorer.drawing.legend import LEGEND_HEIGHT, draw_legend
from kernel_explorer.drawing.markers import draw_points, marker_radius
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.drawing.words import draw_empty_state
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.scene.choices import default_model
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.common.items import draw_captions, short_label, tile_places
from kernel_explorer.views.common.marks import marks

_MOST_PICTURES = 24


def _some_rows(data: Dataset) -> list[int]:
    """The first of each class, then the second of each, and so on."""
    turns = np.zeros(len(data), int)
    for label in range(len(data.classes)):
        turns[data.targets == label] = np.arange((data.targets == label).sum())
    order = np.lexsort((data.targets, turns)) if data.classes else np.arange(len(data))
    return list(order[:_MOST_PICTURES].tolist())


def _draw_pictures(ink: Ink, rect: Rect, data: Dataset) -> None:
    rows = _some_rows(data)
    for row, place in zip(rows, tile_places(rect, ink.theme, data, len(rows), 1), strict=True):
        draw_point(ink, place, data, row)
        ink.frame(place)
        draw_captions(ink, place, [short_label(data, row)])


class Preview(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._scene: Scene | None = None
        self.pictures: Dataset | None = None
        self.text = ""
        self.setMinimumSize(320, 220)

    def display(self, data: Dataset | None, problem: str) -> None:
        self._scene, self.pictures = None, None
        self.text = problem or "These items have no coordinates. They will be shown in feature space."
        if data is not None and data.pixel_shape:
            self.pictures = data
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
