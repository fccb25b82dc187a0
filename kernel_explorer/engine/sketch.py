"""A fit over a box, for the small pictures that stand beside the canvas."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.surface import Surface, grid_size, surface
from kernel_explorer.arrays import Array
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.scene.scene import Scene


@dataclass(frozen=True, eq=False)
class Sketch:
    """A surface for two features, a curve for one, and neither where there is no model or no picture."""

    fitted: SceneFit
    surface: Surface | None = None
    curve: Array | None = None  # (x, f) rows; with more than two classes, the height of the predicted one


def curve_places(scene: Scene, box: Box, width: float) -> Array:
    """Where to evaluate a curve: at each pixel and, so that a bump narrower than one still reaches it, each point."""
    xs = np.linspace(box.left, box.right, max(2, round(width)))
    return np.union1d(xs, scene.data.items.clip(box.left, box.right)) if len(scene.data) <= 2000 else xs


def sketch(fitted: SceneFit, box: Box, width: float, height: float, fine: bool) -> Sketch:
    scene, fit = fitted.scene, fitted.fit
    if not fit.has_model or scene.data.dimension not in (1, 2):
        return Sketch(fitted)
    if scene.data.dimension == 2:
        size = grid_size(fit, max(2, round(width)), max(2, round(height)), fine)
        return Sketch(fitted, surface(fit, scene.scaler, box, *size))
    xs = curve_places(scene, box, width)
    values = fitted.outputs(xs[:, None])
    heights = values[:, 0] if values.shape[1] == 1 else scene.class_heights[fit.predictions(values)]
    return Sketch(fitted, curve=np.column_stack([xs, heights]))
