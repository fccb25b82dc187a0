"""What the plane and the curve share: axes, editable points, tools and overlays."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QWidget

from kernel_explorer.arrays import Array
from kernel_explorer.engine.overlays import OVERLAYS
from kernel_explorer.engine.wording import describe_dates, describe_place
from kernel_explorer.formatting import number
from kernel_explorer.gui import tools
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.layers.ink import Ink
from kernel_explorer.gui.layers.kept import KeptLayer
from kernel_explorer.gui.layers.legend import LEGEND_HEIGHT, draw_legend
from kernel_explorer.gui.layers.notices import draw_notice, draw_tag
from kernel_explorer.gui.layers.plot import Plot, draw_axes, inside_axes
from kernel_explorer.gui.layers.points import marks
from kernel_explorer.gui.overlays import make_overlay
from kernel_explorer.gui.theme import Theme, colour
from kernel_explorer.gui.views.base import Drag, Hover, Pointer, Sheet, View
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings.lines import LinesSettings
from kernel_explorer.scene.view_edits import with_view

_ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
_MOST_LABELS = 60


class CanvasView(View):
    dimension: int

    def __init__(self) -> None:
        super().__init__()
        self._overlays = {name: make_overlay(name) for name in OVERLAYS}
        self._model, self._axes = KeptLayer(), KeptLayer()
        self._rect: QRectF | None = None
        self._band: QRectF | None = None  # the selection box being dragged
        self._ring: Array | None = None  # where the brush or eraser is
        self._cursor: Array | None = None  # the keyboard's pointer

    def draw_model(self, sheet: Sheet, plot: Plot) -> None:
        raise NotImplementedError

    def draw_above(self, sheet: Sheet, plot: Plot) -> None:
        """Anything of the model's that belongs over the points."""

    def draw_axes(self, sheet: Sheet, plot: Plot, x_title: str, y_title: str) -> None:
        draw_axes(sheet.ink, plot, x_title, y_title, dated=sheet.scene.dated_axes)

    def notice(self, sheet: Sheet) -> str:
        return sheet.remark

    def area(self, rect: QRectF, theme: Theme) -> QRectF:
        self._rect = inside_axes(rect, theme, LEGEND_HEIGHT)
        return self._rect

    def plot(self, scene: Scene) -> Plot | None:
        """Where things are now; None before it has a size, or while the data does not suit this view."""
        if self._rect is None or scene.data.dimension != self.dimension:
            return None
        return Plot(self._rect, scene.view.visible(self._rect.width(), self._rect.height()))

    def paint(self, sheet: Sheet) -> None:
        """The points and axes come from the present scene, so they never wait for the solver."""
        if self._model_hidden(sheet.scene):
            sheet = replace(sheet, scene=with_view(sheet.scene, layers=sheet.scene.view.layers & {"legend"}))
        scene, ink = sheet.scene, sheet.ink
        self.area(sheet.rect, sheet.theme)
        plot = self.plot(scene)
        if plot is None:
            super().paint(replace(sheet, frame=sheet.frame if sheet.figure is None else None))
            return
        self._drawn = []
        current = sheet.figure is not None and not sheet.stale
        extras = [(self._overlays[name], figure) for name, figure in sheet.figure.overlays.items()] if current else []
        self._draw_backdrop(sheet, plot)
        looks, pixels = marks(scene, sheet.fitted if current else None), plot.pixels(scene.positions)
        with ink.clipped(plot.rect):
            for overlay, figure in extras:
                overlay.under(sheet, plot, figure)
            self.draw_points(sheet, plot.rect, pixels, scene.data.ids, looks)
            if current:
                self._draw_coefficients(sheet, plot)
                self.draw_above(sheet, plot)
            for overlay, figure in extras:
                overlay.over(sheet, plot, figure)
            self._draw_tool(sheet)
        if "legend" in scene.view.layers:
            draw_legend(ink, plot.rect, scene, looks)
        text = "Solving…" if sheet.stale else self.notice(sheet) if current else sheet.frame and sheet.frame.message
        if text:
            draw_notice(ink, plot.rect, text)

    def controls(self, document: Document) -> list[QWidget]:
        return [widget for overlay in self._overlays.values() for widget in overlay.controls(document)]

    def press(self, pointer: Pointer, document: Document) -> Drag | None:
        plot, tool = self.plot(document.scene), document.tool
        self._cursor = None
        if plot is None or not plot.contains(pointer.at):
            return None
        if pointer.pan:
            return tools.pan(pointer, plot, document)
        for overlay in reversed(self._overlays.values()):
            if drag := overlay.press(pointer, plot, document):
                return drag
        if tool in ("brush", "erase"):
            return self._ringed((tools.brush if tool == "brush" else tools.erase)(pointer, plot, document))
        point = self.point_at(pointer.at)
        if point is not None:
            return tools.grab(pointer, plot, document, point)
        if tool == "select" or (tool == "add" and pointer.shift):
            return self._banded(pointer, tools.select(pointer, plot, document))
        return tools.add(pointer, plot, document) if tool == "add" else None

    def hover(self, pointer: Pointer, document: Document) -> Hover:
        plot, fitted = self.plot(document.scene), document.current
        self._ring = None
        if plot is None or not plot.contains(pointer.at):
            return Hover()
        for overlay in reversed(self._overlays.values()):
            if found := overlay.hover(pointer, plot, document):
                return found
        if document.tool in ("brush", "erase"):
            self._ring = pointer.at
            return Hover()
        found = super().hover(pointer, document)
        if self._model_hidden(document.scene):
            return Hover(ids=found.ids, grab=bool(found.ids))
        if found.ids:
            return replace(found, grab=True)
        if fitted and fitted.fit.has_model:
            place, beside = plot.data(np.array([pointer.at, pointer.at + 1]))[:, : self.dimension]
            dates = describe_dates(fitted.scene.data, place, np.abs(beside - place))
            return Hover([*dates, describe_place(fitted, place)])
        return found

    def wheel(self, pointer: Pointer, notches: float, document: Document) -> None:
        if plot := self.plot(document.scene):
            x, y = plot.data(pointer.at).tolist()
            tools.zoom(document, 0.85**notches, (x, y))

    def key(self, name: str, document: Document) -> bool:
        """Arrows move the selection, or else a pointer that Return clicks with. With Shift they pan."""
        plot, arrow = self.plot(document.scene), _ARROWS.get(name.removeprefix("Shift+"))
        if plot is None:
            return False
        centre = np.array([plot.rect.center().x(), plot.rect.center().y()])
        here = Pointer(centre if self._cursor is None else self._cursor)
        if name == "Escape":
            self._cursor = None
            return False
        if arrow and name.startswith("Shift+"):
            tools.pan(here, plot, document)(Pointer(here.at - 40 * np.array(arrow)))
        elif arrow and document.selection:
            tools.move(here, plot, document, document.selection)(Pointer(here.at + 5 * np.array(arrow)))
        elif arrow:
            self._cursor = plot.clamped(here.at + 10 * np.array(arrow), inset=2)
        elif name.endswith("Return"):
            point = self.point_at(here.at)
            if point is not None and document.tool in ("add", "select"):
                document.set_interaction(selection=document.selection ^ {point})
            elif drag := self.press(replace(here, right=name != "Return"), document):
                drag(replace(here, released=True))
            document.end_undo_group()
            self._cursor = here.at
        return True

    def blur(self) -> None:
        self._cursor = None

    def _draw_backdrop(self, sheet: Sheet, plot: Plot) -> None:
        """A slider leaves the axes as they are, and a point among many moves several times between two frames."""
        scene = sheet.scene
        x_title, y_title = (_title(scene, name) for name in scene.axis_titles)

        def model(ink: Ink) -> None:
            with ink.clipped(plot.rect, 0.2 if sheet.stale else 1):
                self.draw_model(replace(sheet, ink=ink), plot)

        def axes(ink: Ink) -> None:
            self.draw_axes(replace(sheet, ink=ink), plot, x_title, y_title)

        if sheet.figure is not None:
            self._model.draw(sheet.ink, sheet.rect, (sheet.frame, sheet.stale, plot, scene.view.layers), model)
        self._axes.draw(
            sheet.ink, sheet.rect, (plot, x_title, y_title, scene.dated_axes, scene.task, scene.class_names), axes
        )

    def _model_hidden(self, scene: Scene) -> bool:
        """While the user is trying to beat it."""
        return self.dimension == 2 and scene.view.get(LinesSettings).hides_model

    def _ringed(self, drag: Drag) -> Drag:
        def ringed(to: Pointer) -> None:
            self._ring = None if to.released else to.at
            drag(to)

        return ringed

    def _banded(self, start: Pointer, drag: Drag) -> Drag:
        def banded(to: Pointer) -> None:
            self._band = None if to.released else QRectF(QPointF(*start.at), QPointF(*to.at)).normalized()
            drag(to)

        return banded

    def _draw_tool(self, sheet: Sheet) -> None:
        ink, accent = sheet.ink, sheet.theme.accent
        if self._band:
            ink.box(self._band, colour(accent, 0.1), accent)
        if self._ring is not None:
            ink.circle(self._ring[0], self._ring[1], tools.REACH, colour(accent, 0.08), accent)
        if self._cursor is not None:
            arms = np.array([[12, 0], [0, 12]])
            ink.segments(self._cursor - arms, self._cursor + arms, accent, 2)

    def _draw_coefficients(self, sheet: Sheet, plot: Plot) -> None:
        coef = sheet.fitted.coef
        if "coefficients" not in sheet.scene.view.layers or coef.shape[1] != 1:
            return
        taken: list[QRectF] = []
        pixels = plot.pixels(sheet.fitted.scene.positions)
        for row in np.argsort(-np.abs(coef[:, 0]), kind="stable")[: min(_MOST_LABELS, np.count_nonzero(coef))]:
            text, (x, y), px = number(coef[row, 0], 2), pixels[row].tolist(), sheet.theme.px
            half = sheet.ink.width_of(text, 11) / 2 + px(4)
            for dx, dy in ((0, px(20)), (0, -px(20)), (half + px(12), 0), (-half - px(12), 0)):
                place = QRectF(x + dx - half, y + dy - px(8), 2 * half, px(16))
                covers = (np.abs(pixels - np.array([x + dx, y + dy])) < (half + px(4), px(12))).all(axis=1).any()
                if not covers and not any(place.intersects(other) for other in taken):
                    taken.append(draw_tag(sheet.ink, x + dx, y + dy, text))
                    break


def _title(scene: Scene, name: str) -> str:
    return f"{name} (the model sees it standardised)" if scene.scaled and name in scene.data.features else name
