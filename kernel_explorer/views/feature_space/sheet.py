"""The data's plane as a sheet of squared paper, with the place in feature space of every part of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.surface import Surface, grid_size, surface
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.plot import ticks
from kernel_explorer.engine.frame import Request
from kernel_explorer.views.common.pairs import Pair

Place = Callable[[Array, Array | None], Array]  # from items in the model's units and f at them, to feature space

_NODES = 9_000
_ALONG = 120  # vertices of a ruled line
_SQUARES = 16  # about so many along the longer side
_AXES = 90, 190  # pixels of a picture's width and height, at most, that are not its plot


@dataclass(frozen=True, eq=False)
class Carried:
    """Positions on the data's plane, and their places in feature space, in arrays of one shape."""

    origins: Array
    places: Array  # NaN where the kernel overflows

    def __post_init__(self) -> None:
        self.places[~(np.abs(self.places) < 1e100)] = np.nan


@dataclass(frozen=True, eq=False)
class Sheet:
    ruling: Carried  # (lines, vertices, 2); the first four lines are the edges
    nodes: Carried | None  # (rows, columns, 2), where f gives the sheet a height
    shade: Array | None  # at the nodes, as a Surface has it
    levels: list[tuple[float, Carried]]  # lines along which f has a value
    backdrop: Surface | None  # the whole of the first picture


def plane_sheet(request: Request, pair: Pair, place: Place, has_height: bool) -> Sheet:
    scene, fit, view = pair.fitted.scene, pair.fitted.fit, request.view
    box = view.limits

    def carried(origins: Array, values: Array | None = None) -> Carried:
        items = scene.scaler(origins.reshape(-1, 2))
        if has_height and values is None:
            values = fit.evaluate(items)[:, 0]
        return Carried(origins, place(items, None if values is None else values.ravel()).reshape(origins.shape))

    ruling, backdrop = carried(_ruling(box, view.aspect)), None
    if fit.has_model:
        plots = [
            view.visible(max(request.width - x, 8), max(request.height - y, 8)) for x, y in np.diag(_AXES).tolist()
        ]
        whole = Box.around(
            np.array([[(each.left, each.bottom), (each.right, each.top)] for each in plots]).reshape(-1, 2), 0
        )
        backdrop = surface(fit, scene.scaler, whole, *grid_size(fit, request.width, request.height, fine=False))
    if not has_height:
        return Sheet(ruling, None, None, [], backdrop)
    shape = float(np.clip(box.height / view.aspect / box.width, 1 / 4, 4)) if view.aspect else 1.0
    columns, rows = round((_NODES / shape) ** 0.5), round((_NODES * shape) ** 0.5)
    xs, ys = box.grid(columns, rows)
    nodes = carried(
        np.stack(np.meshgrid(xs, ys), axis=-1), fit.surface(scene.scaler.axis(xs, 0), scene.scaler.axis(ys, 1))
    )
    traced = surface(fit, scene.scaler, box, 2 * columns - 1, 2 * rows - 1)
    lines = [(level, line) for level, each in traced.margins.items() for line in each]
    lines += [(fit.threshold, line) for line in traced.boundary]
    levels = [(level, carried(line, np.full(len(line), level))) for level, line in lines]
    return Sheet(ruling, nodes, traced.shade[::2, ::2], levels, backdrop)


def number_line(request: Request, pair: Pair, place: Place, has_height: bool) -> Carried:
    """For one feature: the line on which the points lie, or for regression the curve of f."""
    scene, fit, box = pair.fitted.scene, pair.fitted.fit, request.view.limits
    xs = np.linspace(box.left, box.right, 4 * _ALONG)
    items = scene.scaler(xs[:, None])
    values = fit.evaluate(items)[:, 0] if has_height else None
    heights = values if values is not None and fit.task == "regression" else np.full(len(xs), box.centre[1])
    return Carried(np.column_stack([xs, heights]), place(items, values))


def _ruling(box: Box, aspect: float | None) -> Array:
    """The edges, and then lines at round values of each coordinate."""
    wide, tall = (box.width, box.height / aspect) if aspect else (1.0, 1.0)
    spacing = max(wide, tall) / _SQUARES
    xs = [value for value, _ in ticks(box.left, box.right, wide, spacing)]
    ys = [value for value, _ in ticks(box.bottom, box.top, tall, spacing)]
    across, up = box.grid(_ALONG, _ALONG)
    upright = [np.column_stack([np.full(_ALONG, x), up]) for x in (box.left, box.right, *xs)]
    level = [np.column_stack([across, np.full(_ALONG, y)]) for y in (box.bottom, box.top, *ys)]
    return np.array([*upright[:2], *level[:2], *upright[2:], *level[2:]])
