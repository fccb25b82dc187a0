"""How closely a line drawn by hand follows the true one."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array

# Distances are in units of the data's extent.
NEAR = 0.07  # a sketch this near counts as on the line
_JUDGED = 0.16  # a sketch is not judged farther than this from every point
_WANTED = 0.2  # and need only cover the line where it is this near to two classes
_FULL = 0.9  # covering this share of it counts as all, since a hand stops short of the ends
_SPACING = 0.004
_MOST_SAMPLES = 20_000
_LONGEST = 2.2  # a sketch this many times the line's length is a scribble


@dataclass(frozen=True, eq=False)
class SketchMatch:
    drawn: list[Array]  # each stroke, evenly sampled
    nearest: list[Array]  # the closest place on the true line, for each sample
    near: list[Array]
    judged: list[Array]
    missed: Array  # places on the true line that the sketch should have come near
    share: float  # of the line that was found, or of the sketch that lies on it, whichever is less


def match(strokes: Iterable[Array], truth: Iterable[Array], points: Array, classes: Array, units: Array) -> SketchMatch:
    """`classes` numbers the points' classes. `units` is the data's extent on each axis. There must be a true line."""
    from scipy.spatial import KDTree

    origin = points.mean(axis=0)
    line = np.vstack(_sampled((each - origin) / units for each in truth))
    drawn = _sampled((each - origin) / units for each in strokes)
    data, to_line = KDTree((points - origin) / units), KDTree(line)
    to_classes = [KDTree(data.data[classes == each]).query(line)[0] for each in np.unique(classes)]
    between = np.sort(to_classes, axis=0)[:2].max(axis=0)
    outside = np.maximum(data.mins - line, line - data.maxes).max(axis=1).clip(0)  # of the points' bounding box
    candidates = outside <= outside.min() + _SPACING
    wanted = line[candidates & (between <= max(_WANTED, 1.5 * between[candidates].min()))]
    reach = max(_JUDGED, float(data.query(wanted)[0].max()))
    closest = [to_line.query(each) for each in drawn]
    near = [distances <= NEAR for distances, _ in closest]
    judged = [data.query(each)[0] <= reach for each in drawn]
    covered = KDTree(np.vstack(drawn)).query(wanted)[0] <= NEAR if drawn else np.zeros(len(wanted), bool)
    share, length = 0.0, sum(int(each.sum()) for each in judged)
    if length:
        found = covered.mean() / _FULL
        on_line = sum(int((a & b).sum()) for a, b in zip(near, judged, strict=True)) / length
        share = float(min(found, on_line, _LONGEST * (data.query(line)[0] <= reach).sum() / length))
    return SketchMatch(
        [each * units + origin for each in drawn],
        [line[rows] * units + origin for _, rows in closest],
        near,
        judged,
        wanted[~covered] * units + origin,
        share,
    )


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
