import json
import zlib
from base64 import urlsafe_b64encode
from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer.drawing.painter import Font
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import parse_scene, scene_bytes, scene_from_json
from kernel_explorer.lessons.catalogue import shipped_names
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.edits import set_coordinate
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.session.examples import show_example
from kernel_explorer.views.pages.opening import open_example
from kernel_explorer.views.pages.sections import all_pages
from kernel_explorer.views.registry import VIEWS
from kernel_explorer.views.tuning.settings import TuningSettings
from kernel_explorer.web import links
from tests.lessons.sample import HOMEWORK


def add_point(tab):
    for did in ("press", "release"):
        tab.send("canvas", "mouse", {"did": did, "at": [120, 500], "button": "left", "shift": False})
    return tab


def packed(content):
    return "scene=" + urlsafe_b64encode(zlib.compress(content)).decode()


def test_every_page_is_shown_and_painted(open_tab):
    tab = open_tab()
    for page in all_pages().values():
        show_example(tab.document, adjust(open_example(page), TuningSettings, cells=3, folds=2, samples=3))
        tab.drawings.pop("canvas", None)
        tab.settle()
        for place, name in (("main", "canvas"), ("side", "inspector")):
            if tab.document.view_at(place) in VIEWS:
                assert name in tab.elements and "text" in {call[0] for call in tab.painted(name)}, page.name


@pytest.mark.parametrize("name", shipped_names())
def test_every_step_shows_its_title_its_controls_and_its_numbers(open_tab, name):
    tab = open_tab(address=f"lesson={name}")
    for step in tab.session.lessons.playing.steps:
        assert tab.text("lesson-title") == step.title and tab.text("lesson-text")
        assert ("answer-commit" in tab.elements) == (step.question is not None)
        assert "…" not in [
            tree[2] for tree in tab._within(tab.regions["lesson"]) if "number" in tree[1].get("class", "")
        ]
        tab.key("PgDown")


def test_every_entry_of_every_menu_runs(open_tab):
    tab, ran = open_tab(), set()
    for menu in tab.visit.page._menus.listed:
        for command in menu.commands():
            if command.listed() and command.enabled() and not command.name.startswith(("page-", "show-", "course-")):
                command.run()
                tab.settle().key("Escape")
                ran.add(command.name)
    assert {"find", "learn", "help-glossary", "help-shortcuts", "history", "save", "copy-link"} <= ran
    assert not {"present", "grade", "edit-lesson", "paste"} & set(tab.visit.page.commands)


def test_menus_and_keys_reach_the_same_commands(open_tab):
    tab = add_point(open_tab())
    assert len(tab.click("menu-bar-edit", "action-undo").document.scene.data) == 100
    assert len(tab.key("Ctrl+Shift+Z").document.scene.data) == 101 and "action-undo" not in tab.elements
    assert "margins" not in tab.click("button-layers", "action-layer-margins").document.scene.view.layers
    tab.key("Ctrl+F").send("find-text", "input", "spirals")
    assert len(tab.key("Ctrl+Z").document.scene.data) == 101  # the dialog has the keys
    assert tab.key("Return", "find-text").document.scene.source.name == "spirals"


def test_a_refused_value_or_formula_is_named_and_changes_nothing(open_tab):
    tab = open_tab()
    tab.send("value-gamma", "change", "-1")
    assert tab.value("value-gamma") == "1" and "greater than 0" in tab.text("message")
    tab.click("link-combine").send("formula-expression", "change", "rbf( +")
    assert tab.value("formula-expression") == "rbf( +" and tab.document.scene.kernel == opening_scene().kernel
    tab.send("formula-expression", "change", "rbf(gamma=2) + linear")
    assert tab.value("value-gamma") == "2"
    tab.send("menu-kernel", "change", "Laplacian").send("menu-kernel--2", "change", "Polynomial")
    assert (tab.value("menu-kernel"), tab.value("menu-kernel--2")) == ("Laplacian", "Polynomial")


def test_a_drag_of_a_slider_is_one_step_to_undo(open_tab):
    tab = open_tab().send("slider-gamma", "hold")
    for position in (310, 320, 330):
        tab.send("slider-gamma", "input", position)
    assert tab.send("", "let-go").document.scene.kernel.gamma == pytest.approx(2, rel=0.01)
    assert tab.click("button-undo").value("value-gamma") == "1"


def test_the_table_sorts_scrolls_selects_and_edits(open_tab):
    tab = open_tab().click("inspector-points")
    items = tab.document.scene.data.items
    assert "role" in tab.wait(lambda: "role" in tab.text("point-table")).text("point-table")
    tab.send("point-table", "pick", "heading 1").send("point-table", "scroll", 24 * 90)
    assert f"{items[:, 0].max():.3f}" in tab.text("point-table")
    tab.send("point-table", "pick", "99 2").send("point-table", "pick", "99 2").send("cell-99-2", "change", "0,25")
    assert tab.document.scene.data.items[items[:, 0].argmax()].tolist() == [items[:, 0].max(), 0.25]


def test_unsaved_points_are_offered_after_a_reload(open_tab):
    tab = add_point(open_tab())
    tab.wait(lambda: any(name.startswith("unsaved") for name in tab.stored))
    assert len(open_tab(files=tab.stored).click("banner-1").document.scene.data) == 101


def test_a_hand_in_brings_the_work_to_another_browser(open_tab):
    tab = open_tab().upload("week.kexl", HOMEWORK.read_bytes()).key("PgDown")
    tab.send("answer-field", "input", "17").send("answer-field", "enter")
    tab.click("menu-bar-learn", "action-lesson-hand-in", "hand-in-save")
    assert "needs your name" in tab.text("message") and not tab.downloads
    ((name, content),) = tab.send("hand-in-name", "input", "Ada").click("hand-in-save").downloads.items()

    other = open_tab().upload(name, content)
    assert "Open the lesson" in other.text("message")
    other.upload("week.kexl", HOMEWORK.read_bytes()).key("PgDown")
    other.send("answer-field", "input", "3").send("answer-field", "enter")
    work = other.upload(name, content).click("reply-1").session.lessons.player.progress.work
    assert work.of(1).answers.first == "3"  # it asks before replacing that
    assert other.click("reply-1").session.lessons.player.progress.work.of(1).answers.first == "17"


def test_a_lesson_from_a_file_comes_back_after_a_reload(open_tab):
    tab = open_tab().upload("week.kexl", HOMEWORK.read_bytes()).key("PgDown")
    tab.send("answer-field", "input", "17").send("answer-field", "enter")
    again = open_tab(address=tab.address, files=tab.stored)
    assert again.text("lesson-title") == "How wide?" and again.session.lessons.player.work.answers.first == "17"


def test_the_results_count_a_goal_that_is_met_while_they_are_on_show(open_tab):
    tab = open_tab().upload("week.kexl", HOMEWORK.read_bytes()).key("C").click("step-5")
    tab.send("answer-field", "input", "hinge").send("answer-field", "enter")
    tab.turn(["value-C", "change", "0.03"], ["lesson-next", "click", None])
    assert "1 of 2 goals met" in tab.settle().text("results")


def test_a_click_on_a_tab_that_has_just_gone_does_nothing(open_tab):
    tab = open_tab().click("inspector-gram")
    gone = tab.elements["side-tabs"][3][1]["data-value"]
    assert tab.click("inspector-kernel").send("side-tabs", "pick", gone).document.scene.view.side == "kernel"


def test_an_open_question_cannot_be_saved_or_linked(open_tab):
    tab = open_tab().upload("week.kexl", HOMEWORK.read_bytes())
    tab.click("copy-link").key("Ctrl+S").key("Ctrl+9").click("banner-dismiss", "side-export")
    assert (tab.address, tab.downloads, tab.text("message")) == ("my-lesson", {}, "Answer the question first.")


def test_stopping_in_a_lesson_comes_back_to_its_step(open_tab):
    tab = open_tab(address="lesson=tour").key("PgDown")
    tab.wait(lambda: tab.visit._stopping._finished[1] == "1 tour").turn()
    again = open_tab(address="scene=slow", files=tab.stored, stopped=True)
    assert again.text("lesson-title") == tab.text("lesson-title") and again.address == "lesson=tour"


def test_stopping_in_a_lesson_from_a_file_comes_back_to_its_last_finished_step(open_tab):
    tab = open_tab().upload("week.kexl", HOMEWORK.read_bytes()).key("PgDown")
    finished = {name: content for name, content in tab.stored.items() if name == "finished.kex"}
    place = tab.document.host.preferences.get("finished-in")
    tab.key("PgDown").document.host.preferences.set("finished-in", place)  # as if the next step never finished
    files = tab.stored | tab.visit._stored.changes() | finished
    assert open_tab(address=tab.address, files=files, stopped=True).text("lesson-title") == "How wide?"


@pytest.mark.parametrize("source", ["moons", "iris", "sentences", "graphs", "wave"])
def test_a_link_gives_its_scene_back(source):
    scene = scene_from_json({"source": {"name": source}, "view": {"side": "gram"}})
    edited = set_coordinate(scene, 0, 0, 1 / 3) if scene.data.dimension else replace(scene, source=None)
    for each in (scene, edited):
        assert scene_bytes(links.linked_scene(links.scene_fragment(each))) == scene_bytes(each)
    assert len(links.scene_fragment(scene)) < 500


@pytest.mark.parametrize(
    ("fragment", "cause"),
    [
        (links.scene_fragment(opening_scene())[:-9], "cut off"),
        ("scene=é%", "cut off"),
        ("scene=" + "A" * 600_000, "longer than the limit"),
        (packed(b" " * 30_000_000), "more than the limit"),
        (packed(b"[" * 100_000), "nested too deeply"),
        (packed(b'{"format": "kernel-explorer lesson", "version": 1}'), "not a Kernel Explorer scene"),
        (packed(json.dumps(json.loads(scene_bytes(opening_scene())) | {"kernel": "exit()"}).encode()), "damaged"),
        ("lesson=../help/about", "does not have"),
    ],
    ids=lambda each: each[:24],
)
def test_a_bad_link_is_refused_and_the_page_goes_on(open_tab, fragment, cause):
    tab = open_tab(address=fragment)
    assert cause in tab.text("message") and "optimal" in tab.text("status")


def test_too_many_points_for_a_link_can_still_be_saved(open_tab):
    scene = replace(scene_from_json({"source": {"name": "blobs", "n": 30_000}}), source=None)
    with pytest.raises(InputError, match="Save it as a file"):
        links.scene_fragment(scene)
    tab = add_point(open_tab()).key("Ctrl+S")
    assert np.array_equal(parse_scene(*tab.downloads.values(), "").data.items, tab.document.scene.data.items)


def test_text_is_shortened_to_its_room_by_the_widths_that_the_page_measured(open_tab):
    drawings = open_tab().send("", "widths", {"plain": {"a": 0.5, "…": 1.0}}).visit.page.display.drawings
    with drawings.drawing("test", Rect(0, 0, 9, 9)) as painter:
        assert [painter.shortened("a" * 9, Font(10), room) for room in (9, 10, 24, 25)] == ["", "…", "aa…", "aaa…"]
        painter.text_width("字", Font(10))
    assert "字" in drawings.widths.take_unasked()
