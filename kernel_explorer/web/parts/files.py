"""Files that a visitor opens, and those that the page downloads."""

from base64 import b64decode
from collections.abc import Callable
from functools import partial
from pathlib import Path

from kernel_explorer.engine.pipeline import MAIN
from kernel_explorer.errors import MAX_BYTES, InputError
from kernel_explorer.files import scene_file
from kernel_explorer.formatting import file_stem, printable
from kernel_explorer.lessons import HAND_IN_SUFFIX, SUFFIX
from kernel_explorer.scene.work import Work
from kernel_explorer.session.commands import Command
from kernel_explorer.session.document import refusals
from kernel_explorer.session.session import Session
from kernel_explorer.session.signals import Signal
from kernel_explorer.views.registry import TABLES
from kernel_explorer.web.display import Display


class VisitorFiles:
    """`open_hand_in` is given a file's content and name."""

    def __init__(self, session: Session, display: Display, open_hand_in: Callable[[bytes, str], None]) -> None:
        self._session, self._document, self._display = session, session.document, display
        self._open_hand_in = open_hand_in
        self.lesson_opened = Signal[bytes]()  # from a file, with its content
        display.listen("file", lambda file: self._open(*file))
        session.sidebar.open_requested.connect(self.choose)
        for pane in (session.main, session.side):
            pane.export_requested.connect(self._export)

    def commands(self) -> list[Command]:
        return [
            Command("open", "&Open…", "Ctrl+O", "Open a saved scene, a lesson, or your own hand-in.", self.choose),
            Command("open-lesson", "&Open a lesson…", "", "Take a lesson from a file.", self.choose),
            Command("save", "&Save", "Ctrl+S", "Download the scene as a file.", self._save),
            Command("export", "Save the &picture", "", "Download it as PNG.", partial(self._export, MAIN)),
            Command("export-points", "Export &points", "", "Download the points with α and f.", self._export_points),
        ]

    def choose(self) -> None:
        self._display.ask("choose", MAX_BYTES)

    def _open(self, name: str, encoded: str | None) -> None:
        """A file over the limit comes without its content."""
        name, suffix = printable(name), Path(name).suffix.lower()
        if suffix not in (scene_file.SUFFIX, SUFFIX, HAND_IN_SUFFIX):
            raise InputError(f"{name} is not a scene, a lesson or a hand-in. Import data in the desktop app.")
        if encoded is None:
            raise InputError(f"{name} is more than the limit of {MAX_BYTES // 10**6} MB.")
        content = b64decode(encoded)
        if suffix == HAND_IN_SUFFIX:
            self._open_hand_in(content, name)
        elif suffix == SUFFIX:
            self.open_lesson(content, name)
            self.lesson_opened.emit(content)
        else:
            scene = scene_file.parse_scene(content, name)
            self._document.open(scene, Work.opened(scene))

    def open_lesson(self, content: bytes, name: str) -> None:
        from tempfile import TemporaryDirectory

        from kernel_explorer.lessons.validation import open_lesson

        with TemporaryDirectory() as folder:
            path = Path(folder, file_stem(Path(name).stem) + SUFFIX)
            path.write_bytes(content)
            lesson = open_lesson(path, typeset_formulas=False)
        self._session.lessons.player.play(lesson, name=name)

    def _save(self) -> None:
        """The page never learns whether a download was kept, so the scene still counts as unsaved."""
        self._document.require_revealed()
        scene = self._document.scene
        name = file_stem(Path(scene.data.name).stem or "scene") + scene_file.SUFFIX
        self._display.download(name, scene_file.scene_bytes(scene))

    def _export(self, place: str) -> None:
        document, name = self._document, self._document.view_at(place)
        with refusals(document):
            document.require_revealed()
            if name in TABLES:
                self._export_points()
            else:
                self._display.ask("downloadPicture", f"{name}.png", "canvas" if place == MAIN else "inspector")

    def _export_points(self) -> None:
        from kernel_explorer.files.report import fitted_csv

        self._document.require_revealed()
        fitted = self._document.current
        if fitted is None or fitted.fit.interrupted:
            raise InputError("The fit is not finished yet. Try again once it is.")
        self._display.download("points.csv", fitted_csv(fitted))
