"""A seeded monkey at the real window: python -m tests.monkey [ACTIONS] [SEED]

It finds what to press by looking at the window, so a new control, view or command is covered without being listed.
"""

import gc
import os
import random
import sys
import tempfile
import threading
from collections import Counter, deque
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QProgressDialog,
    QPushButton,
    QSlider,
    QToolButton,
)

from kernel_explorer.analysis.surface import TINTS, UNDECIDED
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.engine.fitted import fit_scene
from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.scene.choices import load_gallery, regenerate
from tests.driver import LEFT, MIDDLE, NO_KEY, RIGHT, Driver

MOST_POINTS = 300  # larger scenes are cut back, or the run would take days
TYPED = [
    *(
        "0",
        "1",
        "2",
        "3",
        "7",
        "0,5",
        "0.003",
        "40",
        "1e6",
        "-1",
        "inf",
        "1e300",
        "nan",
        "",
        "<b>x</b>",
        "a red planet",
    ),
    *("rbf(gamma=2) + 0.5*poly(degree=2)", "exp(-dist(x, z)) * (1 + dot(x, z))", "x1*x2", "log(x1)", "1/dist(x, z)"),
]
KEYS = [Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Escape]
TABLE = "a;b;c;label\n0;0;1;no\n1;1;3;yes\n0,5;2;NA;no\n2;1;0;yes\n3;0;2;maybe\n"
SHIFT = Qt.KeyboardModifier.ShiftModifier


class Monkey:
    def __init__(self, app, seed, folder):
        self.app, self.rng, self.folder = app, random.Random(seed), Path(folder)
        self.log, self.seen, self.faults = deque(maxlen=12), Counter(), []
        (self.folder / "table.csv").write_text(TABLE)
        (self.folder / "broken.kex").write_text("{")

    def run(self, actions, every=10):
        moves = [self.gesture] * 6 + [self.command] * 5 + [self.control] * 8 + [self.key, self.load]
        answering = QTimer(interval=5)
        answering.timeout.connect(self.answer_dialog)
        answering.start()
        with ExitStack() as stack:
            for owner, name, stand_in in (
                (
                    QFileDialog,
                    "getOpenFileName",
                    lambda *_: (str(self.rng.choice(sorted(self.folder.glob("*.*")))), ""),
                ),
                (QFileDialog, "getSaveFileName", self.name_to_save),
                (QInputDialog, "getInt", lambda *_: (400, True)),
                (sys, "excepthook", lambda *error: self.faults.append(error[1])),
            ):
                stack.enter_context(mock.patch.object(owner, name, stand_in))
            stack.callback(answering.stop)
            for count in range(1, actions + 1):
                try:
                    self.rng.choice(moves)()
                    self.keep_small()
                    self.app.wait(lambda: True)
                    if count % every == 0:
                        self.check()
                    for fault in self.faults + self.app.errors:
                        raise fault
                except Exception as error:
                    scene = self.app.scene
                    error.add_note(f"After action {count}: {list(self.log)}")
                    error.add_note(f"{scene.data.name}, {len(scene.data)} points, {scene.full_kernel}, {scene.model}")
                    raise

    def did(self, kind, what):
        self.log.append(f"{kind} {what}")
        self.seen[f"{kind} {what}".split(" =")[0]] += 1

    def name_to_save(self, parent, title, suggested, filters, *_):
        return str(self.folder / "saved"), self.rng.choice(filters.split(";;"))

    def answer_dialog(self):
        if popup := QApplication.activePopupWidget():
            popup.close()
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QProgressDialog):
            dialog.cancel() if self.rng.random() < 0.005 else None
        elif isinstance(dialog, QDialog):
            buttons = [made for made in dialog.findChildren(QPushButton) if made.isVisible() and made.isEnabled()]
            self.rng.choice(buttons).click() if buttons else dialog.reject()

    def gesture(self):
        app, rng = self.app, self.rng
        side = app.window.side.picture
        widget = side if side.isVisible() and rng.random() < 0.4 else app.canvas
        start, end = (np.array([rng.uniform(0, widget.width()), rng.uniform(0, widget.height())]) for _ in range(2))
        drawn = [pixels for pixels, *_ in getattr(widget.view, "_drawn", []) if len(pixels)]
        if drawn and rng.random() < 0.5:
            start = np.clip(np.nan_to_num(rng.choice(drawn[0])), -50, 2000)
        kind = rng.choice(["click", "click", "drag", "drag", "hover", "wheel"])
        button, modifier = rng.choice([LEFT] * 4 + [RIGHT, MIDDLE]), SHIFT if rng.random() < 0.1 else NO_KEY
        self.did(kind, f"{app.document.view_at(widget.place)} with {app.document.tool}")
        if kind == "click":
            app.click(start, button, widget=widget, modifier=modifier)
        elif kind == "drag":
            app.drag(start, start + (end - start) / 3, button, steps=3, widget=widget, modifier=modifier)
        else:
            app.move(start, widget=widget) if kind == "hover" else app.wheel(start, rng.randint(-4, 4), widget)

    def command(self):
        actions = self.app.window.menus.actions
        name = self.rng.choice([name for name in actions if name != "quit"] + ["undo", "redo", "lesson-next"] * 6)
        self.did("command", name)
        if name == "paste":
            QApplication.clipboard().setText(self.rng.choice([TABLE, "nonsense", ""]))
        actions[name].trigger()

    def control(self):
        rng, kinds = self.rng, (QAbstractButton, QSlider, QComboBox, QLineEdit)
        found = [w for kind in kinds for w in self.app.window.findChildren(kind) if w.isVisible() and w.isEnabled()]
        found = [w for w in found if not (isinstance(w, QToolButton) and w.menu())]
        found += [w for w in found if isinstance(w, QComboBox)] * 5
        if not found:
            return
        widget = rng.choice(found)
        name = widget.objectName() or widget.accessibleName()
        if isinstance(widget, QSlider):
            value = rng.randint(widget.minimum(), widget.maximum())
            self.did("slide", f"{name} = {value}")
            widget.setValue(value)
        elif isinstance(widget, QComboBox) and widget.count():
            text = widget.itemText(rng.randrange(widget.count()))
            self.did("pick", f"{name}: {text}")
            self.app.pick(widget, text)
        elif isinstance(widget, QLineEdit):
            text = rng.choice(TYPED)
            self.did("type", f"{name} = {text}")
            self.app.type_into(widget, text)
        elif isinstance(widget, QAbstractButton):
            self.did("push", name)
            self.app.push(widget)

    def key(self):
        key = self.rng.choice(KEYS)
        self.did("key", key.name)
        self.app.key(key, SHIFT if self.rng.random() < 0.2 else NO_KEY)

    def load(self):
        name = self.rng.choice([*GALLERY, *["moons", "wave"] * 6])
        self.did("load", name)
        self.app.document.apply(lambda scene: load_gallery(scene, name))

    def keep_small(self):
        scene = self.app.scene
        if len(scene.data) > MOST_POINTS and scene.source and scene.source.n:
            self.app.document.look(lambda scene: regenerate(scene, n=60))

    def stop_background_work(self):
        """Animations never settle, and a tuning map is slow to. Both have had their turn by now."""
        window, document = self.app.window, self.app.document
        for made in window.findChildren(QAbstractButton):
            if made.isVisible() and made.isEnabled() and made.accessibleName() in ("Pause", "Cancel"):
                made.click()
        self.app.wait(lambda: document.settled, seconds=300)

    def check(self):
        """The settled picture is that of a cold fit of the scene."""
        self.stop_background_work()
        document, scene = self.app.settle().document, self.app.scene
        warm, cold = document.fitted, fit_scene(scene)
        assert warm.scene.problem == scene.problem
        self.seen[f"status {warm.fit.status}"] += 1
        if "unconverged" in (warm.fit.status, cold.fit.status):  # said so on the canvas, and claims nothing
            return
        assert warm.fit.status == cold.fit.status
        size = max(1.0, np.abs(cold.fit.values).max(initial=0))
        assert np.abs(warm.fit.values - cold.fit.values).max(initial=0) <= 1e-2 * size
        for place, frame in document.frames.items():
            asked = frame.request
            assert asked.name == document.view_at(place)
            if asked.name in ("plane", "curve"):
                assert (asked.fitted, asked.view) == (warm, scene.view)
            if asked.name == "plane" and frame.figure and frame.figure.surface:
                request = Request("plane", cold, scene.view, asked.width, asked.height, live=False)
                self.compare(frame.figure.surface, final_frame(request).figure.surface)

    def compare(self, shown, expected):
        assert shown.box == expected.box
        self.seen["compared pictures"] += 1
        if shown.shade.shape == expected.shade.shape:  # the grid's size follows the count of support vectors
            a, b = shown.shade.astype(int), expected.shade.astype(int)
            faint = (a % TINTS == 0) & (b % TINTS == 0) & (shown.span is None)  # f is all but 0
            assert ((np.abs(a - b) > 3) & ~faint & (a != UNDECIDED) & (b != UNDECIDED)).mean() < 0.01


def megabytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def main(actions=50_000, seed=0):
    from kernel_explorer import jit
    from kernel_explorer.gui.app import tuned_for_drags

    jit.prepare()
    with tempfile.TemporaryDirectory() as folder, tuned_for_drags():
        os.environ["KERNEL_EXPLORER_HOME"] = os.path.join(folder, "home")
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        app = Driver()
        monkey, batch = Monkey(app, seed, folder), max(1, actions // 20)
        for done in range(batch, actions + 1, batch):
            monkey.run(batch)
            counts = f"{threading.active_count()} threads, {len(QApplication.allWidgets())} widgets"
            print(f"{done:7,} actions: {megabytes():4.0f} MB, {counts}", flush=True)
        app.close()
    assert threading.active_count() == 1
    print(
        len(monkey.seen), "kinds of action;", {k: n for k, n in monkey.seen.items() if k.startswith(("status", "comp"))}
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
