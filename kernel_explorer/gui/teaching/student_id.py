"""The dialog that asks for the student's ID."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from kernel_explorer.gui.controls.widgets import button, column, described, label, row
from kernel_explorer.lessons.homework.hand_in import MAX_NAME
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.session.document import refusals
from kernel_explorer.session.teaching.player import Player
from kernel_explorer.session.teaching.student_id import TITLE, USE_IT, about_the_id, suggested_id, way_out


class StudentIdDialog(QDialog):
    def __init__(self, parent: QWidget, player: Player, typed: str = "") -> None:
        super().__init__(parent)
        self._player = player
        self.id = described(QLineEdit(maxLength=MAX_NAME), TITLE, "As your teacher has it.")
        self.use = button(USE_IT, "Get the points that belong to this ID.", self.accept, primary=True)
        self.use.setDefault(True)
        self.use.setEnabled(False)
        self.id.textChanged.connect(lambda text: self.use.setEnabled(bool(normal_id(text))))
        self.id.setText(typed or suggested_id(player))
        self.id.selectAll()
        self.about = label(about_the_id(player), wrap=True)
        ends = row(None, button(way_out(player), "Keep the points that are on show.", self.reject), self.use)
        self.setLayout(
            column(self.about, row(label("Student ID"), self.id), ends, spacing=12, margins=(16, 14, 16, 12))
        )
        self.setWindowTitle(TITLE)
        self.setMinimumWidth(440)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def accept(self) -> None:
        typed, player = self.id.text(), self._player
        super().accept()
        with refusals(player.document):
            player.deal_to(typed)
