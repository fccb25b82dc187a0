"""Single places that a view singles out: one to drag, or the two points x and z."""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import draw_tag

_ARROW = 12  # pixels from the middle of an arrowhead to the edge that it touches
MOST_LINES = 30
_WIDE = 8  # how many pulls get a wide line; the rest are hairlines, which cost a tenth as much to draw
_FAINTEST = 0.02  # of the strongest pull


def draw_handle(ink: Ink, at: Array, text: str, within: Rect, below: bool = False) -> Array:
    """A labelled ring or, for a place outside the picture, an arrowhead that points its way. Returns where it is."""
    theme, (low, high) = ink.theme, within.corners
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
    across = min(max(x, within.left + half), within.right - half)
    below = y + 1.5 * lift < within.bottom if below else y - 1.5 * lift < within.top
    draw_tag(ink, across, y + lift if below else y - lift, text, size=12)
    return at


def draw_x_and_z(ink: Ink, pixels: Array, radius: float) -> None:
    """A ring around each of two markers of this radius, with its name on the side away from the other."""
    theme, first = ink.theme, 1 if pixels[0, 0] > pixels[1, 0] else -1
    for name, (x, y), side in zip("xz", pixels.tolist(), (first, -first), strict=True):
        ink.circle(x, y, 2 * radius + 3, None, theme.accent, 2.4)
        draw_tag(ink, x + side * theme.px(2 * radius + 15), y, name, theme.accent, 14)


def draw_pulls(ink: Ink, at: Array, ends: Array, terms: Array, tints: tuple[str, str], strong: float = 0) -> None:
    """A line from `at` to each point that pulls on it, as strong as that point's term of f.

    `terms` come largest first, and `ends` has the pixels of the first MOST_LINES of them. The largest is drawn at
    full strength, unless it is smaller than `strong`.
    """
    negative, positive = tints
    shares = np.abs(terms[: len(ends)]) / (np.abs(terms).max(initial=strong) or 1)
    widest = 3.7 * min(1.0, 2.2 / (shares.sum() or 1) ** 0.5)  # many strong pulls would merge into a blot
    for i in np.flatnonzero(shares >= _FAINTEST)[::-1].tolist():
        tint = colour(positive if terms[i] > 0 else negative, 0.35 + 0.5 * shares[i])
        width = 1 + widest * shares[i] if i < _WIDE else 1.0
        ink.line(at[0], at[1], ends[i, 0], ends[i, 1], tint, width)
