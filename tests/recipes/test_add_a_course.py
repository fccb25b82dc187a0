"""The recipe in docs/contributing/courses.md, followed to the letter in a copy of the folder."""

import json
import re
import shutil
from pathlib import Path

import pytest

from kernel_explorer.cli.main import main
from kernel_explorer.files.scene_file import open_scene, scene_to_json
from kernel_explorer.lessons import catalogue
from kernel_explorer.lessons.lesson_file import read_lesson
from tests.lessons.courses import assert_tasks_and_solutions
from tests.student import goal_met, settled

ROOT = Path(__file__).parents[2]
RECIPE = (ROOT / "docs/contributing/courses.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```json\n(.*?)```", RECIPE, re.DOTALL)[1]
PLACE = Path(re.search(r"`(resources/\S+\.kexl)`", RECIPE)[1])
NAME, TITLE = PLACE.stem, json.loads(EXAMPLE)["title"]
FIRST = [("&1  From margins to the kernel trick", "Ctrl+L"), ("&2  Making linear models non-linear", "Ctrl+Shift+L")]


@pytest.fixture
def course(tmp_path, monkeypatch):
    """The example's file, in a copy of the folder that the app now takes for its own."""
    assert (ROOT / PLACE.parent).samefile(catalogue.FOLDER)
    (tmp_path / PLACE.parent).mkdir(parents=True)
    for name in ("margins.kexl", "non-linear.kexl", "tour.kexl", "handout.html"):
        shutil.copy(catalogue.FOLDER / name, tmp_path / PLACE.parent)
    monkeypatch.setattr(catalogue, "FOLDER", tmp_path / PLACE.parent)
    (tmp_path / PLACE).write_text(EXAMPLE, encoding="utf-8")
    return tmp_path / PLACE


def courses_in_menu(app):
    actions = [each for each in app.window.menus.learn.actions() if each.objectName().startswith("action-course-")]
    return [(action.text(), action.shortcut().toString()) for action in actions]


def test_the_window_offers_it_plays_it_and_saves_a_steps_scene(course, launch, answer, tmp_path):
    app = launch()
    assert courses_in_menu(app) == [*FIRST, (f"&3  {TITLE}", "")]
    app.trigger(f"course-{NAME}")
    assert app.window.windowTitle().startswith(TITLE)
    assert "The band is 2 wide." in settled(app).text.toPlainText() and not goal_met(app)
    answer(tmp_path / "step.kex")
    app.trigger("save")
    assert scene_to_json(open_scene(tmp_path / "step.kex")) == scene_to_json(read_lesson(course).steps[0].scene)
    app.type_into("value-C", "0.25")
    assert goal_met(app) and "The band is 4 wide." in settled(app).text.toPlainText()


def test_the_command_lists_checks_and_exports_it(course, capsys, tmp_path, qapp):
    assert main(["lessons"]) == 0
    listing = capsys.readouterr().out
    assert re.findall(r"^(\S+): ", listing, re.MULTILINE) == ["margins", "non-linear", NAME, "tour"]
    assert f"{NAME}: {TITLE}\n   1. Two points (goal)\n" in listing
    assert main(re.search(r"`kernel-explorer (lessons .*?)`", RECIPE)[1].split()) == 0
    assert capsys.readouterr().out == f"{NAME}: 1 step, 1 check, 1 goal: all sound\n"
    assert main(["lessons", NAME, "--export", str(tmp_path / "out")]) == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {f"{NAME}-01-two-points.png", "handout.html"}


def test_the_tests_of_courses_find_it_and_pass_it(course):
    assert NAME in catalogue.shipped_names()
    assert main(["lessons", NAME, "--check", "--strict"]) == 0
    assert_tasks_and_solutions(NAME)


def test_a_title_is_shown_as_written_and_hidden_files_are_left_out(course, launch):
    course.write_text(EXAMPLE.replace(TITLE, "Q&A\\tnow"), encoding="utf-8")
    course.with_name(f"._{course.name}").write_bytes(b"\0\5\26\7")  # as macOS leaves on other systems' disks
    assert courses_in_menu(launch()) == [*FIRST, ("&3  Q&&A now", "")]


@pytest.mark.parametrize(
    ("content", "entry", "cause"),
    [
        (EXAMPLE[:90].encode(), "broken", "broken.kexl is damaged"),
        (b"\xff\x00\xfe", "broken", "broken.kexl is damaged"),
        (EXAMPLE.replace(f'"{TITLE}"', "3").encode(), "broken", "title must be text"),
        (EXAMPLE.replace('"version": 1', '"version": 5').encode(), "broken", "newer"),
        (EXAMPLE.replace('"linear"', '"liner"').encode(), TITLE, "step 1 (“Two points”)"),
        (EXAMPLE.replace("{margin}", "{margn}").encode(), TITLE, "'margn' is not a live number"),
    ],
    ids=["cut-short", "not-text", "no-title", "newer", "bad-scene", "bad-text"],
)
def test_a_damaged_file_costs_only_its_own_entry(course, launch, capsys, content, entry, cause):
    course.with_name("broken.kexl").write_bytes(content)
    app = launch()
    assert courses_in_menu(app) == [*FIRST, (f"&3  {entry}", ""), (f"&4  {TITLE}", "")]
    assert [card.name for card in app.window.session.lessons.cards()] == ["margins", "non-linear", "broken", NAME]
    app.trigger("course-broken")
    assert cause in app.messages[-1] and not app.document.in_lesson
    app.trigger(f"course-{NAME}")
    assert settled(app).title.text() == "Two points"

    for name in ("margins", "non-linear", "tour"):  # which take long to check
        catalogue.shipped_path(name).unlink()
    assert main(["lessons", "--check"]) == 2
    out, err = capsys.readouterr()
    assert out == f"{NAME}: 1 step, 1 check, 1 goal: all sound\n" and cause in err and err.count("\n") == 1
