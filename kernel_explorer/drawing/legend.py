"""The row above a picture that names its classes and marks."""

import math
from typing import Any

import numpy as np

from kernel_explorer.analysis.surface import value_span
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.markers import Marks, draw_marker
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import draw_colour_bar, draw_region
from kernel_explorer.drawing.theme import Theme, colour, ramp
from kernel_explorer.errors import MAX_CLASSES
from kernel_explorer.formatting import number
from kernel_explorer.models import Role
from kernel_explorer.scene.scene import Scene

LEGEND_HEIGHT = 30


LegendRow = tuple[tuple[int, float], ...]  # each class, and the width of its entry


def draw_legend(ink: Ink, area: Rect, scene: Scene, looks: Marks, regions: bool = True) -> None:
    """Just above `area`. Classes that do not fit there run on over the picture; the key to the marks gives way."""
    theme, data = ink.theme, scene.data
    x, y, step = _left(theme, area), area.top - theme.px(LEGEND_HEIGHT / 2), theme.px(20)
    if len(looks.styles) and looks.styles[0] >= MAX_CLASSES:
        x += ink.text(x, y, data.target, room=theme.px(120)) + theme.px(10)
        low, high = value_span(scene.targets[data.train])
        draw_colour_bar(ink, Rect(x, y - step / 2, theme.px(170), step), ramp(), number(low), number(high))
        x += theme.px(186)
    elif theme.names_classes and (rows := legend_rows(ink, scene, area.right - x, regions)):
        draw_class_row(ink, x, y, scene, rows[0], regions)
        for i, row in enumerate(rows[1:]):
            ink.box(Rect(x, area.top + i * step, sum(width for _, width in row), step), colour(theme.paper, 0.9))
            draw_class_row(ink, x, area.top + (i + 0.5) * step, scene, row, regions)
        x += sum(width for _, width in rows[0])
    _draw_key(ink, x, area.right, y, scene, looks)


def legend_rows(ink: Ink, scene: Scene, room: float, regions: bool = True) -> list[LegendRow]:
    """The window shortens long names, and an export only those that are wider than it is."""
    theme, data, rows = ink.theme, scene.data, list[LegendRow]()
    if not (data.classes and data.labelled) or (scene.task == "regression" and data.dimension != 1):
        return []
    present, extra = np.bincount(data.targets, minlength=len(data.classes)), _padding(theme, scene, regions)
    for style in (i for i in data.class_order if present[i]):
        width = min(ink.width_of(data.classes[style]), room - extra if ink.exact else theme.px(150)) + extra
        if not rows or sum(each for _, each in rows[-1]) + width > room:
            rows.append(())
        rows[-1] += ((style, width),)
    return rows


def fits_one_row(ink: Ink, area: Rect, scene: Scene) -> bool:
    """With room left for the shortest key to the marks."""
    rows = legend_rows(ink, scene, math.inf)
    key = ink.theme.px(150) * scene.model.sparse
    return not rows or sum(width for _, width in rows[0]) + key <= area.right - _left(ink.theme, area)


def draw_class_row(ink: Ink, x: float, y: float, scene: Scene, row: LegendRow, regions: bool = True) -> None:
    theme, swatch = ink.theme, _swatch(ink.theme, scene, regions)
    for style, width in row:
        if swatch:
            patch = Rect(x, y - theme.px(7), theme.px(24), theme.px(14))
            draw_region(ink, patch, style)
            ink.box(patch, None, theme.faint, width=0.5)
        draw_marker(ink, x + theme.px(8) + swatch / 2, y, 4 if swatch else 4.5, style)
        ink.text(x + theme.px(19) + swatch, y, scene.data.classes[style], room=width - _padding(theme, scene, regions))
        x += width


def _left(theme: Theme, area: Rect) -> float:
    """A column of a paper is narrow, so there the row starts above the axis's labels."""
    return max(theme.px(4), area.left - theme.px(50)) if theme.grey else area.left


def _swatch(theme: Theme, scene: Scene, regions: bool) -> int:
    """The width that a sample of a class's hatching adds."""
    return theme.px(9) * (theme.grey and regions and scene.task == "classification" and "surface" in scene.view.layers)


def _padding(theme: Theme, scene: Scene, regions: bool) -> int:
    return theme.px(26 if theme.grey else 32) + _swatch(theme, scene, regions)


def _draw_key(ink: Ink, left: float, right: float, y: float, scene: Scene, looks: Marks) -> None:
    theme = ink.theme
    edge = {"classification": "margin", "regression": "tube", "novelty": "frontier"}[scene.task]
    bound = (
        "at C"
        if "C" in scene.model.values() and not scene.class_weight and scene.data.weights is None
        else "at the bound"
    )
    entries: list[tuple[Any, ...]] = [
        (looks.roles == Role.FREE, f"support vector on the {edge}", f"on the {edge}", (None, Role.FREE, False, False)),
        (looks.roles == Role.BOUND, f"support vector {bound}", bound, (None, Role.BOUND, False, False)),
        (looks.wrong, *["outlier" if scene.task == "novelty" else "wrong"] * 2, (None, 0, True, False)),
        (looks.hollow, "test point", "test", (0, 0, False, True)),
    ]
    if scene.model.counts_mistakes:
        entries[0] = (entries[0][0], "got wrong while learning, so α > 0", "α > 0", entries[0][3])
    entries = [(*entry[:3], entry[2].removeprefix("on the "), entry[3]) for entry in entries]
    for length in (1, 2, 3):
        shown = [(str(entry[length]), entry[4]) for entry in entries if np.any(entry[0])]
        gap = theme.px(25 if theme.grey else 32)
        x = right - sum(ink.width_of(text, 11) + gap for text, _ in shown) + gap - theme.px(20)
        if x > left:
            for text, mark in shown:
                draw_marker(ink, x + theme.px(8), y, 5 if mark[2] else 3.8, *mark)
                x += ink.text(x + theme.px(20), y, text, theme.muted, 11) + gap
            return
