"""The row above a picture that names its classes and marks."""

from typing import Any

import numpy as np

from kernel_explorer.analysis.surface import value_span
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.markers import Marks, draw_marker
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import draw_colour_bar, draw_region
from kernel_explorer.drawing.theme import colour, ramp
from kernel_explorer.errors import MAX_CLASSES
from kernel_explorer.formatting import number
from kernel_explorer.models import Role
from kernel_explorer.scene.scene import Scene

LEGEND_HEIGHT = 30


def draw_legend(ink: Ink, area: Rect, scene: Scene, looks: Marks, regions: bool = True) -> None:
    """Just above `area`. Classes that do not fit there run on over the picture; the key to the marks gives way."""
    theme, data = ink.theme, scene.data
    x, y, step = area.left, area.top - theme.px(LEGEND_HEIGHT / 2), theme.px(20)
    if theme.grey:  # a column of a paper is narrow, so the row starts above the axis's labels
        x = max(theme.px(4), x - theme.px(50))
    swatch = theme.px(9) * (
        theme.grey and regions and scene.task == "classification" and "surface" in scene.view.layers
    )
    if len(looks.styles) and looks.styles[0] >= MAX_CLASSES:
        x += ink.text(x, y, data.target, room=theme.px(120)) + theme.px(10)
        low, high = value_span(scene.targets[data.train])
        draw_colour_bar(ink, Rect(x, y - step / 2, theme.px(170), step), ramp(), number(low), number(high))
        x += theme.px(186)
    elif data.classes and data.labelled:
        present = np.bincount(data.targets, minlength=len(data.classes))
        for style in (i for i in data.class_order if present[i]):
            width = min(ink.width_of(data.classes[style]), theme.px(150)) + theme.px(26 if theme.grey else 32) + swatch
            if x + width > area.right and x > area.left:
                x, y = area.left, max(y + step, area.top + step / 2)
            if y > area.top:
                ink.box(Rect(x, y - step / 2, width, step), colour(theme.paper, 0.9))
            if swatch:
                patch = Rect(x, y - theme.px(8), theme.px(24), theme.px(16))
                draw_region(ink, patch, style)
                ink.box(patch, None, theme.faint, width=0.5)
            draw_marker(ink, x + theme.px(8) + swatch / 2, y, 4 if swatch else 4.5, style)
            ink.text(x + theme.px(19) + swatch, y, data.classes[style], room=theme.px(150))
            x += width
    if y < area.top:
        _draw_key(ink, x, area.right, y, scene, looks)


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
        (looks.wrong, *["outside" if scene.task == "novelty" else "wrong"] * 2, (None, 0, True, False)),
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
