"""Unsaved work, kept on disk so that it survives quitting, a crash or a kill.

Each window has a file of its own, and holds a lock on it. A file whose lock can be taken has lost its window.
"""

import time
import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from kernel_explorer.basics import InputError
from kernel_explorer.engine.worker import Worker
from kernel_explorer.files.scene_file import SUFFIX, save_scene
from kernel_explorer.gui.document import Document
from kernel_explorer.locations import state_folder
from kernel_explorer.scene.scene import Scene

PAUSE = 0.3  # seconds without an edit after which the scene is written; during a drag that would cost frames
LONGEST = 5.0  # that an edit waits, pause or no pause


def written_at(path: Path) -> str:
    return time.strftime("%d %b, %H:%M", time.localtime(path.stat().st_mtime))


class Recovery(QObject):
    failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.folder = state_folder() / "recovery"
        self.path = self._new_path()
        self._locks: dict[Path, QLockFile] = {}
        self._written: Scene | None = None
        self._complained, self._deadline = False, 0.0
        self._writer: Worker[Scene | None] = Worker("autosave", self._write, self._write_failed)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._post)
        document.changed.connect(self._schedule)

    def orphans(self) -> list[Path]:
        """Work left by windows that are gone, newest first. It is ours to offer until we release it or close."""
        found = []
        with suppress(OSError):
            for path in self.folder.glob(f"*{SUFFIX}"):
                with suppress(OSError):
                    if path != self.path and self._lock(path):
                        found.append((path.stat().st_mtime, path))
        return [path for _, path in sorted(found, reverse=True)]

    def discard(self, path: Path) -> None:
        with suppress(OSError):
            path.unlink(missing_ok=True)
        if lock := self._locks.pop(path, None):
            lock.unlock()

    def set_aside(self) -> None:
        """Leave the present unsaved work to be offered later, and go on in a new file.

        Unlike gui.replaced, this keeps changed settings as well as points, and until the user discards them.
        """
        self.flush()
        self.path, self._written = self._new_path(), None

    def flush(self) -> bool:
        """Write now. False if there is unsaved work and it could not be kept."""
        self._timer.stop()
        self._writer.join()
        try:
            self._write(self._unsaved())
        except (InputError, OSError):
            return False
        finally:
            self._writer = Worker("autosave", self._write, self._write_failed)
        return True

    def close(self) -> None:
        self.document.changed.disconnect(self._schedule)
        self.flush()
        self._writer.join()
        for lock in self._locks.values():
            lock.unlock()

    def _new_path(self) -> Path:
        return self.folder / f"{uuid.uuid4().hex}{SUFFIX}"

    def _unsaved(self) -> Scene | None:
        return self.document.own_history.scene if self.document.unsaved else None

    def _schedule(self) -> None:
        now = time.monotonic()
        if not self._timer.isActive():
            self._deadline = now + LONGEST
        self._timer.start(round(1000 * max(0, min(PAUSE, self._deadline - now))))

    def _post(self) -> None:
        self._writer.post(self._unsaved())

    def _lock(self, path: Path) -> bool:
        if path not in self._locks:
            lock = QLockFile(f"{path}.lock")
            lock.setStaleLockTime(0)  # stale only once its process is gone, however old
            if lock.tryLock(0):
                self._locks[path] = lock
        return path in self._locks

    def _write(self, scene: Scene | None) -> None:
        if scene is self._written:
            return
        if scene is None:
            self.path.unlink(missing_ok=True)
        else:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._lock(self.path)
            save_scene(scene, self.path)
        self._written, self._complained = scene, False

    def _write_failed(self, scene: Scene | None, error: Exception) -> None:
        if not self._complained:
            self._complained = True
            self.failed.emit(f"Unsaved work cannot be kept for recovery, so save it yourself. {error}")
