"""Models as Python source, for the copied script: each is the body of `train(X, y)`, which returns f."""

import math

from kernel_explorer.files.script_kernels import native_arguments
from kernel_explorer.files.script_reach import HARD_MARGIN, STOP
from kernel_explorer.kernels import Kernel, expression
from kernel_explorer.models import SVC, SVR, Logistic, Model, NuSVC, OneClass, Perceptron, Ridge

_ESTIMATORS = {SVC: "SVC", SVR: "SVR", NuSVC: "NuSVC", OneClass: "OneClassSVM"}


def calls_kernel(model: Model, kernel: Kernel) -> bool:
    """Whether `by_scikit_learn` needs the function `kernel(A, B)`."""
    return not (type(model) in _ESTIMATORS and model.values().get("intercept", True) and native_arguments(kernel))


def by_scikit_learn(model: Model, kernel: Kernel, imports: set[str]) -> str:
    """For two classes, y is ±1."""
    if isinstance(model, Ridge):
        return _ridge(model, imports)
    if isinstance(model, Logistic):
        return _logistic(model, imports)
    if isinstance(model, Perceptron):
        return _perceptron(model)
    name, values = _ESTIMATORS[type(model)], dict(model.values())
    imports.add(f"from sklearn.svm import {name}")
    intercept, method = values.pop("intercept", True), "predict" if isinstance(model, SVR) else "decision_function"
    arguments = "".join(
        f", {key}={HARD_MARGIN if value == math.inf else value!r}{' / 2' * (key == 'C' and not intercept)}"
        for key, value in values.items()
    )
    if not calls_kernel(model, kernel):
        return f"return {name}({native_arguments(kernel)}{arguments}, tol={STOP}).fit(X, y).{method}"
    estimator = f'{name}(kernel="precomputed"{arguments}, tol={STOP})'
    if intercept:
        return f"model = {estimator}.fit(kernel(X, X), y)\nreturn lambda U: model.{method}(kernel(U, X))"
    return f"""
        # scikit-learn's SVMs always have an intercept. Adding each point's mirror image in feature space cancels it.
        K, coef = kernel(X, X), np.zeros(2 * len(y))
        model = {estimator}.fit(np.block([[K, -K], [-K, K]]), np.append(y, -y))
        coef[model.support_] = model.dual_coef_[0]
        return lambda U: kernel(U, X) @ (coef[: len(y)] - coef[len(y) :])"""


def by_kernel_explorer(model: Model, kernel: Kernel, task: str, imports: set[str]) -> str:
    """y may hold any number of classes."""
    imports.add("import kernel_explorer as ke")
    values = ", ".join(
        f"{key}={'np.inf' if value == math.inf else repr(value)}" for key, value in model.values().items()
    )
    rest = f"{expression(kernel)!r}, ke.{type(model).__name__}({values})" + f', task="{task}"' * (task != "novelty")
    y = "None" if task == "novelty" else "y"
    if kernel.domain != "matrix":
        return f"return ke.fit(X, {y}, {rest}).decision_function"
    return f"""
        columns = 1 + X[:, 0].astype(int)  # each row starts with its own column's number
        fit = ke.fit(X[:, columns], {y}, {rest})
        return lambda U: fit.decision_function(U[:, columns])"""


def _ridge(model: Ridge, imports: set[str]) -> str:
    imports.add("from sklearn.kernel_ridge import KernelRidge")
    ridge = f'KernelRidge(alpha={model.lambda_!r}, kernel="precomputed")'
    if not model.intercept:
        return f"model = {ridge}.fit(kernel(X, X), y)\nreturn lambda U: model.predict(kernel(U, X))"
    imports.add("from sklearn.preprocessing import KernelCenterer")
    return f"""
        centre = KernelCenterer().fit(kernel(X, X))  # centring leaves the intercept unpenalised
        model = {ridge}.fit(centre.transform(kernel(X, X)), y - y.mean())
        return lambda U: model.predict(centre.transform(kernel(U, X))) + y.mean()"""


def _logistic(model: Logistic, imports: set[str]) -> str:
    imports.add("from sklearn.linear_model import LogisticRegression")
    return f"""
        values, vectors = np.linalg.eigh(kernel(X, X))
        kept = values > 1e-14 * values.max()
        basis = vectors[:, kept] / np.sqrt(values[kept])  # features whose dot products are the kernel
        model = LogisticRegression(C=1 / {model.lambda_!r}, fit_intercept={model.intercept})
        model.set_params(solver="newton-cholesky", tol=1e-12)
        model.fit(kernel(X, X) @ basis, y)
        return lambda U: model.decision_function(kernel(U, X) @ basis)"""


def _perceptron(model: Perceptron) -> str:
    plus = " + 1" * model.intercept
    return f"""
        K, beta = kernel(X, X){plus}, np.zeros(len(y))  # scikit-learn's perceptron takes no kernel
        for _ in range({model.passes}):
            for i in range(len(y)):
                if y[i] * (K[i] @ beta) <= 0:
                    beta[i] += y[i]
            if (y * (K @ beta) > 0).all():
                break
        return lambda U: (kernel(U, X){plus}) @ beta"""
