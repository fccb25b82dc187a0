"""`ke.validation_curve`, `ke.learning_curve` and `ke.bias_and_variance`: the numbers of the window's Tuning pages.

Each runs its page's own code, which is imported only when it is called, so that `import kernel_explorer` stays quick.
"""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from kernel_explorer.api.analyses import whole_number
from kernel_explorer.api.curve_scene import curve_scene, with_test_points
from kernel_explorer.errors import MAX_SEED, InputError
from kernel_explorer.kernels import Kernel
from kernel_explorer.models import Model
from kernel_explorer.models.fitting.columns import column_names

if TYPE_CHECKING:
    from kernel_explorer.views.tuning.curves import ErrorCurves
    from kernel_explorer.views.tuning.settings import TuningSettings

T = TypeVar("T")


def validation_curve(
    X: Any,
    y: Any = None,
    kernel: Kernel | str | None = None,
    model: Model | None = None,
    *,
    parameter: str | None = None,
    values: Iterable[float] | None = None,
    test: Any = None,
    folds: int = 5,
    seed: int = 0,
    all_points: bool = False,
    **options: Any,
) -> dict[float, tuple[float, ...]]:
    """For each value of one parameter: the training error, the validation error and, with `test`, the test error.

    An error is the share of wrong answers or, for regression, the mean squared error. It is NaN if a fit has no model.

    X, y, kernel, model: as for `ke.fit`.
    parameter: its name as `kernel-explorer tune` takes it, such as "C", "gamma" or "gamma-2". The default is γ, if any.
    values: the default is the window's span, in 25 steps.
    test: (X_test, y_test), or (X_test, y_test, weights).
    folds, seed: how many folds there are, and the seed that deals them. Copies of a point share a fold.
    all_points: whether to use more than 5,000 points. If not, a weighted sample stands for them, with a warning.
    options: `task`, `sample_weight` and `class_weight`, as for `ke.fit`; and these:
        scaled: whether each fit standardises the features, by its own training points.
        threshold: the f above which the second of two classes is predicted.
        classes: every label, in the order in which folds and samples are drawn from them. The default is sorted.
        pixels: as for `ke.fit`. `scaled` then gives all the pixels one mean and one spread.
        gaps: a mask of the values of X that are missing. Each fit fills them with its own training points' medians.
        times: a number for each point. The folds are then in time order, and each learns only from earlier points.

    >>> X, y = ke.gallery("moons")
    >>> training, validation = ke.validation_curve(X, y, parameter="gamma", values=[1, 1000])[1000]
    >>> training, validation > 0.2
    (0.0, True)
    """
    from kernel_explorer.views.tuning.curves import ErrorCurves
    from kernel_explorer.views.tuning.score_map import Axis, tunable
    from kernel_explorer.views.tuning.validation import blank_curves, validation_curves

    scene = curve_scene(X, y, kernel, model, **options)
    if test is not None:
        scene = with_test_points(scene, column_names(X), test)
    if parameter is not None and parameter not in list(tunable(scene)):
        raise InputError(f"{parameter!r:.40} is not one of the parameters: {', '.join(tunable(scene)) or 'none'}.")
    settings = _settings(seed, folds=folds, along=parameter or "", points="all" if all_points else "sample")
    curves = blank_curves(scene, settings)
    if curves.note:
        warnings.warn(f"{curves.note} Pass all_points=True to use them all.", stacklevel=2)
    if values is not None:
        ref = curves.axis.ref
        curves = ErrorCurves.blank(Axis(ref, tuple(map(ref.parameter.checked, values))), curves.names, scene)
    return _errors_by_value(_last(curves, validation_curves(scene, settings, curves)))


def learning_curve(
    X: Any,
    y: Any = None,
    kernel: Kernel | str | None = None,
    model: Model | None = None,
    *,
    folds: int = 5,
    seed: int = 0,
    **options: Any,
) -> dict[float, tuple[float, ...]]:
    """For each of up to 13 numbers of training points: the training error, and the error on points held out.

    X, y, kernel, model, options: as for `ke.validation_curve`. If X is a `ke.Generated`, leave out y: the errors are
        then means over fresh samples instead of over folds, provided that its generator can make three times n points.
    folds, seed: how many folds there are, and the seed of the folds and samples.

    >>> curve = ke.learning_curve(*ke.gallery("moons"))
    >>> min(curve), max(curve), curve[80][1] < curve[10][1]
    (10, 80, True)
    """
    from kernel_explorer.views.tuning.learning import blank_learning, learning_curves

    scene, settings = curve_scene(X, y, kernel, model, **options), _settings(seed, folds=folds)
    curves = blank_learning(scene, settings)
    return _errors_by_value(_last(curves, learning_curves(scene, settings, curves)))


def bias_and_variance(
    X: Any,
    y: Any = None,
    kernel: Kernel | str | None = None,
    model: Model | None = None,
    *,
    samples: int = 20,
    seed: int = 0,
    **options: Any,
) -> dict[str, float]:
    """Fit the model to many samples, and take apart its error on the points that each fit did not see.

    The parts are "bias + noise" for classes, or else "bias^2 + noise"; then "variance" and "error". Where a generator
    knows the truth, "bias^2" and "noise" are apart. There are no parts unless two fits leave some point unseen.

    X, y, kernel, model, options: as for `ke.learning_curve`. The samples are drawn from X with replacement, or afresh
        from a `ke.Generated`.
    samples, seed: how many samples there are, and the seed that draws them.

    >>> list(ke.bias_and_variance(*ke.gallery("moons"), samples=5))
    ['bias + noise', 'variance', 'error']
    """
    from kernel_explorer.views.tuning.variance import fit_samples, plan_sample_fits

    scene, settings = curve_scene(X, y, kernel, model, **options), _settings(seed, samples=samples)
    fits = plan_sample_fits(scene, settings, None)
    fits = _last(fits, fit_samples(scene, settings, fits))
    return {name.replace("²", "^2"): value for name, value in fits.parts.items()}


def _settings(seed: int, **others: Any) -> "TuningSettings":
    from kernel_explorer.views.tuning.settings import TuningSettings

    return TuningSettings(seed=whole_number(seed, "seed", 0, MAX_SEED), **others)


def _last(first: T, later: Iterator[T]) -> T:
    """The final stage of a computation that yields its result so far after each step."""
    final = deque(later, maxlen=1)
    return final.pop() if final else first


def _errors_by_value(curves: "ErrorCurves") -> dict[float, tuple[float, ...]]:
    return dict(zip(curves.axis.values, map(tuple, curves.errors.tolist()), strict=True))
