"""The Learn panel, and the menus of students and lecturers."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton

from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.settings import LinesSettings


def words_on(app, card):
    return [each.text() for each in app.find(f"learn-{card}").findChildren(QLabel)]


def listed(menu):
    return [each for each in menu.actions() if each.isVisible() and not each.isSeparator()]


def test_one_click_starts_a_course_and_one_continues_it(launch):
    app = launch()
    app.key(Qt.Key.Key_L)
    assert {"From margins to the kernel trick", "29 steps", "Start"} <= set(words_on(app, "course-margins"))
    app.push("learn-course-beyond")
    player = app.window.teaching.player
    assert (player.lesson.title, player.index) == ("Kernels beyond the SVM", 0) and not app.shows("learn")
    player.commit("Both grow, and get more alike")
    app.window.session.lessons.start("beyond", 7)
    app.trigger("lesson-leave")
    app.settle().trigger("learn")
    assert {"1 of 23 steps done", "Continue"} <= set(words_on(app, "course-beyond"))
    app.key(Qt.Key.Key_Return, widget=app.find("learn").focusWidget())
    assert (player.lesson.title, player.index) == ("Kernels beyond the SVM", 7)


def test_the_game_starts_from_a_lesson_and_from_data_that_does_not_suit_it(launch):
    app = launch(wave := load_gallery(opening_scene(), "wave"))
    app.window.session.lessons.start("tour", 2)
    assert app.window.teaching.player.index == 2
    app.trigger("learn")
    app.push("learn-beat")
    assert not app.document.in_lesson and app.scene.source.name == "blobs" and app.scene.view.get(LinesSettings).lines
    app.trigger("undo")
    assert app.scene.data is wave.data


def test_the_menus_list_a_lessons_commands_only_while_they_work(launch):
    app = launch()
    menus = app.window.menus
    outside = listed(menus.learn) + listed(menus.teach)
    assert all(each.isEnabled() for each in outside) and menus.actions["lesson-next"] not in outside
    app.trigger("tour")
    app.key(Qt.Key.Key_PageDown)  # no menu has been opened
    assert app.window.teaching.player.index == 1 and menus.actions["lesson-next"] in listed(menus.learn)
    app.trigger("lesson-leave")
    assert listed(menus.learn) + listed(menus.teach) == outside


def test_the_editor_steps_aside_while_a_scene_is_set_up(launch):
    app = launch()
    app.window.session.lessons.offer_tour()
    app.trigger("edit-lesson")
    editor, banner = app.window.teaching.editor, app.window.banner
    app.push("editor-aside")
    assert not editor.isVisible() and app.canvas.rect().contains(app.canvas.mapFrom(app.window, banner.pos()))
    app.push("gallery-xor")
    app.push(next(each for each in banner.findChildren(QPushButton) if each.text() == "Add as a step"))
    assert editor.isVisible() and [step.scene.data.name for step in editor.steps] == ["XOR"]
    assert banner.text.text().endswith("New here?")
