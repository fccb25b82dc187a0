"""`ke.fit`."""

import math
from typing import Any

from kernel_explorer import models
from kernel_explorer.api.arguments import Arguments, checked
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Kernel
from kernel_explorer.models import Fit, Model


def fit(
    X: Any,
    y: Any = None,
    kernel: Kernel | str | None = None,
    model: Model | None = None,
    start: Fit | None = None,
    task: str | None = None,
    *,
    sample_weight: Any = None,
    class_weight: Any = None,
    pixels: str | tuple[int, int] | None = None,
) -> Fit:
    """Fit a kernel machine to X as given, with no scaling.

    X: an array, list or data frame with a row per point; pictures, as (n, height, width); or a list of strings or of
        `ke.Graph`.
    y: labels or numbers. `ke.OneClass` needs none.
    kernel: a kernel or its expression. The default is RBF with γ = 1 / the sum of the columns' variances.
    model: the default is `ke.SVC()`, or `ke.SVR()` for a continuous target.
    start: an earlier fit to warm-start from, which changes the speed but not the answer.
    task: "classification" or "regression", where the model could read the numbers in y either way.
    sample_weight: how many times each point counts. A weight of 2 is that point given twice, and 0 leaves it out.
    class_weight: a dict from labels to weights, which multiply those; or "balanced", for equal totals.
    pixels: "28x28" or (width, height), where the rows of X are flat pictures.

    Bad arguments raise ValueError. Data that admits no model gives a Fit whose status is "no-model". A fit to a data
    frame matches later frames to it by the names of their columns.

    >>> ke.fit([[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "other", "other"]).predict([[0.9, 0.8]]).tolist()
    ['same']
    """
    if start is not None and not isinstance(start, Fit):
        raise InputError(f"start must be the result of an earlier ke.fit, not {type(start).__name__}.")
    return fit_arguments(checked(X, y, kernel, model, task, sample_weight, class_weight, pixels), start)


def fit_arguments(given: Arguments, start: Fit | None = None, most_rounds: float = math.inf) -> Fit:
    found = models.fit(
        given.items,
        given.targets,
        given.kernel,
        given.model,
        classes=given.classes,
        start=start,
        sample_weight=given.sample_weight,
        class_weight=given.class_weight,
        most_rounds=most_rounds,
    )
    found = found.noting_one_answer([] if given.classes is None else given.classes.tolist())
    return found.called_with(given, given.columns)
