from dataclasses import replace

import numpy as np
import pytest
from sklearn import svm
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from kernel_explorer.analysis.cross_validation import deal
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import RBF, Linear, Polynomial
from kernel_explorer.models import SVC, SVR, NuSVC, OneClass, Perceptron, Ridge
from kernel_explorer.scene import edits, moves
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.view_edits import adjust, set_limits
from kernel_explorer.views.registry import VIEWS
from kernel_explorer.views.tuning import score_map as tuning
from kernel_explorer.views.tuning.score_map import CellState, blank_map, fill, swept
from kernel_explorer.views.tuning.settings import TuningSettings
from kernel_explorer.views.tuning.view import TuningView

SMALL = TuningSettings(cells=4, up_span=(0.1, 100), across_span=(0.05, 5))


def gallery(name, **changes):
    return replace(load_gallery(opening_scene(), name), **changes)


def tuned(scene, settings=SMALL, **options):
    *_, found = fill(scene, settings, blank_map(scene, settings), **options)
    return found


@pytest.mark.parametrize(
    ("scene", "rival", "names", "tolerance"),
    [
        (gallery("moons"), svm.SVC(tol=1e-9), ("C", "gamma"), 1e-12),
        (edits.hold_out(gallery("circles"), Split(0.25)), svm.SVC(tol=1e-9), ("C", "gamma"), 1e-12),
        (gallery("penguins", scaled=True), svm.SVC(tol=1e-9, break_ties=True), ("C", "gamma"), 1e-12),
        (gallery("wave", scaled=True), svm.SVR(tol=1e-9), ("C", "gamma"), 1e-4),  # LIBSVM holds K in float32
        (gallery("wave", model=Ridge(intercept=False)), KernelRidge(kernel="rbf"), ("alpha", "gamma"), 1e-8),
    ],
    ids=["moons", "test points", "scaled, three classes", "svr", "ridge"],
)
def test_scores_equal_scikit_learns_on_the_same_folds(scene, rival, names, tolerance):
    """At small γ, SVR can have no free support vector. Then b is not unique, and LIBSVM may take another."""
    settings = replace(SMALL, across_span=(0.2, 5)) if isinstance(rival, svm.SVR) else SMALL
    found, data = tuned(scene, settings), scene.data
    items, targets = data.items[data.train], data.targets[data.train]
    folds = PredefinedSplit(deal(targets if data.classes else np.zeros(len(targets)), 5, 0))
    steps = Pipeline([("scale", StandardScaler() if scene.scaled else "passthrough"), ("model", rival)])
    grid = {f"model__{name}": axis.values for name, axis in zip(names, (found.up, found.across), strict=True)}
    search = GridSearchCV(steps, grid, cv=folds, refit=False).fit(items, targets)
    np.testing.assert_allclose(found.scores.ravel(), search.cv_results_["mean_test_score"], atol=tolerance, rtol=0)
    assert found.scores[found.best] == pytest.approx(search.best_score_, abs=tolerance)


@pytest.mark.parametrize("seed", range(5))
def test_folds_are_stratified_and_seeded(seed):
    strata = np.random.default_rng(seed).choice(3, 83, p=[0.6, 0.3, 0.1])
    numbers = deal(strata, 5, seed)
    for members in (strata == 0, strata == 1, strata == 2, strata >= 0):
        assert np.ptp(np.bincount(numbers[members], minlength=5)) <= 1
    assert (numbers == deal(strata, 5, seed)).all()
    assert (numbers != deal(strata, 5, seed + 1)).any()


def test_neither_the_order_of_work_nor_of_the_axes_changes_a_score():
    scene, turned = (
        gallery("moons"),
        replace(SMALL, across="C", up="gamma", across_span=SMALL.up_span, up_span=SMALL.across_span),
    )
    np.testing.assert_array_equal(tuned(scene, coarse_first=True).scores, tuned(scene).scores)
    np.testing.assert_array_equal(tuned(scene, turned, coarse_first=True).scores.T, tuned(scene).scores)


def test_the_usual_grid_and_how_it_follows_the_units():
    found = blank_map(gallery("moons"), TuningSettings())
    np.testing.assert_allclose(found.up.values, np.logspace(-2, 5, 12))
    np.testing.assert_allclose(found.across.values, np.logspace(-2, 2, 12))
    assert found.across.place(1.0) == pytest.approx(5.5)
    large = moves.stretch(moves.stretch(gallery("moons"), 0, 1000), 1, 1000)
    np.testing.assert_allclose(blank_map(large, TuningSettings()).across.values, np.logspace(-8, -4, 12))


@pytest.mark.parametrize(
    ("changes", "wanted", "names"),
    [
        ({"kernel": Linear()}, ("", ""), ["C"]),
        ({"kernel": Linear(), "model": SVR()}, ("", ""), ["C", "epsilon"]),
        ({"kernel": Polynomial()}, ("degree", "coef0"), ["degree", "coef0"]),
        ({"kernel": RBF() + RBF(2.0)}, ("gone", "gamma-2"), ["C", "gamma-2"]),
        ({"model": Ridge()}, ("C", "intercept"), ["lambda", "gamma"]),
        ({}, ("gamma", "gamma"), ["gamma", "C"]),
    ],
)
def test_which_parameters_are_swept(changes, wanted, names):
    assert [ref.name for ref in swept(gallery("moons", **changes), *wanted)] == names


def test_cells_without_a_finished_model_have_no_score():
    unbalanced = edits.delete_points(scene := gallery("moons"), scene.data.ids[scene.data.targets == 1][:30])
    found = tuned(replace(unbalanced, model=NuSVC()), TuningSettings(cells=3))
    assert (found.states[-1] == CellState.NO_MODEL).all()
    assert "infeasible" in found.reasons[-1, 0]
    np.testing.assert_array_equal(np.isnan(found.scores), found.states != CellState.SCORED)
    found = tuned(gallery("xor", model=Perceptron(), kernel=Linear()), TuningSettings(cells=3))
    assert (found.states == CellState.UNCONVERGED).all()
    assert found.best is None


def test_refusals_say_what_to_do():
    scene = gallery("moons")
    few = edits.delete_points(scene, scene.data.ids[scene.data.targets == 1][3:])
    flat = edits.relabel(wave := gallery("wave"), wave.data.ids, 1.0)
    for bad, words in [
        (few, "Class 1 has only 3 training points.*use 3 folds"),
        (edits.clear(scene), "two classes"),
        (replace(scene, model=OneClass()), "no score"),
        (replace(wave, model=SVC()), "needs classes"),
        (edits.clear(wave), "at least 10"),
        (flat, "all equal"),
    ]:
        with pytest.raises(InputError, match=words):
            tuned(bad)


def request_for(scene, **options):
    scene = adjust(scene, TuningSettings, cells=4)
    return Request("tuning", VIEWS["tuning"], fit_scene(scene), scene.view, **{"width": 400, "height": 300, **options})


def test_the_map_depends_on_everything_but_the_swept_parameters_and_the_window():
    scene = gallery("moons")
    moved = set_limits(replace(scene, kernel=RBF(7.0), model=SVC(C=3), pinned=scene), scene.view.limits.shifted(1, 1))
    assert TuningView.depends_on(request_for(moved, width=900)) == TuningView.depends_on(request_for(scene))
    for other in (replace(scene, model=SVC(intercept=False)), moves.shift(scene, (1, 1)), replace(scene, scaled=True)):
        assert TuningView.depends_on(request_for(other)) != TuningView.depends_on(request_for(scene))


def test_an_interrupted_map_carries_on_and_a_finished_one_is_exported_as_it_is(monkeypatch):
    cells, validate = [], tuning._validate
    monkeypatch.setattr(tuning, "_validate", lambda *given: cells.append(given) or validate(*given))
    monkeypatch.setattr("kernel_explorer.views.tuning.view._REPORT_EVERY", -1)
    request = request_for(gallery("moons"))
    assert next(found for found in TuningView.compute(request) if found.done == 5)
    *_, stopped = TuningView.compute(
        replace(request, view=adjust(request.fitted.scene, TuningSettings, stopped=True).view)
    )
    assert stopped.done == 5
    *_, finished = TuningView.compute(request)
    assert list(TuningView.compute(replace(request, live=False))) == [finished]
    assert finished.finished
    assert len(cells) == 16
