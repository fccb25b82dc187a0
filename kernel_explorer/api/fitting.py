"""`ke.fit`."""

from dataclasses import replace
from typing import Any

from kernel_explorer import models
from kernel_explorer.api.arguments import checked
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
) -> Fit:
    """Fit a kernel machine to X as given, with no scaling.

    The default kernel is RBF with γ = 1 / the sum of the columns' variances; the default model is the SVM, or SVR for
    a continuous target. An SVR's C or ε that was left out follows the spread of y, where that is far from 1.

    `start` is an earlier fit to warm-start from, which changes the speed but not the answer.
    `task` says whether numbers in y are classes, where the model could take either. Where X is a data frame, the
    fit matches later frames to it by the names of their columns.

    Bad arguments raise ValueError. Data that admits no model gives a Fit whose status is "no-model".
    """
    if start is not None and not isinstance(start, Fit):
        raise InputError(f"start must be the result of an earlier ke.fit, not {type(start).__name__}.")
    given = checked(X, y, kernel, model, task)
    found = models.fit(given.items, given.targets, given.kernel, given.model, classes=given.classes, start=start)
    found = found.noting_one_answer([] if given.classes is None else given.classes.tolist())
    return replace(found, columns=given.columns)
