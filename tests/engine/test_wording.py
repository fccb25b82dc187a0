import numpy as np
import pytest
from sklearn import svm
from sklearn.metrics.pairwise import rbf_kernel

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.engine.wording import describe_place, describe_point, item_label, parameter_title, status_line
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.models import MODELS
from kernel_explorer.scene.parameter_refs import parameter_refs
from tests.scenes_to_explain import scene_of


def test_hovering_names_an_item_that_has_a_name():
    animals = scene_of("matrix")
    assert describe_point(fit_scene(animals), 9)[0] == animals.data.features[9]
    assert describe_point(fit_scene(scene_of("sixteen")), 9)[0].startswith("Point 9 ")


def test_the_status_line_of_the_lecture_example():
    scene = scene_from_json({"source": {"name": "moons", "n": 50, "seed": 43}, "kernel": "rbf(gamma=1.9)"})
    oracle = svm.SVC(gamma=1.9, tol=1e-10).fit(scene.data.items, scene.data.targets)
    beta = oracle.dual_coef_[0]
    margin = 2 / np.sqrt(beta @ rbf_kernel(oracle.support_vectors_, gamma=1.9) @ beta)
    assert status_line(fit_scene(scene)) == f"26 support vectors · 3 of 50 wrong · margin {margin:.3f} · optimal"


@pytest.mark.parametrize("model", MODELS)
def test_hovering_agrees_with_the_prediction(model):
    scene = scene_from_json({"source": {"name": "iris"}, "model": {"name": model}, "split": {"fraction": 0.2}})
    fitted = fit_scene(scene)
    for row in range(0, 150, 7):
        assert f"Point {row} " in describe_point(fitted, row)[0]
        if fitted.fit.task == "classification":
            assert describe_place(fitted, scene.data.items[row]).endswith(scene.data.classes[fitted.predicted[row]])


def test_an_item_of_a_given_matrix_keeps_its_name_when_others_are_deleted():
    data = scene_of("matrix").data
    assert item_label(data.take(np.array([2, 9])), 1) == data.features[9] == item_label(data, 9)
    assert item_label(scene_of("sixteen").data, 9) == "point 9"


def test_parameters_that_share_a_symbol_are_told_apart_in_words():
    offered = parameter_refs(scene_of("rings", "rbf + laplacian", feature_map="gaussian"))
    titles = [parameter_title(offered[name]) for name in ("C", "gamma", "gamma-2", "map-gamma")]
    assert titles == ["C", "γ", "γ no. 2", "γ of the map"]
