"""What a session needs from the program that it runs in."""

import json
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Protocol, TypeVar

from kernel_explorer import parallel
from kernel_explorer.engine.worker import Failed, Run, ThreadWorker, Worker
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.locations import state_folder
from kernel_explorer.session.event_loop import EventLoop
from kernel_explorer.session.loop_worker import LoopWorker

T = TypeVar("T")


class Preferences(Protocol):
    """Short texts that outlast the session, such as the theme and the place in a lesson."""

    def get(self, key: str) -> str:
        """Empty if it has never been set."""

    def set(self, key: str, text: str) -> None: ...
    def remove(self, key: str) -> None: ...


class FilePreferences:
    """Preferences in a JSON file. One that cannot be read or written costs only the preferences."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._texts: dict[str, str] = {}
        self._read()

    def get(self, key: str) -> str:
        return str(self._texts.get(key, ""))

    def set(self, key: str, text: str) -> None:
        self._read()
        self._texts[key] = text
        self._write()

    def remove(self, key: str) -> None:
        self._read()
        self._texts.pop(key, None)
        self._write()

    def _read(self) -> None:
        """Before each change too, since another session may have made its own."""
        with suppress(OSError, ValueError, TypeError):
            self._texts = dict(json.loads(self._path.read_bytes()))

    def _write(self) -> None:
        with suppress(OSError, InputError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path, json.dumps(self._texts).encode())


class Host:
    """As it stands, it serves a session that has its state folder to itself. The desktop's adds dialogs and locks."""

    def __init__(self, loop: EventLoop, threads: bool = True, preferences: Preferences | None = None) -> None:
        self.loop, self.has_threads = loop, threads
        self.preferences = preferences or FilePreferences(state_folder() / "preferences.json")

    def worker(self, name: str, run: Run[T], failed: Failed[T]) -> Worker[T]:
        return ThreadWorker(name, run, failed) if self.has_threads else LoopWorker(self.loop, run, failed)

    def wait_for(self, title: str, work: Callable[[], T]) -> T:
        """Do work that may be slow. A host that shows progress raises Cancelled if the user gives up."""
        with nullcontext() if self.has_threads else parallel.switched_off():
            return work()

    def lock(self, path: Path) -> None:
        """Tell other sessions, by this file, that ours is open."""

    def unlock(self, path: Path) -> None:
        """Tell them that it has closed."""

    def is_locked(self, path: Path) -> bool:
        """Whether another session, which is still open, holds this lock. The desktop's may share the folder."""
        return path.exists()
