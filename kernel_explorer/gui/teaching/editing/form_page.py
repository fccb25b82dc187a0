"""What the pages of a step's form share."""

from PySide6.QtCore import QRegularExpression, Qt, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLayout, QLineEdit, QPlainTextEdit, QWidget

from kernel_explorer.gui.controls.widgets import described, label, panel, set_shown, switch
from kernel_explorer.lessons.homework.marks import marks_text


class FormPage(QWidget):
    """Rows of a caption and a field. The fields made here report every change that the user makes."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnMinimumWidth(0, 78)
        self._grid.setColumnStretch(1, 1)
        self._rows: dict[str, tuple[QWidget, QWidget]] = {}

    def line(self, name: str, tip: str, example: str = "") -> QLineEdit:
        made = described(QLineEdit(placeholderText=example), name, tip)
        made.textEdited.connect(self.edited)
        return made

    def paragraphs(self, name: str, tip: str, example: str = "") -> QPlainTextEdit:
        made = described(QPlainTextEdit(placeholderText=example, tabChangesFocus=True), name, tip)
        made.setMinimumHeight(46)
        made.textChanged.connect(self.edited)
        return made

    def marks_box(self, name: str, tip: str) -> QLineEdit:
        """It takes only what `typed_marks` can read."""
        made = self.line(name, tip, "1")
        made.setValidator(QRegularExpressionValidator(QRegularExpression(r"[0-9]{0,3}([.,][0-9]{0,6})?|1000"), made))
        made.setMaximumWidth(70)
        return made

    def tick(self, name: str, tip: str) -> QCheckBox:
        return switch(name, tip, lambda _: self.edited.emit())

    def add_row(self, caption: str, field: QWidget | QLayout, stretch: int = 0) -> None:
        place, name = self._grid.rowCount(), label(caption.strip())
        widget = field if isinstance(field, QWidget) else panel(field)
        name.setContentsMargins(0, 5, 0, 0)
        self._grid.addWidget(name, place, 0, Qt.AlignmentFlag.AlignTop)
        self._grid.addWidget(widget, place, 1)
        self._grid.setRowStretch(place, stretch)
        self._rows[caption] = name, widget

    def end_rows(self) -> None:
        """Whatever room is left goes below them."""
        self._grid.setRowStretch(self._grid.rowCount(), 1)

    def show_row(self, caption: str, shown: bool) -> None:
        for widget in self._rows[caption]:
            set_shown(widget, shown)


def typed_marks(box: QLineEdit) -> float | None:
    return float(box.text().replace(",", ".")) if box.text().strip(".,") else None


def shown_marks(marks: float | None) -> str:
    return "" if marks is None else marks_text(marks)


def fill(*boxes: tuple[QLineEdit, str]) -> None:
    for box, text in boxes:
        box.setText(text)
        box.setCursorPosition(0)
