"""A scene with its fit: the one compute path of the window, the command line and the lessons."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from kernel_explorer import models
from kernel_explorer.analysis.metrics import rmse
from kernel_explorer.arrays import Array, means, r_squared, variances
from kernel_explorer.engine.tabled_points import tabled_points
from kernel_explorer.errors import InputError
from kernel_explorer.models import Fit
from kernel_explorer.models.fitting.model import NEAR
from kernel_explorer.routes import MILLISECOND, value_cost
from kernel_explorer.scene.scene import Scene

_UNNOTICED = 15 * MILLISECOND  # work that may be left to the window's own thread


@dataclass(frozen=True)
class Score:
    """How a fit does on its training points, or on its test points."""

    points: int
    wrong: int  # misclassified or, for a one-class model, outside or isolated
    r_squared: float = math.nan  # for regression, unless the targets do not vary
    rmse: float = math.nan

    @property
    def accuracy(self) -> float:
        return (self.points - self.wrong) / self.points


@dataclass(frozen=True)
class Baseline:
    """Always giving one answer: the training points' commonest class, or their mean."""

    answer: str | float
    scores: dict[str, Score]  # like a fit's

    @property
    def score(self) -> Score:
        """On the test points, if there are any."""
        return self.scores.get("test") or self.scores["train"]


@dataclass(frozen=True, eq=False)
class SceneFit:
    """The fit knows the training points, in the model's units. These arrays have a row for every point."""

    scene: Scene
    fit: Fit
    find_values: Callable[[], Array]  # gives `values`. With many classes they are computed only when first asked for
    coef: Array  # β, a column per output, and none without a model; 0 for test points
    roles: Array
    predicted: Array  # class indices, regression values, or ±1 for inside and outside
    wrong: Array  # misclassified or, for a one-class model, outside
    solved: Fit | None = None  # as the solver left it, before the threshold

    @staticmethod
    def of(scene: Scene, fit: Fit) -> "SceneFit":
        """From a fit to the scene's training points."""
        data, n, outputs = scene.data, len(scene.data), len(fit.intercepts) if fit.has_model else 0
        coef, roles = np.zeros((n, outputs)), np.zeros(n, int)
        if not fit.has_model:
            return SceneFit(scene, fit, lambda: np.zeros((n, 0)), coef, roles, np.zeros(n, int), np.zeros(n, bool))
        train = data.train if data.test.any() else slice(None)
        coef[train], roles[train] = fit.coef, fit.roles
        tested = _at_test_points(scene, fit) if data.test.any() else np.zeros((0, outputs))

        @cache
        def values() -> Array:
            found = np.empty((n, outputs))
            found[train], found[data.test] = fit.values, tested
            return found

        if fit.classes is not None and outputs > 1 and _cost_of_values(fit) < _UNNOTICED:
            predicted = np.empty(n, fit.classes.dtype)
            predicted[train], predicted[data.test] = fit.classes[fit.training_winners], fit.predictions(tested)
        else:
            predicted = fit.predictions_at(scene.inputs, values())
        if fit.task == "classification":
            wrong = predicted != data.targets
        elif fit.task == "novelty":
            wrong = predicted < 0
        else:
            wrong = np.zeros(n, bool)
        return SceneFit(scene, fit, values, coef, roles, predicted, wrong)

    @property
    def values(self) -> Array:
        """f, a column per output."""
        return self.find_values()

    @property
    def output_count(self) -> int:
        return self.coef.shape[1]

    def scores(self) -> dict[str, Score]:
        """Under "train" and "test", where there are such points and a model."""
        return self._scores_of(self.predicted, self.wrong) if self.fit.has_model else {}

    def baseline(self) -> Baseline | None:
        """What a model must beat. The points' own weights count in choosing the answer, and their classes' do not."""
        scene, data = self.scene, self.scene.data
        if not self.fit.has_model or self.fit.task == "novelty" or not len(data.train):
            return None
        if self.fit.task == "regression":
            mean = float(means(scene.targets[data.train], data.train_weights))
            return Baseline(mean, self._scores_of(np.full(len(data), mean), self.wrong))
        totals = np.bincount(data.targets[data.train], data.train_weights, len(data.classes))
        commonest = max(data.class_order, key=lambda index: totals[index])
        return Baseline(
            data.classes[commonest], self._scores_of(np.full(len(data), commonest), data.targets != commonest)
        )

    def _scores_of(self, predicted: Array, wrong: Array) -> dict[str, Score]:
        found, test = {}, self.scene.data.test
        for name, rows in (("train", ~test), ("test", test)):
            if rows.any():
                truth, answers = self.scene.targets[rows], predicted[rows]
                errors = (r_squared(truth, answers), rmse(truth, answers)) if self.fit.task == "regression" else ()
                found[name] = Score(len(truth), int(wrong[rows].sum()), *errors)
        return found

    def outputs(self, items: Array) -> Array:
        """f at items given in the user's units, a column per output."""
        return self.fit.outputs(self.scene.scaler(items))

    def closest_contest(self, values: Array) -> int:
        """Given f at one item: the output in which its predicted class does worst."""
        pairs, winner = self.fit.pairs, int(self.fit.winners(values[None])[0])
        contested = [k for k, pair in enumerate(pairs) if winner in pair]
        return min(contested, key=lambda k: values[k] * (1 if pairs[k][1] == winner else -1))

    def output_names(self) -> list[str]:
        """'a vs b' for each one-against-one output, b being positive."""
        names = self.scene.class_names
        return [f"{names[i]} vs {names[j]}" for i, j in self.fit.pairs]


def _at_test_points(scene: Scene, fit: Fit) -> Array:
    rows = np.flatnonzero(scene.data.test)
    in_table = fit.tabled is not None and fit.tabled.table.points is scene.inputs
    return fit.at_table_rows(rows) if in_table else fit.outputs(scene.inputs[rows])


def _cost_of_values(fit: Fit) -> float:
    dimension = fit.items.shape[1] if fit.items.ndim == 2 and not (fit.tabled and fit.kernel.measured) else None
    return len(fit.items) * len(fit.support) * (value_cost(dimension) + 2)


def unsuited_labels(scene: Scene) -> str:
    """Why the model cannot learn from these labels; empty if it can."""
    data, title = scene.data, scene.model.title
    if not data.labelled and scene.task != "novelty":
        return f"{title} needs a target, and these points have none: choose the one-class SVM."
    if data.classes and scene.task not in scene.model.tasks:
        return f"{title} needs numbers to predict, and “{data.target}” holds names: choose a classifier."
    return ""


def fit_scene(scene: Scene, start: SceneFit | None = None) -> SceneFit:
    """Fit the scene's model to its training points. `start` is an earlier fit, from which the solver may set out."""
    if start and start.solved and _only_threshold_moved(start, scene):
        solved = start.solved
    else:
        solved = _solve(scene, start.fit if start else None)
    fit = solved
    if len(fit.items) and not fit.has_model:
        fit = replace(fit, message=unsuited_labels(scene) or fit.message)
    if shows_prior(scene):
        fit = replace(fit, message="With no points, this is the prior: what the kernel expects. Try adding points.")
    if scene.threshold and len(fit.pairs) == 1:
        fit = replace(fit, threshold=scene.threshold)
    fit = fit.noting_one_answer(scene.class_names)
    if fit.model.bayesian and fit.has_model and not fit.interrupted:
        fit = _with_posterior(fit)
    return replace(SceneFit.of(scene, fit), solved=solved)


def _with_posterior(fit: Fit) -> Fit:
    """Work out a Gaussian process's posterior now, so that the window's own thread never has to.

    The message says so if there is none, or if the prior does not suit the targets.
    """
    spread = float(variances(fit.targets, fit.loss_weights)) ** 0.5
    prior = float(fit.kernel.diagonal(fit.items[:200]).mean() + fit.model.values()["noise"]) ** 0.5
    if (spread > NEAR * prior or (0 < spread < prior / 50 and len(fit.items) > 4)) and not fit.notable:
        how, band = ("more", "narrow") if spread > prior else ("less", "wide")
        message = (
            f"The targets vary far {how} than this prior expects, so its band is too {band}: try Maximise evidence."
        )
        fit = replace(fit, message=message, notable=True)
    try:
        _ = fit.posterior
    except InputError as reason:
        return replace(fit, message=f"{fit.message} {reason}" if fit.notable else str(reason), notable=True)
    return fit


def shows_prior(scene: Scene) -> bool:
    """Whether it is a Gaussian process on an empty canvas."""
    empty = scene.model.bayesian and scene.data.dimension in (1, 2) and not len(scene.data.train)
    return empty and scene.task == "regression" and scene.kernel.always_valid and scene.feature_map is None


def log_evidence(fit: Fit) -> float | None:
    """The log evidence of a finished Gaussian process, and None for any other fit."""
    try:
        return fit.log_evidence if fit.model.bayesian and not fit.interrupted else None
    except InputError:
        return None


def _only_threshold_moved(start: SceneFit, scene: Scene) -> bool:
    before = start.scene
    if start.fit.interrupted or before.threshold == scene.threshold:
        return False
    return replace(before, threshold=scene.threshold).problem == scene.problem


def _solve(scene: Scene, start: Fit | None) -> Fit:
    data = scene.data
    train = data.train if data.test.any() else slice(None)
    tabled = tabled_points(scene)
    return models.fit(
        tabled.items if tabled else scene.inputs[train],
        scene.targets[train],
        scene.full_kernel,
        scene.model,
        classes=scene.classes,
        ids=data.ids[train],
        start=start,
        sample_weight=data.train_weights,
        class_weight=scene.class_weight,
        tabled=tabled,
    )
