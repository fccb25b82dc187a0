"""Mercer's test on two points: k(x, z)² ≤ k(x, x) k(z, z), as a square that may not outgrow a rectangle."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.spectrum import Spectrum
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import MARGIN, draw_heading, draw_verdict
from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.engine.wording import item_label
from kernel_explorer.formatting import number
from kernel_explorer.views.base import PaintContext


@dataclass(frozen=True, eq=False)
class PairTest:
    rows: tuple[int, int]  # of x and z
    own: tuple[float, float]  # k(x, x) and k(z, z)
    between: float
    passes: bool


def worst_pair(rows: Array, found: Spectrum) -> PairTest:
    """The two points whose 2×2 Gram matrix has the least eigenvalue."""
    if len(rows) < 2:
        raise Unavailable("This test compares two training points. Add some.")
    K, own = found.matrix, found.matrix.diagonal()
    least = (own[:, None] + own) / 2 - np.hypot((own[:, None] - own) / 2, K)
    np.fill_diagonal(least, np.inf)
    i, j = sorted(divmod(int(least.argmin()), len(K)))
    passes = bool(least[i, j] >= -found.noise)
    return PairTest((int(rows[i]), int(rows[j])), (float(own[i]), float(own[j])), float(K[i, j]), passes)


def draw_pair_test(context: PaintContext, test: PairTest) -> None:
    ink, theme, px, data = context.ink, context.theme, context.theme.px, context.fitted.scene.data
    square, oblong, tint = test.between**2, test.own[0] * test.own[1], theme.accent if test.passes else theme.alarm
    if test.passes:
        verdict = "Passes: two vectors could have these dot products."
    elif min(test.own) < 0:
        verdict = "Fails: a point's k with itself is a squared length, and cannot be negative."
    else:
        verdict = "Fails: no two vectors have these dot products."
    rect = draw_verdict(ink, context.rect, verdict, theme.good if test.passes else theme.alarm)
    x, z = (item_label(data, row) for row in test.rows)
    which = f"The worst pair is x = {x} and z = {z}." if len(data.train) > 2 else ""
    rule = "For a kernel, the square never has more area than the rectangle."
    rect = draw_heading(ink, rect, "Is k(x, z)² ≤ k(x, x) k(z, z)?", rule, which, share=0.16)
    rect = rect.adjusted(px(MARGIN), px(6), -px(MARGIN), 0)
    row = min(px(46), rect.height / 5)
    side = max(8.0, min(rect.width - px(24), rect.height - 2 * row - px(34)))
    reach = max(1.0 if max(test.own) > 0.01 else 1e-150, abs(test.between), *map(abs, test.own))
    left, bottom, unit = rect.centre_x - side / 2 + px(10), rect.top + side, side / reach
    width, height = (max(0.0, value) * unit for value in test.own)
    edge = abs(test.between) * unit
    ink.box(Rect(left, bottom - height, width, height), colour(theme.muted, 0.16), theme.muted, width=1.5)
    ink.box(Rect(left, bottom - edge, edge, edge), colour(tint, 0.3), tint, width=2)
    ink.text(left, bottom + px(12), f"k(x, x) = {number(test.own[0], 2)}", theme.muted, room=rect.right - left)
    length = min(side, ink.width_of(label := f"k(z, z) = {number(test.own[1], 2)}"))
    ink.upright(left - px(12), bottom - length / 2, label, theme.muted, 12, side)
    bars = (("square: k(x, z)²", square, tint), ("rectangle: k(x, x) k(z, z)", oblong, theme.muted))
    for i, (name, area, fill) in enumerate(bars):
        top, length = bottom + px(30) + i * row, rect.width * max(0.0, area) / reach**2
        ink.text(rect.left, top + 0.2 * row, f"{name} = {number(area)}", room=rect.width)
        ink.box(Rect(rect.left, top + 0.46 * row, length, 0.36 * row), fill, radius=2)
    ink.line(rect.left + length, top - 0.6 * row, rect.left + length, top - 0.1 * row, theme.ink, 1.2, DASHED)
