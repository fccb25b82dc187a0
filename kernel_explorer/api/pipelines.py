"""The steps of a scikit-learn Pipeline or search, and what they do to points and to the names of their features."""

from typing import Any

from kernel_explorer.errors import InputError


def steps_of(whole: Any) -> list[Any]:
    """In order, with the estimator last. A search stands for its best estimator, and pipelines may be nested."""
    if hasattr(whole, "best_estimator_"):
        return steps_of(whole.best_estimator_)
    if hasattr(whole, "refit") and hasattr(whole, "estimator"):
        raise InputError(f"This {type(whole).__name__} has no best_estimator_: fit it first, with refit=True.")
    if not hasattr(whole, "steps"):
        return [whole]
    return [part for _, step in whole.steps if step not in (None, "passthrough") for part in steps_of(step)]


def transformed(steps: list[Any], X: Any, name: str = "X") -> Any:
    for step in steps:
        try:
            X = step.transform(X)
        except (ValueError, TypeError, KeyError, AttributeError) as reason:
            raise InputError(f"{type(step).__name__} cannot transform {name}: {first_line(reason)}") from reason
    return X


def is_scaler(step: Any) -> bool:
    """Whether it only shifts and stretches each column, which can be undone."""
    return hasattr(step, "scale_") and hasattr(step, "inverse_transform")


def names_after(steps: list[Any], width: int) -> tuple[str, ...]:
    """For the `width` columns that these steps give. A column whose values have changed never keeps its bare name."""
    names = getattr(steps[0], "feature_names_in_", None)
    if names is None and (count := getattr(steps[0], "n_features_in_", 0)):
        names = ["x"] if count == 1 else [f"x{i + 1}" for i in range(count)]
    given, change = set(() if names is None else names), ""
    try:
        for step in steps:
            names = step.get_feature_names_out(getattr(step, "feature_names_in_", names))
            if is_scaler(step):
                change = change or " (scaled)"
            elif not (hasattr(step, "get_support") or "Imputer" in type(step).__name__):
                change = " (transformed)"
    except (AttributeError, ValueError):
        names = None
    if names is None or len(names) != width:
        return tuple(f"feature {i + 1}" for i in range(width))
    return tuple(f"{name}{change if name in given else ''}" for name in names)


def first_line(reason: Exception) -> str:
    return next(iter(str(reason).strip().splitlines()), type(reason).__name__)[:300]
