"""How closely a line drawn by hand follows the true one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.neighbours import nearest
from kernel_explorer.arrays import Array

# Distances are in units of the data's extent.
NEAR = 0.07  # a sketch this near counts as on the line
_JUDGED_WITHIN = 0.16  # a sketch is not judged farther than this from every point
_WANTED_WITHIN = 0.2  # a sketch need only cover the line where it is this near to two classes
_FULL_COVER = 0.9  # covering this share of it counts as all, since a hand stops short of the ends
_SPACING = 0.004  # of the samples along a line
_MOST_SAMPLES = 20_000
_SCRIBBLE_LENGTH = 2.2  # a sketch this many times the line's length is a scribble
_MOST_GAPS = 0.15  # a loop may leave gaps of this share of its length


@dataclass(frozen=True, eq=False)
class SketchMatch:
    drawn: list[Array]  # each stroke, evenly sampled
    nearest: list[Array]  # the closest place on the true line, for each sample
    near: list[Array]
    judged: list[Array]
    missed: Array  # places on the true line that the sketch should have come near
    share: float  # of the line that was found, or of the sketch that lies on it, whichever is less
    accepted: bool = False  # it is right without being near


def match(strokes: Iterable[Array], truth: Iterable[Array], points: Array, classes: Array, units: Array) -> SketchMatch:
    """`classes` numbers the points' classes. `units` is the data's extent on each axis. There must be a true line."""
    origin = points.mean(axis=0)
    line = np.vstack(_sampled((each - origin) / units for each in truth))
    drawn = _sampled((each - origin) / units for each in strokes)
    data = (points - origin) / units
    to_classes = np.sort([nearest(line, data[classes == each]).distances for each in np.unique(classes)], axis=0)
    to_data, to_two_classes = to_classes[0], to_classes[:2].max(axis=0)
    outside = np.maximum(data.min(axis=0) - line, line - data.max(axis=0)).max(axis=1).clip(0)  # of their bounding box
    candidates = outside <= outside.min() + _SPACING
    is_wanted = candidates & (to_two_classes <= max(_WANTED_WITHIN, 1.5 * to_two_classes[candidates].min()))
    wanted, reach = line[is_wanted], max(_JUDGED_WITHIN, float(to_data[is_wanted].max()))
    closest = [nearest(each, line) for each in drawn]
    near = [each.distances <= NEAR for each in closest]
    judged = [nearest(each, data).distances <= reach for each in drawn]
    covered = nearest(wanted, np.vstack(drawn)).distances <= NEAR if drawn else np.zeros(len(wanted), bool)
    share, length = 0.0, sum(int(each.sum()) for each in judged)
    if length:
        found = covered.mean() / _FULL_COVER
        on_line = sum(int((a & b).sum()) for a, b in zip(near, judged, strict=True)) / length
        share = float(min(found, on_line, _SCRIBBLE_LENGTH * (to_data <= reach).sum() / length))
    return SketchMatch(
        [each * units + origin for each in drawn],
        [line[each.rows] * units + origin for each in closest],
        near,
        judged,
        wanted[~covered] * units + origin,
        share,
    )


def loop_size(
    strokes: Iterable[Array], truth: list[Array], points: Array, classes: Array, units: Array
) -> float | None:
    """For a true line that is one loop: how wide the sketched loop is, as a multiple of that one.

    None unless the sketch is a loop too, and separates the two classes at least as well.
    """
    origin = points.mean(axis=0)
    places, true_lines = (points - origin) / units, _sampled((each - origin) / units for each in truth)
    drawn = _sampled((each - origin) / units for each in strokes)
    if len(np.unique(classes)) != 2 or len(true_lines) != 1 or not drawn:
        return None
    (true_loop,), loop = true_lines, _joined(drawn)
    if np.hypot(*(true_loop[0] - true_loop[-1])) > _SPACING:
        return None
    inked, whole = sum(map(_length, drawn)), _length(np.vstack([loop, loop[:1]]))
    size = float(np.ptp(loop, axis=0).sum() / max(np.ptp(true_loop, axis=0).sum(), _SPACING))
    if inked < (1 - _MOST_GAPS) * whole or inked > _SCRIBBLE_LENGTH * size * _length(true_loop):
        return None
    truly_inside = _inside(true_loop, places)
    if not truly_inside.any():
        return None
    inner = classes == np.bincount(classes[truly_inside]).argmax()
    return size if (_inside(loop, places) != inner).sum() <= (truly_inside != inner).sum() else None


def accepted(found: SketchMatch) -> SketchMatch:
    """With nothing marked as off the line or missed."""
    everywhere = [np.ones(len(each), bool) for each in found.drawn]
    return replace(found, near=everywhere, judged=everywhere, missed=found.missed[:0], accepted=True)


def _joined(strokes: list[Array]) -> Array:
    """One line, which goes on from the end of each stroke with the nearest end of another."""
    line, left = [strokes[0]], strokes[1:]
    while left:
        gaps = np.hypot(*(np.array([each[[0, -1]] for each in left]) - line[-1][-1]).T).T
        closest, end = np.unravel_index(gaps.argmin(), gaps.shape)
        stroke = left.pop(closest)
        line.append(stroke[::-1] if end else stroke)
    return np.vstack(line)


def _length(line: Array) -> float:
    return float(np.hypot(*np.diff(line, axis=0).T).sum())


def _inside(loop: Array, places: Array) -> Array:
    """Whether the loop winds round each place, counting the edges that cross a ray to its right."""
    winding = np.zeros(len(places), int)
    x, y = places.T
    for (x0, y0), (x1, y1) in zip(loop.tolist(), np.roll(loop, -1, axis=0).tolist(), strict=True):
        side = (x1 - x0) * (y - y0) - (x - x0) * (y1 - y0)
        winding += (y0 <= y) & (y < y1) & (side > 0)
        winding -= (y1 <= y) & (y < y0) & (side < 0)
    return winding != 0


def _sampled(lines: Iterable[Array]) -> list[Array]:
    """At equal steps along them. Whatever strays far from the data is pulled in, so that it cannot use up the steps."""
    kept = [each[np.isfinite(each).all(axis=1)].clip(-4, 4) for each in lines]
    along = [(each, np.append(0, np.cumsum(np.hypot(*np.diff(each, axis=0).T)))) for each in kept if len(each)]
    step = max(_SPACING, sum(lengths[-1] for _, lengths in along) / _MOST_SAMPLES)
    places = [np.linspace(0, lengths[-1], 2 + int(lengths[-1] / step)) for _, lengths in along]
    return [
        np.column_stack([np.interp(at, lengths, axis) for axis in each.T])
        for at, (each, lengths) in zip(places, along, strict=True)
    ]
