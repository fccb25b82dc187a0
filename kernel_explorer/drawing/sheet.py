"""A bent sheet as a smoothly shaded image, in which nearer parts hide farther ones.

A place is (x, y, nearness), all in pixels. The sheet is a grid of such places, and each cell is two triangles.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.pixels import fill_triangles
from kernel_explorer.drawing.rect import Rect

_FAR = 1e6  # pixels; a node beyond this is brought back
_MOST_SAMPLES, _MOST_PLAIN_SAMPLES = 6e6, 1.5e6  # with the compiled loop, and without
_HURRIED_SAMPLES, _HURRIED_NODES = 6e4, 2_500  # what a moving picture can afford without it
_AROUND = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])


@dataclass(frozen=True, eq=False)
class SheetImage:
    rect: Rect
    argb: Array  # clear where there is no sheet
    nearness: Array  # −∞ there

    def draw(self, ink: Ink, plane: tuple[Array, float] | None = None) -> None:
        """All of it, or only where normal·place + offset is positive."""
        argb = self.argb
        if plane:
            (across, down, near), offset = plane[0].tolist(), plane[1]
            rect, (height, width) = self.rect, argb.shape
            xs = rect.left + (np.arange(width, dtype=np.float32) + 0.5) * (rect.width / width)
            ys = rect.top + (np.arange(height, dtype=np.float32) + 0.5) * (rect.height / height)
            with np.errstate(invalid="ignore"):
                argb = argb * (near * self.nearness + across * xs > -(down * ys + offset)[:, None])
        ink.painter.image(self.rect, argb, True)

    def cover(self, places: Array, reach: float = 1.5) -> Array:
        """How far the sheet is in front of each place, and for `reach` pixels round it. Under 0 in the open."""
        rect, (height, width) = self.rect, self.argb.shape
        around = np.nan_to_num(places[:, None, :2] + reach * _AROUND - rect[:2]).clip(-_FAR, _FAR)
        x, y = np.floor(around * (width / rect.width, height / rect.height)).astype(int).T
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        found = self.nearness.take(np.where(inside, y * width + x, 0))
        return np.asarray(np.where(inside, found, -np.inf).min(axis=0) - places[:, 2])


def sheet_image(
    within: Rect, places: Array, colours: Array, kept: Array, density: float = 1.0, still: bool = False
) -> SheetImage:
    """`places` and RGB `colours` are (rows, columns, 3). The sheet ends where `kept` leaves the range from 0 to 1.

    A `still` picture may take longer, and has smooth edges.
    """
    nodes = np.concatenate([places, kept[..., None], colours], axis=-1)
    compiled = jit.ready()
    hurried = not (still or compiled)
    if hurried:
        step = math.sqrt(max(kept.size / _HURRIED_NODES, 1))
        rows, columns = (np.linspace(0, n - 1, math.ceil(n / step)).round().astype(int) for n in kept.shape)
        nodes = nodes[rows][:, columns]
    triangles, nodes = _triangles(*nodes.shape[:2]), nodes.reshape(-1, 7)
    if not np.abs(nodes).max() < _FAR:
        triangles = triangles[np.isfinite(nodes).all(axis=1)[triangles].all(axis=1)]
        nodes = np.nan_to_num(nodes).clip(-_FAR, _FAR)
    x, y = nodes[:, 0], nodes[:, 1]
    around = Rect.between(x.min() - 2, y.min() - 2, x.max() + 2, y.max() + 2)
    rect = (around.overlap(within) or within).rounded()
    rect = rect._replace(width=max(rect.width, 1), height=max(rect.height, 1))
    most = _HURRIED_SAMPLES if hurried else _MOST_SAMPLES if compiled else _MOST_PLAIN_SAMPLES
    samples = min(max(density, 2.0) if still else density, math.sqrt(most / (rect.width * rect.height)))
    shape = math.ceil(rect.height * samples), math.ceil(rect.width * samples)
    nodes[:, 0] = (x - rect.left) * (shape[1] / rect.width) - 0.5  # so that the samples are at whole numbers
    nodes[:, 1] = (y - rect.top) * (shape[0] / rect.height) - 0.5
    argb, nearness = np.zeros(shape, np.uint32), np.full(shape, -np.inf, np.float32)
    (fill_triangles if compiled else _fill_triangles)(nodes, triangles, argb, nearness)
    return SheetImage(rect, argb, nearness)


def stretches(line: Array, wanted: Array) -> list[Array]:
    """The runs of a line's vertices that are `wanted`."""
    ends = [0, *(np.flatnonzero(wanted[1:] != wanted[:-1]) + 1).tolist(), len(line)]
    return [line[start:stop] for start, stop in pairwise(ends) if wanted[start]]


def open_stretches(image: SheetImage | None, lines: Iterable[Array], slack: float) -> list[Array]:
    """The pixels of those parts of lines on the sheet that it does not hide."""
    if not (lines := [line for line in lines if len(line)]) or image is None:
        return [line[:, :2] for line in lines]
    seen = np.split(
        image.cover(np.concatenate(lines)) < slack, np.cumsum([len(line) for line in lines[:-1]], dtype=int)
    )
    return [run for line, flags in zip(lines, seen, strict=True) for run in stretches(line[:, :2], flags)]


@lru_cache(8)
def _triangles(rows: int, columns: int) -> Array:
    first = np.arange(rows * columns, dtype=np.intp).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return (first + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)


def _fill_triangles(nodes: Array, triangles: Array, argb: Array, nearness: Array) -> None:
    """A node is x, y, nearness, kept, red, green and blue. A sample takes the nearest triangle kept there."""
    height, width = argb.shape
    ordered = np.take_along_axis(triangles, nodes[:, 1][triangles].argsort(axis=1), axis=1)
    a, b, c = (nodes.T.take(corner, axis=1) for corner in ordered.T)
    ab, ac = b - a, c - a
    area = ab[0] * ac[1] - ac[0] * ab[1]
    owner, y = _between(a[1], np.where(area == 0, a[1], c[1]), height)  # a run of samples for each row of each triangle
    with np.errstate(all="ignore"):
        across = ((ab[2:] * ac[1] - ac[2:] * ab[1]) / area).take(owner, axis=1)
        down = ((ac[2:] * ab[0] - ab[2:] * ac[0]) / area).take(owner, axis=1)
        (xa, ya), (xb, yb), (xc, yc) = (corner[:2].take(owner, axis=1) for corner in (a, b, c))
        long = xa + (y - ya) * (xc - xa) / (yc - ya)
        short = np.where(y < yb, xa + (y - ya) * (xb - xa) / (yb - ya), xb + (y - yb) * (xc - xb) / (yc - yb))
    starts = a[2:].take(owner, axis=1) + (y - ya) * down
    run, x = _between(np.minimum(long, short), np.maximum(long, short), width)
    along, sample = x - xa[run], y[run] * width + x
    near, kept = (starts[i][run] + along * across[i][run] for i in (0, 1))
    near = np.where((kept >= 0) & (kept <= 1), near, np.nan).astype(np.float32)
    np.maximum.at(nearness.ravel(), sample, np.nan_to_num(near, nan=-np.inf))
    won = np.flatnonzero(near == nearness.ravel()[sample])
    run, along = run[won], along[won]
    red, green, blue = (
        (starts[i][run] + along * across[i][run] + 0.5).clip(0, 255).astype(np.uint32) for i in (2, 3, 4)
    )
    argb.ravel()[sample[won]] = 0xFF000000 | red << 16 | green << 8 | blue


def _between(lows: Array, highs: Array, limit: int) -> tuple[Array, Array]:
    """Every whole number from each low up to its high, within 0 and the limit; before that, the range it belongs to."""
    first, stop = (np.ceil(each).clip(0, limit).astype(np.intp) for each in (lows, highs))
    counts = stop - first
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - stop)[owner]
