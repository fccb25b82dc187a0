"""Panels side by side. Points are edited in any of them, and a click on a title makes that panel the scene."""

import math
from collections import Counter
from dataclasses import dataclass, replace

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.markers import draw_points, marker_radius
from kernel_explorer.drawing.plot import Plot, draw_dates_inside
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme, colour
from kernel_explorer.drawing.words import draw_heading
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import describe_point, status_word
from kernel_explorer.formatting import counted
from kernel_explorer.kernels import expression
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import toggle_side
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.canvas import tools
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.common.thumbnail import draw_thumbnail
from kernel_explorer.views.compare.figure import Panel, Panels, compute, depends_on
from kernel_explorer.views.compare.titles import TitleStyle, title_style
from kernel_explorer.views.compare.variants import CompareSettings
from kernel_explorer.views.gestures import Drag, Editor, Hover, Pointer
from kernel_explorer.views.tuning.score_map import swept, tunable

_HEADING = 20  # pixels, of a table's row or column heading
_SMALL_CELL = 120  # pixels of a cell's height, below which its title shrinks to leave room for its picture


@dataclass(frozen=True, eq=False)
class _Place:
    panel: Panel
    cell: Rect
    plot: Plot | None  # where the scene's own points can be edited


class CompareView(View[Panels]):
    listing = Listing("Compare", "Put fits, or two samples, side by side.", "Ctrl+7", "Compare", "compare")
    compute = staticmethod(compute)
    depends_on = staticmethod(depends_on)
    settings = CompareSettings
    has_axes = False
    narrow_shape = 1.0

    def __init__(self) -> None:
        super().__init__()
        self._places: list[_Place] = []
        self._columns = 1
        self._lit: int | None = None  # the panel that a click, or Return, would promote

    @staticmethod
    def status(fitted: SceneFit, figure: Panels) -> str:
        fits = [panel.thumbnail.fitted for panel in figure.panels if panel.thumbnail]
        words = Counter(map(status_word, fits)) + Counter({"solving…": len(figure.panels) - len(fits)})
        return " · ".join([counted(len(figure.panels), "fit"), *(f"{count} {word}" for word, count in words.items())])

    def area(self, rect: Rect, theme: Theme) -> Rect:
        return rect.adjusted(theme.px(10), theme.px(52), -theme.px(10), -4) if theme.captions else rect

    def forget(self) -> None:
        super().forget()
        self._places = []

    def draw(self, context: PaintContext, figure: Panels) -> None:
        ink, px, area = context.ink, context.theme.px, self.area(context.rect, context.theme)
        drawable = all(panel.variant.scene.data.dimension in (1, 2) for panel in figure.panels)
        caption = figure.caption if drawable else "This data has no plane to draw, so the panels show scores only."
        hint = ink.hint("Click a panel's top line to use that fit.")
        area = area.below(draw_heading(ink, context.rect, figure.headline, caption, hint, share=0.09).top)
        self._columns, rows = figure.columns, math.ceil(len(figure.panels) / figure.columns)
        in_table = drawable and bool(figure.panels[0].variant.row)
        if in_table:
            area = area.adjusted(px(_HEADING), px(_HEADING), 0, 0)
        width, height = area.width / figure.columns, area.height / rows
        height = height if drawable else min(height, px(130))
        if drawable and height < px(_SMALL_CELL):
            context = replace(context, ink=ink.at_scale(max(1.0, math.floor(10.5 * height / _SMALL_CELL) / 10)))
        title = title_style(context.ink, figure.panels, width - 7 - 2 * context.theme.px(6), drawable, in_table)
        for i, panel in enumerate(figure.panels):
            row, column = divmod(i, figure.columns)
            cell = Rect(area.left + column * width, area.top + row * height, width, height)
            if in_table and row == 0:
                ink.text(cell.centre_x, area.top - px(8), panel.variant.column, align="centre", bold=True, room=width)
            if in_table and column == 0:
                with ink.painter.turned(area.left - px(8), cell.centre_y, -90):
                    ink.text(0, 0, panel.variant.row, align="centre", bold=True, room=height)
            cell = cell.adjusted(3, 3, -3, -3).rounded()
            with context.ink.clipped(cell.adjusted(-2, -2, 2, 2)):
                self._places.append(_Place(panel, cell, self._draw_panel(context, cell, panel, i == self._lit, title)))

    @staticmethod
    def stands_for(scene: Scene, with_options: bool) -> set[str]:
        axes = {ref.name for ref in swept(scene)} if tunable(scene) else set()
        by = {"kernel": {"combine"}, "model": {"model"}, "grid": axes, "data": {"data", "combine"}}
        return set().union(*by.values()) if with_options else by[scene.view.get(CompareSettings).by]

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        if (index := self._index_at(pointer.at)) is None:
            return None
        plot, tool, point = self._places[index].plot, editor.tool, self.point_at(pointer.at)
        if plot is None or not plot.contains(pointer.at):
            if not (pointer.right or pointer.pan):
                self._promote(index, editor)
            return None
        if pointer.pan:
            return tools.pan(pointer, plot, editor)
        if tool in ("brush", "erase") or (point is None and tool in ("add", "select")):
            gesture = {"brush": tools.brush, "erase": tools.erase, "add": tools.add, "select": tools.select}[tool]
            return gesture(pointer, plot, editor)
        return None if point is None else tools.grab(pointer, plot, editor, point)

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        index, self._lit = self._index_at(pointer.at), None
        if index is None:
            return Hover()
        place = self._places[index]
        fitted = place.panel.thumbnail.fitted if place.panel.thumbnail else None
        if place.plot is None or not place.plot.contains(pointer.at):
            self._lit = index
            remark = [fitted.fit.message] if fitted and fitted.fit.notable else []
            scores = [score.full for score in place.panel.scores]
            kernel = expression(place.panel.variant.scene.kernel)
            return Hover([place.panel.variant.title, kernel, *scores, *remark, "Click to take this to the canvas."])
        if (point := self.point_at(pointer.at)) is None:
            return Hover()
        rows = fitted.scene.rows((point,)).tolist() if fitted else []
        return Hover(describe_point(fitted, rows[0]) if fitted and rows else [], frozenset({point}), True)

    def plot_at(self, pixel: Array, scene: Scene) -> Plot | None:
        return None if (index := self._index_at(pixel)) is None else self._places[index].plot

    def subject(self, context: PaintContext, figure: Panels | None) -> list[str]:
        phrases = []
        for panel in figure.panels if figure else []:
            words = [panel.variant.title, expression(panel.variant.scene.kernel)]
            if panel.scores:
                words.append(panel.scores[0].full)
            phrases.append(", ".join(words))
        return phrases

    def key_pressed(self, name: str, editor: Editor) -> bool:
        """Arrows pick a panel, and Return promotes it."""
        move = {"Left": -1, "Right": 1, "Up": -self._columns, "Down": self._columns}.get(name)
        if move and self._places:
            self._lit = 0 if self._lit is None else (self._lit + move) % len(self._places)
        elif name == "Return" and self._lit is not None and self._lit < len(self._places):
            self._promote(self._lit, editor)
        else:
            return False
        return True

    def _index_at(self, pixel: Array) -> int | None:
        return next((i for i, place in enumerate(self._places) if place.cell.contains(*pixel.tolist())), None)

    def _promote(self, index: int, editor: Editor) -> None:
        def promoted(scene: Scene) -> Scene:
            scene = self._places[index].panel.variant.promote(scene)
            return toggle_side(scene, "compare") if scene.main_view == "compare" else scene

        editor.apply(promoted)

    def _draw_panel(self, context: PaintContext, cell: Rect, panel: Panel, lit: bool, title: TitleStyle) -> Plot | None:
        ink, theme, px, variant = context.ink, context.theme, context.theme.px, panel.variant
        scene = variant.scene if variant.own_data else context.scene
        chosen = not (variant.own_data or ink.exact) and _choices(scene) == _choices(variant.scene)
        if scene.task != variant.scene.task:  # which sets heights and colours
            scene = replace(scene, model=variant.scene.model)
        pictured = scene.data.dimension == variant.scene.data.dimension and scene.data.dimension in (1, 2)
        ink.box(cell, theme.soft if lit else theme.panel)
        head = cell.adjusted(px(6), px(2), -px(6), 0)
        used = title(ink, head, panel)
        rect, plot = cell.adjusted(0, used + px(4), 0, 0), None
        fitted = panel.thumbnail.fitted if panel.thumbnail else None
        if pictured and min(rect.width, rect.height) > 8:
            plot = Plot(rect, scene.view.visible(rect.width, rect.height))
            ink.box(rect, theme.paper)
            with ink.clipped(rect):
                if panel.thumbnail:
                    draw_thumbnail(ink, plot, panel.thumbnail, context.scene.view.layers)
                draw_dates_inside(ink, plot, scene.dated_axes)
                pixels, looks = plot.pixels(scene.positions), marks(scene, fitted, context.scene.view.layers)
                if variant.own_data:
                    draw_points(ink, pixels, looks, marker_radius(len(pixels), rect, theme), rect)
                else:
                    self.draw_points(context, rect, pixels, scene.data.ids, looks)
        if fitted is None or not fitted.fit.has_model:
            text = context.worded(fitted.fit.message) if fitted else "Solving…"
            room = rect.adjusted(px(6), px(4), -px(6), 0)
            height = len(ink.wrapped(text, room.width, 11)) * ink.leading(11) + px(8)
            ink.box(Rect(rect.left, rect.top, rect.width, height), colour(theme.paper, 0.9 if pictured else 0.0))
            ink.paragraph(room, text, theme.muted, 11)
        ink.box(cell, None, theme.accent if chosen or lit else theme.line, width=1.8 if chosen else 1)
        return None if variant.own_data else plot


def _choices(scene: Scene) -> tuple[object, ...]:
    return scene.kernel, scene.model, scene.feature_map
