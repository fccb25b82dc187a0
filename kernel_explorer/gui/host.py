"""What the desktop gives a session: Qt's event loop, threads, progress dialogs, preferences and file locks."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QLockFile
from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.event_loop import QtEventLoop
from kernel_explorer.gui.preferences import QtPreferences
from kernel_explorer.session.host import Host

T = TypeVar("T")


class QtHost(Host):
    loop: QtEventLoop

    def __init__(self, window: QWidget) -> None:
        super().__init__(QtEventLoop(window), preferences=QtPreferences())
        self._window = window
        self._locks: dict[Path, QLockFile] = {}

    def wait_for(self, title: str, work: Callable[[], T]) -> T:
        return wait_for(self._window, title, lambda _: work())

    def lock(self, path: Path) -> None:
        if path not in self._locks:
            self._locks[path] = _lock_file(path)
        if not self._locks[path].isLocked():
            self._locks[path].tryLock(100)

    def unlock(self, path: Path) -> None:
        if path in self._locks:
            self._locks.pop(path).unlock()

    def is_locked(self, path: Path) -> bool:
        lock = _lock_file(path)
        free = lock.tryLock(0) or lock.error() != QLockFile.LockError.LockFailedError
        lock.unlock()
        return not free


def _lock_file(path: Path) -> QLockFile:
    """Qt takes over a stale lock only if the system's own lock on the file is free, as it is once its holder is gone.

    So every lock may count as stale, also one that a crash left under another host name.
    """
    lock = QLockFile(str(path))
    lock.setStaleLockTime(1)
    return lock
