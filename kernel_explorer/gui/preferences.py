"""What the app remembers between runs: the theme, recent files, the place in a lesson."""

from pathlib import Path

from PySide6.QtCore import QSettings

from kernel_explorer.locations import state_folder

_MOST_RECENT = 8


def preferences() -> QSettings:
    return QSettings(str(state_folder() / "preferences.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    stored = preferences().value("recent", [], list)
    return [Path(name) for name in stored if isinstance(name, str)] if isinstance(stored, list) else []


def remember_file(path: Path) -> None:
    path = path.resolve()
    preferences().setValue("recent", [str(p) for p in [path, *(p for p in recent_files() if p != path)][:_MOST_RECENT]])
