"""The copied script gives the numbers of whichever page is open."""

from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.files.script import python_script
from kernel_explorer.scene.choices import keep_features
from tests.scenes_to_explain import frame_of

MOONS, WAVE, SPLIT = {"name": "moons", "n": 40, "noise": 0.3}, {"name": "wave", "n": 30}, {"fraction": 0.3, "seed": 1}


def weighted(scene):
    weights = np.random.default_rng(0).choice([0, 1, 1, 2.5], len(scene.data))
    return replace(scene, data=replace(scene.data, weights=weights))


def with_copies(scene):
    items = scene.data.items.copy()
    items[:6] = items[6:12]
    return replace(scene, data=replace(scene.data, items=items))


def renamed(scene):
    """The first class sorts last, and its name is hard to quote."""
    return replace(scene, data=replace(scene.data, classes=("z'\"{}\n", "a")))


CASES = {
    "fresh classes": ({"source": MOONS, "scaled": True}, lambda scene: replace(renamed(scene), threshold=0.2)),
    "fresh numbers": ({"source": WAVE, "model": {"name": "gp"}, "kernel": "matern32"}, None),
    "classes as numbers": ({"source": MOONS, "model": {"name": "gp"}, "split": SPLIT}, None),
    "weights": (
        {"source": MOONS, "kernel": "linear", "feature_map": "nystroem(count=9)", "scaled": True, "split": SPLIT},
        weighted,
    ),
    "balanced": (
        {"source": {"name": "iris"}, "split": SPLIT},
        lambda scene: replace(weighted(scene), class_weight="balanced"),
    ),
    "a class of weight 0": (
        {"source": {"name": "iris"}, "scaled": True, "split": SPLIT},
        lambda scene: replace(scene, class_weight=((0, 0.0), (2, 3.0))),
    ),
    "copies": ({"source": WAVE, "model": {"name": "ridge"}}, with_copies),
    "text": ({"source": {"name": "sentences"}, "split": SPLIT}, weighted),
    "fresh, split and one feature": (
        {"source": MOONS, "split": SPLIT},
        lambda scene: replace(scene, data=keep_features(scene.data, ["x2"]), class_weight=((0, 2.0),)),
    ),
    "classes out of order": ({"source": MOONS, "split": SPLIT}, lambda scene: renamed(weighted(scene))),
    "a class only among the test points": (
        {"source": {"name": "iris"}, "kernel": "0.5*rbf + laplacian"},
        lambda scene: replace(scene, data=replace(scene.data, test=scene.data.targets == 0), class_weight=((0, 2.0),)),
    ),
    "graphs": ({"source": {"name": "graphs", "n": 20}, "split": SPLIT}, weighted),
    "matrix": ({"source": {"name": "matrix"}, "split": SPLIT}, weighted),
}


def opened(case, view, **settings):
    entries, edit = CASES[case]
    scene = scene_from_json(entries | {"view": {"side": view, "settings": {view: settings}}})
    scene, names = edit(scene) if edit else scene, {}
    exec(python_script(scene), names)
    return names, frame_of(view, scene).figure


@pytest.mark.parametrize("page", ["validation", "learning"])
@pytest.mark.parametrize("case", CASES)
def test_the_error_curves_are_reproduced(case, page, monkeypatch):
    monkeypatch.setattr("kernel_explorer.views.tuning.validation._VALUES", 4)
    monkeypatch.setattr("kernel_explorer.views.tuning.learning._SIZES", 3)
    monkeypatch.setattr("kernel_explorer.views.tuning.learning._LARGEST", 100)
    names, curves = opened(case, "tuning", page=page, folds=3, seed=2)
    assert tuple(names[f"{page}_curve"]) == curves.axis.values and np.isfinite(curves.errors).any()
    np.testing.assert_allclose(list(names[f"{page}_curve"].values()), curves.errors, rtol=1e-6)


@pytest.mark.parametrize("case", CASES)
def test_bias_and_variance_are_reproduced(case):
    names, scatter = opened(case, "tuning", page="variance", samples=6, seed=2)
    expected = {name.replace("²", "^2"): value for name, value in scatter.parts.items()}
    assert expected and names["parts"] == pytest.approx(expected)


@pytest.mark.parametrize("case", ["fresh classes", "weights", "balanced", "a class of weight 0", "text", "matrix"])
def test_the_two_sample_test_is_reproduced(case):
    names, found = opened(case, "scores", page="two-samples", seed=3)
    assert names["test"].statistic == pytest.approx(found.test.statistic)
    np.testing.assert_allclose(names["test"].null, found.test.null)


@pytest.mark.parametrize("most", [20, 3_000])
@pytest.mark.parametrize("case", ["weights", "text", "matrix"])
def test_kernel_pca_is_reproduced(case, most, monkeypatch):
    for module in ("views.feature_space.components", "files.script_pages", "api.analyses"):
        monkeypatch.setattr(f"kernel_explorer.{module}.MAX_ANALYSED", most)
    names, found = opened(case, "feature-space", page="pca")
    assert names["pca"].eigenvalues == pytest.approx(found.components.eigenvalues[:2])


@pytest.mark.parametrize(
    ("entries", "view", "page"),
    [
        ({"model": {"name": "one-class"}}, "tuning", "validation"),
        ({"model": {"name": "one-class"}}, "scores", "two-samples"),
        ({"kernel": "sigmoid"}, "scores", "two-samples"),
    ],
)
def test_a_page_that_refuses_the_scene_adds_nothing(entries, view, page):
    entries, opened = entries | {"source": MOONS}, {"view": {"side": view, "settings": {view: {"page": page}}}}
    assert python_script(scene_from_json(entries | opened)) == python_script(scene_from_json(entries))


def test_a_page_that_needs_no_model_is_copied_without_one():
    view = {"side": "feature-space", "settings": {"feature-space": {"page": "pca"}}}
    scene, names = scene_from_json({"source": MOONS, "scaled": True, "view": view}), {}
    scene = replace(scene, data=scene.data.take(np.flatnonzero(scene.data.targets)))
    exec(python_script(scene), names)
    expected = frame_of("feature-space", scene).figure.components.eigenvalues[:2]
    assert "f" not in names and names["pca"].eigenvalues == pytest.approx(expected)


def test_without_a_model_the_test_is_still_of_the_pair_on_the_page():
    view = {"side": "scores", "settings": {"scores": {"page": "two-samples"}, "pair": {"output": 2}}}
    entries = {"source": {"name": "iris"}, "kernel": "linear", "model": {"name": "svc", "C": "inf"}, "view": view}
    scene, names = scene_from_json(entries), {}
    exec(python_script(scene), names)
    assert "f" not in names
    assert names["test"].statistic == pytest.approx(frame_of("scores", scene).figure.test.statistic)
