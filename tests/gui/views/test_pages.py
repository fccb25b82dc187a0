"""The rail, the tabs, the examples and the folding sidebar."""

import math
from dataclasses import replace

import kernel_explorer as ke
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.views.pages.opening import on_show, shown_by
from kernel_explorer.views.pages.sections import all_pages
from kernel_explorer.views.registry import VIEWS, show_page
from tests.student import at_step


def page_shown(app):
    return on_show(app.settle().scene)[-1].page.name


def tabs(app):
    return app.find("side-tabs" if app.scene.view.side else "main-tabs").buttons


def test_every_page_name_of_a_scene_file_belongs_to_a_page_with_an_example():
    for name, view in VIEWS.items():
        for value in view.settings.pages() if view.settings else ():
            assert shown_by(name, show_page(opening_scene(), name, value)).page.name in all_pages()


def test_a_page_leaves_the_plot_most_of_its_width_and_the_sliders_in_reach(launch):
    app = launch()
    whole = app.canvas.view.plot(app.scene).rect.width
    app.push("inspector-gram")
    assert app.settle().canvas.view.plot(app.scene).rect.width > 0.78 * whole
    app.type_into("value-gamma", "3")
    app.pick("menu-data", "Circles")
    assert (app.scene.kernel.gamma, app.scene.source.name, app.shows("sidebar")) == (3, "circles", False)
    app.push("sidebar-unfold")
    assert app.shows("sidebar") and not app.shows("control-bar")
    app.settle().push("sidebar-fold")
    app.push("inspector-gram")
    assert app.settle().shows("sidebar") and app.window.width() == 1280


def test_a_page_that_draws_the_points_takes_the_canvas_s_place_and_the_tabs_stay_put(launch):
    app = launch()
    app.push("inspector-solver")
    assert (app.settle().scene.main_view, app.scene.view.side) == ("solver", "")
    place = tabs(app)["loss"].mapTo(app.window, tabs(app)["loss"].rect().center())
    app.push(tabs(app)["loss"])
    assert (app.settle().scene.main_view, app.scene.view.side) == ("plane", "solver")
    assert tabs(app)["loss"].mapTo(app.window, tabs(app)["loss"].rect().center()) == place
    app.push(tabs(app)["primal"])
    app.settle().push("main-example")
    assert page_shown(app) == "primal" and app.window.status.line.text().startswith("your w")
    app.push("main-shrink")
    assert (app.scene.main_view, app.scene.view.side) == ("plane", "solver")


def test_a_page_s_own_status_line_does_not_hide_an_unconverged_fit(launch):
    scene = replace(opening_scene(), model=ke.Perceptron(passes=2), kernel=ke.Linear())
    text = launch(with_view(scene, main="gram")).window.status.line.text()
    assert text.startswith("100 × 100 Gram matrix") and text.endswith("unconverged")


def test_cost_counts_more_monomials_than_fit_a_machine_word(launch):
    app = launch(show_page(with_view(load_gallery(opening_scene(), "strokes"), main="kernel"), "kernel", "count"))
    assert f"{math.comb(784 + 10, 10):.2e}".replace("+", "") in app.canvas.picture.description


def test_tabs_and_forms_lead_across_views(launch):
    app = launch()
    app.push("inspector-compare")
    app.push(tabs(app.settle())["two-samples"])
    assert page_shown(app) == "two-samples" and app.find("inspector-compare").isChecked()
    app.push("inspector-scores")
    assert page_shown(app) == "scores" and not app.find("inspector-compare").isChecked()
    app.push("inspector-points")
    app.push(tabs(app.settle())["features"])
    app.settle().push("side-example")
    assert page_shown(app) == "features" and not app.shows("side-example")
    app.pick("menu-model", "Kernel PCA")
    assert page_shown(app) == "pca"


def test_a_gaussian_process_on_the_plane_points_to_its_band(launch):
    app = launch()
    app.pick("menu-model", "Gaussian process")
    app.settle().push("link-band")
    assert app.scene.main_view == "curve" and app.fit.model.bayesian and not app.shows("link-band")


def test_data_without_a_plane_keep_their_tabs(launch):
    app = launch(with_view(load_gallery(opening_scene(), "sentences")))
    app.push(tabs(app)["pca"])
    assert page_shown(app) == "pca" and not app.shows("main-close")


def test_a_step_offers_only_its_own_view_s_pages_and_no_tool_for_locked_points(launch):
    app = launch()
    at_step(app, "margins", "The dual as forces")
    assert not app.shows("main-tabs") and not app.shows("tool-add")
    at_step(app, "tour", "A curve in disguise")
    assert app.shows("morph-play") and not app.shows("main-tabs")
    stage = app.window.session.stage
    stage.set_step(replace(stage.step, controls=frozenset({"feature-space-options"})))
    assert list(tabs(app.settle())) == ["feature-space", "pca", "means"]
