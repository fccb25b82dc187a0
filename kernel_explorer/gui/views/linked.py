"""What the views that explain a fit share: the marks of one pair of classes, and table rows that stand for points."""

from dataclasses import replace

from PySide6.QtCore import QRectF

from kernel_explorer.arrays import Array
from kernel_explorer.engine.pairs import Pair
from kernel_explorer.gui.layers.legend import draw_legend
from kernel_explorer.gui.layers.points import Marks, marks
from kernel_explorer.gui.views.base import Sheet, View


class LinkedView(View):
    def __init__(self) -> None:
        super().__init__()
        self.point_rows: list[tuple[QRectF, int]] = []

    def paint(self, sheet: Sheet) -> None:
        self.point_rows = []
        super().paint(sheet)

    def point_at(self, pixel: Array) -> int | None:
        x, y = pixel.tolist()
        return next((point for rect, point in self.point_rows if rect.contains(x, y)), super().point_at(pixel))


def pair_marks(sheet: Sheet, pair: Pair) -> Marks:
    return marks(pair.fitted.scene, pair.fitted, sheet.scene.view.layers).take(pair.rows)


def draw_pair_legend(sheet: Sheet, area: QRectF, pair: Pair, looks: Marks) -> None:
    scene = pair.fitted.scene
    if "legend" in sheet.scene.view.layers:
        draw_legend(sheet.ink, area, replace(scene, data=scene.data.take(pair.rows)) if pair.name else scene, looks)
