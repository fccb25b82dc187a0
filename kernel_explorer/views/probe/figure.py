"""The terms of f at the probe, or the functions βᵢk(xᵢ,·) adding up to f over the plane."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.contours import Lines
from kernel_explorer.analysis.field import Field, kernel_field
from kernel_explorer.analysis.surface import Surface, grid_size, surface
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.models import Fit
from kernel_explorer.views.common.pairs import Pair, chosen_pair, output_index
from kernel_explorer.views.common.panels import panel_box, panel_key, passes
from kernel_explorer.views.probe.terms import Probe, ProbeSettings, probe, summing


@dataclass(frozen=True, eq=False)
class RunningSum:
    pair: Pair
    rows: Array  # of the points whose functions are in the sum, in the order of adding
    count: int  # of all the functions
    latest: Field | None  # the last one added
    surface: Surface  # of b plus those added
    goal: Lines  # the boundary of f itself
    stacked: bool


def depends_on(request: Request) -> object:
    settings = request.view.get(ProbeSettings)
    subject = (settings.added, panel_key(request)) if summing(request.fitted.scene, request.view) else settings
    return request.fitted, output_index(request.fitted, request.view), subject


def compute(request: Request) -> Iterator[Probe | RunningSum]:
    if summing(request.fitted.scene, request.view):
        yield from _running_sums(request)
    else:
        yield probe(request.fitted, request.view)


def partial_sum(fit: Fit, added: float) -> tuple[Fit, Array]:
    """A one-output fit with only this share of its terms, the largest |β| first, and their indices in that order."""
    order = np.argsort(-np.abs(fit.coef[:, 0]), kind="stable")[: np.count_nonzero(fit.coef)]
    kept = order[: round(added * len(order))]
    if len(kept) == len(order):
        return fit, kept
    coef = np.zeros_like(fit.coef)
    coef[kept] = fit.coef[kept]
    return replace(fit, coef=coef, flat=np.zeros(1, bool), solved_weights=None), kept


def _running_sums(request: Request) -> Iterator[RunningSum]:
    if not request.fitted.fit.has_model:
        raise Unavailable(request.fitted.fit.message)
    pair, scene = chosen_pair(request.fitted, request.view), request.fitted.scene
    fit, (box, stacked) = pair.fitted.fit, panel_box(request, 2)
    partial, kept = partial_sum(fit, request.view.get(ProbeSettings).added)
    for fine in passes(request):
        size = grid_size(fit, *((500, 500) if fine else (120, 120)), fine)
        so_far = surface(partial, scene.scaler, box, *size)
        goal = [] if partial is fit else surface(fit, scene.scaler, box, *size).boundary
        last = kept[-1:]
        latest = (
            kernel_field(fit.kernel, scene.scaler, fit.items[last], fit.coef[last, 0], box, fine) if len(last) else None
        )
        yield RunningSum(pair, scene.data.train[kept], int(np.count_nonzero(fit.coef)), latest, so_far, goal, stacked)
