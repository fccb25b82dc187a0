"""The one mechanism that keeps unsaved work on disk, for scenes, lesson steps, answers and drafts alike."""

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from kernel_explorer.engine.worker import Worker
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.files.unsaved import Label, Piece, list_pieces, remove_piece, unsaved_folder, write_piece
from kernel_explorer.session.event_loop import Timer
from kernel_explorer.session.host import Host
from kernel_explorer.session.signals import Signal

T = TypeVar("T")

PAUSE = 0.3  # seconds without an edit after which work is written; during a drag that would cost frames
LONGEST = 3.0  # that an edit waits, pause or no pause, and that a failed write waits for its next try
_LIGHT = 1_000_000  # bytes. Larger work waits longer than those two in proportion, since writing it costs frames,
_MOST_PATIENCE = 10.0  # but by no more than this factor
_ANSWERS_AT_RISK = "The disk refuses your answers, so they are not safe yet. Learn ▸ Hand in saves them elsewhere."


@dataclass(frozen=True, eq=False)
class _Waiting:
    piece: Piece
    value: Any
    encode: Callable[[], bytes]


class Keeper:
    """A window writes only files of its own, and removes a file only once all that it has to write is on disk.

    So work that moves from one piece to another is in at least one of them at every moment.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self.failed = Signal[str]()
        self._folder, self._name = unsaved_folder(), uuid.uuid4().hex
        self._lock_path = self._folder / f"{self._name}.lock"
        self._waiting: dict[Path, _Waiting] = {}
        self._dropped: set[Path] = set()
        self._lists, self._disk = threading.Lock(), threading.Lock()  # the first guards the two above
        self._files: dict[Path, bytes] = {}  # that the disk has refused
        self._files_lock = threading.Lock()
        self._complained, self._closed, self._deadline = False, False, 0.0
        self._patience = 1.0
        self._writer: Worker[None] = host.worker("autosave", lambda _: self._review_later(self._write()), self._crashed)
        self._timer = Timer(host.loop, PAUSE, lambda: self._writer.post(None))

    def path(self, name: str, suffix: str) -> Path:
        return self._folder / f"{self._name}-{name}{suffix}"

    def keep(self, path: Path, label: Label, value: T, encode: Callable[[T], bytes], size: int = 0) -> None:
        """`value` must be immutable, since it is encoded later, on another thread. `size` is roughly its bytes."""
        piece = Piece(path, label, time.time(), self._lock_path)
        with self._lists:
            self._waiting[path] = _Waiting(piece, value, partial(encode, value))
            self._dropped.discard(path)
        self._schedule(min(max(1.0, size / _LIGHT), _MOST_PATIENCE))

    def keep_file(self, path: Path, content: bytes) -> None:
        """For a small file that all windows share, such as a step's answers. It is written at once, from any thread."""
        with self._files_lock:
            self._files[path] = content
        if failure := self._write_files():
            self._review_later(failure)

    @property
    def holds_files(self) -> bool:
        return bool(self._files)

    def unwritten(self, path: Path) -> bytes | None:
        """What such a file is to hold, while the disk refuses it."""
        return self._files.get(path)

    def drop(self, path: Path) -> None:
        """For a piece whose content is saved, or has gone into another piece."""
        with self._lists:
            self._waiting.pop(path, None)
            self._dropped.add(path)
        self._schedule()

    def discard(self, path: Path) -> None:
        """For a piece that the user does not want. It goes at once, which may make room on a full disk."""
        self.drop(path)
        with self._disk, suppress(OSError):
            remove_piece(path)

    def pieces(self) -> list[Piece]:
        """Those of every window, open or not, newest first. Ours are included before they reach the disk."""
        with self._lists:
            waiting, dropped = [each.piece for each in self._waiting.values()], set(self._dropped)
        found = {piece.path: piece for piece in [*list_pieces(self._folder), *waiting] if piece.path not in dropped}
        return sorted(found.values(), key=lambda piece: piece.time, reverse=True)

    def may_remove(self, piece: Piece) -> bool:
        """Whether it is this window's, or was left by a window that is gone."""
        if piece.lock in (None, self._lock_path) or not piece.lock.exists():
            return True
        return not self._host.is_locked(piece.lock)

    def read(self, piece: Piece, open_file: Callable[[Path], T]) -> T:
        with self._lists:
            waiting = self._waiting.get(piece.path)
        return waiting.value if waiting else open_file(piece.path)

    def flush(self) -> bool:
        """Write now. False if there is unsaved work that could not be kept."""
        return not self._write()

    def close(self) -> None:
        self._closed = True
        self._timer.stop()
        self._writer.join()
        self._write()
        self._host.unlock(self._lock_path)

    def _schedule(self, patience: float = 1.0) -> None:
        now = time.perf_counter()
        if not self._timer.active:
            self._deadline = now + LONGEST * patience
        self._patience = max(patience, self._patience if self._timer.active else 1.0)
        if not self._closed:
            self._timer.start(max(0, min(PAUSE * self._patience, self._deadline - now)))

    def _write(self) -> str:
        """Returns why a piece could not be written. That piece goes on waiting, and does not hold up the others."""
        with self._disk:
            with self._lists:
                waiting, dropped = list(self._waiting.values()), set(self._dropped)
            failures = list(filter(None, [self._write_files(), *map(self._write_one, waiting)]))
            if failures:
                return failures[0]
            for path in dropped:
                with self._lists, suppress(OSError):
                    if path in self._dropped:  # and not kept again meanwhile
                        remove_piece(path)
                        self._dropped.remove(path)
            return ""

    def _write_files(self) -> str:
        failure = ""
        with self._files_lock:
            for path, content in list(self._files.items()):
                with suppress(OSError):  # writing will say why
                    path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    write_atomically(path, content)
                    del self._files[path]
                except InputError as error:
                    failure = str(error)
        return failure

    def _write_one(self, waiting: _Waiting) -> str:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._host.lock(self._lock_path)
            write_piece(waiting.piece, waiting.encode())
        except Exception as error:  # whatever the cause, the user must hear that this work is not safe
            return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        with self._lists:
            if self._waiting.get(waiting.piece.path) is waiting:
                del self._waiting[waiting.piece.path]
        return ""

    def _crashed(self, job: None, error: Exception) -> None:
        self._review_later(repr(error))

    def _review_later(self, failure: str) -> None:
        """From any thread. `failure` says why a write failed, and is empty if none did."""
        self._host.loop.post(lambda: self._review(failure))

    def _review(self, failure: str) -> None:
        if failure and not self._complained and self.holds_files:
            self.failed.emit(_ANSWERS_AT_RISK)
        elif failure and not self._complained:
            self.failed.emit(f"Unsaved work cannot be kept for recovery, so save it yourself. {failure}")
        self._complained = bool(failure)
        if failure and not self._closed and not self._timer.active:
            self._deadline = time.perf_counter() + LONGEST
            self._timer.start(LONGEST)
