"""Measures of the points and the fitted model."""

from functools import lru_cache

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import LAST_DIGITS, Dataset, same_rows
from kernel_explorer.engine.scene_fit import SceneFit, Score, fit_scene, shows_prior
from kernel_explorer.lessons.state import State, need, present
from kernel_explorer.models import Role
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.common.features import features

_ROUNDING = 1e-9  # relative; a difference below it is shown as none


def class_sizes(state: State) -> Array:
    data = state.scene.data
    need(bool(data.classes))
    _, counts = np.unique(data.targets[data.train], return_counts=True)
    return counts


def imbalance(state: State) -> float:
    sizes = class_sizes(state)
    need(len(sizes) > 1)
    return int(np.ptp(sizes))


def edited_points(state: State) -> float:
    return changed_points(state.start.data, state.scene.data)


def deleted_points(state: State) -> float:
    return len(np.setdiff1d(state.start.data.ids, state.scene.data.ids))


def changed_points(before: Dataset, now: Dataset) -> int:
    if (before.kind, before.items.shape[1:]) != (now.kind, now.items.shape[1:]):
        return len(before) + len(now)
    shared, old, new = np.intersect1d(before.ids, now.ids, return_indices=True)
    same = same_rows(before.items[old], now.items[new]) & same_rows(before.targets[old], now.targets[new])
    same &= (before.test[old] == now.test[new]) & (before.all_weights[old] == now.all_weights[new])
    return len(before) + len(now) - len(shared) - int(same.sum())


def moved(state: State, point: float) -> float:
    rows = state.start.rows((int(point),))
    need(len(rows) == 1 and state.start.data.dimension == state.scene.data.dimension in (1, 2))
    distance = float(np.hypot(*(state.scene.positions[state.row(point)] - state.start.positions[rows[0]])))
    return distance if distance > LAST_DIGITS * np.abs(state.start.positions).max() else 0.0


def spread(state: State, feature: float) -> float:
    data = state.scene.data
    need(feature in range(data.dimension) and len(data.train) > 0)
    return float(state.scene.inputs[data.train, int(feature)].std())


def parameter_value(state: State, *names: str) -> float:
    found = parameter_refs(state.scene)
    return float(present(next((found[name] for name in names if name in found), None)).get(state.scene))


def at_bound(state: State) -> float:
    return int(np.count_nonzero(state.model.roles == Role.BOUND))


def errors(state: State) -> float:
    return _score(state, "classification", test=False).wrong


def accuracy(state: State, test: bool) -> float:
    return _score(state, "classification", test).accuracy


def explained(state: State, test: bool) -> float:
    return _score(state, "regression", test).r_squared


def margin(state: State) -> float:
    return present(state.single.margin)


def weight(state: State, feature: float) -> float:
    need(state.single.has_model)
    weights = present(features(state.fitted).weights)
    need(feature in range(len(weights)))
    return float(weights[int(feature), 0])


def slope(state: State) -> float:
    need(state.single.has_model and len(features(state.fitted).names) == 1)
    return weight(state, 0)


def beta(state: State, point: float) -> float:
    need(state.single.has_model)
    return float(state.fitted.coef[state.row(point), 0])


def beta_sum(state: State) -> float:
    return _unless_rounding(state.single.coef.sum(), np.abs(state.single.coef).sum())


def mistakes(state: State) -> float:
    need(state.model.model.counts_mistakes)
    return state.fit.mistakes


def f_at(state: State, x: float) -> float:
    need(state.scene.data.dimension == 1 and state.single.has_model)
    return float(state.fitted.outputs(np.array([[x]]))[0, 0])


def std_at(state: State, x: float) -> float:
    need(state.scene.data.dimension == 1)
    at = state.scene.scaler(np.array([[x]]))
    return float((state.scene.kernel.diagonal(at) ** 0.5 if shows_prior(state.scene) else state.model.std(at))[0])


def loss(state: State) -> float:
    return float((state.fit.model.loss(*_f_and_y(state)) * state.fit.all_loss_weights).sum())


def primal(state: State) -> float:
    return state.fit.primal(*_f_and_y(state), state.fit.norms[0] ** 2)


def dual(state: State) -> float:
    return present(state.model.objective)


def drift(state: State) -> float:
    return largest_difference(state, state.start)


def largest_difference(state: State, other: Scene) -> float:
    """Between the present f and that of another scene, at the other's points."""
    theirs = _fitted(other)
    need(theirs.fit.has_model and state.model.coef.shape[1] == theirs.values.shape[1])
    need(other.data.kind == state.scene.data.kind)
    difference = np.abs(state.fitted.outputs(other.data.items) - theirs.values).max()
    return _unless_rounding(difference, np.abs(theirs.values).max())


def _score(state: State, task: str, test: bool) -> Score:
    need(state.fit.task == task)
    return present(state.fitted.scores().get("test" if test else "train"))


@lru_cache(maxsize=2)
def _fitted(scene: Scene) -> SceneFit:
    return fit_scene(scene)


def _f_and_y(state: State) -> tuple[Array, Array]:
    """A point on the margin is put exactly there, since a huge C would multiply the rounding error."""
    fit = state.single
    f = fit.values[:, 0]
    if fit.task != "classification" or fit.classes is None:
        return f, fit.targets
    y = np.where(fit.targets == fit.classes[1], 1.0, -1.0)
    return np.where(fit.model.has_margins & (np.abs(f - y) < _ROUNDING), y, f), y


def _unless_rounding(value: float, size: float) -> float:
    return 0.0 if abs(value) <= _ROUNDING * size else float(value)
