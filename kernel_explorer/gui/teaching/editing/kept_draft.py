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
from kernel_explorer.gui.preferences import preferences
from kernel_explorer.lessons import SUFFIX
from kernel_explorer.lessons.draft import UNTITLED, Draft, DraftStep, draft_bytes, read_draft
from kernel_explorer.lessons.homework.dealing import with_sound_seeds
from kernel_explorer.lessons.homework.editions import edition_of, identified, in_order, with_lasting_corrections
from kernel_explorer.lessons.homework.student_copy import student_copy
from kernel_explorer.lessons.identity import new_id, with_ids
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.lessons.lesson_file import MAX_TITLE, lesson_bytes, read_lesson
from kernel_explorer.scene.work import FileVersion
from kernel_explorer.session.unsaved.keeper import Keeper

_LAST, _UNSAVED = "edited-lesson", "unsaved"  # the preference holds the file's path, or this word


class KeptDraft:
    """Taking up another draft leaves the piece of this one where it is."""

    def __init__(self, parent: QWidget, keeper: Keeper) -> None:
        self._parent, self._keeper = parent, keeper
        self.draft = Draft()
        self.path: Path | None = None  # of the piece; None while there is nothing unsaved
        self._file: FileVersion | None = None
        self.begun = False  # a draft has been taken up, or found not to exist

    @property
    def has_file(self) -> bool:
        return self._file is not None

    def change(self, **changes: Any) -> None:
        draft = self.draft = replace(self.draft, **changes)
        if (draft.title, draft.steps, draft.editions) == (UNTITLED, (), ()):
            return self._drop()
        if not draft.id:
            draft = self.draft = replace(draft, id=new_id())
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
        if not draft.id:
            draft = wait_for(self._parent, "Restoring…", lambda _: _with_identity(draft, piece.label.version))
        self._take(draft, piece.label.version)
        self.change()
        self._keeper.drop(piece.path)

    def open(self, path: Path) -> None:
        file, draft = wait_for(
            self._parent, f"Opening {path.name}…", lambda _: (version_of(path), Draft.of(read_lesson(path)))
        )
        self._take(draft, file)

    def start_new(self) -> None:
        self._take(Draft(), None)

    def start_from(self, lesson: Lesson) -> None:
        self.start_separate(Draft(lesson.title, tuple(map(DraftStep, lesson.steps))))

    def start_separate(self, draft: Draft) -> None:
        """A lesson of its own, which shares neither a file nor students' work with the one that it is copied from."""
        self._take(Draft(draft.title, draft.steps), None)
        self.change(title=f"{draft.title[: MAX_TITLE - 7]} (copy)")

    def save(self, lesson: Lesson) -> Path:
        """`lesson` is the draft, finished."""
        return self._write(wait_for(self._parent, "Saving…", lambda _: self._identified(lesson)), self._ask())

    def save_student_copy(self, lesson: Lesson) -> Path:
        """The lesson's own file is written first, with this edition on record, since grading needs it."""
        lesson = wait_for(self._parent, "Saving…", lambda _: self._identified(lesson))
        if self.path or not self._file:
            self._write(lesson, self._ask())
        assert self._file
        own = self._file.path
        path = dialogs.ask_to_save(self._parent, "Save a student copy", f"{own.stem}-students", {SUFFIX: "Lesson"})
        if same_file(path, own):
            raise InputError(f"{path.name} holds your answers. Give the student copy another name.")
        editions, content = wait_for(
            self._parent,
            "Saving…",
            lambda _: (
                in_order([*lesson.editions, edition_of(lesson)]),
                lesson_bytes(student_copy(with_sound_seeds(lesson))),
            ),
        )
        self._write(replace(lesson, editions=editions), own)
        write_atomically(path, content)
        return path

    def _identified(self, lesson: Lesson) -> Lesson:
        """Students may hold a student copy or, failing that, the lesson as it was last saved."""
        if lesson.editions:
            lesson = with_lasting_corrections(lesson)
            return identified(lesson, lesson.editions)
        saved = []
        if self._file:
            with suppress(InputError):
                saved = [read_lesson(self._file.path)]
        return identified(lesson, [each for each in saved if each.id == lesson.id])

    def _ask(self) -> Path:
        stem = self._file.path.stem if self._file else self.draft.title.strip() or UNTITLED
        return dialogs.ask_to_save(self._parent, "Save the lesson", stem, {SUFFIX: "Lesson"})

    def _write(self, lesson: Lesson, path: Path) -> Path:
        content = wait_for(self._parent, "Saving…", lambda _: lesson_bytes(lesson))
        file = dialogs.save_file(self._parent, content, path, self._file, self._ask)
        self._drop()
        self._take(self.draft.saved_as(lesson), file)
        return file.path

    def _take(self, draft: Draft, file: FileVersion | None) -> None:
        self.draft, self._file, self.path, self.begun = draft, file, None, True
        preferences().setValue(_LAST, str(file.path) if file else "")

    def _drop(self) -> None:
        if self.path:
            self._keeper.drop(self.path)
        self.path = None


def _with_identity(draft: Draft, file: FileVersion | None) -> Draft:
    """A draft from before lessons had ids takes those of its file, whose work students may have begun."""
    lesson = with_ids(Lesson(draft.title.strip() or UNTITLED, tuple(each.step for each in draft.steps)))
    if file:
        with suppress(InputError):
            editions = Draft.of(saved := read_lesson(file.path)).editions
            lesson = replace(identified(lesson, [saved]), editions=editions)
    return draft.saved_as(lesson)
