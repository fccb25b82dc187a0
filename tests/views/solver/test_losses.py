from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import hinge_loss, log_loss, mean_squared_error

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.models import MODELS, SVC, Logistic, Ridge, Role
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Split
from kernel_explorer.views.solver.losses import loss_marks, losses


def fitted(name, model):
    return fit_scene(hold_out(replace(load_gallery(opening_scene(), name), model=model), Split(0.2)))


@pytest.mark.parametrize(
    ("name", "model", "mean_loss"),
    [
        ("moons", SVC(), hinge_loss),
        ("moons", Logistic(), lambda y, f: log_loss(y, 1 / (1 + np.exp(-f)))),
        ("wave", Ridge(), mean_squared_error),
    ],
)
def test_the_total_is_scikit_learns_loss_on_the_training_points(name, model, mean_loss):
    found = fitted(name, model)
    assert losses(found).total == pytest.approx(80 * mean_loss(found.fit.targets, found.fit.values[:, 0]))
    np.testing.assert_array_equal(losses(found).rows, found.scene.data.train)


@pytest.mark.parametrize("model", MODELS)
def test_every_point_lies_on_the_first_curve(model):
    found = losses(fitted("iris", MODELS[model]()))
    curve = next(iter(found.curves.values()))
    np.testing.assert_allclose(np.interp(found.points[:, 0], *curve.T), found.points[:, 1], atol=1e-3)
    assert len(found.rows) == (120 if model in ("svr", "gp", "one-class") else 240)


def test_with_three_classes_each_mark_is_true_of_its_own_pair():
    fitted = fit_scene(load_gallery(opening_scene(), "iris", ["1", "2"]))
    found = losses(fitted)
    leads, looks = found.points[:, 0], loss_marks(found, fitted, fitted.scene.view.layers)
    assert leads[looks.roles == Role.FREE] == pytest.approx(1, abs=1e-5)
    assert leads[looks.roles == Role.BOUND].max() < 1 + 1e-5 and leads[looks.roles == Role.NONE].min() > 1 - 1e-5
    assert looks.wrong.any() and leads[looks.wrong].max() < 0
