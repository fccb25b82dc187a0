"""A fit's scores, its confusion matrix and its ROC curves. Every point counts once, whatever its weight."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernel_explorer.analysis.metrics import confusion, precision_and_recall, roc, roc_thresholds, without_near_ties
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit, Score
from kernel_explorer.errors import MAX_SEED, InputError
from kernel_explorer.formatting import number
from kernel_explorer.scene.settings import Settings, choice


@dataclass(frozen=True)
class ScoresSettings(Settings):
    key = "scores"

    page: str = choice(
        "scores", {"scores": "Scores"}, "How well the model predicts, or whether two classes differ at all."
    )
    seed: int = 0  # of the shuffled labels
    roc: Literal["whole", "left", "none"] = "whole"  # the left end of the curve is what matters for a rare class
    residuals: bool = False  # for regression on one feature: y − f along it, in place of the scores
    brief: bool = False  # no score to beat and no balanced accuracy

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"The shuffles' seed must be between 0 and {MAX_SEED}.")


@dataclass(frozen=True, eq=False)
class Scores:
    headlines: list[tuple[str, str]]  # caption, value
    part: str  # which points the charts are about: test, or else training
    rows: Array
    confusion: Array | None = None
    curves: dict[int, tuple[Array, float]] | None = None  # ROC curve and area, by class index
    rates: dict[str, float] | None = None
    thresholds: Array | None = None  # for two classes: the one that gives each corner of the curve


def _worded(score: Score, task: str) -> list[tuple[str, str]]:
    if task == "regression":
        return [("R²", "–" if np.isnan(score.r_squared) else number(score.r_squared)), ("RMSE", number(score.rmse))]
    return [("accuracy" if task == "classification" else "inside", f"{1 - score.wrong / score.points:.1%}")]


def _with_ties(fitted: SceneFit, values: Array) -> Array:
    """Values that differ only by rounding are made equal: the points on a margin all have one f, and no order."""
    return without_near_ties(values, float(fitted.fit.resolution.max()), bool(fitted.fit.fades.all()))


def _roc_curves(fitted: SceneFit, rows: Array) -> dict[int, tuple[Array, float]]:
    """Of the positive class or, with more than two, of each against the rest by its narrowest pairwise lead."""
    classes = np.asarray(fitted.fit.classes)
    leads = np.full((len(rows), len(classes)), np.inf)
    for values, (negative, positive) in zip(fitted.values[rows].T, fitted.fit.pairs, strict=True):
        leads[:, positive] = np.minimum(leads[:, positive], values)
        leads[:, negative] = np.minimum(leads[:, negative], -values)
    curves = {}
    first = 1 if len(classes) == 2 else 0
    for i in range(first, len(classes)):
        members = fitted.scene.data.targets[rows] == classes[i]
        if 0 < members.sum() < len(rows):
            curves[int(classes[i])] = roc(members, _with_ties(fitted, leads[:, i]))
    return curves


def compute(request: Request) -> Iterator[Scores]:
    fitted, data = request.fitted, request.fitted.scene.data
    if not fitted.fit.has_model:
        raise Unavailable(fitted.fit.message)
    scores, task = fitted.scores().items(), fitted.fit.task
    headlines = [(f"{name.title()} {what}", value) for name, score in scores for what, value in _worded(score, task)]
    part, rows = ("test", np.flatnonzero(data.test)) if data.test.any() else ("training", data.train)
    if task != "classification":
        yield Scores(headlines, part, rows)
        return
    matrix, curves = confusion(data.targets[rows], fitted.predicted[rows], len(data.classes)), _roc_curves(fitted, rows)
    thresholds = (
        roc_thresholds(_with_ties(fitted, fitted.values[rows, 0])) if curves and len(fitted.fit.pairs) == 1 else None
    )
    yield Scores(headlines, part, rows, matrix, curves, rates(fitted, rows), thresholds)


def rates(fitted: SceneFit, rows: Array) -> dict[str, float]:
    """Of two classes, precision and recall are the second's. Of more, they are the means over those that occur."""
    data, classes = fitted.scene.data, np.asarray(fitted.fit.classes)
    precisions, recalls = precision_and_recall(confusion(data.targets[rows], fitted.predicted[rows], len(data.classes)))
    occurs = ~np.isnan(recalls)
    balanced = float(recalls[occurs].mean())
    if len(classes) == 2:
        precision, recall = float(precisions[classes[1]]), float(recalls[classes[1]])
    else:
        precision, recall = float(np.nan_to_num(precisions[occurs]).mean()), balanced
    return {"precision": precision, "recall": recall, "balanced accuracy": balanced}
