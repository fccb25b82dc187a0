"""Lessons that change after they were handed out, through the command line."""

import pytest

from kernel_explorer.lessons.homework.likeness import same_but_for_spelling
from kernel_explorer.lessons.lesson_file import lesson_bytes, read_lesson
from tests.lessons.classwork import MOONS, added, hand_out, read, rows_of, scores, solve, week, write


class Homework:
    """Ada has every answer right, and Bo only the goal."""

    def __init__(self, folder, ids, on_record=True):
        self.lesson, self.folder = write(folder / "week.kexl", week()), folder / "in"
        if ids:
            self.lesson.write_bytes(lesson_bytes(read_lesson(self.lesson)))
        self.document = read(self.lesson)
        self.steps = self.document["steps"]
        if on_record:
            before = self.lesson.read_bytes()
            hand_out(self.lesson, folder / "copy.kexl")
            assert self.lesson.read_bytes() == before
        solve(self.lesson, self.folder / "ada.kexh")
        solve(self.lesson, self.folder / "bo.kexh", "Bo", step_1="4", step_2="It lengthens it", step_4="squared")

    def scores(self):
        return scores(write(self.lesson, self.document), self.folder)


@pytest.fixture(params=[True, False], ids=["ids", "no ids"])
def homework(request, tmp_path):
    return Homework(tmp_path, request.param)


def options(lesson):
    return lesson["steps"][1]["question"]["options"]


def reword_everything(lesson):
    lesson["title"] = "Week 3: wide bands"
    for step, title in zip(lesson["steps"], ("Width", "Gamma", "A low C", "Losses"), strict=True):
        step["title"] = title
    lesson["steps"][0]["question"]["prompt"] = "Give the distance between the dashed lines."
    lesson["steps"][0]["scene"]["data"]["classes"] = ["left", "right"]
    for option, text in zip(options(lesson), ("Shorter", "Longer", "No change"), strict=True):
        option["text"] = text


WORDING = {
    "lesson's title": lambda lesson: lesson.update(title="Margins week 3"),
    "longer title": lambda lesson: lesson.update(title="Margins, week 3, part 1"),
    "one letter": lambda lesson: lesson.update(title="Margin, week 3"),
    "step's title": lambda lesson: lesson["steps"][0].update(title="A narrow band"),
    "option's spelling": lambda lesson: options(lesson)[0].update(text="It shortens it"),
    "options' order": lambda lesson: options(lesson).reverse(),
    "steps' order": lambda lesson: lesson["steps"].reverse(),
    "added step": lambda lesson: lesson["steps"].insert(0, added()),
    "copied step": lambda lesson: lesson["steps"].insert(0, lesson["steps"][3] | {"title": "Once more"}),
    "added goal": lambda lesson: lesson["steps"][0].update({k: lesson["steps"][2][k] for k in ("task", "goal")}),
    "everything": reword_everything,
}


@pytest.mark.parametrize("change", WORDING)
@pytest.mark.parametrize(("ids", "on_record"), [(True, True), (False, True), (True, False), (False, False)])
def test_no_change_of_wording_or_order_moves_a_mark(tmp_path, change, ids, on_record):
    homework = Homework(tmp_path, ids, on_record)
    WORDING[change](homework.document)
    found = homework.scores()
    assert found["Ada"] == "4/4" and found["Bo"].startswith("1/4")


def set_scene(lesson):
    for step in (lesson["steps"][0], lesson["steps"][2]):
        step["scene"]["data"]["points"][1][0] = 3
    lesson["steps"][0]["question"]["answer"] = 4


def ask_the_opposite(lesson):
    lesson["steps"][1]["question"]["prompt"] = "What does a smaller gamma do to the reach?"
    options(lesson)[0]["right"], options(lesson)[1]["right"] = False, True


def ask(**changes):
    return week()["steps"][0]["question"] | changes


SUBSTANCE = {
    "scene and answer": set_scene,
    "controls": lambda lesson: lesson["steps"][2].update(controls=["intercept"]),
    "goal": lambda lesson: lesson["steps"][2]["goal"]["conditions"][0].update(value=30),
    "question": lambda lesson: lesson["steps"][0]["question"].update(prompt="What is twice that?", answer=4),
    "opposite question": ask_the_opposite,
    "numbers in the text": lambda lesson: lesson["steps"][0].update(text="Double it.", question=ask(answer=4)),
    "unit": lambda lesson: lesson["steps"][0].update(question=ask(answer=200, unit="cm")),
    "scene and nearby answer": lambda lesson: lesson["steps"][0].update(scene=MOONS, question=ask(answer=3, within=1)),
    "kind": lambda lesson: lesson["steps"][3].update(question=added()["question"]),
    "removed step": lambda lesson: lesson["steps"].pop(1),
}


@pytest.mark.parametrize("change", SUBSTANCE)
def test_a_hand_in_is_graded_against_the_edition_that_it_answered(homework, change):
    SUBSTANCE[change](homework.document)
    assert homework.scores() == {"Ada": "4/4", "Bo": "1/4"}


def test_two_editions_are_graded_together_with_the_corrected_answers(homework, tmp_path, capsys):
    set_scene(homework.document)
    homework.steps.append(added())
    hand_out(write(homework.lesson, homework.document), tmp_path / "second.kexl")
    solve(homework.lesson, homework.folder / "cy.kexh", "Cy")
    homework.steps[3]["question"]["accept"] = ["squared"]
    options(homework.document)[1]["right"] = True
    assert homework.scores() == {"Ada": "3/4", "Bo": "3/4", "Cy": "4/5"}
    assert "In step 1, the answer changed along with" in capsys.readouterr().err
    rows = rows_of(homework.lesson, homework.folder)
    assert [rows[file]["5 question: Count"] for file in ("ada.kexh", "cy.kexh")] == ["", "1"]
    assert "as handed out on" in rows["ada.kexh"]["edition"] and rows["cy.kexh"]["edition"] == ""


def test_a_correction_reaches_an_edition_that_was_reworded_in_between(homework, tmp_path):
    homework.steps[0]["question"]["prompt"] = "What is the band's width?"
    hand_out(write(homework.lesson, homework.document), tmp_path / "second.kexl")
    homework.steps[0]["question"]["answer"] = 4
    assert homework.scores() == {"Ada": "3/4", "Bo": "2/4"}


def test_a_tick_that_moves_to_a_reworded_option_is_a_correction(homework):
    options(homework.document)[0]["right"] = False
    options(homework.document)[1].update(right=True, text="It lengthens the reach")
    assert homework.scores() == {"Ada": "3/4", "Bo": "2/4"}


def test_two_sheets_without_ids_on_the_same_scenes_are_two_lessons(tmp_path):
    homework = Homework(tmp_path, ids=False)
    homework.document["title"] = "Tuning, week 3"
    for index in (0, 1, 3):
        homework.steps[index]["question"]["prompt"] = f"Another question, number {index}."
    assert "another lesson" in homework.scores()["Ada"]


def test_a_wider_tolerance_reaches_an_edition_with_another_scene(homework):
    homework.steps[0]["scene"]["model"]["C"] = 99
    homework.steps[0]["question"]["within"] = 2
    assert homework.scores()["Bo"] == "2/4"


def test_a_change_that_is_not_on_record_is_named_as_the_cause(tmp_path):
    homework = Homework(tmp_path, ids=True, on_record=False)
    set_scene(homework.document)
    assert "Step 1: it has changed since the student's edition" in homework.scores()["Ada"]


def test_leaving_a_step_out_of_a_hand_in_does_not_hide_it(homework):
    document = read(path := homework.folder / "bo.kexh")
    del document["steps"][0]
    write(path, document)
    assert homework.scores()["Bo"] == "1/4"
    del document["edition"]["steps"][0]
    write(path, document)
    assert "lists less work" in homework.scores()["Bo"]


def test_another_weeks_hand_in_is_not_graded(homework):
    homework.document.update(title="Margins, week 4", **({"id": "week-4"} if "id" in homework.document else {}))
    assert "another lesson" in homework.scores()["Ada"]


def test_a_second_student_copy_keeps_the_ids_of_all_but_new_questions(homework, tmp_path):
    for change in ("one letter", "step's title", "option's spelling", "options' order"):
        WORDING[change](homework.document)
    SUBSTANCE["question"](homework.document)
    second = read(hand_out(write(homework.lesson, homework.document), tmp_path / "second.kexl"))
    first = read(tmp_path / "copy.kexl")
    assert [each["id"] for each in (first, *first["steps"])] == [each["id"] for each in (second, *second["steps"])]
    assert [each["id"] for each in options(first)] == [each["id"] for each in options(second)][::-1]
    same = [first["steps"][i]["question"]["id"] == second["steps"][i]["question"]["id"] for i in (0, 1, 3)]
    assert same == [False, True, True]


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("How wdie is teh band", "How wide is the band?", True),
        ("A non-linear map", "a nonlinear map.", True),
        ("Is it separable?", "Is it inseparable?", False),
        ("Is it convex?", "Is it not convex?", False),
        ("For x = 12", "For x = 21", False),
        ("For x = 2", "For x = −2", False),
        ("If $a < 1$", "If $a > 1$", False),
        ("Find w", "Find b", False),
        ("✓", "✗", False),
    ],
)
def test_only_a_slip_counts_as_spelling(a, b, same):
    assert same_but_for_spelling(a, b) == same
