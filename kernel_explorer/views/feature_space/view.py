"""The points in feature space, where the boundary and margins are straight."""

import math

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.drawing.graphs import draw_graph
from kernel_explorer.drawing.handles import MOST_LINES, draw_handle, draw_pulls
from kernel_explorer.drawing.legend import LEGEND_HEIGHT
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes, ticks
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import draw_region, level_stroke, side_styles, sign_tints
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import draw_heading, draw_notice
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import summary
from kernel_explorer.formatting import counted, number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.marks import draw_pair_legend, pair_marks
from kernel_explorer.views.common.pairs import pair_menu, pair_points, wants_all_classes
from kernel_explorer.views.controls import Button, Clock, ControlList, ControlRow
from kernel_explorer.views.feature_space.figure import SAMPLE, FeatureSpaceSettings, Space, compute, depends_on
from kernel_explorer.views.gestures import Editor
from kernel_explorer.views.probe.terms import probe_selected, sentence_box

_MORPH_STEP = 1 / 128
_INSET = 84  # pixels, of a graph or a picture drawn beside the plot
_GREYS = np.arange(256.0).repeat(3).reshape(-1, 3)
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
    _playing = False

    @staticmethod
    def legend_of(fitted: SceneFit) -> Scene | None:
        return fitted.scene if wants_all_classes(fitted, fitted.scene.view) else pair_points(fitted)

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return name == "page" or (name == "morph" and scene.data.dimension > 0)

    def controls(self, editor: Editor, figure: Space | None) -> ControlList:
        morph = editor.scene.view.get(FeatureSpaceSettings).morph

        def toggle() -> None:
            self._playing = not self._playing
            if self._playing and morph == 1:
                editor.adjust(FeatureSpaceSettings, morph=0.0)

        def tick() -> None:
            self._playing = morph + _MORPH_STEP < 1
            editor.adjust(FeatureSpaceSettings, morph=min(1.0, morph + _MORPH_STEP))

        verb = "Pause" if self._playing else "Play"
        play = Button("morph-play", verb, "Carry the points into feature space.", toggle, verb.lower(), icon_only=True)
        player = ControlRow([play, Clock(25, tick, self._playing)], editor.scene.data.dimension > 0)
        return [player, pair_menu(editor, offers_all=True), sentence_box(editor)]

    def subject(self, context: PaintContext, figure: object) -> list[str]:
        return [", ".join([counted(len(context.scene.data), "point"), *summary(context.fitted)])] if figure else []

    def draw(self, context: PaintContext, space: Space) -> None:
        ink, theme, scene = context.ink, context.theme, context.fitted.scene
        morph = 1.0 if space.origins is None else context.scene.view.get(FeatureSpaceSettings).morph
        rect = draw_heading(ink, context.rect, *_words(context, space, morph), share=0.13)
        insets = (scene.data.kind == "graph" or _picture_side(scene.data) > 0) and rect.width > theme.px(4 * _INSET)
        if insets:
            rect = rect.adjusted(0, 0, -theme.px(_INSET + 8), 0)
        area = inside_axes(rect, theme, LEGEND_HEIGHT - 4)
        self.plot, stretch = _framed(space, area, theme.px(40))
        plot, start = self.plot, _input_plot(context, space, area)

        def between(before: Array | None, after: Array) -> Array:
            pixels = plot.pixels(after)
            return pixels if before is None else morph * pixels + (1 - morph) * start.pixels(before)

        with ink.clipped(area, morph**6):
            _draw_levels(context, plot, space)
        if morph == 1:
            draw_axes(ink, plot, *_axis_titles(space, stretch))
        elif morph == 0:
            plain = (
                scene.axis_titles if scene.data.dimension <= 2 else ("principal component 1", "principal component 2")
            )
            draw_axes(ink, start, *plain, dated=scene.dated_axes if scene.data.dimension <= 2 else (False, False))
        else:
            draw_axes(ink, plot, f"{morph:.0%} of the way to feature space", "", [], [])
        pixels, looks = between(space.origins, space.places), pair_marks(context, space.pair)
        with ink.clipped(area):
            for level, before, after in space.lines:
                margin = level != space.pair.fitted.fit.threshold
                if ("margins" if margin else "boundary") in context.scene.view.layers:
                    ink.lines([between(before, after)], *level_stroke(theme, is_boundary=not margin))
            if probe := space.probe if morph == 1 else None:
                at = plot.pixels(np.asarray(space.probe_place))
                ends = pixels[np.searchsorted(space.pair.rows, probe.rows[:MOST_LINES])]
                draw_pulls(ink, at, ends, probe.terms, sign_tints(theme, probe.pair.fitted.fit))
            self.draw_points(context, area, pixels, scene.data.ids[space.pair.rows], looks)
            if probe:
                name = "your text: " if scene.data.kind == "text" and probe.row is None else ""
                which = f" in {probe.pair.name}" if probe.pair.name != space.pair.name else ""
                draw_handle(ink, at, f"{name}f(u) = {number(probe.value)}{which}", area, below=probe.value > 0)
        if insets:
            _draw_items(context, area, pixels, space.pair.rows)
        draw_pair_legend(context, area, space.pair, looks)
        if text := space.complaint or context.remark:
            draw_notice(ink, area, text, quiet=area.width < theme.px(500))


def _picture_side(data: Dataset) -> int:
    """The side of the square picture whose pixels the features are, or 0 if they are not."""
    side = math.isqrt(data.dimension)
    is_picture = side > 2 and side**2 == data.dimension and all(name.startswith("pixel") for name in data.features)
    return side if is_picture else 0


def _draw_items(context: PaintContext, area: Rect, pixels: Array, rows: Array) -> None:
    """A few of the items, from the highest to the lowest, each joined to its point."""
    ink, theme, data, size = context.ink, context.theme, context.fitted.scene.data, context.theme.px(_INSET)
    count = int(min(len(rows), area.height // size))
    picked = np.argsort(pixels[:, 1], kind="stable")[np.linspace(0, len(rows) - 1, count).round().astype(int)]
    for i, place in enumerate(picked.tolist()):
        card = Rect(area.right + theme.px(14), area.top + i * area.height / count, size, area.height / count - 4)
        ink.line(pixels[place, 0], pixels[place, 1], card.left, card.centre_y, colour(theme.ink, 0.2))
        ink.box(card, theme.paper, theme.classes[data.targets[rows[place]]] if data.classes else theme.line, radius=6)
        item, side = data.items[rows[place]], _picture_side(data)
        if side:
            shades = (item - item.mean()) / (np.abs(item - item.mean()).max() or 1) * 127 + 127
            width = min(card.width, card.height) - theme.px(10)
            square = Rect(card.centre_x - width / 2, card.centre_y - width / 2, width, width)
            ink.image(square, shades.astype(np.uint8).reshape(side, side), _GREYS, smooth=False)
        else:
            draw_graph(ink, card, item)


def _levels(space: Space) -> list[float]:
    """The values of f that get a line."""
    fitted = space.pair.fitted
    if space.norm is None:
        return []
    if fitted.fit.task == "regression":
        return [value for value, _ in ticks(float(fitted.values.min()), float(fitted.values.max()), 400)]
    margins = [-1.0, 1.0] if fitted.fit.model.has_margins else []
    return [*margins, fitted.fit.threshold]


def _framed(space: Space, area: Rect, labels: float) -> tuple[Plot, float]:
    """Equal scales, unless they would flatten the points: then the height is stretched by a round factor."""
    extra = [(0.0, level / space.norm) for level in _levels(space) if space.norm]
    if space.probe_place is not None:
        extra.append(tuple(space.probe_place))
    box = Box.around(np.vstack([space.places, *extra]), 0.08)
    if space.norm:  # keep the points clear of the labels on the lines
        box = box._replace(right=box.right + box.width * labels / max(area.width - labels, 3 * labels))
    squeeze = box.width / area.width * area.height / box.height
    stretch = 1.0
    if space.norm and squeeze > _MOST_SQUEEZE:
        power = 10.0 ** int(np.log10(squeeze))
        stretch = max(step * power for step in (1, 2, 5) if step == 1 or step * power <= squeeze)
    return Plot(area, box.filling(area.width, area.height, 1 / stretch)), stretch


def _input_plot(context: PaintContext, space: Space, area: Rect) -> Plot:
    if space.origins is not None and context.fitted.scene.data.dimension > 2:
        return Plot(area, Box.around(space.origins).filling(area.width, area.height))
    return Plot(area, context.scene.view.visible(area.width, area.height))


def _draw_levels(context: PaintContext, plot: Plot, space: Space) -> None:
    if space.norm is None:
        return
    ink, theme, rect, layers = context.ink, context.theme, plot.rect, context.scene.view.layers
    fit = space.pair.fitted.fit
    heights = {level: plot.pixel(0, level / space.norm)[1] for level in _levels(space)}
    if fit.task != "regression" and "surface" in layers:
        sides = zip((-1.0, 1.0), sign_tints(theme, fit), side_styles(fit), (rect.bottom, rect.top), strict=True)
        for side, tint, marker, edge in sides:
            if theme.grey:
                if marker is not None:
                    draw_region(ink, Rect.between(rect.left, heights[fit.threshold], rect.right, edge), marker)
                continue
            beyond = side in heights and side * (side - fit.threshold) > 0  # its margin lies on its own side
            for y in (heights[fit.threshold], heights[side if beyond else fit.threshold]):
                ink.box(Rect.between(rect.left, y, rect.right, edge), colour(tint, 0.08))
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
                ink.text(rect.right - theme.px(4), y - theme.px(8), f"f = {number(level)}", theme.muted, 11, "right")


def _axis_titles(space: Space, stretch: float) -> tuple[str, str]:
    sampled = " (sampled)" if space.sampled else ""
    if space.norm is None:
        return f"kernel principal component 1{sampled}", "kernel principal component 2"
    return f"position along the boundary{sampled}", "f/‖w‖" + (f", stretched ×{number(stretch)}" if stretch > 1 else "")


def _words(context: PaintContext, space: Space, morph: float) -> list[str]:
    fit = space.pair.fitted.fit
    if morph == 0:
        return [
            "The points in input space",
            context.ink.hint("Slide Morph, or press play, to carry them into feature space."),
        ]
    if morph < 1:
        return ["On the way to feature space", "Only the two ends of the way have a meaning."]
    sample = f"A sample of {SAMPLE} points chose the direction." if space.sampled else ""
    flat = "The points spread in no further direction." if not space.components.coef.any(axis=0).all() else ""
    if context.concealed:
        return ["The points in feature space", "These are the two directions in which they spread most.", sample]
    if space.norm is None and fit.has_model and not fit.valid_kernel:
        cause = "It has no true feature space, and no distances: these are the two leading positive directions."
        return ["This is not a valid kernel", cause, sample]
    if len(fit.pairs) > 1:
        hint = context.ink.hint("Choose a pair below to see its boundary.")
        cause = "These are the two directions in which the points spread most."
        return [f"All {len(context.fitted.scene.class_names)} classes in feature space", cause, hint, flat, sample]
    if space.norm is None:
        lack = "w is too short" if fit.has_model and not fit.flat[0] else "There is no w"
        cause = f"{lack} to measure along, so these are the two directions in which the points spread most."
        return ["The points in feature space", cause, flat, sample]
    if fit.task == "regression":
        return ["In feature space, f is linear", "It rises evenly along w, which points up the picture.", flat, sample]
    title = (
        f"{space.pair.name}: a straight boundary" if space.pair.name else "In feature space, the boundary is straight"
    )
    zero = "the plane f = 0" if fit.threshold else "the flat boundary"
    return [title, f"A point's height is its true distance from {zero}.", flat, sample]
