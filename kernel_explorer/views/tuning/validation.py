"""The validation curve: the training and held-out errors against one slider."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from kernel_explorer.analysis.cross_validation import Fold
from kernel_explorer.analysis.slices import all_of
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.wording import parameter_title
from kernel_explorer.models import Fit
from kernel_explorer.scene.parameter_refs import ParameterRef
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext
from kernel_explorer.views.controls import Caption, ControlList, ControlRow, Dropdown
from kernel_explorer.views.gestures import Editor
from kernel_explorer.views.tuning.curves import CurvesPage, ErrorCurves, error_words, errors_on, fit_on, in_stages
from kernel_explorer.views.tuning.folds import (
    FoldedPoints,
    folds_words,
    large_enough_to_sample,
    sample_of,
    sample_size,
    sample_words,
)
from kernel_explorer.views.tuning.score_map import axis_of, check_scorable, swept, tunable, usual_span
from kernel_explorer.views.tuning.settings import TuningSettings

_VALUES = 25


def varied(scene: Scene, settings: TuningSettings) -> ParameterRef:
    return tunable(scene).get(settings.along) or swept(scene)[-1]


def blank_curves(scene: Scene, settings: TuningSettings) -> ErrorCurves:
    check_scorable(scene, settings.folds)
    ref = varied(scene, settings)
    low, high = usual_span(ref.set(scene, ref.parameter.default), ref)
    axis = axis_of(ref, (low / 10, high * 10) if ref.parameter.name == "gamma" else (low, high), _VALUES)
    names = ("training", "validation", "test") if scene.data.test.any() else ("training", "validation")
    size = sample_size(scene, settings)
    note = f"The errors come from {sample_words(size, len(scene.counted_rows))}." if size else ""
    return ErrorCurves.blank(axis, names, scene, note)


def validation_curves(scene: Scene, settings: TuningSettings, found: ErrorCurves) -> Iterator[ErrorCurves]:
    """The training and test errors are those of the fit to all the points of the folds."""
    sample = sample_of(scene, settings)
    folds = [_with_test_points(scene, sample), *sample.folds]
    starts: list[Fit | None] = [None] * len(folds)

    def errors_at(value: float) -> Generator[None, None, list[float]]:
        moved = found.axis.ref.set(scene, value)

        def errors(i: int) -> Generator[None, None, tuple[float, float]]:
            starts[i] = yield from fit_on(folds[i], moved, starts[i])
            return errors_on(folds[i], starts[i])

        (training, test), *others = yield from all_of(errors, range(len(folds)), folds[0].items)
        return [training, float(np.mean(others, axis=0)[1]), test][: len(found.names)]

    return found.filled(errors_at)


def _with_test_points(scene: Scene, sample: FoldedPoints) -> Fold:
    data, rows, weights = scene.data, scene.data.train, scene.data.weights
    if len(sample.rows) < len(scene.counted_rows):
        rows = scene.counted_rows[sample.rows]
        if sample.pool.weights is not None:
            weights = data.all_weights.copy()
            weights[scene.counted_rows] = sample.pool.weights
    everything = replace(sample.pool, items=data.unfilled, targets=scene.targets, weights=weights)
    return everything.fold(rows, np.flatnonzero(data.test))


def _subject(scene: Scene, settings: TuningSettings) -> object:
    """Equal for all values of the varied parameter, so that dragging it does not start the curves again."""
    if not tunable(scene):
        return None
    ref = varied(scene, settings)
    return ref, ref.set(scene, ref.parameter.default).problem, settings.folds, settings.seed, settings.points


class ValidationPage(CurvesPage):
    listing = Listing("Validation curve", button="Curve")

    @staticmethod
    def depends_on(request: Request) -> object:
        return _subject(request.fitted.scene, request.view.get(TuningSettings))

    @staticmethod
    def compute(request: Request) -> Iterator[ErrorCurves]:
        scene, settings = request.fitted.scene, request.view.get(TuningSettings)
        begin, go_on = partial(blank_curves, scene, settings), partial(validation_curves, scene, settings)
        return in_stages(request, _subject(scene, settings) or object(), begin, go_on)

    @staticmethod
    def stands_for(scene: Scene, with_options: bool) -> set[str]:
        if with_options or not tunable(scene):
            return set(tunable(scene))
        return {varied(scene, scene.view.get(TuningSettings)).name}

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return name == "folds" or (name == "points" and large_enough_to_sample(scene))

    def paint(self, context: PaintContext) -> None:
        """The curves are not dimmed while only the fit at the present value is behind."""
        settings = context.scene.view.get(TuningSettings)
        same = context.frame and _subject(context.fitted.scene, settings) == _subject(context.scene, settings)
        super().paint(replace(context, stale=False) if same else context)

    def present(self, scene: Scene, curves: ErrorCurves) -> float | None:
        return float(curves.axis.ref.get(scene)) if self.setter(scene, curves) else None

    def setter(self, scene: Scene, curves: ErrorCurves) -> Callable[[Scene, float], Scene] | None:
        return curves.axis.ref.set if tunable(scene).get(curves.axis.ref.name) == curves.axis.ref else None

    def words(self, context: PaintContext, curves: ErrorCurves) -> list[str]:
        ref, best, folds = curves.axis.ref, curves.best, context.scene.view.get(TuningSettings).folds
        title = f"Validating each value of {parameter_title(ref)}"
        if best is not None and curves.done.all():
            error = error_words(context.fitted.scene, curves.errors[best, 1])
            where = ref.caption(curves.axis.values[best])
            if len(curves.tied) > 1:
                where = f"{len(curves.tied)} values of {parameter_title(ref)}"
            title = f"The error is least, {error}, at {where}"
        return [
            title,
            f"That is the validation error, over {folds_words(context.fitted.scene, folds)}. {curves.note}".rstrip(),
        ]

    def controls(self, editor: Editor, figure: ErrorCurves | None) -> ControlList:
        def pick(name: str) -> None:
            editor.adjust(TuningSettings, along=name)

        scene, tip = editor.scene, "The parameter that changes along the curve."
        entries = [(parameter_title(ref), name) for name, ref in tunable(scene).items()]
        chosen = varied(scene, scene.view.get(TuningSettings)).name if entries else ""
        menu = Dropdown("tuning-along", "Parameter along", tip, pick, entries, chosen, characters=0)
        return [ControlRow([Caption("against", "note"), menu], len(entries) > 1)]
