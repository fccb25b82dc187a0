"""The Lessons and Help menus. Each part behind them is imported and made when it is first wanted."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QWidget

from kernel_explorer.formatting import printable
from kernel_explorer.gui.association import associate
from kernel_explorer.gui.commands.menus import Menus
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.files.unsaved.keeper import Keeper
from kernel_explorer.gui.keys import on_mac
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.preferences import preferences, remember_file
from kernel_explorer.gui.teaching.blank import Blank
from kernel_explorer.gui.teaching.stage import Stage
from kernel_explorer.lessons import HAND_IN_SUFFIX, SUFFIX
from kernel_explorer.lessons.catalogue import SHORTCUTS, TOUR, shipped_names, shipped_path, shipped_title
from kernel_explorer.session.document import refusals

if TYPE_CHECKING:
    from kernel_explorer.gui.teaching.editing.editor import LessonEditor
    from kernel_explorer.gui.teaching.grades import Grades
    from kernel_explorer.gui.teaching.help import Help
    from kernel_explorer.gui.teaching.player import Player
    from kernel_explorer.gui.teaching.sweep_bar import SweepBar

_OFFER = "New here? See what the app does, in two minutes."
_GO_ON = "It is mine: go on from it"
_TURNS = {Qt.Key.Key_Left: "lesson-back", Qt.Key.Key_Right: "lesson-next"}


class Teaching(QObject):
    def __init__(self, window: WindowLayout, menus: Menus, toolbar: QWidget, keeper: Keeper) -> None:
        super().__init__(window)
        self.window, self.document, self._menus, self._keeper = window, window.document, menus, keeper
        self.stage = Stage(window, toolbar)
        self.grades: Grades | None = None
        self._fill_lessons()
        self._fill_help()
        self.stage.arranged.connect(self._enable)
        self._enable()
        window.installEventFilter(self)
        QApplication.instance().focusChanged.connect(self._focus_moved)  # type: ignore[union-attr]

    @cached_property
    def player(self) -> "Player":
        from kernel_explorer.gui.teaching.narrator import Narrator
        from kernel_explorer.gui.teaching.panel import LessonPanel
        from kernel_explorer.gui.teaching.player import Player
        from kernel_explorer.gui.teaching.slide import SlideView

        player = Player(self.window, self.stage, self._keeper)
        self.panel = LessonPanel(self.window, player, self.stage, self.hand_in)
        self.slide = SlideView(self.window, player, self.stage)
        player.step_shown.connect(self._enable)
        Narrator(self.window, player)
        return player

    @cached_property
    def editor(self) -> "LessonEditor":
        from kernel_explorer.gui.teaching.editing.editor import LessonEditor

        return LessonEditor(self.window, self._keeper, self.player)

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

        return Help(self.window, self._menus)

    def start(self, name: str) -> None:
        """One of the shipped lessons, at the place where it was left. The tour always opens at its start."""
        from kernel_explorer.lessons.lesson_file import read_lesson

        with refusals(self.document):
            self.player.play(read_lesson(shipped_path(name)), 0 if name == TOUR else None, name)

    def open_lesson(self, path: Path | None = None) -> None:
        """A hand-in opens here too."""
        from kernel_explorer.lessons.validation import open_lesson

        with refusals(self.document):
            filters = f"Lessons and hand-ins (*{SUFFIX} *{HAND_IN_SUFFIX})"
            chosen = path or dialogs.ask_to_open(self.window, "Open a lesson", filters)
            if chosen.suffix.lower() == HAND_IN_SUFFIX:
                self._open_hand_in(chosen)
                return
            lesson = wait_for(self.window, f"Opening {chosen.name}…", lambda _: open_lesson(chosen))
            self.player.play(lesson, name=str(chosen.resolve()))
            remember_file(chosen)

    def hand_in(self) -> None:
        from kernel_explorer.gui.teaching.hand_in import hand_in

        with refusals(self.document):
            name = hand_in(self.window, self.player)
            self.document.announced.emit(f"Saved {name}. Give that file to your teacher.", False)

    def grade(self, folder: Path | None = None) -> None:
        from kernel_explorer.gui.teaching.grades import Grades
        from kernel_explorer.lessons.homework.collecting import submissions_in
        from kernel_explorer.lessons.homework.shipped import shipped_lesson_of
        from kernel_explorer.lessons.validation import open_lesson

        with refusals(self.document):
            folder = folder or dialogs.ask_for_folder(self.window, "Choose the folder of hand-ins")
            path = wait_for(self.window, "Looking…", lambda _: shipped_lesson_of(submissions_in(folder)))
            path = path or dialogs.ask_to_open(
                self.window, "Choose the lesson, with its answers", f"Lessons (*{SUFFIX})"
            )
            lesson = wait_for(self.window, f"Opening {path.name}…", lambda _: open_lesson(path, typeset_formulas=False))
            submissions = wait_for(self.window, "Looking…", lambda _: submissions_in(folder, path))
            older, self.grades = self.grades, Grades(self.window, lesson, submissions)
            if older:
                self.window.banner.retract("grades")
                older.deleteLater()
            self.grades.show()

    def offer_tour(self) -> None:
        """Only ever once."""
        if not preferences().contains("tour-offered"):
            preferences().setValue("tour-offered", True)
            choice = "Take the tour", "It is also in the Help menu.", partial(self.start, TOUR)
            self.window.banner.offer(_OFFER, [choice])

    def pieces_in_use(self) -> set[Path | None]:
        """The unsaved work that the lesson and the editor have open."""
        return {getattr(self, name).piece for name in ("player", "editor") if name in vars(self)}

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Keys reach the window only if the widget in focus has no use for them."""
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape and self.stage.presenting and not self.document.selection:
            self.stage.toggle_presenting()
            return True
        if key in _TURNS and self.stage.step and not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            self._menus.actions[_TURNS[key]].trigger()
            return True
        return False

    def _open_hand_in(self, path: Path) -> None:
        from kernel_explorer.gui.teaching.resuming import go_on_from
        from kernel_explorer.lessons.homework.hand_in import read_hand_in

        hand_in = wait_for(self.window, f"Opening {path.name}…", lambda _: read_hand_in(path))
        text = printable(f"This is the work of {hand_in.name or 'a student'} on “{hand_in.lesson}”.")
        if dialogs.choose(self.window, text, _GO_ON, "Grade its folder") == _GO_ON:
            go_on_from(self.window, self.player, hand_in)
        else:
            self.grade(path.parent)

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        """A button or menu that was merely clicked must not keep the arrow keys from turning pages."""
        if isinstance(new, QAbstractButton | QComboBox) and self.stage.step and new.window() is self.window:
            grouped = isinstance(new, QAbstractButton) and new.autoExclusive()  # the keyboard walks these by arrows
            new.removeEventFilter(self) if grouped and not new.underMouse() else new.installEventFilter(self)

    def _fill_lessons(self) -> None:
        menu, stage = self._menus.lessons, self.stage
        add = partial(self._menus.add, menu)
        for i, name in enumerate((name for name in shipped_names() if name != TOUR), 1):
            text = f"&{i}  {printable(shipped_title(name)).replace('&', '&&')}"
            add(f"course-{name}", text, SHORTCUTS.get(name, ""), f"Take course {i}.", partial(self.start, name))
        add("open-lesson", "&Open a lesson…", "", "Take a lesson from a file.", self.open_lesson)
        menu.addSeparator()
        add("lesson-next", "&Next step", "PgDown", "Go on to the next step.", lambda: self.panel.turn(1))
        add("lesson-back", "Step &back", "PgUp", "Go back a step.", lambda: self.panel.turn(-1))
        add("lesson-contents", "&Contents", "C", "List the steps.", lambda: self.panel.toggle_contents())
        add("lesson-reset", "&Reset the step", "R", "Put the step back as it began.", lambda: self.player.reset())
        tip = "Reset every step and clear your answers and ticks. A hand-in says that you did."
        add("lesson-start-over", "Start the lesson o&ver", "", tip, lambda: self.player.start_over())
        tip = "Hide the step's text to give the pictures more room, or show it again."
        add("lesson-text", "Show the &text", "T", tip, stage.toggle_text, lambda: stage.text_shown)
        tip = "Show every control and view, to try a “what if”. They stay when you turn the page."
        add("lesson-controls", "All controls", "W", tip, stage.toggle_controls, lambda: stage.all_controls)
        add("lesson-hand-in", "&Hand in…", "", "Save your answers as one file, for your teacher.", self.hand_in)
        add("lesson-leave", "&Leave the lesson", "Ctrl+W", "Return to your own work.", lambda: self.player.leave())
        menu.addSeparator()
        tip = "Full screen, with large type and thick lines. Esc leaves."
        add("present", "&Present", "F5", tip, stage.toggle_presenting, lambda: stage.presenting)
        add(
            "presenter-blank", "Blan&k the screen", ".", "Any key brings the picture back.", lambda: self.blank.toggle()
        )
        add("presenter-larger", "Larger t&ype", "Ctrl++ Ctrl+=", "Enlarge a presentation.", partial(stage.zoom, 1))
        add("presenter-smaller", "S&maller type", "Ctrl+-", "Make a presentation smaller.", partial(stage.zoom, -1))
        add("sweep", "&Sweep…", "Ctrl+R", "Play a slider through its range, or save that.", lambda: self.sweep.toggle())
        menu.addSeparator()
        tip = "Add what you see to a lesson of your own."
        add("add-step", "&Add this scene as a step…", "Ctrl+T", tip, lambda: self.editor.add_step())
        add("edit-lesson", "&Edit my lesson…", "", "Open the lesson editor.", lambda: self.editor.resume())
        add("grade", "&Grade hand-ins…", "", "Mark a folder of hand-ins, and see what the class missed.", self.grade)

    def _fill_help(self) -> None:
        add = partial(self._menus.add, self._menus.help)
        add("tour", "Two-minute &tour", "", "See what the app does.", partial(self.start, TOUR))
        if not on_mac():
            tip = "Tell the desktop that this app opens scenes, lessons and hand-ins."
            add("associate", "Open files by &double-click", "", tip, self._associate)
        for name, text, keys, tip in (
            ("shortcuts", "&Shortcuts", "F1", "List the keys and gestures."),
            ("glossary", "&Glossary", "Shift+F1", "Look up a term."),
            ("about", "&About", "", "The version, and credits."),
        ):
            add(f"help-{name}", text, keys, tip, partial(lambda name: self.help.show_page(name), name))

    def _associate(self) -> None:
        with refusals(self.document):
            self.document.announced.emit(associate(), False)

    def _enable(self) -> None:
        banner = self.window.banner
        if self.stage.step and banner.isVisible() and banner.text.text() == _OFFER:
            banner.dismiss()
        stage, actions = self.stage, self._menus.actions
        for name, action in actions.items():
            if name.startswith("lesson-"):
                action.setEnabled(
                    stage.step is not None or (name in ("lesson-text", "lesson-controls") and stage.presenting)
                )
            elif name.startswith("presenter-"):
                action.setEnabled(stage.presenting)
        actions["lesson-hand-in"].setEnabled(stage.step is not None and self.player.has_results)
        # A clicker's button for a blank screen sends B or a full stop.
        actions["presenter-blank"].setShortcuts([QKeySequence(key) for key in (".", "B")[: 1 + stage.presenting]])
        actions["tool-brush"].setShortcut("Shift+B" if stage.presenting else "B")
