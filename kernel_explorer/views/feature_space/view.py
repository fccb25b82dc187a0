"""The points in feature space, where the boundary and margins are straight."""

import math

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.solid import eased
from kernel_explorer.analysis.surface import shade_of
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.framing import AXIS_OPTIONS, Framing
from kernel_explorer.drawing.handles import MOST_LINES, draw_handle, draw_pulls
from kernel_explorer.drawing.legend import LEGEND_HEIGHT
from kernel_explorer.drawing.limits import legend_area, limited_plot
from kernel_explorer.drawing.markers import Marks, draw_points, marker_radius
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes, ticks
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import draw_region, level_stroke, shade_table, side_styles, sign_tints
from kernel_explorer.drawing.words import draw_heading, draw_notice
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import summary
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import Linear, computes
from kernel_explorer.models import Fit
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.marks import draw_pair_legend, pair_marks
from kernel_explorer.views.common.pairs import pair_menu, pair_points, wants_all_classes
from kernel_explorer.views.controls import ControlList
from kernel_explorer.views.feature_space.bending import behind_other_side, draw_number_line, draw_sheet
from kernel_explorer.views.feature_space.figure import (
    SAMPLE,
    FeatureSpaceSettings,
    Space,
    compute,
    depends_on,
    share_of_spread,
)
from kernel_explorer.views.feature_space.insets import draw_insets, inset_width
from kernel_explorer.views.feature_space.morph import Moment
from kernel_explorer.views.feature_space.player import MorphPlayer
from kernel_explorer.views.gestures import Editor
from kernel_explorer.views.probe.terms import Probe, new_item_control, probe_selected

_BEHIND = 0.3  # the opacity of a point that the other side of the sheet hides
_TYPED = 420  # pixels, at most, of a typed text in its label
_MOST_SQUEEZE = 2.2  # equal scales are kept while the points still fill 1/this of the height


class FeatureSpaceView(View[Space]):
    listing = Listing(
        "Feature space", "The feature space, where the boundary is straight.", "Ctrl+2", "Space", "feature-space"
    )
    compute = staticmethod(compute)
    depends_on = staticmethod(depends_on)
    selected = staticmethod(probe_selected)
    settings = FeatureSpaceSettings
    plot: Plot | None = None  # of feature space, as last drawn

    def __init__(self) -> None:
        super().__init__()
        self.player = MorphPlayer()

    @staticmethod
    def legend_of(fitted: SceneFit) -> Scene | None:
        return fitted.scene if wants_all_classes(fitted, fitted.scene.view) else pair_points(fitted)

    @staticmethod
    def framing_options(scene: Scene) -> tuple[str, ...]:
        """On the way there, nothing is to scale."""
        morphing = scene.data.dimension > 0 and scene.view.get(FeatureSpaceSettings).morph < 1
        return () if morphing else (*AXIS_OPTIONS, "point_labels")

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return name == "morph" and scene.data.dimension > 0

    def controls(self, editor: Editor, figure: Space | None) -> ControlList:
        player = self.player.controls(editor, ready=figure is not None and figure.origins is not None)
        return [player, pair_menu(editor, offers_all=True), new_item_control(editor)]

    def subject(self, context: PaintContext, figure: object) -> list[str]:
        return [", ".join([counted(len(context.scene.data), "point"), *summary(context.fitted)])] if figure else []

    def draw(self, context: PaintContext, space: Space) -> None:
        ink, theme, scene = context.ink, context.theme, context.fitted.scene
        morph = 1.0 if space.origins is None else context.scene.view.get(FeatureSpaceSettings).morph
        rect = draw_heading(ink, context.rect, *_words(context, space, morph), share=0.13)
        if inset := inset_width(scene.data, rect, theme):
            rect = rect.adjusted(0, 0, -inset - theme.px(8), 0)
        area = inside_axes(rect, theme, LEGEND_HEIGHT - 4)
        self.plot, stretch = _framed(space, area, theme.px(40), theme.framing)
        looks = pair_marks(context, space.pair)
        if morph < 1:
            pixels = self._draw_on_the_way(
                context, space, moment_of(context.scene, space, self.plot, morph), looks, stretch
            )
        else:
            pixels = self._draw_arrived(context, space, self.plot, looks, stretch)
        if inset:
            draw_insets(context, area, inset, pixels, space.pair.rows)
        draw_pair_legend(context, legend_area(area, self.plot), space.pair, looks)
        if text := space.complaint or context.remark:
            draw_notice(ink, area, text, quiet=area.width < theme.px(500))

    def _draw_arrived(self, context: PaintContext, space: Space, plot: Plot, looks: Marks, stretch: float) -> Array:
        """Returns the points' pixels."""
        ink, area, pixels, probe = context.ink, plot.rect, plot.pixels(space.places), space.probe
        with ink.clipped(area):
            _draw_levels(context, plot, space)
        draw_axes(ink, plot, *_axis_titles(space, stretch))
        with ink.clipped(area):
            if probe:
                at = plot.pixels(np.asarray(space.probe_place))
                ends = pixels[np.searchsorted(space.pair.rows, probe.rows[:MOST_LINES])]
                draw_pulls(ink, at, ends, probe.terms, sign_tints(context.theme, probe.pair.fitted.fit))
            self.draw_points(context, area, pixels, context.fitted.scene.data.ids[space.pair.rows], looks)
            if probe:
                draw_handle(ink, at, _probe_label(context, space, probe, area), area, below=probe.value > 0)
        return pixels

    def _draw_on_the_way(
        self, context: PaintContext, space: Space, moment: Moment, looks: Marks, stretch: float
    ) -> Array:
        """Returns the points' pixels."""
        assert space.origins is not None
        ink, area, fit, image = context.ink, moment.end.rect, space.pair.fitted.fit, None
        if moment.arriving:
            with ink.clipped(area, moment.arriving):
                _draw_levels(context, moment.end, space)
        if space.sheet:
            image = draw_sheet(context, moment, space.sheet, fit)
        elif space.line:
            draw_number_line(context, moment, space.line, fit, space.has_sides)
        _draw_passing_axes(context, space, moment, stretch)
        seen, ids = moment.seen(space.origins, space.places), context.fitted.scene.data.ids[space.pair.rows]
        behind = behind_other_side(moment, image, seen, space.places) & space.has_sides
        with ink.clipped(area, _BEHIND + (1 - _BEHIND) * moment.arriving):
            draw_points(ink, seen[behind, :2], looks.take(behind), marker_radius(len(ids), area, context.theme), area)
        with ink.clipped(area):
            self.draw_points(context, area, np.where(behind[:, None], np.nan, seen[:, :2]), ids, looks)
        return seen[:, :2]


def moment_of(scene: Scene, space: Space, end: Plot, morph: float) -> Moment:
    assert space.origins is not None
    area, box = end.rect, Box.around(space.origins)
    start = Plot(area, box.filling(area.width, area.height))
    if space.sheet or space.line:
        start, box = Plot(area, scene.view.visible(area.width, area.height)), scene.view.limits
    level = space.pair.fitted.fit.threshold / space.norm if space.norm and space.has_sides else end.box.centre[1]
    sheet = start.rect_of(box)
    return Moment(morph, start, end, space.turn, level, (sheet.width / 2, sheet.height / 2))


def _draw_passing_axes(context: PaintContext, space: Space, moment: Moment, stretch: float) -> None:
    """Those of the start fade out, and those of the end fade in. Between them nothing is to scale."""
    ink, scene = context.ink, context.fitted.scene
    ink.frame(moment.end.rect)
    if moment.leaving:
        own = scene.data.dimension <= 2
        across, up = scene.axis_titles if own else ("principal component 1", "principal component 2")
        on_line = space.line is not None and scene.task != "regression"
        with ink.clipped(context.rect, moment.leaving):
            dated = scene.dated_axes if own else (False, False)
            draw_axes(ink, moment.start, across, "" if on_line else up, None, [] if on_line else None, dated=dated)
    elif moment.arriving:
        with ink.clipped(context.rect, moment.arriving):
            draw_axes(ink, moment.end, *_axis_titles(space, stretch))
    else:
        with ink.clipped(context.rect, eased(moment.morph, 0.1, 0.18) - eased(moment.morph, 0.8, 0.88)):
            draw_axes(ink, moment.end, "only the two ends of the way are to scale", "", [], [])


def _probe_label(context: PaintContext, space: Space, probe: Probe, area: Rect) -> str:
    ink, which = context.ink, f" in {probe.pair.name}" if probe.pair.name != space.pair.name else ""
    value = f"f(u) = {number(probe.value)}{which}"
    if context.fitted.scene.data.kind != "text" or probe.row is not None:
        return value
    room = min(context.theme.px(_TYPED), area.width - ink.width_of(f"“”: {value}") - context.theme.px(20))
    typed = " ".join(probe.item[0][:400].split())
    return f"“{ink.painter.shortened(typed, ink.font(12), max(room, 0))}”: {value}"


def _levels(space: Space) -> list[float]:
    """The values of f that get a line."""
    fitted = space.pair.fitted
    if space.norm is None:
        return []
    if fitted.fit.task == "regression":
        return [value for value, _ in ticks(float(fitted.values.min()), float(fitted.values.max()), 400)]
    margins = [-1.0, 1.0] if fitted.fit.model.has_margins else []
    return [*margins, fitted.fit.threshold]


def _framed(space: Space, area: Rect, labels: float, framing: Framing) -> tuple[Plot, float]:
    """Equal scales, unless they would flatten the points: then the height is stretched by a round factor.

    A figure with limits always has equal scales.
    """
    extra = [(0.0, level / space.norm) for level in _levels(space) if space.norm]
    if space.probe_place is not None:
        extra.append(tuple(space.probe_place))
    box = Box.around(np.vstack([space.places, *extra]), 0.08)
    if space.norm:  # keep the points clear of the labels on the lines
        box = box._replace(right=box.right + box.width * labels / max(area.width - labels, 3 * labels))
    squeeze = box.width / area.width * area.height / box.height
    stretch = 1.0
    if space.norm and squeeze > _MOST_SQUEEZE and not framing.has_limits:
        power = 10.0 ** int(np.log10(squeeze))
        stretch = max(step * power for step in (1, 2, 5) if step == 1 or step * power <= squeeze)
    return limited_plot(area, box, 1 / stretch, framing), stretch


def _draw_levels(context: PaintContext, plot: Plot, space: Space) -> None:
    if space.norm is None:
        return
    ink, theme, rect, layers = context.ink, context.theme, plot.rect, context.scene.view.layers
    fit = space.pair.fitted.fit
    heights = {level: plot.pixel(0, level / space.norm)[1] for level in _levels(space)}
    if "surface" in layers:
        _draw_shade(context, plot, space.norm, fit)
    labelled: list[float] = []
    for level, y in reversed(heights.items()):
        boundary = level == fit.threshold and fit.task != "regression"
        if ("boundary" if boundary else "margins") in layers:
            ink.line(rect.left, y, rect.right, y, *level_stroke(theme, boundary))
            if all(abs(y - other) > theme.px(15) for other in labelled):
                labelled.append(y)
                if theme.grey:  # hatching would run through the letters
                    width = ink.width_of(f"f = {number(level)}", 11) + theme.px(6)
                    ink.box(Rect(rect.right - width - 1, y - theme.px(14), width, theme.px(12)), theme.paper)
                ink.text(rect.right - theme.px(4), y - theme.px(8), f"f = {number(level)}", theme.ink, 11, "right")


def _draw_shade(context: PaintContext, plot: Plot, norm: float, fit: Fit) -> None:
    """The canvas's own colour for each value of f."""
    ink, theme, rect = context.ink, context.theme, plot.rect
    if fit.task == "regression" and context.fitted.scene.data.dimension == 1:  # whose points take no colour from f
        return
    if not theme.grey:
        values = np.linspace(plot.box.top, plot.box.bottom, 2 * int(rect.height) + 1)[1::2] * norm
        ink.image(rect, shade_of(fit, values)[:, None], shade_table(theme, side_styles(fit)))
    elif fit.task != "regression":
        level = min(max(plot.pixel(0, fit.threshold / norm)[1], rect.top), rect.bottom)
        for style, edge in zip(side_styles(fit), (rect.bottom, rect.top), strict=True):
            if style is not None and level != edge:
                draw_region(ink, Rect.between(rect.left, level, rect.right, edge), style)


def _axis_titles(space: Space, stretch: float) -> tuple[str, str]:
    sampled = " (sampled)" if space.sampled else ""
    if space.norm is None:
        return f"kernel principal component 1{sampled}", "kernel principal component 2"
    across = "the boundary" if space.has_sides else "the levels of f"
    return f"position along {across}{sampled}", "f/‖w‖" + (f", stretched ×{number(stretch)}" if stretch > 1 else "")


def _words(context: PaintContext, space: Space, morph: float) -> list[str]:
    """Only the title changes during the morph, so that the plot keeps its size."""
    title, *sentences = _arrived_words(context, space)
    return [title if morph == 1 else _passing_title(space, morph), *sentences]


def _passing_title(space: Space, morph: float) -> str:
    dimension = space.pair.fitted.scene.data.dimension
    if morph == 0:
        return (
            f"A flat view of {dimension} features, with no boundary to show"
            if dimension > 2
            else "The points start in input space"
        )
    if dimension > 2 or space.norm is None:
        return "Each point moves to its place in feature space"
    if computes(space.pair.fitted.scene.full_kernel, Linear) and space.has_sides:
        return "With a linear kernel, nothing needs to bend"
    what = "plane" if dimension == 2 else "line"
    if morph < 0.25 * abs(space.turn) / math.pi and abs(space.turn) > 1:
        return f"First the {what} turns, for a better view"
    return (
        f"The {what} bends, and no point changes sides"
        if space.has_sides
        else "Each point moves to the height of its f"
    )


def _arrived_words(context: PaintContext, space: Space) -> list[str]:
    fit, components = space.pair.fitted.fit, space.components
    sample = f"A sample of {SAMPLE} points chose the direction." if space.sampled else ""
    flat = "The points spread in no further direction." if not components.coef.any(axis=0).all() else ""
    widest = "Feature space is seen along the two directions in which the points spread most."
    if context.concealed:
        return ["The points in feature space", "These are the two directions in which they spread most.", sample]
    if space.norm is None and fit.has_model and not fit.valid_kernel:
        cause = "It has no true feature space, and no distances: the picture has its two leading positive directions."
        return ["This is not a valid kernel", cause, sample]
    if len(fit.pairs) > 1:
        share = share_of_spread(float(components.eigenvalues.sum()), components.total)
        title = f"Two directions hold {share} of the {len(context.fitted.scene.class_names)} classes' spread"
        return [title, widest, context.ink.hint("Choose a pair below to see its boundary."), flat, sample]
    if space.norm is None:
        lack = "w is too short" if fit.has_model and not fit.flat[0] else "There is no w"
        return [f"{lack} to measure along", widest, flat, sample]
    if fit.task == "regression":
        return [
            "In feature space, f is linear",
            "In feature space, a point's height is f/‖w‖, since w points up the picture.",
            flat,
            sample,
        ]
    title = (
        f"{space.pair.name}: the boundary is straight"
        if space.pair.name
        else "In feature space, the boundary is straight"
    )
    zero = "the plane f = 0" if fit.threshold else "the boundary"
    return [title, f"In feature space, height is the distance from {zero}.", flat, sample]
