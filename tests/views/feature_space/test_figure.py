import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA, KernelPCA

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.models import SVC, NuSVC, Role
from kernel_explorer.scene import edits
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.settings import PairSettings
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from kernel_explorer.views.probe.terms import ProbeSettings
from tests.scenes_to_explain import figure_of, scene_of


def same_up_to_sign(ours, theirs):
    return ours == pytest.approx(theirs * np.sign(ours @ theirs), abs=1e-7)


@pytest.mark.parametrize(
    ("name", "options", "output"),
    [
        ("moons", {}, 0),
        ("moons", {"n": 700}, 0),
        ("circles", {"kernel": "poly(degree=2)"}, 0),
        ("moons", {"model": NuSVC(nu=0.3)}, 0),
        *(("penguins", {}, output) for output in range(3)),
        *((name, {}, 0) for name in ("sentences", "motifs", "graphs", "matrix")),
    ],
)
def test_free_support_vectors_lie_on_the_straight_margins(name, options, output):
    scene = adjust(scene_of(name, **options), PairSettings, output=output)
    space = figure_of("feature-space", scene)
    fitted, rows = space.pair.fitted, space.pair.rows
    beta, gram = fitted.coef[rows, 0], fitted.fit.kernel(scene.inputs[rows], scene.inputs[rows])
    half_width = (beta @ gram @ beta) ** -0.5
    heights = space.places[:, 1] * np.where(scene.data.targets[rows] == fitted.fit.classes[1], 1, -1)
    roles = fitted.roles[rows]
    assert (roles == Role.FREE).any()
    assert heights[roles == Role.FREE] == pytest.approx(half_width, rel=1e-6)
    assert (heights[roles == Role.NONE] >= half_width * (1 - 1e-6)).all()
    assert (heights[roles == Role.BOUND] <= half_width * (1 + 1e-6)).all()


def test_the_other_axis_is_the_leading_component_of_the_explicit_features_across_w():
    scene = scene_of("moons", "poly(degree=3)")
    fit = fit_scene(scene).fit
    features, w = fit.kernel.features(scene.inputs), fit.weights[:, 0] / np.linalg.norm(fit.weights)
    theirs = PCA(1).fit_transform(features - np.outer(features @ w, w))[:, 0]
    assert same_up_to_sign(figure_of("feature-space", scene).places[:, 0], theirs)


def test_with_a_linear_kernel_the_picture_is_the_plane_turned_even_from_a_sample():
    scene = edits.hold_out(scene_of("blobs", "linear", n=500), Split(0.2, 0))
    space = figure_of("feature-space", scene)
    assert space.sampled
    assert np.abs(pdist(space.places) - pdist(scene.data.items)).max() < 1e-8


def test_without_a_model_it_shows_the_two_leading_kernel_components():
    scene = scene_of("moons", "rbf(gamma=1)", n=40)
    scene = edits.relabel(scene, scene.data.ids, 0)
    space = figure_of("feature-space", scene)
    assert space.norm is None
    for ours, theirs in zip(
        space.places.T, KernelPCA(2, kernel="rbf", gamma=1).fit_transform(scene.inputs).T, strict=True
    ):
        assert same_up_to_sign(ours, theirs)


def test_an_indefinite_kernel_claims_no_distances():
    assert figure_of("feature-space", scene_of("moons", "sigmoid")).norm is None


def test_the_picture_does_not_flip_during_a_drag():
    scene, memo = scene_of("moons", model=SVC(C=1.0), n=30), {}
    before = figure_of("feature-space", scene, memo).places[:, 0]
    for x in np.linspace(0, 2, 20):
        scene = edits.place_points(scene, (0,), np.array([[x, 0.5]]))
        after = figure_of("feature-space", scene, memo).places[:, 0]
        assert before @ after > 0
        before = after


def test_a_typed_copy_of_a_sentence_lands_on_it():
    scene = scene_of("sentences")
    space = figure_of("feature-space", adjust(scene, ProbeSettings, text=scene.data.items[11]))
    assert space.probe_place == pytest.approx(space.places[11])


def test_the_morph_takes_the_curved_boundary_to_the_straight_one():
    scene = adjust(scene_of("moons", scaled=True), FeatureSpaceSettings, morph=0.5)
    space = figure_of("feature-space", scene)
    assert (space.origins == scene.data.items).all()
    assert {level for level, _ in space.sheet.levels} == {-1, 0, 1}
    for level, line in space.sheet.levels:
        assert space.pair.fitted.outputs(line.origins) == pytest.approx(level, abs=0.02)
        assert line.places[:, 1] == pytest.approx(level / space.norm)


@pytest.mark.parametrize("page", ["boundary", "pca"])
def test_a_picture_comes_back_the_same_way_round_whatever_was_shown_meanwhile(page):
    def places(scene, memo):
        figure = figure_of("feature-space", adjust(scene, FeatureSpaceSettings, page=page), memo)
        return figure.scores[:, figure.shown] if page == "pca" else figure.places

    memo = {}
    scenes = [scene_of(name, kernel, n=40) for name in ("moons", "circles", "xor") for kernel in ("rbf", "poly")]
    first = [places(scene, memo) for scene in scenes]
    for i in (4, 0, 3, 1, 5, 2, 0):
        assert places(scenes[i], memo) == pytest.approx(first[i], abs=1e-6)


def test_kernel_pca_of_like_scenes_is_the_same_way_round_without_any_memory():
    scenes = [scene_of("moons", f"rbf(gamma={gamma})", seed=seed, n=60) for gamma in (0.5, 2) for seed in range(4)]
    for scene in scenes:
        scores = figure_of("feature-space", adjust(scene, FeatureSpaceSettings, page="pca")).scores
        assert np.corrcoef(scores[:, 0], scene.data.items[:, 0])[0, 1] > 0


@pytest.mark.parametrize("seed", range(4))
def test_with_a_linear_kernel_the_picture_is_never_a_mirror_image(seed):
    scene = scene_of("blobs", "linear", n=30, seed=seed)
    start, end = scene.data.items, figure_of("feature-space", scene).places
    assert np.linalg.det(np.linalg.lstsq(start - start.mean(axis=0), end)[0]) == pytest.approx(1)
