"""Measures of what the views show, taken with the views' own functions."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from kernel_explorer.analysis.bands import Band
from kernel_explorer.analysis.profiles import polynomial_features, round_circle, sigma
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.kernels import RBF, AddGaussian, Linear, Scaled, computes, parts
from kernel_explorer.lessons.measures_of_fit import class_sizes, largest_difference, parameter_value
from kernel_explorer.lessons.state import State, need, present
from kernel_explorer.models.fitting.weights import loss_weights
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import LinesSettings
from kernel_explorer.views.canvas.exact import exact_scene
from kernel_explorer.views.canvas.ghost import shown_pin
from kernel_explorer.views.common.pairs import data_kernel
from kernel_explorer.views.compare.variants import CompareSettings, comparison
from kernel_explorer.views.contest.figure import judged
from kernel_explorer.views.curve.figure import MAX_BY_HAND, Attempt, CurveSettings, hand_attempt
from kernel_explorer.views.feature_space.components import Projection, projection
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from kernel_explorer.views.gram.by_hand import HandGram, hand_gram
from kernel_explorer.views.gram.figure import GramSettings, examined_gram, partial_sum, sorted_sample, spectrum_of
from kernel_explorer.views.gram.ripples import ripples
from kernel_explorer.views.kernel.taylor import convergence
from kernel_explorer.views.kernel.trick import Trick, two_points
from kernel_explorer.views.lift.figure import heights
from kernel_explorer.views.probe.overlay import line_verdicts
from kernel_explorer.views.probe.representer import ExtraPart, extra_part
from kernel_explorer.views.probe.reproducing import Reproduction, reproduction
from kernel_explorer.views.probe.terms import Probe, probe
from kernel_explorer.views.scores.figure import rates
from kernel_explorer.views.solver.by_hand import HandDual, HandPrimal, hand_dual, hand_primal
from kernel_explorer.views.solver.settings import SolverSettings
from kernel_explorer.views.tuning.folds import folds_of
from kernel_explorer.views.tuning.settings import TuningSettings
from kernel_explorer.views.tuning.variance import fit_samples, plan_sample_fits


def width(state: State) -> float:
    need(computes(state.scene.kernel, RBF))
    return sigma(parameter_value(state, "gamma"))


def nonlinear_parts(state: State) -> float:
    return sum(not isinstance(part, Linear | Scaled) for _, part in parts(state.scene.kernel))


def feature_count(state: State) -> float:
    need(state.scene.data.dimension > 0)
    return present(state.scene.full_kernel.feature_count(state.scene.data.dimension))


def features_for(state: State, dimension: float) -> float:
    need(dimension >= 1)
    return polynomial_features(int(dimension), int(parameter_value(state, "degree", "map-degree")))


def k_at_angle(state: State, degrees: float) -> float:
    value, *ends = _round_circle(state, degrees, 0, 180).tolist()
    return value if abs(value) > 1e-15 * max(map(abs, ends)) else 0.0  # cos 90° is not quite 0 in floating point


def opposite_ratio(state: State) -> float:
    same, opposite = _round_circle(state, 0, 180)
    return float(opposite / same)


def _round_circle(state: State, *degrees: float) -> Array:
    need(state.scene.data.dimension >= 2)
    return round_circle(data_kernel(state.fitted), state.scene.data.dimension, np.array(degrees, float))


def least_eigenvalue(state: State) -> float:
    """0 where it cannot be told from rounding error."""
    found = spectrum_of(state.fitted)
    return found.least if abs(found.least) > found.noise else 0.0


def similarity(state: State, within: bool) -> float:
    scene = state.scene
    rows = sorted_sample(scene)
    labels, items = scene.data.targets[rows], scene.inputs[rows]
    chosen = ((labels[:, None] == labels) == within) & ~np.eye(len(rows), dtype=bool)
    need(bool(scene.data.classes) and bool(chosen.any()))
    return float(data_kernel(state.fitted)(items, items)[chosen].mean())


def lifts(state: State, index: float) -> Array:
    scene = state.scene
    members = scene.data.targets == index
    need(present(scene.feature_map).appends and bool(members.any()))
    return heights(scene)[members]


def centre_distance(state: State) -> float:
    hill = state.scene.feature_map
    if not isinstance(hill, AddGaussian):
        raise Unavailable
    return float(np.linalg.norm((hill.x, hill.y)[: state.scene.data.dimension]))


def trick(state: State) -> Trick:
    return two_points(state.fitted, state.scene.view)


def taylor_gap(state: State) -> float:
    return convergence(state.fitted, state.scene.view).gap


def ghost_gap(state: State) -> float:
    scene, pinned = state.scene, present(state.scene.pinned)
    return largest_difference(state, shown_pin(pinned, scene, scene.view) or pinned)


def probed(state: State) -> Probe:
    return probe(state.fitted, state.scene.view)


def probe_probability(state: State) -> float:
    need(state.single.model.probabilistic)
    return float(state.fit.probability(state.scene.scaler(probed(state).item))[0, 1])


def band(state: State, index: float) -> Band:
    scene = state.scene
    lines = scene.view.get(LinesSettings).lines
    need(index in range(len(lines)) and scene.data.dimension == 2 and len(present(scene.classes)) == 2)
    return present(judged(scene, lines[int(index)]))


def line_side(state: State, index: float) -> float:
    verdicts = line_verdicts(state.scene, state.scene.view)
    need(index in range(len(verdicts)))
    return 1 if verdicts[int(index)] == present(state.scene.classes)[1] else -1


def best_line(state: State) -> float:
    bands = [band(state, index) for index in range(len(state.scene.view.get(LinesSettings).lines))]
    return max((each.half_width for each in bands if not each.errors), default=0.0)


def by_hand(state: State) -> Attempt:
    need(state.scene.data.dimension == 1 and state.model.task == "regression" and len(state.fit.items) <= MAX_BY_HAND)
    return hand_attempt(state.fitted, state.scene.view.get(CurveSettings), np.zeros(1))


def own_primal(state: State) -> HandPrimal:
    return hand_primal(state.fitted, state.scene.view.get(SolverSettings))


def own_dual(state: State) -> HandDual:
    return hand_dual(state.fitted, state.scene.view.get(SolverSettings))


def dual_share(state: State) -> float:
    dual = own_dual(state)
    return dual.objective / present(dual.problem.optimum or None)


def own_gram(state: State) -> HandGram:
    return hand_gram(state.scene.view.get(GramSettings).entries)


def largest_cosine(state: State) -> float:
    matrix = own_gram(state).matrix
    lengths = np.sqrt(matrix.diagonal())
    return float(np.abs(matrix / np.outer(lengths, lengths))[np.triu_indices(3, 1)].max())


def mercer_gap(state: State) -> float:
    found = spectrum_of(state.fitted)
    gap = float(np.abs(partial_sum(found, state.scene.view.get(GramSettings).terms) - found.matrix).max())
    return gap if gap > found.noise else 0.0


def ripple_gap(state: State) -> float:
    need(state.scene.data.dimension == 1)
    settings, found = state.scene.view.get(GramSettings), spectrum_of(state.fitted)
    return ripples(state.fitted, sorted_sample(state.scene), found, settings.point, settings.terms).gap


def with_extra(state: State) -> ExtraPart:
    return extra_part(state.fitted, state.scene.view)


def reproduced(state: State) -> Reproduction:
    return reproduction(probed(state))


def panels(state: State) -> float:
    scene = state.scene
    shown = "compare" in (scene.main_view, scene.view.side)
    return len(comparison(scene, scene.view.get(CompareSettings)).variants) if shown else 0


def cv_score(state: State, balanced: bool = False) -> float:
    scene = state.scene
    need(state.model.task == "classification")
    folds = folds_of(scene, scene.view.get(TuningSettings))
    fitted_to_pool = not state.fit.interrupted and len(state.fit.items) == len(scene.counted_rows)
    start = replace(state.fit, ids=np.arange(len(state.fit.items))) if fitted_to_pool else None
    fits = [fold.fit(scene.full_kernel, scene.model, start) for fold in folds]
    need(all(fit.status in ("optimal", "stationary") for fit in fits))
    if balanced:
        folds = [replace(f, held_weights=loss_weights(f.held_targets, f.classes, None, "balanced")) for f in folds]
    return float(np.mean([fold.score(fit) for fold, fit in zip(folds, fits, strict=True)]))


def rate(state: State, name: str, test: bool) -> float:
    rows = np.flatnonzero(state.scene.data.test == test)
    need(state.model.task == "classification" and len(rows) > 0)
    return rates(state.fitted, rows)[name]


def error_part(state: State, start: str) -> float:
    return present(next((value for name, value in _error_parts(state.scene).items() if name.startswith(start)), None))


@lru_cache(1)
def _error_parts(scene: Scene) -> dict[str, float]:
    settings = scene.view.get(TuningSettings)
    *_, found = fit_samples(scene, settings, plan_sample_fits(scene, settings, None))
    return found.parts


def _component(state: State, rank: float) -> Projection:
    need(rank in range(1, 51))
    return projection(state.fitted, FeatureSpaceSettings(across=int(rank)))


def component_value(state: State, rank: float) -> float:
    return float(_component(state, rank).components.eigenvalues[int(rank) - 1])


def component_errors(state: State, rank: float) -> float:
    data = state.scene.data
    need(len(class_sizes(state)) == 2)
    scores = _component(state, rank).scores[data.train, int(rank) - 1]
    first = data.targets[data.train] == data.targets[data.train[0]]
    cuts, own, others = np.append(scores, np.inf), np.sort(scores[first]), np.sort(scores[~first])
    wrong = np.searchsorted(own, cuts) + len(others) - np.searchsorted(others, cuts)
    return int(min(wrong.min(), len(scores) - wrong.max()))


def leading_share(state: State, count: float) -> float:
    found = spectrum_of(state.fitted)
    need(count >= 1 and not found.negative and found.values.sum() > 0)
    return float(found.values[: int(count)].sum() / found.values.sum())


def gram_error(state: State) -> float:
    present(exact_scene(state.scene))
    return examined_gram(state.fitted).error


def exact_gap(state: State) -> float:
    gap = largest_difference(state, present(exact_scene(state.scene)))
    return gap if gap > 1e-6 else 0.0  # as near as two proved fits need agree
