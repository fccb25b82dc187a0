"""The one-class SVM draws no solver error, and finds the points that are far from all others."""

import json

import numpy as np
import pytest
from sklearn.datasets import make_moons

import kernel_explorer as ke
from kernel_explorer.cli.main import main
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.engine.wording import status_line
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.files.script import python_script
from kernel_explorer.sklearn import OneClassSVM

AXIS = np.linspace(-1, 2, 60)


def with_three_far_points(seed):
    random = np.random.default_rng(seed)
    return np.vstack([random.normal(size=(300, 2)), 9 + 0.3 * random.normal(size=(3, 2))])


@pytest.mark.parametrize(("n", "status"), [(500, "optimal"), (2000, "no-model")])
def test_the_periodic_kernel_gives_one_picture_or_none_in_any_order(n, status):
    X, _ = make_moons(n, noise=0.2, random_state=0)
    fits = [ke.fit(rows, None, ke.Periodic(), ke.OneClass(0.1)) for rows in (X, X[::-1])]
    assert [fit.status for fit in fits] == [status] * 2
    if status == "optimal":
        first, second = (fit.surface(AXIS, AXIS) for fit in fits)
        assert np.abs(first - second).max() < 1e-5 * np.ptp(first)
    else:
        assert "no boundary" in fits[0].message


def test_a_frontier_through_every_point_is_still_a_boundary():
    X = np.random.default_rng(0).normal(size=(700, 8))
    fit = ke.fit(X, None, ke.RBF(gamma=30), ke.OneClass(0.1))
    assert fit.status == "optimal" and len(fit.isolated) == 0 and fit.predict(X[:1] + 1) == [-1]


@pytest.mark.parametrize("model", [ke.SVC(C=1e-4), ke.SVR(C=1e-4, epsilon=0.1)])
def test_the_conditions_hold_to_a_share_of_a_nearly_level_f(model):
    X, y = make_moons(600, noise=0.3, random_state=0)
    targets = y * (np.arange(600) % 3 > 0) + (0 if isinstance(model, ke.SVC) else 0.01 * X[:, 0])
    first, second = (
        ke.fit(X[order], targets[order], ke.RBF(0.01), model) for order in (slice(None), slice(None, None, -1))
    )
    f = first.decision_function(X)
    assert first.status == "optimal" and np.abs(f - second.decision_function(X)).max() < 1e-5 * np.ptp(f)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kernel", [None, ke.RBF(gamma=0.5), ke.Matern52(gamma=0.3)])
def test_three_far_points_stand_out_with_a_small_nu(seed, kernel):
    X = with_three_far_points(seed)
    flagged = np.flatnonzero(ke.fit(X, None, kernel, ke.OneClass(nu=0.01)).predict(X) < 0)
    assert {300, 301, 302} <= set(flagged) and len(flagged) <= 6


def test_the_estimator_the_command_the_window_and_the_script_flag_the_same_points(tmp_path, capsys):
    X, far = with_three_far_points(0), [300, 301, 302]
    estimator = OneClassSVM(nu=0.01).fit(X)
    assert (
        np.flatnonzero(estimator.predict(X) < 0).tolist()
        == np.flatnonzero(estimator.decision_function(X) < 0).tolist()
        == far
    )
    np.savetxt(path := tmp_path / "far.csv", X, delimiter=",", header="a,b", comments="")
    assert main(["fit", str(path), "--target", "none", "--model", "one-class", "--nu", "0.01", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["outliers"] == far
    data = {"classes": ["points"], "points": [[*point, 0] for point in X.tolist()]}
    fitted = fit_scene(
        scene_from_json({"data": data, "kernel": "rbf(gamma=0.3)", "model": {"name": "one-class", "nu": 0.01}})
    )
    assert np.flatnonzero(fitted.wrong).tolist() == far and "3 outliers of 303" in status_line(fitted)
    exec(python_script(fitted.scene), names := {})
    assert np.flatnonzero(names["predict"](names["X"]) < 0).tolist() == far


@pytest.mark.parametrize("kernel", [None, "laplacian", "rbf + linear"])
@pytest.mark.parametrize(("near", "far", "dimension"), [(20, 3, 2), (100, 3, 2), (30, 1, 1), (300, 7, 2), (300, 3, 30)])
def test_far_points_stand_out_among_few_points_or_many(kernel, near, far, dimension):
    random = np.random.default_rng(near)
    X = np.vstack([random.normal(size=(near, dimension)), 9 + 0.3 * random.normal(size=(far, dimension))])
    for order in (np.arange(len(X)), random.permutation(len(X))):
        flagged = order[ke.fit(X[order], None, kernel, ke.OneClass(nu=0.01)).predict(X[order]) < 0]
        assert set(range(near, near + far)) <= set(flagged) and len(flagged) <= far + 0.01 * len(X)


@pytest.mark.parametrize("weight", [1e-3, 1 / 303, 2])
def test_a_common_factor_in_the_weights_changes_no_outlier(weight):
    X = with_three_far_points(1)
    plain, weighted = (ke.fit(X, None, None, ke.OneClass(0.1), sample_weight=np.full(303, w)) for w in (1, weight))
    assert plain.predict(X).tolist() == weighted.predict(X).tolist()
