import json
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.svm import SVC

from kernel_explorer.files.scene_file import save_scene
from kernel_explorer.lessons.homework.collecting import submissions_in
from kernel_explorer.lessons.homework.grading import Grader
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.session.session import HINT
from tests.lessons.sample import HOMEWORK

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

    assert happened["verdicts"] == ["good", "alarm", "good", "good", "good"]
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
