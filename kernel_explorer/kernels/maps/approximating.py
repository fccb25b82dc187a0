"""Feature maps whose dot products close in on the RBF kernel as their count grows.

With one seed, a larger count keeps what a smaller one drew, so moving the slider only adds to the picture.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.errors import MAX_SEED, InputError
from kernel_explorer.formatting import number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.fast.cosines import cosines
from kernel_explorer.kernels.maps import FeatureMap
from kernel_explorer.kernels.radial import RBF
from kernel_explorer.parameters import LogRange, Range, parameter

_MOST_VALUES = 15_000_000  # of all the points' features together
_NEGLIGIBLE = 1e-12  # of the largest eigenvalue among the landmarks


def _count(most: int, things: str) -> int:
    text = f"How many {things} there are. More come closer to the RBF kernel."
    return parameter(100, symbol="D", word="count", slider=LogRange(1, 1000), least=1, most=most, help=text)


@dataclass(frozen=True)
class Approximation(FeatureMap):
    bounded = True

    gamma: float = parameter(
        1.0, symbol="γ", word="narrowness", slider=LogRange(1e-3, 1e3), help="The γ of the RBF kernel to approximate."
    )
    count: int = _count(1_000, "features")
    seed: int = parameter(
        0, slider=Range(0, 20), least=0, most=MAX_SEED, help="Another seed makes another random draw."
    )

    def kernel(self) -> Kernel:
        return RBF(self.gamma)

    def adapted(self, points: Array) -> Self:
        if len(points) * self.count > _MOST_VALUES:
            most = _MOST_VALUES // len(points)
            raise InputError(
                f"With {len(points):,} points this map can have at most {most:,} features: lower its count."
            )
        return self


@dataclass(frozen=True)
class Fourier(Approximation):
    """Random Fourier features: φⱼ(x) = √(2/D) cos(ωⱼ·x + θⱼ), with ωⱼ normal of variance 2γ, and θⱼ uniform.

    `gamma` is γ > 0, `count` is D, and `seed` fixes the draw.

    >>> Fourier(gamma=1, count=5000, seed=0)(np.zeros((1, 2))).shape
    (1, 5000)
    """

    title = "Random Fourier features"
    most_features = 10_000

    count: int = _count(most_features, "waves")

    def formula(self) -> str:
        return f"√(2/{self.count}) cos(ω<sub>j</sub>·<i>x</i> + θ<sub>j</sub>), for γ = {number(self.gamma)}"

    def _length(self, dimension: int) -> int:
        if self.count * dimension > _MOST_VALUES / 3:
            raise InputError(
                f"With {dimension:,} coordinates there can be at most {_MOST_VALUES // 3 // dimension:,} waves."
            )
        return self.count

    def _waves(self, dimension: int) -> tuple[Array, Array]:
        directions, phases = _drawn(self.seed, self.count, dimension)
        return math.sqrt(2 * self.gamma) * directions.T, phases

    def _features(self, X: Array) -> Array:
        frequencies, phases = self._waves(X.shape[1])
        angles = X @ frequencies
        angles += phases
        return cosines(angles, math.sqrt(2 / self.count))

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(f"wave {j + 1}" for j in range(self.count))

    def _grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        """cos(u + v) = cos u cos(−v) + sin u sin(−v), and a complex number holds a cosine beside its sine."""
        (across, up), phases = self._waves(2)
        rows = _turns(ys, -up) * (np.exp(-1j * phases) * weights * math.sqrt(2 / self.count))
        return rows.view(float) @ _turns(xs, across).view(float).T


def _turns(places: Array, rates: Array) -> Array:
    """exp(i · place · rate), a row for each place. At even steps, most follow from a few by one multiplication."""
    offsets = places[:16] - places[:1]
    even = np.add.outer(places[::16], offsets).ravel()[: len(places)]
    if not len(places) or np.abs(even - places).max() > 8 * EPS * np.abs(places).max():
        return np.exp(1j * np.outer(places, rates))
    coarse, fine = (np.exp(1j * np.outer(each, rates)) for each in (places[::16], offsets))
    return (coarse[:, None] * fine).reshape(-1, len(rates))[: len(places)]


@lru_cache(2)
def _drawn(seed: int, count: int, dimension: int) -> tuple[Array, Array]:
    first, second = np.random.default_rng(seed).spawn(2)
    return first.standard_normal((count, dimension)), second.uniform(0, 2 * np.pi, count)


@dataclass(frozen=True)
class Nystroem(Approximation):
    """Nyström's map: φ(x) = K^(−½) k(landmarks, x), where K is the RBF kernel among the landmarks.

    `gamma` is γ > 0. The landmarks are `count` of the training points, or all of them, picked by `seed`. `landmarks`
    holds them once the map has met the points; until then, it picks them from whatever it is given.

    >>> features = Nystroem(gamma=0.5, count=2, seed=0)(np.array([[0.0], [1.0]]))
    >>> (features @ features.T).round(2)
    array([[1.  , 0.61],
           [0.61, 1.  ]])
    """

    title = "Nyström landmarks"

    count: int = _count(1_000, "landmarks")
    landmarks: Array | None = field(default=None, compare=False, repr=False)

    def chosen(self, points: int) -> Array:
        """The rows of the landmarks, among so many points."""
        places = np.random.default_rng(self.seed).random(points)  # a point keeps its place when others are added
        return np.sort(np.argsort(places)[: self.count])

    def adapted(self, points: Array) -> Self:
        chosen = points[self.chosen(len(points))]
        known = self.landmarks is not None and np.array_equal(chosen, self.landmarks)
        return (
            super().adapted(points) if known or not len(points) else replace(super().adapted(points), landmarks=chosen)
        )

    def ready_for(self, points: Array) -> Self:
        return self.adapted(points) if self.landmarks is None else self

    def formula(self) -> str:
        return f"<i>K</i><sup>−½</sup> exp(−{number(self.gamma)} ‖landmarks − <i>x</i>‖<sup>2</sup>)"

    @cached_property
    def _whitening(self) -> Array:
        """K^(−½), without the directions that are only rounding error."""
        assert self.landmarks is not None
        values, vectors = np.linalg.eigh(self.kernel()(self.landmarks, self.landmarks))
        kept = values > _NEGLIGIBLE * values[-1]
        return (vectors[:, kept] / np.sqrt(values[kept])) @ vectors[:, kept].T

    def _length(self, dimension: int) -> int:
        return self.count if self.landmarks is None else len(self.landmarks)

    def _features(self, X: Array) -> Array:
        ready = self.ready_for(X)
        if ready.landmarks is None:
            return np.zeros((0, self.count))
        return self.kernel()(X, ready.landmarks) @ ready._whitening

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(f"landmark {j + 1}" for j in range(self._length(len(names))))

    def _grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        if self.landmarks is None:
            return np.zeros((len(ys), len(xs)))
        return self.kernel().sums_on_grid(xs, ys, self.landmarks, (self._whitening @ weights)[:, None], False)[0]
