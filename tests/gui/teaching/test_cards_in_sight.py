"""Below a long text, the card that has something new to say is scrolled to."""

import json

from PySide6.QtCore import QPoint

from tests.student import commit, goal_met, settled, taking

STEP = {
    "title": "Long",
    "text": ["A paragraph that takes up some of the room in the column."] * 14,
    "scene": {"source": {"name": "moons"}, "kernel": "rbf(gamma=1)"},
    "controls": ["gamma"],
    "question": {"kind": "number", "prompt": "One and one?", "answer": 2, "explanation": "It is so."},
    "task": "Raise γ above 5.",
    "goal": {"conditions": [{"measure": "gamma", "is": ">", "value": 5}], "done": ["Well done."] * 4},
}


def test_the_goal_is_in_sight_once_the_question_is_answered_and_again_once_it_is_met(launch, tmp_path):
    document = {"format": "kernel-explorer lesson", "version": 4, "title": "Long", "steps": [STEP]}
    (path := tmp_path / "long.kexl").write_text(json.dumps(document))
    app, panel = taking(launch, path)

    def bottom_is_in_sight():
        card, room = settled(app).task_card, panel.flow.viewport()
        return 0 < card.mapTo(room, QPoint(0, card.height())).y() <= room.height()

    commit(app, "2")
    assert panel.flow.verticalScrollBar().maximum() > 0 and bottom_is_in_sight()
    app.find("slider-gamma").setValue(app.find("slider-gamma").maximum())
    assert goal_met(app) and bottom_is_in_sight()
    for scroll in range(8, 60, 3):  # no line is seen cut off by the top edge
        panel.flow.verticalScrollBar().setValue(scroll)
        shot = panel.grab().toImage()
        corner = panel.flow.mapTo(panel, QPoint())
        colours = {shot.pixelColor(corner.x() + x, corner.y() + 1).name() for x in range(300)}
        assert colours == {app.document.theme.panel.lower()}
