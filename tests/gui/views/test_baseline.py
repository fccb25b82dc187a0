"""The Baseline page, in the window."""

from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.views.compare.variants import CompareSettings


def compared(name, **settings):
    return with_view(adjust(load_gallery(opening_scene(), name), CompareSettings, **settings), main="compare")


def test_k_appears_only_on_its_page_and_test_points_can_be_held_out(launch):
    app = launch(compared("moons"))
    assert not app.shows("slider-compare-k")
    app.document.adjust(CompareSettings, by="neighbours", k=1)
    assert app.settle().shows("slider-compare-k")
    assert app.document.frames["main"].figure.headline.startswith("Cross-validated")
    app.push("compare-hold-out")
    assert app.settle().document.frames["main"].figure.headline.startswith("Test")
    assert not app.shows("compare-hold-out")


def test_a_row_of_the_chart_takes_its_fit_and_a_baseline_has_none_to_take(launch):
    app = launch(compared("sentences", by="neighbours"))
    app.picture()
    view, before = app.canvas.view, app.scene
    view._promote(1, app.document)
    assert app.scene is before
    app.document.adjust(CompareSettings, by="model")
    app.settle().picture()
    wanted = view._places[1].panel.variant.scene.model
    view._promote(1, app.document)
    assert app.scene.model == wanted != before.model
