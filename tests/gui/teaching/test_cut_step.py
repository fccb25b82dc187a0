"""Progress in the second course outlasts the loss of a step."""

from kernel_explorer.gui.preferences import preferences
from kernel_explorer.lessons.progress import digest


def test_a_student_who_stopped_at_the_step_that_was_cut_goes_on_from_the_next(launch):
    preferences().setValue(f"places/{digest('Making linear models non-linear')}", "14529d76256af59e")
    app = launch()
    app.trigger("course-non-linear")
    player = app.window.teaching.player
    assert player.lesson.steps[player.index].title == "What explicit maps cost"
