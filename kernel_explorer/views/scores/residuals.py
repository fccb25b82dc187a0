"""What a regression on one feature leaves over: y − f along that feature."""

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.scene_fit import SceneFit

_LEAST_REACH = 0.1  # of the targets' range


def residual_points(fitted: SceneFit) -> Array:
    """A row of x and y − f for each point."""
    return np.column_stack([fitted.scene.positions[:, 0], fitted.scene.targets - fitted.predicted])


def residual_box(points: Array, targets: Array) -> Box:
    """Centred on 0. It does not zoom in on small residuals, so that a better fit looks better."""
    around = Box.around(points, 0.05)
    reach = max(-around.bottom, around.top, _LEAST_REACH * float(np.ptp(targets)))
    return Box(around.left, around.right, -reach, reach)
