"""Whether a scene will take over a second in a browser, to open or to follow one of its sliders.

Nothing is fitted or timed, so the answer is quick and always the same. It comes from the sizes of the problem, by rates
that were measured in Pyodide. A slider counts at its worst. Those that make other points, such as n, do not count.
"""

from collections.abc import Callable

import numpy as np

from kernel_explorer.analysis.sampling import steady_sample
from kernel_explorer.analysis.two_samples import MAX_TESTED
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Subsequence, parts
from kernel_explorer.lessons.branches import tests_in
from kernel_explorer.lessons.lesson import Lesson, Step
from kernel_explorer.lessons.moves import within_reach
from kernel_explorer.lessons.prose import contents
from kernel_explorer.models.fitting.grams import explicit_size
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.solvers.routes import prefers_features
from kernel_explorer.views.registry import VIEWS, view_class
from kernel_explorer.views.scores.two_samples import SHUFFLES, TwoSamplesPage
from kernel_explorer.views.tuning.settings import TuningSettings

_SLOW = 1.0  # seconds, like every cost here
_PICTURES = 0.1  # the first frames of the views, which limit their own work
_MULTIPLY_ADD = 1e-9
_LOOKED_AT = 100  # points, which tell how narrow the kernel is
_FREE_PER_NEIGHBOURHOOD = 4
_WARM = 0.5  # the share of a fit that a fold takes, when it starts from the fit to all the points
_FRESH_POINTS = 2_000  # at which the fits to fresh samples are compared


def is_slow(scene: Scene) -> bool:
    """In the explorer, where every slider is on show."""
    return _seconds(scene, lambda name: True, set()) > _SLOW


def slow_steps(lesson: Lesson) -> list[int]:
    """Their indices."""
    return [index for index, step in enumerate(lesson.steps) if _step_seconds(step) > _SLOW]


def _step_seconds(step: Step) -> float:
    conditions = [each for test in tests_in(step.texts).values() for each in test]
    conditions += step.goal.conditions if step.goal else ()
    names = [*(each.measure for each in conditions), *(run.content for run in contents(step.texts, "number"))]
    return _seconds(step.scene, lambda name: within_reach(step, name), {name.partition(" ")[0] for name in names})


def _seconds(scene: Scene, on_show: Callable[[str], bool], measures: set[str]) -> float:
    checkpoint()
    n, tuning = len(scene.data.train), scene.view.get(TuningSettings)
    if not n:
        return 0.0
    fit = _FitCost(scene, on_show)
    seconds = _PICTURES + fit(n)
    validations = len(measures & {"cv_score", "cv_balanced_accuracy"})
    seconds += validations * tuning.folds * _WARM * fit(n - n / tuning.folds)
    if measures & {"bias", "variance"}:
        seconds += tuning.samples * (fit(n) + _FRESH_POINTS * n * fit.kernel_value)
    side = scene.view.side
    tests = len(measures & {"mmd", "p_value"}) + (side in VIEWS and view_class(side, scene.view) is TwoSamplesPage)
    return seconds + tests * SHUFFLES * min(n, MAX_TESTED) ** 2 * _MULTIPLY_ADD


def _kernel_value(scene: Scene) -> float:
    if any(isinstance(part, Subsequence) for _, part in parts(scene.kernel)):
        return 75 * float(np.mean([len(text) for text in scene.data.items])) ** 2 * _MULTIPLY_ADD
    return (25 + 3 * scene.data.dimension) * _MULTIPLY_ADD


class _FitCost:
    """Of fitting the scene's model to so many of its points."""

    def __init__(self, scene: Scene, on_show: Callable[[str], bool]) -> None:
        self.scene, self.model = scene, scene.model
        moving = {ref.owner for name, ref in parameter_refs(scene).items() if ref.parameter.slider and on_show(name)}
        self.model_moves, self.kernel_moves = "model" in moving, bool(moving - {"model"})
        self.kernel_value = _kernel_value(scene)
        size = explicit_size(scene.full_kernel, scene.data.items)
        self.features = size if size and prefers_features(size, len(scene.data.train), False) else 0
        self.most_free = self.features or self._most_free()

    def __call__(self, n: float) -> float:
        """With several classes, each point is in many small problems."""
        classes = 2 if self.scene.classes is None or self.scene.task == "novelty" else max(len(self.scene.classes), 2)
        pairs, size = classes * (classes - 1) / 2, 2 * n / classes
        values = n * self.features**2 * _MULTIPLY_ADD if self.features else n * n * self.kernel_value
        return values + pairs * (0.003 + self._solving(size, min(size, self.most_free)))

    def _solving(self, n: float, free: float) -> float:
        """Most of the time goes to the points whose α is free or, if those are few, to finding out which they are."""
        model, effort = self.model, 1.0 if self.model_moves or self.kernel_moves else 0.3
        if model.sequential:
            return 1e-6 * n * float(model.values().get("passes", 1))
        if model.sparse:
            return max(effort * (6e-4 if self.scene.task == "regression" else 2.5e-4) * n, 1e-6 * free**2)
        if self.features:
            return 0.0
        if model.bayesian:  # with little noise, it needs a factor of all of K
            return 3e-10 * (n if self.model_moves else free) ** 3 + 1e-4 * n
        return effort * (6e-4 if model.probabilistic else 3e-4) * n

    def _most_free(self) -> float:
        """In few dimensions, it follows from how many of the kernel's widths the points span."""
        scene, train = self.scene, self.scene.data.train
        if self.kernel_moves or not 0 < scene.data.dimension <= 3:
            return np.inf
        items = scene.inputs[train[steady_sample(scene.data.ids[train], _LOOKED_AT)]]
        try:
            with np.errstate(all="ignore"):
                sizes = np.abs(scene.full_kernel.adapted(items)(items, items))
                neighbourhoods = (len(items) - 1) * sizes.trace() / (sizes.sum() - sizes.trace())
        except (InputError, OverflowError):
            return np.inf
        return float(_FREE_PER_NEIGHBOURHOOD * neighbourhoods) if neighbourhoods > 0 else np.inf
