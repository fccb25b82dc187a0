"""Bringing data and scenes in, and saving scenes. A failure leaves the present scene untouched."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QDialog, QWidget

from kernel_explorer import lessons
from kernel_explorer.basics import InputError, counted
from kernel_explorer.files import tables
from kernel_explorer.files.scene_file import SUFFIX, open_scene, save_scene
from kernel_explorer.gui import dialogs
from kernel_explorer.gui.background import wait_for
from kernel_explorer.gui.controls.banner import Banner
from kernel_explorer.gui.document import Document, related
from kernel_explorer.gui.preferences import remember_file
from kernel_explorer.gui.recovery import Recovery, written_at
from kernel_explorer.scene.choices import load_data
from kernel_explorer.scene.looking import fit_view
from kernel_explorer.scene.scene import Split

_FILTERS = (
    "Data, scenes and lessons (*.kex *.kexl *.csv *.tsv *.txt *.data *.dat *.xlsx *.arff *.libsvm *.svm);;All files (*)"
)


class Files:
    def __init__(
        self, parent: QWidget, document: Document, recovery: Recovery, open_lesson: Callable[[Path], None]
    ) -> None:
        self._parent, self._document, self._open_lesson = parent, document, open_lesson
        self._recovery = recovery
        self._dropped: dict[str, frozenset[str]] = {}  # the classes left out of each import, by its name

    def open(self, path: Path | None = None) -> None:
        document = self._document
        with dialogs.refusals(document):
            chosen = path or dialogs.ask_to_open(self._parent, "Open", _FILTERS)
            if chosen.suffix.lower() == lessons.SUFFIX:
                self._open_lesson(chosen)  # which remembers it, if it opens
                return
            if chosen.suffix.lower() == SUFFIX:
                scene = wait_for(self._parent, f"Opening {chosen.name}…", lambda _: open_scene(chosen))
                self._recovery.set_aside()
                document.borrow(None)
                document.apply(lambda _: scene)
                document.mark_saved(scene, chosen)
            else:
                self._import(self._read(chosen))
            remember_file(chosen)

    def paste(self, text: str | None = None) -> None:
        with dialogs.refusals(self._document):
            pasted = QApplication.clipboard().text() if text is None else text
            if not pasted.strip():
                raise InputError("There is no table on the clipboard. Copy some cells in a spreadsheet first.")
            self._import(wait_for(self._parent, "Reading…", lambda _: tables.parse_table(pasted)))

    def open_test(self, path: Path | None = None) -> None:
        document = self._document
        with dialogs.refusals(document):
            table = self._read(path or dialogs.ask_to_open(self._parent, "Open test points", _FILTERS))
            before = document.scene.data
            own = replace(before, test=before.test & False) if document.scene.split.fraction else before
            data = tables.with_test_table(own, table, self._dropped.get(own.name, frozenset()) - set(own.classes))
            document.apply(lambda scene: fit_view(replace(scene, data=data, split=Split())))
            skipped = data.skipped_rows - before.skipped_rows
            note = f" Skipped {counted(skipped, 'row')} with missing values." if skipped else ""
            added = f"Added {counted(len(data) - len(before), 'test point')}.{note}"
            document.announced.emit(" ".join([added, *tables.held_out_notes(own, table)]), False)

    def save(self, ask: bool = False) -> None:
        document, scene = self._document, self._document.scene
        with dialogs.refusals(document):
            own = document.history is document.own_history
            # Save must not put quite other data over the file that was opened before it.
            path = document.path if own and not ask and related(document.saved, scene) else None
            chosen = path or dialogs.ask_to_save(
                self._parent, "Save", Path(scene.data.name).stem or "scene", {SUFFIX: "Scene"}
            )
            wait_for(self._parent, "Saving…", lambda _: save_scene(scene, chosen))
            if own:
                document.mark_saved(scene, chosen)
            remember_file(chosen)
            document.announced.emit(f"Saved {chosen.name}.", False)

    def offer_recovery(self, banner: Banner) -> None:
        """One offer per window that closed with unsaved work. A dismissed offer comes again at the next start."""
        orphans = self._recovery.orphans()
        for i, path in enumerate(orphans, 1):
            which = f" ({i} of {len(orphans)})" * (len(orphans) > 1)
            banner.offer(
                f"You left unsaved work on {written_at(path)}{which}.",
                [
                    ("Restore", "Bring it back. You can undo this.", partial(self.restore, path)),
                    ("Discard", "Delete it for good.", partial(self._recovery.discard, path)),
                ],
            )

    def restore(self, path: Path, keep: bool = False) -> None:
        """Open work that was never saved. Unless kept, its file goes once this window's own recovery has it."""
        document, recovery = self._document, self._recovery
        with dialogs.refusals(document):
            scene = wait_for(self._parent, "Restoring…", lambda _: open_scene(path))
            recovery.set_aside()
            document.borrow(None)
            document.path = None
            document.apply(lambda _: scene)
            if recovery.flush() and not keep:
                recovery.discard(path)

    def _read(self, path: Path) -> tables.Table:
        return wait_for(self._parent, f"Reading {path.name}…", lambda progress: tables.read_table(path, progress))

    def _import(self, table: tables.Table) -> None:
        from kernel_explorer.gui.import_dialog import ImportDialog

        document = self._document
        dialog = ImportDialog(self._parent, table, document.theme)
        accepted = dialog.exec() == QDialog.DialogCode.Accepted
        data, scaled, dropped = dialog.data, dialog.scale.isChecked(), dialog.dropped
        dialog.deleteLater()
        if accepted and data is not None:
            self._dropped[data.name] = dropped
            document.borrow(None)
            document.apply(lambda scene: load_data(scene, data, scaled=scaled and data.dimension > 0))
            if data.skipped_rows:
                document.announced.emit(f"Skipped {counted(data.skipped_rows, 'row')} with missing values.", False)
