import json
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.svm import SVC

from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import save_scene
from kernel_explorer.lessons.homework.collecting import submissions_in
from kernel_explorer.lessons.homework.grading import Grader
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.view_edits import toggle_side
from kernel_explorer.session.session import HINT
from kernel_explorer.session.teaching.handing_in import hand_in_file
from kernel_explorer.views.registry import show_page
from tests.lessons.sample import HOMEWORK
from tests.session.front_end import FrontEnd

SCRIPT = """
import runpy, sys, threading
sys.modules.update(dict.fromkeys(["PySide6", "shiboken6", "pyqtgraph", "scipy", "numba", "threadpoolctl", "sklearn"]))
if sys.argv[2] != "threads":
    threading.Thread.start = None
runpy.run_module("tests.session.homework", run_name="__main__")
"""


@pytest.mark.parametrize("threads", ["threads", "none"])
def test_without_qt_scipy_or_numba_a_student_explores_takes_a_lesson_and_hands_it_in(threads, tmp_path):
    scene = opening_scene()
    save_scene(scene, tmp_path / "scene.kex")
    command = [sys.executable, "-c", SCRIPT, str(tmp_path), threads]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=200)
    assert (done.returncode, done.stderr) == (0, "")
    happened = json.loads(done.stdout)

    points, labels = happened["points"], happened["labels"]
    assert (
        len(points) == len(scene.data) + 1 and points[-1] == pytest.approx([0.5, -0.75], abs=0.01) and labels[-1] == 1
    )
    oracle = SVC(C=scene.model.C, gamma=happened["gamma"], tol=1e-10).fit(points, labels)
    assert happened["f"] == pytest.approx(oracle.decision_function(points), abs=1e-5)
    assert happened["gammas drawn"] >= 5 and "optimal" in happened["status"]
    assert {"image", "lines", "sprites"} <= set(happened["painted"])

    assert happened["verdicts"] == ["good", "", "alarm", "good", "good", "good"]
    assert happened["page"] == "Your results" and "Still to do" not in happened["summary"]
    (graded,) = Grader(read_lesson(HOMEWORK), "first").grade_files(submissions_in(tmp_path / "handed in"))
    assert (graded.name, graded.total, graded.out_of) == ("Ada Lovelace", 6, 7)


def test_the_hint_and_the_title_follow_the_first_edit(start):
    app = start()
    assert HINT in app.paint().texts and app.session.title == "Moons"
    app.click(0.5, -0.75)
    assert HINT not in app.settle().paint().texts and app.session.title == "Moons •"


def test_unsaved_points_are_offered_to_the_next_session(start):
    first = start()
    first.click(0.5, -0.75)
    first.session.close()
    second = start()
    offer = second.session.messages.shown
    assert offer.text.startswith("Unsaved work") and offer.replies[0].text == "Restore"
    second.session.messages.reply(offer.replies[0])
    assert second.scene.data.items.tolist() == first.scene.data.items.tolist()


def test_a_lesson_opens_where_it_was_left_and_keeps_its_first_answer(start):
    first = start()
    first.session.lessons.open(HOMEWORK)
    first.session.commands["lesson-next"].run()
    first.session.lessons.page.answer.type("17")
    first.session.lessons.page.answer.commit()
    first.settle().session.close()
    second = start()
    second.session.lessons.open(HOMEWORK)
    player = second.session.lessons.player
    assert (player.index, player.work.answers.first, player.marking.right) == (1, "17", False)


def test_every_command_runs_without_a_window(start):
    app = start()
    for command in app.session.commands.values():
        if command.enabled() and not command.name.startswith("course-"):
            command.run()
            app.wait(lambda: not app.document.behind)
    assert app.document.theme.dark and app.session.stage.presenting


def test_an_open_question_cannot_be_saved_and_the_arrows_turn_its_page(start):
    session = start().session
    assert not session.unused_key("Right")
    session.lessons.open(HOMEWORK)
    with pytest.raises(InputError, match="Answer the question first"):
        session.save_scene(lambda scene, known: pytest.fail("It was written."))
    assert session.unused_key("Right") and session.lessons.player.index == 1


def test_a_hand_in_needs_a_name_and_its_file_stays_in_the_folder(start):
    lessons = start().session.lessons
    lessons.open(HOMEWORK)
    with pytest.raises(InputError, match="needs your name"):
        hand_in_file(lessons.player, "  ")
    assert hand_in_file(lessons.player, "a/../b")[0] == "a----b - Homework"


def test_without_threads_no_figure_shares_its_fits_among_threads(monkeypatch):
    monkeypatch.setattr("kernel_explorer.parallel.WORTHWHILE", 0)
    monkeypatch.setattr("kernel_explorer.parallel.ThreadPoolExecutor", None)
    app = FrontEnd(show_page(toggle_side(opening_scene(), "tuning"), "tuning", "validation"), threads=False)
    assert app.document.frames["side"].figure and not app.errors
    app.close()
