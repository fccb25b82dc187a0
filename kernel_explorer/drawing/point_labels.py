"""Labels beside points, each where it covers no point or label. A line leads to its point if there could be doubt."""

from collections.abc import Callable, Iterator

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour

_MOST_LABELS, _MOST_TRIED = 150, 2000
_FEW = 40  # points, whose labels may stand further off
_TYPE, _LONGEST = 11, 120  # pixels
_SIDES = np.array([[1, -1], [1, 0], [0, -1], [-1, -1], [-1, 0], [1, 1], [0, 1], [-1, 1]])  # the best first


def draw_point_labels(ink: Ink, within: Rect, pixels: Array, reach: float, label: Callable[[int], str]) -> list[Rect]:
    """Returns their places. `reach` is that of a marker with its ring, so that the model moves no label."""
    theme, taken, labels = ink.theme, list[Rect](), list[Rect]()
    rows = np.flatnonzero(((pixels >= within.corners[0]) & (pixels <= within.corners[1])).all(axis=1))
    distances = [reach, 2.2 * reach, 3.4 * reach] if len(rows) <= _FEW else [reach]
    tried = rows[np.argsort(np.arange(len(rows)) * 0.6180339887 % 1)] if len(rows) > _MOST_LABELS else rows
    xs, ys = pixels.T
    for row in tried[:_MOST_TRIED].tolist():
        text, point = " ".join(label(row)[:100].split()), pixels[row]
        size = np.array([min(ink.width_of(text, _TYPE), theme.px(_LONGEST)) + 2, theme.type_px(_TYPE)])
        around = size + 3 * distances[-1]
        near = (np.abs(xs - point[0]) < around[0]) & (np.abs(ys - point[1]) < around[1])
        near[row] = False
        for place, leader in (each for far in distances for each in _places(point, pixels[near], size, reach, far)):
            needed = [place.adjusted(-4, -1, 4, 1)]  # so that 1 and 2 are not read as 12
            needed += [] if leader is None else [Rect.between(*leader.ravel().tolist()).adjusted(-1, -1, 1, 1)]
            if _inside(place, within) and not any(each.overlap(other) for each in needed for other in taken):
                ink.box(place, colour(theme.paper, 0.85 if theme.grey else 0.6), radius=2)
                ink.text(place.centre_x, place.centre_y, text, None, _TYPE, "centre", room=place.width - 2)
                ink.lines([] if leader is None else [leader], theme.ink, 0.6)
                taken += [place, *needed[1:]]
                labels.append(place)
                break
        if len(labels) == _MOST_LABELS:
            break
    if len(labels) < len(rows):
        ink.notes.append(f"There is room to label {len(labels):,} of the {len(rows):,} points.")
    return labels


def _places(point: Array, others: Array, size: Array, reach: float, far: float) -> Iterator[tuple[Rect, Array | None]]:
    """Those that are `far` from the point and clear of the others. The ones that need no leading line come first."""
    ways = _SIDES / np.hypot(*_SIDES.T)[:, None]
    middles = point + far * ways + _SIDES * size / 2
    gaps = np.maximum(np.abs(middles[:, None] - others) - size / 2, 0)
    nearest = np.linalg.norm(gaps, axis=2).min(axis=1, initial=np.inf)
    for i in sorted(np.flatnonzero(nearest > reach), key=lambda i: bool(nearest[i] <= 1.7 * far)):
        place = Rect(*(middles[i] - size / 2).tolist(), *size.tolist())
        leader = point + np.linspace(0.45 * reach, far, 6)[:, None] * ways[i]
        if far == reach and nearest[i] > 1.7 * far:
            yield place, None
        elif _SIDES[i].tolist() == [1, 0]:  # a line would read as a minus sign
            continue
        elif np.linalg.norm(leader[:, None] - others, axis=2).min(initial=np.inf) > 0.55 * reach:
            yield place, leader[[0, -1]]


def _inside(place: Rect, within: Rect) -> bool:
    return within.contains(place.left, place.top) and within.contains(place.right, place.bottom)
