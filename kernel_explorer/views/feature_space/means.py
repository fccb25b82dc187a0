"""Two classes' kernel means as points of feature space, in a plane that keeps the distance between them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.legend import LEGEND_HEIGHT
from kernel_explorer.drawing.markers import draw_marker
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import draw_heading, draw_tag
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.formatting import number
from kernel_explorer.models import KernelMean
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import PairSettings
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.marks import draw_pair_legend, marks
from kernel_explorer.views.common.pairs import Pair, output_index, pair_menu, pair_points
from kernel_explorer.views.controls import ControlList
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings, embedded
from kernel_explorer.views.gestures import Editor


@dataclass(frozen=True, eq=False)
class Means:
    """Across runs the line from m₋ to m₊. Up is the leading component at right angles to it. m₋ is at (0, 0)."""

    pair: Pair
    places: Array  # a row for each of pair.rows
    distance: float  # the MMD, so m₊ is at (distance, 0)


class MeansPage(View[Means]):
    listing = Listing("Kernel means", button="Means")
    settings = FeatureSpaceSettings

    @staticmethod
    def depends_on(request: Request) -> object:
        scene = request.fitted.scene
        return scene.data, scene.full_kernel, scene.scaled, scene.task, output_index(request.fitted, request.view)

    @staticmethod
    def compute(request: Request) -> Iterator[Means]:
        scene = request.fitted.scene
        if scene.task != "classification" or len(scene.class_names) < 2:
            raise Unavailable("Two means need two classes, and a classifier. Try the moons.")
        fitted = request.fitted
        if not scene.model.compares_means:
            fitted = fit_scene(replace(scene, model=KernelMean()))
        if not fitted.fit.has_model:
            raise Unavailable(fitted.fit.message)
        if not fitted.fit.valid_kernel:
            raise Unavailable("This is not a valid kernel, so it has no feature space in which to take means.")
        view = adjust(scene, PairSettings, output=output_index(request.fitted, request.view)).view
        space = embedded(replace(request, fitted=fitted, view=view))
        pair = space.pair
        places = space.places[:, ::-1] if space.norm else space.places
        shares = np.maximum(-pair.fitted.coef[pair.rows, 0], 0)  # of each point in m₋
        origin = shares @ places if shares.any() else places.mean(axis=0)
        yield Means(pair, places - origin, space.norm or 0.0)

    @staticmethod
    def legend_of(fitted: SceneFit) -> Scene | None:
        return pair_points(fitted)

    @staticmethod
    def status(fitted: SceneFit, means: Means) -> str:
        return f"MMD = {number(means.distance)} · MMD² = {number(means.distance**2)}"

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return False

    def controls(self, editor: Editor, figure: Means | None) -> ControlList:
        return [pair_menu(editor)]

    def draw(self, context: PaintContext, means: Means) -> None:
        ink, theme, px, pair = context.ink, context.theme, context.theme.px, means.pair
        rect = draw_heading(
            ink,
            context.rect,
            f"In feature space, the means are {number(means.distance)} apart",
            "This flat view keeps that distance, the MMD. Other distances may look shorter than they are.",
            share=0.14,
        )
        area, scene = inside_axes(rect, theme, LEGEND_HEIGHT - 4), pair.fitted.scene
        plot = Plot(area, Box.around(means.places, 0.08).filling(area.width, area.height))
        draw_axes(ink, plot, "along the line from m₋ to m₊", "the widest direction across it")
        looks, ends = marks(scene, None).take(pair.rows), plot.pixels(np.array([[0, 0], [means.distance, 0]]))
        with ink.clipped(area, 0.55):
            self.draw_points(context, area, plot.pixels(means.places), scene.data.ids[pair.rows], looks)
        (left, y), (right, _) = ends.tolist()
        for x in (left, right):
            ink.circle(x, y, 13, colour(theme.paper, 0.9))
        ink.line(left, y, right, y, theme.ink, 2.4)
        styles = np.asarray(pair.fitted.fit.classes).tolist()
        for x, style, name, side in zip((left, right), styles, ("m₋", "m₊"), (-1, 1), strict=True):
            draw_marker(ink, x, y, 8, style)
            ink.circle(x, y, 13, None, theme.ink, 1.6)
            draw_tag(ink, x + side * px(18), y - px(28), name, size=15)
        draw_tag(ink, (left + right) / 2, y + px(27), f"MMD = {number(means.distance)}", size=13)
        draw_pair_legend(context, area, pair, looks, regions=False)
