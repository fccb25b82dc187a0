"""Which way round an axis runs. A principal component has no sign of its own, so a rule must give it one."""

from typing import Any

import numpy as np

from kernel_explorer.analysis.spectrum import orientation
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset

_ALIKE = 0.5  # the correlation from which an axis counts as an earlier one, changed a little
_REMEMBERED = 64  # axes


def steady_sign(
    values: Array, data: Dataset, rows: Array, memo: dict[str, Any], axis: str, guide: Array | None = None
) -> float:
    """±1 for the `values` of these rows along an axis.

    An axis that is like the last of its name on these data keeps its direction. Any other runs with the `guide`, or
    with `usual_guide`, so that it depends on the scene alone and not on what was shown before.
    """
    known: dict[object, tuple[Array, Array]] = dict(memo.get("axes", {}))  # an export shares the view's own
    key, ids = (axis, data.name, data.features), data.ids[rows]
    agreement = 0.0
    if earlier := known.pop(key, None):
        _, here, there = np.intersect1d(ids, earlier[1], assume_unique=True, return_indices=True)
        agreement = correlation(values[here], earlier[0][there])
    if abs(agreement) < _ALIKE:
        agreement = correlation(values, usual_guide(data, rows) if guide is None else guide)
    sign = float(np.sign(agreement)) if abs(agreement) > 1e-9 else orientation(values, ids, None)
    memo["axes"] = dict([*known.items(), (key, (sign * values, ids))][-_REMEMBERED:])
    return sign


def usual_guide(data: Dataset, rows: Array) -> Array:
    """Mostly the first two features. Their squares and product decide where the data are symmetric."""
    if not data.dimension:
        return standardised(data.targets[rows].astype(float))
    x, y = (standardised(data.items[rows, axis]) for axis in (0, min(1, data.dimension - 1)))
    return x + 0.6 * y + 0.5 * x * y + 0.4 * x * x + 0.15 * y * y


def standardised(values: Array) -> Array:
    """With mean 0, and a spread of 1 unless they have none."""
    if not len(values):
        return values
    centred = np.nan_to_num(values - values.mean())
    centred = centred / (np.abs(centred).max() or 1)
    return np.asarray(centred / (centred.std() or 1))


def correlation(a: Array, b: Array) -> float:
    return float(standardised(a) @ standardised(b)) / max(len(a), 1)
