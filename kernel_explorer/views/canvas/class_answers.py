"""A whole class's sketches or picks on the canvas, without names."""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import Lines
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.plot import Plot, near_pixels
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import draw_tag
from kernel_explorer.engine.frame import Request
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings
from kernel_explorer.views.base import KeyRow, Overlay, PaintContext
from kernel_explorer.views.common.key import line_row
from kernel_explorer.views.controls import ControlList, Switch
from kernel_explorer.views.gestures import Editor
from kernel_explorer.views.guess import Stroke

_WIDTH = 2.2
_SMALLEST, _LARGEST = 7, 24  # radii of the discs, for a point that nobody picked and one that everybody did


@dataclass(frozen=True)
class ClassSettings(Settings):
    key = "class"

    students: int = 0  # who answered
    strokes: tuple[Stroke, ...] = ()  # of all the sketches
    picks: tuple[tuple[int, int], ...] = ()  # a point's id, and how many picked it
    points: float = 0.0  # the checksum of those that the class saw
    shown: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.students < 0 or not all(0 < count <= self.students for _, count in self.picks):
            raise InputError("A point can be picked by no more students than there are.")
        if not all(self.strokes):
            raise InputError("A stroke needs a point.")

    @property
    def handmade(self) -> tuple[object, ...]:
        return self.strokes, self.picks


def points_checksum(scene: Scene) -> float:
    """It changes when a point is moved, added, removed or relabelled."""
    values = np.column_stack([scene.positions, scene.data.targets]).astype(float)
    factors = 1 + np.arange(values.size).reshape(values.shape) * 0.618034 % 1
    return float((factors * np.arcsinh(values)).sum())


@dataclass(frozen=True, eq=False)
class ClassAnswers:
    settings: ClassSettings
    on_their_points: bool


class ClassOverlay(Overlay[ClassAnswers]):
    def __init__(self) -> None:
        self._model: Lines = []  # its boundary or curve in this painting

    @staticmethod
    def compute(request: Request, box: Box) -> ClassAnswers | None:
        settings = request.view.get(ClassSettings)
        if not (settings.students and settings.shown):
            return None
        found = points_checksum(request.fitted.scene)
        return ClassAnswers(settings, math.isclose(found, settings.points, rel_tol=1e-12, abs_tol=1e-9))

    def background(self, context: PaintContext, plot: Plot, level_lines: tuple[Lines, Lines] | None) -> None:
        self._model = level_lines[0] if level_lines and "boundary" in context.scene.view.layers else []

    def under(self, context: PaintContext, plot: Plot, figure: ClassAnswers) -> None:
        if not figure.on_their_points:
            return
        settings, accent = figure.settings, context.theme.accent

        def sketches(ink: Ink) -> None:
            tint = colour(accent, min(0.7, max(0.08, 1.5 / math.sqrt(settings.students))))
            with ink.clipped(plot.rect):
                for stroke in settings.strokes:  # one by one, so that the colour deepens where they agree
                    ink.lines([near_pixels(plot, np.array(stroke))], tint, _WIDTH)

        if settings.strokes:
            context.ink.cached("class", plot.rect, (plot, settings.students, settings.strokes), sketches)
            model = [near_pixels(plot, line) for line in self._model]  # again, since the sketches would bury it
            context.ink.lines(model, context.theme.paper, 5.5)
            context.ink.lines(model, context.theme.ink, 2.5)
        for x, y, radius, _ in _discs(context, plot, settings):
            context.ink.circle(x, y, radius, colour(accent, 0.22), colour(accent, 0.7))

    def over(self, context: PaintContext, plot: Plot, figure: ClassAnswers) -> None:
        """The largest counts come first, and one that finds no free place is left to its disc."""
        ink, px, taken = context.ink, context.theme.px, list[Rect]()
        discs = _discs(context, plot, figure.settings) if figure.on_their_points else []
        centres, reach = np.array([disc[:2] for disc in discs]), np.array([[0.6 * px(disc[2])] for disc in discs])
        for x, y, radius, count in discs:
            width, height = ink.width_of(str(count), 12) + px(10), px(19)
            across, up = px(radius - 2) + width / 2, px(radius - 2) + height / 2
            for dx, dy in ((0, -up), (0, up), (across, 0), (-across, 0)):
                place = Rect(x + dx - width / 2, y + dy - height / 2, width, height)
                covers = (np.abs(centres - (x + dx, y + dy)) < reach + np.array([width, height]) / 2).all(1).any()
                inside = all(plot.contains(corner) for corner in place.corners)
                if inside and not covers and not any(place.overlap(other) for other in taken):
                    taken.append(draw_tag(ink, x + dx, y + dy, str(count), context.theme.accent, 12))
                    break

    def key(self, context: PaintContext, figure: ClassAnswers) -> list[KeyRow]:
        ink, accent, students = context.ink, context.theme.accent, counted(figure.settings.students, "student")
        if not figure.on_their_points:
            return [KeyRow("The class answered on other points", lambda x, y: None)]
        if figure.settings.strokes:
            return [line_row(ink, f"Sketched by {students}", colour(accent, 0.6), _WIDTH)]
        text = f"How many of {students} picked the point"
        return [KeyRow(text, lambda x, y: ink.circle(x, y, 6, colour(accent, 0.22), colour(accent, 0.7)))]

    def controls(self, editor: Editor) -> ControlList:
        def toggle(on: bool) -> None:
            editor.adjust(ClassSettings, shown=on)

        settings, tip = editor.scene.view.get(ClassSettings), "Show what the class sketched or picked."
        return [Switch("class-shown", "The class's answers", tip, toggle, settings.shown, shown=settings.students > 0)]


def _discs(context: PaintContext, plot: Plot, settings: ClassSettings) -> list[tuple[float, float, float, int]]:
    """Each picked place with its radius and count, the most picked first. The area grows evenly with the count."""
    scene, counts = context.fitted.scene, dict(settings.picks)
    rows = scene.rows(frozenset(counts))
    pixels, ids = plot.pixels(scene.positions[rows]).tolist(), scene.data.ids[rows].tolist()
    places = {(x, y): counts[point] for (x, y), point in zip(pixels, ids, strict=True)}
    return [
        (x, y, math.sqrt(_SMALLEST**2 + (_LARGEST**2 - _SMALLEST**2) * count / settings.students), count)
        for (x, y), count in sorted(places.items(), key=lambda each: -each[1])
    ]
