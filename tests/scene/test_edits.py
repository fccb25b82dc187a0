import math
from dataclasses import replace

import numpy as np
import pytest

import kernel_explorer as ke
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.scene import choices, edits
from kernel_explorer.scene.history import History
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.view_edits import set_limits, with_view

MOONS = choices.opening_scene()


def test_a_scene_cannot_be_changed_through_its_arrays():
    with pytest.raises(ValueError, match="read-only"):
        MOONS.data.items[0, 0] = 1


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


def test_each_part_of_a_kernel_has_its_own_parameters():
    scene = replace(MOONS, kernel=ke.RBF(1.0) + 2 * ke.RBF(3.0))
    assert parameter_refs(scene)["gamma-2"].set(scene, 5).kernel == ke.RBF(1.0) + 2 * ke.RBF(5.0)


def test_undo_restores_what_the_step_changed_and_no_more():
    history = History(MOONS)
    history.record(edits.clear(MOONS))
    panned = MOONS.view.limits.shifted(1, 0)
    history.scene = with_view(set_limits(history.scene, panned), side="scores")
    history.undo()
    assert (history.scene.data, history.scene.view.limits) == (MOONS.data, panned)
    history.record(choices.load_gallery(history.scene, "blobs"))
    history.undo()
    assert (history.scene.data, history.scene.view.limits, history.scene.view.side) == (MOONS.data, panned, "scores")


def test_svr_follows_a_target_in_other_units():
    wave = choices.load_gallery(MOONS, "wave")
    large = choices.load_data(wave, replace(wave.data, targets=50 * wave.data.targets))
    assert (wave.model, large.model) == (ke.SVR(C=10, epsilon=0.1), ke.SVR(C=50, epsilon=5))


@pytest.mark.parametrize("features", [["2", "1"], ["2"]])
def test_another_seed_keeps_the_chosen_features_in_their_order(features):
    scene = choices.regenerate(choices.load_gallery(MOONS, "moons", features), seed=1)
    fresh = choices.regenerate(MOONS, seed=1).data.items
    assert np.array_equal(scene.data.items, fresh[:, [int(name) - 1 for name in features]])
