"""What an eigenvalue is, on two points: the squared length of the longest or the shortest mix of their feature vectors.

A mix is v₁φ(x) + v₂φ(z) with v₁² + v₂² = 1, so one angle names it. Its squared length is vᵀKv.
"""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import MARGIN, draw_heading, draw_tag
from kernel_explorer.engine.wording import item_label
from kernel_explorer.formatting import number
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.contest.bands import draw_arrow
from kernel_explorer.views.gram.pair import PairTest


@dataclass(frozen=True, eq=False)
class Mixes:
    rows: tuple[int, int]  # of x and z
    matrix: Array
    eigenvalues: Array  # the least first
    arrows: Array | None  # a row each for φ(x) and φ(z), where two vectors have these dot products

    def squared_length(self, degrees: float) -> float:
        weights = weights_at(degrees)
        return float(weights @ self.matrix @ weights)


@dataclass(frozen=True, eq=False)
class MixPlane:
    """Where the arrows were drawn."""

    rect: Rect
    origin: Array
    arrows: Array  # in pixels

    def degrees_towards(self, pixel: Array) -> float:
        """The angle of the mix that points at this pixel."""
        first, second = (pixel - self.origin) @ np.linalg.pinv(self.arrows)
        return float(round(math.degrees(math.atan2(second, first))))


def weights_at(degrees: float) -> Array:
    angle = math.radians(degrees)
    return np.array([math.cos(angle), math.sin(angle)]).round(12) + 0.0  # adding 0 turns −0 into 0


def mixes_of(pair: PairTest) -> Mixes:
    matrix = np.array([[pair.own[0], pair.between], [pair.between, pair.own[1]]])
    values, vectors = np.linalg.eigh(matrix)
    if not pair.passes:
        return Mixes(pair.rows, matrix, values, None)
    values = values.clip(0)
    arrows = (vectors * np.sqrt(values))[:, ::-1]  # so the longest mix lies along the first axis
    return Mixes(pair.rows, matrix, values, arrows * np.where(arrows[0] < 0, -1, 1))


def draw_mixes(context: PaintContext, mixes: Mixes, degrees: float) -> MixPlane | None:
    ink, px, data = context.ink, context.theme.px, context.fitted.scene.data
    x, z = (item_label(data, row) for row in mixes.rows)
    rect = draw_heading(
        ink,
        context.rect,
        f"This mix has a squared length of {number(mixes.squared_length(degrees))}",
        "The tips of all mixes lie on the oval." if mixes.arrows is not None else "",
        ink.hint("Drag round it.") if mixes.arrows is not None else "",
        f"Here x is {x} and z is {z}." if len(data.train) > 2 else "",
        share=0.14,
    )
    rect = rect.adjusted(px(MARGIN), px(4), -px(MARGIN), -px(6))
    height = min(px(140), 0.4 * rect.height)
    numbers, plane = rect.below(rect.bottom - height), rect._replace(height=rect.height - height)
    table = numbers._replace(width=min(px(170), 0.36 * numbers.width))
    _draw_table(ink, table, mixes.matrix)
    _draw_scale(ink, numbers.adjusted(table.width + min(px(40), 0.05 * rect.width), 0, 0, 0), mixes, degrees)
    if mixes.arrows is None:
        reason = "No arrows have these dot products: some mix of them would have a negative squared length."
        ink.paragraph(plane.below(plane.top + 0.3 * plane.height), reason, context.theme.alarm)
        return None
    return _draw_arrows(ink, plane, mixes.arrows, weights_at(degrees))


def _draw_table(ink: Ink, rect: Rect, matrix: Array) -> None:
    theme, row, edge = ink.theme, rect.height / 4, ink.theme.px(18)
    width = (rect.width - edge) / 2
    ink.text(rect.left, rect.top + row / 2, "Gram matrix K", bold=True, room=rect.width)
    for i, name in enumerate("xz"):
        ink.text(rect.left + edge + (i + 0.5) * width, rect.top + 1.55 * row, name, theme.muted, 13, "centre")
        ink.text(rect.left, rect.top + (i + 2.5) * row, name, theme.muted, 13)
    for (i, j), value in np.ndenumerate(matrix):
        cell = Rect(rect.left + edge + j * width, rect.top + (i + 2) * row, width, row).adjusted(2, 2, -2, -2)
        ink.box(cell, theme.panel, theme.line, radius=6)
        ink.text(cell.centre_x, cell.centre_y, number(value, 2), size=13, align="centre", room=cell.width)


def _draw_scale(ink: Ink, rect: Rect, mixes: Mixes, degrees: float) -> None:
    """The squared length as a bar, which can end anywhere between the two eigenvalues."""
    theme, row, value = ink.theme, rect.height / 4, mixes.squared_length(degrees)
    first, second = (number(weight, 2) for weight in weights_at(degrees))
    ink.text(rect.left, rect.top + row / 2, f"Weights v₁ = {first}, v₂ = {second}", bold=True, room=rect.width)
    ink.text(rect.left, rect.top + 1.4 * row, f"squared length {number(value)}", theme.accent, room=rect.width)
    least, most = mixes.eigenvalues.tolist()
    low, high = min(0.0, least), max(0.0, most)

    def place(length: float) -> float:
        return rect.left + (rect.width - 2) * (length - low) / (high - low or 1)

    top, bottom = rect.top + 2 * row, rect.top + 2.6 * row
    ink.box(Rect.between(place(low), top, place(high), bottom), theme.grid, radius=2)
    ink.box(Rect.between(place(0), top, place(value), bottom), theme.alarm if value < 0 else theme.accent, radius=2)
    for eigenvalue in (least, most):
        ink.line(place(eigenvalue), top - 0.15 * row, place(eigenvalue), bottom + 0.3 * row, theme.ink, 2)
    y, half = bottom + 0.7 * row, 0.48 * rect.width
    label = f"least: μ = {number(least)}"
    left = min(max(rect.left, place(least) - ink.width_of(label) / 2), rect.left + max(0.0, half - ink.width_of(label)))
    ink.text(left, y, label, theme.alarm if least < 0 else None, room=half)
    ink.text(rect.right, y, f"greatest: μ = {number(most)}", align="right", room=half)


def _draw_arrows(ink: Ink, rect: Rect, arrows: Array, weights: Array) -> MixPlane:
    theme, px, origin = ink.theme, ink.theme.px, np.array([rect.centre_x, rect.centre_y])
    reach = np.linalg.norm(arrows, axis=0).clip(1e-150)
    unit = max(1.0, min((rect.width / 2 - px(44)) / reach[0], (rect.height / 2 - px(30)) / reach[1]) * reach[0])
    drawn = arrows / reach[0] * unit * (1, -1)  # the second axis points up
    oval = origin + np.array([weights_at(degrees) for degrees in range(0, 361, 3)]) @ drawn
    ink.fill(oval, colour(theme.accent, 0.06))
    ink.lines([oval], theme.faint, 1.5)
    corner, tip = origin + weights[0] * drawn[0], origin + weights @ drawn
    ink.lines([np.array([origin, corner, tip])], theme.accent, 1.5, DASHED)
    for arrow in drawn:
        draw_arrow(ink, origin, origin + arrow, theme.ink, 2)
    ink.circle(tip[0], tip[1], 9, colour(theme.accent, 0.15), theme.accent, 1.5)
    draw_arrow(ink, origin, tip, theme.accent, 3.5)
    if unit > px(60):
        for arrow, name, side in zip(drawn, "xz", (-1, 1), strict=True):
            draw_tag(ink, origin[0] + arrow[0], origin[1] + arrow[1] + side * px(20), f"φ({name})", size=14)
        draw_tag(ink, origin[0], rect.top + px(8), "the mix: v₁φ(x) + v₂φ(z)", theme.accent, 13)
    return MixPlane(rect, origin, drawn)
