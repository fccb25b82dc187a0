"""The folder of unsaved work. A piece is a scene or a draft, in a file of its own, with a label beside it.

A file's name starts with that of the window that wrote it, which holds a lock under that name while it is open.
"""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.files.scene_file import SUFFIX as SCENE
from kernel_explorer.files.typed_json import encoded, typed
from kernel_explorer.formatting import counted, printable
from kernel_explorer.locations import state_folder
from kernel_explorer.scene.work import FileVersion

DRAFT = ".draft"


@dataclass(frozen=True)
class Label:
    """What is known about a piece without opening it."""

    title: str = "Scene"
    size: str = ""  # "103 points", "4 steps"
    edited: bool = True  # it may have points of the user's own, and not only settings
    step: str = ""  # the key of the lesson step that shows it, if any
    file: str = ""  # where Save would put it, and what that file held
    digest: str = ""

    def with_file(self, file: FileVersion | None) -> "Label":
        return replace(self, file=str(file.path), digest=file.digest) if file else self

    @property
    def version(self) -> FileVersion | None:
        return FileVersion(Path(self.file), self.digest) if self.file else None


@dataclass(frozen=True)
class Piece:
    path: Path
    label: Label
    time: float
    lock: Path | None = None  # held while the window that wrote it is open

    @property
    def is_scene(self) -> bool:
        return self.path.suffix == SCENE

    @property
    def name(self) -> str:
        title = self.label.title
        if len(title) > 60:
            title = title[:60] + "…"
        return printable(", ".join(filter(None, [title, self.label.size])))

    @property
    def date(self) -> str:
        return time.strftime("%d %b, %H:%M", time.localtime(self.time))


def unsaved_folder() -> Path:
    return state_folder() / "unsaved"


def list_pieces(folder: Path) -> list[Piece]:
    """The pieces in the folder, and those that 1.1.0 and earlier left beside it."""
    state = folder.parent
    found: list[tuple[Path, Label, Path | None]] = [(state / "draft.kexl", Label("Lesson draft"), None)]
    for path in _files(folder, SCENE, DRAFT):
        found.append((path, _read_label(path), folder / f"{path.name.partition('-')[0]}.lock"))
    found += [(path, Label(), Path(f"{path}.lock")) for path in _files(state / "recovery", SCENE)]
    for path in _files(state / "replaced", SCENE):
        count = path.name.partition("-")[0]
        found.append((path, Label(size=counted(int(count), "point") if count.isdecimal() else ""), None))
    pieces = []
    for path, label, lock in found:
        with suppress(OSError):  # another window may have just removed it
            pieces.append(Piece(path, label, path.stat().st_mtime, lock))
    return pieces


def write_piece(piece: Piece, content: bytes) -> None:
    write_atomically(piece.path, content)
    write_atomically(_label_path(piece.path), encoded(asdict(piece.label)))


def remove_piece(path: Path) -> None:
    path.unlink(missing_ok=True)
    _label_path(path).unlink(missing_ok=True)


def _files(folder: Path, *suffixes: str) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if path.suffix in suffixes]
    except OSError:
        return []


def _label_path(path: Path) -> Path:
    return path.with_suffix(".label")


def _read_label(path: Path) -> Label:
    """A piece whose label is missing or damaged is still offered."""
    try:
        label: Label = typed(json.loads(_label_path(path).read_bytes()), Label, "label")
    except (OSError, ValueError, InputError):
        return Label() if path.suffix == SCENE else Label("Lesson draft")
    return label
