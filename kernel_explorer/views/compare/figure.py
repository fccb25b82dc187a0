"""The panels of a comparison, each fitted from where it last stood."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from kernel_explorer import cancellation, parallel
from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.slices import until
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit, Score, fit_scene
from kernel_explorer.engine.wording import baseline_words
from kernel_explorer.formatting import counted, number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.common.thumbnail import Thumbnail, thumbnail
from kernel_explorer.views.compare.baselines import BaselineAnswers, Guests, NearestNeighbours, distances_of, pictured
from kernel_explorer.views.compare.scoring import Part, ScoreText, range_of, score_text, scores_of, warnings_of
from kernel_explorer.views.compare.validation import Splits, Validation, shared_splits
from kernel_explorer.views.compare.variants import CompareSettings, Comparison, Variant, comparison
from kernel_explorer.views.tuning.folds import folds_words

T = TypeVar("T")

_QUICK = 0.2  # seconds, after which the panels that are ready are shown without the rest
_AT_ONCE = 0.04  # seconds that the first pictures wait for a cross-validation
_TITLE, _GAP = 70, 40  # the most pixels of a cell's height and width that go to anything but its picture
_LEAST_ACROSS = 240  # pixels, of each of three panels in a row
_VALIDATING = "cross-validating…"


@dataclass(frozen=True, eq=False)
class Panel:
    variant: Variant
    thumbnail: Thumbnail | None = None  # None while it is being solved, and for a baseline
    answers: BaselineAnswers | None = None  # a baseline's
    results: dict[Part, Score] = field(default_factory=dict)
    scores: list[ScoreText] = field(default_factory=list)  # the most telling first: a small panel shows those that fit
    has_warning: bool = False  # which is then the first of `scores`


@dataclass(frozen=True, eq=False)
class Panels:
    panels: list[Panel]
    columns: int
    caption: str
    pictured: bool  # or else they are the rows of a chart
    part: Part  # the points by which the panels are compared
    validating: bool = False
    floor: str = ""  # how the commonest class, or the mean, would do

    @property
    def task(self) -> str:
        """Panels of another task have scores of another kind, which are not compared."""
        return next((each for each in self.panels if each.results), self.panels[0]).variant.scene.task

    def compared(self, panel: Panel, part: Part | None = None) -> Score | None:
        return panel.results.get(part or self.part) if panel.variant.scene.task == self.task else None

    @property
    def headline(self) -> str:
        if self.validating:
            return _VALIDATING.capitalize()
        found = [score for score in map(self.compared, self.panels) if score]
        return range_of(self.task, self.part, found) if found else "No scores to compare yet"


def depends_on(request: Request) -> object:
    view = request.view
    size = request.width, request.height, request.density
    return request.fitted, view.get(CompareSettings), view.limits, view.aspect, size


def compute(request: Request) -> Iterator[Panels]:
    """First the fits with rough pictures, then any cross-validation, and last the fine pictures."""
    work = _Work(request)
    count, reported = len(work.panels), time.perf_counter()

    def if_due() -> Iterator[Panels]:
        nonlocal reported
        if request.live and time.perf_counter() > reported + _QUICK:
            yield work.figure()
            reported = time.perf_counter()

    def next_pause() -> float:
        return time.perf_counter() + _QUICK if parallel.is_switched_off() else math.inf

    for i in range(count):
        deadline = reported + _QUICK if request.live else math.inf
        while not work.solve(i, deadline):
            yield from if_due()
            deadline = next_pause()
        yield from if_due()
        if request.live:
            work.picture(i, fine=False)
    if request.live:
        deadline = time.perf_counter() + _AT_ONCE
        for validation in work.validations:
            validation.advance(deadline)
        yield work.figure()
        reported = time.perf_counter()
    for validation in work.validations:
        while not validation.finished:
            validation.advance(next_pause())
            yield from if_due()
    for i in range(count):
        cancellation.checkpoint()
        yield from if_due()
        work.picture(i, fine=True)
    yield work.figure()


class _Work:
    """One request's panels, as far as they have got."""

    def __init__(self, request: Request) -> None:
        self._request = request
        scene, settings = replace(request.fitted.scene, view=request.view), request.view.get(CompareSettings)
        self._guests: Guests = request.memo.get(Guests.key, Guests())
        tables: dict[object, np.ndarray] = self._kept("neighbours", distances_of(scene), dict)
        neighbours = NearestNeighbours(min(settings.k, max(1, len(scene.counted_rows))), tables)
        self._found = comparison(scene, settings, self._guests, neighbours)
        variants = self._found.variants
        self.panels = [Panel(variant) for variant in variants]
        self._solved: dict[int, SceneFit | BaselineAnswers] = {}
        self._pictured = all(each.drawable for each in variants)
        self._columns = self._found.columns or _columns(len(variants), request.width, request.height)
        self._tested = all(each.scene.data.test.any() for each in variants)
        # Pictures of kernel machines are there for their shapes. A chart, or a baseline, asks which model is better.
        self._ranks = not self._pictured or any(each.baseline for each in variants)
        validates = self._ranks and not self._tested and self._guests.may_validate
        self._splits = self._shared_splits(scene) if validates else []
        self.validations = [self._validation(i, each) for i, each in enumerate(variants)] if self._splits else []

    def solve(self, i: int, deadline: float) -> bool:
        """Whether it has finished."""
        variant = self.panels[i].variant
        if baseline := variant.baseline:
            scene = variant.scene
            self._solved[i] = BaselineAnswers(
                scene, baseline.at_rows(scene, scene.counted_rows, np.arange(len(scene.data)))
            )
            return True
        self._solved[i] = fitted = _fitted(self._request, self._found, i, deadline)
        return not fitted.fit.interrupted

    def picture(self, i: int, fine: bool) -> None:
        request, variant, solved = self._request, self.panels[i].variant, self._solved[i]
        width, height = request.width / self._columns, request.height / math.ceil(len(self.panels) / self._columns)
        box, zoom = _panel_box(variant, width, height), request.density if fine else 0.5
        size = box, width * zoom, height * zoom, fine
        if isinstance(solved, SceneFit):
            self.panels[i] = Panel(variant, thumbnail(solved, *size) if self._pictured else Thumbnail(solved))
        elif variant.baseline:
            answers = pictured(variant.baseline, solved, *size) if self._pictured else solved
            self.panels[i] = Panel(variant, answers=answers)

    def figure(self) -> Panels:
        part: Part = "test" if self._tested else "cross-validated" if self._splits else "training"
        validating = not all(each.finished for each in self.validations)
        panels = [self._scored(i, panel) for i, panel in enumerate(self.panels)]
        floor = self._floor() if self._ranks else ""
        return Panels(panels, self._columns, self._caption(part), self._pictured, part, validating, floor)

    def _floor(self) -> str:
        fitted = self._request.fitted
        if (constant := fitted.baseline()) is None or any(panel.variant.own_data for panel in self.panels):
            return ""
        if self._pictured and fitted.fit.task == "regression":  # where the panels give R², and no RMSE
            share = constant.score.r_squared
            return "" if math.isnan(share) else f"Always answering the mean would have R² {number(round(share, 9))}."
        return baseline_words(fitted)

    def _caption(self, part: Part) -> str:
        if part == "cross-validated":
            said = f"Scored on the same {folds_words(self._request.fitted.scene, len(self._splits))}."
        else:
            said = "Training scores flatter a flexible model." if part == "training" else ""
        scene = self._request.fitted.scene
        shuffled = part != "training" and scene.data.chronology is not None and not scene.split.last
        mixed = "These scores mix past and future: hold out the last part to test a forecast." if shuffled else ""
        return " ".join(filter(None, [mixed, self._found.caption, self._guests.remark, said]))

    def _scored(self, i: int, panel: Panel) -> Panel:
        fitted = panel.thumbnail.fitted if panel.thumbnail and panel.thumbnail.fitted.fit.has_model else None
        if (known := fitted or panel.answers) is None:
            return panel
        validation = self.validations[i] if self.validations else None
        results = scores_of(known.scene, known.predicted, validation.score if validation else None)
        texts = warnings_of(fitted) if fitted else []
        has_warning = bool(texts)
        if validation and "cross-validated" not in results:
            words = "no cross-validated score" if validation.finished else _VALIDATING
            texts.append(ScoreText(words, words))
        texts += [score_text(known.scene.task, part, score) for part, score in results.items()]
        if fitted and fitted.fit.model.sparse:
            support = counted(len(fitted.fit.support), "support vector")
            texts.append(ScoreText(support, support))
        return replace(panel, results=results, scores=texts, has_warning=has_warning)

    def _shared_splits(self, scene: Scene) -> Splits:
        return self._kept(
            "splits", (scene.data, scene.task, scene.class_weight, scene.split), lambda: shared_splits(scene)
        )

    def _validation(self, i: int, variant: Variant) -> Validation:
        key = variant.scene.problem, variant.scene.split, variant.title, self._request.fitted.scene.task
        return self._kept(f"validation {i}", key, lambda: Validation(variant.scene, variant.baseline, self._splits))

    def _kept(self, name: str, key: object, make: Callable[[], T]) -> T:
        """What an earlier request made, if that was under an equal key."""
        memo = self._request.memo
        if name not in memo or memo[name][0] != key:
            memo[name] = key, make()
        kept: T = memo[name][1]
        return kept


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
    """As many as give each panel the largest picture of a canvas's shape. Three leave no corner empty."""
    if count == 3 and width > max(height, 3 * _LEAST_ACROSS):
        return 3
    return max(range(1, count + 1), key=lambda c: min(width / c / 1.8, height / math.ceil(count / c) - _TITLE / 2))


def _panel_box(variant: Variant, width: float, height: float) -> Box:
    """All that a panel can show, whatever room its title takes."""
    view = variant.scene.view
    wide, tall = view.visible(width, max(height - _TITLE, height / 3)), view.visible(max(width - _GAP, 1), height)
    return Box(wide.left, wide.right, tall.bottom, tall.top)
