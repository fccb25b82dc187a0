"""Hand in: the student's work as one file."""

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.controls.widgets import button, column, described, label, row
from kernel_explorer.gui.files import dialogs
from kernel_explorer.lessons import HAND_IN_SUFFIX
from kernel_explorer.lessons.homework.hand_in import MAX_NAME
from kernel_explorer.session.teaching.handing_in import STUDENT, WHAT_IT_HOLDS, hand_in_file, work_summary
from kernel_explorer.session.teaching.player import Player


def hand_in(parent: QWidget, player: Player) -> str:
    """Returns the file's name. Raises Cancelled or InputError."""
    dialog = HandInDialog(parent, work_summary(player), player.document.host.preferences.get(STUDENT))
    accepted, student = dialog.exec(), dialog.name.text()
    dialog.deleteLater()
    if not accepted:
        raise Cancelled
    stem, content = hand_in_file(player, student)
    path = dialogs.ask_to_save(parent, "Hand in", stem, {HAND_IN_SUFFIX: "Hand-in"})
    wait_for(parent, "Saving…", lambda _: write_atomically(path, content))
    return path.name


class HandInDialog(QDialog):
    def __init__(self, parent: QWidget, summary: str, student: str) -> None:
        super().__init__(parent)
        self.name = described(QLineEdit(maxLength=MAX_NAME), "Your name", "As your teacher knows you.")
        self.save = button("Save…", "Write the file that you hand in.", self.accept, primary=True)
        self.save.setDefault(True)
        self.name.textChanged.connect(lambda text: self.save.setEnabled(bool(text.strip())))
        self.save.setEnabled(False)
        self.name.setText(student)
        self.name.selectAll()
        self.summary = label(summary, wrap=True)
        ends = row(None, button("Cancel", "Go back to the lesson.", self.reject), self.save)
        parts = self.summary, row(label("Your name"), self.name), label(WHAT_IT_HOLDS, "note", wrap=True), ends
        self.setLayout(column(*parts, spacing=12, margins=(16, 14, 16, 12)))
        self.setWindowTitle("Hand in")
        self.setMinimumWidth(440)
