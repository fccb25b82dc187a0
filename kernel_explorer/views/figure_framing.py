"""A view's limits, grid, point labels and hidden model, as they are typed and as the scene keeps them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from kernel_explorer.datasets.dates import date_text, parse_date
from kernel_explorer.drawing.framing import OPEN, Framing, Limits
from kernel_explorer.errors import InputError
from kernel_explorer.parameters import parse_number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.canvas.view import CanvasView
from kernel_explorer.views.figure_settings import FigureSettings
from kernel_explorer.views.registry import PAGES, view_class

_WITH_POINTS = "the plane, the curve, feature space and kernel PCA"
_WITH_AXES = "the plane, the curve, feature space, kernel PCA, and the validation and learning curves"
_REFUSALS = {
    "xlim": f"takes no limits. They are for {_WITH_AXES}.",
    "ylim": f"takes no limits. They are for {_WITH_AXES}.",
    "grid": f"takes no grid. That is for {_WITH_AXES}.",
    "point_labels": f"takes no point labels. They are for {_WITH_POINTS}.",
    "hide_model": "cannot hide the model. Use the plane, the curve, or the pca page of feature-space.",
}


def offered_options(scene: Scene, view: str) -> tuple[str, ...]:
    return view_class(view, scene.view).framing_options(scene)


def framing_of(scene: Scene, view: str) -> Framing:
    """With only those of its options that apply just now."""
    kept = _kept(scene, view)
    return Framing(kept.view, **{name: getattr(kept, name) for name in offered_options(scene, view)})


def with_framing(scene: Scene, view: str, **options: Any) -> Scene:
    """With these options of `render` or `ke.plot` in its settings. One that is None changes nothing."""
    given = {name: _read(scene, view, name, value) for name, value in options.items() if value is not None}
    for name, value in given.items():
        if name not in offered_options(scene, view) and value != getattr(Framing(), name):
            raise InputError(f"This picture of the {view} view {_REFUSALS[name]}")
    kept = _kept(scene, view)
    if (framing := replace(kept, **given)) == kept:
        return scene
    others = tuple(each for each in scene.view.get(FigureSettings).framings if each.view != kept.view)
    return adjust(scene, FigureSettings, framings=others if framing == Framing(kept.view) else (*others, framing))


def limit_texts(scene: Scene, view: str, name: str) -> list[str]:
    """The two ends of `xlim` or `ylim`, as they would be typed."""
    write = date_text if _is_dated(scene, view, name) else lambda end: repr(end).removesuffix(".0")
    return ["" if end is None else write(end) for end in getattr(framing_of(scene, view), name)]


def _kept(scene: Scene, view: str) -> Framing:
    cls = view_class(view, scene.view)
    key = next(("/".join(names) for names, page in PAGES.items() if page is cls), view)
    return next((each for each in scene.view.get(FigureSettings).framings if each.view == key), Framing(key))


def _is_dated(scene: Scene, view: str, name: str) -> bool:
    return issubclass(view_class(view, scene.view), CanvasView) and scene.dated_axes[name == "ylim"]


def _read(scene: Scene, view: str, name: str, value: Any) -> Any:
    if name in ("xlim", "ylim"):
        return _limits(name, value, _is_dated(scene, view, name))
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r:.40}.")
    return bool(value)


def _limits(name: str, value: Any, dated: bool) -> Limits:
    """From 'A,B' or a pair. Either end may be left out."""
    if isinstance(value, str) and not value.strip():
        return OPEN
    ends = value.split(",") if isinstance(value, str) else list(value) if isinstance(value, Iterable) else []
    if len(ends) != 2:
        example = "2023-01-01,2023-07-01" if dated else "-2,3"
        raise InputError(f"{name} needs a lower and an upper limit, as in {example}, not {value!r:.40}.")
    read = parse_date if dated else parse_number
    low, high = (None if end is None or not str(end).strip() else read(str(end)[:80]) for end in ends)
    return low, high
