import numpy as np

from kernel_explorer.engine.wording import item_label, parameter_title
from kernel_explorer.scene.parameter_refs import parameter_refs
from tests.scenes_to_explain import scene_of


def test_an_item_of_a_given_matrix_keeps_its_name_when_others_are_deleted():
    data = scene_of("matrix").data
    assert item_label(data.take(np.array([2, 9])), 1) == data.features[9] == item_label(data, 9)
    assert item_label(scene_of("sixteen").data, 9) == "point 9"


def test_parameters_that_share_a_symbol_are_told_apart_in_words():
    offered = parameter_refs(scene_of("rings", "rbf + laplacian", feature_map="gaussian"))
    titles = [parameter_title(offered[name]) for name in ("C", "gamma", "gamma-2", "map-gamma")]
    assert titles == ["C", "γ", "γ no. 2", "γ of the map"]
