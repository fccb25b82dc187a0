"""The row above a picture that names its classes and marks."""

import math
from typing import NamedTuple

import numpy as np

from kernel_explorer.analysis.surface import value_span
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.markers import PLAIN, Marks, draw_marker
from kernel_explorer.drawing.mathematics import with_minus
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import draw_colour_bar, draw_region, shade_table
from kernel_explorer.drawing.theme import Theme, colour, ramp
from kernel_explorer.errors import MAX_CLASSES
from kernel_explorer.formatting import number
from kernel_explorer.models import Role
from kernel_explorer.scene.scene import Scene

LEGEND_HEIGHT = 30


class LegendEntry(NamedTuple):
    style: int  # the class's index
    width: float


LegendRow = tuple[LegendEntry, ...]


class _KeyEntry(NamedTuple):
    """One kind of mark, and what it means."""

    wordings: tuple[str, str, str]  # from the longest to the shortest
    style: int | None = None
    role: int = Role.NONE
    wrong: bool = False
    hollow: bool = False


def draw_legend(
    ink: Ink, area: Rect, scene: Scene, looks: Marks, regions: bool = True, points: Array | None = None
) -> None:
    """Just above `area`. Classes that do not fit there run on over the picture; the key to the marks gives way.

    It names the classes of these `points`, or of all. Of very many it names the first, and counts the others.
    """
    theme, data, entries = ink.theme, scene.data, _key_entries(scene, looks)
    left, y, step = _left(theme, area), area.top - theme.px(LEGEND_HEIGHT / 2), theme.px(20)
    on_ramp = scene.task == "regression" and data.dimension != 1 and (regions or not data.classes)
    span = value_span(scene.targets[data.train]) if on_ramp and len(looks.styles) else None
    rows = legend_rows(ink, scene, area.right - left, regions, points) if theme.names_classes else []
    others = ""
    if len(rows) > 1 and (count := sum(map(len, rows))) > MAX_CLASSES:
        rows = [rows[0][: max(1, len(rows[0]) // 2)]]
        others = f"and {count - len(rows[0])} more classes"

    def draw(ink: Ink) -> None:
        x = left
        if rows:
            draw_class_row(ink, x, y, scene, rows[0], regions)
            for i, row in enumerate(rows[1:]):
                ink.box(Rect(x, area.top + i * step, _row_width(row), step), colour(theme.paper, 0.9))
                draw_class_row(ink, x, area.top + (i + 0.5) * step, scene, row, regions)
            x += _row_width(rows[0])
        if others:
            x += ink.text(x, y, others, theme.muted, room=area.right - x) + theme.px(14)
        if span and (not rows or x + theme.px(214) < area.right):
            colours = shade_table(theme, ()) if data.classes else ramp(theme)  # the shade's, or the points'
            x += theme.px(14) if rows else 0
            x += ink.text(x, y, "f" if data.classes else data.target, room=theme.px(120)) + theme.px(10)
            draw_colour_bar(ink, Rect(x, y - step / 2, theme.px(170), step), colours, *map(number, span))
            x += theme.px(186)
        _draw_key(ink, x, area.right, y, entries)

    right, bottom = max(area.right, left + theme.px(320)), area.top + step * max(0, len(rows) - 1)
    room = Rect.between(left - 2, area.top - theme.px(LEGEND_HEIGHT), right + 2, bottom + 2).rounded()
    key = area, span, data.target, rows, others, data.classes, _swatch_width(theme, scene, regions), entries
    ink.cached("legend", room, key, draw)


def legend_rows(
    ink: Ink, scene: Scene, room: float, regions: bool = True, points: Array | None = None
) -> list[LegendRow]:
    """The classes that have points, broken into rows no wider than `room`.

    The window shortens every long name. An export shortens only those that are wider than a whole row.
    """
    theme, data, rows = ink.theme, scene.data, list[LegendRow]()
    if not (data.classes and data.labelled):
        return []
    longest = theme.px(150)
    targets = data.targets if points is None else data.targets[points]
    present, extra = np.bincount(targets, minlength=len(data.classes)), _padding(theme, scene, regions)
    for style in (i for i in data.class_order if present[i]):
        width = min(ink.width_of(with_minus(data.classes[style])), room - extra if ink.exact else longest) + extra
        if not rows or _row_width(rows[-1]) + width > room:
            rows.append(())
        rows[-1] += (LegendEntry(style, width),)
    return rows


def fits_one_row(ink: Ink, area: Rect, scene: Scene) -> bool:
    """Whether the classes fit in one row, with room left for the shortest key to the marks."""
    rows = legend_rows(ink, scene, math.inf)
    key = ink.theme.px(150) if scene.model.sparse else 0
    return not rows or _row_width(rows[0]) + key <= area.right - _left(ink.theme, area)


def draw_class_row(ink: Ink, x: float, y: float, scene: Scene, row: LegendRow, regions: bool = True) -> None:
    theme, swatch = ink.theme, _swatch_width(ink.theme, scene, regions)
    for style, width in row:
        if swatch:
            patch = Rect(x, y - theme.px(7), theme.px(24), theme.px(14))
            draw_region(ink, patch, style)
            ink.box(patch, None, theme.faint, width=0.5)
        draw_marker(ink, x + theme.px(8) + swatch / 2, y, 4 if swatch else 4.5, style)
        name, room = with_minus(scene.data.classes[style]), width - _padding(theme, scene, regions)
        ink.text(x + theme.px(19) + swatch, y, name, room=room)
        x += width


def _row_width(row: LegendRow) -> float:
    return sum(entry.width for entry in row)


def _left(theme: Theme, area: Rect) -> float:
    """A column of a paper is narrow, so there the row starts above the axis's labels."""
    return max(theme.px(4), area.left - theme.px(50)) if theme.grey else area.left


def _swatch_width(theme: Theme, scene: Scene, regions: bool) -> int:
    """The width that a sample of a class's hatching adds."""
    hatched = theme.grey and regions and scene.task == "classification" and "surface" in scene.view.layers
    return theme.px(9) if hatched else 0


def _padding(theme: Theme, scene: Scene, regions: bool) -> int:
    return theme.px(26 if theme.grey else 32) + _swatch_width(theme, scene, regions)


def _key_entries(scene: Scene, looks: Marks) -> list[_KeyEntry]:
    """One for each kind of mark that some point has."""
    entries = []
    if np.any(looks.roles == Role.FREE):
        if scene.model.counts_mistakes:
            wordings = "got wrong while learning, so α > 0", "α > 0", "α > 0"
        else:
            edge = {"classification": "margin", "regression": "tube", "novelty": "frontier"}[scene.task]
            wordings = f"support vector on the {edge}", f"on the {edge}", edge
        entries.append(_KeyEntry(wordings, role=Role.FREE))
    if np.any(looks.roles == Role.BOUND):
        entries.append(_KeyEntry(("support vector at the bound", "at the bound", "bound"), role=Role.BOUND))
    if np.any(looks.wrong):
        word = "outlier" if scene.task == "novelty" else "wrong"
        entries.append(_KeyEntry((word, word, word), wrong=True))
    if np.any(looks.hollow):
        entries.append(_KeyEntry(("test point", "test", "test"), style=PLAIN, hollow=True))
    return entries


def _draw_key(ink: Ink, left: float, right: float, y: float, entries: list[_KeyEntry]) -> None:
    """The key to the marks, in the longest wording that fits between `left` and `right`, if any does."""
    theme = ink.theme
    gap = theme.px(25 if theme.grey else 32)
    for texts in zip(*(entry.wordings for entry in entries), strict=True):
        x = right - sum(ink.width_of(text, 11) + gap for text in texts) + gap - theme.px(20)
        if x > left:
            for text, entry in zip(texts, entries, strict=True):
                radius = 5 if entry.wrong else 3.8
                draw_marker(ink, x + theme.px(8), y, radius, entry.style, entry.role, entry.wrong, entry.hollow)
                x += ink.text(x + theme.px(20), y, text, theme.muted, 11) + gap
            return
