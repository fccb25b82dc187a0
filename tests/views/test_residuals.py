"""The residuals that Scores can draw."""

import numpy as np
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.models import Ridge
from kernel_explorer.views.scores.residuals import residual_box, residual_points
from tests.scenes_to_explain import scene_of


def test_the_residuals_are_what_scikit_learns_fit_leaves_over():
    scene = scene_of("wave", "rbf(gamma=2)", Ridge(0.3, intercept=False))
    X, y = scene.data.items, scene.targets
    theirs = y - KernelRidge(kernel="rbf", gamma=2, alpha=0.3).fit(X, y).predict(X)
    assert_allclose(residual_points(fit_scene(scene)), np.column_stack([X, theirs]), atol=1e-8)


def test_the_axis_holds_large_residuals_and_does_not_zoom_in_on_small_ones():
    targets, points = np.array([0.0, 20.0]), np.array([[0, -5.0], [1, 3.0]])
    large, small = residual_box(points, targets), residual_box(points / 100, targets)
    assert large.top == -large.bottom > 5 and (small.bottom, small.top) == (-2, 2)
