"""Tuning's pages beyond the map."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC

from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.lessons.moves import apply_moves
from kernel_explorer.models import Ridge
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.tuning.folds import splits_of, training_pool
from kernel_explorer.views.tuning.fresh import fresh_points, fresh_source
from kernel_explorer.views.tuning.settings import TuningSettings
from tests.scenes_to_explain import course_moons, frame_of, scene_of


def page(name, scene, **settings):
    return frame_of("tuning", adjust(scene, TuningSettings, page=name, **settings)).figure


def test_the_validation_curve_has_the_known_test_errors_and_scikit_learns_others():
    tested = {"C": 100, "test": {"name": "moons", "n": 1000, "noise": 0.2, "seed": 0}}
    scene = apply_moves(course_moons("rbf"), tested)
    found, pool = page("validation", scene), training_pool(scene)
    assert_allclose(found.axis.values[4::4], [0.01, 0.1, 1, 10, 100, 1000])
    assert_allclose(found.errors[4::4, 2], [0.137, 0.084, 0.058, 0.050, 0.174, 0.419])
    X, y, splits = pool.items, pool.targets, splits_of(scene, pool, TuningSettings())
    for gamma, (own, held, _) in zip(found.axis.values[4::4], found.errors[4::4], strict=True):
        peer = SVC(C=100, gamma=gamma, tol=1e-8)
        assert own == pytest.approx(1 - peer.fit(X, y).score(X, y))
        assert held == pytest.approx(1 - np.mean([peer.fit(X[a], y[a]).score(X[b], y[b]) for a, b in splits]))


def test_the_last_size_of_a_learning_curve_on_ones_own_points_is_plain_cross_validation():
    scene = replace(scene_of("wave", "rbf(gamma=2)", Ridge(0.5, False)), source=None)
    found, pool = page("learning", scene), training_pool(scene)
    X, y, peer = pool.items, pool.targets, KernelRidge(alpha=0.5, kernel="rbf", gamma=2)
    errors = [(peer.fit(X[a], y[a]).predict(X[b]) - y[b]) ** 2 for a, b in splits_of(scene, pool, TuningSettings())]
    assert found.axis.values[-1] == 80 and found.errors[-1, 1] == pytest.approx(np.mean(errors))


def test_more_fresh_points_bring_both_errors_to_the_noise_but_do_not_bend_a_line():
    errors = page("learning", scene_of("wave", "rbf(gamma=3)", Ridge(0.3))).errors
    assert errors[0, 0] < 0.15 and errors[0, 1] > 0.5 and errors[-1] == pytest.approx([0.25, 0.25], abs=0.02)
    assert page("learning", course_moons("linear")).errors[-1, 1] == pytest.approx(0.135, abs=0.015)


def test_bias_and_variance_of_a_mean_are_the_textbooks():
    scene = scene_of("step", "rbf", Ridge(1e9), n=20, noise=0.5)
    parts = page("variance", scene, samples=200).parts
    assert parts == pytest.approx({"bias²": 1, "variance": 1.25 / 20, "noise": 0.25, "error": 1.3125}, rel=0.15)


@pytest.mark.parametrize("samples", [4, 5])
def test_the_average_boundary_is_where_scikit_learns_fits_change_their_vote(samples):
    found = page("variance", apply_moves(course_moons("rbf"), {"gamma": 2, "C": 10}), samples=samples)
    pool, fits = found.pool, []
    for i in range(samples):
        rows = pool.some(found.fresh.rows, 50, np.random.default_rng([0, i]), replacing=False)
        fits.append(SVC(gamma=2, C=10, tol=1e-8).fit(pool.items[rows], pool.targets[rows]))
    xs, ys = found.box.grid(120, 120)
    votes = sum(fit.predict(np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2)) for fit in fits).reshape(120, 120)
    wins = votes > samples / 2
    rows, columns = np.nonzero(wins[:, 1:] != wins[:, :-1])
    crossings = [np.column_stack([(xs[columns] + xs[columns + 1]) / 2, ys[rows]])]
    rows, columns = np.nonzero(wins[1:] != wins[:-1])
    crossings.append(np.column_stack([xs[columns], (ys[rows] + ys[rows + 1]) / 2]))
    cell = np.array([xs[1] - xs[0], ys[1] - ys[0]])
    gaps = np.abs((np.vstack(crossings)[:, None] - np.vstack(found.majority)) / cell).max(axis=2)
    assert len(gaps) > 100 and gaps.min(axis=0).max() < 0.51 and gaps.min(axis=1).max() < 0.51


def test_a_resampled_fit_is_never_judged_on_its_own_points_or_their_copies():
    random = np.random.default_rng(0)
    points = [[*place, int(i % 2)] for i, place in enumerate(random.normal(size=(60, 2)).tolist())] * 2
    scene = scene_from_json({"data": {"classes": ["a", "b"], "points": points}, "kernel": "rbf(gamma=1000)"})
    assert page("variance", scene).parts["error"] > 0.4


def test_fresh_points_are_of_the_same_blobs_and_only_for_untouched_points():
    scene = scene_of("blobs")
    pool, data = fresh_points(scene, fresh_source(scene)).pool, scene.data
    for label in (0, 1):
        assert_allclose(pool.items[pool.targets == label].mean(0), data.items[data.targets == label].mean(0), atol=0.5)
    for moves in ({"delete": [99]}, {"add": [[0, 0, 0]]}, {"move": [[3, 0, 0]]}, {"weigh": [[1, 2]]}):
        assert fresh_source(apply_moves(scene, moves)) is None


@pytest.mark.parametrize("name", ["validation", "learning", "variance"])
@pytest.mark.parametrize("data", ["iris", "sentences", "matrix", "graphs"])
def test_every_kind_of_data_has_its_errors(name, data):
    found = page(name, scene_of(data), samples=6, folds=2)
    errors = list(found.parts.values()) if name == "variance" else found.errors
    assert 0 <= np.min(errors) < 0.2 and np.max(errors) <= 1
