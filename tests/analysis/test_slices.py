"""Without threads, a long figure pauses within each fit, and ends as it does in one go."""

from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer import parallel
from kernel_explorer.analysis import slices
from kernel_explorer.engine.frame import frames
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.compare import figure as compare
from kernel_explorer.views.registry import show_page
from kernel_explorer.views.tuning import curves
from kernel_explorer.views.tuning import view as tuning
from kernel_explorer.views.tuning.settings import TuningSettings
from tests.scenes_to_explain import frame_of, scene_of


@pytest.mark.parametrize(
    ("view", "page", "fits", "numbers"),
    [
        ("tuning", "map", 8, lambda found: found.scores),
        ("tuning", "validation", 75, lambda found: found.errors),
        ("tuning", "variance", 3, lambda found: found.predictions),
        ("compare", None, 3, lambda found: [panel.thumbnail.fitted.values for panel in found.panels]),
    ],
)
def test_slices_add_up_to_the_whole(view, page, fits, numbers, monkeypatch, without_loops):
    scene = adjust(show_page(scene_of("moons", n=24), view, page), TuningSettings, cells=2, folds=2, samples=3)
    whole = frame_of(view, scene)
    for module, name in ((slices, "_SLICE"), (curves, "_REPORT_EVERY"), (tuning, "_REPORT_EVERY"), (compare, "_QUICK")):
        monkeypatch.setattr(module, name, -1)
    with without_loops(), parallel.switched_off():
        shown = list(frames(replace(whole.request, live=True, memo={})))
    assert len(shown) > fits
    np.testing.assert_allclose(numbers(shown[-1].figure), numbers(whole.figure), atol=1e-6)
