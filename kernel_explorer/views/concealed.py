"""What is left to show of data without a canvas, while a question hides the model."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from kernel_explorer.engine.frame import Frame, Request, final_frame
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.registry import VIEWS, view_class


def concealed_frame(name: str, scene: Scene) -> Frame | None:
    """The points along the kernel's principal components. Any other view gets no frame."""
    if name != scene.natural_view or scene.data.dimension in (1, 2) or view_class(name, scene.view) is not VIEWS[name]:
        return None
    return _without_model(name, scene.problem)


@lru_cache(maxsize=1)
def _without_model(name: str, problem: tuple[Any, ...]) -> Frame:
    data, kernel, model, feature_map, scaled, *_ = problem
    fitted = without_fit(Scene(data, kernel, model, feature_map, scaled))
    return final_frame(Request(name, VIEWS[name], fitted, ViewState(), 0, 0, live=False))


def without_fit(scene: Scene) -> SceneFit:
    """It has learnt from no point, so it can give nothing away."""
    no_fit = fit_scene(replace(scene, data=scene.data.take(np.zeros(0, int)))).fit
    return SceneFit.of(scene, replace(no_fit, message=""))
