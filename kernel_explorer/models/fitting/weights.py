"""Weights of points and of classes. Each multiplies a point's loss, so a weight of 2 is that point given twice."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, Literal

import numpy as np

from kernel_explorer.arrays import Array, check_weights
from kernel_explorer.errors import InputError

ClassWeight = Literal["balanced"] | tuple[tuple[Any, float], ...]  # or (class, weight) pairs; other classes get 1


def checked_weights(values: Any, count: int) -> Array:
    """A weight for each of so many points, or an InputError. One number serves for all."""
    try:
        weights = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError("sample_weight must hold numbers.") from None
    weights = np.full(count, weights) if weights.ndim == 0 else weights
    if weights.shape != (count,):
        raise InputError(f"sample_weight needs a number for each of the {count:,} points, not shape {weights.shape}.")
    check_weights(weights, "sample_weight")
    if count and not weights.any():
        raise InputError("sample_weight is zero for every point: at least one weight must be above zero.")
    return weights


def checked_class_weight(value: Any, classes: Mapping[Any, Any]) -> ClassWeight:
    """From None, "balanced" or a mapping. `classes` takes each label that it may name to the target for that label."""
    if value is None or (isinstance(value, str) and value == "balanced"):
        return "balanced" if value else ()
    if not hasattr(value, "items"):
        raise InputError(f"class_weight must be 'balanced' or a dict from labels to weights, not {value!r:.60}.")
    for label, weight in value.items():
        if label not in classes:
            known = ", ".join(f"{each!r:.40}" for each in classes)
            raise InputError(f"class_weight names {label!r:.40}, which is not among the classes {known}.")
        if not isinstance(weight, Real):
            raise InputError(f"class_weight must give {label!r:.40} a number, not {weight!r:.40}.")
        check_weights(np.array([weight], float), "class_weight")
    return tuple((classes[label], float(weight)) for label, weight in value.items())


def class_totals(targets: Array, classes: Array, sample_weight: Array | None) -> Array:
    """How many points each class stands for."""
    return np.sum((classes[:, None] == targets) * (1.0 if sample_weight is None else sample_weight), axis=1)


def class_factors(targets: Array, classes: Array, sample_weight: Array | None, class_weight: ClassWeight) -> Array:
    """The weight of each class. Balanced ones give the classes equal totals, and leave the sum of them all as it is."""
    if class_weight != "balanced":
        return np.array([dict(class_weight).get(label, 1.0) for label in classes.tolist()], float)
    totals = class_totals(targets, classes, sample_weight)
    return totals.sum() / (max(1, np.count_nonzero(totals)) * np.where(totals > 0, totals, np.inf))


def loss_weights(
    targets: Array, classes: Array | None, sample_weight: Array | None, class_weight: ClassWeight
) -> Array | None:
    """Each point's own weight times that of its class. None where they are all 1."""
    weights = sample_weight
    if class_weight and classes is not None:
        factors = class_factors(targets, classes, sample_weight, class_weight) @ (classes[:, None] == targets)
        weights = factors if weights is None else factors * weights
    return None if weights is None or (weights == 1).all() else weights
