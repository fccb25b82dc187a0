"""Panels side by side. Points are edited in any of them, and a click on a title makes that panel the scene."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.markers import Marks, draw_points, marker_radius
from kernel_explorer.drawing.plot import Plot, draw_dates_inside, near_pixels
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import draw_level_lines, draw_shade
from kernel_explorer.drawing.theme import Theme, colour
from kernel_explorer.drawing.words import draw_heading
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import describe_point, status_word
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import expression
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import toggle_side
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.canvas import tools
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.common.thumbnail import draw_thumbnail
from kernel_explorer.views.compare.baselines import BaselineAnswers
from kernel_explorer.views.compare.chart import draw_chart
from kernel_explorer.views.compare.figure import Panel, Panels, compute, depends_on
from kernel_explorer.views.compare.titles import TitleStyle, title_style
from kernel_explorer.views.compare.variants import TEST_SPLIT, CompareSettings
from kernel_explorer.views.controls import Button, ControlList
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
        ours = sum(panel.variant.baseline is None for panel in figure.panels)
        words = Counter(map(status_word, fits)) + Counter({"solving…": ours - len(fits)})
        others = [counted(len(figure.panels) - ours, "baseline")] if ours < len(figure.panels) else []
        return " · ".join([counted(ours, "fit"), *(f"{count} {word}" for word, count in words.items()), *others])

    def area(self, rect: Rect, theme: Theme) -> Rect:
        return rect.adjusted(theme.px(10), theme.px(52), -theme.px(10), -4) if theme.captions else rect

    def forget(self) -> None:
        super().forget()
        self._places = []

    def draw(self, context: PaintContext, figure: Panels) -> None:
        ink, px, area = context.ink, context.theme.px, self.area(context.rect, context.theme)
        has_baselines = any(panel.variant.baseline for panel in figure.panels)
        clicked = "a panel's top line" if figure.pictured else "a row"
        hint = "" if has_baselines else ink.hint(f"Click {clicked} to use that fit.")
        words = figure.caption, figure.floor, hint
        share = 0.09 if figure.pictured else 0.2
        area = area.below(draw_heading(ink, context.rect, figure.headline, *words, share=share).top)
        if not figure.pictured:
            own = next((i for i, panel in enumerate(figure.panels) if _is_scenes_own(context, panel)), None)
            cells = draw_chart(ink, area, figure, [_remark(context, each) for each in figure.panels], self._lit, own)
            self._columns = 1
            self._places = [_Place(panel, cell, None) for panel, cell in zip(figure.panels, cells, strict=True)]
            return
        self._columns, rows = figure.columns, math.ceil(len(figure.panels) / figure.columns)
        if in_table := bool(figure.panels[0].variant.row):
            area = area.adjusted(px(_HEADING), px(_HEADING), 0, 0)
        width, height = area.width / figure.columns, area.height / rows
        if height < px(_SMALL_CELL):
            context = replace(context, ink=ink.at_scale(max(1.0, math.floor(10.5 * height / _SMALL_CELL) / 10)))
        title = title_style(context.ink, figure.panels, width - 7 - 2 * context.theme.px(6), in_table)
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
        return set().union(*by.values()) if with_options else by.get(scene.view.get(CompareSettings).by, set())

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return name != "k" or scene.view.get(CompareSettings).by == "neighbours"

    def controls(self, editor: Editor, figure: Panels | None) -> ControlList:
        scene = editor.scene
        split = replace(TEST_SPLIT, last=scene.data.chronology is not None)

        def hold() -> None:
            editor.apply(lambda present: hold_out(present, split))

        wanted = scene.view.get(CompareSettings).by != "data" and len(scene.data) > 4 and not scene.data.test.any()
        share = f"{'the latest ' if split.last else ''}{split.fraction:.0%}"
        tip = f"Hide {share} of the points from every model, and score the models on those."
        return [Button("compare-hold-out", "Hold out test points", tip, hold, shown=wanted and not editor.in_lesson)]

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
            if place.panel.variant.baseline:
                return Hover([place.panel.variant.title, *scores])
            kernel = expression(place.panel.variant.scene.kernel)
            return Hover([place.panel.variant.title, kernel, *scores, *remark, "Click to take this to the canvas."])
        if (point := self.point_at(pointer.at)) is None:
            return Hover()
        if answers := place.panel.answers:
            return Hover(_about_point(answers, point), frozenset({point}), True)
        rows = fitted.scene.rows((point,)).tolist() if fitted else []
        return Hover(describe_point(fitted, rows[0]) if fitted and rows else [], frozenset({point}), True)

    def plot_at(self, pixel: Array, scene: Scene) -> Plot | None:
        return None if (index := self._index_at(pixel)) is None else self._places[index].plot

    def subject(self, context: PaintContext, figure: Panels | None) -> list[str]:
        phrases = []
        for panel in figure.panels if figure else []:
            kernel = [] if panel.variant.baseline else [expression(panel.variant.scene.kernel)]
            phrases.append(", ".join([panel.variant.title, *kernel, *(score.full for score in panel.scores[:2])]))
        return [*phrases, figure.floor] if figure else []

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

        if not self._places[index].panel.variant.baseline:
            editor.apply(promoted)

    def _draw_panel(self, context: PaintContext, cell: Rect, panel: Panel, lit: bool, title: TitleStyle) -> Plot | None:
        ink, theme, px, variant = context.ink, context.theme, context.theme.px, panel.variant
        scene = variant.scene if variant.own_data else context.scene
        chosen, layers = _is_scenes_own(context, panel), context.scene.view.layers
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
                    draw_thumbnail(ink, plot, panel.thumbnail, layers)
                if panel.answers:
                    _draw_answers(context, plot, panel.answers)
                draw_dates_inside(ink, plot, scene.dated_axes)
                pixels, looks = plot.pixels(scene.positions), marks(scene, fitted, layers)
                if panel.answers and "mistakes" in layers:
                    looks = _with_mistakes(looks, scene, panel.answers)
                if variant.own_data:
                    draw_points(ink, pixels, looks, marker_radius(len(pixels), rect, theme), rect)
                else:
                    self.draw_points(context, rect, pixels, scene.data.ids, looks)
        if text := _remark(context, panel):
            room = rect.adjusted(px(6), px(4), -px(6), 0)
            height = len(ink.wrapped(text, room.width, 11)) * ink.leading(11) + px(8)
            ink.box(Rect(rect.left, rect.top, rect.width, height), colour(theme.paper, 0.9 if pictured else 0.0))
            ink.paragraph(room, text, theme.muted, 11)
        ink.box(cell, None, theme.accent if chosen or lit else theme.line, width=1.8 if chosen else 1)
        return None if variant.own_data else plot


def _remark(context: PaintContext, panel: Panel) -> str:
    """Why it has no scores, if it has none."""
    if panel.results:
        return ""
    return context.worded(panel.thumbnail.fitted.fit.message) if panel.thumbnail else "Solving…"


def _draw_answers(context: PaintContext, plot: Plot, answers: BaselineAnswers) -> None:
    ink, layers = context.ink, context.scene.view.layers
    if answers.surface:
        if "surface" in layers:
            draw_shade(ink, plot, answers.surface, context.fitted.fit)
        draw_level_lines(ink, plot, answers.surface, layers - {"levels"}, 0.8)
    if answers.curve is not None and "boundary" in layers:
        ink.lines([near_pixels(plot, answers.curve)], context.theme.ink, 1.8)


def _with_mistakes(looks: Marks, scene: Scene, answers: BaselineAnswers) -> Marks:
    """The answers may be an edit behind, so they are matched by id."""
    return replace(looks, wrong=np.isin(scene.data.ids, answers.scene.data.ids[answers.wrong]))


def _about_point(answers: BaselineAnswers, point: int) -> list[str]:
    scene, data = answers.scene, answers.scene.data
    if not len(rows := scene.rows((point,))):
        return []
    row = int(rows[0])
    truth, said = (
        number(value, 4) if scene.classes is None else data.classes[value]
        for value in (scene.targets[row], answers.predicted[row])
    )
    return [f"Point {row} · {data.target} {truth}", f"Predicted: {said}"]


def _is_scenes_own(context: PaintContext, panel: Panel) -> bool:
    variant = panel.variant
    other = variant.own_data or variant.baseline or context.ink.exact
    return not other and _choices(context.scene) == _choices(variant.scene)


def _choices(scene: Scene) -> tuple[object, ...]:
    return scene.kernel, scene.model, scene.feature_map
