"""A line from the probe to each point that pulls on it."""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.gui.layers.ink import Ink
from kernel_explorer.gui.layers.surface import side_styles
from kernel_explorer.gui.theme import Theme, colour
from kernel_explorer.models import Fit

MOST_LINES = 30
_WIDE = 8  # the rest are hairlines, which cost a tenth as much to draw
_FAINTEST = 0.02  # of the strongest pull


def sign_tints(theme: Theme, fit: Fit) -> tuple[str, str]:
    """The colours of negative and positive values of a one-output f: those of the classes that they speak for."""
    styles = side_styles(fit)
    if not styles:
        return theme.alarm, theme.accent
    negative, positive = (theme.muted if style is None else theme.classes[style] for style in styles)
    return negative, positive


def draw_pulls(ink: Ink, at: Array, ends: Array, terms: Array, tints: tuple[str, str]) -> None:
    """`terms` come largest first, and `ends` has the pixels of the first MOST_LINES of them."""
    shares = np.abs(terms[: len(ends)]) / (np.abs(terms).max(initial=0) or 1)
    widest = 3.7 * min(1.0, 2.2 / (shares.sum() or 1) ** 0.5)  # many strong pulls would merge into a blot
    for i in np.flatnonzero(shares >= _FAINTEST)[::-1].tolist():
        tint = colour(tints[int(terms[i] > 0)], 0.35 + 0.5 * shares[i])
        ink.line(at[0], at[1], ends[i, 0], ends[i, 1], tint, 1 + widest * shares[i] * (i < _WIDE))
