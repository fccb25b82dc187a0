"""Points made from a recipe and a seed.

Blobs, moons and circles draw their random numbers in the same order as scikit-learn's `make_*` functions, so that a
notebook and the window show the same points.
"""

from dataclasses import replace

import numpy as np
from numpy.random import RandomState

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.pixels import PixelShape

_CURVE = (  # constant first
    2.5220937891424464,
    -1.3205441719052109,
    0.15580077014371324,
    1.7371642653756312,
    -0.97085004028066801,
    0.20053450527785788,
    -0.018017813196659842,
    0.00059348129387248665,
)
_SIXTEEN = (
    ((0.4, -0.7), (-1.5, -1), (-1.4, -0.9), (-1.3, -1.2), (-1.1, -0.2), (-1.2, -0.4), (-0.5, 1.2), (-1.5, 2.1)),
    ((1, 1), (1.3, 0.8), (1.2, 0.5), (0.2, -2), (0.5, -2.4), (0.2, -2.3), (0, -2.7), (1.3, 2.1)),
)


def blobs(n: int, noise: float, seed: int, centres: int = 2) -> Dataset:
    """A round cloud per class, with standard deviation `noise`, about centres drawn from (−10, 10)²."""
    random = RandomState(seed)
    middles = random.uniform(-10, 10, (centres, 2))
    labels = np.sort(np.arange(n) % centres)
    points = random.normal(middles[labels], noise)
    order = random.permutation(n)
    return _classified(points[order], labels[order], centres)


def moons(n: int, noise: float, seed: int) -> Dataset:
    """Two interlocking half circles."""
    upper, lower = (_arc(np.linspace(0, np.pi, count)) for count in _halves(n))
    return _shaken(upper, 1 - lower - (0, 0.5), noise, seed)


def rare(n: int, noise: float, seed: int) -> Dataset:
    """Moons, of whose second class only the first tenth is kept."""
    data = moons(n, noise, seed)
    second = np.flatnonzero(data.targets == 1)
    kept = np.delete(np.arange(n), second[max(1, n // 20) :])
    return replace(data.take(kept), ids=np.arange(len(kept)))


def circles(n: int, noise: float, seed: int, factor: float = 0.5) -> Dataset:
    """A circle of radius `factor` inside one of radius 1."""
    outer, inner = (_arc(np.linspace(0, 2 * np.pi, count, endpoint=False)) for count in _halves(n))
    return _shaken(outer, inner * factor, noise, seed)


def spirals(n: int, noise: float, seed: int) -> Dataset:
    """Two arms that wind round each other one and a half times."""
    radii = (np.sqrt(np.linspace(0.01, 1, count)) for count in _halves(n))  # evenly spaced along the arm
    first, second = (2 * radius[:, None] * _arc(3.3 * np.pi * radius) for radius in radii)
    return _shaken(first, -second, noise, seed)


def xor(n: int, noise: float, seed: int) -> Dataset:
    """Clouds at (±1, ±1); opposite corners share a class."""
    corners = np.array([(1.0, 1.0), (-1.0, -1.0)])
    first, second = (corners[np.arange(count) % 2] for count in _halves(n))
    return _shaken(first, second * (1, -1), noise, seed)


def checkerboard(n: int, noise: float, seed: int) -> Dataset:
    """A board of 4 × 4 unit squares, filled evenly."""
    random = RandomState(seed)
    row, column = np.divmod(np.arange(n) % 16, 4)
    points = np.column_stack([column, row]) - 2 + random.uniform(0.05, 0.95, (n, 2))
    order = random.permutation(n)
    return _classified(points[order] + random.normal(0, noise, (n, 2)), (row + column)[order] % 2)


def strokes(n: int, noise: float, seed: int) -> Dataset:
    """Noisy 28×28 pictures of one stroke, across or upright, anywhere, and as often dark as light.

    Each class averages to a blank picture, so no linear model can tell them apart.
    """
    random, side = RandomState(seed), 28
    labels, places, signs = np.arange(n) % 2, random.randint(2, side - 2, n), random.choice([-1.0, 1.0], n)
    rows = (np.abs(np.arange(side) - places[:, None]) <= 2) * signs[:, None]
    pictures = np.where(labels[:, None, None] == 0, rows[:, :, None], rows[:, None, :])
    items = random.normal(pictures.reshape(n, -1), noise)
    return Dataset(items, labels, ("across", "upright"), pixel_shape=PixelShape(side, side))


def near_linear(n: int, noise: float, seed: int) -> Dataset:
    """Two long clouds side by side, which a straight line almost separates."""
    across = np.array([0.65, -0.35])
    first, second = (np.outer(np.linspace(-1.5, 1.5, count), (0.5, 0.9)) for count in _halves(n))
    return _shaken(first - across, second + across, noise, seed)


def four_blobs(n: int = 100, noise: float = 1.0, seed: int = 8) -> Dataset:
    """Four clouds whose classes alternate."""
    four = blobs(n, noise, seed, centres=4)
    return _classified(four.items, four.targets % 2)


def rings(n: int = 100, noise: float = 0.1, seed: int = 0) -> Dataset:
    """A tight cluster inside a ring."""
    return circles(n, noise, seed, factor=0.1)


def sixteen() -> Dataset:
    """Few enough points to follow each one."""
    return _classified(np.concatenate(_SIXTEEN), np.repeat([0, 1], 8))


def wave(n: int = 100, noise: float = 1.0, seed: int = 42) -> Dataset:
    """y = (sin 4x + x + noise) / 2."""
    random = RandomState(seed)
    x = random.uniform(-3, 3, n)
    return _measured(x, (np.sin(4 * x) + x + random.normal(0, noise, n)) / 2)


def curve(n: int = 1000, noise: float = 0.0, seed: int = 0) -> Dataset:
    """A polynomial of degree 7 at evenly spaced x."""
    x = np.linspace(-1, 10, n)
    return _measured(x, np.polyval(_CURVE[::-1], x) + RandomState(seed).normal(0, noise, n))


def step(n: int, noise: float, seed: int) -> Dataset:
    """y jumps from −1 to 1 at x = 0."""
    random = RandomState(seed)
    x = random.uniform(-3, 3, n)
    return _measured(x, np.where(x < 0, -1.0, 1.0) + random.normal(0, noise, n))


def sinc(n: int, noise: float, seed: int) -> Dataset:
    """y = sin(πx) / (πx)."""
    random = RandomState(seed)
    x = random.uniform(-4, 4, n)
    return _measured(x, np.sinc(x) + random.normal(0, noise, n))


def _halves(n: int) -> tuple[int, int]:
    return n // 2, n - n // 2


def _arc(angles: Array) -> Array:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _shaken(first: Array, second: Array, noise: float, seed: int) -> Dataset:
    """The points of two classes, shuffled and then moved by Gaussian noise."""
    random = RandomState(seed)
    order = random.permutation(len(first) + len(second))
    points = np.vstack([first, second])[order]
    return _classified(points + random.normal(0, noise, points.shape), order >= len(first))


def _classified(points: Array, labels: Array, classes: int = 2) -> Dataset:
    return Dataset(points, labels, classes=tuple(map(str, range(classes))))


def _measured(x: Array, y: Array) -> Dataset:
    return Dataset(x[:, None], y, target="y")
