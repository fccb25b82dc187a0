"""Edits of the view. They leave the fit alone."""

from dataclasses import replace
from typing import Any

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.kernels import Linear, computes
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import ALL_CLASSES, LinesSettings, PairSettings, Settings

# Between these heights, for a width of 1, points under equal axes fill about half a canvas or more.
_FLATTEST, _TALLEST = 1 / 3, 3 / 2
_MOST_TOGETHER = 6  # classes of pictures


def with_view(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, view=replace(scene.view, **changes))


def adjust(scene: Scene, cls: type[Settings], **changes: Any) -> Scene:
    """Change some of one view's settings."""
    return with_view(scene, settings={**scene.view.settings, cls.key: replace(scene.view.get(cls), **changes)})


def show_layer(scene: Scene, layer: str, shown: bool) -> Scene:
    return with_view(scene, layers=scene.view.layers | {layer} if shown else scene.view.layers - {layer})


def set_limits(scene: Scene, limits: Box) -> Scene:
    return with_view(scene, limits=limits) if limits.drawable else scene


def fit_view(scene: Scene) -> Scene:
    """Show all the points."""
    if scene.data.dimension != 2:
        positions = scene.positions
        if scene.classes is not None and len(positions):  # leave room for f to pass the classes' heights
            positions = np.vstack([positions - (0, 1), positions + (0, 1)])  # noqa: RUF005
        limits = Box.around(positions, 0.08)
        return with_view(scene, limits=with_band(scene, limits), aspect=None)
    return with_view(scene, limits=Box.around(scene.positions), aspect=_aspect(scene))


def with_band(scene: Scene, limits: Box) -> Box:
    """With room for a Gaussian process's band: all of the prior's on an empty canvas, and else some of it."""
    if not (scene.model.bayesian and scene.data.dimension == 1):
        return limits
    with np.errstate(all="ignore"):
        reach = 3.2 * float(np.sqrt(scene.kernel.diagonal(np.array([[limits.left], [limits.right]])).max()))
    if len(scene.data):
        padding = 0.15 * limits.height
        wider = limits._replace(bottom=limits.bottom - padding, top=limits.top + padding)
    else:
        wider = limits._replace(bottom=-reach, top=reach)
    return wider if wider.drawable else limits


def show_every_class(scene: Scene) -> Scene:
    """For new data whose first picture is the feature space, which would else show one pair of its classes.

    Many classes of pictures are only a cloud when seen together, so those open on the two that are most alike.
    """
    if len(scene.data.classes) <= 2 or scene.natural_view != "feature-space":
        return scene
    crowded = scene.data.pixel_shape and scene.classes is not None and len(scene.classes) > _MOST_TOGETHER
    return adjust(scene, PairSettings, output=_nearest_pair(scene) if crowded else ALL_CLASSES)


def _nearest_pair(scene: Scene) -> int:
    """The output for the two classes whose means lie nearest to each other."""
    data, classes = scene.data, np.asarray(scene.classes)
    means = np.array([scene.inputs[(data.targets == each) & ~data.test].mean(axis=0) for each in classes])
    return int(np.concatenate([((means[i + 1 :] - mean) ** 2).sum(axis=1) for i, mean in enumerate(means)]).argmin())


def keep_to_scale(old: Scene, new: Scene) -> Scene:
    """`new`, with equal axes if a margin has come to be drawn to scale, and free ones again once it has gone."""
    if new.origin is not old.origin or new.data.dimension != 2 or _may_stretch(old) == _may_stretch(new):
        return new
    return with_view(new, aspect=_aspect(new))


def _aspect(scene: Scene) -> float | None:
    """The proportion that the model sees, unless that would squash points that may be stretched."""
    spread, box = scene.scaler.spread, Box.around(scene.positions)
    aspect = 1.0 if spread is None else float(spread[1] / spread[0])
    squashed = not _FLATTEST < box.height / aspect / box.width < _TALLEST
    return None if squashed and _may_stretch(scene) else aspect


def _may_stretch(scene: Scene) -> bool:
    """Whether the axes may have different scales.

    Those of imported columns may, unless the picture shows a margin's true width: a straight band, or the user's lines.
    """
    band = scene.model.has_margins and computes(scene.full_kernel, Linear)
    return bool(scene.data.file_columns) and not band and not scene.view.get(LinesSettings).lines


def show_main(scene: Scene, name: str) -> Scene:
    """Give a view the main place. If it was the inspector, what it replaces moves there."""
    side = scene.main_view if scene.view.side == name else scene.view.side
    return with_view(scene, main="" if name == scene.natural_view else name, side=side)


def swap_into_main(scene: Scene, name: str) -> Scene:
    """Give a view the main place, and make what it replaces the inspector."""
    return scene if name == scene.main_view else with_view(show_main(scene, name), side=scene.main_view)


def toggle_side(scene: Scene, name: str) -> Scene:
    """Open this inspector, or close it. If it has the main place, the natural picture takes that back."""
    if scene.main_view == name:
        return with_view(scene, main="", side="" if scene.view.side == scene.natural_view else scene.view.side)
    return with_view(scene, side="" if scene.view.side == name else name)
