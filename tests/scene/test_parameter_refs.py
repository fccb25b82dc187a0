from dataclasses import replace

import kernel_explorer as ke
from kernel_explorer.scene import choices
from kernel_explorer.scene.parameter_refs import parameter_refs

MOONS = choices.opening_scene()


def test_each_part_of_a_kernel_has_its_own_parameters():
    scene = replace(MOONS, kernel=ke.RBF(1.0) + 2 * ke.RBF(3.0))
    assert parameter_refs(scene)["gamma-2"].set(scene, 5).kernel == ke.RBF(1.0) + 2 * ke.RBF(5.0)
