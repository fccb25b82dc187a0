"""A fit in words: the status line, and what hovering says."""

import re

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset, label_values
from kernel_explorer.datasets.dates import SECOND, date_text
from kernel_explorer.engine.scene_fit import SceneFit, Score, log_evidence
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import Custom, Kernel, expression, parts
from kernel_explorer.models import Fit, Model, Role
from kernel_explorer.scene.parameter_refs import ParameterRef
from kernel_explorer.scene.scene import Scene

_ROUNDING_GAP = 1e-12  # the digits of a smaller gap are only rounding
_ADVICE = re.compile(r"[:.] (raise|lower|use|try|choose|allow|standardise|regularise)\b.*", re.IGNORECASE)


def status_word(fitted: SceneFit) -> str:
    fit = fitted.fit
    return "solving…" if fit.interrupted else fit.status.replace("no-model", "no model")


def summary(fitted: SceneFit) -> list[str]:
    """The fit in phrases, such as '26 support vectors', '3 of 50 wrong' and 'margin 0.52'."""
    fit = fitted.fit
    if not fit.has_model:
        return [counted(len(fitted.scene.data), "point")]
    found = [counted(len(fit.support), "support vector")] if _has_support(fit) else []
    if fit.model.counts_mistakes:
        found.append(f"{counted(fit.mistakes, 'mistake')} while learning")
    for name, score in fitted.scores().items():
        found.append(_score_words(fit, name, score))
    if fit.margin is not None:
        found.append(f"margin {number(fit.margin)}")
    if (evidence := log_evidence(fit)) is not None:
        found.append(f"log evidence {number(evidence, 5)}")
    if fit.model.compares_means and fit.valid_kernel and len(fit.norms) == 1:
        found.append(f"MMD² {number(fit.norms[0] ** 2)}")
    if fit.threshold:
        found.append(f"threshold {number(fit.threshold)}")
    if fit.flat.any():
        found.append(flatness(fitted))
    return found


def _score_words(fit: Fit, name: str, score: Score) -> str:
    """`name` is "train" or "test"."""
    if fit.task == "regression":
        explained = "" if np.isnan(score.r_squared) else f"R² {number(score.r_squared)}, "
        text = f"{explained}RMSE {number(score.rmse)}"
    elif name == "train" and len(fit.isolated):
        text = f"{counted(score.wrong, 'outlier')} of {score.points:,}, {len(fit.isolated):,} of them isolated"
    else:
        text = f"{score.wrong:,} of {score.points:,} {'wrong' if fit.task == 'classification' else 'outside'}"
    return f"test: {text}" if name == "test" else text


def flatness(fitted: SceneFit) -> str:
    """What to say of a fit in which some w is 0."""
    fit = fitted.fit
    if len(fit.flat) == 1:
        return "flat: w = 0" if fit.task == "regression" else "no boundary: w = 0"
    count = int(fit.flat.sum())
    return f"no boundary for {fitted.output_names()[fit.flat.argmax()] if count == 1 else f'{count:,} pairs'}"


def shown_gap(fit: Fit, digits: int) -> str:
    """The duality gap, where that is what proved the fit or what is still to be closed."""
    if fit.gap is None or proof_words(fit):
        return ""
    return number(fit.gap, digits) if fit.gap >= _ROUNDING_GAP else f"below {number(_ROUNDING_GAP)}"


def proof_words(fit: Fit) -> str:
    """What proved an optimal fit, where the duality gap did not."""
    return {"conditions": "KKT conditions hold to rounding", "separation": "no point is wrong"}.get(fit.proof or "", "")


def baseline_words(fitted: SceneFit) -> str:
    """How the simplest answer would do on the test points, or else the training points. Empty if there is none."""
    if (baseline := fitted.baseline()) is None:
        return ""
    score = baseline.score
    if not isinstance(baseline.answer, str):
        return f"Always answering the mean, {number(baseline.answer)}, would have an RMSE of {number(score.rmse)}."
    answer = baseline.answer if len(baseline.answer) <= 24 else f"{baseline.answer[:23]}…"
    return f"Always answering “{answer}” would get {score.wrong:,} wrong ({1 - score.accuracy:.1%})."


def split_words(scene: Scene) -> str:
    """Which points are held out. Empty if none are."""
    data, split = scene.data, scene.split
    if not data.test.any():
        return ""
    if split.last:
        return f"the last {int(data.test.sum()):,} {'by date' if data.chronology is not None else 'in row order'}"
    return f"{int(data.test.sum()):,} {f'at random, with seed {split.seed}' if split.fraction else 'as given'}"


def status_line(fitted: SceneFit) -> str:
    return " · ".join([*summary(fitted), status_word(fitted)])


def alphas(fitted: SceneFit) -> Array:
    """α per point and output: the multiplier |β| where the model has one, else the signed coefficient."""
    return np.abs(fitted.coef) if _has_multipliers(fitted.fit) else fitted.coef


def alpha_name(fit: Fit) -> str:
    """What `alphas` gives."""
    return "α" if _has_multipliers(fit) else "β"


def role_names(fitted: SceneFit) -> Array:
    """A word or two per point."""
    fit = fitted.fit
    free = "on the tube" if fit.task == "regression" else "on the margin"
    names = ["", free, "at the bound"] if _has_support(fit) else ["", "in the sum", "in the sum"]
    return np.where(fitted.scene.data.test, "test", np.array(names)[fitted.roles])


def describe_point(fitted: SceneFit, row: int, with_fit: bool = True) -> list[str]:
    data, fit = fitted.scene.data, fitted.fit
    label = data.classes[data.targets[row]] if data.classes else number(data.targets[row], 4)
    lines = [title] if (title := item_label(data, row)) != f"point {row}" else []
    if data.kind == "text" and title != data.items[row]:
        lines.append(str(data.items[row]))
    lines.append(f"Point {row} · {data.target} {label}" if data.labelled else f"Point {row}")
    if with_fit and fit.task == "classification" and fitted.wrong[row]:
        lines[-1] += f", mistaken for {data.classes[fitted.predicted[row]]}"
    if data.weights is not None:
        lines[-1] += f" · weight {number(data.weights[row])}"
    lines += describe_dates(data, data.items[row], np.full(data.dimension, SECOND / 2))
    if not (with_fit and fit.has_model):
        return lines
    alpha = alphas(fitted)[row]
    output = int(np.argmax(np.abs(alpha)))
    name = alpha_name(fit)
    if len(alpha) == 1:
        weight = "" if data.test[row] else f"{name} = {number(alpha[0])}, "
        lines.append(f"{weight}f = {number(fitted.values[row, 0])}")
    elif alpha[output]:
        pair = fitted.output_names()[output]
        lines.append(f"{name} = {number(alpha[output])}, f = {number(fitted.values[row, output])} in {pair}")
    elif not data.test[row]:
        lines.append("α = 0 against every other class")
    return [*lines, _role_sentence(fitted, row)]


def describe_dates(data: Dataset, item: Array, within: Array) -> list[str]:
    """A line with the item's first few dates, if it has any, no more exact than `within` days of each feature."""
    columns = [i for i, name in enumerate(data.features[: data.dimension]) if name in data.dates]
    dates = [f"{data.features[i]} {date_text(item[i], within[i])}" for i in columns[:3]]
    return [" · ".join(dates)] if dates else []


def describe_place(fitted: SceneFit, item: Array) -> str:
    """f at one item in the user's units, and what that predicts."""
    fit, classes = fitted.fit, fitted.scene.data.classes
    values = fitted.outputs(item[None])
    predicted = fit.predictions(values)[0]
    text = f"f = {number(values[0, 0])}"
    if log_evidence(fit) is not None:
        return f"{text}, with standard deviation {number(fit.std(fitted.scene.scaler(item[None]))[0], 2)}"
    if fit.task != "classification":
        return text if fit.task == "regression" else f"{text} → {'inside' if predicted > 0 else 'outside'}"
    if values.shape[1] > 1:
        closest = fitted.closest_contest(values[0])
        text = f"f = {number(values[0, closest])} in {fitted.output_names()[closest]}"
    if fit.model.probabilistic:
        text += f", probability {fit.probability(fitted.scene.scaler(item[None])).max():.0%}"
    if label_values(classes):  # a bare number would read as a value of f
        return f"{text} → class {classes[predicted]}"
    return f"{text} → {classes[predicted]}"


def _has_support(fit: Fit) -> bool:
    return fit.model.sparse and not fit.model.counts_mistakes


def _has_multipliers(fit: Fit) -> bool:
    """Whether β = αy with α ≥ 0."""
    return fit.task != "regression" and (fit.model.sparse or fit.model.probabilistic)


def _role_sentence(fitted: SceneFit, row: int) -> str:
    fit, role = fitted.fit, fitted.roles[row]
    if fitted.scene.data.test[row]:
        return "A test point: the model never sees it."
    if not fitted.scene.data.all_weights[row]:
        return "Its weight is 0, so it has no say."
    if fit.model.counts_mistakes:
        return "α counts the times it was got wrong." if role else "Never got wrong, so it has no say."
    if fit.model.compares_means:
        return "Its bump is one of those that its class's mean averages."
    if row in fitted.scene.data.train[fit.isolated]:
        return "An outlier, though not outside: hardly any other point is like it."
    if not fit.model.sparse:
        return "Every point has a say; the worse it is fitted, the more."
    edge, beyond = {
        "classification": ("on the margin", "inside the margin, or beyond it"),
        "regression": ("on the edge of the tube", "outside the tube"),
        "novelty": ("on the frontier", "outside the frontier"),
    }[fit.task]
    if role == Role.NONE:
        return "Not a support vector: it has no say in f."
    if role == Role.FREE:
        return f"A support vector exactly {edge}."
    if "C" not in fit.model.values():
        return f"A support vector at the bound: {beyond}."
    bound = "C" if fit.loss_weights is None else "C × its weight"
    return f"A support vector at the bound, {bound}: {beyond}."


def item_label(data: Dataset, row: int) -> str:
    """Its name, its text, the name of its column in a given matrix, or else its number."""
    if data.names is not None and data.names[row]:
        return str(data.names[row])
    if data.kind == "text":
        return str(data.items[row])
    named = data.kind == "matrix" and len(data.features) == data.items.shape[1] - 1
    name = data.features[int(data.items[row, 0])] if named else ""
    return name if any(map(str.isalpha, name)) else f"point {row}"


def has_names(data: Dataset) -> bool:
    """Whether `item_label` gives more than the points' numbers."""
    return data.names is not None or (len(data) > 0 and item_label(data, 0) != "point 0")


def parameter_title(ref: ParameterRef) -> str:
    """Its symbol, told apart from any other of the same name."""
    symbol, count = ref.parameter.symbol, ref.name.rpartition("-")[2]
    if ref.owner == "feature_map":
        return f"{symbol} of the map"
    return f"{symbol} no. {count}" if count.isdigit() else symbol


def axis_title(ref: ParameterRef) -> str:
    """Its title, and what that means."""
    return f"{parameter_title(ref)}: {ref.parameter.word}" if ref.parameter.word else parameter_title(ref)


def describe_model(model: Model) -> str:
    """Its title and parameters, such as 'SVM, C = 10'."""
    values = [f"{each.symbol} = {number(getattr(model, each.name))}" for each in model.parameters() if each.slider]
    if model.values().get("intercept") is False:
        values.append("b = 0")
    return ", ".join([model.title, *values])


def describe_kernel(kernel: Kernel) -> str:
    """Its title and first parameter, such as 'RBF, γ = 1'. One that is combined or typed is written out."""
    if len(parts(kernel)) > 1 or isinstance(kernel, Custom):
        return expression(kernel)
    values = [f"{each.symbol} = {number(getattr(kernel, each.name))}" for each in kernel.parameters() if each.slider]
    return ", ".join([kernel.title, *values[:1]])


def without_advice(message: str) -> str:
    """For a lesson, which may hide the controls that advice names: 'No margin: raise C.' becomes 'No margin.'"""
    return _ADVICE.sub(".", message)
