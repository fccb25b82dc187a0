"""macOS, simulated: its name, a menu bar outside the window, and its events."""

import re

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QFileOpenEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QToolButton, QWidget

from kernel_explorer.files.scene_file import save_scene
from kernel_explorer.gui import keys
from kernel_explorer.lessons.catalogue import shipped_path
from kernel_explorer.scene.choices import load_gallery, opening_scene

COMMAND = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def mac(launch, monkeypatch):
    monkeypatch.setattr(keys, "sys", type("sys", (), {"platform": "darwin"}))
    app = launch()
    app.window.menuBar().hide()
    return app.settle()


def test_the_banner_covers_no_button(mac):
    mac.trigger("show-gram")
    mac.window.session.messages.say("Saved a scene with rather a long name.kex.")
    mac.settle()
    banner = mac.window.banner.geometry()
    assert mac.window.rect().contains(banner)
    for part in (mac.window.toolbar, *mac.window.rail.findChildren(QToolButton)):
        assert not banner.intersects(QRect(part.mapTo(mac.window, QPoint()), part.size()))


def test_nothing_says_ctrl(mac):
    teaching = mac.window.teaching
    mac.trigger("show-gram")
    tips = " ".join(each.toolTip() for each in mac.window.findChildren(QWidget))
    mac.window.session.lessons.start("tour")
    mac.trigger("lesson-next")
    mac.trigger("help-shortcuts")
    mac.wait(lambda: "undoes" in teaching.panel.text.toPlainText())
    tips += " ".join(each.toolTip() for each in mac.window.findChildren(QWidget))
    lesson, listed = teaching.panel.text.toPlainText(), teaching.help.text.toPlainText()
    assert "Ctrl" not in tips + lesson + listed
    assert "⌘Z undoes" in lesson and "(⇧⌘Z)" in tips and "(⇧⌘M)" in tips and "(⌘⌫)" in tips
    assert "⌘↩ or F5" in listed and "⌘+ or ⌘=" in listed and "⌘scroll" in listed


def test_no_command_needs_fn_or_takes_a_key_of_the_system(mac):
    bound = [[key.toString() for key in each.shortcuts()] for each in mac.window.menus.actions.values()]
    every = [key for each in bound for key in each]
    reserved = {QKeySequence(f"Ctrl+{key}").toString() for key in ("M", "H", "Space", "Tab", "`", ",", "?")}
    assert len(every) == len(set(every)) and not reserved & set(every)
    assert not [each for each in bound if each and re.search(r"F\d|Del$", each[0])]


def test_command_backspace_clears_the_points_but_not_while_typing(mac):
    box = mac.find("value-gamma")
    box.setFocus()
    mac.key(Qt.Key.Key_Backspace, COMMAND, box)
    assert len(mac.scene.data)
    mac.canvas.setFocus()
    mac.key(Qt.Key.Key_Backspace, COMMAND)
    assert not len(mac.scene.data)


def test_files_from_the_finder_open(mac, tmp_path):
    save_scene(load_gallery(opening_scene(), "iris"), tmp_path / "flowers.kex")
    QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(str(tmp_path / "flowers.kex")))
    mac.wait(lambda: len(mac.scene.data) == 150)
    QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(str(shipped_path("margins"))))
    mac.wait(lambda: mac.document.in_lesson)
