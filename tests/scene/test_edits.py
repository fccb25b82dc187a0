import numpy as np
import pytest

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.scene import choices, edits
from kernel_explorer.scene.scene import Split

MOONS = choices.opening_scene()


def test_the_split_is_stratified_seeded_and_unseen_by_the_scaler():
    penguins = choices.load_gallery(MOONS, "penguins")
    scene = edits.hold_out(penguins, Split(0.25, 1))
    data = scene.data
    assert np.bincount(data.targets[data.test]).tolist() == [round(n / 4) for n in np.bincount(data.targets)]
    assert (edits.hold_out(penguins, Split(0.25, 1)).data.test == data.test).all()
    assert (edits.hold_out(penguins, Split(0.25, 2)).data.test != data.test).any()
    assert scene.scaled
    np.testing.assert_allclose(scene.inputs[data.train].mean(axis=0), 0, atol=1e-12)
    moved = edits.set_coordinate(scene, int(data.ids[data.test][0]), 0, 1e6)
    assert (fit_scene(moved).fit.coef == fit_scene(scene).fit.coef).all()


def test_classes_stop_at_twelve_and_keep_their_index_when_another_empties():
    scene = MOONS
    for _ in range(10):
        scene = edits.add_class(scene)
    assert scene.data.classes == tuple(map(str, range(12)))
    with pytest.raises(InputError, match="12"):
        edits.add_class(scene)
    scene = edits.relabel(scene, scene.data.ids[scene.data.targets == 0], 10)
    assert scene.classes.tolist() == [1, 10]
    assert set(fit_scene(scene).predicted) == {1, 10}
