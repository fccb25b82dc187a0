"""The arguments of the error curves as a scene, which is what the window's Tuning pages compute from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.api.arguments import checked, items_of, point_names
from kernel_explorer.api.gallery import gallery_data
from kernel_explorer.api.scenes import scene_of
from kernel_explorer.datasets.dataset import Dataset, label_order, label_text
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Kernel
from kernel_explorer.kernels.precomputed import NO_COLUMN
from kernel_explorer.models import Model
from kernel_explorer.models.fitting.columns import Names, by_name, reordered, row_names
from kernel_explorer.models.fitting.new_points import as_rows
from kernel_explorer.models.fitting.weights import checked_class_weight, checked_weights
from kernel_explorer.scene.choices import keep_features
from kernel_explorer.scene.scene import Scene, Source, Split


@dataclass(frozen=True)
class Generated:
    """A generated set of the gallery. Given in place of X and y, it lets fresh samples of the same kind be drawn.

    name, n, noise, seed: as for `ke.gallery`.
    features: the names of the columns to keep. The default is all of them.
    held_out: the rows that are not training points.

    >>> list(ke.bias_and_variance(ke.Generated("wave", n=20), samples=3))
    ['bias^2', 'variance', 'noise', 'error']
    """

    name: str
    n: int | None = None
    noise: float | None = None
    seed: int | None = None
    features: Sequence[str] = ()
    held_out: Sequence[int] = ()


def curve_scene(
    X: Any,
    y: Any,
    kernel: Kernel | str | None,
    model: Model | None,
    *,
    task: str | None = None,
    sample_weight: Any = None,
    class_weight: Any = None,
    scaled: bool = False,
    threshold: float = 0.0,
    classes: Iterable[Any] | None = None,
    pixels: str | tuple[int, int] | None = None,
    gaps: Any = None,
    times: Any = None,
) -> Scene:
    """`ke.validation_curve` describes the options."""
    names = None if classes is None else tuple(map(label_text, classes))
    if names is not None and len(set(names)) < len(names):
        raise InputError("classes names a label twice.")
    if not isinstance(X, Generated):
        scene = _scene_of_points(X, y, kernel, model, task, sample_weight, scaled, pixels)
        scene = _with_classes(scene, names or _sorted(scene.data.classes))
    elif y is None and sample_weight is None:
        scene = _generated_scene(X, kernel, model, task, scaled, names)
    else:
        raise InputError("A ke.Generated brings its own y, and takes no sample_weight: leave those out.")
    if not isinstance(threshold, int | float | np.number) or not np.isfinite(threshold):
        raise InputError(f"threshold must be a finite number, not {threshold!r:.40}.")
    scene = _with_gaps_and_times(scene, gaps, times)
    return replace(_with_class_weight(scene, class_weight), threshold=float(threshold))


def with_test_points(scene: Scene, columns: Names | None, test: Any) -> Scene:
    """`test` is (X_test, y_test), or those and their weights. `columns` are those of the training points' frame."""
    X_test, y_test, *weights = points_and_labels(test, "test", "X_test, y_test")
    data = scene.data
    items, _ = items_of(by_name(as_rows(X_test, data.pixel_shape), columns))
    if not len(items):
        raise InputError("X_test has no points.")
    if data.kind == "matrix" and items.ndim == 2:
        items = np.column_stack([np.full(len(items), NO_COLUMN), items])
    if items.shape[1:] != data.items.shape[1:] or type(items.item(0)) is not type(data.items.item(0)):
        raise InputError("X_test must hold the same kind of item as X, with the same columns.")
    if reordered(row_names(X_test), row_names(y_test)):
        raise InputError("X_test and y_test have the same index in different orders: pass y_test.loc[X_test.index].")
    targets = np.asarray(y_test) if data.labelled else np.zeros(len(items), int)
    targets = targets[:, 0] if targets.shape[1:] == (1,) else targets
    if targets.shape != (len(items),):
        raise InputError(f"y_test must have one value for each of the {len(items):,} rows of X_test.")
    if data.classes:
        labels = [label_text(label) for label in targets.tolist()]
        if set(labels).isdisjoint(data.classes):
            raise InputError(
                f"y_test has none of the labels of y: it has {labels[0]!r:.40}, and y {data.classes[0]!r:.40}."
            )
        data = replace(data, classes=tuple(dict.fromkeys([*data.classes, *labels])))
        targets = np.array([data.classes.index(label) for label in labels], int)
    elif targets.dtype.kind not in "biuf":
        raise InputError("y_test must hold numbers, as y does.")
    longer = data.with_points(items, targets, test=True)
    if longer.names is not None and (names := point_names(X_test)) is not None:
        longer = replace(longer, names=np.append(longer.names[: len(data)], names))
    if weights:  # unlike the training points', they may all be 0
        own = checked_weights(weights[0], len(items)) if np.any(weights[0]) else np.zeros(len(items))
        longer = replace(longer, weights=np.append(data.all_weights, own))
    return replace(scene, data=longer)


def points_and_labels(given: Any, name: str, parts: str) -> Sequence[Any]:
    if not (isinstance(given, tuple | list) and len(given) in (2, 3)):
        raise InputError(f"{name} must be ({parts}), or ({parts}, weights).")
    return given


def _scene_of_points(
    X: Any,
    y: Any,
    kernel: Kernel | str | None,
    model: Model | None,
    task: str | None,
    sample_weight: Any,
    scaled: bool,
    pixels: str | tuple[int, int] | None,
) -> Scene:
    given = checked(X, y, kernel, model, task, sample_weight, pixels=pixels)
    pictures = given.pixel_shape is not None
    if scaled and given.kind == "vector":  # a default γ must suit the points as the kernel sees them
        seen = Scaler.learned(given.items, given.sample_weight, together=pictures)(given.items)
        shape = given.pixel_shape and given.pixel_shape[::-1]
        again = checked(seen, given.targets, kernel, model, task, given.sample_weight, pixels=shape)
        given = replace(given, kernel=again.kernel)
    return replace(scene_of(given), scaled=bool(scaled))


def _generated_scene(
    wanted: Generated,
    kernel: Kernel | str | None,
    model: Model | None,
    task: str | None,
    scaled: bool,
    names: tuple[str, ...] | None,
) -> Scene:
    data, recipe = _generated_data(wanted, names), GALLERY[wanted.name]
    train = data.take(data.train)
    X = train.items[:, 1 + data.train] if data.kind == "matrix" else train.items
    scene = _scene_of_points(
        X, train.targets, kernel, model, task, None, scaled, data.pixel_shape and data.pixel_shape[::-1]
    )
    source = Source(
        wanted.name,
        recipe.n if wanted.n is None else int(wanted.n),
        recipe.noise if wanted.noise is None else float(wanted.noise),
        recipe.seed if wanted.seed is None else int(wanted.seed),
    )
    scene = replace(scene, data=data, source=source)
    if task not in (None, scene.task):
        raise InputError(f"With this model, {wanted.name} is for {scene.task}, not {task}.")
    return scene


def _generated_data(wanted: Generated, names: tuple[str, ...] | None) -> Dataset:
    data = gallery_data(wanted.name, wanted.n, wanted.noise, wanted.seed)
    if len(wanted.features):
        data = keep_features(data, list(wanted.features))
    if not set(wanted.held_out) <= set(range(len(data))):
        raise InputError(f"held_out must hold row numbers from 0 to {len(data) - 1:,}.")
    if names is not None:
        if not data.classes or len(names) < len(data.classes):
            raise InputError(f"classes needs a name for each class of {wanted.name}, which has {len(data.classes)}.")
        data = replace(data, classes=names)
    return replace(data, test=np.isin(np.arange(len(data)), list(wanted.held_out)))


def _with_gaps_and_times(scene: Scene, gaps: Any, times: Any) -> Scene:
    data = scene.data
    if gaps is not None:
        if not data.dimension or np.shape(gaps) != data.items.shape:
            raise InputError("gaps must be a mask with the shape of X, which must hold numbers.")
        data = replace(data, gaps=np.asarray(gaps, bool))
    if times is not None:
        if np.ndim(times) != 1 or np.asarray(times).dtype.kind not in "iuf":
            raise InputError("times must hold a number for each point.")
        return replace(scene, data=replace(data, times=np.asarray(times, float), dates=()), split=Split(last=True))
    return replace(scene, data=data)


def _sorted(labels: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(labels[i] for i in label_order(labels))


def _with_classes(scene: Scene, names: tuple[str, ...]) -> Scene:
    """The scene with its classes numbered in this order, on which the folds and samples depend."""
    data = scene.data
    if not data.classes:
        if names:
            raise InputError("classes is for classification, and y is being read as numbers.")
        return scene
    for label in data.classes:
        if label not in names:
            raise InputError(f"classes lacks {label!r:.40}, which is in y.")
    numbers = np.array([names.index(label) for label in data.classes])
    return replace(scene, data=replace(data, classes=names, targets=numbers[data.targets]))


def _with_class_weight(scene: Scene, class_weight: Any) -> Scene:
    if class_weight is None:
        return scene
    if scene.classes is None:
        raise InputError(f"class_weight needs classes, and the {scene.model.title} here has none. Use sample_weight.")
    if hasattr(class_weight, "items"):
        class_weight = {label_text(label): weight for label, weight in class_weight.items()}
    numbers = {label: i for i, label in enumerate(scene.data.classes)}
    scene = replace(scene, class_weight=checked_class_weight(class_weight, numbers))
    if scene.loss_weights is not None and not scene.model.takes_weights:
        raise InputError(f"{scene.model.title} takes no sample_weight or class_weight.")
    return scene
