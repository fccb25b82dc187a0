"""The status line below the pictures, which gives away no model that they hide."""

from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import status_line, status_word
from kernel_explorer.formatting import counted
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import LinesSettings
from kernel_explorer.views.curve.figure import CurveSettings
from kernel_explorer.views.solver.settings import SolverSettings


def shows_model(scene: Scene) -> bool:
    """Not while the user's own lines compete with it, nor where no view has anything to do with the fit."""
    views, view = {scene.main_view, scene.view.side} - {""}, scene.view
    without = {"kernel", "gram", *["solver"] * view.get(SolverSettings).by_hand}
    return not views <= without and not ("plane" in views and scene.view.get(LinesSettings).hides_model)


def status_below(fitted: SceneFit, scene: Scene, concealed: bool = False) -> str:
    """The status line to put below the pictures of `scene`. It gives away no model that they hide."""
    if concealed:
        return f"{counted(len(scene.data), 'point')} · the model is hidden until you answer"
    if fitted.fit.has_model and not shows_model(scene):
        trouble = [status_word(fitted)] * (fitted.fit.status != "optimal")
        return " · ".join([counted(len(scene.data), "point"), "the model is not shown", *trouble])
    by_hand = scene.main_view == "curve" and scene.task == "regression" and scene.view.get(CurveSettings).by_hand
    return "The optimum: " * by_hand + status_line(fitted)
