"""The inner methods on their own, compiled and interpreted, against a general-purpose optimiser."""

import numpy as np
import pytest
from scipy.optimize import minimize

from kernel_explorer import jit
from kernel_explorer.kernels import RBF, Linear, Polynomial, Precomputed, Sigmoid
from kernel_explorer.solvers import Gram, QuadraticProgram, is_semidefinite
from kernel_explorer.solvers.newton.factors import factorise
from kernel_explorer.solvers.qp.active_set import active_set
from kernel_explorer.solvers.qp.kkt import certify
from kernel_explorer.solvers.qp.program import Subproblem
from kernel_explorer.solvers.qp.smo import smo


def finish(work):
    try:
        while True:
            next(work)
    except StopIteration as stop:
        return stop.value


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


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("group_count", [0, 1, 2])
@pytest.mark.parametrize("method", ["smo", "pivots", "pivots on features"])
def test_methods_reach_the_optimum(monkeypatch, method, group_count, compiled):
    jit.prepare()
    monkeypatch.setattr(jit, "_ready", compiled)
    monkeypatch.setattr(jit, "PATIENCE", np.inf)
    monkeypatch.setattr(jit, "allowance", lambda: 500.0)  # so that they pause and resume many times
    for seed in range(6):
        features, p = random_program(seed, group_count)
        K, explicit = features @ features.T, method == "pivots on features"
        matrix, weights = (features.T.copy(), np.zeros(features.shape[1])) if explicit else (K, np.zeros(0))
        block = Subproblem(
            matrix, np.zeros(14), p.targets.copy(), p.targets, p.lower, p.upper, p.groups, group_count, weights
        )
        assert finish((smo if method == "smo" else active_set)(block, 1e-10, 100_000))
        x = block.x
        assert p.targets @ x - x @ K @ x / 2 == pytest.approx(optimum(K, p), abs=1e-7)
        np.testing.assert_allclose(block.residuals, p.targets - K @ x, atol=1e-11)
        assert (np.clip(x, p.lower, p.upper) == x).all()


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


@pytest.mark.parametrize("kernel", [Linear(), RBF(0.5), Sigmoid(0.3)], ids=repr)
def test_the_low_rank_factor_rebuilds_the_matrix(kernel):
    X = np.random.default_rng(0).normal(size=(600, 2))
    factor, signs = finish(factorise(Gram(kernel, X, valid=kernel.always_valid), 1.0, 600))
    assert len(factor) < 300
    np.testing.assert_allclose((factor.T * signs) @ factor, kernel(X, X), atol=1e-5)


@pytest.mark.parametrize("n", [3, 100, 900])
def test_definiteness(n):
    X = np.random.default_rng(0).normal(size=(n, 2))
    assert all(is_semidefinite(Gram(kernel, X)) for kernel in (Linear(), RBF(1e-3), RBF(30.0), Polynomial(9)))
    assert is_semidefinite(Gram(Polynomial(2, 1.0, -1.0), X)) is False


def test_a_fault_in_one_pair_of_points_is_found_or_else_nothing_is_claimed(monkeypatch):
    matrix = np.eye(900)
    matrix[701, 899] = matrix[899, 701] = 1.001
    gram = Gram(Precomputed(), np.column_stack([np.arange(900), matrix]))
    assert is_semidefinite(gram) is False
    monkeypatch.setattr("kernel_explorer.solvers.definiteness.MAX_CHECKED", 800)
    assert is_semidefinite(gram) is None
