import json
from dataclasses import replace

import pytest

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.draft import Draft, draft_bytes, read_draft
from kernel_explorer.lessons.homework.grading import Grader
from kernel_explorer.lessons.homework.model_answers import model_hand_in
from kernel_explorer.lessons.homework.student_copy import student_copy
from kernel_explorer.lessons.lesson import Question
from kernel_explorer.lessons.lesson_file import lesson_bytes
from kernel_explorer.lessons.replay import findings
from kernel_explorer.lessons.validation import open_lesson
from tests.lessons.talk import BULLETS, MOONS, talk_file

SUM = {"title": "Sum", "question": {"kind": "number", "prompt": "2 + 2?", "answer": "4"}}
CONDITION = {"measure": "errors", "value": 0}


def test_it_stays_without_a_scene_in_files_editions_copies_and_drafts(tmp_path):
    lesson = open_lesson(path := talk_file(tmp_path, BULLETS, MOONS, SUM))
    path.write_bytes(lesson_bytes(replace(lesson, editions=(lesson,))))
    assert ["scene" in step for step in json.loads(path.read_bytes())["steps"]] == [False, True, False]
    again = open_lesson(path)
    (draft := tmp_path / "draft").write_bytes(draft_bytes(Draft.of(again)))
    for each in (again, again.editions[0], student_copy(again), read_draft(draft).finished()):
        assert [step.has_scene for step in each.steps] == [False, True, False]
    assert findings(again, 0) == findings(again, 2) == []
    assert Grader(again).grade(model_hand_in(lesson)).total == 1


@pytest.mark.parametrize(
    "entries",
    [
        {"task": "Do.", "goal": {"conditions": [CONDITION]}},
        {"controls": ["C"]},
        {"checks": [CONDITION]},
        {"text": "{margin}"},
        {"text": "{if errors = 0}none{end}"},
        {"text": "[it](show boundary)"},
        {"prepare": {"C": 2}},
        {"continues": True},
        {"personal": True},
        {"question": {"kind": "sketch", "prompt": "Draw."}},
        {"question": {"kind": "number", "prompt": "How many?", "answer": "points"}},
        {"question": SUM["question"] | {"while_asking": {"C": 2}}},
    ],
)
def test_what_needs_a_scene_is_refused(tmp_path, entries):
    with pytest.raises(InputError, match=r"step 1 \(“Today”\): a step without a scene"):
        open_lesson(talk_file(tmp_path, BULLETS | entries))


def test_no_step_continues_from_it(tmp_path):
    with pytest.raises(InputError, match="the step before has none"):
        open_lesson(talk_file(tmp_path, BULLETS, MOONS | {"continues": True}))


def test_only_predictions_are_called_so():
    showing = {"hidden": None, "own": {}, "other": {"C": 1}}
    kinds = ("choice", "number", "text", "support", "sketch")
    found = {
        f"{kind} {name}"
        for kind in kinds
        for name, moves in showing.items()
        if Question(kind, "?", while_asking=moves).is_prediction
    }
    assert found == {"choice other", "support hidden", "support other", "sketch hidden", "sketch other"}
