import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import kernel_approximation
from sklearn.metrics.pairwise import rbf_kernel

import kernel_explorer as ke
from kernel_explorer.cli.main import main
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.engine.evidence import evidence_of
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.kernels import parse_map
from kernel_explorer.scene.choices import choose_kernel
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.canvas.exact import ExactOverlay, exact_scene
from kernel_explorer.views.common.features import features
from kernel_explorer.views.tuning.score_map import tunable, usual_span
from tests.scenes_to_explain import frame_of

X, U = np.random.default_rng(0).normal(size=(2, 80, 2))
y = X[:, 0] * X[:, 1] > 0


def test_the_error_of_random_features_falls_as_the_root_of_their_count():
    def error(count):
        features = [ke.Fourier(0.7, count, seed)(X) for seed in range(20)]
        return np.sqrt(np.mean([(each @ each.T - rbf_kernel(X, gamma=0.7)) ** 2 for each in features]))

    assert [error(count) * count**0.5 for count in (10, 100, 1_000)] == pytest.approx([0.93] * 3, abs=0.08)


def test_nystroem_equals_scikit_learns_on_the_same_landmarks():
    ours = ke.Nystroem(1.5, 20).adapted(X)
    theirs = kernel_approximation.Nystroem(gamma=1.5, n_components=20).fit(ours.landmarks).transform(U)
    assert_allclose(ours(U) @ ours(U).T, theirs @ theirs.T, atol=1e-9)


@pytest.mark.parametrize("gamma", [0.01, 1, 100])
@pytest.mark.parametrize("model", [ke.SVC(10), ke.Ridge(), ke.KernelMean()], ids=str)
def test_with_every_point_a_landmark_the_fit_is_exact(gamma, model):
    near, exact = (ke.fit(X, y, kernel, model) for kernel in (ke.Mapped(ke.Nystroem(gamma, 500)), ke.RBF(gamma)))
    assert_allclose(near.decision_function(U), exact.decision_function(U), atol=1e-5)
    assert_allclose(near.surface(U[:9, 0], U[:7, 1]), exact.surface(U[:9, 0], U[:7, 1]), atol=1e-5)


def test_a_larger_count_keeps_the_earlier_draws():
    assert_allclose(ke.Fourier(count=40)(X)[:, :10] * 2, ke.Fourier(count=10)(X))
    assert set(ke.Nystroem(count=10).chosen(80)) < set(ke.Nystroem(count=11).chosen(80))


def test_too_many_features_for_the_points_are_refused():
    fit = ke.fit(np.zeros((20_000, 1)), np.arange(20_000) % 2, ke.Mapped(ke.Fourier(count=1_000)))
    assert fit.status == "no-model" and "at most 750 features" in fit.message


@pytest.mark.parametrize(("options", "gamma"), [([], 1 / np.var([0, 2, 6, 9, 10, 3])), (["--gamma", "3"], 3)])
def test_the_command_line_gives_an_approximation_the_kernels_gamma(options, gamma, tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text("x,label\n0,a\n2,a\n6,b\n9,b\n10,b\n3,a\n")
    assert main(["fit", str(path), "--map", "nystroem", "--json", *options]) == 0
    out, err = capsys.readouterr()
    assert parse_map(json.loads(out)["feature_map"]).gamma == pytest.approx(gamma) and "no effect" not in err


def weighted(weights, feature_map, unit=1):
    points = np.random.default_rng(1).normal(size=(len(weights), 2))
    data = Dataset(unit * points, points[:, 0] * points[:, 1], weights=weights)
    return Scene(data, ke.Linear(), ke.GaussianProcess(), feature_map)


def test_many_weighted_points_have_a_gamma_after_the_map():
    scene = weighted(1.0 + np.arange(2_500) % 3, ke.Fourier(count=200))
    mean_kernel = 1 / 5  # between two standard normal points in the plane, at γ = 1
    assert choose_kernel(scene, ke.RBF).kernel.gamma == pytest.approx(1 / (1 - mean_kernel), abs=0.05)


def test_weights_of_0_at_the_head_of_many_points_leave_a_gamma():
    scene = weighted(np.repeat([0.0, 1.0], [2_100, 400]), ke.Fourier(count=200))
    assert 0.5 < choose_kernel(scene, ke.RBF).kernel.gamma < 2


def test_points_of_weight_0_are_no_landmarks_in_the_picture_or_the_evidence():
    scene = weighted(np.arange(40.0) % 3, ke.Nystroem(count=6))
    frame = frame_of("plane", scene)
    assert_allclose(frame.figure.overlays[ExactOverlay].landmarks, frame.fitted.fit.kernel.map.landmarks)
    assert evidence_of(scene) == pytest.approx(frame.fitted.fit.log_evidence)
    further = fit_scene(replace(scene, kernel=ke.RBF()))
    assert_allclose(features(further).values, further.fit.kernel.map(scene.inputs))


def test_tuning_spans_the_gamma_of_an_approximation_as_it_does_the_kernels():
    near = weighted(np.ones(40), ke.Fourier(), unit=1e3)
    exact = exact_scene(near)
    assert usual_span(near, tunable(near)["map-gamma"]) == usual_span(exact, tunable(exact)["gamma"])
