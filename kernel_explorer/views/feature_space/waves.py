"""Random Fourier features as waves along a line, and the average of their products beside the RBF kernel."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, DOTTED, Stroke
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme, colour, plain_tint
from kernel_explorer.drawing.words import draw_heading, draw_line_key
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import Fourier
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings

_DRAWN = 3  # waves
_PLACES = 201  # an odd number, so that the middle one is z
_REACH = 6  # widths σ of the bump, to each side


@dataclass(frozen=True, eq=False)
class Waves:
    """z is the origin, and x slides along the first coordinate. Each array has a row for each place of x."""

    map: Fourier
    places: Array
    waves: Array  # cos(ωⱼ·x + θⱼ), a column for each of the first few
    products: Array  # 2 cos(ωⱼ·x + θⱼ) cos(ωⱼ·z + θⱼ), for the same few
    average: Array  # of all the products, which is φ(x)·φ(z)
    exact: Array  # k(x, z)


class WavesPage(View[Waves]):
    listing = Listing("Random waves", button="Waves")
    settings = FeatureSpaceSettings
    has_axes = False
    narrow_shape = 1.3

    @staticmethod
    def depends_on(request: Request) -> object:
        scene = request.fitted.scene
        return scene.feature_map, scene.data.dimension

    @staticmethod
    def compute(request: Request) -> Iterator[Waves]:
        scene = request.fitted.scene
        fourier, middle = scene.feature_map, _PLACES // 2
        if not (isinstance(fourier, Fourier) and scene.data.dimension):
            raise Unavailable("There are no waves to show: choose the feature map Random Fourier features.")
        line = np.zeros((_PLACES, scene.data.dimension))
        line[:, 0] = np.arange(-middle, middle + 1) / middle * _REACH / math.sqrt(2 * fourier.gamma)
        features = fourier(line)
        waves = features[:, :_DRAWN] * math.sqrt(fourier.count / 2)
        exact = fourier.kernel()(line, line[[middle]])[:, 0]
        yield Waves(fourier, line[:, 0], waves, 2 * waves * waves[middle], features @ features[middle], exact)

    @staticmethod
    def status(fitted: SceneFit, found: Waves) -> str:
        gap = number(float(np.abs(found.average - found.exact).max()), 2)
        return f"{counted(found.map.count, 'wave')} · along this line, their average is at most {gap} from the kernel"

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return False

    def draw(self, context: PaintContext, found: Waves) -> None:
        ink, theme, px, gamma = context.ink, context.theme, context.theme.px, found.map.gamma
        rect = draw_heading(
            ink,
            context.rect,
            f"{counted(found.map.count, 'random wave')} in place of the RBF kernel",
            f"Each coordinate of ω is normal, with mean 0 and variance 2γ = {number(2 * gamma)}.",
            "θ is uniform from 0 to 2π.",
            share=0.12,
        )
        few, band = found.waves.shape[1], 0.23 * rect.height
        first = "The first wave" if few == 1 else f"The first {few} waves"
        top, middle = (Rect(rect.left, rect.top + i * band, rect.width, band) for i in range(2))
        _draw_few(context, top, f"{first}: cos(ω·x + θ)", found.places, found.waves, 1)
        _draw_few(context, middle, "Products: 2 × wave at x × wave at z", found.places, found.products, 2)

        exact, average = Stroke(colour(theme.ink, 0.75), 1.6, DASHED), Stroke(theme.accent, 2.6)
        key = [
            (f"the average of <i>D</i> = {counted(found.map.count, 'product')}", average),
            (f"k = {found.map.kernel().formula()}", exact),
        ]
        area = inside_axes(draw_line_key(ink, rect.below(middle.bottom + px(4)), key), theme, 4)
        low, high = min(-0.5, 1.05 * found.average.min()), max(1.25, 1.05 * found.average.max())
        plot = Plot(area, Box(found.places[0], found.places[-1], low, high))
        draw_axes(ink, plot, "x slides along a line, and z stays at 0")
        with ink.clipped(area):
            for values, stroke in ((found.average, average), (found.exact, exact)):
                ink.lines([plot.pixels(np.column_stack([found.places, values]))], *stroke)


def _draw_few(context: PaintContext, rect: Rect, caption: str, places: Array, curves: Array, reach: float) -> None:
    """Curves that stay between −reach and reach, with a dot where each passes z."""
    ink, theme, px = context.ink, context.theme, context.theme.px
    edges = inside_axes(rect, theme)
    area = Rect(edges.left, rect.top + px(20), edges.width, max(rect.height - px(24), 8)).rounded()
    plot = Plot(area, Box(places[0], places[-1], -1.15 * reach, 1.15 * reach))
    ink.text(area.left, rect.top + px(10), caption, room=area.width)
    for level in (-reach, reach) if area.height > px(30) else ():
        ink.text(area.left - px(6), plot.pixel(0, level)[1], number(level), theme.muted, 11, "right")
    x, y = plot.pixel(0, 0)
    ink.line(area.left, y, area.right, y, theme.line)
    ink.line(x, area.top, x, area.bottom, theme.line)
    for j, curve in enumerate(curves.T):
        stroke = _stroke(theme, j)
        ink.lines([plot.pixels(np.column_stack([places, curve]))], *stroke)
        ink.circle(x, plot.pixel(0, curve[_PLACES // 2])[1], 3, stroke[0])
    ink.frame(area)


def _stroke(theme: Theme, index: int) -> Stroke:
    if theme.grey:
        return Stroke(theme.ink, 1.2, (None, DASHED, DOTTED)[index])
    return Stroke(plain_tint(theme, (3, 1, 0)[index]), 1.8)
