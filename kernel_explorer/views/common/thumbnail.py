"""A fit over a box, for the small pictures that stand beside the canvas."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.surface import Surface, grid_size, surface
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, Ink
from kernel_explorer.drawing.plot import Plot, near_pixels
from kernel_explorer.drawing.surface import draw_level_lines, draw_shade
from kernel_explorer.drawing.theme import colour
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.models import Fit
from kernel_explorer.scene.scene import Scene


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """A surface for two features, a curve for one, and neither where there is no model or no picture."""

    fitted: SceneFit
    surface: Surface | None = None
    curve: Array | None = None


def curve_places(scene: Scene, box: Box, width: float) -> Array:
    """Where to evaluate a curve: at each pixel and, so that a bump narrower than one still reaches it, each point."""
    xs = np.linspace(box.left, box.right, max(2, round(width)))
    return np.union1d(xs, scene.data.items.clip(box.left, box.right)) if len(scene.data) <= 2000 else xs


def curve_of(scene: Scene, fit: Fit, xs: Array, values: Array) -> Array:
    """(x, f) rows from the fit's outputs at `xs`. With more than two classes, the height of the predicted one."""
    heights = values[:, 0] if values.shape[1] == 1 else scene.class_heights[fit.predictions(values)]
    return np.column_stack([xs, heights])


def thumbnail(fitted: SceneFit, box: Box, width: float, height: float, fine: bool) -> Thumbnail:
    scene, fit = fitted.scene, fitted.fit
    if not fit.has_model or scene.data.dimension not in (1, 2):
        return Thumbnail(fitted)
    if scene.data.dimension == 2:
        size = grid_size(fit, max(2, round(width)), max(2, round(height)), fine)
        return Thumbnail(fitted, surface(fit, scene.scaler, box, *size))
    xs = curve_places(scene, box, width)
    return Thumbnail(fitted, curve=curve_of(scene, fit, xs, fitted.outputs(xs[:, None])))


def draw_thumbnail(ink: Ink, plot: Plot, thumbnail: Thumbnail, layers: frozenset[str]) -> None:
    fit, theme = thumbnail.fitted.fit, ink.theme
    if thumbnail.surface:
        if "surface" in layers:
            draw_shade(ink, plot, thumbnail.surface, fit)
        draw_level_lines(ink, plot, thumbnail.surface, layers - {"levels"}, 0.8)
    if thumbnail.curve is None:
        return
    epsilon = fit.model.values().get("epsilon", 0)
    if epsilon and "margins" in layers:
        edges = [near_pixels(plot, thumbnail.curve + np.array([0, side * epsilon])) for side in (1, -1)]
        ink.lines(edges, colour(theme.ink, 0.6), 1, DASHED)
    if fit.task != "regression" and fit.coef.shape[1] == 1:
        zero = plot.pixel(0, fit.threshold)[1]
        ink.line(plot.rect.left, zero, plot.rect.right, zero, colour(theme.ink, 0.4))
    if "boundary" in layers:
        ink.lines([near_pixels(plot, thumbnail.curve)], theme.ink, 1.8)
