"""All the parts of a session, joined. A front end makes one, shows its parts and passes events to them."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.drawing.theme import LIGHT, Theme
from kernel_explorer.engine.pipeline import MAIN, SIDE
from kernel_explorer.files.scene_file import open_scene
from kernel_explorer.files.versions import version_of
from kernel_explorer.formatting import counted
from kernel_explorer.scene.choices import load_data
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.work import FileVersion, Work
from kernel_explorer.session.commands import Command, Commands, edit_commands, layer_commands, view_commands
from kernel_explorer.session.control_bar import ControlBar
from kernel_explorer.session.controls.rail import Rail
from kernel_explorer.session.controls.sidebar import Sidebar
from kernel_explorer.session.document import Document
from kernel_explorer.session.experiments import experiment_commands
from kernel_explorer.session.host import Host
from kernel_explorer.session.messages import Messages
from kernel_explorer.session.panes.pane import Pane
from kernel_explorer.session.presenter_tools import presenter_commands
from kernel_explorer.session.signals import Signal
from kernel_explorer.session.status import StatusLine
from kernel_explorer.session.teaching.lessons import Lessons
from kernel_explorer.session.teaching.stage import Stage
from kernel_explorer.session.toolbar import Toolbar
from kernel_explorer.session.unsaved.keeper import Keeper
from kernel_explorer.session.unsaved.recovery import Recovery
from kernel_explorer.session.unsaved.scenes import REPLACED, KeptHistory

if TYPE_CHECKING:
    from kernel_explorer.session.teaching.sweep import Sweep

HINT = "Click to add a point, right-click for the other class. Drag a point or a slider and watch."


class Session:
    def __init__(self, scene: Scene, host: Host, theme: Theme = LIGHT, hint: str = HINT) -> None:
        self._hint = hint
        document = self.document = Document(scene, host, theme)
        self.messages, self.status = Messages(document), StatusLine(document)
        self.main, self.side = Pane(document, MAIN), Pane(document, SIDE)
        self.canvas = self.main.picture
        self.sidebar = Sidebar(document)
        self.stage = Stage(document, self.messages, self.sidebar, (self.main, self.side))
        self.keeper = Keeper(host)
        self._kept = KeptHistory(self.keeper, document.own_history)
        self.lessons = Lessons(document, self.stage, self.keeper, self.messages)
        self.recovery = Recovery(document, self.keeper, self.messages)
        self.recovery.in_use += [lambda: self._kept.path, self.lessons.piece]
        listed = [*edit_commands(document, self.stage.annotations), *view_commands(document), *layer_commands(document)]
        listed += [*experiment_commands(document), *self.lessons.commands(), *presenter_commands(self.stage)]
        self.find_requested = Signal[()]()
        find_tip = "Search the pages, models, kernels, data, commands, glossary and lessons."
        listed.append(Command("find", "&Find…", "Ctrl+F", find_tip, self.find_requested.emit))
        history_tip = "Restore or discard scenes and drafts that were replaced, or never saved."
        listed.append(Command("history", "&History…", "", history_tip, self.recovery.list_requested.emit))
        self.commands: Commands = {command.name: command for command in listed}
        self.toolbar, self.rail = Toolbar(document, self.commands, self.stage), Rail(document, self.commands)
        self.control_bar = ControlBar(document, self.stage)
        self._needs_hint = bool(scene.data.classes) and scene.data.labelled and scene.data.dimension == 2
        self.messages.changed.connect(self._show_hint)
        self.keeper.failed.connect(lambda text: document.announced.emit(text, True))
        document.changed.connect(self._scene_changed)
        self._scene_changed()

    @cached_property
    def sweep(self) -> "Sweep":
        from kernel_explorer.session.teaching.sweep import Sweep

        return Sweep(self.document)

    @property
    def title(self) -> str:
        """The name of the lesson, the file or the data, with a dot if the user's own work is unsaved."""
        document, lesson = self.document, self.lessons.playing
        file = document.own_history.work.saved.file
        if document.in_lesson and lesson:
            name = lesson.title
        else:
            name = file.path.name if file else document.own_history.scene.data.name or "Untitled"
        return f"{name} •" if document.unsaved else name

    def start(self) -> None:
        """Once the front end is ready to show pictures and offers."""
        self.document.refresh()
        self.recovery.offer()

    def open_scene(self, path: Path) -> None:
        """As an undoable step. Raises Cancelled or InputError."""
        document = self.document
        file, scene = document.host.wait_for(f"Opening {path.name}…", lambda: (version_of(path), open_scene(path)))
        document.open(scene, Work.opened(scene, file))

    def load_data(self, data: Dataset, scaled: bool, has_file: bool = True) -> None:
        """In place of the user's own points. Those that have no file to be read from again count as unsaved."""
        document = self.document
        document.show_history(None)
        document.choose(lambda scene: load_data(scene, data, scaled=scaled and data.dimension > 0))
        if not has_file:
            document.history.work.loaded = None
        if data.skipped_rows:
            document.announced.emit(f"Skipped {counted(data.skipped_rows, 'row')} with missing values.", False)

    def save_scene(self, write: Callable[[Scene, FileVersion | None], FileVersion]) -> None:
        """`write` is given the scene and its known file. In a lesson this saves a copy, and never of an open question.

        Raises Cancelled or InputError.
        """
        document = self.document
        document.require_revealed()
        scene, work, own = document.scene, document.history.work, not document.in_lesson
        file = write(scene, work.saved.file)
        if own:
            document.mark_saved(scene, work, file)
        document.announced.emit(f"Saved {file.path.name}.", False)

    def unused_key(self, name: str) -> bool:
        """For Left, Right or Escape, pressed alone, where no picture or control has a use for it. Whether this has."""
        if name == "Escape" and self.stage.presenting and not self.document.selection:
            self.stage.toggle_presenting()
        elif name == "Escape":
            self.document.set_interaction(selection=frozenset())
        elif name in ("Left", "Right") and self.stage.step:
            self.lessons.page.turn(1 if name == "Right" else -1)
        else:
            return False
        return True

    def close(self) -> None:
        """Keep unsaved work, and stop and join every worker."""
        self.keeper.close()
        self.document.close()
        self.lessons.close()

    def _scene_changed(self) -> None:
        document = self.document
        if self._kept.update():
            document.announced.emit(REPLACED, False)
        self._show_hint()

    def _show_hint(self) -> None:
        """Until the user has done something. A message takes its place for as long as that is on show."""
        document = self.document
        if document.history.can_undo or document.in_lesson or document.scene.view.side or self.stage.presenting:
            self._needs_hint = False
        if (hint := self._hint if self._needs_hint and not self.messages.shown else "") != self.canvas.hint:
            self.canvas.hint = hint
            self.canvas.outdated.emit()
