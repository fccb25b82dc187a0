"""The movable centre of an added Gaussian feature."""

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request
from kernel_explorer.kernels import AddGaussian


def compute(request: Request, box: Box) -> Array | None:
    """The centre as a position on the canvas."""
    scene = request.fitted.scene
    if not isinstance(scene.feature_map, AddGaussian):
        return None
    centre = scene.scaler.inverse(np.array([scene.feature_map.x, scene.feature_map.y])[: scene.data.dimension])
    return centre if len(centre) == 2 else np.array([centre[0], box.bottom + 0.06 * box.height])
