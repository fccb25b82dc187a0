"""A fit in a small picture without axes."""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.engine.sketch import Sketch
from kernel_explorer.gui.layers.ink import DASHED, Ink
from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.layers.surface import draw_level_lines, draw_shade
from kernel_explorer.gui.theme import colour


def draw_sketch(ink: Ink, plot: Plot, sketch: Sketch, layers: frozenset[str]) -> None:
    fit, theme = sketch.fitted.fit, ink.theme
    if sketch.surface:
        if "surface" in layers:
            draw_shade(ink, plot, sketch.surface, fit)
        draw_level_lines(ink, plot, sketch.surface, layers - {"levels"}, 0.8)
    if sketch.curve is None:
        return
    epsilon = fit.model.values().get("epsilon", 0)
    if epsilon and "margins" in layers:
        edges = [near_pixels(plot, sketch.curve + np.array([0, side * epsilon])) for side in (1, -1)]
        ink.lines(edges, colour(theme.ink, 0.6), 1, DASHED)
    if fit.task != "regression" and fit.coef.shape[1] == 1:
        zero = plot.pixel(0, 0)[1]
        ink.line(plot.rect.left(), zero, plot.rect.right(), zero, colour(theme.ink, 0.4))
    if "boundary" in layers:
        ink.lines([near_pixels(plot, sketch.curve)], theme.ink, 1.8)


def near_pixels(plot: Plot, line: Array) -> Array:
    """A line's pixels, held not far above or below the plot, which keeps dashing cheap."""
    pixels, rect = plot.pixels(line), plot.rect
    pixels[:, 1] = pixels[:, 1].clip(rect.top() - rect.height(), rect.bottom() + rect.height())
    return pixels
