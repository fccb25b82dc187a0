"""Kernel PCA seen from the data's plane: arrows for the linear kernel, and else the first components side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.sampling import steady_sample
from kernel_explorer.analysis.spectrum import MAX_ANALYSED
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.legend import LEGEND_HEIGHT, draw_legend
from kernel_explorer.drawing.markers import PLAIN, draw_points
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.words import MARGIN, draw_heading, draw_tag
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import Linear, computes
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.common.panels import draw_field, passes, signed_table
from kernel_explorer.views.feature_space.components import (
    DRAG_SAMPLE,
    Projection,
    as_functions,
    projection,
    with_steady_signs,
)
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings, share_of_spread

_SIDE_BY_SIDE = (0, 1, 2)
_DEVIATIONS = 2  # the length of an arrow, in standard deviations of the points along it


@dataclass(frozen=True, eq=False)
class Arrows:
    """In the model's units, in which they are at right angles."""

    found: Projection
    centre: Array
    arrows: Array  # a row for each


@dataclass(frozen=True, eq=False)
class LeadingComponents:
    found: Projection
    separates: tuple[bool, ...]  # whether one cut along each component parts two classes


def _arrows(found: Projection, scene: Scene) -> Arrows:
    components = found.components
    directions = (components(np.eye(2)) - components(np.zeros((1, 2))))[:, :2].T
    deviations = np.sqrt(components.eigenvalues[:2] / found.analysed)
    centre = scene.inputs[scene.data.train].mean(axis=0)
    return Arrows(found, centre, _DEVIATIONS * deviations[:, None] * directions)


def _separates(scores: Array, scene: Scene) -> bool:
    data = scene.data
    scores, labels = scores[data.train], data.targets[data.train]
    if not data.classes or len(np.unique(labels)) != 2:
        return False
    own, others = scores[labels == labels[0]], scores[labels != labels[0]]
    return bool(own.max() < others.min() or others.max() < own.min())


class DirectionsPage(View[Arrows | LeadingComponents]):
    listing = Listing("Principal directions", button="Directions")
    settings = FeatureSpaceSettings
    has_axes = False

    @staticmethod
    def depends_on(request: Request) -> object:
        scene = request.fitted.scene
        return scene.data, scene.full_kernel, scene.scaled, scene.task, request.view.aspect

    @staticmethod
    def compute(request: Request) -> Iterator[Arrows | LeadingComponents]:
        scene = request.fitted.scene
        if scene.data.dimension != 2:
            raise Unavailable("This picture needs points with two features. Try the rings.")
        for fine in passes(request):
            found = projection(request.fitted, FeatureSpaceSettings(), MAX_ANALYSED if fine else DRAG_SAMPLE)
            # With nothing remembered, a component keeps its sign when it moves to another place in the order.
            found = with_steady_signs(replace(request, memo={}), found, _SIDE_BY_SIDE)
            if computes(scene.full_kernel, Linear):
                yield _arrows(found, scene)
            else:
                separates = tuple(_separates(found.scores[:, i], scene) for i in _SIDE_BY_SIDE)
                yield LeadingComponents(as_functions(request, found, _SIDE_BY_SIDE, fine, 1.0), separates)

    @staticmethod
    def status(fitted: SceneFit, figure: Arrows | LeadingComponents) -> str:
        name, count = ("PCA", 2) if isinstance(figure, Arrows) else ("Kernel PCA", len(_SIDE_BY_SIDE))
        values = ", ".join(number(value) for value in figure.found.components.eigenvalues[:count])
        return f"{name} of {counted(figure.found.analysed, 'point')} · eigenvalues {values}"

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return False

    def draw(self, context: PaintContext, figure: Arrows | LeadingComponents) -> None:
        if isinstance(figure, Arrows):
            self._draw_arrows(context, figure)
        else:
            self._draw_side_by_side(context, figure)

    def _draw_arrows(self, context: PaintContext, figure: Arrows) -> None:
        ink, theme, scene = context.ink, context.theme, context.fitted.scene
        rect = draw_heading(
            ink,
            context.rect,
            "The directions in which the points spread most",
            "Each arrow starts at the mean, and its length shows the spread along it.",
            "Its eigenvalue μ is the sum of the points' squared positions along it.",
            _sample_words(scene, figure.found),
        )
        area, tips = inside_axes(rect, theme), figure.centre + figure.arrows
        plot = Plot(area, Box.around(np.vstack([scene.inputs, tips]), 0.08).filling(area.width, area.height))
        across, up = (f"{title}, standardised" if scene.scaled else title for title in scene.axis_titles)
        draw_axes(ink, plot, across, up)
        looks, start = marks(scene, None), plot.pixels(figure.centre)
        with ink.clipped(area):
            plain = replace(looks, styles=np.full(len(scene.data), PLAIN))
            self.draw_points(context, area, plot.pixels(scene.inputs), scene.data.ids, plain)
        for i, tip in enumerate(plot.pixels(tips)):
            length = float(np.hypot(*(tip - start)))
            if length < 1:
                continue
            ahead = (tip - start) / length
            neck = tip - ahead * min(theme.px(15), length)
            wing = 0.45 * (tip - neck)[::-1] * (1, -1)
            ink.line(start[0], start[1], neck[0], neck[1], theme.ink, 3)
            ink.fill(np.array([tip, neck + wing, neck - wing]), theme.ink)
            text = f"component {i + 1}: μ = {number(figure.found.components.eigenvalues[i])}"
            half = np.array([ink.width_of(text, 13) / 2 + theme.px(8), theme.px(14)])
            at = np.clip(tip + np.sign(ahead) * half, area.corners[0] + half, area.corners[1] - half)
            draw_tag(ink, at[0], at[1], text, size=13)
        ink.circle(start[0], start[1], 4, theme.ink)

    def _draw_side_by_side(self, context: PaintContext, figure: LeadingComponents) -> None:
        ink, px, scene, found = context.ink, context.theme.px, context.fitted.scene, figure.found
        values = found.components.eigenvalues[: len(_SIDE_BY_SIDE)]
        share = share_of_spread(float(values.sum()), found.components.total)
        rect = draw_heading(
            ink,
            context.rect,
            f"The first three components hold {share} of the spread" if found.valid else "This is not a valid kernel",
            "Each is shaded over the plane: grey where it is negative, and coloured where it is positive.",
            "Below are the points along it, and its eigenvalue μ.",
            _sample_words(scene, found),
            share=0.14,
        )
        inner, gap = rect.adjusted(px(MARGIN), px(LEGEND_HEIGHT), -px(MARGIN), -px(6)), px(14)
        if "legend" in context.scene.view.layers:
            draw_legend(ink, inner, scene, marks(scene, None), regions=False)
        width = max((inner.width - 2 * gap) / 3, 8)
        for i in _SIDE_BY_SIDE:
            self._draw_column(context, Rect(inner.left + i * (width + gap), inner.top, width, inner.height), figure, i)

    def _draw_column(self, context: PaintContext, column: Rect, figure: LeadingComponents, i: int) -> None:
        ink, theme, px, scene, found = context.ink, context.theme, context.theme.px, context.fitted.scene, figure.found
        assert found.box
        values, x, room = found.components.eigenvalues, column.centre_x, column.width
        ink.text(x, column.top + px(9), f"component {i + 1}", size=13, align="centre", bold=True, room=room)
        side = max(min(column.width, 0.55 * (column.height - px(66))), 8)
        plane = Plot(Rect(x - side / 2, column.top + px(22), side, side).rounded(), found.box)
        rows = steady_sample(scene.data.ids, 300)
        ids, looks = scene.data.ids[rows], marks(scene, None).take(rows)
        with ink.clipped(plane.rect):
            draw_field(ink, plane, found.fields[i], signed_table(theme))
            draw_points(ink, plane.pixels(scene.positions[rows]), looks, 2.4, plane.rect)
        ink.frame(plane.rect)

        strip = Rect(plane.rect.left, plane.rect.bottom + px(8), side, max(min(px(54), 0.25 * side), 8)).rounded()
        reach = 1.1 * float(np.abs(found.scores[:, _SIDE_BY_SIDE]).max()) or 1.0
        scattered = np.column_stack([found.scores[rows, i], ids * 0.618034 % 1])  # the height only keeps them apart
        with ink.clipped(strip):
            ink.line(strip.centre_x, strip.top, strip.centre_x, strip.bottom, theme.line)
            self.draw_points(context, strip, Plot(strip, Box(-reach, reach, -0.2, 1.2)).pixels(scattered), ids, looks)
        ink.frame(strip)

        tint = theme.accent if figure.separates[i] else theme.faint
        floor = min(column.bottom - px(36), strip.bottom + px(150))
        height = max(floor - strip.bottom - px(12), 1) * values[i] / (values[0] or 1.0)
        ink.box(Rect(x - side / 5, floor - height, 2 * side / 5, height), tint)
        ink.line(column.left, floor, column.right, floor, theme.line)
        ink.text(x, floor + px(11), f"μ = {number(values[i])}", size=13, align="centre", room=room)
        if figure.separates[i]:
            ink.text(x, floor + px(28), "separates the classes", theme.accent, 12, "centre", room=room)


def _sample_words(scene: Scene, found: Projection) -> str:
    count = len(scene.data.train)
    return f"A sample of {found.analysed:,} of the {count:,} points chose them." if found.analysed < count else ""
