"""A scene with its fit: the one compute path of the window, the command line and the lessons."""

import math
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer import models
from kernel_explorer.analysis.metrics import rmse
from kernel_explorer.arrays import Array, r_squared
from kernel_explorer.models import Fit
from kernel_explorer.scene.scene import Scene


@dataclass(frozen=True)
class Score:
    """How a fit does on its training points, or on its test points."""

    points: int
    wrong: int  # misclassified or, for a one-class model, outside
    r_squared: float = math.nan  # for regression, unless the targets do not vary
    rmse: float = math.nan

    @property
    def accuracy(self) -> float:
        return (self.points - self.wrong) / self.points


@dataclass(frozen=True, eq=False)
class SceneFit:
    """The fit knows the training points, in the model's units. These arrays have a row for every point."""

    scene: Scene
    fit: Fit
    values: Array  # f, a column per output; no columns without a model
    coef: Array  # β, likewise; 0 for test points
    roles: Array
    predicted: Array  # class indices, regression values, or ±1 for inside and outside
    wrong: Array  # misclassified or, for a one-class model, outside
    solved: Fit | None = None  # as the solver left it, before the threshold

    @staticmethod
    def of(scene: Scene, fit: Fit) -> "SceneFit":
        """From a fit to the scene's training points."""
        data, n, outputs = scene.data, len(scene.data), fit.coef.shape[1] if fit.has_model else 0
        values, coef, roles = np.zeros((n, outputs)), np.zeros((n, outputs)), np.zeros(n, int)
        if not fit.has_model:
            return SceneFit(scene, fit, values, coef, roles, np.zeros(n, int), np.zeros(n, bool))
        train = data.train if data.test.any() else slice(None)
        values[train], coef[train], roles[train] = fit.values, fit.coef, fit.roles
        if data.test.any():
            values[data.test] = fit.outputs(scene.inputs[data.test])
        predicted = fit.predictions(values)
        wrong = predicted != data.targets if fit.task == "classification" else (predicted < 0) & (fit.task == "novelty")
        return SceneFit(scene, fit, values, coef, roles, predicted, wrong)

    def scores(self) -> dict[str, Score]:
        """Under "train" and "test", where there are such points and a model."""
        found, test = {}, self.scene.data.test
        for name, rows in (("train", ~test), ("test", test)):
            if self.fit.has_model and rows.any():
                truth, predicted = self.scene.targets[rows], self.predicted[rows]
                errors = (r_squared(truth, predicted), rmse(truth, predicted)) if self.fit.task == "regression" else ()
                found[name] = Score(len(truth), int(self.wrong[rows].sum()), *errors)
        return found

    def outputs(self, items: Array) -> Array:
        """f at items given in the user's units, a column per output."""
        return self.fit.outputs(self.scene.scaler(items))

    def output_names(self) -> list[str]:
        """'a vs b' for each one-against-one output, b being positive."""
        names = self.scene.class_names
        return [f"{names[i]} vs {names[j]}" for i, j in self.fit.pairs]


def unsuited_labels(scene: Scene) -> str:
    """Why the model cannot learn from these labels; empty if it can."""
    data, title = scene.data, scene.model.title
    if not data.labelled and scene.task != "novelty":
        return f"{title} needs a target, and these points have none: choose the one-class SVM."
    if data.classes and scene.task not in scene.model.tasks:
        return f"{title} needs numbers to predict, and “{data.target}” holds names: choose a classifier."
    return ""


def fit_scene(scene: Scene, start: SceneFit | None = None) -> SceneFit:
    solved = start.solved if start and _only_threshold_moved(start, scene) else None
    fit = solved = solved or _solve(scene, start.fit if start else None)
    if len(fit.items) and not fit.has_model:
        fit = replace(fit, message=unsuited_labels(scene) or fit.message)
    if scene.threshold and len(fit.pairs) == 1:
        fit = replace(fit, threshold=scene.threshold)
    return replace(SceneFit.of(scene, fit.noting_one_answer(scene.class_names)), solved=solved)


def _only_threshold_moved(start: SceneFit, scene: Scene) -> bool:
    before = start.scene
    if start.fit.interrupted or before.threshold == scene.threshold:
        return False
    return replace(before, threshold=scene.threshold).problem == scene.problem


def _solve(scene: Scene, start: Fit | None) -> Fit:
    data = scene.data
    train = data.train if data.test.any() else slice(None)
    return models.fit(
        scene.inputs[train],
        scene.targets[train],
        scene.full_kernel,
        scene.model,
        classes=scene.classes,
        ids=data.ids[train],
        start=start,
        sample_weight=data.train_weights,
        class_weight=scene.class_weight,
    )
