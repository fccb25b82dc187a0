"""The model beside k nearest neighbours, and which points the scores are from."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import svm
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from kernel_explorer.analysis.surface import TINTS
from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.models import OneClass
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.compare import baselines, validation
from kernel_explorer.views.compare import figure as compare
from kernel_explorer.views.compare.variants import CompareSettings
from kernel_explorer.views.registry import VIEWS


def gallery(name, share=0.0, **changes):
    return hold_out(replace(load_gallery(opening_scene(), name), **changes), Split(share))


def request_for(scene, by="neighbours", **settings):
    scene = adjust(scene, CompareSettings, by=by, **settings)
    return Request("compare", VIEWS["compare"], fit_scene(scene), scene.view, 600, 400)


def figure_of(scene, **settings):
    return final_frame(request_for(scene, **settings)).figure


@pytest.mark.parametrize("scaled", [False, True])
def test_the_plane_and_the_test_score_are_scikit_learns(scaled):
    scene = gallery("moons", 0.4, scaled=scaled)
    data, panel = scene.data, figure_of(scene, k=4).panels[1]
    rival = make_pipeline(StandardScaler(with_std=scaled), KNeighborsClassifier(4))
    rival.fit(data.items[data.train], data.targets[data.train])
    wrong = np.count_nonzero(rival.predict(data.items[data.test]) != data.targets[data.test])
    assert panel.scores[0].full == f"test: {wrong} of 40 wrong"
    surface = panel.answers.surface
    nodes = np.stack(np.meshgrid(*surface.box.grid(*surface.shade.shape[::-1])), axis=-1).reshape(-1, 2)
    assert np.array_equal(scene.classes[surface.shade.ravel() // TINTS], rival.predict(nodes))


def test_the_curve_is_scikit_learns():
    scene = gallery("wave", 0.3)
    data, panel = scene.data, figure_of(scene, k=7).panels[1]
    rival = KNeighborsRegressor(7).fit(data.items[data.train], data.targets[data.train])
    np.testing.assert_allclose(panel.answers.curve[:, 1], rival.predict(panel.answers.curve[:, :1]))
    assert panel.results["test"].r_squared == pytest.approx(rival.score(data.items[data.test], data.targets[data.test]))


def test_one_neighbour_is_cross_validated_on_the_models_folds_and_does_not_win_by_heart():
    scene = gallery("moons", scaled=True)
    data, figure, splits = scene.data, figure_of(scene, k=1), validation.shared_splits(scene)
    rivals = svm.SVC(C=scene.model.C, gamma=scene.kernel.gamma, tol=1e-9), KNeighborsClassifier(1)
    for panel, rival in zip(figure.panels, rivals, strict=True):
        predicted = cross_val_predict(make_pipeline(StandardScaler(), rival), data.items, data.targets, cv=splits)
        assert panel.scores[0].full == f"cross-validated: {np.count_nonzero(predicted != data.targets)} of 100 wrong"
    assert figure.headline.startswith("Cross-validated errors")
    assert figure.panels[1].scores[1].short == "0 training errors"


def test_no_training_score_leads_while_the_folds_are_being_fitted(monkeypatch):
    monkeypatch.setattr(compare, "_AT_ONCE", -1)
    first = next(each for each in compare.compute(request_for(gallery("moons"), k=1)) if each.panels[1].answers)
    assert first.panels[1].answers.surface and first.headline == "Cross-validating…"
    assert [panel.scores[0].short for panel in first.panels] == ["cross-validating…"] * 2


@pytest.mark.parametrize("by", ["kernel", "model", "grid"])
@pytest.mark.parametrize("name", ["moons", "wave"])
def test_pictures_without_test_points_say_training(name, by):
    figure = figure_of(gallery(name), by=by)
    assert figure.headline.startswith("Training")
    for panel in figure.panels:
        numbers = [score for score in panel.scores if "wrong" in score.full or "R²" in score.full]
        assert len(numbers) == 1 and "training" in numbers[0].short


def test_digits_are_charted_and_a_drag_of_k_measures_and_fits_nothing(monkeypatch):
    request = request_for(scene := gallery("digits"), k=1)
    figure, data = final_frame(request).figure, scene.data
    splits = validation.shared_splits(scene)
    predicted = cross_val_predict(KNeighborsClassifier(1), data.items, data.targets, cv=splits)
    assert not figure.pictured
    assert figure.panels[1].results["cross-validated"].wrong == np.count_nonzero(predicted != data.targets)
    monkeypatch.setattr(baselines, "k_nearest", None)
    monkeypatch.setattr(validation, "training_pool", None)
    moved = final_frame(replace(request, view=adjust(request.fitted.scene, CompareSettings, k=40).view)).figure
    assert moved.panels[1].results["cross-validated"].wrong > figure.panels[1].results["cross-validated"].wrong


@pytest.mark.parametrize("name", ["sentences", "graphs", "matrix"])
def test_items_without_coordinates_use_the_kernels_distance(name):
    scene = gallery(name, 0.3)
    data, figure = scene.data, figure_of(scene, k=3)
    gram = scene.kernel.adapted(data.items[data.train])(data.items, data.items)
    squares = (np.diag(gram)[:, None] + np.diag(gram) - 2 * gram)[:, data.train]
    ordered = np.sort(squares, axis=1)
    clear = ordered[:, 3] - ordered[:, 2] > 1e-9
    rival = KNeighborsClassifier(3, metric="precomputed").fit(squares[data.train].clip(0), data.targets[data.train])
    assert clear.any() and "kernel's own distance" in figure.caption
    assert np.array_equal(figure.panels[1].answers.predicted[clear], rival.predict(squares.clip(0))[clear])


def test_too_few_points_for_folds_say_training_and_k_is_at_most_their_number():
    scene = gallery("moons")
    rows = np.sort([*np.flatnonzero(scene.data.targets == 0)[:2], np.flatnonzero(scene.data.targets == 1)[0]])
    figure = figure_of(replace(scene, data=scene.data.take(rows)), k=9)
    assert figure.headline.startswith("Training") and figure.panels[1].variant.title == "3 nearest neighbours"


def test_what_has_no_baseline_says_so():
    scene = gallery("moons")
    assert "one-class" in final_frame(request_for(replace(scene, model=OneClass()))).message
    assert "no training points" in final_frame(request_for(replace(scene, data=scene.data.take(np.arange(0))))).message


def test_gaps_are_filled_from_each_folds_own_points_and_the_commonest_class_is_stated():
    scene = gallery("moons")
    gaps = np.random.default_rng(0).random(scene.data.items.shape) < [0.3, 0]
    scene = replace(scene, data=replace(scene.data, gaps=gaps))
    rival, data = make_pipeline(SimpleImputer(strategy="median"), KNeighborsClassifier(3)), scene.data
    predicted = cross_val_predict(rival, data.unfilled, data.targets, cv=validation.shared_splits(scene))
    figure = figure_of(scene, k=3)
    assert figure.panels[1].results["cross-validated"].wrong == np.count_nonzero(predicted != data.targets)
    assert "50 wrong (50.0%)" in figure.floor
