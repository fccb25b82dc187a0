"""The learning curve: the training and held-out errors against the number of training points."""

import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from kernel_explorer.analysis.slices import all_of
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.engine.frame import Request
from kernel_explorer.parameters import LogRange, Parameter
from kernel_explorer.scene.choices import regenerate
from kernel_explorer.scene.parameter_refs import ParameterRef
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext
from kernel_explorer.views.tuning.curves import CurvesPage, ErrorCurves, error_words, errors_on, fit_on, in_stages
from kernel_explorer.views.tuning.folds import folds_words, splits_of, training_pool
from kernel_explorer.views.tuning.fresh import fresh_points, fresh_source
from kernel_explorer.views.tuning.score_map import Axis, axis_of, check_scorable
from kernel_explorer.views.tuning.settings import TuningSettings

_SIZES, _DRAWS, _LARGEST = 13, 5, 1_000


def _axis(least: int, most: int) -> Axis:
    most = max(most, 2)
    parameter = Parameter("n", 1, "", "n", LogRange(1, most), 1, math.inf, "", "number of points")
    return axis_of(ParameterRef("n", parameter, "source"), (max(1, min(least, most // 2)), most), _SIZES)


def draws(size: float) -> int:
    """How many fresh samples of this size are averaged. Small ones vary most."""
    return int(np.clip(2_000 / size, _DRAWS, 4 * _DRAWS))


def blank_learning(scene: Scene, settings: TuningSettings) -> ErrorCurves:
    source = fresh_source(scene)
    check_scorable(scene, 1 if source else settings.folds)
    pool, least = training_pool(scene), max(10, 2 * len(scene.class_names))
    if source:
        most = min(max(_LARGEST, len(pool.items)), len(fresh_points(scene, source).rows))
        note = f"Each error is the mean over {_DRAWS} to {4 * _DRAWS} fresh samples, tested on other fresh points."
        return ErrorCurves.blank(_axis(least, most), ("training", "test"), scene, note)
    most = min(len(rows) for rows, _ in splits_of(scene, pool, settings))
    note = f"Each error is the mean over {folds_words(scene, settings.folds)}, with n of a fold's training points."
    return ErrorCurves.blank(_axis(least, most), ("training", "validation"), scene, note)


def learning_curves(scene: Scene, settings: TuningSettings, found: ErrorCurves) -> Iterator[ErrorCurves]:
    if source := fresh_source(scene):
        fresh = fresh_points(scene, source)
        pool, splits = fresh.pool, [(fresh.rows, fresh.held)] * 4 * _DRAWS
    else:
        pool = training_pool(scene)
        splits = splits_of(scene, pool, settings)

    def errors_at(size: float) -> Generator[None, None, list[float]]:
        def errors(i: int) -> Generator[None, None, tuple[float, float]]:
            rows, held = splits[i]
            fold = pool.fold(pool.some(rows, int(size), np.random.default_rng([settings.seed, i, int(size)])), held)
            return errors_on(fold, (yield from fit_on(fold, scene)))

        count = draws(size) if source else len(splits)
        return list(np.mean((yield from all_of(errors, range(count), pool.items[: int(size)])), axis=0))

    return found.filled(errors_at)


def _resized(scene: Scene, size: float) -> Scene:
    assert scene.source and scene.source.n
    n = round(size * scene.source.n / len(scene.data.train))
    return regenerate(scene, n=min(max(n, 10), GALLERY[scene.source.name].max_n // 3))


class LearningPage(CurvesPage):
    listing = Listing("Learning curve", button="More data")

    @staticmethod
    def depends_on(request: Request) -> object:
        """Fresh samples do not depend on the present n, so dragging it does not start the curves again."""
        scene, settings = request.fitted.scene, request.view.get(TuningSettings)
        data, source = scene.data, fresh_source(scene)
        points = (
            (replace(source, n=max(_LARGEST, len(data.train))), data.features, len(scene.class_names))
            if source
            else data
        )
        return points, scene.problem[1:], settings.folds, settings.seed

    @staticmethod
    def compute(request: Request) -> Iterator[ErrorCurves]:
        scene, settings = request.fitted.scene, request.view.get(TuningSettings)
        begin, go_on = partial(blank_learning, scene, settings), partial(learning_curves, scene, settings)
        return in_stages(request, LearningPage.depends_on(request), begin, go_on)

    @staticmethod
    def stands_for(scene: Scene, with_options: bool) -> set[str]:
        return {"n"} if fresh_source(scene) else set()

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return name == "folds" and not fresh_source(scene)

    def present(self, scene: Scene, curves: ErrorCurves) -> float | None:
        return len(scene.data.train) if self.setter(scene, curves) else None

    def setter(self, scene: Scene, curves: ErrorCurves) -> Callable[[Scene, float], Scene] | None:
        return _resized if curves.names[1] == "test" and fresh_source(scene) else None

    def words(self, context: PaintContext, curves: ErrorCurves) -> list[str]:
        first, last = (error_words(context.fitted.scene, error) for error in curves.errors[[0, -1], 1])
        if not (curves.done.all() and np.isfinite(curves.errors[[0, -1], 1]).all()):
            return ["The error against the number of points", curves.note]
        change = f"starts and ends at {first}" if first == last else f"goes from {first} to {last}"
        return [f"The {curves.names[1]} error {change}", curves.note]
