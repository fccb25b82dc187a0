"""Questions and refusals that need an answer before anything else can happen."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.files import tables
from kernel_explorer.files.versions import changed_since, write_version
from kernel_explorer.formatting import file_stem
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.preferences import preferences
from kernel_explorer.scene.work import FileVersion

ENCODINGS = [
    ("Unicode (UTF-8)", "utf-8"),
    ("Unicode (UTF-16)", "utf-16"),
    ("Western (Windows)", "cp1252"),
    ("Western (Mac)", "mac-roman"),
    ("Western (DOS)", "cp850"),
    ("Central European", "cp1250"),
    ("Cyrillic (Windows)", "cp1251"),
    ("Cyrillic (KOI8-R)", "koi8-r"),
    ("Greek", "cp1253"),
    ("Turkish", "cp1254"),
    ("Hebrew", "cp1255"),
    ("Arabic", "cp1256"),
    ("Baltic", "cp1257"),
    ("Vietnamese", "cp1258"),
    ("Thai", "cp874"),
    ("Japanese (Shift JIS)", "cp932"),
    ("Japanese (EUC)", "euc_jp"),
    ("Chinese (GB 18030)", "gb18030"),
    ("Chinese (Big5)", "cp950"),
    ("Korean", "cp949"),
]


def ask_to_open(parent: QWidget, title: str, filters: str) -> Path:
    """Raises Cancelled if the user picks nothing."""
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_folder()), filters)
    return _remembered(name)


def ask_for_folder(parent: QWidget, title: str) -> Path:
    if not (name := QFileDialog.getExistingDirectory(parent, title, str(_folder()))):
        raise Cancelled
    return Path(name)


def ask_to_save(parent: QWidget, title: str, stem: str, kinds: dict[str, str]) -> Path:
    """`kinds` maps each suffix to its description. A name typed without one gets the chosen kind's."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    suggested = _folder() / (file_stem(stem) + (next(iter(kinds)) if len(kinds) == 1 else ""))
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(suggested), ";;".join(filters))
    path = _remembered(name)
    if path.suffix.lower() not in kinds:
        path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
        if path.exists() and not confirm(parent, f"{path.name} exists already.", "Replace"):
            raise Cancelled
    return path


def refuse(text: str) -> None:
    """Before there is a window with a banner."""
    box = QMessageBox(QMessageBox.Icon.Critical, "Kernel Explorer", "")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text[:1].upper() + text[1:] if text.split()[0].isalpha() else text)
    box.exec()


def confirm(parent: QWidget, text: str, action: str, safe_action: str = "") -> bool:
    """Whether to do something that loses work. With a `safe_action`, False stands for that, and Cancel raises."""
    box = QMessageBox(QMessageBox.Icon.Warning, "Kernel Explorer", "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    yes = box.addButton(action, QMessageBox.ButtonRole.DestructiveRole)
    safe = box.addButton(safe_action, QMessageBox.ButtonRole.AcceptRole) if safe_action else None
    box.setDefaultButton(safe) if safe else box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    if safe and box.clickedButton() not in (yes, safe):
        raise Cancelled
    return box.clickedButton() is yes


def choose(parent: QWidget, text: str, *actions: str) -> str:
    """The first is the default. Raises Cancelled."""
    box = QMessageBox(QMessageBox.Icon.Question, "Kernel Explorer", "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    buttons = {action: box.addButton(action, QMessageBox.ButtonRole.AcceptRole) for action in actions}
    box.setDefaultButton(buttons[actions[0]])
    box.exec()
    box.deleteLater()
    for action, made in buttons.items():
        if box.clickedButton() is made:
            return action
    raise Cancelled


def pick(parent: QWidget, title: str, caption: str, entries: list[str]) -> str:
    """One of a list, without asking if there is only one. Raises Cancelled."""
    if len(entries) == 1:
        return entries[0]
    entry, accepted = QInputDialog.getItem(parent, title, caption, entries, editable=False)
    if not accepted:
        raise Cancelled
    return entry


def save_file(
    parent: QWidget, content: bytes, path: Path, known: FileVersion | None, ask: Callable[[], Path]
) -> FileVersion:
    """Write to `path`, but never unasked over someone else's changes to the `known` file. `ask` gives another path."""
    while known and wait_for(parent, "Saving…", lambda _: changed_since(known, path)):  # noqa: B023
        text = f"{path.name} has changed since this was opened or last saved. Replacing it loses those changes."
        if confirm(parent, text, "Replace", "Save as…"):
            break
        path = ask()
    return wait_for(parent, "Saving…", lambda _: write_version(path, content))


def _folder() -> Path:
    return Path(str(preferences().value("folder", "")) or Path.cwd())


def _remembered(name: str) -> Path:
    if not name:
        raise Cancelled
    preferences().setValue("folder", str(Path(name).parent))
    return Path(name)


def read_with_progress(
    parent: QWidget, path: Path, encoding: str | None = None, image_shape: PixelShape | None = None
) -> tables.Table:
    """Text that cannot be decoded unaided gets a question, since it would never reach the import dialog."""
    try:
        return wait_for(
            parent, f"Reading {path.name}…", lambda progress: tables.read_table(path, progress, encoding, image_shape)
        )
    except tables.UnknownEncoding:
        if encoding:
            raise
    by_title = dict(ENCODINGS[3:])
    dialog = QInputDialog(parent)
    dialog.setWindowTitle("Encoding")
    dialog.setLabelText("This file is not in Unicode or Windows-1252. Choose its encoding.")
    dialog.setComboBoxItems(list(by_title))
    accepted, title = dialog.exec(), dialog.textValue()
    dialog.deleteLater()
    if not accepted:
        raise Cancelled
    return read_with_progress(parent, path, by_title[title])
