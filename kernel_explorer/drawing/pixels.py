"""Stretching an image, stamping sprites and filling triangles, for a painter that would hold the GIL meanwhile.

A pixel is 0xAARRGGBB, with the colours already multiplied by the opacity. These functions need `jit.ready()`.
"""

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.rect import Rect

_ALTERNATE = 0x00FF00FF  # every other channel, so that two are multiplied at once
_HALVES = 0x00800080  # for rounding those two


def stretched(argb: Array, rect: Rect, window: Rect) -> Array:
    """The whole pixels in `window` of an image that is stretched over `rect`, by linear interpolation."""
    rows = _sources(window.top - rect.top, int(window.height), rect.height, argb.shape[0])
    columns = _sources(window.left - rect.left, int(window.width), rect.width, argb.shape[1])
    first, last = rows[0, 0], rows[1, -1]
    rows[:2] -= first
    wide = np.empty((last + 1 - first, columns.shape[1]), np.uint32)
    found = np.empty((rows.shape[1], columns.shape[1]), np.uint32)
    _mix_columns(np.require(argb[first : last + 1], np.uint32, ["C", "W"]), columns, wide)
    _mix_rows(wide.view(np.uint8), rows, found.view(np.uint8))
    return found


def stamped(atlas: Array, squares: Array, numbers: Array, corners: Array, window: Rect) -> Array:
    """A clear sheet of the whole pixels in `window`, on which the sprites that lie wholly within it are laid in order.

    squares[numbers[i]] is the left, top and side of sprite i in the atlas. Its top left goes to corners[i].
    """
    found = np.zeros((int(window.height), int(window.width)), np.uint32)
    _stamp(atlas, squares, numbers.astype(np.int64), np.ascontiguousarray(corners - window[:2], np.int64), found)
    return found


def _sources(start: float, count: int, length: float, cells: int) -> Array:
    """For each pixel along an axis: the cell before it, the cell after it, and the latter's share in 256ths."""
    places = ((np.arange(count) + (start + 0.5)) * (cells / length) - 0.5).clip(0, cells - 1)
    before = np.floor(places)
    return np.array([before, np.minimum(before + 1, cells - 1), 256 * (places - before) + 0.5], np.uint32)


@jit.loop("u4[:, ::1], u4[:, ::1], u4[:, ::1]")
def _mix_columns(image: Array, columns: Array, out: Array) -> None:
    before, after, shares = columns[0], columns[1], columns[2]
    for i in range(len(out)):
        source, row = image[i], out[i]
        for j in range(len(row)):
            a, b, share = np.int64(source[before[j]]), np.int64(source[after[j]]), np.int64(shares[j])
            low = (a & _ALTERNATE) * (256 - share) + (b & _ALTERNATE) * share + _HALVES
            high = (a >> 8 & _ALTERNATE) * (256 - share) + (b >> 8 & _ALTERNATE) * share + _HALVES
            row[j] = (low >> 8 & _ALTERNATE) | (high & _ALTERNATE << 8)


@jit.loop("u1[:, ::1], u4[:, ::1], u1[:, ::1]")
def _mix_rows(channels: Array, rows: Array, out: Array) -> None:
    for i in range(len(out)):
        a, b, row = channels[rows[0, i]], channels[rows[1, i]], out[i]
        share, rest = np.uint16(rows[2, i]), np.uint16(256 - rows[2, i])
        for j in range(len(row)):
            row[j] = np.uint16(a[j] * rest + b[j] * share + np.uint16(128)) >> 8


@jit.loop("u4[:, ::1], i8[:, ::1], i8[::1], i8[:, ::1], u4[:, ::1]")
def _stamp(atlas: Array, squares: Array, numbers: Array, corners: Array, sheet: Array) -> None:
    """A sprite is mostly clear, so its other pixels are listed when it is first used."""
    (height, width), flat, most = sheet.shape, sheet.ravel(), (squares[:, 2] ** 2).sum()
    offsets, colours = np.empty(most, np.uint64), np.empty(most, np.uint32)
    starts, stops, listed = np.full(len(squares), -1), np.full(len(squares), -1), 0
    for i in range(len(numbers)):
        number, x, y = numbers[i], corners[i, 0], corners[i, 1]
        left, top, side = squares[number, 0], squares[number, 1], squares[number, 2]
        if starts[number] < 0:
            starts[number] = listed
            for down in range(side):
                for across in range(side):
                    offsets[listed], colours[listed] = down * width + across, atlas[top + down, left + across]
                    listed += colours[listed] != 0
            stops[number] = listed
        if 0 <= x <= width - side and 0 <= y <= height - side:
            for k in range(np.uint64(starts[number]), np.uint64(stops[number])):
                place, over = np.uint64(y * width + x) + offsets[k], np.int64(colours[k])
                flat[place] = over + _faded(np.int64(flat[place]), 255 - (over >> 24))


@jit.inlined
def _faded(pixel: np.int64, share: np.int64) -> np.int64:
    """Each channel times share / 255."""
    low, high = (pixel & _ALTERNATE) * share + _HALVES, (pixel >> 8 & _ALTERNATE) * share + _HALVES
    low, high = low + (low >> 8 & _ALTERNATE), high + (high >> 8 & _ALTERNATE)
    return (low >> 8 & _ALTERNATE) | (high & _ALTERNATE << 8)


@jit.loop("f8[:, ::1], i8[:, ::1], u4[:, ::1], f4[:, ::1]")
def fill_triangles(nodes: Array, triangles: Array, argb: Array, nearness: Array) -> None:
    """The compiled route of `drawing.sheet`, which says what the arguments are."""
    height, width = argb.shape
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        if nodes[a, 1] > nodes[b, 1]:
            a, b = b, a
        if nodes[b, 1] > nodes[c, 1]:
            b, c = c, b
        if nodes[a, 1] > nodes[b, 1]:
            a, b = b, a
        xa, ya, xb, yb, xc, yc = nodes[a, 0], nodes[a, 1], nodes[b, 0], nodes[b, 1], nodes[c, 0], nodes[c, 1]
        area = (xb - xa) * (yc - ya) - (xc - xa) * (yb - ya)
        if area == 0:
            continue
        near, kept, red, green, blue = (
            _from(nodes, a, b, c, 2),
            _from(nodes, a, b, c, 3),
            _from(nodes, a, b, c, 4),
            _from(nodes, a, b, c, 5),
            _from(nodes, a, b, c, 6),
        )
        b_slope, c_slope = (yc - ya) / area, (ya - yb) / area
        for y in range(max(int(np.ceil(ya)), 0), min(int(np.ceil(yc)), height)):
            long = xa + (y - ya) * (xc - xa) / (yc - ya)
            short = xa + (y - ya) * (xb - xa) / (yb - ya) if y < yb else xb + (y - yb) * (xc - xb) / (yc - yb)
            b_start, c_start = (y - ya) * (xa - xc) / area, (y - ya) * (xb - xa) / area
            for x in range(max(int(np.ceil(min(long, short))), 0), min(int(np.ceil(max(long, short))), width)):
                u, v = b_start + (x - xa) * b_slope, c_start + (x - xa) * c_slope
                here = near[0] + u * near[1] + v * near[2]
                if here > nearness[y, x] and 0 <= kept[0] + u * kept[1] + v * kept[2] <= 1:
                    nearness[y, x] = here
                    argb[y, x] = (
                        0xFF000000 | _channel(red, u, v) << 16 | _channel(green, u, v) << 8 | _channel(blue, u, v)
                    )


@jit.inlined
def _from(nodes: Array, a: int, b: int, c: int, column: int) -> tuple[float, float, float]:
    """A column's value at the corner a, and its changes from there to b and to c."""
    return nodes[a, column], nodes[b, column] - nodes[a, column], nodes[c, column] - nodes[a, column]


@jit.inlined
def _channel(values: tuple[float, float, float], u: float, v: float) -> int:
    return min(max(int(values[0] + u * values[1] + v * values[2] + 0.5), 0), 255)
