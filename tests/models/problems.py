"""Seeded awkward problems, and a check of the optimality conditions that shares no code with the solvers."""

import numpy as np

from kernel_explorer.kernels import RBF, Laplacian, Linear, Polynomial
from kernel_explorer.models import SVC, SVR, Logistic, NuSVC, OneClass, Ridge, fit

EPS = np.finfo(float).eps


def fit_to(X, y, kernel, model, **options):
    """Integer targets are classes, and floats are to be regressed on."""
    X, y = np.asarray(X, float), np.asarray(y)
    return fit(X, y, kernel, model, classes=None if y.dtype.kind == "f" else np.unique(y), **options)


def awkward_points(random, n):
    """Overlapping or separable classes; perhaps on a lattice, repeated, collinear, stretched or far from the origin."""
    X = random.normal(size=(n, random.choice([1, 2, 2, 2, 5])))
    shape = random.integers(6)
    if shape == 0:
        X = np.round(2 * X) / 2
    elif shape == 1:
        X = X[random.integers(max(2, n // 2), size=n)]
    elif shape == 2:
        X = X[:, :1] * random.normal(size=X.shape[1])
    signal = np.sin(2 * X[:, 0]) + X[:, -1] + random.choice([0, 0.1, 1]) * random.normal(size=n)
    scale = 10.0 ** random.choice([0, 0, 0, -3, 2])
    return scale * (X + random.choice([0, 0, 0, 3, 1000])), signal, scale


def awkward_problem(seed, kind, sizes=(2, 3, 6, 20, 60, 300)):
    random = np.random.default_rng([seed, len(kind.__name__)])
    n = random.choice(sizes)
    X, signal, scale = awkward_points(random, n)
    kernel = [
        Linear(),
        Polynomial(int(random.integers(2, 8)), 1 / np.mean(X**2 + 1e-9 * scale**2), random.choice([0.0, 1.0])),
        RBF(10 ** random.uniform(-3, 3) / scale**2),
        RBF(1 / scale**2),
        Laplacian(10 ** random.uniform(-2, 2) / scale),
    ][random.integers(5)]
    C, penalty, intercept = 10 ** random.uniform(-4, 10), 10 ** random.uniform(-6, 4), random.random() < 0.75
    y = np.zeros(n, int)
    y[np.argsort(signal)[-max(1, int(n * random.choice([0.5, 0.5, 0.1]))) :]] = 1
    if kind is SVR:
        return X, signal, kernel, SVR(C, random.choice([0.0, 0.1, 0.5]), intercept)
    if kind is Ridge:
        return X, signal, kernel, Ridge(penalty, intercept)
    if kind is NuSVC:
        return X, y, kernel, NuSVC(min(1.0, random.uniform(0.3, 1.1)) * 2 * y.mean(), intercept)
    if kind is OneClass:
        return X, y, kernel, OneClass(min(1.0, random.uniform(0.02, 1.05)))
    return X, y, kernel, (SVC(C, intercept) if kind is SVC else Logistic(penalty, intercept))


def assert_optimal(result):
    """The Karush-Kuhn-Tucker conditions. Returns the error in f that was allowed for rounding."""
    assert result.status == "optimal", result.message
    X, model, beta, b = result.items, result.model, result.coef[:, 0], result.intercept
    y = result.targets if result.classes is None else np.where(result.targets == result.classes[-1], 1.0, -1.0)
    f, K = result.decision_function(X), result.kernel(X, X)
    lengths = np.sqrt(np.diagonal(K))
    cancellation = 200 * EPS * lengths.max() * (np.abs(beta) @ lengths)
    if result.solved_weights is not None:
        w = result.weights[:, 0]
        slack = 1e-8 * np.abs(y).max() + 200 * EPS * np.abs(result.kernel.features(X)).max(axis=0) @ np.abs(w)
    else:
        slack = 1e-8 * np.abs(y).max() + cancellation / 4
    np.testing.assert_allclose(result.values[:, 0], f, atol=slack, rtol=0)
    if isinstance(model, Ridge | Logistic):
        pull = y - f if isinstance(model, Ridge) else y * np.exp(-np.logaddexp(0, y * f))
        np.testing.assert_allclose(model.lambda_ * beta, pull, atol=slack, rtol=0)
        cancellation += len(y) * lengths.max() ** 2 * 200 * EPS * np.abs(y).max() / model.lambda_
    np.testing.assert_allclose(K @ beta + b, f, atol=slack + cancellation, rtol=0)
    if isinstance(model, OneClass):
        y = np.ones(len(y))
        assert abs(beta.sum() - model.nu * len(y)) <= 1e-12 * len(y)
    elif model.intercept:
        assert abs(beta.sum()) <= 1e-11 * np.abs(beta).sum() + (slack / model.lambda_ if not model.sparse else 0)
    else:
        assert b == 0
    if not model.sparse:
        return slack
    if isinstance(model, SVR):
        alpha, excess = np.abs(beta), np.where(beta == 0, np.abs(y - f), np.sign(beta) * (y - f)) - model.epsilon
    else:
        alpha, excess = y * beta, (0 if isinstance(model, OneClass) else 1) - y * f
    C = alpha.sum() / (model.nu * len(y)) if isinstance(model, NuSVC) else getattr(model, "C", 1.0)
    assert alpha.min() >= 0 and alpha.max() <= C * (1 + 1e-12)
    assert excess[alpha < C * (1 - 1e-12)].max(initial=0) <= slack
    assert excess[alpha > 0].min(initial=0) >= -slack
    return slack
