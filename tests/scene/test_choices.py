import math
from dataclasses import replace

import numpy as np
import pytest

import kernel_explorer as ke
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.scene import choices
from kernel_explorer.scene.choices import load_gallery, opening_scene, suited_gamma

MOONS = choices.opening_scene()


def test_a_model_takes_over_the_values_that_it_has_a_place_for():
    assert choices.choose_model(MOONS, ke.SVR).model == ke.SVR(C=10)
    hard = replace(MOONS, model=ke.SVC(C=math.inf, intercept=False))
    assert choices.choose_model(hard, ke.SVR).model == ke.SVR(intercept=False)


def test_new_data_brings_a_model_and_kernel_that_suit_it():
    assert isinstance(choices.load_gallery(MOONS, "wave").model, ke.SVR)
    text = choices.load_gallery(MOONS, "sentences")
    assert (text.kernel, text.main_view) == (ke.Words(), "feature-space")
    assert fit_scene(choices.load_gallery(text, "blobs")).wrong.mean() < 0.05
    assert choices.load_gallery(MOONS, "circles").kernel == MOONS.kernel


def test_svr_follows_a_target_in_other_units():
    wave = choices.load_gallery(MOONS, "wave")
    large = choices.load_data(wave, replace(wave.data, targets=50 * wave.data.targets))
    assert (wave.model, large.model) == (ke.SVR(C=10, epsilon=0.1), ke.SVR(C=50, epsilon=5))


@pytest.mark.parametrize("features", [["2", "1"], ["2"]])
def test_another_seed_keeps_the_chosen_features_in_their_order(features):
    scene = choices.regenerate(choices.load_gallery(MOONS, "moons", features), seed=1)
    fresh = choices.regenerate(MOONS, seed=1).data.items
    assert np.array_equal(scene.data.items, fresh[:, [int(name) - 1 for name in features]])


def test_a_gamma_that_was_suited_to_one_set_is_suited_to_the_next():
    scene = load_gallery(opening_scene(), "blobs")
    for name in ("spirals", "iris", "xor", "moons"):
        scene = load_gallery(scene, name)
        assert scene.kernel.gamma == float(f"{suited_gamma(scene):.3g}")
