"""Kernel PCA: the points along two components, those components over the data, and the spectrum."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.field import Field, kernel_field
from kernel_explorer.analysis.sampling import steady_sample
from kernel_explorer.analysis.spectrum import MAX_ANALYSED, OVERFLOWS, Components, principal_components
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.drawing.framing import FRAMING_OPTIONS
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.legend import LEGEND_HEIGHT, draw_legend
from kernel_explorer.drawing.limits import legend_area, limited_plot
from kernel_explorer.drawing.markers import draw_points
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import plain_sign_tints
from kernel_explorer.drawing.words import MARGIN, draw_heading
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.tabled_points import quickest_form
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import Linear, computes
from kernel_explorer.scene.scene import Scene
from kernel_explorer.solvers import Gram
from kernel_explorer.solvers.definiteness import is_semidefinite
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.items import draw_hatching_key, draw_signed_picture
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.common.pairs import data_kernel
from kernel_explorer.views.common.panels import CAPTION, draw_field, passes, signed_table
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings, share_of_spread
from kernel_explorer.views.feature_space.signs import steady_sign
from kernel_explorer.views.gestures import Editor, Hover, Pointer

DRAG_SAMPLE = 600
_BARS = 12


@dataclass(frozen=True, eq=False)
class Projection:
    components: Components
    scores: Array  # a row for every point, and a column for each component
    shown: tuple[int, int]  # the columns across and up
    analysed: int
    valid: bool
    box: Box | None = None
    fields: tuple[Field, ...] = ()  # for two features
    curves: tuple[Array, ...] = ()  # and for one
    pictures: Array = field(default_factory=lambda: np.zeros(0))  # for pixels: `_pixel_patterns`, a row for each


def projection(fitted: SceneFit, settings: FeatureSpaceSettings, most: int = MAX_ANALYSED) -> Projection:
    """Kernel PCA of at most `most` training points, and every point's place along its components."""
    scene, train = fitted.scene, fitted.scene.data.train
    if len(train) < 2:
        raise Unavailable("Kernel PCA needs at least two training points. Add some, or pick a data set.")
    sample = train[steady_sample(scene.data.ids[train], most)]
    kernel, items = quickest_form(scene, data_kernel(fitted))
    with np.errstate(all="ignore"):
        found = principal_components(kernel, items[sample], max(_BARS, settings.across, settings.up))
        scores = found.coef * found.eigenvalues if len(sample) == len(scene.data) else found(items)
        valid = kernel.always_valid or bool(is_semidefinite(Gram(kernel, items[sample])))
    if not np.abs(scores).max() < 1e100:
        raise Unavailable(OVERFLOWS)
    return Projection(found, scores, (settings.across - 1, settings.up - 1), len(sample), valid)


def with_steady_signs(request: Request, found: Projection, chosen: Iterable[int]) -> Projection:
    """These components' signs follow the last picture's. Where the points are pictures, so are the components."""
    data, components = request.fitted.scene.data, found.components
    signs = np.ones(found.scores.shape[1])
    memo, guide = request.memo, None
    if data.pixel_shape:  # two views may show the same component, so its sign depends on nothing that either remembers
        memo, guide = {}, data.items @ np.linspace(1, 3, data.dimension)
    for i in chosen:
        signs[i] = steady_sign(found.scores[:, i], data, np.arange(len(data)), memo, f"component {i}", guide)
    signed = replace(components, coef=signs * components.coef, mean=signs * components.mean)
    found = replace(found, components=signed, scores=signs * found.scores)
    return replace(found, pictures=_pixel_patterns(data, found.scores)) if data.pixel_shape else found


def _pixel_patterns(data: Dataset, scores: Array) -> Array:
    """The covariance of each component with each pixel. For the linear kernel that is the direction itself."""
    centred = np.where(data.test[:, None], 0, scores - scores[data.train].mean(axis=0))
    return np.asarray(centred.T @ data.items / len(data.train))


def component_words(scene: Scene) -> str:
    """How to read a component's picture."""
    if computes(scene.full_kernel, Linear):
        return "Each is a direction among pictures: coloured pixels grow lighter along it, and grey ones darker."
    return "Coloured pixels tend to grow lighter along a component, and grey ones darker."


def as_functions(request: Request, found: Projection, chosen: Iterable[int], fine: bool, shape: float) -> Projection:
    """With these components drawn over data of one feature or two, in a picture `shape` times as wide as high."""
    scene, components, fields, curves = request.fitted.scene, found.components, [], []
    box = Box.around(scene.positions) if scene.data.dimension in (1, 2) else None
    box = box.filling(shape, 1, request.view.aspect) if box else None
    for i in chosen:
        if box and scene.data.dimension == 2:
            coef, offset = components.coef[:, i], -float(components.mean[i])
            reach = float(np.abs(found.scores[:, i]).max())
            fields.append(
                kernel_field(components.kernel, scene.scaler, components.centres, coef, box, fine, reach, offset)
            )
        elif box:
            xs = np.linspace(box.left, box.right, 300)
            curves.append(np.column_stack([xs, components(scene.scaler(xs[:, None]))[:, i]]))
    return replace(found, box=box, fields=tuple(fields), curves=tuple(curves))


class ComponentsPage(View[Projection]):
    listing = Listing("Kernel PCA", button="Kernel PCA")
    settings = FeatureSpaceSettings
    narrow_shape = 0.8
    bars: Sequence[tuple[Rect, str]] = ()  # as last drawn, with what to say of each

    @staticmethod
    def depends_on(request: Request) -> object:
        scene, settings = request.fitted.scene, request.view.get(FeatureSpaceSettings)
        return (
            scene.data,
            scene.full_kernel,
            scene.scaled,
            scene.task,
            settings.across,
            settings.up,
            request.view.aspect,
        )

    @staticmethod
    def compute(request: Request) -> Iterator[Projection]:
        settings, found = request.view.get(FeatureSpaceSettings), None
        for fine in passes(request):
            if found is None or found.analysed < len(request.fitted.scene.data.train):
                found = projection(request.fitted, settings, MAX_ANALYSED if fine else DRAG_SAMPLE)
            yield as_functions(request, with_steady_signs(request, found, found.shown), found.shown, fine, 1.3)

    @staticmethod
    def legend_of(fitted: SceneFit) -> Scene | None:
        return fitted.scene

    @staticmethod
    def framing_options(scene: Scene) -> tuple[str, ...]:
        """It has no model to hide, so it serves for a question as it is."""
        return FRAMING_OPTIONS

    @staticmethod
    def status(fitted: SceneFit, found: Projection) -> str:
        values = " and ".join(number(found.components.eigenvalues[i]) for i in found.shown)
        return f"Kernel PCA of {counted(found.analysed, 'point')} · eigenvalues {values}"

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return name != "morph"

    def forget(self) -> None:
        super().forget()
        self.bars = ()

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        said = [text for rect, text in self.bars if rect.contains(*pointer.at.tolist())]
        return Hover(said[:1]) if said else super().hover(pointer, editor)

    def subject(self, context: PaintContext, found: Projection | None) -> list[str]:
        return [_bar_words(found, i).rstrip(".") for i in found.shown] if found else []

    def draw(self, context: PaintContext, found: Projection) -> None:
        ink, theme, px = context.ink, context.theme, context.theme.px
        rect = draw_heading(ink, context.rect, *_words(context.fitted.scene, found), share=0.1)
        if len(found.pictures):
            rect = draw_hatching_key(ink, rect)
        count, wide = 3 if found.box or len(found.pictures) else 1, rect.width > 1.15 * rect.height
        if wide:
            side = rect.adjusted(rect.width * 0.68, 0, -px(MARGIN), -px(8))
            main = rect.adjusted(0, 0, side.left - rect.right, 0)
            tiles = [Rect(side.left, side.top + i * side.height / 3, side.width, side.height / 3) for i in range(count)]
        else:
            width = rect.width - 2 * px(MARGIN)
            height = min(width / 3 / 1.3 + px(CAPTION), 0.3 * rect.height)
            main = rect.adjusted(0, 0, 0, -height - px(6))
            step = (width + px(8)) / count
            tiles = [Rect(rect.left + px(MARGIN) + i * step, main.bottom, step - px(8), height) for i in range(count)]
        self._draw_scores(context, inside_axes(main, theme, LEGEND_HEIGHT - 4), found)
        for i, tile in enumerate(tiles[:-1]):
            _draw_component(context, tile, found, i)
        self._draw_spectrum(context, tiles[-1], found)

    def _draw_scores(self, context: PaintContext, area: Rect, found: Projection) -> None:
        scene, places = context.fitted.scene, found.scores[:, found.shown]
        plot, looks = limited_plot(area, Box.around(places, 0.08), 1.0, context.theme.framing), marks(scene, None)
        draw_axes(context.ink, plot, f"component {found.shown[0] + 1}", f"component {found.shown[1] + 1}")
        with context.ink.clipped(plot.rect):
            self.draw_points(context, plot.rect, plot.pixels(places), scene.data.ids, looks)
        if "legend" in context.scene.view.layers:
            draw_legend(context.ink, legend_area(area, plot), scene, looks, regions=False)

    def _draw_spectrum(self, context: PaintContext, tile: Rect, found: Projection) -> None:
        ink, theme, values = context.ink, context.theme, found.components.eigenvalues
        area = _captioned(ink, tile, "eigenvalues")
        plot = Plot(area, Box(-0.7, len(values) - 0.3, 0, 1.08 * (values[0] or 1.0)))
        ink.text(
            area.right - theme.px(4), area.top + theme.px(9), f"up to {number(values[0])}", theme.muted, 10, "right"
        )
        for i, value in enumerate(values.tolist()):
            ink.box(plot.rect_of(Box(i - 0.4, i + 0.4, 0, value)), theme.accent if i in found.shown else theme.faint)
        columns = (plot.rect_of(Box(i - 0.5, i + 0.5, 0, plot.box.top)) for i in range(len(values)))
        self.bars = [(column, _bar_words(found, i)) for i, column in enumerate(columns)]
        ink.frame(area)


def _captioned(ink: Ink, tile: Rect, caption: str) -> Rect:
    px = ink.theme.px
    ink.text(tile.centre_x, tile.top + px(CAPTION / 2), caption, ink.theme.muted, 11, "centre", room=tile.width + px(6))
    return Rect(tile.left, tile.top + px(CAPTION), max(tile.width, 8), max(tile.height - px(CAPTION), 8)).rounded()


def _draw_component(context: PaintContext, tile: Rect, found: Projection, axis: int) -> None:
    ink, theme, scene = context.ink, context.theme, context.fitted.scene
    area, places = _captioned(ink, tile, f"component {found.shown[axis] + 1}"), scene.positions
    if not found.box:
        draw_signed_picture(context, area, found.pictures[found.shown[axis]], plain_sign_tints(theme))
        return
    if found.fields:
        width = min(area.width, 1.3 * area.height)
        plot = Plot(Rect(area.centre_x - width / 2, area.top, width, width / 1.3).rounded(), found.box)
    else:
        heights = Box.around(found.curves[axis], 0.1)
        plot = Plot(area, found.box._replace(bottom=heights.bottom, top=heights.top))
        places = np.column_stack([places[:, 0], found.scores[:, found.shown[axis]]])
    with ink.clipped(plot.rect):
        if found.fields:
            draw_field(ink, plot, found.fields[axis], signed_table(theme))
        else:
            ink.lines([plot.pixels(found.curves[axis])], theme.accent, 1.6)
        room = 20 + int(plot.rect.width * plot.rect.height / theme.px(12) ** 2)  # more points would hide the component
        rows = steady_sample(scene.data.ids, min(500, room))
        draw_points(ink, plot.pixels(places[rows]), marks(scene, None).take(rows), 1.8, plot.rect)
    ink.frame(plot.rect)


def _bar_words(found: Projection, i: int) -> str:
    value, total = found.components.eigenvalues[i], found.components.total
    share = f", which is {value / total:.1%} of the spread" if found.valid and total > 0 and value else ""
    return f"Component {i + 1} has the eigenvalue {number(value, 5)}{share}."


def _words(scene: Scene, found: Projection) -> list[str]:
    values, total, count = found.components.eigenvalues, found.components.total, len(scene.data.train)
    sample = f"A sample of {found.analysed:,} of the {count:,} points chose them." if found.analysed < count else ""
    if not found.valid:
        return ["This is not a valid kernel", "These are its leading positive directions.", sample]
    if not values[list(found.shown)].all():
        directions = int(np.count_nonzero(values))
        title = (
            f"The points spread in only {counted(directions, 'direction')}"
            if directions
            else "The points do not spread"
        )
        return [title, "Kernel PCA finds no further direction in feature space.", sample]
    shown = sorted(set(found.shown))
    names = f"Components {shown[0] + 1} and {shown[-1] + 1} hold" if shown[1:] else f"Component {shown[0] + 1} holds"
    return [
        f"{names} {share_of_spread(float(values[shown].sum()), total)} of the spread",
        component_words(scene) if scene.data.pixel_shape else "",
        sample or "Kernel PCA finds the directions in feature space along which the points spread most.",
        "The labels play no part.",
    ]
