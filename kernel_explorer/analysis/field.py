"""A sum of kernel functions over a rectangle of the plane, as a signed shade with level lines."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import Lines, level_lines
from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.analysis.signs import blank_nodes, sum_rounding
from kernel_explorer.arrays import Array
from kernel_explorer.kernels import Kernel

NEUTRAL = 127  # the code of 0; the codes run from 0 to twice this


@dataclass(frozen=True, eq=False)
class Field:
    box: Box
    shade: Array  # signed codes at the grid's nodes, bottom row first
    reach: float  # the value whose shade is the strongest
    signed: bool  # whether any value is visibly negative
    zero: Lines
    levels: Lines  # at ¼, ½ and ¾ of the reach, on either side


def signed_codes(values: Array, reach: float) -> Array:
    """0 for −reach and below, NEUTRAL for 0, and twice that for reach and above."""
    with np.errstate(over="ignore", invalid="ignore"):
        share = np.clip(np.nan_to_num(values / (reach or 1.0)), -1, 1)
    return (share * NEUTRAL + (NEUTRAL + 0.5)).astype(np.uint8)


def kernel_field(
    kernel: Kernel,
    scaler: Scaler,
    centres: Array,
    coef: Array,
    box: Box,
    fine: bool,
    reach: float | None = None,
    offset: float = 0.0,
) -> Field:
    """Σ coefᵢ k(centreᵢ, ·) + offset. The box is in the user's units and the centres in the model's."""
    has_quick_grid = kernel.grid(np.zeros(1), np.zeros(1), centres, coef) is not None
    nodes = 2e5 if fine else 1.5e4
    if not has_quick_grid:
        nodes = min(nodes, (1.5e7 if fine else 3e5) / len(centres))
    xs, ys = box.grid(round(nodes**0.5), round(nodes**0.5))
    across, up = scaler.axis(xs, 0), scaler.axis(ys, 1)
    with np.errstate(all="ignore"):
        values = kernel.grid(across, up, centres, coef)
        if values is None:
            grid = np.column_stack([np.tile(across, len(up)), np.repeat(up, len(across))])
            values = kernel.matvec(grid, centres, coef).reshape(len(up), len(across))
    values += offset
    blank = ~np.isfinite(values)
    reach = reach or float(np.abs(values[~blank]).max(initial=0))
    shade = signed_codes(np.where(blank, 0, values), reach)
    steps = [sign * share * reach for sign in (1, -1) for share in (0.25, 0.5, 0.75)]
    levels = level_lines(xs, ys, values, steps, blank)
    faded = blank_nodes(across, up, np.abs(values), partial(sum_rounding, kernel, centres, 100 * coef), 1e-6 * reach)
    (zero,) = level_lines(xs, ys, values, [0.0], faded)
    if sum(len(line) for line in zero) > values.size / 3:  # the grid is too coarse for the function, and they are noise
        zero, levels = [], []
    return Field(box, shade, reach, bool(shade.min() < NEUTRAL), zero, [line for lines in levels for line in lines])
