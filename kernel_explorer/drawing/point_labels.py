"""Labels beside points, each where it covers no point or label, and is nearer its own point than any other."""

from collections.abc import Callable

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour

_MOST_LABELS, _MOST_TRIED = 150, 2000
_TYPE, _LONGEST = 11, 120  # pixels
_SIDES = np.array([[1, -1], [1, 0], [0, -1], [-1, -1], [-1, 0], [1, 1], [0, 1], [-1, 1]])  # the best first


def draw_point_labels(ink: Ink, within: Rect, pixels: Array, reach: float, label: Callable[[int], str]) -> list[Rect]:
    """Returns their places. `reach` is that of a marker with its ring, so that the model moves no label."""
    theme, taken = ink.theme, list[Rect]()
    rows = np.flatnonzero(((pixels >= within.corners[0]) & (pixels <= within.corners[1])).all(axis=1))
    xs, ys = pixels[rows].T
    tried = np.argsort(np.arange(len(rows)) * 0.6180339887 % 1) if len(rows) > _MOST_LABELS else range(len(rows))
    for i in tried[:_MOST_TRIED]:
        text = " ".join(label(int(rows[i]))[:100].split())
        width, height = min(ink.width_of(text, _TYPE), theme.px(_LONGEST)) + 2, theme.type_px(_TYPE)
        near = (np.abs(xs - xs[i]) < width + 3 * reach) & (np.abs(ys - ys[i]) < height + 3 * reach)
        near[i] = False
        places = _clear_places(pixels[rows[i]], pixels[rows[near]], np.array([width, height]), reach)
        free = (each for each in places if _inside(each, within) and not any(map(_spaced(each).overlap, taken)))
        if place := next(free, None):
            ink.box(place, colour(theme.paper, 0.85 if theme.grey else 0.6), radius=2)
            ink.text(place.centre_x, place.centre_y, text, None, _TYPE, "centre", room=width - 2)
            taken.append(place)
            if len(taken) == _MOST_LABELS:
                break
    if len(taken) < len(rows):
        ink.notes.append(f"There is room to label {len(taken):,} of the {len(rows):,} points.")
    return taken


def _clear_places(point: Array, others: Array, size: Array, reach: float) -> list[Rect]:
    middles = point + _SIDES * (size / 2 + reach / np.hypot(*_SIDES.T)[:, None])
    gaps = np.maximum(np.abs(middles[:, None] - others) - size / 2, 0)
    clear = np.linalg.norm(gaps, axis=2).min(axis=1, initial=np.inf) > reach + 1
    return [Rect(*corner, *size.tolist()) for corner in (middles[clear] - size / 2).tolist()]


def _inside(place: Rect, within: Rect) -> bool:
    return within.contains(place.left, place.top) and within.contains(place.right, place.bottom)


def _spaced(place: Rect) -> Rect:
    """So that 1 and 2 are not read as 12."""
    return place.adjusted(-4, -1, 4, 1)
