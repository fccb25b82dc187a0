"""The origin of the model's coordinates."""

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_state import ViewState


def origin(scene: Scene, view: ViewState) -> Array | None:
    """Its place on the plane, while its layer is on. Standardising moves it to the mean."""
    return scene.scaler.inverse(np.zeros(2)) if "origin" in view.layers and scene.data.dimension == 2 else None


def compute(request: Request, box: Box) -> Array | None:
    return origin(request.fitted.scene, request.view)
