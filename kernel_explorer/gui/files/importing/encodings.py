"""The code pages that the window offers, and reading a file in one of them."""

from pathlib import Path

from PySide6.QtWidgets import QInputDialog, QWidget

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.files import tables
from kernel_explorer.gui.controls.background import wait_for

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


def read_with_progress(parent: QWidget, path: Path, encoding: str | None = None) -> tables.Table:
    """Text that cannot be decoded unaided gets a question, since it would never reach the import dialog."""
    try:
        return wait_for(parent, f"Reading {path.name}…", lambda progress: tables.read_table(path, progress, encoding))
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
