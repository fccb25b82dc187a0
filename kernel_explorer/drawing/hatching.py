"""Hatching, which tells regions apart in black and white. It is drawn as lines, so it stays sharp at any size."""

import math
from collections.abc import Iterator

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.rect import Rect

Dash = tuple[float, float] | None

_DOTS, _DASHES = (1.0, 3.0), (4.0, 3.0)
# By number, the angles of a pattern's lines and their dash. Number 0 is no hatching.
_PATTERNS: list[tuple[tuple[int, ...], Dash]] = [
    ((), None), ((45,), None), ((0,), _DOTS), ((135,), None), ((90,), None), ((0,), None), ((45, 135), None),
    ((0, 90), None), ((45,), _DASHES), ((90,), _DASHES), ((135,), _DASHES), ((0,), _DASHES),
]  # fmt: skip
_SPACING = 5.5  # pixels
_STEP = 0.5  # pixels between two looks at the pattern along a line


def hatch_lines(rect: Rect, patterns: Array) -> Iterator[tuple[Array, Array, Dash]]:
    """The starts, ends and dash of the strokes for a grid of pattern numbers that fills `rect`, top row first."""
    reach = math.hypot(rect.width, rect.height) / 2
    middle, (rows, columns) = np.array([rect.centre_x, rect.centre_y]), patterns.shape
    lines, steps = np.arange(-reach, reach, _SPACING), np.arange(-reach, reach, max(_STEP, reach / 2000))
    for number in np.flatnonzero(np.bincount(patterns.ravel())).tolist():
        angles, dash = _PATTERNS[number and 1 + (number - 1) % (len(_PATTERNS) - 1)]
        for angle in map(math.radians, angles):
            along, across = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
            places = middle + lines[:, None, None] * across + steps[:, None] * along
            x, y = (places[..., 0] - rect.left) / rect.width, (places[..., 1] - rect.top) / rect.height
            cells = (y * rows).astype(int).clip(0, rows - 1), (x * columns).astype(int).clip(0, columns - 1)
            inside = (x >= 0) & (x < 1) & (y >= 0) & (y < 1) & (patterns[cells] == number)
            padded = np.pad(inside, ((0, 0), (1, 1)))
            yield places[inside & ~padded[:, :-2]], places[inside & ~padded[:, 2:]], dash
