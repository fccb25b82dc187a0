import numpy as np
import pytest
from numpy.testing import assert_allclose

from kernel_explorer.analysis.box import Box
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import RBF
from kernel_explorer.models import GaussianProcess
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.belief.figure import BeliefSettings, deviations, lattice
from kernel_explorer.views.belief.overlay import BeliefOverlay
from tests.scenes_to_explain import figure_of, scene_of


def test_samples_have_the_covariance_and_keep_their_place_in_a_pan():
    def drawn(left, count):
        numbers, xs = lattice(Box(left, left + 20, 0, 1))
        return xs, deviations(K := RBF(2)(xs[:, None], xs[:, None]), numbers, count, 0), K

    _, many, K = drawn(0, 2_000)
    assert np.abs(many @ many.T / 2_000 - K).max() < 0.15
    (xs, before, _), (moved, after, _) = drawn(0, 3), drawn(3.3, 3)
    assert_allclose(before[np.abs(xs - 12) < 3], after[np.abs(moved - 12) < 3], atol=0.02)


def test_gates_stand_at_the_posterior_mean_and_know_its_standard_deviation():
    scene, places = scene_of("wave", "rbf(gamma=2)", GaussianProcess(noise=0.1, intercept=False), n=8), (-2, 0.3, 9)
    gates = figure_of("curve", adjust(scene, BeliefSettings, gates=places)).overlays[BeliefOverlay].gates
    x = scene.data.items[:, 0]
    between = np.exp(-2 * np.subtract.outer(places, x) ** 2)
    solved = between @ np.linalg.inv(np.exp(-2 * np.subtract.outer(x, x) ** 2) + 0.1 * np.eye(8))
    std = np.sqrt(1 - (solved * between).sum(axis=1))
    assert_allclose(gates, np.column_stack([places, solved @ scene.targets, std]), atol=1e-9)


@pytest.mark.parametrize("bad", [{"gates": (np.nan,)}, {"gates": (0.0,) * 21}, {"gate_std": 0.0}])
def test_gates_that_cannot_be_drawn_are_refused(bad):
    with pytest.raises(InputError):
        BeliefSettings(**bad)
