"""Bringing data and scenes in, and saving scenes. A failure leaves the present scene untouched."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QApplication, QDialog, QWidget

from kernel_explorer import lessons
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.errors import InputError
from kernel_explorer.files import tables
from kernel_explorer.files.scene_file import SUFFIX, scene_bytes
from kernel_explorer.formatting import counted
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.preferences import remember_file, remember_table
from kernel_explorer.scene.scene import Scene, Split
from kernel_explorer.scene.view_edits import fit_view
from kernel_explorer.scene.work import FileVersion
from kernel_explorer.session.document import refusals
from kernel_explorer.session.session import Session

_SUFFIXES = "kex kexl kexh csv tsv txt data dat tab xlsx arff libsvm svm mat npy npz zip"
_FILTERS = f"Data, scenes and lessons (*.{' *.'.join(_SUFFIXES.split())});;All files (*)"


class Files:
    def __init__(self, parent: QWidget, session: Session, open_lesson: Callable[[Path], None]) -> None:
        self._parent, self._session, self._open_lesson = parent, session, open_lesson
        self._document = session.document
        self._dropped: dict[str, frozenset[str]] = {}  # the classes left out of each import, by its name
        self._filled: dict[str, bool] = {}  # and whether its gaps were filled

    def open(self, path: Path | None = None) -> None:
        document = self._document
        with refusals(document):
            chosen = path or dialogs.ask_to_open(self._parent, "Open", _FILTERS)
            suffix = "" if os.path.isdir(chosen) else chosen.suffix.lower()
            if suffix in (lessons.SUFFIX, lessons.HAND_IN_SUFFIX):
                self._open_lesson(chosen)  # which remembers it, if it opens
                return
            if suffix == SUFFIX:
                self._session.open_scene(chosen)
            else:
                self._import(self._read(chosen), chosen)
            remember_file(chosen)

    def open_folder(self) -> None:
        with refusals(self._document):
            self.open(dialogs.ask_for_folder(self._parent, "Open a folder of images"))

    def paste(self, text: str | None = None) -> None:
        with refusals(self._document):
            pasted = QApplication.clipboard().text() if text is None else text
            if not pasted.strip():
                raise InputError("There is no table on the clipboard. Copy some cells in a spreadsheet first.")
            self._import(wait_for(self._parent, "Reading…", lambda _: tables.parse_table(pasted)), None)

    def open_test(self, path: Path | None = None) -> None:
        document = self._document
        with refusals(document):
            shape = document.scene.data.pixel_shape
            table = self._read(path or self._ask_for_test(shape is not None), shape)
            before = document.scene.data
            own = replace(before, test=before.test & False) if document.scene.split.fraction else before
            dropped = self._dropped.get(own.name, frozenset()) - set(own.classes)
            data = tables.with_test_table(own, table, dropped, self._filled.get(own.name, own.gaps is not None))
            if not document.apply(lambda scene: fit_view(replace(scene, data=data, split=Split()))):
                return
            skipped = data.skipped_rows - before.skipped_rows
            note = f" Skipped {counted(skipped, 'row')} with missing values." if skipped else ""
            added = f"Added {counted(len(data) - len(before), 'test point')}.{note}"
            document.announced.emit(
                " ".join([added, *tables.held_out_notes(own, table), *tables.filling_notes(own, data)]), False
            )

    def save(self, ask: bool = False) -> None:
        parent = self._parent

        def write(scene: Scene, known: FileVersion | None) -> FileVersion:
            def ask_for_path() -> Path:
                stem = known.path.stem if known else Path(scene.data.name).stem
                return dialogs.ask_to_save(parent, "Save", stem or "scene", {SUFFIX: "Scene"})

            path = known.path if known and not ask else ask_for_path()
            content = wait_for(parent, "Saving…", lambda _: scene_bytes(scene))
            file = dialogs.save_file(parent, content, path, known, ask_for_path)
            remember_file(file.path)
            return file

        with refusals(self._document):
            self._session.save_scene(write)

    def _ask_for_test(self, pictures: bool) -> Path:
        question, title = "Are the test pictures in one file, or in a folder of images?", "Open test points"
        if pictures and dialogs.choose(self._parent, question, "A file…", "A folder…") == "A folder…":
            return dialogs.ask_for_folder(self._parent, title)
        return dialogs.ask_to_open(self._parent, title, _FILTERS)

    def _read(self, path: Path, image_shape: PixelShape | None = None) -> tables.Table:
        remember_table(path)
        return dialogs.read_with_progress(self._parent, path, image_shape=image_shape)

    def _import(self, table: tables.Table, path: Path | None) -> None:
        """`path` is None for pasted cells."""
        from kernel_explorer.gui.files.importing.dialog import ImportDialog

        document = self._document
        dialog = ImportDialog(self._parent, table, document.theme, path)
        accepted = dialog.exec() == QDialog.DialogCode.Accepted
        data, scaled, dropped = dialog.data, dialog.scale.isChecked(), dialog.dropped
        filled = dialog.fill.isChecked()
        dialog.deleteLater()
        if accepted and data is not None:
            self._dropped[data.name], self._filled[data.name] = dropped, filled
            self._session.load_data(data, scaled, has_file=path is not None)
