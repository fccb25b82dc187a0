import numpy as np
import pytest

from kernel_explorer.errors import InputError
from kernel_explorer.scene import moves
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.edits import clear, hold_out
from kernel_explorer.scene.scene import Split


def gallery(name):
    return load_gallery(opening_scene(), name)


def test_shift_and_stretch_move_every_point_and_keep_its_identity():
    scene = hold_out(gallery("rings"), Split(0.2))
    assert moves.round_shift(scene) == (1, 1)
    moved = moves.stretch(moves.shift(scene, (1, -2)), 1, 100).data
    np.testing.assert_array_equal(moved.items, (scene.data.items + np.array([1, -2])) * (1, 100))
    for name in ("ids", "targets", "test"):
        np.testing.assert_array_equal(getattr(moved, name), getattr(scene.data, name))


@pytest.mark.parametrize("name", ["moons", "iris", "wave", "sentences"])
def test_noise_changes_exactly_its_share_of_the_training_labels(name):
    scene = hold_out(gallery(name), Split(0.2))
    noisy = moves.add_label_noise(scene, 0.1, 3).data.targets
    changed = noisy != scene.data.targets
    assert changed.sum() == round(0.1 * len(scene.data.train))
    assert not changed[scene.data.test].any()
    assert scene.data.targets.min() <= noisy.min() <= noisy.max() <= scene.data.targets.max()
    np.testing.assert_array_equal(noisy, moves.add_label_noise(scene, 0.1, 3).data.targets)


@pytest.mark.parametrize(
    ("move", "words"),
    [
        (lambda: moves.shift(gallery("sentences"), ()), "no coordinates"),
        (lambda: moves.round_shift(clear(gallery("moons"))), "no points"),
        (lambda: moves.shift(gallery("moons"), (1,)), "each feature"),
        (lambda: moves.stretch(gallery("moons"), 2, 10), "no feature"),
        (lambda: moves.stretch(gallery("moons"), 0, 1e200), "finite"),
        (lambda: moves.add_label_noise(clear(gallery("moons")), 0.1, 0), "two different classes"),
        (lambda: moves.add_label_noise(gallery("moons"), 2, 0), "share"),
    ],
)
def test_refusals(move, words):
    with pytest.raises(InputError, match=words):
        move()
