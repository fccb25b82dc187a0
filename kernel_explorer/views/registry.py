"""Every view. The rail, the View menu, the shortcuts, `--view` and the scene format all follow from this list."""

from kernel_explorer.scene.settings import LinesSettings, PairSettings, PinSettings, Settings
from kernel_explorer.views.base import Listing, View
from kernel_explorer.views.compare.view import CompareView
from kernel_explorer.views.curve.view import CurveView
from kernel_explorer.views.feature_space.view import FeatureSpaceView
from kernel_explorer.views.figure_settings import FigureSettings
from kernel_explorer.views.gram.view import GramView
from kernel_explorer.views.kernel.view import KernelView
from kernel_explorer.views.lift.view import LiftView
from kernel_explorer.views.plane.view import PlaneView
from kernel_explorer.views.probe.view import ProbeView
from kernel_explorer.views.scores.view import ScoresView
from kernel_explorer.views.solver.view import SolverView
from kernel_explorer.views.tuning.view import TuningView

VIEWS: dict[str, type[View]] = {
    "plane": PlaneView,
    "curve": CurveView,
    "lift": LiftView,
    "feature-space": FeatureSpaceView,
    "probe": ProbeView,
    "kernel": KernelView,
    "gram": GramView,
    "solver": SolverView,
    "tuning": TuningView,
    "compare": CompareView,
    "scores": ScoresView,
}
TABLES = {  # inspectors that are tables, not pictures
    "points": Listing("Points", "The points as a table that you can edit.", "Ctrl+9", "Points", "points"),
    "features": Listing("Features", "The explicit features and weights.", "Ctrl+0"),
}


def listings() -> dict[str, Listing]:
    return {name: view.listing for name, view in VIEWS.items()} | TABLES


def settings_by_key() -> dict[str, type[Settings]]:
    known: list[type[Settings] | None] = [LinesSettings, PairSettings, PinSettings, FigureSettings]
    return {cls.key: cls for cls in known + [view.settings for view in VIEWS.values()] if cls}
