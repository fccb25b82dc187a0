"""What 1.6.0 saved opens, and gets the marks that it deserved."""

import shutil

import pytest

from kernel_explorer.lessons.answers import AnswerKey
from kernel_explorer.lessons.catalogue import shipped_path
from kernel_explorer.lessons.homework.hand_in import Answers, StepWork
from kernel_explorer.lessons.homework.saved_work import SavedWork
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.locations import resource
from tests.lessons.classwork import added, read, rows_of, scores, solve, write
from tests.lessons.sample import HOMEWORK
from tests.student import settled

KEPT, MARGINS = HOMEWORK.with_name("version-1.kexh"), HOMEWORK.with_name("margins-1.6.0.kexh")
# The names under which 1.6.0 kept each step's work.
FILES = ["e12d3658911d16cd", "181413a48b5d74d6", "71f3f47f3b15835f", "300656bb7171cc4c", "cb757366dbf92618"]
LAST_OF_MARGINS = ["c6e18b2d297f3c8b", "d11d76eb633eb7f6", "df36c71c5ba9a3eb"]


def leave_progress(home, hand_in, names):
    home.mkdir(exist_ok=True)
    document = read(hand_in)
    for name, work in zip(names, document["steps"][-len(names) :], strict=True):
        write(home / "answers" / f"{name}.kexh", document | {"name": "", "steps": [work]})


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def test_a_hand_in_for_a_course_is_graded_against_that_course_as_it_was(folder):
    shutil.copy(MARGINS, folder)
    (row,) = rows_of("margins", folder).values()
    assert (row["marks"], row["out_of"], row["problem"]) == ("7", "29", "")
    assert (row["28 goal: Let some points go"], row["27 goal: γ and C"]) == ("", "1")
    assert "29 goal: Judge it on new points" not in row  # that goal is gone, but its mark is among the 7


def test_a_per_cent_sign_that_was_marked_wrong_earns_its_mark(folder):
    answer = {"kind": "number", "first": "90.9%", "final": "90.9%"}
    work = {"step": "9837387b0b86d85d", "title": "Accuracy misleads", "question": answer}
    write(folder / "a.kexh", read(MARGINS) | {"lesson": "Kernels beyond the SVM", "steps": [work]})
    assert scores("beyond", folder) == {"Ada": "1/23"}


def test_a_hand_in_outlasts_corrections_made_in_the_file(folder, tmp_path):
    shutil.copy(KEPT, folder)
    lesson = read(HOMEWORK) | {"title": "Homwork"}
    lesson["steps"][1]["title"] = "The band's width"
    lesson["steps"][3]["question"]["options"][1]["text"] = "Nearly all."
    assert scores(write(tmp_path / "corrected.kexl", lesson), folder) == {"Model answers": "7/7"}


def test_the_lecturer_hears_of_a_step_that_an_old_hand_in_may_never_have_had(folder, tmp_path, capsys):
    shutil.copy(KEPT, folder)
    lesson = read(HOMEWORK)
    lesson["steps"].append(added())
    assert scores(write(tmp_path / "longer.kexl", lesson), folder) == {"Model answers": "7/8"}
    assert "has work for step 6" in capsys.readouterr().err


def test_a_hand_in_and_progress_outlast_any_change_in_the_editor(launch, answer, home, folder, tmp_path):
    leave_progress(home, KEPT, FILES)
    shutil.copy(KEPT, folder)
    app = launch()
    app.trigger("edit-lesson")
    editor = app.window.teaching.editor
    answer(path := shutil.copy(HOMEWORK, tmp_path / "homework.kexl"))
    app.push("editor-open")
    editor.title.insert("Corrected: ")
    editor.form.words.title.insert("Now: ")
    editor.list.setCurrentRow(1)
    app.push("editor-retake")
    app.push("editor-add")
    app.push(editor.form.tabs.buttons["question"])
    app.pick(editor.form.question.kind, "Sketch")
    app.push("editor-save")
    assert scores(path, folder) == {"Model answers": "7/7"}
    app.window.files.open(path)
    assert list(app.window.teaching.player.progress.work.all()) == [0, 3, 4, 5]


def test_progress_in_a_course_is_handed_in_with_its_marks(launch, home):
    leave_progress(home, MARGINS, LAST_OF_MARGINS)
    app = launch()
    app.trigger("course-margins")
    settled(app)
    marks = app.window.teaching.player.results().marks
    assert [item.index + 1 for item, mark in marks.items() if mark.right] == [27]  # steps 26 and 29 ask anew


def test_a_rehearsal_takes_over_no_progress(home):
    leave_progress(home, KEPT, FILES)
    assert SavedWork(read_lesson(HOMEWORK)).all() == {}


def test_a_shares_tolerance_keeps_its_meaning(tmp_path):
    lesson = read(HOMEWORK)
    lesson["steps"][1]["question"].update(answer="accuracy", within=0.03)
    found = [read_lesson(write(tmp_path / "a.kexl", lesson | {"version": each})).steps[1].question for each in (2, 3)]
    assert [question.within for question in found] == ["3%", "0.03"]


EDITIONS = [(path.parent.name, path.stem) for path in sorted(resource("lessons", "editions").glob("*/*.kexl"))]
EDITIONS.remove(("margins", "1.6.0"))  # it holds only what grading needs, and a real hand-in tests it above


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "release"), EDITIONS)
def test_right_answers_to_an_earlier_edition_stay_right(launch, name, release, folder, capsys):
    path = resource("lessons", "editions", name, f"{release}.kexl")
    solve(path, folder / "a.kexh")
    (row,) = rows_of(name, folder).values()
    assert (row["marks"], row["problem"]) == (row["out_of"], "") and int(row["marks"]) > 20
    old, new = read_lesson(path), read_lesson(shipped_path(name))
    assert "in the editor" not in capsys.readouterr().err
    app = launch()
    player = app.window.teaching.player
    saved = player.progress_in(old, name).work
    for index, step in enumerate(old.steps):
        if step.question and not step.continues:
            best = AnswerKey(step).best()
            saved.put(index, StepWork(step.id, step.title, Answers(step.question.kind, best, best)))
    app.window.session.keeper.flush()
    kept = {i: work.answers for i, work in player.progress_in(new, name).work.all().items() if work.answers}
    assert kept and all(AnswerKey(new.steps[i]).mark(answers.first).right for i, answers in kept.items())


@pytest.mark.parametrize("release", ["1.9.0", "1.10.0"])
@pytest.mark.parametrize("name", ["margins", "non-linear", "beyond"])
def test_a_course_that_was_finished_stays_done_until_it_is_started_over(launch, name, release):
    old, app = read_lesson(resource("lessons", "editions", name, f"{release}.kexl")), launch()
    player = app.window.teaching.player
    saved = player.progress_in(old, name).work
    for index, step in enumerate(old.steps):
        answers = Answers("text", "Any", "Any") if step.question else None
        saved.put(index, StepWork(step.id, step.title, answers, step.scene if step.goal else None))
    app.window.session.keeper.flush()
    app.trigger(f"course-{name}")
    settled(app)
    had = {step.id: step for step in old.steps}
    kept = {i for i, step in enumerate(player.lesson.steps) if step.id in had and (had[step.id].goal or not step.goal)}
    kept = {i for i in kept if had[player.lesson.steps[i].id].goal or had[player.lesson.steps[i].id].question}
    assert player.progress.done_earlier == kept and len(kept) >= len(old.steps) - 6
    player.start_over()
    app.trigger(f"course-{name}")
    assert not player.progress.done_earlier and not player.progress.reached
