"""Single places that a view singles out: one to drag, or the two points x and z."""

import numpy as np
from PySide6.QtCore import QRectF

from kernel_explorer.arrays import Array
from kernel_explorer.gui.layers.ink import Ink
from kernel_explorer.gui.layers.notices import draw_tag
from kernel_explorer.gui.theme import colour

_ARROW = 12  # pixels from the middle of an arrowhead to the edge that it touches


def draw_handle(ink: Ink, at: Array, text: str, within: QRectF, below: bool = False) -> Array:
    """A labelled ring or, for a place outside the picture, an arrowhead that points its way. Returns where it is."""
    theme, (low, high) = ink.theme, np.array(within.getCoords()).reshape(2, 2)
    outwards = np.sign(at - at.clip(low, high))
    if outwards.any():
        at = at.clip(low + theme.px(_ARROW), high - theme.px(_ARROW))
        ahead = outwards / np.hypot(*outwards) * theme.px(_ARROW - 3)
        wing = 0.8 * np.array([ahead[1], -ahead[0]])
        ink.fill(np.array([at + ahead, at - ahead / 2 + wing, at - ahead / 2 - wing]), theme.ink)
    else:
        ink.circle(at[0], at[1], 8, colour(theme.paper, 0.85), theme.ink, 2)
        ink.circle(at[0], at[1], 2.5, theme.ink)
    (x, y), half, lift = at.tolist(), ink.width_of(text, 12) / 2 + theme.px(7), theme.px(22)
    across = min(max(x, within.left() + half), within.right() - half)
    below = y + 1.5 * lift < within.bottom() if below else y - 1.5 * lift < within.top()
    draw_tag(ink, across, y + lift if below else y - lift, text, size=12)
    return at


def draw_x_and_z(ink: Ink, pixels: Array, radius: float) -> None:
    """Round two markers of this radius, each named on the side away from the other."""
    theme, first = ink.theme, 1 if pixels[0, 0] > pixels[1, 0] else -1
    for name, (x, y), side in zip("xz", pixels.tolist(), (first, -first), strict=True):
        ink.circle(x, y, 2 * radius + 3, None, theme.accent, 2.4)
        draw_tag(ink, x + side * theme.px(2 * radius + 15), y, name, theme.accent, 14)
