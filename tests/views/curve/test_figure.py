import numpy as np
import pytest

from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.curve.figure import CurveSettings
from kernel_explorer.views.registry import VIEWS


def figure(scene, name):
    return final_frame(Request(name, VIEWS[name], fit_scene(scene), scene.view, 600, 400, live=False)).figure


@pytest.mark.parametrize("entries", [{"model": {"name": "svr"}, "scaled": True}, {"model": {"name": "ridge"}}])
def test_the_bumps_and_the_intercept_add_up_to_the_curve(entries):
    scene = scene_from_json({"source": {"name": "wave", "n": 300}, "kernel": "rbf(gamma=4.51)", **entries})
    curve = figure(adjust(scene, CurveSettings, bumps=True), "curve")
    bumps = curve.bumps
    np.testing.assert_allclose(bumps.curves.sum(axis=1) + bumps.rest + bumps.intercept, curve.values, atol=1e-9)


def test_a_bump_has_its_true_width():
    scene = scene_from_json({"source": {"name": "wave", "n": 5}, "kernel": "rbf(gamma=50)", "model": {"name": "ridge"}})
    curve = figure(adjust(scene, CurveSettings, bumps=True), "curve")
    shape = curve.bumps.curves[:, 0] / curve.bumps.coef[0]
    assert np.trapezoid(shape, curve.xs) == pytest.approx(0.1 * np.sqrt(2 * np.pi), rel=1e-3)


@pytest.mark.parametrize("model", ["svr", "ridge"])
def test_by_hand_nothing_beats_the_optimum_and_its_coefficients_equal_it(model):
    scene = scene_from_json({"source": {"name": "wave", "n": 8}, "model": {"name": model}})
    fit, rng = fit_scene(scene).fit, np.random.default_rng(0)
    for spread in (0, 0.01, 1):
        coefficients = tuple(enumerate((fit.coef[:, 0] + spread * rng.normal(size=8)).tolist()))
        tried = adjust(scene, CurveSettings, by_hand=True, coefficients=coefficients, intercept=fit.intercept)
        attempt = figure(tried, "curve").attempt
        assert attempt.loss > attempt.best_loss if spread else attempt.loss == pytest.approx(attempt.best_loss)


@pytest.mark.parametrize("name", ["svc", "one-class"])
def test_fitting_by_hand_ends_with_the_regression_that_had_its_switch(name):
    data = {"features": ["x"], "classes": ["a", "b"], "points": [[-1, 0], [0, 0], [1, 1]]}
    scene = adjust(scene_from_json({"data": data, "model": {"name": name}}), CurveSettings, by_hand=True, bumps=True)
    curve = figure(scene, "curve")
    assert curve.attempt is None and curve.bumps
