import numpy as np
from numpy.testing import assert_allclose

from kernel_explorer.analysis.box import Box
from kernel_explorer.kernels import RBF
from kernel_explorer.views.belief.figure import deviations, lattice


def test_samples_have_the_covariance_and_keep_their_place_in_a_pan():
    def drawn(left, count):
        numbers, xs = lattice(Box(left, left + 20, 0, 1))
        return xs, deviations(K := RBF(2)(xs[:, None], xs[:, None]), numbers, count, 0), K

    _, many, K = drawn(0, 2_000)
    assert np.abs(many @ many.T / 2_000 - K).max() < 0.15
    (xs, before, _), (moved, after, _) = drawn(0, 3), drawn(3.3, 3)
    assert_allclose(before[np.abs(xs - 12) < 3], after[np.abs(moved - 12) < 3], atol=0.02)
