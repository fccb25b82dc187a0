"""Windows, files and a disk, on which a user acts at random."""

import errno
import json
import os
import random
import re
import shutil
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox, QPushButton, QTreeWidget

from kernel_explorer.files.scene_file import open_scene, save_scene
from kernel_explorer.gui.files.importing.dialog import ImportDialog
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.edits import add_points
from tests.driver import Driver

SEEDS = range(*map(int, os.environ.get("ANY_ORDER_SEEDS", "0:3").split(":")))
ACTIONS = 70
TOKEN = re.compile(r"word\d+x|\d+\.\d{9,}")
LESSON = {
    "format": "kernel-explorer lesson",
    "version": 1,
    "title": "Three steps",
    "steps": [
        {"title": name, "controls": ["data"], "scene": {"source": {"name": name, "n": 12}}}
        for name in ("moons", "xor", "blobs")
    ],
}


def tokens(text):
    return set(TOKEN.findall(text))


def shown(app):
    return tokens(repr(app.scene.data.items.tolist()))


def in_editor(app):
    editor, found = app.window.teaching.editor, set()
    for index, step in enumerate(editor.steps):
        editor.list.setCurrentRow(index)
        typed = editor.form.words.text.toPlainText(), editor.form.goal.task.text(), editor.form.goal.rows[0][0].text()
        found |= tokens(" ".join([*typed, repr(step.scene.data.items.tolist())]))
    return found


def press(parent, text):
    found = [made for made in parent.findChildren(QPushButton) if made.text() == text and made.isVisible()]
    return bool(found) and found[0].isEnabled() and (found[0].click() or True)


class World:
    def __init__(self, seed, folder, home, monkeypatch):
        self.rng, self.folder, self.home, self.monkeypatch = random.Random(seed), folder, home, monkeypatch
        self.made, self.at_risk, self.log = set(), set(), []
        self.count, self.full, self.path, self.asked = 0, False, None, []
        self.row = self.listed = 0  # to restore from File ▸ History, and how many it has
        self.windows = []
        folder.mkdir()
        for name in ("a.kex", "b.kex"):
            self.write_behind_its_back(folder / name, opening_scene())
        for name in ("old", "new"):
            (folder / name).mkdir()
            (folder / name / "data.csv").write_text(f"x,y,note,label\n0,0,{name},a\n1,1,k,b\n2,0,l,a\n3,2,m,b\n")
        self.lesson = folder / "lesson.kexl"
        self.lesson.write_text(json.dumps(LESSON))
        fsync = os.fsync
        monkeypatch.setattr(os, "fsync", lambda file: self.no_space() if self.full else fsync(file))
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(self.path or self.new_name()), ""))
        self.timer = QTimer(interval=2)
        self.timer.timeout.connect(self.answer_dialog)
        self.timer.start()
        self.windows.append(Driver())

    def no_space(self):
        raise OSError(errno.ENOSPC, "No space left on device")

    def number(self):
        self.count += 1
        return self.count

    def new_name(self):
        return self.folder / f"saved-{self.number()}"

    def answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, ImportDialog):
            dialog.ok.click()
        elif isinstance(dialog, QMessageBox):
            choices = [made for made in dialog.buttons() if made.text() not in ("Quit anyway", "Discard them")]
            chosen = self.rng.choice(choices)
            self.asked.append(chosen.text())
            chosen.click()
        elif isinstance(dialog, QDialog) and dialog.findChild(QTreeWidget):
            rows = dialog.findChild(QTreeWidget)
            dialog.steps.click()
            self.listed = rows.topLevelItemCount()
            rows.setCurrentItem(rows.topLevelItem(min(self.row, self.listed - 1)))
            press(dialog, "Restore") or dialog.reject()

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def in_files(self, *folders):
        found = set()
        for path in (path for folder in folders for path in folder.rglob("[!.]*")):
            try:
                found |= tokens(path.read_text(encoding="utf-8"))
            except OSError:  # a folder, or just removed
                continue
        return found

    def make(self, token):
        self.made.add(token)
        if self.full:
            self.at_risk.add(token)

    # The actions. Each returns the files that it is entitled to change.

    def add_point(self, app):
        before = len(app.settle().scene.data)
        app.click((self.rng.uniform(120, app.canvas.width() - 60), self.rng.uniform(90, app.canvas.height() - 90)))
        if len(app.scene.data) > before:
            for token in tokens(repr(app.scene.data.items[-1].tolist())):
                self.make(token)

    def move_slider(self, app):
        app.document.apply(lambda scene: replace(scene, model=replace(scene.model, C=self.rng.choice([1.0, 5.0]))))

    def gallery(self, app):
        tile = app.find(f"gallery-{self.rng.choice(['moons', 'moons', 'xor'])}")
        tile.click()

    def new_seed(self, app):
        if app.settle().find("value-seed").isVisible():
            app.type_into("value-seed", str(self.number()))

    def clear(self, app):
        app.trigger("clear")

    def open_scene(self, app):
        self.path = self.rng.choice(sorted(self.folder.glob("*.kex")))
        app.trigger("open")

    def open_table(self, app):
        self.path = self.folder / self.rng.choice(["old", "new"]) / "data.csv"
        app.trigger("open")

    def export_over_the_table(self, app):
        self.open_table(app)
        app.trigger("export-points")

    def paste(self, app):
        token = repr(1 + self.rng.random())
        QApplication.clipboard().setText(f"x\ty\tlabel\n{token}\t0.5\tno\n0.1\t1\tyes\n3\t2\tyes\n")
        app.trigger("paste")
        self.make(token)

    def undo(self, app):
        """Undoing a click is how its point is discarded."""
        before = app.scene.data.items
        app.trigger("undo")
        if len(before) and np.array_equal(app.scene.data.items, before[:-1]):
            self.made -= tokens(repr(before[-1].tolist()))

    def redo(self, app):
        before, player = shown(app), app.window.teaching.player
        app.trigger("redo")
        if player.lesson and np.array_equal(app.scene.data.items, player.lesson.steps[player.index].scene.data.items):
            self.made -= before  # a reset, done again

    def save(self, app, command="save"):
        """It may change the file in the title. Points may go from it only with permission."""
        before, named = self.files(), self.folder / app.window.windowTitle().split(" ")[0]
        app.trigger(command)
        if "Replace" in self.asked:
            self.made -= tokens(before[named].decode()) - shown(app)
        return {named}

    def save_as(self, app):
        self.save(app, "save-as")

    def change_a_file_elsewhere(self, app):
        path = self.rng.choice(sorted(self.folder.glob("*.kex")))
        if not self.full:
            self.write_behind_its_back(path, open_scene(path))
        return {path}

    def write_behind_its_back(self, path, scene):
        x = 1 + self.rng.random()
        save_scene(add_points(scene, np.array([[x, 0.5]]), 0), path)
        self.made |= tokens(repr(x))

    def lesson_step(self, app):
        if app.window.teaching.player.lesson:
            return app.trigger(self.rng.choice(["lesson-next", "lesson-back"] * 3 + ["lesson-leave"]))
        self.path = self.lesson
        app.trigger("open")

    def move_the_lesson(self, app):
        old = self.lesson
        self.lesson = old.rename(self.folder / f"lesson-{self.number()}.kexl")
        return {old}

    def reset(self, app):
        if app.window.teaching.player.lesson:
            self.made -= shown(app)
            app.trigger("lesson-reset")

    def start_over_and_undo(self, app):
        if app.window.teaching.player.lesson and not self.full and "lesson-start-over" in app.window.menus.actions:
            app.trigger("lesson-start-over")
            app.trigger("undo")

    def write(self, app):
        app.trigger("edit-lesson")
        editor, word = app.window.teaching.editor, f"word{self.number()}x"
        if not editor.steps or self.rng.random() < 0.2:
            app.trigger("add-step")
        box = self.rng.choice([editor.form.words.text] * 3 + [editor.form.goal.task, editor.form.goal.rows[0][0]])
        if box is editor.form.words.text:
            box.appendPlainText(word + " long" * self.rng.choice([0, 0, 0, 2500]))
        else:
            box.end(False)
            box.insert(f" {word}")
        self.make(word)
        editor.hide()

    def editor_command(self, app):
        app.trigger("edit-lesson")
        app.find(self.rng.choice(["editor-new", "editor-save"])).click()
        app.window.teaching.editor.hide()

    def restore(self, app):
        app.window.session.messages.withdraw()
        if not press(app.window.banner, "Restore"):
            self.row = self.rng.randrange(3)
            app.trigger("history")

    def second_window(self, app):
        self.windows.append(Driver()) if len(self.windows) == 1 else self.quit(app)

    def fill_or_free_the_disk(self, app):
        self.full = not self.full and self.rng.random() < 0.6
        self.at_risk = self.at_risk if self.full else set()

    def quit(self, app):
        if app.window.close():
            self.close(app)
        else:
            assert self.full and self.asked

    def restart(self, app):
        self.quit(app)
        if not self.windows:
            self.at_risk = set()  # it quit without asking
            self.audit()
            self.windows.append(Driver())

    def kill(self, app):
        """What is on disk at this moment is all that there will be."""
        self.copy_of_home(copy := self.home.with_name("killed"))
        while self.windows:
            self.close(self.windows[0])
        shutil.rmtree(self.home, ignore_errors=True)
        copy.rename(self.home)
        self.made, self.at_risk, self.full = self.made - self.at_risk, set(), False
        self.audit()
        self.windows.append(Driver())

    def close(self, app):
        self.windows.remove(app)
        app.close()
        assert not app.errors

    def copy_of_home(self, copy):
        while True:  # until no write got in between
            shutil.rmtree(copy, ignore_errors=True)
            self.home.mkdir(exist_ok=True)
            names = set(self.home.rglob("*"))
            try:
                shutil.copytree(self.home, copy, ignore=shutil.ignore_patterns("*lock"))
            except OSError:
                continue
            if names == set(self.home.rglob("*")):
                return

    @contextmanager
    def visitor(self):
        """A new window on a copy of the state folder."""
        self.copy_of_home(copy := self.home.with_name("visited"))
        full, self.full = self.full, False
        with self.monkeypatch.context() as patch:
            patch.setenv("KERNEL_EXPLORER_HOME", str(copy))
            app = Driver(settle=False)
            try:
                yield app
            finally:
                app.close()
        self.full = full

    def audit(self):
        """Find everything by pressing what a user would press."""
        missing = self.made - self.in_files(self.folder)
        with self.visitor() as app:
            app.window.files.open(self.lesson)
            for index in range(3):
                app.window.teaching.player.go(index)
                missing -= shown(app)
            app.trigger("lesson-leave")
            app.trigger("edit-lesson")
            missing -= in_editor(app)
            while missing and (app.window.session.messages.withdraw() or press(app.window.banner, "Restore")):
                missing -= shown(app)
        self.row, self.listed = 0, 1
        while missing and self.row < self.listed:
            with self.visitor() as app:
                app.trigger("history")
                missing -= shown(app) | in_editor(app)
            self.row += 1
        assert not missing, "out of reach"

    def step(self):
        weights = {
            **{self.add_point: 14, self.write: 5, self.lesson_step: 7, self.undo: 6, self.save: 5, self.restore: 3},
            **dict.fromkeys([self.open_scene, self.gallery], 4),
            **dict.fromkeys([self.redo, self.second_window, self.fill_or_free_the_disk, self.editor_command], 2),
            **dict.fromkeys([self.move_slider, self.new_seed, self.clear, self.open_table, self.paste], 1),
            **dict.fromkeys([self.export_over_the_table, self.save_as, self.change_a_file_elsewhere], 1),
            **dict.fromkeys([self.move_the_lesson, self.reset, self.start_over_and_undo, self.restart, self.kill], 1),
        }
        (action,) = self.rng.choices(list(weights), list(weights.values()))
        app, before = self.rng.choice(self.windows), self.files()
        self.log.append(f"{action.__name__} {self.windows.index(app)}")
        self.path, self.asked = None, []
        entitled = action(app) or set()
        after = self.files()
        assert {path for path in before if after.get(path) != before[path]} <= entitled, "changed unasked"
        try:
            self.windows[0].wait(lambda: self.made - self.at_risk <= self.in_files(self.folder, self.home), seconds=10)
        except AssertionError:
            raise AssertionError(f"lost: {self.made - self.in_files(self.folder, self.home)}") from None
