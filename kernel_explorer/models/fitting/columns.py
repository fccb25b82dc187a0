"""Data frames, matched to a fit's features by the names of their columns. No frame library is imported."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from kernel_explorer.errors import InputError

Names = tuple[str, ...]


def column_names(frame: Any) -> Names | None:
    """None for anything but a frame. Arrow's `columns` holds the values, and its `column_names` the names."""
    if getattr(frame, "ndim", 2) != 2:
        return None
    return _names(frame.column_names if hasattr(type(frame), "column_names") else getattr(frame, "columns", None))


def row_names(values: Any) -> Names | None:
    """The index of a pandas frame or series."""
    return _names(getattr(values, "index", None))


def reordered(names: Names | None, others: Names | None) -> bool:
    """Whether both are the same names, in different orders."""
    return names is not None and others is not None and names != others and sorted(names) == sorted(others)


def by_name(points: Any, wanted: Names | None) -> Any:
    """The wanted columns of a frame, of a series that is one row, or of a list of such. Anything else as it is."""
    if wanted is None:
        return points
    if (given := column_names(points)) is not None:
        places = _places(given, wanted)
        if hasattr(type(points), "column_names") and hasattr(points, "select"):  # Arrow cannot mix dates with numbers
            return points.select(places)
        return np.asarray(points)[:, places]
    if isinstance(points, list | tuple):
        return [row if (given := row_names(row)) is None else np.asarray(row)[_places(given, wanted)] for row in points]
    given = row_names(points)
    if given is not None and (len(wanted) > 1 or (wanted[0] in given and not _numbered(given))):
        return np.asarray(points)[None, _places(given, wanted)]
    return points


def only_column(items: Any) -> Any:
    """Texts or graphs out of a frame, which would otherwise iterate over the names of its columns."""
    names = column_names(items)
    if names is not None and len(names) != 1:
        raise InputError(f"The model needs one column of items, not {len(names):,}.")
    return items if names is None else np.asarray(items)[:, 0]


def _names(labels: Any) -> Names | None:
    return tuple(map(str, labels)) if isinstance(labels, Iterable) else None


def _numbered(names: Names) -> bool:
    """Whether these are 0, 1, 2…, which a frame gets when it is given no names."""
    return names == tuple(map(str, range(len(names))))


def _places(given: Names, wanted: Names) -> list[int]:
    unnamed = (_numbered(given) or _numbered(wanted)) and set(given).isdisjoint(wanted)
    if given == wanted or (unnamed and len(given) == len(wanted)):
        return list(range(len(given)))
    places = {name: place for place, name in enumerate(given)}
    if missing := [name for name in dict.fromkeys(wanted) if name not in places]:
        raise InputError(f"The points lack columns that the model was fitted to: {_listed(missing)}.")
    counts = Counter(given) | Counter(wanted)
    if repeated := [name for name in dict.fromkeys(wanted) if counts[name] > 1]:
        raise InputError(f"Columns that share a name cannot be matched by it: {_listed(repeated)}. Rename them.")
    return [places[name] for name in wanted]


def _listed(names: list[str]) -> str:
    first = ", ".join(repr(name[:60]) for name in names[:10])
    return f"{first} and {len(names) - 10:,} more" if len(names) > 10 else first
