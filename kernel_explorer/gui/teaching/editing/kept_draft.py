"""The lesson in the editor, the file that it belongs to, and the piece that keeps it while it is unsaved."""

import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.files.unsaved import DRAFT, Label, Piece
from kernel_explorer.files.versions import same_file, version_of
from kernel_explorer.formatting import counted
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.files.unsaved.keeper import Keeper
from kernel_explorer.gui.preferences import preferences
from kernel_explorer.lessons import SUFFIX
from kernel_explorer.lessons.draft import UNTITLED, Draft, draft_bytes, read_draft
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.lessons.lesson_file import MAX_TITLE, read_lesson
from kernel_explorer.scene.work import FileVersion

_LAST, _UNSAVED = "edited-lesson", "unsaved"  # the preference holds the file's path, or this word


class KeptDraft:
    """Taking up another draft leaves the piece of this one where it is."""

    def __init__(self, parent: QWidget, keeper: Keeper) -> None:
        self._parent, self._keeper = parent, keeper
        self.draft = Draft()
        self.path: Path | None = None  # of the piece; None while there is nothing unsaved
        self._file: FileVersion | None = None
        self.begun = False  # a draft has been taken up, or found not to exist

    def change(self, **changes: Any) -> None:
        draft = self.draft = replace(self.draft, **changes)
        if draft == Draft():
            return self._drop()
        if self.path is None:
            self.path = self._keeper.path(uuid.uuid4().hex, DRAFT)
            preferences().setValue(_LAST, _UNSAVED)
        label = Label(f"Draft of “{draft.title.strip() or UNTITLED}”", counted(len(draft.steps), "step"))
        self._keeper.keep(self.path, label.with_file(self._file), draft, draft_bytes)

    def resume(self) -> None:
        """Go on with what was last edited: a draft that no other window has, or a saved lesson."""
        keeper, last, self.begun = self._keeper, str(preferences().value(_LAST, _UNSAVED)), True
        drafts = [each for each in keeper.pieces() if not each.is_scene and keeper.may_remove(each)]
        if last == _UNSAVED and drafts:
            self.restore(drafts[0])
        elif last not in ("", _UNSAVED):
            with suppress(InputError):  # it has been moved, and is not ours to look for
                self.open(Path(last))

    def restore(self, piece: Piece) -> None:
        draft = wait_for(self._parent, "Restoring…", lambda _: self._keeper.read(piece, read_draft))
        self._take(draft, piece.label.version)
        self.change()
        self._keeper.drop(piece.path)

    def open(self, path: Path) -> None:
        file, lesson = wait_for(self._parent, f"Opening {path.name}…", lambda _: (version_of(path), read_lesson(path)))
        self._take(Draft.of(lesson), file)

    def start_new(self) -> None:
        self._take(Draft(), None)

    def start_from(self, lesson: Lesson) -> None:
        """Under another title, so that students' progress in the copy is kept apart."""
        self._take(Draft.of(lesson), None)
        self.change(title=f"{lesson.title[: MAX_TITLE - 7]} (copy)")

    def save_student_copy(self, content: bytes) -> Path:
        """The draft has been saved."""
        assert self._file
        path = dialogs.ask_to_save(
            self._parent, "Save a student copy", f"{self._file.path.stem}-students", {SUFFIX: "Lesson"}
        )
        if same_file(path, self._file.path):
            raise InputError(f"{path.name} holds your answers. Give the student copy another name.")
        write_atomically(path, content)
        return path

    def save(self, content: bytes) -> Path:
        def ask() -> Path:
            stem = self._file.path.stem if self._file else self.draft.title.strip() or UNTITLED
            return dialogs.ask_to_save(self._parent, "Save the lesson", stem, {SUFFIX: "Lesson"})

        file = dialogs.save_file(self._parent, content, ask(), self._file, ask)
        self._drop()
        self._take(self.draft, file)
        return file.path

    def _take(self, draft: Draft, file: FileVersion | None) -> None:
        self.draft, self._file, self.path, self.begun = draft, file, None, True
        preferences().setValue(_LAST, str(file.path) if file else "")

    def _drop(self) -> None:
        if self.path:
            self._keeper.drop(self.path)
        self.path = None
