"""Train and test scores, the confusion matrix and ROC curves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.metrics import confusion, r_squared, rmse, roc
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.formatting import number


@dataclass(frozen=True, eq=False)
class Scores:
    headlines: list[tuple[str, str]]  # caption, value
    part: str  # which points the charts are about: test, or else training
    rows: Array
    confusion: Array | None = None
    curves: dict[int, tuple[Array, float]] | None = None  # ROC curve and area, by class index


def depends_on(request: Request) -> object:
    return request.fitted


def compute(request: Request) -> Iterator[Scores]:
    fitted, data = request.fitted, request.fitted.scene.data
    if not fitted.fit.has_model:
        raise Unavailable(fitted.fit.message)
    sets = {"Train": data.train} | ({"Test": np.flatnonzero(data.test)} if data.test.any() else {})
    headlines = [(f"{name} {what}", value) for name, rows in sets.items() for what, value in _scores(fitted, rows)]
    part, rows = ("test", sets["Test"]) if "Test" in sets else ("training", sets["Train"])
    if fitted.fit.task != "classification":
        yield Scores(headlines, part, rows)
        return
    matrix = confusion(data.targets[rows], fitted.predicted[rows], len(data.classes))
    yield Scores(headlines, part, rows, matrix, _roc_curves(fitted, rows))


def _scores(fitted: SceneFit, rows: Array) -> list[tuple[str, str]]:
    if fitted.fit.task == "regression":
        truth, predicted = fitted.scene.targets[rows], fitted.predicted[rows]
        explained = r_squared(truth, predicted)
        return [("R²", "–" if np.isnan(explained) else number(explained)), ("RMSE", number(rmse(truth, predicted)))]
    return [("accuracy" if fitted.fit.task == "classification" else "inside", f"{1 - fitted.wrong[rows].mean():.1%}")]


def _roc_curves(fitted: SceneFit, rows: Array) -> dict[int, tuple[Array, float]]:
    """Of the positive class or, with more than two, of each against the rest by its narrowest pairwise lead."""
    classes = np.asarray(fitted.fit.classes)
    leads = np.full((len(rows), len(classes)), np.inf)
    for values, (negative, positive) in zip(fitted.values[rows].T, fitted.fit.pairs, strict=True):
        leads[:, positive] = np.minimum(leads[:, positive], values)
        leads[:, negative] = np.minimum(leads[:, negative], -values)
    curves = {}
    for i in range(len(classes) == 2, len(classes)):
        members = fitted.scene.data.targets[rows] == classes[i]
        if 0 < members.sum() < len(rows):
            curves[int(classes[i])] = roc(members, leads[:, i])
    return curves
