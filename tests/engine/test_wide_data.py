"""Data with many features is fitted and drawn from tables of its distances and dot products."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import svm
from sklearn.model_selection import cross_val_score

from kernel_explorer import RBF, SVC, Linear, models
from kernel_explorer.analysis.cross_validation import Pool
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.kernels import KERNELS, pair_table, parse_kernel
from kernel_explorer.kernels.pair_table import PairTable
from kernel_explorer.kernels.tabled import Tabled
from kernel_explorer.models import MODELS
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.settings import PairSettings
from kernel_explorer.scene.view_edits import adjust
from tests.scenes_to_explain import figure_of
from tests.wide_data import faces, genes, opened

SETS = {
    "genes": lambda: opened(genes()),
    "standardised genes": lambda: replace(opened(genes()), scaled=True, kernel=RBF(4e-4)),
    "faces": lambda: opened(faces()),
    "digits": lambda: load_gallery(opening_scene(), "digits"),
}


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("name", SETS)
def test_f_and_the_predictions_are_scikit_learns(name, linear):
    scene = hold_out(SETS[name](), Split(0.3, 1))
    fitted = fit_scene(replace(scene, kernel=Linear()) if linear else scene)
    X, y, train = scene.data.items, scene.data.targets, scene.data.train
    X = (X - X[train].mean(axis=0)) / X[train].std(axis=0) if scene.scaled else X
    options = {"kernel": "linear"} if linear else {"gamma": scene.kernel.gamma}
    theirs = svm.SVC(C=scene.model.C, tol=1e-8, decision_function_shape="ovo", **options).fit(X[train], y[train])
    assert fitted.fit.status == "optimal"
    assert np.abs(fitted.values + theirs.decision_function(X)).max() < 1e-4  # LIBSVM keeps K in single precision
    theirs.set_params(decision_function_shape="ovr", break_ties=True)
    assert (fitted.predicted == theirs.predict(X)).all()


@pytest.mark.parametrize(
    "kernel",
    [each() for each in KERNELS.values() if each().measured] + [parse_kernel("2 * rbf + linear * laplacian")],
    ids=str,
)
def test_a_table_gives_the_values_of_the_formula(kernel):
    points = np.random.default_rng(0).normal(0, 0.05, (30, 200))
    tabled, rows, columns = Tabled(kernel, PairTable(points)), np.array([7, 3, 3, 29, 0]), np.array([3, 11])
    expected = kernel.evaluate(points[rows], points[columns])
    assert tabled(rows, columns) == pytest.approx(expected, rel=1e-12)
    assert tabled(points[rows], columns) == pytest.approx(expected, rel=1e-12)
    for i in (0, 0, 1):
        assert tabled(points[rows[[i]]], columns) == pytest.approx(expected[[i]], rel=1e-12)
    assert tabled.diagonal(rows) == pytest.approx(kernel.evaluate(points[rows], points[rows]).diagonal(), rel=1e-12)


def test_a_subclass_with_its_own_formula_does_not_use_its_parents_table():
    class Halved(RBF):
        def evaluate(self, a, b):
            return super().evaluate(a, b) / 2

    assert RBF().measured
    assert not Halved().measured
    assert not (Halved() + RBF()).measured


@pytest.mark.parametrize(("far", "near", "decimals"), [(1e6, 1e-3, 9), (1e3, 1, 0), (1e9, 1, 0)])
def test_near_points_far_from_the_others_keep_the_digits_of_their_distance(far, near, decimals):
    random = np.random.default_rng(0)
    points = random.normal(0, far, (4, 3_000)).repeat(10, axis=0) + random.normal(0, near, (40, 3_000))
    points = points.round(decimals)
    points[1], rows = points[0], np.arange(40)
    found = PairTable(points).between(rows, rows)("squares")
    np.testing.assert_allclose(found, cdist(points, points, "sqeuclidean"), rtol=1e-13, atol=0)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("model", MODELS)
def test_every_model_finds_the_same_f_with_a_table_as_without(model, classes):
    data = genes(30, 300, classes)
    data = replace(data, classes=tuple("123"[:classes]))
    if MODELS[model].takes_weights:
        data = replace(data, weights=np.arange(30) % 5 / 2)
    scene = hold_out(replace(opened(data), model=MODELS[model]()), Split(0.2, 0))
    fitted, train = fit_scene(scene), scene.data.train
    arguments = scene.inputs[train], scene.targets[train], scene.kernel, scene.model
    plain = models.fit(*arguments, classes=scene.classes, sample_weight=scene.data.train_weights)
    assert fitted.fit.tabled is not None
    assert fitted.fit.status == plain.status
    assert fitted.values == pytest.approx(plain.outputs(scene.inputs), abs=1e-7)
    assert fitted.fit.outputs(scene.inputs[:1] / 2) == pytest.approx(plain.outputs(scene.inputs[:1] / 2), abs=1e-7)
    assert pickle.loads(pickle.dumps(fitted.fit)).outputs(scene.inputs) == pytest.approx(fitted.values, abs=1e-10)


@pytest.mark.parametrize("scaled", [False, True])
def test_a_drag_works_out_the_distances_once_and_copies_no_points(monkeypatch, scaled):
    calls, squares = [], pair_table._squares
    monkeypatch.setattr(pair_table, "_squares", lambda points: calls.append(1) or squares(points))
    scene = replace(opened(genes()), scaled=scaled)
    for gamma in (1e-4, 2e-4, 3e-4):
        moved = replace(scene, kernel=RBF(gamma))
        assert figure_of("feature-space", moved).pair.fitted.fit.items is scene.inputs
    assert calls == [1]


@pytest.mark.parametrize("output", [-1, 2])
def test_the_feature_space_is_the_same_with_a_table_as_without(monkeypatch, output):
    scene = adjust(hold_out(opened(genes()), Split(0.2, 0)), PairSettings, output=output)
    tabled = figure_of("feature-space", scene)
    monkeypatch.setattr(pair_table, "_MOST_POINTS", 0)
    plain = figure_of("feature-space", scene)
    assert isinstance(tabled.components.kernel, Tabled)
    assert plain.components.kernel == scene.kernel
    assert tabled.places == pytest.approx(plain.places, abs=1e-7)
    rows, values = tabled.pair.rows, tabled.pair.fitted.values[tabled.pair.rows, 0]
    assert tabled.place(scene.inputs[rows], values) == pytest.approx(plain.places, abs=1e-7)


def test_the_linear_kernels_components_keep_their_digits_far_from_the_origin():
    data = genes(30, 100, 3)
    figure = figure_of(
        "feature-space", replace(opened(replace(data, items=data.items + 1e6)), kernel=Linear(), scaled=False)
    )
    left, sizes, _ = np.linalg.svd(data.items - data.items.mean(axis=0))
    assert np.abs(figure.places) == pytest.approx(np.abs(left[:, :2] * sizes[:2]), abs=1e-6)


@pytest.mark.parametrize("scaled", [False, True])
def test_folds_score_as_scikit_learns(scaled):
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    data = genes(60, 100, 3)
    pool = Pool(data.items, data.targets, np.arange(3), scaled)
    splits = pool.splits(np.arange(60), 4, 0)
    folds = [pool.fold(*split) for split in splits]
    steps = [StandardScaler()] * scaled + [svm.SVC(gamma=0.05, tol=1e-8, break_ties=True)]
    expected = cross_val_score(make_pipeline(*steps), data.items, data.targets, cv=splits)
    assert expected.min() < 1
    assert [fold.score(fold.fit(RBF(0.05), SVC())) for fold in folds] == pytest.approx(expected)


def test_each_fold_measures_the_points_with_the_gaps_as_it_filled_them():
    data = genes(40, 100, 2)
    items = np.where(np.random.default_rng(0).random(data.items.shape) < 0.1, np.nan, data.items)
    rows, held = np.arange(30), np.arange(30, 40)
    fold = Pool(items, data.targets, np.arange(2), False).fold(rows, held)
    theirs = svm.SVC(gamma=0.01, tol=1e-8).fit(fold.items, fold.targets)
    found = fold.held_values(fold.fit(RBF(0.01), SVC()))[:, 0]
    assert found == pytest.approx(theirs.decision_function(fold.held_items), abs=1e-5)
