"""The `data` entry of a scene file."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.datasets.dataset import Dataset, Kind, Level, Sample
from kernel_explorer.datasets.pixels import PixelShape, pixel_names
from kernel_explorer.errors import MAX_POINTS, InputError, check_count, check_size
from kernel_explorer.files.packed_points import Packing, packed, packing_for, unpacked
from kernel_explorer.files.typed_json import checked_keys, typed
from kernel_explorer.kernels import Graph
from kernel_explorer.kernels.precomputed import NO_COLUMN

_KEYS = {"name", "kind", "features", "target", "classes", "skipped_rows", "test", "ids", "weights", "points"}
_OF_POINTS = ("pixel_shape", "names", "gaps", "times")  # written only where there are any
_OF_TABLES = ("file_columns", "dates", "levels", "samples")  # written only where there are any


def dataset_to_json(data: Dataset) -> dict[str, Any]:
    packing = packing_for(data.items) if data.kind == "vector" else None
    if packing:
        items: list[Any] = [[text] for text in packed(data.items, packing)]
    elif data.kind == "graph":
        items = [[graph.labels, graph.edges] for graph in data.items]
    else:
        items = [[text] for text in data.items] if data.kind == "text" else data.items.tolist()
    ids = {} if (data.ids == np.arange(len(data))).all() else {"ids": data.ids.tolist()}
    of_table = data.file_columns, data.dates, list(map(asdict, data.levels)), list(map(asdict, data.samples))
    return {
        "name": data.name,
        "kind": data.kind,
        "features": data.features,
        "target": data.target,
        "classes": data.classes,
        "skipped_rows": data.skipped_rows,
        "test": np.flatnonzero(data.test).tolist(),
        **ids,
        **({} if data.weights is None else {"weights": data.weights.tolist()}),
        **({} if data.pixel_shape is None else {"pixel_shape": list(data.pixel_shape)}),
        **({} if data.names is None else {"names": data.names.tolist()}),
        **({} if data.gaps is None else {"gaps": np.argwhere(data.gaps).tolist()}),
        **({} if data.times is None else {"times": [None if math.isnan(t) else t for t in data.times.tolist()]}),
        **{key: value for key, value in zip(_OF_TABLES, of_table, strict=True) if value},
        **({"packing": packing} if packing else {}),
        "points": [[*item, target] for item, target in zip(items, data.targets.tolist(), strict=True)],
    }


def dataset_from_json(value: Any) -> Dataset:
    entries = checked_keys(value, "data", {*_KEYS, *_OF_POINTS, *_OF_TABLES, "packing"})

    def entry(key: str, hint: Any, default: Any) -> Any:
        return typed(entries[key], hint, f"data.{key}") if key in entries else default

    kind, rows = entry("kind", Kind, "vector"), typed(entries.get("points"), list, "data.points")
    features, classes = entry("features", tuple[str, ...], ()), entry("classes", tuple[str, ...], ())
    check_count(len(rows), MAX_POINTS, "points")
    if len(set(classes)) < len(classes):
        raise InputError("data.classes names a class twice.")
    rows = [typed(row, list, f"point {i}") for i, row in enumerate(rows)]
    width = {"text": 1, "graph": 2}.get(kind) or (len(features) if kind == "vector" else 0)
    if not width and rows:
        width = len(rows[0]) - 1
    elif not width:
        width = len(features) + 1 if kind == "matrix" else 2
    packing = entry("packing", Packing, None)
    if packing and not (kind == "vector" and features):
        raise InputError("data.packing needs points with coordinates, and data.features.")
    check_size(len(rows), width if kind == "vector" else 0)
    written = 1 if packing else width
    for i, row in enumerate(rows):
        if len(row) != written + 1 or width < 1:
            raise InputError(f"point {i} must have {max(written, 1) + 1} entries, its class or value being the last.")
    targets = [typed(row[-1], int if classes else float, f"the last entry of point {i}") for i, row in enumerate(rows)]
    if classes and not all(0 <= target < len(classes) for target in targets):
        raise InputError(f"a point's class must be an index into data.classes, from 0 to {len(classes) - 1}.")
    held_out, ids = entry("test", tuple[int, ...], ()), np.array(entry("ids", tuple[int, ...], ()), np.int64)
    if not all(0 <= row < len(rows) for row in held_out):
        raise InputError("data.test names a point that is not there.")
    if (np.diff(ids, prepend=-1) <= 0).any():
        raise InputError("data.ids must ascend from 0 or more.")
    shape, names = entry("pixel_shape", tuple[int, int], None), entry("names", tuple[str, ...], None)
    gaps, times = entry("gaps", tuple[tuple[int, int], ...], ()), entry("times", tuple[float | None, ...], None)
    return Dataset(
        unpacked([row[0] for row in rows], packing, width) if packing else _items(kind, rows, width),
        np.array(targets),
        classes,
        features,
        entry("target", str, "class" if classes else "y"),
        kind,
        np.isin(np.arange(len(rows)), held_out),
        ids,
        entry("name", str, ""),
        entry("skipped_rows", int, 0),
        entry("file_columns", tuple[str, ...], ()),
        entry("dates", tuple[str, ...], ()),
        entry("levels", tuple[Level, ...], ()),
        entry("samples", tuple[Sample, ...], ()),
        entry("weights", tuple[float, ...], None),
        pixel_shape=PixelShape(*shape) if shape else _shape_by_names(features),
        names=None if names is None else np.array(names, object),
        gaps=_gap_mask(gaps, len(rows), width if kind == "vector" else 0) if gaps else None,
        times=None if times is None else np.array(times, float),
    )


def _shape_by_names(features: tuple[str, ...]) -> PixelShape | None:
    """Files from before 1.10 have no `pixel_shape`, and the Strokes set shows its own by its features' names."""
    side = math.isqrt(len(features))
    return PixelShape(side, side) if side > 2 and features == pixel_names(PixelShape(side, side)) else None


def _gap_mask(gaps: tuple[tuple[int, int], ...], count: int, width: int) -> Array:
    if not all(0 <= row < count and 0 <= column < width for row, column in gaps):
        raise InputError("data.gaps names a value that is not there.")
    mask = np.zeros((count, width), bool)
    mask[tuple(np.array(gaps).T)] = True
    return mask


def _items(kind: str, rows: list[list[Any]], width: int) -> Array:
    items: Array = np.empty(len(rows), object) if kind in ("text", "graph") else np.empty((len(rows), width))
    for i, row in enumerate(rows):
        checkpoint()
        where = f"point {i}"
        if kind == "text":
            items[i] = typed(row[0], str, where)
        elif kind == "graph":
            labels, edges, *_ = row
            items[i] = Graph(typed(labels, tuple[int, ...], where), typed(edges, tuple[tuple[int, int], ...], where))
        else:
            items[i] = row[:-1] if set(map(type, row[:-1])) == {float} else typed(row[:-1], tuple[float, ...], where)
    if kind == "matrix" and not np.isin(items[:, 0], np.arange(NO_COLUMN, width - 1)).all():
        raise InputError("a row of the matrix names a column that is not there.")
    return items
