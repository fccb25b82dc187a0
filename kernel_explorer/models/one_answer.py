"""A classifier that always gives the same answer can be optimal and score well, so its message must tell."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kernel_explorer.models.result import Fit


def only_class(fit: Fit) -> int | None:
    """The index in `fit.classes` of the class predicted for all the training points, if there is one."""
    if fit.task != "classification" or not fit.has_model or fit.interrupted:
        return None
    winners = fit.winners(fit.values)
    return int(winners[0]) if (winners == winners[0]).all() else None


def noting_one_answer(fit: Fit, names: Sequence[object]) -> Fit:
    """`names` has one for each of `fit.classes`."""
    if (index := only_class(fit)) is None:
        return fit
    said = f"The model predicts one class, “{names[index]}”, for every training point"
    if fit.notable or fit.status != "optimal":
        return replace(fit, message=f"{fit.message} {said}.", notable=True)
    values = fit.model.values()
    cure = "a higher C or " if np.isfinite(values.get("C", np.inf)) else "a lower λ or " * ("lambda_" in values)
    return replace(fit, message=f"{said}: try {cure}another kernel.", notable=True)
