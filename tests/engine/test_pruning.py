from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.engine.pruning import keep_support
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import RBF, Linear
from kernel_explorer.models import SVC, NuSVC, OneClass, Perceptron, Ridge
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.edits import clear, hold_out
from kernel_explorer.scene.scene import Scene, Split


def gallery(name, **changes):
    return replace(load_gallery(opening_scene(), name), **changes)


def test_three_points_carry_the_hard_margin():
    kept = keep_support(fit_scene(gallery("two-blobs", kernel=Linear(), model=SVC(C=1e10))))
    assert kept.data.ids.tolist() == [5, 24, 39]


@pytest.mark.parametrize(
    "scene",
    [
        hold_out(gallery("moons"), Split(0.2)),
        gallery("moons", model=SVC(intercept=False)),
        gallery("moons", model=NuSVC(nu=0.3)),
        gallery("moons", model=OneClass(nu=0.2)),
        gallery("moons", model=Perceptron(), kernel=RBF(5.0)),
        gallery("iris"),
        gallery("sinc"),
        gallery("graphs"),
    ],
    ids=lambda scene: f"{scene.data.name} {scene.model}",
)
def test_a_fresh_fit_to_what_is_kept_is_the_same_function(scene):
    before = fit_scene(scene)
    kept = keep_support(before)
    assert kept.data.ids[kept.data.train].tolist() == before.fit.ids[before.fit.support].tolist()
    assert kept.data.test.sum() == scene.data.test.sum()
    np.testing.assert_allclose(fit_scene(kept).outputs(scene.data.items), before.values, atol=1e-6)


def loose_intercept():
    """Both support vectors are at C, and the third point narrows the interval whose middle is b."""
    return Scene(Dataset(np.array([[-1.0], [1.0], [4.0]]), np.array([0, 1, 1]), ("a", "b")), Linear(), SVC(C=0.15))


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (gallery("moons", scaled=True), "Standardising"),
        (gallery("moons", model=Ridge()), "every point a say"),
        (gallery("moons", model=SVC(C=1e-4)), "already"),
        (gallery("iris", model=NuSVC(nu=0.2)), "each pair"),
        (gallery("xor", model=Perceptron(), kernel=Linear()), "unfinished"),
        (clear(gallery("moons")), "no points"),
        (loose_intercept(), "fix b"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_refuses_where_the_fit_would_move(scene, words):
    with pytest.raises(InputError, match=words):
        keep_support(fit_scene(scene))
