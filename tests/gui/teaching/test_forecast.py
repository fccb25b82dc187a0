"""The last course's forecast, made with the window's own controls."""

from PySide6.QtWidgets import QComboBox

from kernel_explorer.gui.preferences import preferences
from kernel_explorer.lessons.progress import digest
from tests.student import at_step, goal_met, settled


def add_part(app, title):
    settled(app)
    app.push("link-add")
    menus = settled(app).findChildren(QComboBox, "menu-kernel")
    app.pick([menu for menu in menus if menu.isVisible()][-1], title)
    settled(app)


def fits(app):
    return settled(app).flow.verticalScrollBar().maximum() == 0


def test_the_students_own_kernel_meets_the_hidden_years_only_at_the_end(launch):
    app = launch()
    panel, teaching = at_step(app, "beyond", "Say what you know"), app.window.teaching
    add_part(app, "Periodic")
    assert not goal_met(app) and fits(app) and not app.shows("value-sharpness")
    app.type_into("value-period", "1")
    assert goal_met(app) and not panel.task_card.visibleRegion().isEmpty()
    teaching.player.go(teaching.player.index + 1)
    settled(app)
    teaching.player.commit("An RBF kernel")
    add_part(app, "RBF")
    assert fits(app) and not goal_met(app) and not app.shows("belief-samples") and not app.shows("setting-curve-bumps")
    app.push("maximise-evidence")
    app.wait(lambda: goal_met(app))
    assert fits(app)
    built = app.scene
    assert len(built.data) == 144 and built.data.items.max() < 12
    teaching.player.go(teaching.player.index + 1)
    settled(app)
    assert (app.scene.kernel, app.scene.model) == (built.kernel, built.model)
    assert app.scene.data.test.tolist() == [False] * 144 + [True] * 48
    assert tuple(app.scene.view.limits) == (8, 16.2, 352, 377) != tuple(built.view.limits)


def test_a_student_who_stopped_at_the_old_challenge_goes_on_from_the_forecast(launch):
    preferences().setValue(f"places/{digest('Kernels beyond the SVM')}", "a9376200ac745e84")
    app = launch()
    app.trigger("course-beyond")
    player = app.window.teaching.player
    assert player.lesson.steps[player.index].title == "Say what you know"
