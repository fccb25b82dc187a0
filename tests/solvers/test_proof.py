"""The duality gap is a true bound, and the compiled passes give what the plain functions do."""

import numpy as np
import pytest

from kernel_explorer.solvers import certify
from kernel_explorer.solvers.perceptron import make_passes
from kernel_explorer.solvers.program import shift_free, snap
from kernel_explorer.solvers.proof import worst_and_gap
from kernel_explorer.solvers.tiles import place_tile
from tests.solvers.programs import optimum, random_program


@pytest.mark.parametrize("group_count", [0, 1, 2])
def test_the_gap_bounds_the_distance_to_the_optimum(group_count):
    for seed in range(20):
        features, p = random_program(seed, group_count)
        K, x = features @ features.T, np.random.default_rng(seed).choice([0, 0.3, 1], 14) * (p.lower + p.upper)
        p.restore_totals(x, np.arange(14.0))
        assert np.bincount(p.groups, x)[:group_count] == pytest.approx(p.totals, abs=1e-12)
        dual = p.targets @ x - x @ K @ x / 2
        certificate = certify(p, x, K @ x, x @ K @ x)
        assert certificate.objective == pytest.approx(dual, abs=1e-12)
        assert dual - 1e-7 <= optimum(K, p) <= dual + certificate.gap + 1e-7


@pytest.mark.parametrize("group_count", [0, 1, 2])
@pytest.mark.parametrize("seed", range(10))
def test_each_compiled_pass_does_what_its_plain_function_does(seed, group_count):
    (features, p), random = random_program(seed, group_count), np.random.default_rng(seed)
    x = random.choice([0, 1e-17, 0.3, 1 - 1e-16, 1], 14) * (p.lower + p.upper)
    K, y, zeros = features @ features.T, np.sign(p.targets), np.zeros(14)
    for function, arguments in [
        (worst_and_gap, (p.arrays, x, p.targets - K @ x, x @ K @ x, np.zeros(2), zeros)),
        (shift_free, (x, p.lower, p.upper, p.groups, 0, x[p.groups == 0].sum() + random.normal())),
        (snap, (x, p.lower, p.upper, np.sqrt(K.diagonal()), 1.0)),
        (make_passes, (K, y, zeros, zeros, 1.0, 3, np.zeros(42, np.int64))),
        (place_tile, (np.zeros((30, 30)), 0, 14 * (seed % 2), K)),
    ]:
        plain, compiled = (
            [np.copy(each) if isinstance(each, np.ndarray) else each for each in arguments] for _ in "12"
        )
        assert function.plain(*plain) == pytest.approx(function.loop(*compiled), abs=1e-12)
        for ours, theirs in zip(plain, compiled, strict=True):
            if isinstance(ours, np.ndarray):
                np.testing.assert_allclose(ours, theirs, rtol=1e-12, atol=1e-20)
