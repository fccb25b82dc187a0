"""The status line."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtWidgets import QToolTip, QWidget

from kernel_explorer.gui.controls.widgets import Line, row, set_shown
from kernel_explorer.session.document import Document
from kernel_explorer.session.status import StatusLine


class StatusBar(QWidget):
    def __init__(self, document: Document, status: StatusLine) -> None:
        super().__init__()
        self._status = status
        self.line = Line(document)
        self.aside = Line(document, Qt.AlignmentFlag.AlignRight)
        self.line.setAccessibleName("Status")
        self.aside.setAccessibleName("Beside the status")
        self._presenting = False
        self.line.setObjectName("status-line")
        self.setObjectName("status")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        layout = row(margins=(12, 5, 12, 5))
        layout.addWidget(self.line, 3)
        layout.addWidget(self.aside, 2)
        self.setLayout(layout)
        status.changed.connect(self._sync)

    def _sync(self) -> None:
        self.line.set_text(self._status.text, "muted" if self._status.waiting else "ink")
        self.aside.set_text(self._status.aside, "muted")
        set_shown(self.aside, bool(self._status.aside) and not self._presenting)

    def event(self, event: QEvent) -> bool:
        """The tip appears over the pictures, since a lesson's buttons are just above the start of the line."""
        if event.type() == QEvent.Type.ToolTip and self._status.tip:
            place = self.mapToGlobal(QPoint(self.width() // 2, -2 * self.height()))
            QToolTip.showText(place, self._status.tip, self)
            return True
        return super().event(event)

    def set_presenting(self, presenting: bool) -> None:
        self._presenting = presenting
        self._sync()
