"""The explicit features, their count and their learned weights."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.scene.settings import FeatureTableSettings
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.session.panes.cells import Cells
from kernel_explorer.views.common.features import MOST_ROWS, features


@dataclass(frozen=True)
class FeatureTables:
    caption: str = ""  # or why there is nothing to show
    weights: Cells | None = None
    values_heading: str = ""
    values: Cells | None = None
    headline: str = ""


def feature_tables(fitted: SceneFit | None, view: ViewState) -> FeatureTables:
    if fitted is None:
        return FeatureTables()
    try:
        table = features(fitted)
    except (Unavailable, InputError) as reason:
        return FeatureTables(str(reason))
    caption = f"{table.caption} The coordinates are standardised first." if fitted.scene.scaled else table.caption
    weights = None
    if table.weights is not None:
        numbers = np.vstack([table.weights, fitted.fit.intercepts])
        titles = fitted.output_names() if numbers.shape[1] > 1 else ["weight"]
        names = np.array([*table.names, "intercept b"])
        weights = Cells(["feature", *titles], [names, *numbers.T], np.arange(len(names)))
    which = f"THE FIRST {MOST_ROWS} POINTS" if len(fitted.scene.data) > MOST_ROWS else "EACH POINT"
    rows = np.arange(len(table.values))
    values = Cells(["#", *table.names], [rows, *table.values.T], rows)
    headline = "These features have no weights"
    if table.weights is not None and table.weights.size:
        headline = f"The largest weight is on “{table.names[np.abs(table.weights).max(axis=1).argmax()]}”"
    if weights and view.get(FeatureTableSettings).bare:
        return FeatureTables(caption, weights, headline=headline)
    return FeatureTables(caption, weights, f"FEATURES OF {which}", values, headline)
