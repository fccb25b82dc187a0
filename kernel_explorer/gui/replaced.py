"""Points placed or edited by hand and then replaced by other data. Undo holds them only until the window closes."""

import threading
import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject

from kernel_explorer.basics import InputError
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.files.scene_file import SUFFIX, save_scene
from kernel_explorer.gui.document import Document, related
from kernel_explorer.gui.recovery import written_at
from kernel_explorer.locations import state_folder
from kernel_explorer.scene.scene import Scene

KEPT = 20


def replaced_work() -> list[Path]:
    """Newest first."""
    with suppress(OSError):
        return sorted(_folder().glob(f"*{SUFFIX}"), key=lambda path: path.stat().st_mtime, reverse=True)
    return []


def describe(path: Path) -> str:
    return f"{written_at(path)} · {path.name.partition('-')[0]} points"


class Replaced(QObject):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._last = document.scene
        self._safe = document.scene.data  # these points can be had again: they were loaded, or have been kept
        self._writers: list[threading.Thread] = []
        document.changed.connect(self._watch)

    def close(self) -> None:
        for writer in self._writers:
            writer.join()

    def _watch(self) -> None:
        document, old = self._document, self._last
        new = self._last = document.own_history.scene
        if new.data is old.data or (new.source == old.source and related(old, new)):
            return
        if len(old.data) and not any(_same_points(old.data, data) for data in (self._safe, document.saved.data)):
            self._writers = [writer for writer in self._writers if writer.is_alive()]
            self._writers.append(threading.Thread(target=_keep, args=(old,), name="replaced"))
            self._writers[-1].start()
            if len(new.data):
                document.announced.emit("Undo brings your own points back, as does File ▸ Replaced work.", False)
        self._safe = new.data


def _same_points(a: Dataset, b: Dataset) -> bool:
    return a.items is b.items and a.targets is b.targets


def _folder() -> Path:
    return state_folder() / "replaced"


def _keep(scene: Scene) -> None:
    with suppress(OSError, InputError):  # Recovery reports a disk that cannot be written
        _folder().mkdir(parents=True, exist_ok=True)
        save_scene(scene, _folder() / f"{len(scene.data)}-{uuid.uuid4().hex}{SUFFIX}")
        for path in replaced_work()[KEPT:]:
            path.unlink()
