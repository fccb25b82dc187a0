"""The parameters under which a Gaussian process finds its training targets most probable.

The evidence has many peaks. So a search of the sliders' whole ranges, on a sample of the points, comes before the
climb on all of them. The result is never below the peak above the start, but no search
can promise the highest peak.
"""

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kernel_explorer import parallel
from kernel_explorer.analysis.sampling import steady_sample
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.engine.scene_fit import unsuited_labels
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Scaled
from kernel_explorer.models.fitting.grams import posterior_of
from kernel_explorer.parameters import LogRange
from kernel_explorer.scene.choices import suited_gamma
from kernel_explorer.scene.parameter_refs import ParameterRef, gamma_for, parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.solvers import Gram
from kernel_explorer.solvers.definiteness import is_semidefinite
from kernel_explorer.solvers.search import descend, survey

_SAMPLE = 250  # points, on which the whole ranges are searched
_NO_EVIDENCE = 1e100  # the cost of a setting that has no evidence
_FRACTIONS = range(2, 14)  # of a period
_PAST_SLIDER = math.log(100)  # how far a climb may take a kernel's parameter beyond its slider
_SAME_PEAK = 0.01  # in the logarithm of each parameter
_NO_GAIN = 0.005  # in the log evidence
_MOST_CLIMBS = 5
_MOST_STEPS = 60  # of one climb


class _Scan(NamedTuple):
    """Along one parameter: how many values are tried, and how many of the best of them start a climb."""

    tried: int
    kept: int


_SCANS = {"period": _Scan(tried=400, kept=3), "gamma": _Scan(tried=6, kept=4)}


def evidence_of(scene: Scene, rows: Array | None = None) -> float:
    """The log evidence, which needs no fit. `rows` picks among the training points."""
    _require_process(scene)
    rows = np.arange(len(scene.data.train)) if rows is None else rows
    weights = scene.loss_weights
    rows = rows if weights is None else rows[weights[rows] > 0]
    if not len(train := scene.data.train[rows]):
        raise InputError("Every point has weight 0: give some a weight.")
    items = scene.inputs[train]
    kernel = scene.full_kernel.adapted(items)
    with np.errstate(all="ignore"):
        if not (kernel.always_valid or is_semidefinite(Gram(kernel, items))):
            raise InputError("A Gaussian process needs a covariance, and this kernel is not known to be valid.")
    found = posterior_of(items, scene.targets[train], kernel, scene.model, None if weights is None else weights[rows])
    return found.log_evidence


def maximise_evidence(scene: Scene) -> Scene:
    """It moves every slider that is logarithmic and not whole. The kernel gains a weight if the targets need one."""
    _require_process(scene)
    search = _Search(_with_prior_to_size(scene))
    with parallel.blas_threads_taken():
        peak = search.highest_peak()
        if search.has_least_noise(peak) and len(distinct := _distinct_rows(scene)) < len(search.rows):
            search = _Search(search.scene, distinct)  # a row that is given twice is no proof that there is no noise
            return search.rounded(search.highest_peak())
        found = search.rounded(peak)
    gained = evidence_of(found)
    with suppress(InputError):
        return found if gained > evidence_of(scene) else scene
    return found


class _Search:
    """A setting is the logarithms of the parameters, and its cost is minus the log evidence."""

    def __init__(self, scene: Scene, rows: Array | None = None) -> None:
        self.scene = scene
        self.rows = np.arange(len(scene.data.train)) if rows is None else rows  # among the training points
        self.refs = [
            ref
            for ref in parameter_refs(scene).values()
            if isinstance(ref.parameter.slider, LogRange) and not ref.parameter.whole
        ]
        self.own = np.log([ref.get(scene) for ref in self.refs])
        self.usual = np.array([_bounds(scene, ref) for ref in self.refs])  # where to look for other peaks
        self.periods = [i for i, ref in enumerate(self.refs) if ref.parameter.name == "period"]
        self.extent = _extent(scene)
        self.shortest = math.log(_shortest_period(scene))
        lows, highs = np.minimum(self.usual[:, 0], self.own - 1), np.maximum(self.usual[:, 1], self.own + 1)
        beyond = np.array([0.0 if ref.owner == "model" else _PAST_SLIDER for ref in self.refs])
        beyond[self.periods] = 0.0
        lows, highs = lows - beyond, highs + beyond
        lows[self.periods] = np.minimum(self.own[self.periods] - _SAME_PEAK, self.shortest)
        self.limits = np.column_stack([lows, highs])
        self.sample = self.rows[steady_sample(scene.data.ids[scene.data.train][self.rows], _SAMPLE)]

    def highest_peak(self) -> Array:
        """The highest of the peaks that are found. The peak above the user's own values is always among them."""
        own = self.climbed(self.own, self.sample)
        others = (self.climbed(each, self.sample) for each in self.other_starts())
        best = self.with_true_periods(min([own, *others], key=self.cost))
        if len(self.sample) == len(self.rows):
            return self.summit(best)
        starts = [min(self.own, own, key=self.cost)]
        if np.abs(best - own).max() > _SAME_PEAK:
            starts.append(best)
        return min(map(self.summit, starts), key=self.cost)

    def has_least_noise(self, logs: Array) -> bool:
        noise = next(i for i, ref in enumerate(self.refs) if ref.owner == "model")
        return bool(logs[noise] < self.usual[noise, 0] + 1)

    def other_starts(self) -> list[Array]:
        starts = [survey(lambda logs: self.cost(logs, self.sample), self.usual, 80 * len(self.refs))]
        for i, ref in enumerate(self.refs):
            if not (scan := _SCANS.get(ref.parameter.name)):
                continue
            trials = np.tile(self.own if i in self.periods else starts[0], (scan.tried + 2, 1))
            trials[:, i] = np.linspace(self.usual[i, 0], self.usual[i, 1], scan.tried + 2)
            starts += sorted(trials[1:-1], key=lambda logs: self.cost(logs, self.sample))[: scan.kept]
        return starts

    def with_true_periods(self, peak: Array) -> Array:
        """What repeats every week also repeats every three weeks, so each multiple of a period is a peak too."""
        for i in self.periods:
            for _ in range(3):
                trials = [self.divided(peak, i, parts) for parts in _FRACTIONS]
                trials = [each for each in trials if each[i] >= self.shortest]
                likeliest = sorted(trials, key=lambda logs: self.cost(logs, self.sample))[:2]
                higher = min([peak, *(self.climbed(each, self.sample) for each in likeliest)], key=self.cost)
                if higher is peak:
                    break
                peak = higher
        return peak

    def divided(self, logs: Array, period: int, parts: int) -> Array:
        """With a fraction of the period. The sharpness falls with its square, so that the detail stays as fine."""
        found = logs.copy()
        found[period] -= math.log(parts)
        for i, ref in enumerate(self.refs):
            if ref.parameter.name == "sharpness" and ref.path == self.refs[period].path:
                found[i] = max(found[i] - 2 * math.log(parts), min(found[i], math.log(0.25)))
        return found

    def summit(self, logs: Array) -> Array:
        """On all the points. A climb can stop early on a ridge, so it starts again for as long as that gains."""
        cost = self.cost(logs)
        for _ in range(_MOST_CLIMBS):
            logs, before = self.climbed(logs), cost
            if (cost := self.cost(logs)) > before - _NO_GAIN:
                break
        return logs

    def climbed(self, logs: Array, rows: Array | None = None) -> Array:
        steps = np.ones(len(logs))  # a period's peak is the narrower, the more often it fits into the data
        steps[self.periods] = np.minimum(1.0, 0.05 * np.exp(logs[self.periods]) / self.extent)
        limits = (self.limits - logs[:, None]) / steps[:, None]
        moves = descend(lambda moves: self.cost(logs + steps * moves, rows), np.zeros(len(logs)), limits, _MOST_STEPS)
        return np.asarray(logs + steps * moves)

    def rounded(self, logs: Array) -> Scene:
        """To the fewest digits, from four, that stay on the peak."""
        peak = self.cost(logs)
        for digits in range(4, 12):
            short = [float(f"{value:.{digits}g}") for value in np.exp(logs)]
            if self.cost(np.log(short)) < peak + _NO_GAIN:
                return self.with_values(short)
        return self.with_values(np.exp(logs).tolist())

    def cost(self, logs: Array, rows: Array | None = None) -> float:
        checkpoint()
        try:
            value = -evidence_of(self.with_values(np.exp(logs).tolist()), self.rows if rows is None else rows)
        except (InputError, OverflowError):
            return _NO_EVIDENCE
        return value if value < _NO_EVIDENCE else _NO_EVIDENCE

    def with_values(self, values: list[float]) -> Scene:
        scene = self.scene
        for ref, value in zip(self.refs, values, strict=True):
            scene = ref.set(scene, value)
        return scene


def _distinct_rows(scene: Scene) -> Array:
    """Among the training points, the first of each set that are equal, targets and all."""
    data = scene.data.take(scene.data.train)
    items = data.items.tolist() if data.items.ndim == 1 else map(tuple, data.items.tolist())
    firsts: dict[object, int] = {}
    for row, point in enumerate(zip(items, data.targets.tolist(), strict=True)):
        firsts.setdefault(point, row)
    return np.array(list(firsts.values()))


def _extent(scene: Scene) -> float:
    points = scene.inputs[scene.data.train]
    return (float(np.ptp(points, axis=0).max()) if scene.data.dimension else 0.0) or 1.0


def _shortest_period(scene: Scene) -> float:
    """Twice the usual gap between neighbouring values. On evenly spaced points, a shorter one only mimics a longer."""
    columns = scene.inputs[scene.data.train].T if scene.data.dimension else ()
    gaps = [float(np.median(np.diff(values))) for values in map(np.unique, columns) if len(values) > 1]
    return 2 * max(gaps, default=1.0)


def _require_process(scene: Scene) -> None:
    if not scene.model.bayesian:
        raise InputError(f"{scene.model.title} has no evidence: choose the Gaussian process.")
    if not len(scene.data.train):
        raise InputError("There are no points yet: add some.")
    if reason := unsuited_labels(scene):
        raise InputError(reason)


def _with_prior_to_size(scene: Scene) -> Scene:
    """A prior whose size is far from the targets' gets a weight that makes up for it."""
    train = scene.data.train
    if len(train) < 3:
        return scene
    spread, items = scene.target_variance, scene.inputs[train[:200]]
    ratio = spread / (float(scene.full_kernel.adapted(items).diagonal(items).mean()) or 1.0)
    if 1 / 4 < ratio < 4 or not 0 < ratio < np.inf:
        return scene
    kernel = scene.kernel
    kernel = Scaled(kernel.kernel, kernel.weight * ratio) if isinstance(kernel, Scaled) else Scaled(kernel, ratio)
    return parameter_refs(scene)["noise_variance"].set(replace(scene, kernel=kernel), spread / 10)


def _bounds(scene: Scene, ref: ParameterRef) -> tuple[float, float]:
    """The logarithms of the slider's ends, which move with the data's units."""
    assert ref.parameter.slider
    name, value, low, high = ref.parameter.name, ref.get(scene), ref.parameter.slider.low, ref.parameter.slider.high
    if name == "gamma":
        gamma = gamma_for(scene, ref)
        low, high = 1e-3 * gamma, 1e4 * gamma
    elif name == "period":
        width = suited_gamma(scene) ** -0.5
        low, high = max(width / 30, min(_shortest_period(scene), width)), 10 * width
    elif name == "weight":
        low, high = low * value, high * value
    elif ref.owner == "model":
        low, high = 1e-6 * (scene.target_variance or 1.0), 10 * (scene.target_variance or 1.0)
    return math.log(low), math.log(high)
