"""The status line below the pictures, which gives away no model that they hide."""

from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import status_line, status_word
from kernel_explorer.formatting import counted
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import LinesSettings
from kernel_explorer.views.curve.figure import CurveSettings
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from kernel_explorer.views.solver.settings import SolverSettings


def shows_model(scene: Scene) -> bool:
    """Whether the model is on show: some open view is about the fit, and the user's own lines do not hide it."""
    open_views = {scene.main_view, scene.view.side} - {""}
    if "plane" in open_views and scene.view.get(LinesSettings).hides_model:
        return False
    without_model = {"kernel", "gram"}
    if scene.view.get(SolverSettings).by_hand:
        without_model.add("solver")
    if set(scene.view.layers) <= {"legend", "origin"}:
        without_model.add("plane")
    if scene.view.get(FeatureSpaceSettings).page != "boundary":
        without_model.add("feature-space")
    return not open_views <= without_model


def status_below(fitted: SceneFit, scene: Scene, concealed: bool = False) -> str:
    """The status line to put below the pictures of `scene`. It gives away no model that they hide."""
    if concealed:
        return f"{counted(len(scene.data), 'point')} · the model is hidden until you answer"
    if fitted.fit.has_model and not shows_model(scene):
        phrases = [counted(len(scene.data), "point"), "the model is not shown"]
        if fitted.fit.status != "optimal":
            phrases.append(status_word(fitted))
        return " · ".join(phrases)
    by_hand = scene.main_view == "curve" and scene.task == "regression" and scene.view.get(CurveSettings).by_hand
    return f"The optimum: {status_line(fitted)}" if by_hand else status_line(fitted)
