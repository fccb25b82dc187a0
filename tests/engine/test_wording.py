from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.engine.wording import describe_point
from tests.scenes_to_explain import scene_of


def test_hovering_names_an_item_that_has_a_name():
    animals = scene_of("matrix")
    assert describe_point(fit_scene(animals), 9)[0] == animals.data.features[9]
    assert describe_point(fit_scene(scene_of("sixteen")), 9)[0].startswith("Point 9 ")
