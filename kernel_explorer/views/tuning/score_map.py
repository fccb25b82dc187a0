"""The cross-validated score over a grid of two parameters."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kernel_explorer.analysis.copies import copy_groups
from kernel_explorer.analysis.cross_validation import Fold
from kernel_explorer.analysis.slices import all_of, showing
from kernel_explorer.arrays import Array
from kernel_explorer.engine.evidence import evidence_of
from kernel_explorer.engine.scene_fit import unsuited_labels
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted, number
from kernel_explorer.models import Fit
from kernel_explorer.parameters import LogRange
from kernel_explorer.scene.parameter_refs import ParameterRef, gamma_for, parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.tuning.folds import folds_of, sample_size, sample_words, splits_in_time
from kernel_explorer.views.tuning.settings import TuningSettings

_SPANS = {"C": (1e-2, 1e5), "gamma": (1e-2, 1e2), "lambda_": (1e-5, 1e2), "passes": (1, 1000)}


Cell = tuple[int, int]  # row, column


class CellState(IntEnum):
    WAITING = 0
    SCORED = 1
    UNCONVERGED = 2  # in some fold
    NO_MODEL = 3


@dataclass(frozen=True)
class Axis:
    ref: ParameterRef
    values: tuple[float, ...]

    def place(self, value: float) -> float:
        """Where a value lies, in cells: 0 at the first value. Beyond either end, the spacing there carries on."""
        logarithmic = isinstance(self.ref.parameter.slider, LogRange)
        *steps, at = (math.log(each) if logarithmic else each for each in (*self.values, value))
        i = int(np.clip(np.searchsorted(steps, at), 1, len(steps) - 1))
        return i + (at - steps[i]) / (steps[i] - steps[i - 1])

    def value(self, place: float) -> float:
        """The inverse of `place` between the ends, to three digits."""
        forth, back = (np.log, np.exp) if isinstance(self.ref.parameter.slider, LogRange) else (np.array, float)
        found = float(back(np.interp(place, range(len(self.values)), forth(self.values))))
        return round(found) if self.ref.parameter.whole else float(f"{found:.3g}")


@dataclass(frozen=True, eq=False)
class ScoreMap:
    """A row per value of `up` and a column per value of `across`; one column where there is only one parameter."""

    up: Axis
    across: Axis | None
    measure: str
    folds: int  # 0 for the evidence
    scores: Array  # the mean over the folds; not a number unless the cell is SCORED
    states: Array
    reasons: Array  # why a cell has no score
    fold_scores: Array  # a tuple for each cell that is SCORED
    points: int = 0  # that there are to train on
    sample: int | None = None  # how many of them the scores come from, unless it is all
    in_time_order: bool = False  # whether each fold learns only from points earlier than its own

    @property
    def on_sample(self) -> str:
        """Words to follow the name of the score."""
        return f" on {sample_words(self.sample, self.points)}" if self.sample else ""

    @property
    def done(self) -> int:
        return int(np.count_nonzero(self.states))

    @property
    def finished(self) -> bool:
        return bool(self.states.all())

    @property
    def best(self) -> Cell | None:
        """The cell with the highest score. Of ties, the one whose neighbours do best: the middle of a plateau."""
        if np.isnan(self.scores).all():
            return None
        known = np.pad(self.scores, 1, constant_values=np.nan)
        around = sliding_window_view(np.nan_to_num(known, nan=np.nanmin(known)), (3, 3)).sum(axis=(2, 3))
        tied = self.scores == np.nanmax(self.scores)
        return divmod(int(np.where(tied, around, -np.inf).argmax()), self.scores.shape[1])

    @property
    def ties(self) -> int:
        """How many cells have the highest score."""
        return int((self.scores == self.scores[best]).sum()) if (best := self.best) else 0

    def values_at(self, cell: Cell) -> list[tuple[ParameterRef, float]]:
        return [(axis.ref, axis.values[i]) for axis, i in zip((self.up, self.across), cell, strict=True) if axis]

    def place(self, scene: Scene) -> Array | None:
        """The row and column of the scene's own values, in fractions of cells; None if it lacks these parameters."""
        offered, axes = parameter_refs(scene), [axis for axis in (self.up, self.across) if axis]
        if any(offered.get(axis.ref.name) != axis.ref for axis in axes):
            return None
        row = self.up.place(self.up.ref.get(scene))
        column = self.across.place(self.across.ref.get(scene)) if self.across else 0
        return np.array([row, column])

    def describe(self, cell: Cell) -> str:
        return ", ".join(f"{ref.parameter.symbol} = {number(value)}" for ref, value in self.values_at(cell))

    def set(self, scene: Scene, cell: Cell) -> Scene:
        """The scene with this cell's values, as far as it still has such parameters."""
        present = parameter_refs(scene)
        for ref, value in self.values_at(cell):
            scene = ref.set(scene, value) if present.get(ref.name) == ref else scene
        return scene


def tunable(scene: Scene) -> dict[str, ParameterRef]:
    return {name: ref for name, ref in parameter_refs(scene).items() if ref.parameter.slider}


def swept(scene: Scene, up: str = "", across: str = "") -> list[ParameterRef]:
    """The parameter of the rows and, if the scene has another, of the columns. Unknown names give the usual ones."""
    offered = tunable(scene)
    if not offered:
        raise InputError("Neither this model nor this kernel has a parameter to vary.")
    usual = sorted(offered.values(), key=lambda ref: (ref.name != "gamma", ref.owner == "model"))
    first = offered.get(up) or next((ref for ref in offered.values() if ref.name != across), usual[0])
    others = [ref for ref in (offered.get(across), *usual) if ref and ref != first]
    return [first, *others[:1]]


def without_swept(scene: Scene, settings: TuningSettings) -> Scene:
    """The scene with the swept parameters and the threshold at their defaults, since the map depends on neither."""
    for ref in swept(scene, settings.up, settings.across):
        scene = ref.set(scene, ref.parameter.default)
    return replace(scene, threshold=0.0)


def blank_map(scene: Scene, settings: TuningSettings) -> ScoreMap:
    """Raises InputError where the scene cannot be cross-validated."""
    evidence = by_evidence(scene, settings)
    check_scorable(scene, 1 if evidence else settings.folds)
    neutral, axes = without_swept(scene, settings), []
    wishes = (settings.up, settings.up_span), (settings.across, settings.across_span)
    for ref, (name, span) in zip(swept(scene, settings.up, settings.across), wishes, strict=False):
        meant = span and name in ("", ref.name)
        axes.append(axis_of(ref, span if meant else usual_span(neutral, ref), settings.cells))
    across = axes[1] if len(axes) > 1 else None
    shape = len(axes[0].values), len(across.values) if across else 1
    measure = "R²" if scene.task == "regression" else "accuracy"
    if scene.loss_weights is not None:
        balanced = scene.class_weight == "balanced" and scene.classes is not None
        measure = f"balanced {measure}" if balanced else f"weighted {measure}"
    return ScoreMap(
        axes[0],
        across,
        measure="log evidence" if evidence else measure,
        folds=0 if evidence else settings.folds,
        scores=np.full(shape, np.nan),
        states=np.zeros(shape, int),
        reasons=np.full(shape, "", object),
        fold_scores=np.empty(shape, object),
        points=len(scene.counted_rows),
        sample=None if evidence else sample_size(scene, settings),
        in_time_order=scene.split.last and not evidence,
    )


def by_evidence(scene: Scene, settings: TuningSettings) -> bool:
    return settings.score == "evidence" and scene.model.bayesian


def fill(scene: Scene, settings: TuningSettings, found: ScoreMap, coarse_first: bool = False) -> Iterator[ScoreMap]:
    """The map after each cell and at each pause. Along the model's parameter, each fit starts from the one before."""
    folds = folds_of(scene, settings) if found.folds else []
    for run in _runs(found, coarse_first):
        starts: list[Fit | None] = [None] * len(folds)
        for cell in run:
            if not found.states[cell]:
                by_fold, state, reason = yield from showing(found, _validate(found.set(scene, cell), folds, starts))
                score = round(float(np.mean(by_fold)), 13) if by_fold else math.nan  # equal counts give equal scores
                scores, states, reasons, each = (
                    a.copy() for a in (found.scores, found.states, found.reasons, found.fold_scores)
                )
                scores[cell], states[cell], reasons[cell], each[cell] = score, state, reason, by_fold
                found = replace(found, scores=scores, states=states, reasons=reasons, fold_scores=each)
                yield found


def _validate(
    scene: Scene, folds: list[Fold], starts: list[Fit | None]
) -> Generator[None, None, tuple[tuple[float, ...], CellState, str]]:
    """One cell's score on each fold, its state, and the reason if it has no score.

    The first fold is fitted before the others, since where one fails the others mostly would too.
    """
    if not folds:
        try:
            return (evidence_of(scene),), CellState.SCORED, ""
        except InputError as reason:
            return (), CellState.NO_MODEL, str(reason)
    scores = np.full(len(folds), np.nan)

    def failure(i: int) -> Generator[None, None, Fit | None]:
        fit = starts[i] = yield from folds[i].fitting(scene.full_kernel, scene.model, starts[i])
        if fit.status in ("unconverged", "no-model"):
            return fit
        scores[i] = folds[i].score(fit)
        return None

    fit = yield from failure(0)
    if fit := fit or next(filter(None, (yield from all_of(failure, range(1, len(folds)), folds[0].items))), None):
        return (), CellState.UNCONVERGED if fit.has_model else CellState.NO_MODEL, fit.message
    if not np.isfinite(scores).all():
        return (), CellState.NO_MODEL, "The predictions overflow float64."
    return tuple(scores.tolist()), CellState.SCORED, ""


def _runs(found: ScoreMap, coarse_first: bool) -> Iterator[list[Cell]]:
    """Lines of cells that share a kernel, where any do."""
    turned = found.across is not None and found.across.ref.owner == "model" and found.up.ref.owner != "model"
    length, count = found.scores.T.shape if turned else found.scores.shape
    passes = [(range(1, length, 3), range(min(1, count - 1), count, 3))] if coarse_first else []
    for along, lines in [*passes, (range(length), sorted(range(count), key=lambda line: (line - 1) % 3))]:
        for line in lines:
            yield [(line, i) if turned else (i, line) for i in along]


def usual_span(scene: Scene, ref: ParameterRef) -> tuple[float, ...]:
    """γ's span moves by whole decades for data whose own scale it would miss, and SVR's with the target."""
    assert ref.parameter.slider
    if ref.parameter.name == "noise":  # its slider follows the targets' variance
        return 1e3 * ref.parameter.slider.low, ref.parameter.slider.high / 10
    if ref.parameter.name not in _SPANS:
        return ref.parameter.slider.low, ref.parameter.slider.high
    low, high = (end * ref.decade for end in _SPANS[ref.parameter.name])
    if ref.parameter.name == "gamma" and not 2 * low <= (gamma := gamma_for(scene, ref)) <= high / 2:
        decade = 10.0 ** round(math.log10(gamma))
        return low * decade, high * decade
    return low, high


def axis_of(ref: ParameterRef, span: tuple[float, ...], cells: int) -> Axis:
    parameter = ref.parameter
    low, high = (parameter.checked(end) for end in span)
    values = (np.geomspace if isinstance(parameter.slider, LogRange) else np.linspace)(low, high, cells)
    distinct = sorted(
        {parameter.checked(round(value) if parameter.whole else float(f"{value:.12g}")) for value in values}
    )
    if len(distinct) < 2:
        raise InputError(f"The span of {ref.name} is too narrow to divide.")
    return Axis(ref, tuple(distinct))


def check_scorable(scene: Scene, folds: int) -> None:
    data = scene.data
    if scene.task == "novelty":
        raise InputError("A one-class model ignores the labels, so it has no score to tune. Choose another model.")
    if scene.task == "classification" and not data.classes:
        raise InputError(f"{scene.model.title} needs classes, and this target is continuous: choose SVR or ridge.")
    if reason := unsuited_labels(scene):
        raise InputError(reason)
    if scene.split.last and folds > 1:
        splits_in_time(scene, folds)
        return
    rows = scene.counted_rows
    groups = copy_groups(data.unfilled[rows], data.kind)
    distinct = len(np.unique(groups))
    point = "training point" if distinct == len(groups) else "distinct training point"
    if scene.classes is None:
        if distinct < 2 * folds:
            what = f"R² over {folds} folds" if folds > 1 else "This"
            raise InputError(f"{what} needs at least {counted(2 * folds, point)}: add some.")
        return
    if len(scene.classes) < 2:
        raise InputError("Cross-validation needs points of two classes: add some.")
    sizes = np.array([len(np.unique(groups[data.targets[rows] == label])) for label in scene.classes])
    if (fewest := int(sizes.min())) < folds:
        name = data.classes[scene.classes[sizes.argmin()]]
        cure = f", or use {fewest} folds" if fewest > 1 else ""
        raise InputError(
            f"Class {name} has only {counted(fewest, point)}, and each of the {folds} folds needs one."
            f" Add points{cure}."
        )
