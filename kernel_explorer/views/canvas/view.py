"""What the plane and the curve share: axes, editable points, tools and overlays."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from kernel_explorer.analysis.contours import Lines
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.framing import FRAMING_OPTIONS
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.legend import LEGEND_HEIGHT, draw_legend
from kernel_explorer.drawing.limits import legend_area, limited_plot
from kernel_explorer.drawing.markers import Marks
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme, colour
from kernel_explorer.drawing.words import draw_notice, draw_tag
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import describe_dates, describe_model, describe_place, summary
from kernel_explorer.formatting import counted, number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import LinesSettings
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.views.base import Overlay, PaintContext, View
from kernel_explorer.views.canvas import tools
from kernel_explorer.views.canvas.overlays import OVERLAYS, CanvasFigure
from kernel_explorer.views.common.key import draw_key_card, line_row
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.controls import ControlList
from kernel_explorer.views.gestures import ARROWS, Drag, Editor, Hover, Pointer

_MOST_LABELS = 60

F = TypeVar("F", bound=CanvasFigure)


class CanvasView(View[F]):
    dimension: int

    def __init__(self) -> None:
        super().__init__()
        self._overlays = {cls: cls() for cls in OVERLAYS}
        self._rect: Rect | None = None
        self._band: Rect | None = None  # the selection box being dragged
        self._ring: Array | None = None  # where the brush or eraser is
        self._cursor: Array | None = None  # the keyboard's pointer

    def draw_model(self, context: PaintContext, plot: Plot, figure: F) -> None:
        raise NotImplementedError

    def level_lines(self, context: PaintContext, figure: F) -> tuple[Lines, Lines]:
        """The boundary or the curve, and the edges of the band or the tube."""
        raise NotImplementedError

    def draw_above(self, context: PaintContext, plot: Plot, figure: F) -> None:
        """Anything of the model's that belongs over the points."""

    def draw_axes(self, context: PaintContext, plot: Plot, x_title: str, y_title: str) -> None:
        draw_axes(context.ink, plot, x_title, y_title, dated=context.scene.dated_axes)

    def notice(self, context: PaintContext, figure: F) -> str:
        return context.remark

    @staticmethod
    def legend_of(fitted: SceneFit) -> Scene | None:
        return fitted.scene

    @staticmethod
    def framing_options(scene: Scene) -> tuple[str, ...]:
        return FRAMING_OPTIONS

    def area(self, rect: Rect, theme: Theme) -> Rect:
        self._rect = inside_axes(rect, theme, LEGEND_HEIGHT)
        return self._rect

    def plot(self, scene: Scene) -> Plot | None:
        """Where things are now; None before it has a size, or while the data does not suit this view."""
        if self._rect is None or scene.data.dimension != self.dimension:
            return None
        return Plot(self._rect, scene.view.visible(self._rect.width, self._rect.height))

    def paint(self, context: PaintContext) -> None:
        """The points and axes come from the present scene, so they never wait for the solver."""
        if self._model_hidden(context.scene):
            context = replace(context, scene=with_view(context.scene, layers=context.scene.view.layers & {"legend"}))
        scene, ink = context.scene, context.ink
        area, framing = self.area(context.rect, context.theme), context.theme.framing
        plot, figure = self.plot(scene), self.figure_of(context.frame)
        if plot is None:
            super().paint(replace(context, frame=None if figure else context.frame))
            return
        if framing.has_limits:
            plot = limited_plot(area, scene.view.limits, scene.view.aspect, framing)
        self.forget()
        share = min(overlay.begin_painting(context, figure is not None) for overlay in self._overlays.values())
        self.moving = share < 1
        front = plot.rect.left + plot.rect.width * share  # the pixel up to which the model is drawn
        self._draw_backdrop(context, plot, figure, front)
        figure = None if context.stale else figure
        looks, pixels = marks(scene, context.fitted if figure else None), plot.pixels(scene.positions)
        if self.moving:
            passed = pixels[:, 0] < front
            looks = replace(looks, roles=looks.roles * passed, wrong=looks.wrong & passed)
        with ink.clipped(plot.rect):
            self._draw_points_and_overlays(context, plot, figure, pixels, looks)
            self._draw_key(context, plot, figure)
            self._draw_tool(context)
        if "legend" in scene.view.layers:
            draw_legend(ink, legend_area(area, plot), scene, looks, regions=not framing.hide_model)
        self._draw_notice(context, plot, figure)
        for overlay in self._overlays.values():
            overlay.captions(context, plot)

    def controls(self, editor: Editor, figure: F | None) -> ControlList:
        return [control for overlay in self._overlays.values() for control in overlay.controls(editor)]

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        plot, tool = self.plot(editor.scene), editor.tool
        self._cursor = None
        if plot is None or not plot.contains(pointer.at):
            return None
        if pointer.pan:
            return tools.pan(pointer, plot, editor)
        if owner := self._pointer_owner(editor):
            return owner.press(pointer, plot, editor)
        for overlay in reversed(self._overlays.values()):
            if drag := overlay.press(pointer, plot, editor):
                return drag
        if tool in ("brush", "erase"):
            return self._ringed((tools.brush if tool == "brush" else tools.erase)(pointer, plot, editor))
        point = self.point_at(pointer.at)
        if point is not None:
            return tools.grab(pointer, plot, editor, point)
        if tool == "select" or (tool == "add" and pointer.shift):
            return self._banded(pointer, tools.select(pointer, plot, editor))
        return tools.add(pointer, plot, editor) if tool == "add" else None

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        plot, fitted = self.plot(editor.scene), editor.current
        self._ring = None
        if plot is None or not plot.contains(pointer.at):
            return Hover()
        if owner := self._pointer_owner(editor):
            return owner.hover(pointer, plot, editor) or Hover()
        if self._model_withheld(editor):
            return Hover(ids=super().hover(pointer, editor).ids)
        for overlay in reversed(self._overlays.values()):
            if found := overlay.hover(pointer, plot, editor):
                return found
        if editor.tool in ("brush", "erase"):
            self._ring = pointer.at
            return Hover()
        found = super().hover(pointer, editor)
        if self._model_hidden(editor.scene):
            return Hover(ids=found.ids, grab=bool(found.ids))
        if found.ids:
            return replace(found, grab=True)
        if fitted and fitted.fit.has_model:
            place, beside = plot.data(np.array([pointer.at, pointer.at + 1]))[:, : self.dimension]
            dates = describe_dates(fitted.scene.data, place, np.abs(beside - place))
            return Hover([*dates, describe_place(fitted, place)])
        return found

    def plot_at(self, pixel: Array, scene: Scene) -> Plot | None:
        return self.plot(scene)

    def subject(self, context: PaintContext, figure: F | None) -> list[str]:
        scene, data = context.scene, context.scene.data
        if data.dimension != self.dimension:
            return []
        sizes = np.bincount(data.targets, minlength=len(data.classes)).tolist() if data.classes else []
        classes = ", ".join(f"{size:,} of class {name}" for size, name in zip(sizes, data.classes, strict=True))
        points = counted(len(data), "point")
        if classes:
            points += f" ({classes})"
        if self._model_withheld(context) or self._model_hidden(scene):
            lines = scene.view.get(LinesSettings).lines
            if lines and self.dimension == 2:
                points += f" and {counted(len(lines), 'line')} drawn by hand"
            return [points, "the model is hidden"]
        if figure is None or not context.fitted.fit.has_model:
            return [points]
        line = "curve" if scene.task == "regression" and self.dimension == 1 else "fit"
        return [f"{points} and the {line} of {describe_model(scene.model)}", ", ".join(summary(context.fitted))]

    def key_pressed(self, name: str, editor: Editor) -> bool:
        """Arrows move the selection, or else a pointer that Return clicks with. With Shift they pan."""
        plot, arrow = self.plot(editor.scene), ARROWS.get(name.removeprefix("Shift+"))
        if plot is None:
            return False
        centre = np.array([plot.rect.centre_x, plot.rect.centre_y])
        here = Pointer(centre if self._cursor is None else self._cursor)
        if name == "Escape":
            self._cursor = None
            return False
        if arrow and name.startswith("Shift+"):
            tools.pan(here, plot, editor)(Pointer(here.at - 40 * np.array(arrow)))
        elif arrow and editor.selection:
            tools.move(here, plot, editor, editor.selection)(Pointer(here.at + 5 * np.array(arrow)))
        elif arrow:
            self._cursor = plot.clamped(here.at + 10 * np.array(arrow), inset=2)
        elif name.endswith("Return"):
            point = self.point_at(here.at)
            if point is not None and editor.tool in ("add", "select") and not self._pointer_owner(editor):
                editor.set_interaction(selection=editor.selection ^ {point})
            elif drag := self.press(replace(here, right=name != "Return"), editor):
                drag(replace(here, released=True))
            editor.end_undo_group()
            self._cursor = here.at
        return True

    def pointer_words(self, editor: Editor) -> str:
        scene, plot = editor.scene, self.plot(editor.scene)
        places = scene.positions[scene.rows(editor.selection)]
        if plot is None or (self._cursor is None and not len(places)):
            return ""
        what = f"{counted(len(places), 'point')} selected" if len(places) else "Pointer"
        x, y = places.mean(axis=0) if len(places) else plot.data(np.asarray(self._cursor))
        return f"{what} at {number(x)}, {number(y)}; {counted(len(scene.data), 'point')} in all"

    def blur(self) -> None:
        self._cursor = None

    def _pointer_owner(self, editor: Editor) -> Overlay | None:
        return next((overlay for overlay in self._overlays.values() if overlay.owns_pointer(editor)), None)

    def _model_withheld(self, state: PaintContext | Editor) -> bool:
        return any(overlay.withholds_model(state) for overlay in self._overlays.values())

    def _overlay_figures(self, figure: F | None) -> list[tuple[Overlay, object]]:
        """The overlays that are switched on, each with its own figure."""
        return [(self._overlays[cls], extra) for cls, extra in figure.overlays.items()] if figure else []

    def _draw_points_and_overlays(
        self, context: PaintContext, plot: Plot, figure: F | None, pixels: Array, looks: Marks
    ) -> None:
        lines = self.level_lines(context, figure) if figure and not self._model_hidden(context.scene) else None
        for overlay in self._overlays.values():
            overlay.background(context, plot, lines)
        extras = self._overlay_figures(figure)
        for overlay, extra in extras:
            overlay.under(context, plot, extra)
        self.draw_points(context, plot.rect, pixels, context.scene.data.ids, looks)
        if figure:
            self._draw_coefficients(context, plot)
            self.draw_above(context, plot, figure)
        for overlay, extra in extras:
            overlay.over(context, plot, extra)

    def _draw_key(self, context: PaintContext, plot: Plot, figure: F | None) -> None:
        """An export has no status line, so its key also gives the threshold."""
        ink = context.ink
        rows = [row for overlay, extra in self._overlay_figures(figure) for row in overlay.key(context, extra)]
        if figure and ink.exact and (threshold := context.fitted.fit.threshold):
            rows.append(line_row(ink, f"threshold: f = {number(threshold)}", context.theme.ink, 2))
        if rows and "legend" in context.scene.view.layers:
            draw_key_card(ink, plot.rect, rows)

    def _draw_notice(self, context: PaintContext, plot: Plot, figure: F | None) -> None:
        if context.stale:
            text = "Solving…"
        elif figure:
            text = self.notice(context, figure)
        else:
            text = context.frame.message if context.frame else ""
        if text:
            draw_notice(context.ink, plot.rect, text)

    def _draw_backdrop(self, context: PaintContext, plot: Plot, figure: F | None, front: float) -> None:
        """A slider leaves the axes as they are, and a point among many moves several times between two frames."""
        scene, theme, cached = context.scene, context.theme, context.ink.cached
        titles = [_title(scene, name) if theme.captions else name for name in scene.axis_titles]

        def model(ink: Ink) -> None:
            assert figure
            with ink.clipped(plot.rect._replace(width=front - plot.rect.left), 0.2 if context.stale else 1):
                self.draw_model(replace(context, ink=ink), plot, figure)

        def axes(ink: Ink) -> None:
            self.draw_axes(replace(context, ink=ink), plot, *titles)

        if figure:
            cached("model", context.rect, (plot, context.frame, context.stale, scene.view.layers, front), model)
        cached("axes", context.rect, (plot, titles, scene.dated_axes, scene.task, scene.class_names), axes)

    def _model_hidden(self, scene: Scene) -> bool:
        return self.dimension == 2 and scene.view.get(LinesSettings).hides_model

    def _ringed(self, drag: Drag) -> Drag:
        def ringed(to: Pointer) -> None:
            self._ring = None if to.released else to.at
            drag(to)

        return ringed

    def _banded(self, start: Pointer, drag: Drag) -> Drag:
        def banded(to: Pointer) -> None:
            self._band = None if to.released else Rect.between(*start.at, *to.at)
            drag(to)

        return banded

    def _draw_tool(self, context: PaintContext) -> None:
        ink, accent = context.ink, context.theme.accent
        if self._band:
            ink.box(self._band, colour(accent, 0.1), accent)
        if self._ring is not None:
            ink.circle(self._ring[0], self._ring[1], tools.REACH, colour(accent, 0.08), accent)
        if self._cursor is not None:
            arms = np.array([[12, 0], [0, 12]])
            ink.segments(self._cursor - arms, self._cursor + arms, accent, 2)

    def _draw_coefficients(self, context: PaintContext, plot: Plot) -> None:
        coef = context.fitted.coef
        if "coefficients" not in context.scene.view.layers or coef.shape[1] != 1:
            return
        taken = [place for overlay in self._overlays.values() for place in overlay.reserved(context, plot)]
        taken += self.label_places
        pixels = plot.pixels(context.fitted.scene.positions)
        for row in np.argsort(-np.abs(coef[:, 0]), kind="stable")[: min(_MOST_LABELS, np.count_nonzero(coef))]:
            text, (x, y), px = number(coef[row, 0], 2), pixels[row].tolist(), context.theme.px
            half = context.ink.width_of(text, 11) / 2 + px(4)
            for dx, dy in ((0, px(20)), (0, -px(20)), (half + px(12), 0), (-half - px(12), 0)):
                place = Rect(x + dx - half, y + dy - px(8), 2 * half, px(16))
                covers = (np.abs(pixels - np.array([x + dx, y + dy])) < (half + px(4), px(12))).all(axis=1).any()
                inside = plot.contains(place.corners[0]) and plot.contains(place.corners[1])
                if inside and not covers and not any(place.overlap(other) for other in taken):
                    taken.append(draw_tag(context.ink, x + dx, y + dy, text))
                    break


def _title(scene: Scene, name: str) -> str:
    return f"{name} (the model sees it standardised)" if scene.scaled and name in scene.data.features else name
