"""scikit-learn's estimators in our terms. They are known by name, so that scikit-learn need not be imported."""

import warnings
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from kernel_explorer.api.arguments import Arguments, checked, items_of
from kernel_explorer.api.scenes import scene_of
from kernel_explorer.api.sparse_points import gamma_by_rule
from kernel_explorer.datasets.dataset import label_text
from kernel_explorer.engine.scene_fit import fit_scene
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
    " Fit it again, or open it with ke.explore(X, y, model=estimator)."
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


def scene_of_estimator(whole: Any, X: Any, y: Any, sample_weight: Any) -> tuple[Arguments, Scene]:
    """A StandardScaler that learned from X becomes Standardise. Other steps are applied to the points."""
    whole = getattr(whole, "best_estimator_", whole)
    steps = [step for _, step in getattr(whole, "steps", [("", whole)]) if step not in (None, "passthrough")]
    *before, estimator = steps
    estimator = getattr(estimator, "best_estimator_", estimator)
    model, seen = model_of(estimator), X
    if not any(name.endswith("_") and not name.startswith("_") for name in vars(estimator)):
        raise InputError(f"This {type(estimator).__name__} has not been fitted: call its fit(X, y) first.")
    if sample_weight is None and hasattr(estimator, "fit_"):  # ours remember theirs, until they are pickled
        sample_weight = estimator.fit_.arguments.sample_weight if len(estimator.fit_.items) == np.shape(X)[0] else None
    for step in before:
        seen = step.transform(seen)
    points, kind = items_of(seen)
    gamma = vars(estimator).get("_gamma") or (gamma_of(estimator, points) if kind == "vector" else 1.0)
    if (kernel := kernel_of(estimator, gamma)) is None:
        raise InputError(f"There is no kernel here for kernel={estimator.kernel!r:.60}. Use a name or a ke kernel.")
    task = None
    if "novelty" not in model.tasks:
        task = "classification" if hasattr(estimator, "classes_") else "regression"
    given = checked(seen, y, kernel, model, task, sample_weight, _class_weight(estimator, sample_weight))
    scene = scene_of(given)
    if before and given.kind == "vector":
        scene = _in_own_units(scene, before, X)
    _warn_unless_same(scene, estimator, seen)
    return given, scene


def _class_weight(estimator: Any, sample_weight: Any) -> Any:
    """scikit-learn's own NuSVC ignores class_weight, and its `balanced` takes no account of sample weights."""
    ignored = type(estimator).__name__ == "NuSVC" and not hasattr(estimator, "gap_")
    if ignored or getattr(estimator, "class_weight", None) is None:
        return None
    if estimator.class_weight == "balanced" and sample_weight is None:
        return "balanced"
    return dict(zip(estimator.classes_.tolist(), estimator.class_weight_.tolist(), strict=True))


def _in_own_units(scene: Scene, steps: list[Any], X: Any) -> Scene:
    """`scene` holds the points as these steps leave them."""
    if len(steps) > 1 or np.shape(X)[1:] != (scene.data.dimension,) or not hasattr(steps[0], "scale_"):
        return scene
    (points, _), data = items_of(X), scene.data
    names = tuple(map(str, getattr(steps[0], "feature_names_in_", data.features)))
    own = replace(scene, data=replace(data, items=points, features=names, file_columns=names), scaled=True)
    if np.allclose(own.inputs, scene.inputs, rtol=0, atol=1e-6) or _scales_alike(own, steps[0], X):
        return own
    names = tuple(f"{name} (scaled)" for name in names)
    return replace(scene, data=replace(data, features=names, file_columns=names))


def _scales_alike(scene: Scene, scaler: Any, X: Any) -> bool:
    """Whether the points are float32, which the scaler would round, and it scales them as we do in float64."""
    single = np.asarray(X).dtype == np.float32
    return single and np.allclose(scaler.transform(X.astype(float)), scene.inputs, rtol=0, atol=1e-5)


def _warn_unless_same(scene: Scene, estimator: Any, seen: Any) -> None:
    fitted = fit_scene(scene)
    if not fitted.fit.has_model:
        return
    if fitted.output_count > 1:
        names = np.array(scene.data.classes)[fitted.predicted]
        same = np.mean(names == [label_text(each) for each in estimator.predict(seen).tolist()]) > 1 - _VISIBLE
    else:
        theirs = np.ravel(getattr(estimator, "decision_function", estimator.predict)(seen))
        if scene.classes is not None and scene.class_names[0] != label_text(estimator.classes_.tolist()[0]):
            theirs = -theirs  # its positive class is our negative one
        margin = 1.0 if scene.model.has_margins else 0.0
        size = max(np.ptp(theirs), margin, 1e-6 * np.abs(theirs).max())
        same = np.abs(theirs - fitted.values[:, 0]).max() <= _VISIBLE * size
    if not same:
        warnings.warn(
            "The window's fit differs from the estimator's. It solves the same problem exactly on the X and y given,"
            " so pass the points and the sample_weight that the estimator was fitted to.",
            stacklevel=4,
        )
