"""Bias and variance: the same model fitted to many samples, overlaid.

For regression, the mean squared error on unseen points is exactly the average fit's error plus the variance. For
classes, the average is the majority's vote, and the variance is how often a fit disagrees with it. Those do not add up.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import Lines, level_lines
from kernel_explorer.analysis.copies import copy_groups
from kernel_explorer.analysis.cross_validation import Pool
from kernel_explorer.analysis.sampling import steady_sample
from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.analysis.signs import unsigned_nodes
from kernel_explorer.analysis.slices import showing
from kernel_explorer.analysis.surface import surface, value_span
from kernel_explorer.arrays import Array, means
from kernel_explorer.drawing.bars import Bar, draw_bars
from kernel_explorer.drawing.ink import DASHED
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes, near_pixels
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme, colour, plain_tint
from kernel_explorer.drawing.words import draw_heading
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import MAX_SEED
from kernel_explorer.formatting import counted, number
from kernel_explorer.models import Fit
from kernel_explorer.models.fitting.weights import loss_weights
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.key import draw_key_card, line_row
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.common.panels import panel_key
from kernel_explorer.views.common.thumbnail import curve_of
from kernel_explorer.views.controls import Button, ControlList
from kernel_explorer.views.gestures import Editor
from kernel_explorer.views.tuning.curves import fit_on, in_stages
from kernel_explorer.views.tuning.folds import training_pool
from kernel_explorer.views.tuning.fresh import Fresh, fresh_points, fresh_source
from kernel_explorer.views.tuning.score_map import check_scorable
from kernel_explorer.views.tuning.settings import TuningSettings

_MOST_HELD = 2_000
_NODES = 120  # along each side of the grid
_FEW_FITS = 8  # so few are drawn more strongly


@dataclass(frozen=True, eq=False)
class SampleFits:
    """One model, fitted to each of the samples that have been drawn so far."""

    fresh: Fresh | None  # None where the samples are drawn from the training points, with replacement
    pool: Pool
    held: Array  # the rows of the pool at which the fits are compared
    wanted: int  # how many samples there are to be
    box: Box | None  # over which each fit is drawn
    lines: tuple[Lines, ...] = ()  # each fit's boundary or curve
    predictions: tuple[Array, ...] = ()
    unseen: tuple[Array, ...] = ()  # which of `held` each fit did not learn from
    failed: int = 0  # how many samples had no finished model
    leads: tuple[Array, ...] = ()  # for two classes in the plane: each fit's f, less its threshold, on a grid
    majority: Lines | None = None  # the boundary of those fits' vote, once they are all there

    @cached_property
    def parts(self) -> dict[str, float]:
        """The error, taken apart. Empty until some point is unseen by two fits."""
        unseen, pool = np.array(self.unseen).reshape(-1, len(self.held)), self.pool
        if not (used := unseen.sum(axis=0) > 1).any():
            return {}
        unseen, predicted, rows = unseen[:, used], np.array(self.predictions)[:, used], self.held[used]
        y, shares = pool.targets[rows], unseen / unseen.sum(axis=0)
        weights = loss_weights(y, pool.classes, None if pool.weights is None else pool.weights[rows], pool.class_weight)
        with np.errstate(all="ignore"):
            if pool.classes is not None:
                votes = np.array([(shares * (predicted == label)).sum(axis=0) for label in pool.classes])
                wrong = (shares * (predicted != y)).sum(axis=0)
                each = {"bias + noise": pool.classes[votes.argmax(axis=0)] != y, "variance": 1 - votes.max(axis=0)}
                return {name: float(means(values, weights)) for name, values in (each | {"error": wrong}).items()}
            average = (shares * predicted).sum(axis=0)
            each = {"bias² + noise": (average - y) ** 2, "variance": (shares * (predicted - average) ** 2).sum(axis=0)}
            if self.fresh and self.fresh.truth is not None:
                truth = self.fresh.truth[rows]
                each = {"bias²": (average - truth) ** 2, "variance": each["variance"], "noise": (y - truth) ** 2}
            found = {name: float(means(values, weights)) for name, values in each.items()}
        return found | {"error": sum(found.values())}


def plan_sample_fits(scene: Scene, settings: TuningSettings, box: Box | None) -> SampleFits:
    """Choose the points to draw samples from, and those to compare the fits at. Nothing is fitted yet."""
    check_scorable(scene, 1)
    if source := fresh_source(scene):
        fresh = fresh_points(scene, source)
        return SampleFits(fresh, fresh.pool, fresh.held, settings.samples, box)
    pool = training_pool(scene)
    return SampleFits(None, pool, steady_sample(np.arange(len(pool.items)), _MOST_HELD), settings.samples, box)


def fit_samples(scene: Scene, settings: TuningSettings, found: SampleFits) -> Iterator[SampleFits]:
    """Fit the samples that are still wanted, and yield the result after each."""
    pool, fresh = found.pool, found.fresh
    source, size = (fresh.rows, len(scene.data.train)) if fresh else (np.arange(len(pool.items)), len(pool.items))
    groups = np.arange(len(pool.items)) if fresh else copy_groups(pool.items, scene.data.kind)
    for i in range(len(found.lines) + found.failed, found.wanted):
        rows = pool.some(source, size, np.random.default_rng([settings.seed, i]), replacing=not fresh)
        fold = pool.fold(rows, found.held)
        if (fit := (yield from showing(found, fit_on(fold, scene)))) is None:
            found = replace(found, failed=found.failed + 1)
        else:
            with np.errstate(all="ignore"):
                lines, leads = _picture_of(scene, fit, fold.scaler, found.box) if found.box else ([], None)
                found = replace(
                    found,
                    lines=(*found.lines, lines),
                    leads=found.leads if leads is None else (*found.leads, leads),
                    predictions=(*found.predictions, fit.predictions(fold.held_values(fit))),
                    unseen=(*found.unseen, ~np.isin(groups[found.held], groups[rows])),
                )
        if i == found.wanted - 1 and found.leads and found.box:
            found = replace(found, leads=(), majority=majority_boundary(found.leads, found.box))
        yield found


def majority_boundary(leads: Sequence[Array], box: Box) -> Lines:
    """More than half of the fits are positive exactly where the lower of their middle values is."""
    middle = np.sort(leads, axis=0)[(len(leads) - 1) // 2].astype(float)
    return level_lines(*box.grid(_NODES, _NODES), middle, [0.0], middle == 0)[0]


def _picture_of(scene: Scene, fit: Fit, scaler: Scaler, box: Box) -> tuple[Lines, Array | None]:
    """Its lines and, for two classes in the plane, its leads. Those are 0 where f has no sure sign."""
    if scene.data.dimension == 1:
        xs = np.linspace(box.left, box.right, 300)
        return [curve_of(scene, fit, xs, fit.evaluate(scaler(xs[:, None])))], None
    if fit.task != "regression" and (scene.classes is None or len(scene.classes) != 2):
        return surface(fit, scaler, box, _NODES, _NODES).boundary, None
    xs, ys = box.grid(_NODES, _NODES)
    across, up = scaler.axis(xs, 0), scaler.axis(ys, 1)
    values = fit.surface(across, up)
    if fit.task == "regression":
        return level_lines(xs, ys, values, [_middle_target(scene)], ~np.isfinite(values))[0], None
    leads = values - fit.threshold
    unsure = unsigned_nodes(fit, across, up, np.abs(leads))
    return level_lines(xs, ys, leads, [0.0], unsure)[0], leads if unsure is None else np.where(unsure, 0, leads)


def _middle_target(scene: Scene) -> float:
    return float(f"{np.mean(value_span(scene.targets[scene.data.train])):.2g}")


class VariancePage(View[SampleFits]):
    listing = Listing("Bias and variance", button="Variance")
    settings = TuningSettings
    narrow_shape = 1.05

    def area(self, rect: Rect, theme: Theme) -> Rect:
        heading = theme.px(60) if theme.captions else 0
        return inside_axes(rect.adjusted(0, heading, 0, -_bars_height(rect, theme)), theme, 8)

    @staticmethod
    def depends_on(request: Request) -> object:
        scene, settings = request.fitted.scene, request.view.get(TuningSettings)
        return scene.problem, scene.source, settings.samples, settings.seed, panel_key(request)

    @staticmethod
    def compute(request: Request) -> Iterator[SampleFits]:
        scene, settings = request.fitted.scene, request.view.get(TuningSettings)
        box = request.view.visible(request.width, request.height) if scene.data.dimension in (1, 2) else None
        begin, go_on = partial(plan_sample_fits, scene, settings, box), partial(fit_samples, scene, settings)
        return in_stages(request, VariancePage.depends_on(request), begin, go_on)

    @staticmethod
    def status(fitted: SceneFit, found: SampleFits) -> str:
        parts = (f"{name} {number(value)}" for name, value in found.parts.items())
        return " · ".join([counted(len(found.lines), "fit"), *parts])

    def shows_setting(self, name: str, scene: Scene) -> bool:
        return name == "samples"

    def controls(self, editor: Editor, figure: SampleFits | None) -> ControlList:
        seed = (editor.scene.view.get(TuningSettings).seed + 1) % MAX_SEED
        return [
            Button("tuning-draw", "Draw again", "Fit other samples.", partial(editor.adjust, TuningSettings, seed=seed))
        ]

    def subject(self, context: PaintContext, found: SampleFits | None) -> list[str]:
        return [f"{name} {number(value)}" for name, value in found.parts.items()] if found else []

    def draw(self, context: PaintContext, found: SampleFits) -> None:
        ink, theme, scene = context.ink, context.theme, context.fitted.scene
        rect = draw_heading(ink, context.rect, *_words(scene, found), share=0.13 if found.box else 0.3)
        bars = rect.below(rect.bottom - _bars_height(context.rect, theme)) if found.box else rect
        if found.box:
            area = inside_axes(rect.adjusted(0, 0, 0, -bars.height), theme, 8)
            self._draw_fits(context, Plot(area, _within(found.box, area, scene.view.aspect)), found)
        if found.parts and np.isfinite(list(found.parts.values())).all():
            tints = {"variance": theme.accent, "noise": theme.faint, "error": theme.muted}
            rows = [
                Bar(name, value, tints.get(name, plain_tint(theme, 3)), total=name == "error")
                for name, value in found.parts.items()
                if name != "error" or scene.classes is None  # for classes, it is not the sum of the others
            ]
            unit, scale = ("mean square", 0.0) if scene.classes is None else ("share of points", 0.5)
            draw_bars(ink, bars, rows, ("", unit), frozenset(), scale)

    def _draw_fits(self, context: PaintContext, plot: Plot, found: SampleFits) -> None:
        ink, theme, scene = context.ink, context.theme, context.fitted.scene
        curves = scene.data.dimension == 1
        x_title, y_title = scene.axis_titles
        draw_axes(ink, plot, x_title, "f" if curves and scene.classes is not None else y_title, dated=scene.dated_axes)
        with ink.clipped(plot.rect, 0.45):
            self.draw_points(context, plot.rect, plot.pixels(scene.positions), scene.data.ids, marks(scene, None))
        with ink.clipped(plot.rect):
            lines = [near_pixels(plot, line) for each in found.lines for line in each]
            tint, width = (
                (colour(theme.accent, 0.7), 1.3) if found.wanted <= _FEW_FITS else (colour(theme.accent, 0.45), 1)
            )
            for line in lines:  # one by one, so that they darken where they agree
                ink.lines([line], tint, width)
            if found.majority is not None:
                ink.lines([near_pixels(plot, line) for line in found.majority], theme.ink, 2.8)
                rows = [line_row(ink, "one fit", tint, width), line_row(ink, "average fit", theme.ink, 2.8)]
                draw_key_card(ink, plot.rect, rows)
            if curves and lines and scene.classes is None:
                ink.lines([near_pixels(plot, np.mean([each[0] for each in found.lines], axis=0))], theme.ink, 2.2)
                rows = [line_row(ink, "average fit", theme.ink, 2.2)]
                if found.fresh and found.fresh.truth is not None:
                    truth = np.column_stack([found.pool.items[found.held, 0], found.fresh.truth[found.held]])
                    ink.lines([near_pixels(plot, truth[np.argsort(truth[:, 0])][::4])], theme.muted, 2, DASHED)
                    rows.append(line_row(ink, "truth", theme.muted, 2, DASHED))
                draw_key_card(ink, plot.rect, rows)


def _bars_height(rect: Rect, theme: Theme) -> float:
    return min(theme.px(100), 0.3 * rect.height)


def _within(box: Box, area: Rect, aspect: float | None) -> Box:
    """The largest part of the box that fills the area undistorted."""
    wider = box.filling(area.width, area.height, aspect)
    share, (x, y) = min(box.width / wider.width, box.height / wider.height), box.centre
    across, up = share * wider.width / 2, share * wider.height / 2
    return Box(x - across, x + across, y - up, y + up)


def _words(scene: Scene, found: SampleFits) -> list[str]:
    count, size = len(found.lines), counted(len(scene.data.train), "point")
    title, parts = f"Bias and variance: {count} of {found.wanted} fits", found.parts
    if count + found.failed == found.wanted and 0 < parts.get("error", 0) < np.inf:
        if scene.classes is None:
            title = f"Variance is {parts['variance'] / parts['error']:.0%} of the error"
        else:
            title = f"{parts['variance']:.1%} of answers differ from the majority's"
    if found.fresh:
        how = f"The model is fitted to {counted(count, 'fresh sample')} of {size}."
    else:
        how = f"Each fit learns from {size} drawn from yours with replacement, and is judged on the rest."
    failed = f"{counted(found.failed, 'sample')} had no finished model." if found.failed else ""
    words = [title, failed, how]
    if scene.split.last and not found.fresh:
        words.append("The samples ignore the order in time.")
    if scene.classes is not None:
        words.append("For classes, the average fit is their majority vote.")
    elif scene.data.dimension == 2:
        words.append(f"The lines are f = {number(_middle_target(scene))}.")
    return words
