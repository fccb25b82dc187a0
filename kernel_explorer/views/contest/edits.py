"""Starting a game of Beat the SVM, and adding lines to it."""

import math
from dataclasses import replace

import numpy as np

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Linear
from kernel_explorer.models import SVC
from kernel_explorer.scene.history import History
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import LinesSettings
from kernel_explorer.scene.view_edits import adjust, with_view

_MOST_FOR_HARD = 2_000  # points; with more, trying a hard margin could hold up the window


def begin(scene: Scene) -> Scene:
    """The linear SVM, hidden, and one line. The margin is hard if it can be, so that the widest band wins."""
    C = scene.model.values().get("C", 1.0)
    linear = replace(
        scene, kernel=Linear(), feature_map=None, model=SVC(C=C if math.isfinite(C) else 1.0), threshold=0.0
    )
    if scene.data.dimension != 2 or linear.classes is None or len(linear.classes) != 2:
        raise InputError("Beat the SVM needs two classes on a plane. Try the Blobs data set.")
    hard = replace(linear, model=SVC(C=math.inf))
    if len(scene.data.train) <= _MOST_FOR_HARD and fit_scene(hard).fit.status == "optimal":
        linear = hard
    return add_line(with_view(end(linear), main="", side="" if scene.view.side == "plane" else scene.view.side))


def add_line(scene: Scene) -> Scene:
    """Through the middle of the picture, each at an angle of its own."""
    limits, lines = scene.view.limits, scene.view.get(LinesSettings).lines
    angle = 0.2 + 1.1 * len(lines)
    arm = 0.3 * np.array([limits.width * math.cos(angle), limits.height * math.sin(angle)])
    ends = np.concatenate([limits.centre - arm, limits.centre + arm]).tolist()
    return adjust(scene, LinesSettings, lines=(*lines, tuple(ends)))


def reveal(scene: Scene, shown: bool) -> Scene:
    return adjust(scene, LinesSettings, revealed=shown, normal=shown, ruler=shown, rebuilt=False)


def finish(scene: Scene, history: History) -> Scene:
    """Remove the lines, and go back to the kernel and model that the game set aside, unless the user chose others."""
    before = history.latest(lambda earlier: not earlier.view.get(LinesSettings).lines)
    if before is None or scene.kernel != Linear() or scene.feature_map or not scene.model.max_margin:
        return end(scene)
    return replace(end(scene), kernel=before.kernel, feature_map=before.feature_map, model=before.model)


def end(scene: Scene) -> Scene:
    return adjust(scene, LinesSettings, **vars(LinesSettings()))
