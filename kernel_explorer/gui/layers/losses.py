"""The loss plot: each point on its model's curve."""

import numpy as np
from PySide6.QtCore import QRectF

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.losses import Losses
from kernel_explorer.formatting import number
from kernel_explorer.gui.layers.ink import DASHED, DOTTED, Dash, Ink
from kernel_explorer.gui.layers.plot import Plot, draw_axes, inside_axes
from kernel_explorer.gui.layers.sketch import near_pixels
from kernel_explorer.gui.theme import colour
from kernel_explorer.models import Fit

_ACROSS = {"classification": "y·f", "regression": "y − f", "novelty": "f"}
_RIVALS = (DASHED, DOTTED, (8.0, 3.0))


def draw_losses(ink: Ink, rect: QRectF, losses: Losses, fit: Fit) -> Plot:
    """Everything but the points, which go on the plot that it returns."""
    theme, px = ink.theme, ink.theme.px
    (name, own), *rivals = losses.curves.items()
    text = (
        f"Each point sits on the {name} loss at its {_ACROSS[fit.task]}. The losses add up to {number(losses.total)}."
    )
    if len(fit.pairs) > 1:
        text += " A point appears once for each rival class."
    inner = rect.adjusted(px(14), px(6), -px(14), 0)
    used = ink.paragraph(inner, f"{losses.note} {text}", theme.muted) + px(6)
    top = max(float(own[:, 1].max()), 1e-100)
    box = Box(float(own[0, 0]), float(own[-1, 0]), -0.06 * top, 1.04 * top)
    plot = Plot(inside_axes(rect.adjusted(0, used, 0, 0), theme, 28), box)
    if fit.task == "classification":
        wrong = plot.rect_of(box._replace(right=0))
        ink.box(wrong, colour(theme.alarm, 0.06))
        if wrong.width() > px(70):
            ink.text(wrong.right() - px(6), wrong.top() + px(12), "wrong side", theme.alarm, 11, "right")
    draw_axes(ink, plot, _ACROSS[fit.task], "loss")
    styles: list[tuple[str, Array, str, float, Dash]] = [(name, own, theme.ink, 2.0, None)]
    styles += [(title, curve, theme.muted, 1.3, dash) for (title, curve), dash in zip(rivals, _RIVALS, strict=False)]
    x, y = plot.rect.left(), plot.rect.top() - px(14)
    for title, curve, tint, width, dash in styles:
        if not dash or x + px(25) + ink.width_of(title, 11) < rect.right():  # no rival goes unnamed
            with ink.clipped(plot.rect):
                ink.lines([near_pixels(plot, curve)], tint, width, dash)
            ink.lines([np.array([[x, y], [x + px(20), y]])], tint, width, dash)
            x += ink.text(x + px(25), y, title, tint, 11) + px(37)
    return plot
