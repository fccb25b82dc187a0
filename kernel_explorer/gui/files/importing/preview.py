"""The picture that the chosen columns would give."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kernel_explorer.analysis.box import Box
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.legend import LEGEND_HEIGHT, draw_legend
from kernel_explorer.drawing.markers import draw_points, marker_radius
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.drawing.words import draw_empty_state
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.scene.choices import default_model
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.common.marks import marks


class Preview(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._scene: Scene | None = None
        self.text = ""
        self.setMinimumSize(320, 220)

    def display(self, data: Dataset | None, problem: str) -> None:
        self._scene = None
        self.text = problem or "These items have no coordinates. They will be shown in feature space."
        if data is not None and data.dimension:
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
