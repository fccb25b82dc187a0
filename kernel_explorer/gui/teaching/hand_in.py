"""Hand in: the student's work as one file."""

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.controls.widgets import button, column, described, label, row
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.teaching.student_id import StudentIdDialog
from kernel_explorer.lessons import HAND_IN_SUFFIX
from kernel_explorer.lessons.homework.hand_in import MAX_NAME
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.session.teaching.handing_in import STUDENT, WHAT_IT_HOLDS, hand_in_file, work_summary
from kernel_explorer.session.teaching.player import Player
from kernel_explorer.session.teaching.student_id import changes_points, suggested_id


def hand_in(parent: QWidget, player: Player) -> str:
    """Returns the file's name. Raises Cancelled or InputError."""
    name, needs_id = player.document.host.preferences.get(STUDENT), bool(player.lesson and player.lesson.is_personal)
    dialog = HandInDialog(parent, work_summary(player), name, suggested_id(player), needs_id)
    accepted, student, student_id = dialog.exec(), dialog.name.text(), dialog.id.text()
    dialog.deleteLater()
    if not accepted:
        raise Cancelled
    if changes_points(player, student_id):
        StudentIdDialog(parent, player, student_id).open()
        raise Cancelled
    stem, content = hand_in_file(player, student, student_id)
    path = dialogs.ask_to_save(parent, "Hand in", stem, {HAND_IN_SUFFIX: "Hand-in"})
    wait_for(parent, "Saving…", lambda _: write_atomically(path, content))
    return path.name


class HandInDialog(QDialog):
    def __init__(
        self, parent: QWidget, summary: str, student: str, student_id: str = "", needs_id: bool = False
    ) -> None:
        super().__init__(parent)
        self.name = described(QLineEdit(maxLength=MAX_NAME), "Your name", "As your teacher knows you.")
        self.id = described(QLineEdit(student_id, maxLength=MAX_NAME), "Your student ID", "As your teacher has it.")
        self.id.setPlaceholderText("" if needs_id else "If your teacher asks for it")
        self._needs_id = needs_id
        self.save = button("Save…", "Write the file that you hand in.", self.accept, primary=True)
        self.save.setDefault(True)
        for box in (self.name, self.id):
            box.textChanged.connect(self._enable_saving)
        self.save.setEnabled(False)
        self.name.setText(student)
        self.name.selectAll()
        self.summary = label(summary, wrap=True)
        ends = row(None, button("Cancel", "Go back to the lesson.", self.reject), self.save)
        boxes = QFormLayout()
        boxes.addRow(label("Your name"), self.name)
        boxes.addRow(label("Student ID"), self.id)
        parts = self.summary, boxes, label(WHAT_IT_HOLDS, "note", wrap=True), ends
        self.setLayout(column(*parts, spacing=12, margins=(16, 14, 16, 12)))
        self.setWindowTitle("Hand in")
        self.setMinimumWidth(440)

    def _enable_saving(self) -> None:
        self.save.setEnabled(bool(self.name.text().strip() and (normal_id(self.id.text()) or not self._needs_id)))
