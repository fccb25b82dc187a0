"""One step of the textbook solver, or what each point costs at the optimum."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer import cancellation
from kernel_explorer.analysis.box import Box
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.models.stepping import Trace, tracing
from kernel_explorer.views.common.thumbnail import Thumbnail, thumbnail
from kernel_explorer.views.solver.by_hand import HandDual, HandPrimal, hand_dual, hand_primal
from kernel_explorer.views.solver.losses import Losses, losses
from kernel_explorer.views.solver.settings import SolverSettings

_REPORT_EVERY = 0.2  # seconds


@dataclass(frozen=True, eq=False)
class SolverStep:
    trace: Trace
    step: int
    now: Thumbnail
    goal: Thumbnail  # the canvas's own fit

    @property
    def finished(self) -> bool:
        return self.trace.finished and self.step == len(self.trace) - 1


SolverFigure = SolverStep | Losses | HandPrimal | HandDual


def depends_on(request: Request) -> object:
    view = request.view
    size = request.width, request.height, request.density
    return request.fitted, view.get(SolverSettings), view.limits, view.aspect, size


def compute(request: Request) -> Iterator[SolverFigure]:
    fitted, settings = request.fitted, request.view.get(SolverSettings)
    if settings.by_hand:
        yield hand_primal(fitted, settings) if settings.page == "primal" else hand_dual(fitted, settings)
        return
    if not fitted.fit.has_model:
        raise Unavailable(fitted.fit.message)
    if settings.page == "loss":
        yield losses(fitted)
        return
    reported = -np.inf
    try:
        for trace in _traces(request):
            if not trace.running or (request.live and time.perf_counter() - reported > _REPORT_EVERY):
                yield _step(request, trace, settings.step)
                reported = time.perf_counter()
            cancellation.checkpoint()
    except InputError as reason:
        yield replace(losses(fitted), note=str(reason))


def _traces(request: Request) -> Iterator[Trace]:
    """The recording so far, and then its continuation. It outlives the request, so stepping never restarts it."""
    fitted, memo, fit = request.fitted, request.memo, request.fitted.fit
    problem = fitted.scene.problem
    known, trace, rest = memo.get("trace", (None, None, None))
    if known == problem and (request.live or not trace.running):
        yield trace
        if not trace.running:
            return
    else:
        if len(fit.pairs) > 1:
            raise InputError("Stepping follows one boundary, so it needs exactly two classes.")
        y = fit.targets if fit.classes is None else np.where(fit.targets == fit.classes[1], 1.0, -1.0)
        rest = tracing(fit.items, y, fitted.scene.full_kernel, fit.model, fit.loss_weights)
    while True:
        memo.pop("trace", None)  # a recording that is cancelled in mid-step cannot carry on
        trace = next(rest)
        memo["trace"] = problem, trace, rest if trace.running else None
        yield trace
        if not trace.running:
            return


def _step(request: Request, trace: Trace, wanted: int) -> SolverStep:
    step = wanted if 0 <= wanted < len(trace) else len(trace) - 1
    box, zoom = _picture_box(request), request.density * (0.6 if request.live else 1)
    size = request.width * zoom, request.width * zoom * 0.75
    known, goal = request.memo.get("goal", (None, None))
    if known != (asked := (request.fitted, box, size)):
        plain = replace(request.fitted, fit=replace(request.fitted.fit, threshold=0.0))  # the solver aims at f = 0
        goal = thumbnail(plain, box, *size, fine=not request.live)
        request.memo["goal"] = asked, goal
    now = thumbnail(_fitted_at(request.fitted, trace, step), box, *size, not request.live)
    found = SolverStep(trace, step, now, goal)
    if found.finished and request.fitted.fit.flat[0]:  # SMO stops just short of w = 0, and the rest is no boundary
        return replace(found, now=replace(goal, fitted=now.fitted))
    return found


def _fitted_at(final: SceneFit, trace: Trace, step: int) -> SceneFit:
    fit = replace(trace.fit_at(step), targets=final.fit.targets, classes=final.fit.classes, ids=final.fit.ids)
    fitted = SceneFit.of(final.scene, fit)
    if step == 0:  # f is 0 everywhere, so no point is right or wrong yet
        return replace(fitted, wrong=np.zeros_like(fitted.wrong))
    return fitted


def _picture_box(request: Request) -> Box:
    """All that a picture can show whose shape is between 2:3 and 5:2."""
    wide, tall = request.view.visible(500, 200), request.view.visible(200, 300)
    return Box(wide.left, wide.right, tall.bottom, tall.top)
