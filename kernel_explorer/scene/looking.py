"""Edits of the view. They leave the fit alone."""

from dataclasses import replace
from typing import Any

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings


def look(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, view=replace(scene.view, **changes))


def adjust(scene: Scene, cls: type[Settings], **changes: Any) -> Scene:
    """Change some of one view's settings."""
    return look(scene, settings={**scene.view.settings, cls.key: replace(scene.view.get(cls), **changes)})


def show_layer(scene: Scene, layer: str, shown: bool) -> Scene:
    return look(scene, layers=scene.view.layers | {layer} if shown else scene.view.layers - {layer})


def move_window(scene: Scene, window: Box) -> Scene:
    return look(scene, window=window) if window.drawable else scene


def fit_view(scene: Scene) -> Scene:
    """Show all the points, with the axes in the proportion that the model sees."""
    if scene.data.dimension != 2:
        positions = scene.positions
        if scene.classes is not None and len(positions):  # leave room for f to pass the classes' heights
            positions = np.vstack([positions - (0, 1), positions + (0, 1)])  # noqa: RUF005
        return look(scene, window=Box.around(positions, 0.08), aspect=None)
    spread = scene.scaler.spread
    aspect = 1.0 if spread is None else float(spread[1] / spread[0])
    return look(scene, window=Box.around(scene.positions), aspect=aspect)


def show_main(scene: Scene, name: str) -> Scene:
    """Give a view the main place. If it was the inspector, what it replaces moves there."""
    side = scene.main_view if scene.view.side == name else scene.view.side
    return look(scene, main="" if name == scene.natural_view else name, side=side)


def toggle_side(scene: Scene, name: str) -> Scene:
    """Open this inspector, or close it. If it has the main place, the natural picture takes that back."""
    if scene.main_view == name:
        return look(scene, main="", side="" if scene.view.side == scene.natural_view else scene.view.side)
    return look(scene, side="" if scene.view.side == name else name)
