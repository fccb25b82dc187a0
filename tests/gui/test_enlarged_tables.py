"""A table in the main place."""

import pytest

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import open_scene, save_scene
from kernel_explorer.gui.teaching.stills import scene_png
from kernel_explorer.scene.view_edits import with_view
from tests.scenes_to_explain import scene_of


@pytest.mark.parametrize("name", ["points", "features"])
def test_a_table_swaps_places_with_the_canvas_like_any_inspector(launch, tmp_path, name):
    app = launch(with_view(scene_of("sixteen", "poly"), side=name))
    app.push("side-enlarge")
    assert app.figure("side").surface and app.window.main.table.isVisible()
    save_scene(app.scene, tmp_path / "table.kex")
    assert open_scene(tmp_path / "table.kex").main_view == name
    app.trigger("copy")
    assert "A table has the main place" in app.messages[-1]
    app.trigger("swap")
    assert (app.scene.main_view, app.scene.view.side) == ("plane", name) and app.figure().surface
    app.trigger("swap")
    assert (app.scene.main_view, app.scene.view.side) == (name, "plane")


def test_the_keyboard_stays_in_the_main_place_through_a_swap(launch):
    app = launch(with_view(scene_of("sixteen"), side="points"))
    app.trigger("swap")
    assert app.settle().window.main.table.view.hasFocus()
    app.trigger("swap")
    assert app.settle().canvas.hasFocus()


def test_a_still_of_the_points_table_shows_the_canvas(qtbot):
    scene = scene_of("sixteen")
    assert scene_png(fit_scene(with_view(scene, main="points"))) == scene_png(fit_scene(scene))
