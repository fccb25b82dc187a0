"""A scene as a scikit-learn script that reproduces its fit. Users' text enters it only as string literals."""

import math
from textwrap import dedent, indent

from kernel_explorer.basics import Array, InputError
from kernel_explorer.files.script_kernels import kernel_code, native_arguments
from kernel_explorer.models import SVC, SVR, Logistic, Model, NuSVC, OneClass, Perceptron, Ridge
from kernel_explorer.scene.scene import Scene

_HARD_MARGIN = 1e10  # scikit-learn has no C = ∞
_ESTIMATORS = {SVC: "SVC", SVR: "SVR", NuSVC: "NuSVC", OneClass: "OneClassSVM"}

_VOTE = """
    classes = np.array({classes})  # of each pair, the later is positive
    machines = {{}}
    for i, j in combinations(range(len(classes)), 2):
        pair = np.isin(y, classes[[i, j]])
        machines[i, j] = train({points}[pair], np.where(y[pair] == classes[j], 1.0, -1.0))


    def predict(U):
        \"""One against one; a tie is broken by summed confidence.\"""
        votes, confidence = np.zeros((2, len(classes), len(U)))
        for (i, j), machine in machines.items():
            f = machine({seen})
            votes[i] += f <= 0
            votes[j] += f > 0
            confidence[i] -= f
            confidence[j] += f
        return classes[np.where(votes == votes.max(axis=0), confidence, -np.inf).argmax(axis=0)]
"""


def python_script(scene: Scene) -> str:
    """It defines the training points X and y, and `predict(U)` for items in the user's units."""
    data = scene.data
    if not len(data.train) or (scene.task == "classification" and (scene.classes is None or len(scene.classes) < 2)):
        raise InputError("There is no fit to copy yet.")
    imports = {"import numpy as np"}
    blocks = [_points(scene, "X", "y", data.train, imports)]
    if data.test.any():
        blocks.append(_points(scene, "X_test", "y_test", data.test, imports))
    scaled = scene.scaled and data.dimension > 0
    if scaled:
        imports.add("from sklearn.preprocessing import StandardScaler")
        blocks.append("scaler = StandardScaler().fit(X)")
    training, needs_kernel = _training(scene, imports)
    if needs_kernel:
        blocks.append(kernel_code(scene.full_kernel, imports))
    blocks.append(
        f'def train(X, y):\n    """Fit, and return the function f."""\n{indent(dedent(training).strip(), "    ")}'
    )
    blocks.append(_prediction(scene, scaled, imports))
    blocks.append(
        "\n".join(
            _score(scene, *names)
            for names in [("X", "y", "train"), ("X_test", "y_test", "test")][: 1 + data.test.any()]
        )
    )
    header = "\n".join(
        sorted(imports, key=lambda line: (line.split()[1].split(".")[0] != "itertools", line.startswith("from"), line))
    )
    return "\n\n\n".join(['"""A fit made in Kernel Explorer."""\n\n' + header, *blocks]) + "\n"


def _points(scene: Scene, x: str, y: str, rows: Array, imports: set[str]) -> str:
    data = scene.data
    items = data.items[rows].tolist()
    if data.kind == "graph":
        imports.add("import kernel_explorer as ke")
        lines = [f"ke.Graph({graph.labels!r}, {graph.edges!r})" for graph in items]
    else:
        lines = list(map(repr, items))
    kind = ", dtype=object" if data.kind in ("text", "graph") else ""
    targets = (data.labels if scene.task == "classification" else scene.targets)[rows].tolist()
    body = "".join(f"    {line},\n" for line in lines)
    values = "".join(f"    {', '.join(map(repr, targets[i : i + 10]))},\n" for i in range(0, len(targets), 10))
    return f"{x} = np.array([\n{body}]{kind})\n{y} = np.array([\n{values}])"


def _prediction(scene: Scene, scaled: bool, imports: set[str]) -> str:
    seen, points = ("scaler.transform(U)", "scaler.transform(X)") if scaled else ("U", "X")
    if scene.classes is not None and len(scene.classes) > 2:
        imports.add("from itertools import combinations")
        names = [scene.data.classes[i] for i in scene.classes]
        return dedent(_VOTE).strip().format(classes=repr(names), points=points, seen=seen)
    if scene.classes is not None:
        negative, positive = (repr(scene.data.classes[i]) for i in scene.classes)
        targets, answer = f"np.where(y == {positive}, 1.0, -1.0)", f"np.where(f({seen}) > 0, {positive}, {negative})"
    else:
        targets, answer = "y", f"f({seen})" if scene.task == "regression" else f"np.where(f({seen}) >= 0, 1, -1)"
    return f"f = train({points}, {targets})\n\n\ndef predict(U):\n    return {answer}"


def _score(scene: Scene, x: str, y: str, name: str) -> str:
    what, value = {
        "classification": ("errors", f"np.sum(predict({x}) != {y})"),
        "regression": ("RMSE", f"np.sqrt(np.mean((predict({x}) - {y}) ** 2))"),
        "novelty": ("points outside", f"np.sum(predict({x}) < 0)"),
    }[scene.task]
    return f'print("{name} {what}:", {value})'


def _training(scene: Scene, imports: set[str]) -> tuple[str, bool]:
    """The body of `train`, and whether it calls `kernel`."""
    model = scene.model
    if type(model) not in _ESTIMATORS or model.values().get("intercept") is False:
        return _by_formula(model, imports), True
    name, native = _ESTIMATORS[type(model)], native_arguments(scene.full_kernel)
    imports.add(f"from sklearn.svm import {name}")
    values = "".join(
        f", {key}={_HARD_MARGIN if value == math.inf else value!r}"
        for key, value in model.values().items()
        if key != "intercept"
    )
    method = "predict" if isinstance(model, SVR) else "decision_function"
    if native:
        return f"return {name}({native}{values}, tol=1e-8).fit(X, y).{method}", False
    fitted = f'model = {name}(kernel="precomputed"{values}, tol=1e-8).fit(kernel(X, X), y)'
    return f"{fitted}\nreturn lambda U: model.{method}(kernel(U, X))", True


def _by_formula(model: Model, imports: set[str]) -> str:
    """The models for which scikit-learn has no kernel estimator of the same objective."""
    if isinstance(model, Ridge):
        imports.add("from sklearn.kernel_ridge import KernelRidge")
        ridge = f'KernelRidge(alpha={model.lambda_!r}, kernel="precomputed")'
        if not model.intercept:
            return f"model = {ridge}.fit(kernel(X, X), y)\nreturn lambda U: model.predict(kernel(U, X))"
        imports.add("from sklearn.preprocessing import KernelCenterer")
        return f"""
            centre = KernelCenterer().fit(kernel(X, X))  # centring leaves the intercept unpenalised
            model = {ridge}.fit(centre.transform(kernel(X, X)), y - y.mean())
            return lambda U: model.predict(centre.transform(kernel(U, X))) + y.mean()"""
    if isinstance(model, Logistic):
        imports.add("from sklearn.linear_model import LogisticRegression")
        return f"""
            values, vectors = np.linalg.eigh(kernel(X, X))
            kept = values > 1e-13 * values.max()
            basis = vectors[:, kept] / np.sqrt(values[kept])  # features whose dot products are the kernel
            model = LogisticRegression(C=1 / {model.lambda_!r}, fit_intercept={model.intercept})
            model.set_params(solver="newton-cholesky", tol=1e-10)
            model.fit(kernel(X, X) @ basis, y)
            return lambda U: model.decision_function(kernel(U, X) @ basis)"""
    if isinstance(model, Perceptron):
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
    imports.add("from scipy.optimize import minimize")
    return _dual_without_intercept(model)


def _dual_without_intercept(model: Model) -> str:
    signs, linear = "np.diag(y)", "np.ones(len(y))"
    if isinstance(model, NuSVC):
        upper, linear = 1.0, "np.zeros(len(y))"
        total = f'{{"type": "eq", "fun": lambda a: a.sum() - {model.nu!r} * len(y), "jac": np.ones_like}}'
        options = f'options={{"ftol": 1e-15, "maxiter": 100_000}}, method="SLSQP", constraints={total}'
    else:
        upper = model.values()["C"]
        options = 'options={"ftol": 1e-15, "gtol": 1e-10, "maxfun": 100_000, "maxiter": 100_000}'
    if isinstance(model, SVR):
        signs, linear = "np.hstack([np.eye(len(y)), -np.eye(len(y))])", f"y @ S - {model.epsilon!r}"
    bound = "None" if upper == math.inf else repr(upper)
    return f"""
        # scikit-learn's SVMs always have an intercept, so SciPy solves the dual, in which beta = S @ alpha.
        S = {signs}
        Q, p = S.T @ kernel(X, X) @ S, {linear}
        dual = lambda a: (a @ Q @ a / 2 - p @ a, Q @ a - p)
        alpha = minimize(dual, 0 * p, bounds=[(0, {bound})] * len(p), jac=True, {options}).x
        return lambda U: kernel(U, X) @ S @ alpha"""
