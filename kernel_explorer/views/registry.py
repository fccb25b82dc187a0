"""Every view. The rail, the shortcuts, `--view` and the scene format follow from this list; `pages` arranges it."""

from kernel_explorer.errors import InputError
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import FeatureTableSettings, LinesSettings, PairSettings, PinSettings, Settings
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.base import Listing, View
from kernel_explorer.views.belief.figure import BeliefSettings
from kernel_explorer.views.canvas.class_answers import ClassSettings
from kernel_explorer.views.compare.view import CompareView
from kernel_explorer.views.curve.view import CurveView
from kernel_explorer.views.feature_space.components import ComponentsPage
from kernel_explorer.views.feature_space.directions import DirectionsPage
from kernel_explorer.views.feature_space.means import MeansPage
from kernel_explorer.views.feature_space.view import FeatureSpaceView
from kernel_explorer.views.feature_space.waves import WavesPage
from kernel_explorer.views.figure_settings import FigureSettings
from kernel_explorer.views.gram.view import GramView
from kernel_explorer.views.kernel.view import KernelView
from kernel_explorer.views.lift.view import LiftView
from kernel_explorer.views.pictures.view import PicturesView
from kernel_explorer.views.plane.view import PlaneView
from kernel_explorer.views.probe.pad import PadPage
from kernel_explorer.views.probe.row import RowPage
from kernel_explorer.views.probe.view import ProbeView
from kernel_explorer.views.scores.two_samples import TwoSamplesPage
from kernel_explorer.views.scores.view import ScoresView
from kernel_explorer.views.solver.view import SolverView
from kernel_explorer.views.tuning.learning import LearningPage
from kernel_explorer.views.tuning.validation import ValidationPage
from kernel_explorer.views.tuning.variance import VariancePage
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
    "pictures": PicturesView,
}
PAGES: dict[tuple[str, str], type[View]] = {  # further pages of those views, which share their settings
    ("feature-space", "pca"): ComponentsPage,
    ("feature-space", "directions"): DirectionsPage,
    ("feature-space", "means"): MeansPage,
    ("feature-space", "waves"): WavesPage,
    ("probe", "draw"): PadPage,
    ("probe", "row"): RowPage,
    ("tuning", "validation"): ValidationPage,
    ("tuning", "learning"): LearningPage,
    ("tuning", "variance"): VariancePage,
    ("scores", "two-samples"): TwoSamplesPage,
}
for (_, _page), _view in PAGES.items():
    assert _view.settings
    _view.settings.pages()[_page] = _view.listing.button

TABLES = {  # inspectors that are tables, not pictures
    "points": Listing("Points", "The points as a table that you can edit.", "Ctrl+9", "Points", "points"),
    "features": Listing("Features", shortcut="Ctrl+0"),
}


def view_class(name: str, view: ViewState) -> type[View]:
    """That of the page which is open."""
    cls = VIEWS[name]
    return PAGES.get((name, getattr(view.get(cls.settings), "page", "")), cls) if cls.settings else cls


def show_page(scene: Scene, name: str, page: str | None) -> Scene:
    cls = VIEWS[name].settings if name in VIEWS else None
    if page is not None and not (cls and cls.pages()):
        raise InputError(f"The {name} view has no pages.")
    return adjust(scene, cls, page=page) if cls and page is not None else scene


def listings() -> dict[str, Listing]:
    return {name: view.listing for name, view in VIEWS.items()} | TABLES


def settings_by_key() -> dict[str, type[Settings]]:
    known = (
        LinesSettings,
        PairSettings,
        PinSettings,
        FigureSettings,
        BeliefSettings,
        ClassSettings,
        FeatureTableSettings,
    )
    return {cls.key: cls for cls in (*known, *(view.settings for view in VIEWS.values())) if cls}
