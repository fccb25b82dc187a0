"""Ridge, logistic regression and the hard margin in 80 digits, and small problems on which float64 has a hard time."""

import mpmath
import numpy as np

from kernel_explorer.kernels import RBF, Linear, Polynomial
from kernel_explorer.models import Logistic, Ridge


def hard_problem(seed, kind):
    """Few points, a tiny λ, and classes that are separable, overlapping, collinear, or share places."""
    random = np.random.default_rng([seed, len(kind.__name__)])
    n, shape = random.integers(3, 9), random.integers(5)
    X = random.normal(size=(n, 2)) * random.choice([0.3, 1, 5])
    y = np.arange(n) % 2 if shape == 0 else (X[:, 0] > np.median(X[:, 0])).astype(int)
    if shape == 1:
        X, y = X[:, :1] * [1, 2], np.arange(n) % 2
    elif shape > 2:
        copies = random.integers(n, size=random.integers(1, 3))
        X, y = np.vstack([X, X[copies] + (shape == 4) * 10 ** random.uniform(-9, -2)]), np.append(y, 1 - y[copies])
    kernels = [RBF(10.0), RBF(10 ** random.uniform(-2, 1)), Linear(), Polynomial(int(random.integers(2, 6)))]
    return X, y, kernels[random.integers(4)], kind(10 ** random.uniform(-12, -3), random.random() < 0.75)


def exact_f(X, y, kernel, model, places):
    """f at these places, by damped Newton steps. `y` holds 0 and 1."""
    assert isinstance(model, Ridge | Logistic)
    with mpmath.workdps(80):
        n, penalty, signs = len(X), mpmath.mpf(model.lambda_), _exact(2 * y - 1)
        K = _kernel(kernel, X, X)
        exp, log1p = np.vectorize(mpmath.exp), np.vectorize(mpmath.log1p)

        def objective(x):
            f = K @ x[:n] + x[n]
            losses = (signs - f) ** 2 / 2 if isinstance(model, Ridge) else log1p(exp(-signs * f))
            return losses.sum() + x[:n] @ K @ x[:n] * penalty / 2

        x = _exact(np.zeros(n + 1))
        for _ in range(500):
            f = K @ x[:n] + x[n]
            doubt = 1 / (1 + exp(signs * f))
            pull, curvature = (signs - f, f * 0 + 1) if isinstance(model, Ridge) else (signs * doubt, doubt - doubt**2)
            left = _exact(np.zeros((n + 1, n + 1)))
            left[:n, :n] = curvature[:, None] * K + _exact(np.eye(n)) * penalty
            left[:n, n], left[n] = curvature, [1] * n + [0] if model.intercept else [0] * n + [1]
            right = [*(pull - x[:n] * penalty), 0]
            step = np.array(list(mpmath.lu_solve(mpmath.matrix(left.tolist()), right)))
            if np.abs(step).max() < 1e-14:
                return (_kernel(kernel, places, X) @ x[:n] + x[n]).astype(float)
            while objective(x + step) > objective(x) + mpmath.mpf(10) ** -50:
                step /= 2
            x = x + step
    raise AssertionError("the oracle did not converge")


def exact_hard_margin(X, y, kernel, support):
    """f at the points, if these are the support vectors. Asserts that they are."""
    with mpmath.workdps(80):
        n, signs, K = len(support), _exact(2 * y - 1), _kernel(kernel, X, X[support])
        left = [[*row, 1] for row in K[support]] + [[1] * n + [0]]
        x = np.array(list(mpmath.lu_solve(mpmath.matrix(left), [*signs[support], 0])))
        f = K @ x[:n] + x[n]
        assert (x[:n] * signs[support] > 0).all() and (signs * f > 1 - 1e-12).all()
        return f.astype(float)


def _exact(values):
    return np.vectorize(mpmath.mpf, [object])(np.asarray(values, float))


def _kernel(kernel, a, b):
    a, b = _exact(a), _exact(b)
    if isinstance(kernel, RBF):
        return np.vectorize(mpmath.exp)(((a[:, None] - b) ** 2).sum(axis=2) * -kernel.gamma)
    return a @ b.T if isinstance(kernel, Linear) else (a @ b.T * kernel.gamma + kernel.coef0) ** kernel.degree
