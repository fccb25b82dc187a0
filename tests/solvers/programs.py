"""Small random programs, and their optimum by a general-purpose optimiser."""

import numpy as np
from scipy.optimize import minimize

from kernel_explorer.solvers import QuadraticProgram


def random_program(seed, group_count):
    random = np.random.default_rng(seed)
    features, ends = random.normal(size=(14, random.integers(1, 20))), random.choice([-2.0, 1.0], 14)
    groups = np.arange(14) % max(1, group_count)
    bounds = np.minimum(ends, 0), np.maximum(ends, 0)
    return features, QuadraticProgram(14, random.normal(size=14), *bounds, (0.0,) * group_count, groups)


def optimum(K, p):
    members = np.equal.outer(range(len(p.totals)), p.groups).astype(float)
    found = minimize(
        lambda x: (x @ K @ x / 2 - p.targets @ x, K @ x - p.targets),
        np.zeros(14),
        jac=True,
        method="SLSQP",
        bounds=list(zip(p.lower, p.upper, strict=True)),
        constraints=[{"type": "eq", "fun": row.dot} for row in members],
        options={"ftol": 1e-13, "maxiter": 500},
    )
    return -found.fun
