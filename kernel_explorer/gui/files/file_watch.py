"""Notices when the scene's file changes on disk."""

from dataclasses import replace

from PySide6.QtCore import QFileSystemWatcher, QObject

from kernel_explorer.files.versions import version_of
from kernel_explorer.scene.work import FileVersion, Work
from kernel_explorer.session.document import Document


class FileWatch(QObject):
    """Makes the user's scene unsaved again when its file is replaced, moved or deleted."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self._watched: FileVersion | None = None
        self._seen: set[FileVersion] = set()
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self.check)
        document.changed.connect(self._follow)

    def check(self) -> None:
        work = self._work()
        if work.saved.file and work.saved.scene and version_of(work.saved.file.path) != work.saved.file:
            work.saved, work.loaded = replace(work.saved, scene=None), None
            self._document.changed.emit()
        self._watch()  # a file that was replaced is no longer watched

    def close(self) -> None:
        self._document.changed.disconnect(self._follow)
        self._watcher.fileChanged.disconnect(self.check)

    def _work(self) -> Work:
        return self._document.own_history.work

    def _follow(self) -> None:
        """A file that Undo returns to has gone unwatched meanwhile. One just opened or saved needs no second look."""
        file = self._work().saved.file
        if file is not self._watched:
            self._watched = file
            self.check() if file in self._seen else self._watch()
            self._seen.update([file] if file else [])

    def _watch(self) -> None:
        if watched := self._watcher.files():
            self._watcher.removePaths(watched)
        if self._watched and self._watched.path.exists():
            self._watcher.addPath(str(self._watched.path))
