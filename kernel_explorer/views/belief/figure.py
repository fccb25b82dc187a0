"""A Gaussian process's band and sampled functions over one feature, and its uncertainty over two."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import Lines, level_lines
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.plot import ticks
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import log_evidence, shows_prior
from kernel_explorer.errors import MAX_MAGNITUDE, MAX_SEED, InputError
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.tiles import grid_points
from kernel_explorer.scene.settings import Settings
from kernel_explorer.solvers.posterior import Posterior
from kernel_explorer.views.common.thumbnail import curve_places

_NODES = 150  # at least, across the picture, at which functions are sampled
_DRAG_WORK, _FULL_WORK = 6e7, 2e10  # multiply-adds for the standard deviation during a drag, and afterwards


@dataclass(frozen=True)
class BeliefSettings(Settings):
    key = "belief"

    uncertainty: bool = True  # the band, or the fading of the plane
    samples: int = 4  # how many functions are drawn
    seed: int = 0
    formula: bool = False  # write the kernel on a posterior too, as it is on the prior
    gates: tuple[float, ...] = ()  # places along x, at each of which the band should fit through a gate
    gate_std: float = 0.5  # it fits where the standard deviation of f is under this

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (0 <= self.samples <= 20 and 0 <= self.seed <= MAX_SEED):
            raise InputError(f"There can be 0 to 20 sampled functions, and their seed is from 0 to {MAX_SEED}.")
        if len(self.gates) > 20 or not all(abs(x) <= MAX_MAGNITUDE for x in self.gates):
            raise InputError(f"There can be at most 20 gates, at places no larger than {MAX_MAGNITUDE:g}.")
        if not 0 < self.gate_std <= MAX_MAGNITUDE:
            raise InputError(f"gate_std must be above 0, and no larger than {MAX_MAGNITUDE:g}.")


@dataclass(frozen=True, eq=False)
class CurveBelief:
    """Over one feature: the band around f, and functions drawn at random."""

    prior: bool
    band: Array | None  # rows of x, the mean of f, and its standard deviation
    samples: Lines
    gates: Array  # rows like the band's


@dataclass(frozen=True, eq=False)
class PlaneBelief:
    """Over two features: the standard deviation of f, and its level lines."""

    box: Box
    std: Array  # at the nodes of a grid, bottom row first
    levels: dict[float, Lines]


class _Prior(NamedTuple):
    kernel: Kernel

    def variance(self, items: Array) -> Array:
        return self.kernel.diagonal(items)

    def covariance(self, items: Array) -> Array:
        return self.kernel(items, items)


def belief(request: Request, box: Box) -> CurveBelief | PlaneBelief | None:
    fitted, settings = request.fitted, request.view.get(BeliefSettings)
    scene, count = fitted.scene, len(fitted.fit.items)
    if not scene.model.bayesian:
        return None
    process: Posterior | _Prior
    if log_evidence(fitted.fit) is not None:
        process = fitted.fit.posterior
    elif shows_prior(scene):
        process = _Prior(scene.full_kernel)
    else:
        return None
    affordable = (_DRAG_WORK if request.live else _FULL_WORK) / (count + 50) ** 2  # places
    with np.errstate(all="ignore"):
        if scene.data.dimension == 1:
            return _curve_belief(request, box, process, settings, affordable)
        return _plane_belief(request, box, process, affordable) if settings.uncertainty else None


def lattice(box: Box) -> tuple[Array, Array]:
    """Whole numbers and their places along x. A place keeps its number while the picture is panned."""
    step = 2 ** (math.floor(4 * math.log2(box.width / _NODES)) / 4)
    numbers = np.arange(math.floor(box.left / step), math.ceil(box.right / step) + 1)
    return numbers, numbers * step


def deviations(covariance: Array, numbers: Array, count: int, seed: int) -> Array:
    """Random functions with this covariance and mean 0, a column each, at the places that `lattice` has numbered.

    They use the symmetric square root of the covariance, since it alone changes smoothly during a drag.
    """
    values, vectors = np.linalg.eigh(covariance)
    normal = _normal(seed, count)[:, numbers % 4096].T
    return vectors @ (np.sqrt(np.maximum(values, 0))[:, None] * (vectors.T @ normal))


@lru_cache(2)
def _normal(seed: int, count: int) -> Array:
    return np.random.default_rng(seed).standard_normal((count, 4096))


def _curve_belief(
    request: Request, box: Box, process: Posterior | _Prior, settings: BeliefSettings, affordable: float
) -> CurveBelief | None:
    fitted, scaler, prior = request.fitted, request.fitted.scene.scaler, isinstance(process, _Prior)

    def mean(xs: Array) -> Array:
        return np.zeros(len(xs)) if prior else fitted.outputs(xs[:, None])[:, 0]

    numbers, xs = lattice(box)
    covariance = process.covariance(scaler(xs[:, None]))
    if not np.abs(covariance).max() < 1e300:
        return None
    middle, variance = mean(xs), np.diagonal(covariance)
    samples = []
    if settings.samples:
        drawn = deviations(covariance, numbers, settings.samples, settings.seed)
        samples = [np.column_stack([xs, middle + each]) for each in drawn.T]
    gates = np.zeros((0, 3))
    if not settings.uncertainty:
        return CurveBelief(prior, None, samples, gates)
    if settings.gates:
        places = np.array(settings.gates, float)
        gates = _band(places, mean(places), process.variance(scaler(places[:, None])))
    finer = curve_places(fitted.scene, box, request.width / 2 if request.live else request.width)
    if len(finer) <= affordable:
        xs, middle, variance = finer, mean(finer), process.variance(scaler(finer[:, None]))
    return CurveBelief(prior, _band(xs, middle, variance), samples, gates)


def _band(xs: Array, mean: Array, variance: Array) -> Array:
    return np.column_stack([xs, mean, np.sqrt(np.maximum(variance, 0))])


def _plane_belief(request: Request, box: Box, process: Posterior | _Prior, affordable: float) -> PlaneBelief | None:
    fewest, most = (300, 4_000) if request.live else (1_200, 60_000)
    nodes = np.clip(affordable, fewest, most)
    shape = math.sqrt(request.width / max(request.height, 1))
    xs, ys = box.grid(max(2, round(nodes**0.5 * shape)), max(2, round(nodes**0.5 / shape)))
    std = np.sqrt(process.variance(request.fitted.scene.scaler(grid_points(xs, ys)))).reshape(len(ys), len(xs))
    if not np.isfinite(std).all():
        return None
    low, high = float(std.min()), float(std.max())
    levels = [value for value, _ in ticks(0, high, 320) if 1.02 * low < value < 0.98 * high]
    return PlaneBelief(box, std, dict(zip(levels, level_lines(xs, ys, std, levels), strict=True)))
