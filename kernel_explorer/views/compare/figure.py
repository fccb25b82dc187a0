"""The panels of a comparison, each fitted from where it last stood."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kernel_explorer import cancellation, parallel
from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.slices import until
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.engine.wording import flatness
from kernel_explorer.formatting import counted, number
from kernel_explorer.views.common.thumbnail import Thumbnail, thumbnail
from kernel_explorer.views.compare.variants import CompareSettings, Comparison, Variant, comparison

_QUICK = 0.2  # seconds, after which the panels that are ready are shown without the rest
_TITLE, _GAP = 70, 40  # the most pixels of a cell's height and width that go to anything but its picture


class ScoreText(NamedTuple):
    full: str
    short: str  # for a small panel


@dataclass(frozen=True, eq=False)
class Panel:
    variant: Variant
    thumbnail: Thumbnail | None  # None while it is being solved
    scores: list[ScoreText]


@dataclass(frozen=True, eq=False)
class Panels:
    panels: list[Panel]
    columns: int
    caption: str

    @property
    def headline(self) -> str:
        """The range of the scores, on the test points if there are any."""
        fits = [each.thumbnail.fitted for each in self.panels if each.thumbnail and each.thumbnail.fitted.fit.has_model]
        if not fits:
            return "No fits to compare yet"
        task, name = fits[0].fit.task, [*fits[0].scores()][-1]
        found = [each.scores()[name] for each in fits if each.fit.task == task]
        part = "Test" if name == "test" else "Training"
        if task == "regression":
            name, values = "R²", [score.r_squared for score in found]
            low, high = number(min(values)), number(max(values))
        else:
            name, values = "errors" if task == "classification" else "outliers", [s.wrong / s.points for s in found]
            low, high = f"{min(values):.1%}", f"{max(values):.1%}"
        if np.isnan(values).any():
            return "These targets do not vary, so there is no R²"
        return f"{part} {name}: {low} in every fit" if low == high else f"{part} {name}: from {low} to {high}"


def depends_on(request: Request) -> object:
    view = request.view
    size = request.width, request.height, request.density
    return request.fitted, view.get(CompareSettings), view.limits, view.aspect, size


def compute(request: Request) -> Iterator[Panels]:
    found = comparison(replace(request.fitted.scene, view=request.view), request.view.get(CompareSettings))
    columns = found.columns or _columns(len(found.variants), request.width, request.height)
    width, height = request.width / columns, request.height / math.ceil(len(found.variants) / columns)
    panels, reported = [Panel(variant, None, []) for variant in found.variants], time.perf_counter()

    def if_due() -> Iterator[Panels]:
        nonlocal reported
        if request.live and time.perf_counter() > reported + _QUICK:
            yield Panels(list(panels), columns, found.caption)
            reported = time.perf_counter()

    fits = []
    for i, variant in enumerate(found.variants):
        fitted = _fitted(request, found, i, reported + _QUICK if request.live else math.inf)
        yield from if_due()
        while fitted.fit.interrupted:
            fitted = _fitted(request, found, i, reported + _QUICK if parallel.is_switched_off() else math.inf)
            yield from if_due()
        fits.append(fitted)
        if request.live:
            rough = thumbnail(fitted, _panel_box(variant, width, height), width / 2, height / 2, fine=False)
            panels[i] = Panel(variant, rough, scores(fitted))
    if request.live:
        yield Panels(list(panels), columns, found.caption)
        reported = time.perf_counter()
    for i, (variant, fitted) in enumerate(zip(found.variants, fits, strict=True)):
        cancellation.checkpoint()
        yield from if_due()
        size = width * request.density, height * request.density
        panels[i] = Panel(variant, thumbnail(fitted, _panel_box(variant, width, height), *size, True), scores(fitted))
    yield Panels(panels, columns, found.caption)


def scores(fitted: SceneFit) -> list[ScoreText]:
    """The most telling first, since a small panel shows only those that fit."""
    fit, scene, found = fitted.fit, fitted.scene, []
    if not fit.has_model:
        return []
    if fit.status == "stationary":
        found.append(ScoreText("indefinite kernel", "indefinite"))
    elif fit.status != "optimal":
        found.append(ScoreText("unconverged", "unconverged"))
    if fit.flat.any():
        found.append(ScoreText(flatness(fitted), "w = 0"))
    if (only := fit.only_class) is not None:
        always = f"always {scene.class_names[only]}"
        found.append(ScoreText(always, always))
    for name, score in reversed(fitted.scores().items()):
        if fit.task == "regression":
            text = "no R²" if np.isnan(score.r_squared) else f"R² {number(score.r_squared)}"
        else:
            text = f"{score.wrong:,} of {score.points:,} {'flagged' if fit.task == 'novelty' else 'wrong'}"
        full = f"{'training' if name == 'train' else name}: {text}"
        found.append(ScoreText(full, full if scene.data.test.any() else text))  # the headline then says "training"
    if fit.model.sparse:
        support = counted(len(fit.support), "support vector")
        found.append(ScoreText(support, support))
    return found


def _fitted(request: Request, found: Comparison, i: int, deadline: float) -> SceneFit:
    scene, present = found.variants[i].scene, request.fitted
    if scene.problem == present.scene.problem and not present.fit.interrupted:
        return replace(present, scene=scene)
    fitted: SceneFit | None = request.memo.get(f"panel {i}")
    if fitted is None or fitted.scene.problem != scene.problem or fitted.fit.interrupted:
        with until(deadline):
            fitted = request.memo[f"panel {i}"] = fit_scene(scene, fitted)
    return fitted


def _columns(count: int, width: float, height: float) -> int:
    """As many as give each panel the largest picture of a canvas's shape."""
    return max(range(1, count + 1), key=lambda c: min(width / c / 1.8, height / math.ceil(count / c) - _TITLE / 2))


def _panel_box(variant: Variant, width: float, height: float) -> Box:
    """All that a panel can show, whatever room its title takes."""
    view = variant.scene.view
    wide, tall = view.visible(width, max(height - _TITLE, height / 3)), view.visible(max(width - _GAP, 1), height)
    return Box(wide.left, wide.right, tall.bottom, tall.top)
