"""Shortcuts are written once, as on Windows and Linux. Here they become a Mac's."""

import re
import string
import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

# Qt's Ctrl is ⌘ there. ⌘M minimises, and a laptop has Del and the F keys only behind Fn. A clicker still sends F5.
_ON_MAC = {
    "Ctrl+M": "Ctrl+Shift+M",
    "Ctrl+Del": "Ctrl+Backspace Ctrl+Del",
    "Del Backspace": "Backspace Del",
    "F1": "Ctrl+/ F1",
    "Shift+F1": "Ctrl+G Shift+F1",
    "F5": "Ctrl+Return F5",
}
_COMMAND_LETTERS = {ord(letter) for letter in string.ascii_uppercase if letter not in "ACVXYZ"}
_SIGNS = {"Backspace": "⌫", "Del": "⌦", "Return": "↩"}
_CHORD = re.compile(r"\bCtrl\b(?:\+(?:Shift\+)?(?:\w+|[-+=/]))?")


def on_mac() -> bool:
    return sys.platform == "darwin"


def shortcuts(keys: str) -> list[str]:
    """`keys` may list several, separated by spaces. The first is the one to show."""
    return (_ON_MAC.get(keys, keys) if on_mac() else keys).split()


def is_command_chord(event: QKeyEvent) -> bool:
    """Ctrl with a letter, other than those that select, copy, paste, cut, undo and redo text. AltGr is not Ctrl."""
    modifier = Qt.KeyboardModifier
    held = event.modifiers() & ~modifier.ShiftModifier
    return held == modifier.ControlModifier and event.key() in _COMMAND_LETTERS


def with_native_keys(text: str) -> str:
    """On a Mac, 'Press Ctrl+Shift+Z' becomes 'Press ⇧⌘Z'."""
    return _CHORD.sub(lambda found: _mac_chord(shortcuts(found[0])[0]), text) if on_mac() else text


def _mac_chord(keys: str) -> str:
    key = keys.removeprefix("Ctrl").removeprefix("+").removeprefix("Shift+")
    return ("⇧⌘" if "Shift+" in keys else "⌘") + _SIGNS.get(key, key)
