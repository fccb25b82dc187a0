"""Small data sets with gaps, names and pictures."""

import numpy as np

import kernel_explorer as ke
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.scene.scene import Scene


def gappy(n=90, width=3, classes=2, **more):
    """The scene, and its points with NaN in the gaps."""
    random = np.random.default_rng(0)
    y = np.arange(n) % classes
    X = random.normal(size=(n, width)) + y[:, None] + np.linspace(0, 2, n)[:, None]
    gaps = random.random(X.shape) < 0.2
    data = Dataset(X, y, tuple("abc"[:classes]), gaps=gaps, **more)
    return Scene(data, ke.RBF(gamma=0.5), scaled=True), np.where(gaps, np.nan, X)


def pictures(n, side, classes, levels=256):
    random, y = np.random.default_rng(0), np.arange(n) % classes
    X = 0.5 * random.random((classes, side**2))[y] + 0.5 * random.random((n, side**2))
    X = np.round(X * (levels - 1)) / (levels - 1) if levels else X
    data = Dataset(X, y, tuple(f"s{i + 1:02}" for i in range(classes)), pixel_shape=PixelShape(side, side))
    return Scene(data, ke.RBF(gamma=1 / side**2), ke.SVC(C=10), scaled=True)
