"""The lessons that come with the app: every file in resources/lessons. All but the tour are courses."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from kernel_explorer.errors import InputError
from kernel_explorer.files.typed_json import read_document
from kernel_explorer.lessons import SUFFIX, VERSION
from kernel_explorer.locations import resource

FOLDER = resource("lessons")
TOUR = "tour"
SHORTCUTS = {"margins": "Ctrl+L", "non-linear": "Ctrl+Shift+L"}


def shipped_names() -> list[str]:
    """The courses that have a shortcut, then the others, then the tour. Each group is in alphabetical order."""
    names = [path.stem for path in FOLDER.glob(f"[!.]*{SUFFIX}")]
    return sorted(names, key=lambda name: (name == TOUR, name not in SHORTCUTS, name.casefold()))


def course_names() -> list[str]:
    return [name for name in shipped_names() if name != TOUR]


def cover_of(name: str) -> dict[str, Any]:
    """What a course's card shows: a `line` about it, and a `scene` for its picture. Either may be missing."""
    covers: dict[str, dict[str, Any]] = json.loads(resource("lessons", "covers.json").read_text(encoding="utf-8"))
    return covers.get(name, {})


def shipped_path(name: str) -> Path:
    return FOLDER / (name + SUFFIX)


def lesson_path(name: str) -> Path:
    """The path for the name of a shipped lesson, or of a file."""
    return shipped_path(name) if name in shipped_names() else Path(name)


def shipped_title(name: str) -> str:
    """A damaged file goes by its name, and is refused if opened."""
    try:
        status = shipped_path(name).stat()
    except OSError:
        return name
    return _title(name, (FOLDER, status.st_mtime_ns, status.st_size))


@lru_cache(64)
def _title(name: str, file_state: object) -> str:
    """It is read again only when the file's state changes."""
    title = shipped_document(name).get("title")
    return title if title and isinstance(title, str) else name


def shipped_document(name: str) -> dict[str, Any]:
    """A shipped lesson's JSON, which is quick to read, since no scene is built. Empty for a damaged file."""
    try:
        return read_document(shipped_path(name), "lesson", VERSION)
    except InputError:
        return {}
