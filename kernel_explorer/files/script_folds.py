"""The part of the copied script that fits some of the points and judges the fit on others.

It makes the same folds and samples as the window. It first puts all the points in `points`, `targets` and `own` (their
weights), and then speaks of rows of those.
"""

from textwrap import dedent, indent

import numpy as np

from kernel_explorer.analysis.copies import copy_groups
from kernel_explorer.analysis.cross_validation import deal
from kernel_explorer.arrays import Array
from kernel_explorer.files.script_values import array_code, model_code
from kernel_explorer.kernels import expression
from kernel_explorer.scene.choices import generate
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.tuning.fresh import Fresh, held_size, plentiful
from kernel_explorer.views.tuning.score_map import training_pool
from kernel_explorer.views.tuning.settings import TuningSettings

_ERRORS = """
    def errors(rows, held, kernel, model):
        \"""Of a fit to these rows: at those, and at the rows held out.\"""
        predictions = fitted(rows, kernel, model)
        return [
            average({loss}, each) if predictions and len(each) else np.nan
            for each in (rows, held)
        ]
"""
_SAMPLE = """
    def sample(rows, size, seed, replace=False):
        random = np.random.default_rng(seed)
        parts = {parts}
        picked = [random.choice(part, max(1, round(size * len(part) / len(rows))), replace) for part in parts]
        return np.sort(np.concatenate(picked))
"""


def filled(template: str, **values: object) -> str:
    return dedent(template).strip().format(**values)


def setting_code(scene: Scene, imports: set[str]) -> str:
    kernel = scene.full_kernel
    model = scene.model.predictor() if kernel.always_valid else scene.model
    return f"{expression(kernel)!r}, {model_code(model, imports)}"


def _class_order(scene: Scene) -> list[int]:
    """The classes as the source numbers them: the model's in their order, and then any others."""
    return list(dict.fromkeys([*np.asarray(scene.classes).tolist(), *range(len(scene.data.classes))]))


def own_points_code(scene: Scene) -> str:
    data = scene.data
    points, labels = (f"np.concatenate([{name}, {name}_test])" if data.test.any() else name for name in "Xy")
    rows = np.append(data.train, np.flatnonzero(data.test))
    own = "np.ones(len(points))" if data.weights is None else array_code(data.weights[rows])
    if scene.classes is None:
        return f"points, targets = {points}, {labels}\nown = {own}"
    numbers = {data.classes[index]: number for number, index in enumerate(_class_order(scene))}
    return (
        f"points, number = {points}, {numbers!r}\ntargets = np.array([number[each] for each in {labels}])\nown = {own}"
    )


def gallery_code(scene: Scene, noise: float | None = None) -> str:
    assert scene.source
    source = plentiful(scene.source)
    noise = source.noise if noise is None else noise
    return f"ke.gallery({source.name!r}, n={source.n}, noise={noise!r}, seed={source.seed})"


def fresh_points_code(scene: Scene) -> str:
    assert scene.source
    data, made = scene.data, generate(scene.source)
    lines = [f"points, targets = {gallery_code(scene)}  # many more points like X and y"]
    if data.dimension and made.features != data.features:
        lines.append(f"points = points[:, {[made.features.index(name) for name in data.features]}]")
    if made.classes:
        numbers = scene.class_targets if scene.classes is None else np.argsort(_class_order(scene))
        lines.append(f"number = {dict(zip(made.classes, numbers.tolist(), strict=False))!r}")
        lines.append("targets = np.array([number[each] for each in targets])")
    return "\n".join([*lines, "own = np.ones(len(points))"])


def fresh_rows_code(fresh: Fresh) -> str:
    held = f"held = sample(np.arange(len(points)), {held_size(fresh.pool)}, 0)"
    return f"{held}\nrows = np.setdiff1d(np.arange(len(points)), held)"


def counted_code(scene: Scene) -> str:
    return "np.arange(len(X))" if scene.loss_weights is None else "np.flatnonzero(weights > 0)"


def by_training_point(scene: Scene, values: Array) -> Array:
    """From a value for each point that has weight. The others get −1."""
    found = np.full(len(scene.data), -1)
    found[scene.counted_rows] = values
    return found[scene.data.train]


def splits_code(scene: Scene, settings: TuningSettings) -> str:
    pool = training_pool(scene)
    folds = deal(pool.strata, settings.folds, settings.seed, copy_groups(pool.items, scene.data.kind))
    split = "(np.flatnonzero((fold != i) & (fold >= 0)), np.flatnonzero(fold == i))"
    return f"fold = {array_code(by_training_point(scene, folds))}\nsplits = [{split} for i in range({settings.folds})]"


def sample_code(scene: Scene) -> str:
    if scene.classes is None:
        return filled(_SAMPLE, parts="[rows]")
    strata = np.argsort(_class_order(scene)).tolist()
    return filled(_SAMPLE, parts=f"[rows[targets[rows] == each] for each in {strata} if each in targets[rows]]")


def errors_code(scene: Scene) -> str:
    loss = "(predictions(each) - targets[each]) ** 2" if scene.classes is None else "predictions(each) != targets[each]"
    return filled(_ERRORS, loss=loss)


def fitting_code(scene: Scene, imports: set[str]) -> list[str]:
    """`weights_of(rows)`, `average(values, rows)` and `fitted(rows, kernel, model)`."""
    lines, seen, answer = [], "points[{}]", "fit.predict({})"
    if scene.data.kind == "matrix":
        lines, seen = ["columns = 1 + points[rows, 0].astype(int)"], "points[{}][:, columns]"
    elif scene.scaled and scene.data.dimension:
        imports.add("from kernel_explorer.analysis.scaling import Scaler")
        own = ", own[rows]" * (scene.data.weights is not None)
        lines, seen = [f"scaled = Scaler.learned(points[rows]{own})"], "scaled(points[{}])"
    if scene.threshold and len(scene.class_names) == 2:
        answer = f"1 * (fit.decision_function({{}}) > {scene.threshold!r})"
    lines += [
        f'fit = ke.fit({seen.format("rows")}, targets[rows], kernel, model, task="{scene.task}",'
        " sample_weight=weights_of(rows))",
        'if fit.status in ("unconverged", "no-model"):',
        "    return None",
        f"return lambda others: {answer.format(seen.format('others'))}",
    ]
    about = '"""Fit to these rows alone, and return the function that predicts at others, if there is one."""'
    return [
        f"def weights_of(rows):\n{indent(_weights(scene), '    ')}",
        "def average(values, rows):\n"
        "    return np.average(values, weights=weights_of(rows) if weights_of(rows).any() else None)",
        "def fitted(rows, kernel, model):\n" + indent("\n".join([about, *lines]), "    "),
    ]


def _weights(scene: Scene) -> str:
    if scene.classes is None or not scene.class_weight:
        return "return own[rows]"
    order, count = _class_order(scene), len(scene.classes)
    if scene.class_weight != "balanced":
        factors = [dict(scene.class_weight).get(index, 1.0) * (i < count) for i, index in enumerate(order)]
        return f"return own[rows] * np.array({factors!r})[targets[rows]]"
    known = "own[rows]" + f" * (targets[rows] < {count})" * (count < len(order))
    return (
        f"totals = np.bincount(targets[rows], {known})  # balanced: every class gets the same total\n"
        "shares = totals.sum() / (max(1, np.count_nonzero(totals)) * np.where(totals > 0, totals, np.inf))\n"
        "return own[rows] * shares[targets[rows]]"
    )
