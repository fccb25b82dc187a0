"""The pages Directions, Means and Waves, against direct computations."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA, KernelPCA

from kernel_explorer.kernels import Fourier
from kernel_explorer.models import KernelMean, Ridge
from kernel_explorer.scene import edits
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.settings import PairSettings
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from tests.scenes_to_explain import figure_of, frame_of, scene_of


def shown(page, scene):
    return figure_of("feature-space", adjust(scene, FeatureSpaceSettings, page=page))


@pytest.mark.parametrize("scaled", [False, True])
def test_arrows_are_the_principal_axes_two_standard_deviations_long(scaled):
    scene = replace(edits.hold_out(scene_of("blobs", "linear"), Split(0.2, 0)), scaled=scaled)
    figure, points = shown("directions", scene), scene.inputs[scene.data.train]
    theirs = PCA(2).fit(points)
    positions = theirs.transform(points)
    signs = np.sign((figure.arrows * theirs.components_).sum(axis=1))
    assert_allclose(figure.arrows, (2 * signs * positions.std(axis=0))[:, None] * theirs.components_, atol=1e-9)
    assert_allclose(figure.centre, theirs.mean_, atol=1e-12)
    assert_allclose(figure.found.components.eigenvalues[:2], (positions**2).sum(axis=0))


@pytest.mark.parametrize(("gamma", "place"), [(0.1, 2), (2, 0)])
def test_the_separating_component_changes_place_and_keeps_its_sign(gamma, place):
    scene = scene_of("rings", f"rbf(gamma={gamma})")
    figure, theirs = shown("directions", scene), KernelPCA(3, kernel="rbf", gamma=gamma)
    scores = theirs.fit_transform(scene.inputs)
    assert_allclose(np.abs(figure.found.scores[:, :3]), np.abs(scores), atol=1e-8)
    assert_allclose(figure.found.components.eigenvalues[:3], theirs.eigenvalues_)
    assert figure.separates == tuple(i == place for i in range(3)) and len(figure.found.fields) == 3
    assert figure.found.scores[np.hypot(*scene.inputs.T).argmax(), place] > 0


@pytest.mark.parametrize(
    ("name", "options", "output"),
    [("moons", {"n": 400}, 0), ("rings", {"model": KernelMean()}, 0), ("iris", {}, 0), ("iris", {}, 2)],
)
def test_the_marked_means_are_the_points_means_and_the_true_mmd_apart(name, options, output):
    scene = edits.hold_out(scene_of(name, "rbf(gamma=2)", **options), Split(0.2, 0))
    means = shown("means", adjust(scene, PairSettings, output=output))
    rows = means.pair.rows
    points, train = scene.inputs[rows], ~scene.data.test[rows]
    low, high = (train & (scene.data.targets[rows] == label) for label in means.pair.fitted.fit.classes)
    K = np.exp(-2 * cdist(points, points, "sqeuclidean"))
    mmd = np.sqrt(K[low][:, low].mean() + K[high][:, high].mean() - 2 * K[low][:, high].mean())
    assert means.distance == pytest.approx(mmd)
    assert_allclose([means.places[low].mean(axis=0), means.places[high].mean(axis=0)], [[0, 0], [mmd, 0]], atol=1e-9)
    assert (cdist(means.places, means.places, "sqeuclidean") <= 2 - 2 * K + 1e-9).all()


def test_with_the_linear_kernel_the_plane_is_only_turned_and_the_rings_means_nearly_coincide():
    scene = scene_of("rings", "linear")
    means = shown("means", scene)
    assert_allclose(pdist(means.places), pdist(scene.inputs), atol=1e-9)
    assert means.distance**2 == pytest.approx(0.000837, abs=1e-6)


def test_waves_are_cosines_whose_products_average_to_the_models_own_kernel():
    fourier = Fourier(gamma=1.9, count=3, seed=4)
    found = shown("waves", replace(scene_of("moons", "linear"), feature_map=fourier))
    first, second = np.random.default_rng(4).spawn(2)
    omega, theta = np.sqrt(2 * 1.9) * first.standard_normal((3, 2))[:, 0], second.uniform(0, 2 * np.pi, 3)
    waves = np.cos(np.outer(found.places, omega) + theta)
    assert_allclose(found.waves, waves, atol=1e-9)
    assert_allclose(found.products, 2 * waves * np.cos(theta), atol=1e-9)
    assert_allclose(found.average, (2 * waves * np.cos(theta)).mean(axis=1), atol=1e-9)
    assert_allclose(found.exact, np.exp(-1.9 * found.places**2), atol=1e-12)


@pytest.mark.parametrize("count", [100, 4000])
def test_the_average_is_within_four_standard_errors_of_the_bump(count):
    found = shown("waves", replace(scene_of("moons", "linear", n=10), feature_map=Fourier(gamma=2, count=count)))
    assert np.abs(found.average - np.exp(-2 * found.places**2)).max() < 4 / count**0.5


@pytest.mark.parametrize(
    ("page", "scene", "reason"),
    [
        ("directions", ("iris",), "two features"),
        ("means", ("wave", "rbf", Ridge()), "two classes"),
        ("means", ("moons", "sigmoid(gamma=1)"), "not a valid kernel"),
        ("waves", ("moons",), "Random Fourier"),
    ],
)
def test_a_page_says_why_it_has_nothing_to_show(page, scene, reason):
    assert reason in frame_of("feature-space", adjust(scene_of(*scene), FeatureSpaceSettings, page=page)).message
