"""Each training point's place on its model's loss curve."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.models import SVC, Logistic, Model, Perceptron


@dataclass(frozen=True, eq=False)
class Losses:
    """With more than two classes, a point has an entry for each pair that its class is in."""

    rows: Array
    points: Array  # (y·f, loss); for regression (y - f, loss), and for a one-class model (f, loss)
    curves: dict[str, Array]  # by name, the model's own first
    note: str = ""  # why these are shown in place of the solver's steps

    @property
    def total(self) -> float:
        return float(self.points[:, 1].sum())


def losses(fitted: SceneFit) -> Losses:
    fit, train = fitted.fit, fitted.scene.data.train
    if fit.task == "classification" and fit.classes is not None:
        members = fit.targets[:, None, None] == fit.classes[np.array(fit.pairs)]
        signs = members @ np.array([-1, 1])
        rows, outputs = signs.nonzero()
        places, rivals = (signs * fit.values)[rows, outputs], [SVC(), Logistic(), Perceptron()]
        shown = np.append(places, [-1.0, 2.0])
    else:
        rows, rivals = np.arange(len(train)), []
        places = fit.targets - fit.values[:, 0] if fit.task == "regression" else fit.values[:, 0]
        reach = max(np.abs(places).max(), 1.5 * fit.model.values().get("epsilon", 0)) or 1.0
        shown = np.append(places, [-reach, reach] if fit.task == "regression" else [-reach / 2, 0])
    air, tube = 0.06 * np.ptp(shown), fit.model.values().get("epsilon", 0)
    low, high = shown.min() - air, shown.max() + air
    xs = np.union1d(np.linspace(low, high, 300), np.clip([0, 1, -tube, tube], low, high))  # with every kink
    if fit.task == "classification":
        xs = np.union1d(xs, np.clip(np.linspace(-6, 6, 60), low, high))
    curves: dict[str, Array] = {}
    for model in (fit.model, *rivals):
        curves.setdefault(model.loss_name, np.column_stack([xs, _loss(model, fit.task, xs)]))
    return Losses(train[rows], np.column_stack([places, _loss(fit.model, fit.task, places)]), curves)


def _loss(model: Model, task: str, places: Array) -> Array:
    return model.loss(0 * places, places) if task == "regression" else model.loss(places, np.ones(len(places)))
