"""The parameters under which a Gaussian process finds its training targets most probable.

The evidence has many peaks. So a search of the sliders' whole ranges, on a sample of the points, comes before the
climb on all of them. The result is never worse than the start, but no search can promise the highest peak.
"""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from kernel_explorer import parallel
from kernel_explorer.analysis.sampling import steady_sample
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.engine.scene_fit import unsuited_labels
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Scaled
from kernel_explorer.models.fitting.result import posterior_of
from kernel_explorer.parameters import LogRange
from kernel_explorer.scene.choices import suited_gamma
from kernel_explorer.scene.parameter_refs import ParameterRef, parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.solvers import Gram
from kernel_explorer.solvers.definiteness import is_semidefinite

_SAMPLE = 250
_NONE = 1e100  # the cost of a setting that has no evidence
_PERIODS = 400  # that are tried one by one, since the peaks along a period are narrow


def evidence_of(scene: Scene, rows: Array | None = None) -> float:
    """Without the fit, which it does not need. `rows` picks among the training points."""
    _require_process(scene)
    rows = np.arange(len(scene.data.train)) if rows is None else rows
    train, weights = scene.data.train[rows], scene.loss_weights
    if weights is not None and not weights[rows].any():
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
    from scipy.optimize import direct, minimize  # slow to import

    _require_process(scene)
    best = _sized(scene)
    refs = [
        ref
        for ref in parameter_refs(best).values()
        if isinstance(ref.parameter.slider, LogRange) and not ref.parameter.whole
    ]
    start, bounds = np.log([ref.get(best) for ref in refs]), [_bounds(best, ref) for ref in refs]

    def moved(logs: Array, digits: int = 17) -> Scene:
        new = best
        for ref, value in zip(refs, np.exp(logs).tolist(), strict=True):
            new = ref.set(new, float(f"{value:.{digits}g}"))
        return new

    def cost(logs: Array, rows: Array | None = None) -> float:
        checkpoint()
        try:
            value = -evidence_of(moved(logs), rows)
        except (InputError, OverflowError):
            return _NONE
        return value if value < _NONE else _NONE

    def climbed(logs: Array, rows: Array | None = None) -> Array:
        options = {"eps": 1e-5, "ftol": 1e-10, "maxfun": 60 * (len(refs) + 1)}
        return np.asarray(minimize(cost, logs, (rows,), "L-BFGS-B", bounds=bounds, options=options).x)

    sample = steady_sample(scene.data.ids[scene.data.train], _SAMPLE)
    with parallel.blas_threads_taken():
        starts = [start, direct(cost, bounds, args=(sample,), maxfun=80 * len(refs), locally_biased=False).x]
        for i in (i for i, ref in enumerate(refs) if ref.parameter.name == "period"):
            trials = np.tile(start, (_PERIODS, 1))
            trials[:, i] = np.linspace(*bounds[i], _PERIODS)
            starts += sorted(trials, key=lambda logs: cost(logs, sample))[:3]
        peak = min((climbed(each, sample) for each in starts), key=cost)
        peak = peak if len(sample) == len(scene.data.train) else climbed(min(peak, start, key=cost))
    found = moved(peak, 4)
    gained = evidence_of(found)
    with suppress(InputError):
        return found if gained > evidence_of(scene) else scene
    return found


def _require_process(scene: Scene) -> None:
    if not scene.model.bayesian:
        raise InputError(f"{scene.model.title} has no evidence: choose the Gaussian process.")
    if reason := unsuited_labels(scene) if len(scene.data.train) else "There are no points yet: add some.":
        raise InputError(reason)


def _sized(scene: Scene) -> Scene:
    """A prior whose size is far from the targets' gets a weight."""
    train = scene.data.train
    if len(train) < 3 or isinstance(scene.kernel, Scaled):
        return scene
    spread, items = scene.target_variance, scene.inputs[train[:200]]
    ratio = spread / (float(scene.full_kernel.adapted(items).diagonal(items).mean()) or 1.0)
    if 1 / 4 < ratio < 4 or not 0 < ratio < np.inf:
        return scene
    return parameter_refs(scene)["noise_variance"].set(replace(scene, kernel=Scaled(scene.kernel, ratio)), spread / 10)


def _bounds(scene: Scene, ref: ParameterRef) -> tuple[float, float]:
    """The logarithms of the slider's ends, which move with the data's units, and take in the present value."""
    assert ref.parameter.slider
    name, value, low, high = ref.parameter.name, ref.get(scene), ref.parameter.slider.low, ref.parameter.slider.high
    if name == "gamma":
        gamma = suited_gamma(replace(scene, feature_map=None) if ref.owner == "feature_map" else scene)
        low, high = 1e-3 * gamma, 1e4 * gamma
    elif name == "period":
        width = suited_gamma(scene) ** -0.5
        low, high = width / 30, 10 * width
    elif name == "weight":
        low, high = low * value, high * value
    elif ref.owner == "model":
        low, high = 1e-6 * (scene.target_variance or 1.0), 10 * (scene.target_variance or 1.0)
    return math.log(min(low, value)), math.log(max(high, value))
