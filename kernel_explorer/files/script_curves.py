"""The calls with which the copied script gets the numbers of Tuning's curves, and its bias and variance."""

import numpy as np

from kernel_explorer.datasets.dataset import label_order
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.files.script_points import filled_code
from kernel_explorer.files.script_values import array_code, model_code
from kernel_explorer.kernels import expression
from kernel_explorer.scene.choices import generate
from kernel_explorer.scene.scene import Scene, Source
from kernel_explorer.views.tuning.fresh import fresh_source
from kernel_explorer.views.tuning.learning import blank_learning
from kernel_explorer.views.tuning.score_map import check_scorable
from kernel_explorer.views.tuning.settings import TuningSettings
from kernel_explorer.views.tuning.validation import blank_curves


def validation_code(fitted: SceneFit, imports: set[str]) -> list[str]:
    scene, settings = fitted.scene, fitted.scene.view.get(TuningSettings)
    curves = blank_curves(scene, settings)
    name, values = curves.axis.ref.name, array_code(np.array(curves.axis.values))
    arguments = [*_problem(scene, None, imports), f"parameter={name!r}", "values=values"]
    if scene.data.test.any():
        arguments.append(_test_points(scene))
    if settings.points == "all":
        arguments.append("all_points=True")
    call = _call("ke.validation_curve", [*arguments, f"folds={settings.folds}", f"seed={settings.seed}"])
    return [f"values = {values}\nvalidation_curve = {call}\n{_printing('validation_curve', name, curves.names)}"]


def learning_code(fitted: SceneFit, imports: set[str]) -> list[str]:
    scene, settings = fitted.scene, fitted.scene.view.get(TuningSettings)
    names, source = blank_learning(scene, settings).names, fresh_source(scene)
    arguments = _problem(scene, source, imports)
    if source is None:
        arguments.append(f"folds={settings.folds}")
    call = _call("ke.learning_curve", [*arguments, f"seed={settings.seed}"])
    return [f"learning_curve = {call}\n{_printing('learning_curve', 'n', names)}"]


def variance_code(fitted: SceneFit, imports: set[str]) -> list[str]:
    scene, settings = fitted.scene, fitted.scene.view.get(TuningSettings)
    check_scorable(scene, 1)
    arguments = [*_problem(scene, fresh_source(scene), imports), f"samples={settings.samples}", f"seed={settings.seed}"]
    return [f"parts = {_call('ke.bias_and_variance', arguments)}\nprint(parts)"]


def _call(function: str, arguments: list[str]) -> str:
    lines = "".join(f"    {argument},\n" for argument in arguments)
    return f"{function}(\n{lines})"


def _printing(curve: str, along: str, names: tuple[str, ...]) -> str:
    return f'for value, errors in {curve}.items():\n    print({along!r}, value, "{", ".join(names)} errors:", *errors)'


def _problem(scene: Scene, source: Source | None, imports: set[str]) -> list[str]:
    """The arguments that the three functions share. With a source, the points are that generator's."""
    data = scene.data
    arguments = [_generated(scene, source)] if source else [_among_training_points(scene, "X"), "y"]
    arguments += [f"kernel={expression(scene.full_kernel)!r}", f"model={model_code(scene.model, imports)}"]
    arguments.append(f"task={scene.task!r}")
    if scene.scaled and data.dimension:
        arguments.append("scaled=True")
    if data.pixel_shape and not source:
        arguments.append(f"pixels='{data.pixel_shape.width}x{data.pixel_shape.height}'")
    if data.gaps is not None:
        arguments.append("gaps=np.isnan(X)")
    if scene.split.last and not source:
        arguments.append(f"times={_times(scene)}")
    if data.weights is not None:
        arguments.append("sample_weight=sample_weight")
    if data.classes and data.classes != _default_classes(scene, source):
        arguments.append(f"classes={list(data.classes)!r}")
    if scene.class_weight and scene.classes is not None:
        arguments.append(f"class_weight={_class_weight(scene)!r}")
    if scene.threshold:
        arguments.append(f"threshold={float(scene.threshold)!r}")
    return arguments


def _times(scene: Scene) -> str:
    """The place in time of each training point."""
    places = np.unique(scene.data.moments[scene.data.train], return_inverse=True)[1]
    return (
        "np.arange(len(X))" if (places == np.arange(len(places))).all() else array_code(places).replace("\n", "\n    ")
    )


def _class_weight(scene: Scene) -> str | dict[str, float]:
    if scene.class_weight == "balanced":
        return "balanced"
    return {scene.data.classes[index]: float(weight) for index, weight in scene.class_weight}


def _default_classes(scene: Scene, source: Source | None) -> tuple[str, ...]:
    """What the functions take `classes` to be if it is left out."""
    data = scene.data
    if source:
        return generate(source).classes or data.classes
    if scene.classes is None:  # y holds numbers, so there are no classes to give
        return data.classes
    labels = [data.classes[index] for index in np.unique(data.targets[data.train])]
    return tuple(labels[i] for i in label_order(labels))


def _generated(scene: Scene, source: Source) -> str:
    data, made = scene.data, generate(source)
    arguments = [repr(source.name), f"n={source.n}", f"noise={source.noise!r}", f"seed={source.seed}"]
    if data.dimension and data.features != made.features:
        arguments.append(f"features={list(data.features)!r}")
    if held_out := np.flatnonzero(data.test[: len(made)]).tolist():
        arguments.append(f"held_out={held_out}")
    return f"ke.Generated({', '.join(arguments)})"


def _among_training_points(scene: Scene, points: str) -> str:
    """A given matrix keeps only the columns of the training points. Each row starts with its own column's number."""
    return f"{points}[:, 1 + X[:, 0].astype(int)]" if scene.data.kind == "matrix" else filled_code(scene, points)


def _test_points(scene: Scene) -> str:
    data = scene.data
    parts = [_among_training_points(scene, "X_test"), "y_test"]
    if data.weights is not None:
        parts.append(repr(data.weights[data.test].tolist()))
    return f"test=({', '.join(parts)})"
