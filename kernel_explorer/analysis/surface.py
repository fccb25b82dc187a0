"""A fit over a rectangle of the plane: its shade, boundary and margins."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import Lines, borders, level_lines
from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.analysis.signs import unsigned_nodes
from kernel_explorer.arrays import Array
from kernel_explorer.errors import MAX_CLASSES
from kernel_explorer.models import Fit
from kernel_explorer.models.fitting.multiclass import outcome
from kernel_explorer.routes import FINE_SHARE

TINTS = 128  # strengths of each class's tint, evenly spaced in |f|
FULL_TINT = 6.0  # the |f| of the strongest
UNDECIDED = MAX_CLASSES * TINTS  # the shade where f overflows, or is too near 0 for its sign to mean anything
_SHADING_COST = 16.0  # nanoseconds for each node and output, to find the shade and the lines
_QUICK_NODES = 65_000  # the most during a drag
_MARGIN = 1 - 1e-9  # just inside, so that a plateau at exactly ±1 draws no rounding noise


@dataclass(frozen=True, eq=False)
class Surface:
    """`shade` has a code per grid node, bottom row first, with nodes on the box's edges.

    For a classifier it is TINTS · (index into fit.classes) + strength. A one-class model counts outside as 0 and
    inside as 1. For regression it runs from 0 to 254 over `span`.
    """

    box: Box
    shade: Array
    boundary: Lines = field(default_factory=list)
    margins: dict[float, Lines] = field(default_factory=dict)  # by level; for regression, the lines of equal height
    span: tuple[float, float] | None = None
    threshold: float = 0.0  # f on the boundary


def surface(fit: Fit, scaler: Scaler, box: Box, columns: int, rows: int) -> Surface:
    xs, ys = box.grid(columns, rows)
    across, up = scaler.axis(xs, 0), scaler.axis(ys, 1)
    values = fit.surface(across, up)
    with np.errstate(invalid="ignore", over="ignore"):
        if fit.task == "regression":
            return _heights(fit, box, xs, ys, values)
        if values.ndim == 3:
            return _regions(fit, box, xs, ys, values, partial(unsigned_nodes, fit, across, up))
        values -= fit.threshold
        size = np.abs(values)
        return _two_sides(fit, box, xs, ys, values, size, unsigned_nodes(fit, across, up, size))


def grid_size(fit: Fit, width: int, height: int, fine: bool) -> tuple[int, int]:
    """Columns and rows for so many pixels: what a drag can afford, or else the screen's resolution."""
    outputs = fit.coef.shape[1]
    nanoseconds = 6e8 * FINE_SHARE if fine else 3.5e6
    affordable = nanoseconds / (fit.surface_cost + _SHADING_COST * outputs)
    least = (4e8 * FINE_SHARE if fine else 1.5e6) / (len(fit.support) + 20 * outputs)
    if fit.fast_surface:
        least = max(least, _QUICK_NODES / outputs)
    if fine:
        most = min(2e6, 6e6 / outputs)
    elif fit.task == "regression":  # which has more lines, and no sharp edge
        most = _QUICK_NODES / 2.5
    else:
        most = _QUICK_NODES
    nodes = min(max(affordable, least), most)
    nodes = min(max(nodes, 20_000 if fine else 1_500), width * height)
    cell = (width * height / max(nodes, 1)) ** 0.5
    return max(2, round(width / cell)), max(2, round(height / cell))


def value_span(targets: Array) -> tuple[float, float]:
    """The values at the two ends of the regression colour scale."""
    low, high = (float(targets.min()), float(targets.max())) if len(targets) else (0.0, 0.0)
    return (low, high) if high - low > 1e-12 * abs(high) else (low - max(1, abs(low)), high + max(1, abs(low)))


def shade_of(fit: Fit, values: Array) -> Array:
    """The shade of a model with one output, at these finite values of f."""
    if fit.task == "regression":
        low, high = value_span(fit.targets)
        return np.clip((values - low) * (254 / (high - low)), 0, 254).astype(np.uint16)
    return _sided_shade(fit, values - fit.threshold, np.abs(values - fit.threshold))


def _sided_shade(fit: Fit, values: Array, size: Array) -> Array:
    if not fit.model.has_margins and not fit.model.probabilistic:
        size *= 2 / (float(np.abs(fit.values).max()) or 1)  # f has no natural unit here
    sides = (values > 0).view(np.uint8)  # the index of each node's class
    return _strength(size) + sides * np.uint16(TINTS)


def _two_sides(fit: Fit, box: Box, xs: Array, ys: Array, values: Array, size: Array, blank: Array | None) -> Surface:
    """`values` are measured from the threshold."""
    shade = _sided_shade(fit, values, size)
    if blank is not None:
        shade[blank] = UNDECIDED
    levels = [0.0, -_MARGIN - fit.threshold, _MARGIN - fit.threshold] if fit.model.has_margins else [0.0]
    boundary, *margins = level_lines(xs, ys, values, levels, blank)
    return Surface(box, shade, boundary, dict(zip((-1.0, 1.0), margins, strict=False)), threshold=fit.threshold)


def _regions(
    fit: Fit, box: Box, xs: Array, ys: Array, values: Array, unsigned: Callable[[Array], Array | None]
) -> Surface:
    winners, lead, size = outcome(values, fit.pairs, fit.vote_slack)
    winners = fit.winners(values) if fit.tie_order else winners
    blank = unsigned(size)
    shade = _strength(np.maximum(lead, 0)) + winners.astype(np.uint16) * np.uint16(TINTS)
    boundary = borders(xs, ys, values, winners, fit.winners)
    if blank is not None:
        shade[blank] = UNDECIDED
        boundary = [piece for line in boundary for piece in _outside(line, blank, xs, ys)]
    margins = {1.0: level_lines(xs, ys, lead, [_MARGIN], blank)[0]} if fit.model.has_margins else {}
    return Surface(box, shade, boundary, margins)


def _heights(fit: Fit, box: Box, xs: Array, ys: Array, values: Array) -> Surface:
    low, high = span = value_span(fit.targets)
    blank = ~np.isfinite(values)
    shade = np.where(blank, np.uint16(UNDECIDED), shade_of(fit, values))
    levels = (np.linspace(low, high, 7) + 1e-9 * (high - low)).tolist()
    lines = level_lines(xs, ys, values, levels, blank if blank.any() else None)
    return Surface(box, shade, [], dict(zip(levels, lines, strict=True)), span)


def _strength(size: Array) -> Array:
    return (size.astype(np.float32) * np.float32(TINTS / FULL_TINT)).clip(0, TINTS - 1).astype(np.uint16)


def _outside(line: Array, blank: Array, xs: Array, ys: Array) -> Lines:
    """The stretches of a line that touch no blank node."""
    column = np.clip(np.searchsorted(xs, line[:, 0]), 1, len(xs) - 1)
    row = np.clip(np.searchsorted(ys, line[:, 1]), 1, len(ys) - 1)
    bad = blank[row, column] | blank[row - 1, column] | blank[row, column - 1] | blank[row - 1, column - 1]
    cuts = np.flatnonzero(np.diff(bad)) + 1
    return [piece for piece, flags in zip(np.split(line, cuts), np.split(bad, cuts), strict=True) if not flags[0]]
