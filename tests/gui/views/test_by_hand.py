"""The pictures in which the user is the solver, with real drags."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from kernel_explorer.gui.preferences import preferences
from kernel_explorer.lessons.progress import digest
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.views.gram.figure import GramSettings
from kernel_explorer.views.solver.primal_page import handles
from kernel_explorer.views.solver.settings import SolverSettings
from tests.student import at_step, goal_met


def test_w_is_turned_and_shrunk_until_it_wins(launch):
    app = launch()
    at_step(app, "margins", "Why a short w?")
    for held, place in ((0, (0, 0)), (1, (0.86, 0.43))):
        plot, primal = app.settle().canvas.view.primal
        app.drag(handles(plot, primal)[held], plot.pixels(np.array(place) * primal.problem.arrow_scale))
    assert goal_met(app) and app.figure().w == pytest.approx([0.86, 0.43]) and len(app.scene.data) == 4
    app.trigger("undo")
    assert not goal_met(app)


def test_following_the_hint_solves_the_dual(launch):
    app = launch()
    at_step(app, "margins", "The dual as forces")
    for turn in range(60):
        tracks, dual, _ = app.settle().canvas.view.dual
        wishes = (1 - dual.leads) * ((dual.leads < 1) | (dual.alphas > 0))
        i = np.abs(wishes).argmax()
        value = np.clip(dual.alphas[i] + np.sign(wishes[i]) * 0.1 / (1 + turn / 6), 0, dual.most)
        app.click((tracks[i].left + tracks[i].width * value / dual.most, tracks[i].centre_y))
        if dual.objective > 0.496:
            app.trigger("undo")
            break
    assert goal_met(app) and app.figure().w == pytest.approx([1, 0], abs=0.1)


def test_one_button_brings_any_scene_to_the_forces(launch):
    app = launch(adjust(with_view(opening_scene(), side="solver"), SolverSettings, page="dual"))
    app.settle().push("side-example")
    assert len(app.figure().alphas) == 5
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right):
        app.settle().key(key)
    assert np.count_nonzero(app.figure().alphas) == 2


def test_the_matrix_is_dragged_until_no_vectors_fit(launch):
    app = launch(adjust(with_view(opening_scene(), main="gram"), GramSettings, page="by-hand", held=True))
    for entry, pixels in ((3, 30), (4, 50), (5, -30)):
        cell = next(cell for cell, index in app.settle().canvas.view.cells if index == entry)
        app.drag((cell.centre_x, cell.centre_y), (cell.centre_x + pixels, cell.centre_y))
    assert app.figure().matrix.tolist() == [[1, 0.8, 0.8], [0.8, 1, 0], [0.8, 0, 1]] and len(app.figure().vectors) < 3


def test_the_mix_follows_the_pointer_to_both_eigenvalues(launch):
    app = launch()
    at_step(app, "margins", "Eigenvalues")
    plane = app.settle().canvas.view.mix_plane
    for weights, eigenvalue in (((1, 1), 1.6), ((-1, 1), 0.4)):
        app.drag(plane.origin + plane.arrows[0], plane.origin + 0.6 * np.array(weights) @ plane.arrows)
        degrees = app.settle().scene.view.get(GramSettings).mix
        assert app.figure().squared_length(degrees) == pytest.approx(eigenvalue, abs=1e-3)


def test_play_carries_the_moons_into_feature_space(launch, monkeypatch):
    monkeypatch.setattr("kernel_explorer.views.feature_space.player.SECONDS", 0.1)
    monkeypatch.setattr("kernel_explorer.views.feature_space.player.PAUSE", 0.0)
    app = launch()
    at_step(app, "margins", "A look into feature space")
    app.push("morph-play")
    app.wait(lambda: app.window.teaching.player.met)
    assert app.find("morph-play").text().strip() == "Play"


@pytest.mark.parametrize(
    "stored",
    [
        {f"lessons/{digest('margins')}": "16 3 19"},
        {
            f"places/{digest('From margins to the kernel trick')}": "9a319783b639592d",
            "met/a01df6c9da28068d": True,
            "met/757115ff92af99dd": True,
        },
    ],
    ids=["by number", "by key"],
)
def test_progress_in_the_earlier_course_passes_to_the_right_steps(launch, stored):
    for key, value in stored.items():
        preferences().setValue(key, value)
    app = launch()
    app.trigger("course-margins")
    player = app.window.teaching.player
    titles = [player.lesson.steps[index].title for index in (player.index, *sorted(player.reached))]
    assert titles == ["Functions are vectors", "Hinge loss and the soft margin", "One Gaussian"]
