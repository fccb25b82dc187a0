import numpy as np
import pytest
from sklearn import svm
from sklearn.metrics.pairwise import rbf_kernel

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.models import MODELS, SVC
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.settings import PairSettings
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.probe.overlay import strong_pull
from kernel_explorer.views.probe.terms import ProbeSettings, probe
from kernel_explorer.views.probe.view import partial_sum
from tests.scenes_to_explain import figure_of, scene_of


def probed(scene, **settings):
    return probe(fit_scene(scene), adjust(scene, ProbeSettings, **settings).view)


@pytest.mark.parametrize("kernel", ["rbf(gamma=2)", "poly(degree=3)", "rbf + 0.5*linear"])
@pytest.mark.parametrize("model", MODELS)
def test_the_parts_sum_to_f(model, kernel):
    scene = hold_out(scene_of("moons", kernel, MODELS[model](), scaled=True, n=40), Split(0.25, 1))
    fitted = fit_scene(scene)
    for position in np.random.default_rng(0).normal(size=(4, 2)).tolist():
        found = probe(fitted, adjust(scene, ProbeSettings, position=tuple(position)).view)
        f = fitted.fit.decision_function(scene.scaler(np.array([position])))[0]
        assert found.total == pytest.approx(f, abs=1e-8) == found.value
        assert (np.diff(np.abs(found.terms)) <= 0).all()
        assert not scene.data.test[found.rows].any()


def test_each_term_is_scikit_learns_coefficient_times_its_kernel():
    scene = scene_of("sixteen", "rbf(gamma=2)", SVC(C=1.0))
    found, X = probed(scene, position=(0.3, -0.4)), scene.data.items
    theirs = svm.SVC(gamma=2, tol=1e-10).fit(X, scene.data.targets)
    terms = dict(
        zip(theirs.support_, theirs.dual_coef_[0] * rbf_kernel([[0.3, -0.4]], X[theirs.support_], 2)[0], strict=True)
    )
    assert dict(zip(found.rows, found.terms, strict=True)) == pytest.approx(terms, abs=1e-6)


@pytest.mark.parametrize("name", ["sentences", "motifs", "graphs", "matrix", "iris"])
def test_without_a_plane_the_probe_is_an_item(name):
    scene = adjust(scene_of(name), PairSettings, output=0)
    found = probed(scene, item=7)
    assert found.row == 7
    assert found.total == pytest.approx(fit_scene(scene).values[7, 0], abs=1e-9)
    assert probed(scene, item=10**9).row == 0


def test_a_typed_sentence_is_pulled_by_those_that_share_its_words():
    scene = scene_of("sentences")
    found = probed(scene, text="rocket orbit")
    pulling = scene.data.items[found.rows[found.terms != 0]]
    assert len(pulling) and all("rocket" in text.lower() or "orbit" in text.lower() for text in pulling)
    assert scene.data.classes[found.predicted] == "space"
    unknown = probed(scene, text="zzzz")
    assert not unknown.terms.any() and unknown.value == unknown.intercept


def test_each_pair_of_classes_has_its_own_parts():
    scene = scene_of("iris", features=["3", "4"])
    fitted = fit_scene(scene)
    for output, classes in enumerate(fitted.fit.pairs):
        found = probed(adjust(scene, PairSettings, output=output), position=(4.0, 1.0))
        assert found.total == pytest.approx(fitted.outputs(np.array([[4.0, 1.0]]))[0, output], abs=1e-9)
        assert set(scene.data.targets[found.rows]) == set(classes)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_the_functions_add_up_to_f_one_by_one(kernel):
    scene = scene_of("sixteen", kernel)
    fit, places = fit_scene(scene).fit, np.random.default_rng(0).normal(size=(20, 2))
    count, running = len(fit.support), np.full(20, fit.intercept)
    for added in range(count + 1):
        partial, kept = partial_sum(fit, added / count)
        assert len(kept) == added
        if added:
            running += fit.coef[kept[-1], 0] * fit.kernel(places, fit.items[kept[-1:]])[:, 0]
        assert partial.decision_function(places) == pytest.approx(running, abs=1e-8)
    assert running == pytest.approx(fit.decision_function(places), abs=1e-8)
    half = figure_of("probe", adjust(scene, ProbeSettings, page="sum", added=0.5))
    partial = partial_sum(fit, 0.5)[0]
    assert np.abs(partial.decision_function(np.vstack(half.surface.boundary))).max() < 1e-2


def test_a_pull_counts_as_strong_near_the_points_and_as_faint_far_away():
    scene = scene_of("sixteen", "rbf(gamma=1)")
    near, far = (probed(scene, position=position) for position in ((1, 0.8), (4, 2)))
    assert strong_pull(fit_scene(scene), near) == pytest.approx(abs(near.coef[0]) / 4)  # RBF has k(x, x) = 1
    assert abs(near.terms[0]) > strong_pull(fit_scene(scene), near)
    assert abs(far.terms[0]) < 0.01 * strong_pull(fit_scene(scene), far)
