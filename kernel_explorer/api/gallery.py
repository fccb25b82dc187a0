"""`ke.gallery`: the window's data sets, as arrays."""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.errors import InputError


def gallery(
    name: str, n: int | None = None, noise: float | None = None, seed: int | None = None
) -> tuple[Array, Array]:
    """X and y of one of the window's data sets. Classes are text. What is left out has the window's default.

    name: as the command line takes it, such as "moons", "wave" or "penguins".
    n, noise, seed: how many points to make, how far they stray, and from which seed. A measured set has none of these.

    >>> X, y = ke.gallery("moons", n=50)
    >>> X.shape, ke.fit(X, y).status
    ((50, 2), 'optimal')
    """
    data = gallery_data(name, n, noise, seed)
    return np.array(data.items[:, 1:] if data.kind == "matrix" else data.items), np.array(data.labels)


def gallery_data(name: str, n: int | None, noise: float | None, seed: int | None) -> Dataset:
    if not isinstance(name, str) or name not in GALLERY:
        raise InputError(f"There is no data set {name!r:.40}. There are {', '.join(GALLERY)}.")
    return GALLERY[name].make(n, noise, seed)
