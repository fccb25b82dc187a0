"""The desktop's side of lessons and Help. Each part is imported and made when it is first wanted."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QWidget

from kernel_explorer.formatting import printable
from kernel_explorer.gui.association import associate
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.keys import on_mac
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.menus import Menus
from kernel_explorer.gui.preferences import remember_file
from kernel_explorer.gui.teaching.blank import Blank
from kernel_explorer.lessons import HAND_IN_SUFFIX, SUFFIX
from kernel_explorer.session.commands import Command
from kernel_explorer.session.document import refusals

if TYPE_CHECKING:
    from kernel_explorer.gui.teaching.editing.editor import LessonEditor
    from kernel_explorer.gui.teaching.grades import Grades
    from kernel_explorer.gui.teaching.help import Help
    from kernel_explorer.gui.teaching.manual import Manual
    from kernel_explorer.gui.teaching.sweep_bar import SweepBar
    from kernel_explorer.session.find.finder import Finder
    from kernel_explorer.session.teaching.player import Player

_GO_ON = "It is mine: go on from it"
_IN_A_ZIP = "In a zip…"
_TURNS = {Qt.Key.Key_Left: "Left", Qt.Key.Key_Right: "Right"}


class Teaching(QObject):
    """`menus` and `finder` give the window's, which are made from its commands."""

    def __init__(self, window: WindowLayout, menus: Callable[[], Menus], finder: Callable[[], "Finder"]) -> None:
        super().__init__(window)
        self.window, self.document, self._menus = window, window.document, menus
        self._finder = finder
        self._session, self._lessons, self.stage = window.session, window.session.lessons, window.session.stage
        self.grades: Grades | None = None
        self._lessons.player_made.connect(self._show_player)
        self._lessons.hand_in_requested.connect(self.hand_in)
        self._lessons.id_requested.connect(self.ask_for_id)
        self._lessons.learn_requested.connect(self._show_courses)
        self._session.recovery.open_draft = lambda piece: self.editor.restore(piece)
        window.installEventFilter(self)
        QApplication.instance().focusChanged.connect(self._focus_moved)  # type: ignore[union-attr]

    @property
    def player(self) -> "Player":
        return self._lessons.player

    @cached_property
    def editor(self) -> "LessonEditor":
        from kernel_explorer.gui.teaching.editing.editor import LessonEditor

        editor = LessonEditor(self.window, self._session.keeper, self.player)
        self._session.recovery.in_use.append(lambda: editor.piece)
        return editor

    @cached_property
    def sweep(self) -> "SweepBar":
        from kernel_explorer.gui.teaching.sweep_bar import SweepBar

        return SweepBar(self.window)

    @cached_property
    def blank(self) -> Blank:
        return Blank(self.window)

    @cached_property
    def help(self) -> "Help":
        from kernel_explorer.gui.teaching.help import Help

        return Help(self.window, self._menus(), self._finder())

    @cached_property
    def manual(self) -> "Manual":
        from kernel_explorer.gui.teaching.manual import Manual

        return Manual(self.window)

    def open_lesson(self, path: Path | None = None) -> None:
        """A hand-in opens here too."""
        with refusals(self.document):
            filters = f"Lessons and hand-ins (*{SUFFIX} *{HAND_IN_SUFFIX})"
            chosen = path or dialogs.ask_to_open(self.window, "Open a lesson", filters)
            if chosen.suffix.lower() == HAND_IN_SUFFIX:
                self._open_hand_in(chosen)
                return
            self._lessons.open(chosen)
            remember_file(chosen)

    def hand_in(self) -> None:
        from kernel_explorer.gui.teaching.hand_in import hand_in

        with refusals(self.document):
            name = hand_in(self.window, self.player)
            self.document.announced.emit(f"Saved {name}. Give that file to your teacher.", False)

    def ask_for_id(self) -> None:
        from kernel_explorer.gui.teaching.student_id import StudentIdDialog

        StudentIdDialog(self.window, self.player).open()

    def grade(self, folder: Path | None = None) -> None:
        from kernel_explorer.gui.teaching.grades import Grades
        from kernel_explorer.lessons.homework.collecting import submissions_in
        from kernel_explorer.lessons.homework.shipped import shipped_lesson_of
        from kernel_explorer.lessons.validation import open_lesson

        with refusals(self.document):
            folder = folder or self._ask_for_hand_ins()
            path = wait_for(self.window, "Looking…", lambda _: shipped_lesson_of(submissions_in(folder)))
            path = path or dialogs.ask_to_open(
                self.window, "Choose the lesson, with its answers", f"Lessons (*{SUFFIX})"
            )
            lesson = wait_for(self.window, f"Opening {path.name}…", lambda _: open_lesson(path, typeset_formulas=False))
            submissions = wait_for(self.window, "Looking…", lambda _: submissions_in(folder, path))
            if self.grades and not self.grades.close():
                return
            older, self.grades = self.grades, Grades(self.window, lesson, submissions)
            if older:
                self._session.messages.retract("grades")
                older.deleteLater()
            self.grades.show()

    def export_for_the_web(self) -> None:
        from kernel_explorer.gui.teaching.web_dialog import WebDialog

        dialog = WebDialog(self.window)
        dialog.exec()
        dialog.deleteLater()

    def commands(self) -> list[Command]:
        """Those that only the desktop has."""
        blank_tip, sweep_tip = "Any key brings the picture back.", "Play a slider through its range, or save that."
        step_tip = "Add what you see to a lesson of your own."
        grade_tip = "Mark a zip or a folder of hand-ins, and see what the class missed."
        web_tip = "Write the scene or the lesson as a folder that opens from a link."

        def presenting() -> bool:
            return self.stage.presenting

        presenter_command = partial(Command, enabled=presenting, listed=presenting)
        commands = [
            Command("open-lesson", "&Open a lesson…", "", "Take a lesson from a file.", self.open_lesson),
            presenter_command("presenter-blank", "Blan&k the screen", ".", blank_tip, lambda: self.blank.toggle()),
            Command("sweep", "&Sweep…", "Ctrl+R", sweep_tip, lambda: self.sweep.toggle()),
            Command("add-step", "&Add this scene as a step…", "Ctrl+T", step_tip, lambda: self.editor.add_step()),
            Command("edit-lesson", "&Edit my lesson…", "", "Open the lesson editor.", lambda: self.editor.resume()),
            Command("grade", "&Grade hand-ins…", "", grade_tip, self.grade),
            Command("export-web", "Export for the &web…", "", web_tip, self.export_for_the_web),
            Command("help-manual", "&Manual", "F1", "Read the guide or the reference.", lambda: self.manual.bring_up()),
            Command(
                "help-shortcuts", "&Shortcuts", "?", "List the keys and gestures.", partial(self._help, "shortcuts")
            ),
            Command("help-glossary", "&Glossary", "Shift+F1", "Look up a term.", partial(self._help, "glossary")),
            Command("help-about", "&About", "", "The version, and credits.", partial(self._help, "about")),
        ]
        if not on_mac():
            tip = "Tell the desktop that this app opens scenes, lessons and hand-ins."
            commands.append(Command("associate", "Open files by &double-click", "", tip, self._associate))
        return commands

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Keys reach the window only if the widget in focus has no use for them."""
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        key = Qt.Key(event.key())
        alone = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        return alone and key in _TURNS and self._session.unused_key(_TURNS[key])

    def _ask_for_hand_ins(self) -> Path:
        """No system's dialog offers both files and folders."""
        if dialogs.choose(self.window, "Where are the hand-ins?", _IN_A_ZIP, "In a folder…") == _IN_A_ZIP:
            return dialogs.ask_to_open(self.window, "Choose the zip of hand-ins", "Zips (*.zip)")
        return dialogs.ask_for_folder(self.window, "Choose the folder of hand-ins")

    def _open_hand_in(self, path: Path) -> None:
        from kernel_explorer.gui.teaching.resuming import resume
        from kernel_explorer.lessons.homework.hand_in import read_hand_in

        hand_in = wait_for(self.window, f"Opening {path.name}…", lambda _: read_hand_in(path))
        text = printable(f"This is the work of {hand_in.name or 'a student'} on “{hand_in.lesson}”.")
        if dialogs.choose(self.window, text, _GO_ON, "Grade its folder") == _GO_ON:
            resume(self.window, self.player, hand_in)
        else:
            self.grade(path.parent)

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        """A button or menu that was merely clicked must not keep the arrow keys from turning pages."""
        if isinstance(new, QAbstractButton | QComboBox) and self.stage.step and new.window() is self.window:
            grouped = isinstance(new, QAbstractButton) and new.autoExclusive()  # the keyboard walks these by arrows
            if grouped and not new.underMouse():
                new.removeEventFilter(self)
            else:
                new.installEventFilter(self)

    def _show_player(self, player: "Player") -> None:
        from kernel_explorer.gui.teaching.panel import LessonPanel
        from kernel_explorer.gui.teaching.slide import SlideView

        player.left.connect(self.window.canvas.setFocus)
        self._lessons.page.controls.open_requested.connect(self._session.sidebar.open_requested.emit)
        self.panel, self.slide = LessonPanel(self.window), SlideView(self.window)

    def _show_courses(self) -> None:
        from kernel_explorer.gui.teaching.learn import LearnPanel
        from kernel_explorer.session.teaching.courses import begin

        run = partial(begin, self.document, self._menus().commands)
        with refusals(self.document):
            LearnPanel(self.window, self._lessons.cards(), run).open()

    def _help(self, page: str) -> None:
        self.help.show_page(page)

    def _associate(self) -> None:
        with refusals(self.document):
            self.document.announced.emit(associate(), False)
