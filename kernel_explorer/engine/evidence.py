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
from kernel_explorer.scene.parameter_refs import ParameterRef, gamma_for, parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.solvers import Gram
from kernel_explorer.solvers.definiteness import is_semidefinite

_SAMPLE = 250
_NONE = 1e100  # the cost of a setting that has no evidence
_SCANS = {"period": (400, 3), "gamma": (6, 4)}  # values that are tried along these, and how many of them start a climb


def evidence_of(scene: Scene, rows: Array | None = None) -> float:
    """Without the fit, which it does not need. `rows` picks among the training points."""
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
    from scipy.optimize import direct, minimize  # slow to import

    _require_process(scene)
    best = _sized(scene)
    refs = [
        ref
        for ref in parameter_refs(best).values()
        if isinstance(ref.parameter.slider, LogRange) and not ref.parameter.whole
    ]
    bounds = [_bounds(best, ref) for ref in refs]
    start = np.log([ref.get(best) for ref in refs]).clip(*np.transpose(bounds))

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
        for i, ref in enumerate(refs):
            count, kept = _SCANS.get(ref.parameter.name, (0, 0))
            trials = np.tile(start if ref.parameter.name == "period" else starts[1], (count + 2, 1))
            trials[:, i] = np.linspace(*bounds[i], count + 2)
            starts += sorted(trials[1:-1], key=lambda logs: cost(logs, sample))[:kept]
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
        low, high = width / 30, 10 * width
    elif name == "weight":
        low, high = low * value, high * value
    elif ref.owner == "model":
        low, high = 1e-6 * (scene.target_variance or 1.0), 10 * (scene.target_variance or 1.0)
    return math.log(low), math.log(high)
