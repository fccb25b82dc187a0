"""Marching squares that looks only at the cells a line crosses.

Whole-array byte operations find the crossed cells, a few in a hundred, and only those are worked on. The tests compare
the lines with those of contourpy, which visits every cell for every level.

An edge is numbered 2·node for the one to the right of a node, and 2·node + 1 for the one above it.
"""

from collections.abc import Callable

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array

_CORNER_BITS = (1, 2, 8, 4)  # anticlockwise from the bottom left; side i runs from corner i to corner i + 1
_SADDLES = (6, 9)
_VISITED = -1  # in place of the segment that follows


def _segment_table() -> Array:
    """By [centre above the level, corner code]: the entry and exit sides of the cell's first and last segment.

    A line enters where its side goes from above to below, so the exit of one cell is the entry of the next.
    """
    table = np.zeros((2, 16, 2, 2), int)
    for code in range(1, 15):
        above = [bool(code & bit) for bit in _CORNER_BITS]
        entries = [side for side in range(4) if above[side] and not above[(side + 1) % 4]]
        exits = [side for side in range(4) if not above[side] and above[(side + 1) % 4]]
        for centre, turn in enumerate((-1, 1)):
            table[centre, code] = [(side, (side + turn) % 4 if code in _SADDLES else exits[0]) for side in entries]
    return table


_SEGMENTS = _segment_table()


def trace(
    grid: Array, levels: list[float], blank: Array | None = None, place: Callable[[Array], Array] | None = None
) -> list[list[Array]]:
    """For each level, polylines of (column, row) vertices, or what `place` makes of those, avoiding `blank` nodes."""
    width, flat = grid.shape[1], grid.ravel()
    span = 2 * len(flat)  # each level gets its own range of edge numbers, so that all are linked in one go
    segments = _crossings(flat, width, np.array(levels, float), blank, span)
    found: list[list[Array]] = [[] for _ in levels]
    if len(segments):
        edges, stops = _linked(segments)
        which = edges // span  # np.divmod is several times slower
        edges -= which * span
        node, upward = edges >> 1, edges & 1  # the quotient and the remainder by 2
        start = flat.take(node)
        along = (np.take(levels, which) - start) / (flat.take(node + 1 + upward * (width - 1)) - start)
        row, up = node // width, along * upward
        vertices = np.stack([node - row * width + (along - up), row + up]).T
        vertices = place(vertices) if place else vertices
        for first, stop in zip([0, *stops], stops, strict=False):
            found[which[first]].append(vertices[first:stop])
    return found


def _crossed_cells(flat: Array, width: int, levels: Array) -> Array:
    """Those that any of the levels crosses, each by its bottom left node."""
    below = (flat > levels[:, None]).view(np.uint8).sum(axis=0, dtype=np.min_scalar_type(len(levels)))
    changes = below[:-1] != below[1:]
    crossed = changes[:-width] | changes[width:] | (below[: -width - 1] != below[width:-1])
    crossed[width - 1 :: width] = False  # these would wrap round to the next row
    return np.flatnonzero(crossed)


def _crossings(flat: Array, width: int, levels: Array, blank: Array | None, span: int) -> Array:
    """A row of (entry edge, exit edge) per segment."""
    corners = _crossed_cells(flat, width, levels) + np.array([[0], [1], [width], [width + 1]])
    if blank is not None:
        corners = corners[:, ~blank.ravel().take(corners).any(axis=0)]
    values = flat.take(corners)
    codes = np.einsum("lkc,k->lc", (values > levels[:, None, None]).view(np.uint8), np.array([1, 2, 4, 8], np.uint8))
    which, at = np.nonzero((codes != 0) & (codes != 15))  # some corners are above the level, and some are not
    codes, first = codes[which, at], 2 * corners[0].take(at) + span * which
    sides = np.array([0, 3, 2 * width, 1])
    segments = sides[_SEGMENTS[0, :, 0]].take(codes, axis=0) + first[:, None]
    saddles = np.flatnonzero((codes == _SADDLES[0]) | (codes == _SADDLES[1]))
    if not len(saddles):
        return segments
    centres = (values[:, at[saddles]].mean(axis=0) > levels[which[saddles]]).astype(int)
    both = sides[_SEGMENTS[centres, codes[saddles]]] + first[saddles, None, None]
    segments[saddles] = both[:, 0]
    return np.concatenate([segments, both[:, 1]])


def _linked(segments: Array) -> tuple[Array, list[int]]:
    """The edges in drawing order, and where in them each line stops. Open lines come first; loops close."""
    entries, exits = segments.take(np.argsort(segments[:, 0], kind="stable"), axis=0).T.copy()
    count = len(entries)
    following = np.minimum(np.searchsorted(entries, exits), count - 1)
    following[entries[following] != exits] = count
    followed = np.zeros(count + 1, bool)
    followed[following] = True
    starts = np.concatenate([np.flatnonzero(~followed[:count]), np.arange(count)])
    following = np.append(following, _VISITED)  # what follows the end of an open line
    if not jit.ready():
        return _walk(starts.tolist(), following.tolist(), entries.tolist(), exits.tolist())
    edges, stops = np.empty(2 * count, np.intp), np.empty(count, np.intp)
    lines = _walk_compiled(starts, following, entries, exits, edges, stops)
    return edges[: stops[lines - 1]], stops[:lines].tolist()


def _walk(starts: list[int], following: list[int], entries: list[int], exits: list[int]) -> tuple[Array, list[int]]:
    """Follows a line from each start that no earlier line has passed through."""
    edges, stops = [], []
    for segment in starts:
        if following[segment] == _VISITED:
            continue
        edges.append(entries[segment])
        while (after := following[segment]) != _VISITED:
            edges.append(exits[segment])
            following[segment] = _VISITED
            segment = after
        stops.append(len(edges))
    return np.array(edges, np.intp), stops


@jit.loop("i8[::1], i8[::1], i8[::1], i8[::1], i8[::1], i8[::1]")
def _walk_compiled(starts: Array, following: Array, entries: Array, exits: Array, edges: Array, stops: Array) -> int:
    """`_walk`, which here fills `edges` and `stops`, and returns the number of lines."""
    used = lines = 0
    for segment in starts:
        if following[segment] == _VISITED:
            continue
        edges[used] = entries[segment]
        while following[segment] != _VISITED:
            used += 1
            edges[used] = exits[segment]
            after = following[segment]
            following[segment] = _VISITED
            segment = after
        used += 1
        stops[lines] = used
        lines += 1
    return lines
