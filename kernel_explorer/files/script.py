"""A scene as a script that reproduces its fit. Users' text enters it only as string literals."""

import math
from textwrap import dedent, indent

import numpy as np

from kernel_explorer import models
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.files.script_kernels import kernel_code, native_arguments
from kernel_explorer.files.script_library import check_code, tolerance, why_not_scikit_learn
from kernel_explorer.files.script_pages import page_code
from kernel_explorer.files.script_points import filled_code, inputs_code, points_code, preparing_code
from kernel_explorer.files.script_values import array_code, model_code
from kernel_explorer.kernels import expression
from kernel_explorer.models.fitting.model import Equivalent
from kernel_explorer.models.fitting.multiclass import TIED
from kernel_explorer.models.fitting.weights import class_factors
from kernel_explorer.scene.scene import Scene

_HARD_MARGIN = 1e10  # scikit-learn has no C = ∞
_STOP = 1e-9  # LIBSVM's tolerance

_EACH_PAIR = """
    machines = {{}}
    for i, j in pairs:
        pair = np.isin(y, classes[[i, j]])
        machines[i, j] = train({points}[pair], np.where(y[pair] == classes[j], 1.0, -1.0){weights})


    def f(U):
        return np.column_stack([machine(U) for machine in machines.values()])
"""
_VOTE = """
    def predict(U):
        \"""One against one: the most votes win, then the largest summed confidence, then the first class.\"""
        outputs = f({seen})
        slack = np.array({slack})  # an f this near 0 is half a vote each
        votes, confidence = np.zeros((2, len(classes), len(U)))
        for (i, j), values, draw in zip(pairs, outputs.T, slack):
            side = np.sign(values) * (np.abs(values) > draw)
            votes[i] += (1 - side) / 2
            votes[j] += (1 + side) / 2
            confidence[i] -= values
            confidence[j] += values
        confidence[votes < votes.max(axis=0)] = -np.inf
        rounding = slack.sum() + {tied} * np.abs(outputs).sum(axis=1)
        return classes[(confidence >= confidence.max(axis=0) - rounding).argmax(axis=0)]
"""


def python_script(scene: Scene) -> str:
    """It defines the training points X and y, `predict(U)` in the user's units, and `f(U)` in the model's.

    The fit is scikit-learn's, with a check that it is the window's, unless `why_not_scikit_learn` gives a reason.
    """
    fitted, imports = fit_scene(scene), {"import numpy as np"}
    pages = page_code(fitted, imports)
    if not (fitted.fit.has_model or pages):
        raise InputError(f"There is no fit to copy. {fitted.fit.message}")
    blocks = [*points_code(scene, imports), *_weights(scene)]
    if fitted.fit.has_model:
        blocks += _fit(fitted, imports)
    else:
        blocks += [*preparing_code(scene, imports, exact=True), "# These points and settings give no model."]
    header = "\n".join(sorted(imports, key=lambda line: (" itertools " not in line, line.startswith("from"), line)))
    return "\n\n\n".join(['"""A fit made in Kernel Explorer."""\n\n' + header, *blocks, *pages]) + "\n"


def _fit(fitted: SceneFit, imports: set[str]) -> list[str]:
    """Source that fits, defines `f` and `predict`, and prints the scores."""
    scene, fit = fitted.scene, fitted.fit
    model, kernel, weighted = scene.model, scene.full_kernel, fit.loss_weights is not None
    equivalent = model.scikit_learn if "scikit_learn" in vars(type(model)) else None
    native = native_arguments(kernel) if equivalent and equivalent.svm and model.values().get("intercept", True) else ""
    reason = why_not_scikit_learn(fit, equivalent, fitted.values, not native) if equivalent else "it has no such model"
    equivalent = None if reason else equivalent
    blocks = preparing_code(scene, imports, exact=bool(reason))
    points = inputs_code(scene, "X")
    if equivalent:
        if not native:
            blocks.append(kernel_code(kernel, imports, points))
        imports.update(equivalent.imports)
        code = equivalent.weighted_code if weighted else equivalent.code
        training = dedent(code or _by_libsvm(scene, equivalent.svm, native, imports)).strip()
    else:
        training = f"# Not scikit-learn: {reason}.\n{dedent(_by_kernel_explorer(scene, imports)).strip()}"
    signature = "def train(X, y, weights):" if weighted else "def train(X, y):"
    blocks.append(f'{signature}\n    """Fit, and return the function f."""\n{indent(training, "    ")}')
    blocks.append(_prediction(scene, fit, equivalent, imports))
    scores = [_score(scene, "X", "y", "train")]
    if scene.data.test.any():
        scores.append(_score(scene, "X_test", "y_test", "test"))
    blocks.append("\n".join(scores))
    if equivalent:
        blocks.append(check_code(fit, points))
    return blocks


def _by_libsvm(scene: Scene, name: str, native: str, imports: set[str]) -> str:
    """The body of `train`, for two classes as y = ±1. Without `native` arguments it calls `kernel(A, B)`."""
    imports.add(f"from sklearn.svm import {name}")
    values, method = scene.model.values(), "predict" if scene.task == "regression" else "decision_function"
    intercept, weighted = values.pop("intercept", True), scene.loss_weights is not None
    weights = ", sample_weight=weights" if weighted else ""
    twice = ", sample_weight=np.tile(weights, 2)" if weighted else ""
    arguments = ""
    for key, value in values.items():
        arguments += f", {key}={_HARD_MARGIN if value == math.inf else value!r}"
        if key == "C" and not intercept:  # each point is then given twice
            arguments += " / 2"
    if native:
        return f"return {name}({native}{arguments}, tol={_STOP}).fit(X, y{weights}).{method}"
    estimator = f'{name}(kernel="precomputed"{arguments}, tol={_STOP})'
    if intercept:
        return f"model = {estimator}.fit(kernel(X, X), y{weights})\nreturn lambda U: model.{method}(kernel(U, X))"
    return f"""
        # scikit-learn's SVMs always have an intercept. Adding each point's mirror image in feature space cancels it.
        K, coef = kernel(X, X), np.zeros(2 * len(y))
        model = {estimator}.fit(np.block([[K, -K], [-K, K]]), np.append(y, -y){twice})
        coef[model.support_] = model.dual_coef_[0]
        return lambda U: kernel(U, X) @ (coef[: len(y)] - coef[len(y) :])"""


def _by_kernel_explorer(scene: Scene, imports: set[str]) -> str:
    """The body of `train`, for any number of classes."""
    kernel, task = scene.full_kernel, scene.task
    rest = f"{expression(kernel)!r}, {model_code(scene.model, imports)}"
    if task != "novelty":
        rest += f', task="{task}"'
    if scene.loss_weights is not None:
        rest += ", sample_weight=weights"
    y = "None" if task == "novelty" else "y"
    at, lines = "", []
    if kernel.domain == "matrix":
        at = "[:, columns]"
        lines.append("columns = 1 + X[:, 0].astype(int)  # each row starts with its own column's number")
    lines.append(f"fit = ke.fit(X{at}, {y}, {rest})")
    if scene.model.bayesian:
        lines.append('print("log evidence:", fit.log_evidence)')
        answer = f"(fit.predict(U{at}), fit.std(U{at})) if return_std else fit.predict(U{at})"
        return "\n".join([*lines, f"return lambda U, return_std=False: {answer}"])
    return "\n".join(
        [*lines, f"return lambda U: fit.decision_function(U{at})" if at else "return fit.decision_function"]
    )


def _weights(scene: Scene) -> list[str]:
    """Source that defines `weights`, which multiply the losses, if there are any."""
    data, own = scene.data, scene.data.train_weights
    lines, factors = [], []
    if own is not None:
        lines.append(f"sample_weight = {array_code(own)}")
        factors.append("sample_weight")
    if scene.class_weight and scene.classes is not None:
        found = class_factors(data.targets[data.train], np.arange(len(data.classes)), own, scene.class_weight)
        remark = "  # balanced: every class has the same total" if scene.class_weight == "balanced" else ""
        lines.append(f"class_weight = {dict(zip(data.classes, found.tolist(), strict=True))!r}{remark}")
        factors.append("np.array([class_weight[label] for label in y])")
    return ["\n".join([*lines, f"weights = {' * '.join(factors)}"])] if lines else []


def _prediction(scene: Scene, fit: models.Fit, equivalent: Equivalent | None, imports: set[str]) -> str:
    seen, points = inputs_code(scene, "U"), inputs_code(scene, "X")
    names, weights = scene.class_names, "" if fit.loss_weights is None else ", weights"
    if len(names) > 2:
        imports.add("from itertools import combinations")
        pairs = "pairs = list(combinations(range(len(classes)), 2))  # f has a column for each; the later is positive"
        training = (
            dedent(_EACH_PAIR).strip().format(points=points, weights=", weights[pair]" if weights else "")
            if equivalent
            else f"f = train({points}, y{weights})"
        )
        vote = dedent(_VOTE).strip().format(seen=seen, slack=fit.vote_slack.tolist(), tied=TIED)
        return f"classes = np.array({names!r})\n{pairs}\n{training}\n\n\n{vote}"
    targets, answer = "y", f"f({seen})"
    if names:
        negative, positive = map(repr, names)
        targets, answer = (
            f"np.where(y == {positive}, 1.0, -1.0)",
            f"np.where({answer} > {_cut(fit)}, {positive}, {negative})",
        )
    elif scene.task == "novelty":
        slack = tolerance(fit) if equivalent else 1e-9 * abs(fit.intercept)
        inside = f"{answer} >= -{slack:.3g}"
        if len(fit.isolated):
            known, new = f"{filled_code(scene, 'X')}[{fit.isolated.tolist()}]", filled_code(scene, "U")
            lines = [
                f"isolated = [any(np.array_equal(u, each) for each in {known}) for u in {new}]  # few are like these",
                f"return np.where(({inside}) & ~np.array(isolated, bool), 1, -1)",
            ]
            return f"f = train({points}, y{weights})\n\n\ndef predict(U):\n    " + "\n    ".join(lines)
        answer = f"np.where({inside}, 1, -1)  # a point on the boundary, to rounding, is inside"
    return f"f = train({points}, {targets}{weights})\n\n\ndef predict(U):\n    return {answer}"


def _cut(fit: models.Fit) -> str:
    """The threshold, and how far above it f is still a tie."""
    slack = float((fit.resolution if fit.threshold else fit.vote_slack)[0])
    return " + ".join(f"{each!r}" for each in (fit.threshold, float(f"{slack:.3g}")) if each) or "0"


def _score(scene: Scene, x: str, y: str, name: str) -> str:
    what, value = {
        "classification": ("errors", f"np.sum(predict({x}) != {y})"),
        "regression": ("RMSE", f"np.sqrt(np.mean((predict({x}) - {y}) ** 2))"),
        "novelty": ("points outside", f"np.sum(predict({x}) < 0)"),
    }[scene.task]
    return f'print("{name} {what}:", {value})'
