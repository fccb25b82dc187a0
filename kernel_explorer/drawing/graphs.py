"""A small drawing of a graph."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import plain_tint
from kernel_explorer.kernels import Graph

_ROOM_FOR_A_NAME = 12  # pixels of the drawing's side, for each node


def draw_graph(ink: Ink, rect: Rect, graph: Graph, names: Sequence[str] = ()) -> None:
    """With `names`, each node shows its own, if there is room."""
    theme, side = ink.theme, min(rect.width, rect.height)
    named = bool(names) and side >= theme.px(_ROOM_FOR_A_NAME) * len(names)
    reach = side / 2 - min(theme.px(11 if named else 7), side / 10)
    nodes = _layout(graph) * reach + np.array([rect.centre_x, rect.centre_y])
    edges = np.array(graph.edges, int).reshape(-1, 2)
    ink.segments(nodes[edges[:, 0]], nodes[edges[:, 1]], theme.muted, 1.2)
    for index, ((x, y), label) in enumerate(zip(nodes.tolist(), graph.labels, strict=True)):
        tint = plain_tint(theme, label - 1) if label else theme.ink
        if named:
            width, height = max(theme.px(18), ink.width_of(names[index], 11, True) + theme.px(7)), theme.px(18)
            ink.box(Rect(x - width / 2, y - height / 2, width, height), tint, theme.paper, radius=9)
            ink.text(x, y, names[index], theme.paper, 11, "centre", bold=True)
        else:
            ink.circle(x, y, min(4, reach / 9), tint, theme.paper)


@lru_cache(256)
def _layout(graph: Graph) -> Array:
    """Stress majorisation from a circle: drawn distances approach path lengths. Within the unit square."""
    n, paths = len(graph.labels), _path_lengths(graph)
    paths[np.isinf(paths)] = paths[np.isfinite(paths)].max(initial=0) + 1
    angles = 2 * np.pi * np.arange(n) / max(n, 1)
    nodes = np.column_stack([np.cos(angles), np.sin(angles)])
    weights = np.where(paths > 0, np.maximum(paths, 1) ** -2.0, 0)
    for _ in range(80 if n > 1 else 0):
        offsets = nodes[:, None] - nodes
        wanted = nodes + offsets * (paths / np.maximum(np.linalg.norm(offsets, axis=2), 1e-9))[..., None]
        nodes = (nodes + (weights[..., None] * wanted).sum(axis=1) / weights.sum(axis=1)[:, None]) / 2
    nodes -= (nodes.max(axis=0, initial=-np.inf) + nodes.min(axis=0, initial=np.inf)) / 2
    return nodes / max(np.abs(nodes).max(initial=0), 1e-9)


def _path_lengths(graph: Graph) -> Array:
    """The fewest edges between each two nodes, by Floyd and Warshall's method. Infinite where there is no path."""
    n = len(graph.labels)
    lengths = np.full((n, n), np.inf)
    np.fill_diagonal(lengths, 0)
    for a, b in graph.edges:
        lengths[a, b] = lengths[b, a] = 1
    for via in range(n):
        lengths = np.minimum(lengths, lengths[:, via, None] + lengths[via])
    return lengths
