"""What the app remembers between runs: the theme, recent files, the place in a lesson."""

from pathlib import Path

from PySide6.QtCore import QSettings

from kernel_explorer.locations import state_folder

_MOST_RECENT, _MOST_TABLES = 8, 100


def preferences() -> QSettings:
    return QSettings(str(state_folder() / "preferences.ini"), QSettings.Format.IniFormat)


class QtPreferences:
    def get(self, key: str) -> str:
        return str(preferences().value(key, ""))

    def set(self, key: str, text: str) -> None:
        preferences().setValue(key, text)

    def remove(self, key: str) -> None:
        preferences().remove(key)


def recent_files() -> list[Path]:
    return _paths("recent")


def remember_file(path: Path) -> None:
    _put_first("recent", path, _MOST_RECENT)


def tables_read() -> list[Path]:
    """The data files that points have come from, which an export must not replace."""
    return _paths("tables")


def remember_table(path: Path) -> None:
    _put_first("tables", path, _MOST_TABLES)


def _paths(key: str) -> list[Path]:
    stored = preferences().value(key, [], list)
    return [Path(name) for name in stored if isinstance(name, str)] if isinstance(stored, list) else []


def _put_first(key: str, path: Path, most: int) -> None:
    path = path.resolve()
    preferences().setValue(key, [str(p) for p in [path, *(p for p in _paths(key) if p != path)][:most]])
