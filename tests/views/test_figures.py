import numpy as np
import pytest
from sklearn import svm
from sklearn.metrics.pairwise import rbf_kernel

from kernel_explorer.engine.frame import Request, Unavailable, final_frame
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.engine.wording import describe_place, describe_point, status_line
from kernel_explorer.files import tables
from kernel_explorer.files.report import fitted_csv
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.models import MODELS
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.common.features import features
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


def test_the_feature_table_gives_the_ten_polynomial_weights():
    entries = {"source": {"name": "wave"}, "kernel": "linear", "feature_map": "powers(degree=10)"}
    table = features(fit_scene(scene_from_json({**entries, "model": {"name": "ridge"}})))
    expected = [0.643, 0.297, -0.690, -0.264, 0.410, 0.096, -0.076, -0.014, 0.004, 0.001]
    np.testing.assert_allclose(table.weights[:, 0], expected, atol=5e-4)
    assert (table.names[1], table.caption[:11]) == ("x²", "10 features")
    with pytest.raises(Unavailable, match="no finite list"):
        features(fit_scene(scene_from_json({"source": {"name": "wave"}})))


def test_the_status_line_of_the_lecture_example():
    scene = scene_from_json({"source": {"name": "moons", "n": 50, "seed": 43}, "kernel": "rbf(gamma=1.9)"})
    oracle = svm.SVC(gamma=1.9, tol=1e-10).fit(scene.data.items, scene.data.targets)
    beta = oracle.dual_coef_[0]
    margin = 2 / np.sqrt(beta @ rbf_kernel(oracle.support_vectors_, gamma=1.9) @ beta)
    assert status_line(fit_scene(scene)) == f"26 support vectors · 3 of 50 wrong · margin {margin:.3f} · optimal"


@pytest.mark.parametrize("model", MODELS)
def test_hovering_agrees_with_the_prediction(model):
    scene = scene_from_json({"source": {"name": "iris"}, "model": {"name": model}, "split": {"fraction": 0.2}})
    fitted = fit_scene(scene)
    for row in range(0, 150, 7):
        assert f"Point {row} " in describe_point(fitted, row)[0]
        if fitted.fit.task == "classification":
            assert describe_place(fitted, scene.data.items[row]).endswith(scene.data.classes[fitted.predicted[row]])


@pytest.mark.parametrize("name", ["moons", "iris", "wave", "sentences"])
def test_the_exported_points_read_back(name, tmp_path):
    scene = scene_from_json({"source": {"name": name}, "split": {"fraction": 0.2}})
    (tmp_path / "points.csv").write_bytes(fitted_csv(fit_scene(scene)))
    table = tables.read_table(tmp_path / "points.csv")
    data = tables.to_dataset(table, tables.choose(table))
    for field in ("items", "labels", "test"):
        assert (getattr(data, field) == getattr(scene.data, field)).all()


@pytest.mark.parametrize("name", ["svc", "one-class"])
def test_fitting_by_hand_ends_with_the_regression_that_had_its_switch(name):
    data = {"features": ["x"], "classes": ["a", "b"], "points": [[-1, 0], [0, 0], [1, 1]]}
    scene = adjust(scene_from_json({"data": data, "model": {"name": name}}), CurveSettings, by_hand=True, bumps=True)
    curve = figure(scene, "curve")
    assert curve.attempt is None and curve.bumps
