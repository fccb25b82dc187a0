"""A seeded monkey at the real window: python -m tests.monkey [ACTIONS] [SEED]

It finds what to press by looking at the window, so a new control, view or command is covered without being listed.
Now and then it runs an errand to something that it has not reached yet, and a run fails if anything stays unreached.
"""

import ctypes
import gc
import os
import random
import sys
import tempfile
import threading
from collections import Counter, deque
from contextlib import ExitStack
from pathlib import Path
from statistics import median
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

from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.kernels import KERNELS, MAPS
from kernel_explorer.lessons.catalogue import TOUR, shipped_names, shipped_path
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.models import MODELS
from kernel_explorer.scene.choices import choose_model, load_gallery, regenerate
from kernel_explorer.scene.view_edits import show_main, with_view
from kernel_explorer.views.canvas.tools import TOOLS
from kernel_explorer.views.registry import PAGES, VIEWS, show_page, view_class
from kernel_explorer.views.tuning.settings import TuningSettings
from tests.driver import LEFT, MIDDLE, NO_KEY, RIGHT, Driver
from tests.settled import check_fit, check_pictures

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
DATA_FOR = {"vector": "moons", "text": "sentences", "graph": "graphs", "matrix": "matrix"}
SHIFT = Qt.KeyboardModifier.ShiftModifier


def _first_page(scene, name):
    pages = VIEWS[name].settings.pages() if VIEWS[name].settings else {}
    return show_page(show_main(scene, name), name, next(iter(pages), None))


_OUT_OF_REACH = ("quit", "lesson-id")  # no shipped lesson is personal


class Monkey:
    def __init__(self, app, seed, folder, every_step=False):
        self.app, self.rng, self.folder = app, random.Random(seed), Path(folder)
        self.log, self.seen, self.faults = deque(maxlen=12), Counter(), []
        (self.folder / "table.csv").write_text(TABLE)
        (self.folder / "broken.kex").write_text("{")
        self.lessons = {name: read_lesson(shipped_path(name)) for name in shipped_names()}
        steps = [(name, i) for name, lesson in self.lessons.items() for i in range(len(lesson.steps))]
        wanted = {
            "command": [name for name in app.window.menus.actions if name not in _OUT_OF_REACH],
            "tool": TOOLS,
            "model": MODELS,
            "kernel": KERNELS,
            "view": VIEWS,
            "page": PAGES,
            "map": ["fourier", "nystroem"],
            "step": [(name, i) for name, i in steps if every_step or i == 1],
        }
        self.goals = [(kind, name) for kind, names in wanted.items() for name in names]
        self.reached = Counter()

    @property
    def unreached(self):
        """A command counts if it was enabled; a model, kernel or view, if it was checked with something to show."""
        return [goal for goal in self.goals if not self.reached[goal]]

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
                (QFileDialog, "getExistingDirectory", lambda *_: str(self.folder)),
                (QInputDialog, "getInt", lambda *_: (400, True)),
                (sys, "excepthook", lambda *error: self.faults.append(error[1])),
            ):
                stack.enter_context(mock.patch.object(owner, name, stand_in))
            stack.callback(answering.stop)
            for count in range(1, actions + 1):
                try:
                    self.rng.choice(moves + [self.errand] * (8 if self.unreached else 1))()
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
            # Later, since the button may open another dialog, and a timer does not fire while its slot runs.
            QTimer.singleShot(0, dialog, self.rng.choice(buttons).click if buttons else dialog.reject)

    def errand(self):
        app, (kind, name) = self.app, self.rng.choice(self.unreached or self.goals)
        self.did("errand", f"{kind} {name}")
        if kind == "command":
            self.make_usable(name)
            return self.command(name)
        if kind == "step":
            self.command("tour" if name[0] == TOUR else f"course-{name[0]}")
            app.window.teaching.player.go(name[1])
            return self.check()
        self.command("lesson-leave")
        if app.window.teaching.stage.presenting:
            self.command("present")
        regression = name == "curve" or (kind == "model" and MODELS[name].tasks == ("regression",))
        usual = "strokes" if name in ("pictures", ("probe", "draw")) else "wave" if regression else "moons"
        self.load(DATA_FOR[KERNELS[name]().domain] if kind == "kernel" else usual)
        if kind == "model":
            app.pick("menu-model", MODELS[name].title)
        elif kind == "kernel":
            app.pick("menu-kernel", KERNELS[name].title)
        elif kind == "map":
            app.document.change_view(lambda scene: with_view(scene, main="", side=""))
            app.pick("menu-map", MAPS[name].title)
        elif kind == "page":
            if name == ("feature-space", "waves"):
                app.pick("menu-map", MAPS["fourier"].title)
            app.document.change_view(lambda scene: show_page(show_main(scene, name[0]), *name))
            self.check()
            return self.gesture(app.canvas)
        else:
            app.document.change_view(lambda scene: _first_page(scene, name if kind == "view" else "plane"))
        if kind == "tool":
            self.command(f"tool-{name}")
            app.settle() if app.scene.view.side != "tuning" else None
            return self.gesture(app.canvas)
        return self.check(patient=name == "tuning")

    def make_usable(self, name):
        """Bring about what this command needs."""
        if name.startswith("lesson-"):
            self.command("course-margins" if name == "lesson-hand-in" else "tour")
        elif name.startswith("presenter-") and not self.app.window.teaching.stage.presenting:
            self.command("present")
        elif name == "layer-uncertainty":
            self.command("lesson-leave")
            self.app.document.apply(lambda scene: choose_model(scene, MODELS["gp"]))
        elif name in ("undo", "redo"):
            self.load()
            self.command("undo") if name == "redo" else None

    def gesture(self, widget=None):
        app, rng = self.app, self.rng
        side = app.window.side.picture
        widget = widget or (side if side.isVisible() and rng.random() < 0.4 else app.canvas)
        start, end = (np.array([rng.uniform(0, widget.width()), rng.uniform(0, widget.height())]) for _ in range(2))
        drawn = [pixels for pixels, *_ in getattr(widget.view, "_drawn", []) if len(pixels)]
        if drawn and rng.random() < 0.5:
            start = np.clip(np.nan_to_num(rng.choice(drawn[0])), -50, 2000)
        kind = rng.choice(["click", "click", "drag", "drag", "hover", "wheel"])
        button, modifier = rng.choice([LEFT] * 4 + [RIGHT, MIDDLE]), SHIFT if rng.random() < 0.1 else NO_KEY
        self.did(kind, f"{app.document.view_at(widget.picture.place)} with {app.document.tool}")
        if (
            kind in ("click", "drag")
            and button != MIDDLE
            and app.document.view_at(widget.picture.place) in ("plane", "curve")
        ):
            self.reached["tool", app.document.tool] += 1
        if kind == "click":
            app.click(start, button, widget=widget, modifier=modifier)
        elif kind == "drag":
            app.drag(start, start + (end - start) / 3, button, steps=3, widget=widget, modifier=modifier)
        else:
            app.move(start, widget=widget) if kind == "hover" else app.wheel(start, rng.randint(-4, 4), widget)

    def command(self, name=None):
        actions = self.app.window.menus.actions
        name = name or self.rng.choice([n for n in actions if n != "quit"] + ["undo", "redo", "lesson-next"] * 6)
        self.reached["command", name] += actions[name].isEnabled()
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
            text = widget.itemText(rng.choice([i for i in range(widget.count()) if widget.model().item(i).isEnabled()]))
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

    def load(self, name=None):
        name = name or self.rng.choice([*GALLERY, *["moons", "wave"] * 6])
        self.did("load", name)
        self.app.document.apply(lambda scene: load_gallery(scene, name))

    def keep_small(self):
        scene = self.app.scene
        if scene.view.side == "tuning" or scene.main_view == "tuning":
            self.app.document.adjust(TuningSettings, cells=5)
        if len(scene.data) > MOST_POINTS and scene.source and scene.source.n:
            self.app.document.change_view(lambda scene: regenerate(scene, n=60))

    def stop_background_work(self, patient):
        """Animations never settle, and a tuning map is slow to. Both have had their turn by now."""
        window, document = self.app.window, self.app.document
        for made in window.findChildren(QAbstractButton):
            name = made.accessibleName()
            if made.isVisible() and made.isEnabled() and (name == "Pause" or (name == "Cancel" and not patient)):
                made.click()
        self.app.wait(lambda: document.settled, seconds=300)

    def check(self, patient=False):
        self.keep_small()
        self.stop_background_work(patient)
        app = self.app.settle()
        cold, status = check_fit(app), app.document.fitted.fit.status
        model = f" ({app.scene.model.title})" if status == "unconverged" else ""
        self.seen[f"status {status}{model}"] += 1
        self.seen["status unconverged from cold alone"] += cold is None and status != "unconverged"
        for name in check_pictures(app, cold):
            cls = view_class(name, app.scene.view)
            self.reached.update([("page", key) for key, page in PAGES.items() if page is cls] or [("view", name)])
        if cold and cold.fit.has_model:
            for kind, table in (("model", MODELS), ("kernel", KERNELS), ("map", MAPS)):
                used = getattr(app.scene, "feature_map" if kind == "map" else kind)
                self.reached.update((kind, name) for name, cls in table.items() if type(used) is cls)
        if app.window.teaching.stage.step:
            player = app.window.teaching.player
            playing = [name for name, lesson in self.lessons.items() if lesson.title == player.lesson.title]
            self.reached.update(("step", (name, player.index)) for name in playing)


class _Heap(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in ("a", "b", "c", "d", "mapped", "e", "f", "used", "g", "h")]


def megabytes():
    """Of the whole process; and of the C heap in use, without what glibc keeps for later."""
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = _Heap
    heap = mallinfo()
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6, (heap.mapped + heap.used) / 1e6


def main(actions=50_000, seed=0):
    from kernel_explorer import jit
    from kernel_explorer.gui.app import tuned_for_drags

    jit.prepare()
    with tempfile.TemporaryDirectory() as folder, tuned_for_drags():
        os.environ["KERNEL_EXPLORER_HOME"] = os.path.join(folder, "home")
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        app, heaps = Driver(), []
        monkey, batch = Monkey(app, seed, folder, every_step=True), max(1, actions // 20)
        for done in range(batch, actions + 1, batch):
            monkey.run(batch)
            process, heap = megabytes()
            heaps.append(heap)
            memory = f"process {process:4.0f} MB, heap {heap:4.0f} MB, {sys.getallocatedblocks():,} Python blocks"
            counts = f"{threading.active_count()} threads, {len(QApplication.allWidgets())} widgets"
            print(f"{done:7,} actions: {memory}, {counts}", flush=True)
        app.close()
    print({what: count for what, count in monkey.seen.items() if what.startswith("status")})
    print("Pictures compared:", {name: monkey.reached["view", name] for name in VIEWS})
    assert threading.active_count() == 1
    assert not monkey.unreached, monkey.unreached
    assert median(heaps[-5:]) < 1.2 * median(heaps[5:10]), "the heap grows"


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
