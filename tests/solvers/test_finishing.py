"""The methods for one block, plain and compiled, against a general-purpose optimiser."""

import numpy as np
import pytest

from kernel_explorer import jit
from kernel_explorer.solvers import finishing, plain
from kernel_explorer.solvers.fast import active_set, block_smo
from kernel_explorer.solvers.program import Subproblem
from tests.solvers.pauses import finish
from tests.solvers.programs import optimum, random_program

METHODS = {
    "SMO": (plain.take_smo_steps, False),
    "SMO on features": (plain.take_smo_steps, True),
    "the finish": (finishing.finish, False),
    "the finish on features": (finishing.finish, True),
    "compiled SMO": (block_smo.smo, False),
    "compiled pivots": (active_set.active_set, False),
    "compiled pivots on features": (active_set.active_set, True),
}


@pytest.mark.parametrize("group_count", [0, 1, 2])
@pytest.mark.parametrize("name", METHODS)
def test_each_method_reaches_the_optimum(monkeypatch, name, group_count):
    monkeypatch.setattr(jit, "allowance", lambda: 500.0)  # so that they pause and resume many times
    method, explicit = METHODS[name]
    for seed in range(6):
        features, p = random_program(seed, group_count)
        K = features @ features.T
        matrix, weights = (features.T.copy(), np.zeros(features.shape[1])) if explicit else (K, np.zeros(0))
        block = Subproblem(
            matrix, np.zeros(14), p.targets.copy(), p.targets, p.lower, p.upper, p.groups, group_count, weights
        )
        assert finish(method(block, 1e-10, 100_000))
        x = block.x
        assert p.targets @ x - x @ K @ x / 2 == pytest.approx(optimum(K, p), abs=1e-7)
        np.testing.assert_allclose(block.residuals, p.targets - K @ x, atol=1e-11)
        assert (np.clip(x, p.lower, p.upper) == x).all()
