"""A comparison's scores, in words that always say which points they are from."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from kernel_explorer.analysis.metrics import rmse
from kernel_explorer.arrays import Array, r_squared
from kernel_explorer.engine.scene_fit import SceneFit, Score
from kernel_explorer.engine.wording import flatness
from kernel_explorer.formatting import counted, number
from kernel_explorer.scene.scene import Scene

Part = Literal["test", "cross-validated", "training"]  # the most telling first


class ScoreText(NamedTuple):
    full: str
    short: str  # for a small panel


def score_of(scene: Scene, rows: Array, predicted: Array) -> Score:
    """From the predictions for these rows."""
    truth = scene.targets[rows]
    if scene.task == "regression":
        return Score(len(truth), 0, r_squared(truth, predicted), rmse(truth, predicted))
    return Score(len(truth), int(np.count_nonzero(predicted < 0 if scene.task == "novelty" else predicted != truth)))


def scores_of(scene: Scene, predicted: Array, validated: Score | None) -> dict[Part, Score]:
    """From a prediction for every point, and the score of any cross-validation."""
    data = scene.data
    found: dict[Part, Score] = {}
    if data.test.any():
        found["test"] = score_of(scene, data.test, predicted[data.test])
    if validated is not None:
        found["cross-validated"] = validated
    if len(data.train):
        found["training"] = score_of(scene, data.train, predicted[data.train])
    return found


def score_text(task: str, part: Part, score: Score) -> ScoreText:
    if task == "regression":
        full = f"{part}: no R²" if np.isnan(score.r_squared) else f"{part}: R² {number(score.r_squared)}"
        return ScoreText(full, full)
    word, thing = ("flagged", "outlier") if task == "novelty" else ("wrong", "error")
    full = f"{part}: {score.wrong:,} of {score.points:,} {word}"
    return ScoreText(full, counted(score.wrong, f"training {thing}") if part == "training" else full)


def warnings_of(fitted: SceneFit) -> list[ScoreText]:
    """What must be read before a fit's scores."""
    fit, found = fitted.fit, []
    if fit.status == "stationary":
        found.append(ScoreText("indefinite kernel", "indefinite"))
    elif fit.status != "optimal":
        found.append(ScoreText("unconverged", "unconverged"))
    if fit.flat.any():
        found.append(ScoreText(flatness(fitted), "w = 0"))
    if (only := fit.only_class) is not None:
        always = f"always {fitted.scene.class_names[only]}"
        found.append(ScoreText(always, always))
    return found


def range_of(task: str, part: Part, scores: Sequence[Score]) -> str:
    if task == "regression":
        name, values = "R²", [score.r_squared for score in scores]
        low, high = number(min(values)), number(max(values))
    else:
        name, values = "errors" if task == "classification" else "outliers", [s.wrong / s.points for s in scores]
        low, high = f"{min(values):.1%}", f"{max(values):.1%}"
    if np.isnan(values).any():
        return "These targets do not vary, so there is no R²"
    return f"{part.capitalize()} {name}: " + (f"{low} in every fit" if low == high else f"from {low} to {high}")
