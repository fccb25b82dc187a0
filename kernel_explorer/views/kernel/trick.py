"""The kernel trick for two points: φ(x)·φ(z) the long way, beside k(x, z)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.profiles import polynomial_features
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.handles import draw_x_and_z
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.markers import marker_radius
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.products import ROW, draw_products, draw_result
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.words import MARGIN, draw_heading, draw_verdict
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import MAX_EXPLICIT, InputError
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import RBF, Kernel, Linear, Mapped, Taylor, computes
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.base import Overlay, PaintContext, View
from kernel_explorer.views.common.features import coordinate_names
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.common.panels import draw_panel_frame
from kernel_explorer.views.kernel.routes import Shortcut, draw_lines, draw_tally, shortcut
from kernel_explorer.views.kernel.settings import KernelSettings

Relation = Literal["equal", "truncated", "defined"]
_TITLES = "feature", "φ(x)", "φ(z)"


@dataclass(frozen=True, eq=False)
class Trick:
    rows: tuple[int, int]
    points: Array  # x and z as the model sees them
    names: tuple[str, ...]
    features: Array  # φ(x) and φ(z)
    products: Array
    dot: float
    kernel: Kernel
    value: float  # k(x, z), which never sees the features unless the map is all there is
    relation: Relation  # what φ is to the kernel
    agrees: bool  # to rounding


def chosen_rows(scene: Scene, settings: KernelSettings) -> tuple[int, int]:
    """The rows of x and z in a scene with points. Left to itself, x is the first point and z one fairly near it."""
    found = [int(row) for point in settings.points[:2] for row in scene.rows((point,))] or [0]
    if len(found) == 1:
        count, items = len(scene.data), scene.inputs
        apart = np.abs(items - items[found[0]]).sum(axis=1) if scene.data.dimension else np.arange(count) != found[0]
        found.append(int(np.argsort(apart, kind="stable")[min(count - 1, 1 + count // 6)]))
    return found[0], found[1]


def two_points(fitted: SceneFit, view: ViewState) -> Trick:
    scene, settings = fitted.scene, view.get(KernelSettings)
    if len(scene.data) < 2 or not scene.data.dimension:
        raise Unavailable("The trick compares two points with coordinates. Add some.")
    rows, (written, kernel) = chosen_rows(scene, settings), _both_ways(scene, settings.terms)
    points = scene.inputs[list(rows)]
    with np.errstate(all="ignore"):
        features, value = written.features(points), float(kernel(points[:1], points[1:])[0, 0])
        products = features[0] * features[1]
        size = float(np.abs(products).sum())
    if not math.isfinite(size + value):
        raise Unavailable("The features are not finite numbers at these two points. Lower γ or the degree.")
    dot, names = math.fsum(products), written.feature_names(coordinate_names(scene.data.dimension))
    agrees = abs(dot - value) <= 1e-12 * size
    return Trick(rows, points, names, features, products, dot, kernel, value, _relation(written, kernel), agrees)


def _relation(written: Kernel, kernel: Kernel) -> Relation:
    """Whether the features that are written out are the first few of the kernel's, define it, or just equal it."""
    if isinstance(written, Mapped) and isinstance(written.map, Taylor) and computes(kernel, RBF):
        return "truncated"
    if isinstance(kernel, Mapped) and kernel.kernel == Linear():
        return "defined"
    return "equal"


def compute(request: Request) -> Iterator[Trick]:
    yield two_points(request.fitted, request.view)


def _both_ways(scene: Scene, terms: int) -> tuple[Kernel, Kernel]:
    """A kernel whose features can be written out, and the one that their dot product is compared with."""
    kernel, dimension = scene.full_kernel, scene.data.dimension
    if scene.feature_map and scene.kernel == Linear():
        return kernel, scene.feature_map.kernel() or kernel
    if computes(kernel, RBF):
        degree = max((d for d in range(terms) if polynomial_features(dimension, d) <= MAX_EXPLICIT), default=0)
        return Mapped(Taylor(gamma=kernel.gamma, degree=degree)), kernel
    count = kernel.feature_count(dimension)
    if count is None:
        raise Unavailable("This kernel has no list of features to write out. Try a polynomial kernel, RBF or a map.")
    if count > MAX_EXPLICIT:
        raise Unavailable(f"φ has {count:,} features, too many to write out, and yet k needs none. Lower the degree.")
    return kernel, kernel


def draw_trick(view: View, context: PaintContext, trick: Trick) -> None:
    ink, theme, px = context.ink, context.theme, context.theme.px
    rect = draw_verdict(ink, context.rect, _verdict(trick), theme.good if trick.agrees else theme.muted)
    x, z = map(_coordinates, trick.points)
    units = ", standardised" if context.fitted.scene.scaled else ""
    rect = draw_heading(
        ink,
        rect,
        _headline(trick),
        f"x = {x}, z = {z}{units}.",
        ink.hint("Select other points to try them."),
        share=0.13,
    )
    rect = rect.adjusted(px(MARGIN), px(4), -px(MARGIN), 0)
    beside_plane = not ink.exact and "plane" in (context.scene.main_view, context.scene.view.side)
    alone = context.fitted.scene.data.dimension == 2 and not beside_plane  # else the plane shows x and z
    short = shortcut(trick.kernel, *trick.points)
    if alone and rect.width > px(640):
        side = (0.27 if short else 0.42) * rect.width
        _draw_choice(view, context, Rect(rect.left, rect.top, side, min(side, rect.height - px(6))), trick)
        rect = rect.adjusted(side + px(20), 0, 0, 0)
    elif alone and rect.height > px(340):
        height = min(px(200), max(px(120), rect.height - px(ROW) * (len(trick.names) + 4.5)))
        _draw_choice(view, context, Rect(rect.left, rect.top, rect.width, height), trick)
        rect = rect.below(rect.top + height + px(6))
    results = (("φ(<i>x</i>)·φ(<i>z</i>), their sum", trick.dot), (f"k = {trick.kernel.formula()}", trick.value))
    if short and rect.width > px(520) and rect.height > px(320):
        _draw_routes(ink, rect, trick, short, results)
        return
    if short and rect.height > px(ROW) * (len(trick.names) + 7):
        counts = (
            f"Multiplications: {len(trick.names):,} once the features are built, or {short.multiplications:,} for k."
        )
        rect = draw_verdict(ink, rect.adjusted(-px(MARGIN), 0, px(MARGIN), 0), counts, theme.ink)
        rect = rect.adjusted(px(MARGIN), 0, -px(MARGIN), 0)
    draw_products(ink, rect, _TITLES, trick.names, trick.features, results)


def _draw_routes(ink: Ink, rect: Rect, trick: Trick, short: Shortcut, results: Sequence[tuple[str, float]]) -> None:
    """Side by side, each above its result and its count of multiplications."""
    px, count = ink.theme.px, len(trick.names)
    long = Rect(rect.left, rect.top + px(28), 0.56 * rect.width, rect.height - px(100))
    quick = long._replace(left=long.right + px(24), width=rect.right - long.right - px(24))
    card = draw_products(ink, long, _TITLES, trick.names, trick.features, results[:1])
    draw_lines(ink, quick._replace(height=card.top - quick.top), short.lines)
    draw_result(ink, card._replace(left=quick.left, width=quick.width), *results[1])
    routes = (
        (long, "The long way", count, f"after building {2 * count:,} feature values"),
        (quick, "The kernel's way", short.multiplications, "and nothing to build"),
    )
    for column, title, work, remark in routes:
        ink.text(column.left + px(8), rect.top + px(10), title, size=13, bold=True, room=column.width - px(8))
        draw_tally(ink, column.below(card.bottom + px(16)), work, max(count, short.multiplications), remark)


def _draw_choice(view: View, context: PaintContext, rect: Rect, trick: Trick) -> None:
    ink, scene = context.ink, context.fitted.scene
    plot = Plot(rect, Box.around(scene.positions, 0.2).filling(rect.width, rect.height, context.scene.view.aspect))
    pixels = plot.pixels(scene.positions)
    draw_panel_frame(ink, plot)
    with ink.clipped(rect):
        radius = view.draw_points(context, rect, pixels, scene.data.ids, marks(scene, None))
        draw_x_and_z(ink, pixels[list(trick.rows)], radius)


def _coordinates(point: Array) -> str:
    shown = [number(value) for value in point[:4]]
    if len(point) > 4:
        shown.append("…")
    return f"({', '.join(shown)})"


def _headline(trick: Trick) -> str:
    if not trick.agrees:
        return (
            f"With {counted(len(trick.names), 'feature')}, the sum is {number(trick.dot)}; k is {number(trick.value)}"
        )
    return f"The features and the kernel both give {number(trick.value)}"


def _verdict(trick: Trick) -> str:
    gap, features = number(np.abs(trick.dot - trick.value), 2), counted(len(trick.names), "feature")
    if trick.relation == "defined":
        return "This map has no shorter formula: its kernel is just this sum."
    if trick.relation == "truncated" and not trick.agrees:
        return f"Off by {gap}: RBF has endless features, and these are only the first {len(trick.names):,}."
    if trick.agrees:
        equal = "Equal" if trick.dot == trick.value else "Equal to rounding"
        return f"{equal}, yet the kernel never built the {features}."
    return f"Equal in theory; here rounding has parted them by {gap}."


class TrickOverlay(Overlay[Array]):
    @staticmethod
    def compute(request: Request, box: Box) -> Array | None:
        """The ids of x and z."""
        view = request.view
        if "kernel" not in (view.main, view.side) or view.get(KernelSettings).page != "trick":
            return None
        try:
            return request.fitted.scene.data.ids[list(two_points(request.fitted, view).rows)]
        except (Unavailable, InputError):  # the page itself says why
            return None

    def over(self, context: PaintContext, plot: Plot, figure: Array) -> None:
        """By the present scene, so that the names keep up with a dragged point."""
        scene = context.scene
        rows = np.concatenate([scene.rows((point,)) for point in figure.tolist()])
        if len(rows) == 2:
            radius = marker_radius(len(scene.data), plot.rect, context.theme)
            draw_x_and_z(context.ink, plot.pixels(scene.positions[rows]), radius)
