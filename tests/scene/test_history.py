from kernel_explorer.scene import choices, edits
from kernel_explorer.scene.history import History
from kernel_explorer.scene.view_edits import set_limits, with_view

MOONS = choices.opening_scene()


def test_undo_restores_what_the_step_changed_and_no_more():
    history = History(MOONS)
    history.record(edits.clear(MOONS))
    panned = MOONS.view.limits.shifted(1, 0)
    history.scene = with_view(set_limits(history.scene, panned), side="scores")
    history.undo()
    assert (history.scene.data, history.scene.view.limits) == (MOONS.data, panned)
    history.record(choices.load_gallery(history.scene, "blobs"))
    history.undo()
    assert (history.scene.data, history.scene.view.limits, history.scene.view.side) == (MOONS.data, panned, "scores")
