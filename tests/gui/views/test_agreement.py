"""Each picture agrees with the scene that it stands for, whatever came before."""

import re
from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer.drawing.theme import LIGHT, plain_tint, rgb
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.gui.files.figures import Page, compute_frame, figure_bytes, figure_image
from kernel_explorer.models import SVC, SVR
from kernel_explorer.scene.settings import LinesSettings
from kernel_explorer.scene.view_edits import adjust, fit_view, with_view
from kernel_explorer.views.compare.variants import CompareSettings
from kernel_explorer.views.curve.figure import CurveSettings
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from kernel_explorer.views.probe.terms import ProbeSettings
from kernel_explorer.views.solver.settings import SolverSettings
from tests.driver import pixels_of
from tests.scenes_to_explain import scene_of

PAGE = Page(900, 600)


def on_a_line(*classes):
    """The first class on the left, and the second on the right."""
    points = [[-2, 0], [-1, 0], [1, 1], [2, 1]]
    return fit_view(scene_from_json({"data": {"features": ["x"], "classes": list(classes), "points": points}}))


def painted(name, scene, fitted=None):
    frame = compute_frame(name, fitted or fit_scene(scene), scene.view, PAGE, LIGHT)
    return pixels_of(figure_image(frame, PAGE, LIGHT))


@pytest.mark.parametrize("classes", [("a", "b"), ("b", "a")])
def test_a_bump_has_the_colour_of_its_own_class(qtbot, classes):
    scene = with_view(adjust(on_a_line(*classes), CurveSettings, bumps=True), layers=frozenset())
    red, _, blue = np.moveaxis(painted("curve", scene), -1, 0)
    assert rgb(LIGHT.classes[0]).argmax() == 2 and rgb(LIGHT.classes[1]).argmax() == 0
    left, right = (np.delete(blue - red, np.s_[280:310], axis=0)[:, x : x + 20] for x in (200, 720))  # not f = 0
    assert (left > 60).sum() > 15 > (left < -60).sum() and (right < -60).sum() > 15 > (right > 60).sum()


def test_a_line_to_beat_the_svm_never_has_the_colour_of_a_class(qtbot):
    data = {"classes": ["gone", "a", "b"], "points": [[0, -1, 1], [0, 1, 2]]}
    scene = adjust(scene_from_json({"data": data}), LinesSettings, lines=((-1.0, 0.0, 1.0, 0.0),))
    stretch = painted("plane", scene)[250:350, 700:750]
    assert [tint for tint in (*LIGHT.classes, plain_tint(LIGHT, 0)) if (stretch == rgb(tint)).all(axis=2).any()] == [
        plain_tint(LIGHT, 0)
    ]


def test_the_running_sum_follows_a_change_of_the_axes_proportion(qtbot):
    before = adjust(scene_of("sixteen"), ProbeSettings, page="sum")
    after = with_view(before, aspect=3.0)
    assert (painted("probe", after, fit_scene(before)) == painted("probe", after)).all()


def test_each_compared_model_has_the_points_at_the_heights_that_it_fits(launch):
    scene = replace(on_a_line("3", "4"), model=SVR())
    app = launch(with_view(adjust(scene, CompareSettings, by="model"), main="compare"))
    app.picture()
    view = app.canvas.view
    heights = [place.plot.data(drawn[0])[:, 1] for place, drawn in zip(view._places, view._drawn, strict=True)]
    assert [place.panel.thumbnail.fitted.fit.task for place in view._places] == [
        "regression",
        "classification",
        "regression",
    ]
    np.testing.assert_allclose(heights, [[3, 3, 4, 4], [-1, -1, 1, 1], [3, 3, 4, 4]])


def test_only_the_panel_with_the_scenes_own_map_is_outlined(launch):
    scene = scene_of("rings", model=SVC(), feature_map="gaussian(gamma=1)", n=20)
    app = launch(
        with_view(adjust(scene, CompareSettings, by="grid", rows=(1.0,), columns=(0.1, 1.0, 10.0)), main="compare")
    )
    picture = app.picture()
    edges = [picture[int(place.cell.top), int(place.cell.centre_x)] for place in app.canvas.view._places]
    assert [blue > red + 60 for red, _, blue in edges] == [False, True, False]


@pytest.mark.parametrize("scale", [1.0, 1.5])
def test_no_cell_of_the_points_table_is_cut_short_when_the_type_changes(launch, scale):
    app = launch(with_view(scene_of("moons"), side="points"))
    table = app.window.side.table
    app.wait(lambda: "role" in table.model.cells.names)
    app.document.restyle(replace(LIGHT, scale=scale))
    app.settle()
    for column in range(table.model.columnCount()):
        cells = [table.model.index(row, column) for row in range(100)]
        assert max(table.view.sizeHintForIndex(cell).width() for cell in cells) <= table.view.columnWidth(column)
    assert table.view.rowHeight(0) > table.view.fontMetrics().height()


def test_the_solvers_gap_is_the_difference_of_the_two_numbers_beside_it(qtbot):
    scene = adjust(scene_of("sixteen"), SolverSettings, step=2)
    svg = figure_bytes(compute_frame("solver", fit_scene(scene), scene.view, PAGE, LIGHT), PAGE, LIGHT, "svg").decode()
    primal, dual, gap = (float(re.findall(rf">{word} ([\d.]+)<", svg)[0]) for word in ("primal", "dual", "gap"))
    assert gap == pytest.approx(primal - dual, rel=5e-3)


def test_presented_panels_are_mostly_picture(launch):
    app = launch(with_view(adjust(scene_of("sixteen"), CompareSettings, by="grid"), main="compare"))
    app.trigger("present")
    app.window.resize(1280, 720)
    app.settle().picture()
    places = app.canvas.view._places
    assert len(places) == 9 and all(place.plot.rect.height > 0.72 * place.cell.height for place in places)


@pytest.mark.parametrize("morph", [0.0, 0.5, 1.0])
def test_feature_space_calls_the_boundary_straight_only_where_it_is(qtbot, morph):
    scene = adjust(scene_of("sixteen"), FeatureSpaceSettings, morph=morph)
    frame = compute_frame("feature-space", fit_scene(scene), scene.view, PAGE, LIGHT)
    assert (b"straight" in figure_bytes(frame, PAGE, LIGHT, "svg")) == (morph == 1)
