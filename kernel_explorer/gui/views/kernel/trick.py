"""Two points, their features multiplied out, and the kernel that gets there in one step."""

import math

import numpy as np
from PySide6.QtCore import QRectF

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.figures.kernel.trick import Trick
from kernel_explorer.formatting import counted, number
from kernel_explorer.gui.layers.field import draw_panel_frame
from kernel_explorer.gui.layers.handles import draw_x_and_z
from kernel_explorer.gui.layers.heading import MARGIN, draw_heading, draw_verdict
from kernel_explorer.gui.layers.ink import Ink
from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.layers.points import marks
from kernel_explorer.gui.views.base import Sheet, View

_ROW = 20
_DIGITS = 8


def draw_trick(view: View, sheet: Sheet, trick: Trick) -> None:
    ink, theme, px = sheet.ink, sheet.theme, sheet.theme.px
    rect = draw_verdict(ink, sheet.rect, _verdict(trick), theme.good if trick.agrees else theme.muted)
    x, z = map(_coordinates, trick.points)
    units = ", standardised" if sheet.fitted.scene.scaled else ""
    rect = draw_heading(
        ink, rect, "One number, two ways", f"x = {x}, z = {z}{units}.", "Select other points to try them.", share=0.13
    )
    rect = rect.adjusted(px(MARGIN), px(4), -px(MARGIN), 0)
    if sheet.fitted.scene.data.dimension == 2 and rect.width() > px(640):
        side = 0.42 * rect.width()
        _draw_choice(view, sheet, QRectF(rect.left(), rect.top(), side, min(side, rect.height() - px(6))), trick)
        rect.setLeft(rect.left() + side + px(20))
    elif sheet.fitted.scene.data.dimension == 2 and rect.height() > px(340):
        height = min(px(200), max(px(120), rect.height() - px(_ROW) * (len(trick.names) + 4.5)))
        _draw_choice(view, sheet, QRectF(rect.left(), rect.top(), rect.width(), height), trick)
        rect.setTop(rect.top() + height + px(6))
    _draw_table(sheet, rect, trick)


def _draw_choice(view: View, sheet: Sheet, rect: QRectF, trick: Trick) -> None:
    ink, scene = sheet.ink, sheet.fitted.scene
    plot = Plot(rect, Box.around(scene.positions).filling(rect.width(), rect.height(), sheet.scene.view.aspect))
    pixels = plot.pixels(scene.positions)
    draw_panel_frame(ink, plot)
    with ink.clipped(rect):
        radius = view.draw_points(sheet, rect, pixels, scene.data.ids, marks(scene, None))
        draw_x_and_z(ink, pixels[list(trick.rows)], radius)


def _draw_table(sheet: Sheet, rect: QRectF, trick: Trick) -> None:
    ink, theme, px, count = sheet.ink, sheet.theme, sheet.theme.px, len(trick.names)
    room = max(2, int(rect.height() / px(_ROW - 3) - 4))
    shown = count if count <= room else room - 1
    rows = [("feature", "φ(x)", "φ(z)", "product")]
    for i in range(shown):
        x, z, product = (number(value) for value in (*trick.features[:, i], trick.products[i]))
        rows.append((trick.names[i], x, z, product))
    if shown < count:
        rows.append((f"{count - shown:,} more", "", "", number(math.fsum(trick.products[shown:]))))
    step = min(px(_ROW + 6), rect.height() / (len(rows) + 3))
    size, column = _type_and_column(ink, rect.width(), rows)
    for i, (name, *cells) in enumerate(rows):
        y, tint = rect.top() + (i + 0.5) * step, None if i else theme.muted
        ink.text(rect.left() + px(8), y, name, tint, size, room=rect.width() - 3 * column - px(8))
        for j, cell in enumerate(cells):
            ink.text(rect.right() - px(8) - (2 - j) * column, y, cell, tint, size, "right")
    ink.line(rect.left(), rect.top() + step, rect.right(), rect.top() + step, theme.line)
    results = (("φ(<i>x</i>)·φ(<i>z</i>), their sum", trick.dot), (f"k = {trick.kernel.formula()}", trick.value))
    for i, (html, value) in enumerate(results):
        card = QRectF(rect.left(), rect.top() + (len(rows) + 0.15 + 1.4 * i) * step, rect.width(), 1.25 * step)
        ink.box(card, theme.soft, radius=5)
        y = card.center().y()
        taken = ink.text(card.right() - px(8), y, number(value, _DIGITS), size=size + 1, align="right", bold=True)
        ink.rich(card.left() + px(8), y, html, size=size + 1, room=card.width() - taken - px(26))


def _type_and_column(ink: Ink, width: float, rows: list[tuple[str, str, str, str]]) -> tuple[float, float]:
    """The largest type that leaves room for the start of each name, and the width of a column of numbers."""
    px, numbers = ink.theme.px, [cell for row in rows for cell in row[1:]]
    for size in (12, 11, 10, 8.5):
        column = max(ink.width_of(text, size) for text in numbers) + px(7)
        if max(ink.width_of(row[0][:12], size) for row in rows) + 3 * column + px(12) <= width:
            break
    return size, max(column, min(px(100), width / 6))


def _coordinates(point: Array) -> str:
    return f"({', '.join([*map(number, point[:4]), *'…' * (len(point) > 4)])})"


def _verdict(trick: Trick) -> str:
    gap, features = number(np.abs(trick.dot - trick.value), 2), counted(len(trick.names), "feature")
    if trick.relation == "defined":
        return "This map has no shorter formula: its kernel is just this sum."
    if trick.relation == "truncated" and not trick.agrees:
        return f"Off by {gap}: RBF has endless features, and these are only the first {len(trick.names):,}."
    if trick.agrees:
        return f"Equal to rounding, yet the kernel never built the {features}."
    return f"Equal in theory; here rounding has parted them by {gap}."
