"""More points like a gallery set's, from which fresh samples can be drawn.

They come from the same seed, since a seed also places such things as the centres of the blobs.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from kernel_explorer.analysis.cross_validation import Pool
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset, same_points
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.errors import InputError
from kernel_explorer.scene.choices import generate, keep_features
from kernel_explorer.scene.scene import Scene, Source
from kernel_explorer.views.tuning.folds import training_pool

_MOST = 20_000  # points
_MOST_HELD = 2_000


@dataclass(frozen=True, eq=False)
class Fresh:
    """Many points from the scene's generator, in two parts."""

    pool: Pool
    rows: Array  # to draw from
    held: Array  # to test on
    truth: Array | None  # for regression, the targets without their noise


def fresh_source(scene: Scene) -> Source | None:
    """The scene's source, if the training points are a generator's, untouched, and it can make many more."""
    return _untouched(scene.source, scene.data)


@lru_cache(1)  # it is asked for several times in each frame of a drag
def _untouched(source: Source | None, data: Dataset) -> Source | None:
    if source is None or source.seed is None or data.weights is not None:
        return None
    try:
        made = _generated(source, data.features)
    except InputError:  # the source may have come from a file
        return None
    own = data.take(np.arange(min(len(made), len(data))))
    whole = same_points(own, made) and bool(data.test[len(made) :].all())
    return source if whole and 3 * (source.n or 0) <= min(GALLERY[source.name].max_n, _MOST) else None


def plentiful(source: Source) -> Source:
    """The same source, with as many points as fresh samples are drawn from."""
    return replace(source, n=min(GALLERY[source.name].max_n, _MOST))


def fresh_points(scene: Scene, source: Source) -> Fresh:
    plenty = plentiful(source)
    data, truth = _generated(plenty, scene.data.features), None
    if not data.classes and source.noise is not None:
        clean = _generated(replace(plenty, noise=0.0), data.features)
        truth = clean.targets if np.array_equal(clean.items, data.items) else None
    targets = replace(scene, data=replace(data, classes=scene.data.classes)).targets
    pool = replace(training_pool(scene), items=data.items, targets=targets)
    everything = np.arange(len(data))
    held = pool.some(everything, held_size(pool), np.random.default_rng(0))
    return Fresh(pool, np.setdiff1d(everything, held), held, truth)


def held_size(pool: Pool) -> int:
    return min(_MOST_HELD, len(pool.items) // 3)


@lru_cache(4)
def _generated(source: Source, features: tuple[str, ...]) -> Dataset:
    data = generate(source)
    return keep_features(data, list(features)) if data.dimension and data.features != features else data
