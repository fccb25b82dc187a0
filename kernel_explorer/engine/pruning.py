"""Deleting every training point but the support vectors, where that leaves f as it is."""

from dataclasses import replace

import numpy as np

from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.models import Role
from kernel_explorer.scene.edits import delete_points
from kernel_explorer.scene.scene import Scene

_MOST_MOVEMENT = 1e-5  # of the range of f: a hundredth of a pixel


def keep_support(fitted: SceneFit) -> Scene:
    """The smaller scene, once fitting it has shown that f stays put. Otherwise an InputError says why it would move."""
    scene, fit = fitted.scene, fitted.fit
    _check_prunable(fitted)
    kept = delete_points(scene, fit.ids[fit.roles == Role.NONE])
    if nu := scene.model.share_parameter:  # it is νn that must stay
        weights = fit.all_loss_weights
        grown = min(1.0, float(scene.model.values()[nu] * weights.sum() / weights[fit.support].sum()))
        kept = replace(kept, model=replace(scene.model, **{nu: grown}))
    refit = fit_scene(kept, fitted).fit
    if refit.status == fit.status and refit.pairs == fit.pairs:
        moved = np.abs(refit.outputs(fit.items) - fit.values).max()
        if moved <= _MOST_MOVEMENT * (np.ptp(fit.values) or np.abs(fit.values).max()):
            return kept
    raise InputError(f"The fit would move, because {_why_it_moved(fitted, refit.kernel != fit.kernel)}.")


def _check_prunable(fitted: SceneFit) -> None:
    """The refusals that need no second fit."""
    scene, fit = fitted.scene, fitted.fit
    if not fit.has_model:
        raise InputError(fit.message)
    if not fit.model.sparse:
        raise InputError(f"{fit.model.title} gives every point a say, so none can go. Try an SVM.")
    if fit.status == "unconverged":
        raise InputError("The fit is unfinished, so its support vectors are not known.")
    if not len(fit.support):
        raise InputError("There are no support vectors to keep.")
    if len(fit.support) == len(fit.ids):
        raise InputError("Every training point is a support vector already.")
    if scene.scaled and scene.data.dimension:
        raise InputError("Standardising learns from every point, so deleting any moves the fit. Switch it off first.")
    if scene.class_weight == "balanced" and fit.pairs:
        raise InputError("Balance counts every point, so deleting any moves the fit. Switch it off first.")


def _why_it_moved(fitted: SceneFit, relearned: bool) -> str:
    fit = fitted.fit
    if relearned:
        return "this kernel learns its weights from all the items"
    if not fit.valid_kernel:
        return "an indefinite kernel has many stationary points"
    if fit.model.share_parameter and len(fit.pairs) > 1:
        return "each pair of classes would need a ν of its own"
    if fit.model.values().get("intercept", True):
        return "no support vector lies exactly on the margin, so the other points help to fix b"
    return "a class would be left without points"
