"""How each of a scene's points looks, and the legend for one pair of classes."""

import numpy as np

from kernel_explorer.analysis.surface import value_span
from kernel_explorer.drawing.markers import LEVELS, PLAIN, RAMP, sizes_of
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.models import Role
from kernel_explorer.scene.scene import Scene

# isort: split

from kernel_explorer.drawing.legend import draw_legend
from kernel_explorer.drawing.markers import Marks
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.common.pairs import Pair


def marks(scene: Scene, fitted: SceneFit | None, layers: frozenset[str] | None = None) -> Marks:
    """For the points of `scene`. The fit may be an edit behind, so its verdicts are matched by id."""
    data, layers = scene.data, scene.view.layers if layers is None else layers
    styles, roles, wrong = np.full(len(data), PLAIN), np.zeros(len(data), int), np.zeros(len(data), bool)
    if data.classes and data.labelled:
        styles = data.targets
    elif data.dimension != 1 and scene.task == "regression":
        low, high = value_span(scene.targets[data.train])
        styles = RAMP + np.clip((scene.targets - low) / (high - low) * LEVELS, 0, LEVELS - 1).astype(int)
    if fitted and fitted.fit.has_model and len(known := fitted.scene.data.ids):
        rows = np.arange(len(data)) if known is data.ids else np.searchsorted(known, data.ids).clip(max=len(known) - 1)
        found = known[rows] == data.ids
        if "support" in layers and fitted.fit.model.sparse:
            roles = np.where(found, fitted.roles[rows], Role.NONE)
        if "mistakes" in layers:
            wrong = fitted.wrong[rows] & found
    return Marks(styles, roles, wrong, data.test, sizes_of(data.weights))


def pair_marks(context: PaintContext, pair: Pair) -> Marks:
    return marks(pair.fitted.scene, pair.fitted, context.scene.view.layers).take(pair.rows)


def draw_pair_legend(context: PaintContext, area: Rect, pair: Pair, looks: Marks, regions: bool = True) -> None:
    if "legend" in context.scene.view.layers:
        draw_legend(context.ink, area, pair.fitted.scene, looks, regions, pair.rows if pair.name else None)
