"""scikit-learn's estimators in our terms. They are known by name, so that scikit-learn need not be imported."""

from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from kernel_explorer.api.arguments import Arguments, checked, items_of, point_names
from kernel_explorer.api.pictures import flattened, pixels_after, with_portraits
from kernel_explorer.api.pipelines import is_scaler, names_after, steps_of, transformed
from kernel_explorer.api.scenes import scene_of
from kernel_explorer.api.sparse_points import gamma_by_rule
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import label_text
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import (
    RBF,
    Kernel,
    Laplacian,
    Linear,
    Polynomial,
    Precomputed,
    Sigmoid,
)
from kernel_explorer.models import SVC, SVR, Model, NuSVC, OneClass, Ridge
from kernel_explorer.scene.scene import Scene

KERNEL_NAMES: dict[str, type[Kernel]] = {
    "linear": Linear,
    "poly": Polynomial,
    "polynomial": Polynomial,
    "rbf": RBF,
    "sigmoid": Sigmoid,
    "laplacian": Laplacian,
    "precomputed": Precomputed,
}
_MODELS: dict[str, type[Model]] = {
    "SVC": SVC,
    "NuSVC": NuSVC,
    "SVR": SVR,
    "OneClassSVM": OneClass,
    "KernelRidge": Ridge,
}
PICKLED = (
    "An estimator that was pickled or copied has no fit_, since that holds all the training points."
    " Fit it again, or give them: ke.plot(estimator, train=(X, y)), or ke.explore(X, y, model=estimator)."
)
_VISIBLE = 0.02  # of the range of f. LIBSVM's usual tolerance leaves less than this.


def is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and hasattr(value, "fit")


def model_of(estimator: Any) -> Model:
    names = [cls.__name__ for cls in type(estimator).__mro__ if cls.__name__ in _MODELS]
    if not names:
        raise InputError(
            f"There is no model here for {type(estimator).__name__}. These have one: {', '.join(_MODELS)}."
        )
    if (kind := _MODELS[names[0]]) is Ridge:
        return ridge_of(estimator.alpha)
    return kind(**{each.name: getattr(estimator, each.name) for each in kind.parameters() if each.slider})


def ridge_of(alpha: Any) -> Ridge:
    if np.size(alpha) != 1 or not isinstance(value := np.ravel(alpha).tolist()[0], Real) or not 0 < value < 1e300:  # type: ignore[operator]
        raise InputError(f"alpha must be a finite number above 0, not {alpha!r:.40}.")
    return Ridge(float(value), intercept=False)


def gamma_of(estimator: Any, points: Any) -> Any:
    """The number that an estimator's `gamma` stands for on these points."""
    gamma = estimator.gamma
    if gamma is None or isinstance(gamma, str):
        if (rule := gamma or "auto") not in ("scale", "auto", "spread"):
            raise InputError(f"gamma must be a number, 'scale', 'auto' or 'spread', not {gamma!r:.40}.")
        return 1 / points.shape[1] if rule == "auto" else gamma_by_rule(rule, points)
    return gamma


def kernel_of(estimator: Any, gamma: Any) -> Kernel | None:
    """An estimator's kernel as one of ours. None for a function, or a name that we have no kernel for."""
    kernel = estimator.kernel
    if isinstance(kernel, Kernel) or not isinstance(kernel, str) or kernel not in KERNEL_NAMES:
        return kernel if isinstance(kernel, Kernel) else None
    kind, values = KERNEL_NAMES[kernel], {"gamma": gamma, "degree": estimator.degree, "coef0": estimator.coef0}
    return kind(**{each.name: values[each.name] for each in kind.parameters()})


class Opened(NamedTuple):
    given: Arguments
    scene: Scene
    steps: list[Any]  # those that lead from the user's points to the scene's
    fitted: SceneFit


def fitted_steps(whole: Any) -> list[Any]:
    """Of a Pipeline, a search or a lone estimator, which must end in a fitted machine that we have a model for."""
    steps = steps_of(whole)
    if not steps:
        raise InputError("This Pipeline has no estimator.")
    model_of(estimator := steps[-1])
    if not any(name.endswith("_") and not name.startswith("_") for name in vars(estimator)):
        raise InputError(f"This {type(estimator).__name__} has not been fitted: call its fit(X, y) first.")
    return steps


def scene_of_estimator(whole: Any, X: Any, y: Any, sample_weight: Any, pixels: Any = None) -> Opened:
    """The estimator's problem on these points, solved again."""
    *before, estimator = fitted_steps(whole)
    model = model_of(estimator)
    if sample_weight is None and hasattr(estimator, "fit_"):  # ours remember theirs, until they are pickled
        sample_weight = estimator.fit_.arguments.sample_weight if len(estimator.fit_.items) == np.shape(X)[0] else None
    seen = transformed(before, X)
    points, kind = items_of(flattened(seen, None)[0])
    gamma = vars(estimator).get("_gamma") or (gamma_of(estimator, points) if kind == "vector" else 1.0)
    if (kernel := kernel_of(estimator, gamma)) is None:
        raise InputError(f"There is no kernel here for kernel={estimator.kernel!r:.60}. Use a name or a ke kernel.")
    task = None
    if "novelty" not in model.tasks:
        task = "classification" if hasattr(estimator, "classes_") else "regression"
    given = checked(
        seen,
        y,
        kernel,
        model,
        task,
        sample_weight,
        _class_weight(estimator, sample_weight),
        pixels_after(before, pixels),
    )
    scene, steps = in_own_units(scene_of(replace(given, names=point_names(X))), before, X)
    scene = with_portraits(scene, steps, X, pixels)
    return Opened(given, scene, steps, voting_like(estimator, fit_scene(scene)))


def voting_like(estimator: Any, fitted: SceneFit) -> SceneFit:
    """Unless it is told to break ties, an estimator gives a tied vote to the first of its classes."""
    if len(fitted.fit.pairs) < 2 or getattr(estimator, "break_ties", True):
        return fitted
    theirs, ours = [label_text(label) for label in estimator.classes_.tolist()], fitted.scene.class_names
    order = tuple(ours.index(label) for label in theirs if label in ours)
    return SceneFit.of(fitted.scene, replace(fitted.fit, tie_order=order)) if len(order) == len(ours) else fitted


def _class_weight(estimator: Any, sample_weight: Any) -> Any:
    """scikit-learn's own NuSVC ignores class_weight, and its `balanced` takes no account of sample weights."""
    ignored = type(estimator).__name__ == "NuSVC" and not hasattr(estimator, "gap_")
    if ignored or getattr(estimator, "class_weight", None) is None:
        return None
    if estimator.class_weight == "balanced" and sample_weight is None:
        return "balanced"
    return dict(zip(estimator.classes_.tolist(), estimator.class_weight_.tolist(), strict=True))


def in_own_units(scene: Scene, steps: list[Any], X: Any) -> tuple[Scene, list[Any]]:
    """`scene` holds the points as these steps leave them. X is the user's, or None where that is not known.

    A last step that standardised these very points becomes Standardise. Returns the steps that are left.
    """
    data = scene.data
    if not steps or data.kind != "vector":
        return scene, steps
    if is_scaler(scaler := steps[-1]):
        unscaled = scaler.inverse_transform(np.array(data.items)) if X is None else transformed(steps[:-1], X)
        own = replace(scene, data=replace(data, items=items_of(unscaled)[0]), scaled=True)
        if np.allclose(own.inputs, scene.inputs, rtol=0, atol=1e-6) or _scales_alike(own, scaler, unscaled):
            scene, steps = own, steps[:-1]
    if steps:
        names = names_after(steps, data.dimension)
    else:
        names = tuple(map(str, getattr(scaler, "feature_names_in_", data.features)))
    return replace(scene, data=replace(scene.data, features=names, file_columns=names)), steps


def _scales_alike(scene: Scene, scaler: Any, X: Any) -> bool:
    """Whether the points are float32, which the scaler would round, and it scales them as we do in float64."""
    single = np.asarray(X).dtype == np.float32
    return single and np.allclose(scaler.transform(X.astype(float)), scene.inputs, rtol=0, atol=1e-5)


def agrees(fitted: SceneFit, whole: Any, X: Any) -> bool:
    """Whether a fit to X, which has no test points, is the estimator's as far as the eye can tell."""
    if not fitted.fit.has_model:
        return True
    *before, estimator = steps_of(whole)
    scene, seen = fitted.scene, transformed(before, X)
    if fitted.output_count > 1 or len(getattr(estimator, "classes_", ())) > 2:
        names = np.array(scene.data.classes)[fitted.predicted]
        if np.mean(names == [label_text(each) for each in estimator.predict(seen).tolist()]) <= 1 - _VISIBLE:
            return False
        theirs = np.abs(_pairwise(estimator, seen))
        ours = np.abs(fitted.values)  # the pairs may come in another order, and with other signs
        return theirs.shape == ours.shape and _near(np.sort(theirs, axis=1), np.sort(ours, axis=1), 1.0)
    theirs = np.ravel(getattr(estimator, "decision_function", estimator.predict)(seen))
    if scene.classes is not None and scene.class_names[0] != label_text(estimator.classes_.tolist()[0]):
        theirs = -theirs  # its positive class is our negative one
    ours = fitted.values[:, 0]
    return theirs.shape == ours.shape and _near(theirs, ours, 1.0 if scene.model.has_margins else 0.0)


def _pairwise(estimator: Any, seen: Any) -> Array:
    """f for each pair of classes. The user's estimator is left as it is."""
    twin = object.__new__(type(estimator))
    vars(twin).update(vars(estimator), decision_function_shape="ovo")
    return np.asarray(twin.decision_function(seen))


def _near(theirs: Array, ours: Array, margin: float) -> bool:
    size = max(np.ptp(theirs), margin, 1e-6 * np.abs(theirs).max())
    return bool(np.abs(theirs - ours).max() <= _VISIBLE * size)
