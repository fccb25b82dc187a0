"""Tuning's error curves, and its bias and variance, as Python source for the copied script."""

from textwrap import dedent

from kernel_explorer.analysis.copies import copy_groups
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.files.script_folds import (
    by_training_point,
    counted_code,
    errors_code,
    filled,
    fitting_code,
    fresh_points_code,
    fresh_rows_code,
    gallery_code,
    own_points_code,
    sample_code,
    setting_code,
    splits_code,
)
from kernel_explorer.files.script_values import array_code
from kernel_explorer.views.tuning.fresh import fresh_points, fresh_source
from kernel_explorer.views.tuning.learning import blank_learning, draws
from kernel_explorer.views.tuning.settings import TuningSettings
from kernel_explorer.views.tuning.validation import blank_curves
from kernel_explorer.views.tuning.variance import no_fits

_VALIDATION = """
    validation_curve = {{}}
    for value, setting in settings.items():
        training, held_out = errors(np.arange(len(X)), np.arange(len(X), len(points)), *setting)
        validation = np.mean([errors(rows, held, *setting)[1] for rows, held in splits])
        validation_curve[value] = training, validation{test}
        print({name!r}, value, "{names} errors:", *validation_curve[value])
"""
_LEARNING = """
    learning_curve = {{}}
    for n, count in {counts}.items():  # the size of the samples, and how many there are
        each = [errors(sample(rows, n, [{seed}, i, n]), held, *setting) for i, (rows, held) in enumerate({splits})]
        learning_curve[n] = np.mean(each, axis=0)
        print("n", n, "{names} errors:", *learning_curve[n])
"""
_FITS = """
    predicted, unseen = [], []
    for i in range({count}):
        drawn = sample(rows, {size}, [{seed}, i]{replace})
        if predictions := fitted(drawn, *setting):
            predicted.append(predictions(held))
            unseen.append(~np.isin({held}, {drawn}))
    unseen = np.reshape(unseen, (-1, len(held)))
    used = unseen.sum(axis=0) > 1  # a point is judged by the fits that did not see it
    predicted, judged = np.reshape(predicted, unseen.shape)[:, used], held[used]
    shares = unseen[:, used] / unseen[:, used].sum(axis=0)
"""
_CLASS_PARTS = """
    votes = np.array([(shares * (predicted == each)).sum(axis=0) for each in range({classes})])
    parts = {{
        "bias + noise": votes.argmax(axis=0) != targets[judged],
        "variance": 1 - votes.max(axis=0),
        "error": (shares * (predicted != targets[judged])).sum(axis=0),
    }}
"""
_NUMBER_PARTS = """
    mean = (shares * predicted).sum(axis=0)
    variance = (shares * (predicted - mean) ** 2).sum(axis=0)
    parts = {{{parts}}}
    parts["error"] = sum(parts.values())
"""
_WITHOUT_TRUTH = '"bias^2 + noise": (mean - targets[judged]) ** 2, "variance": variance'
_WITH_TRUTH = '"bias^2": (mean - truth[judged]) ** 2, "variance": variance, "noise": (targets - truth)[judged] ** 2'
_PARTS = """
    parts = {name: float(average(values, judged)) for name, values in parts.items() if len(judged)}
    print(parts)
"""


def validation_code(fitted: SceneFit, imports: set[str]) -> list[str]:
    scene = fitted.scene
    settings = scene.view.get(TuningSettings)
    curves = blank_curves(scene, settings)
    ref, tested = curves.axis.ref, len(curves.names) > 2
    lines = "".join(
        f"    {value!r}: ({setting_code(ref.set(scene, value), imports)}),\n" for value in curves.axis.values
    )
    loop = filled(_VALIDATION, name=ref.name, names=", ".join(curves.names), test=", held_out" * tested)
    tools = own_points_code(scene), *fitting_code(scene, imports), errors_code(scene), splits_code(scene, settings)
    return [*tools, f"settings = {{\n{lines}}}\n{loop}"]


def learning_code(fitted: SceneFit, imports: set[str]) -> list[str]:
    scene = fitted.scene
    settings, source = scene.view.get(TuningSettings), fresh_source(scene)
    curves = blank_learning(scene, settings)
    counts = {int(n): draws(n) if source else settings.folds for n in curves.axis.values}
    splits = "[split] * count" if source else "splits"
    loop = filled(_LEARNING, counts=counts, seed=settings.seed, splits=splits, names=", ".join(curves.names))
    if source:
        fresh = fresh_points(scene, source)
        points, split = fresh_points_code(scene), f"{fresh_rows_code(fresh)}\nsplit = rows, held"
    else:
        points, split = own_points_code(scene), splits_code(scene, settings)
    tools = points, *fitting_code(scene, imports), errors_code(scene), sample_code(scene), split
    return [*tools, f"setting = {setting_code(scene, imports)}\n{loop}"]


def variance_code(fitted: SceneFit, imports: set[str]) -> list[str]:
    scene = fitted.scene
    settings = scene.view.get(TuningSettings)
    found = no_fits(scene, settings, None)
    fresh, names = found.fresh, {"held": "held", "drawn": "drawn"}
    known = fresh is not None and fresh.truth is not None
    lines = [fresh_rows_code(fresh)] if fresh else [f"rows = {counted_code(scene)}", "held = rows"]
    if not fresh and len(found.held) < len(found.pool.items):
        lines[-1] = f"held = rows[{array_code(found.held)}]"
    if not fresh and (groups := copy_groups(found.pool.items, scene.data.kind)).max() < len(groups) - 1:
        lines.append(f"group = {array_code(by_training_point(scene, groups))}  # copies of a point share a number")
        names = {name: f"group[{name}]" for name in names}
    lines += [f"truth = {gallery_code(scene, 0.0)}[1]"] if known else []
    lines.append(f"setting = {setting_code(scene, imports)}")
    size, replace = ("len(X)", "") if fresh else ("len(rows)", ", replace=True")
    lines.append(filled(_FITS, count=settings.samples, size=size, seed=settings.seed, replace=replace, **names))
    if scene.classes is None:
        lines.append(filled(_NUMBER_PARTS, parts=_WITH_TRUTH if known else _WITHOUT_TRUTH))
    else:
        lines.append(filled(_CLASS_PARTS, classes=len(scene.classes)))
    points = fresh_points_code(scene) if fresh else own_points_code(scene)
    return [points, *fitting_code(scene, imports), sample_code(scene), "\n".join([*lines, dedent(_PARTS).strip()])]
