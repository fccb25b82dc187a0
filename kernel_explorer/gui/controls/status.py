"""The status line."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.controls.widgets import Line, described, row
from kernel_explorer.session.document import Document
from kernel_explorer.session.status import ASIDE_TIP, LINE_TIP, StatusLine


class StatusBar(QWidget):
    def __init__(self, document: Document, status: StatusLine) -> None:
        super().__init__()
        self._status = status
        self.line = described(Line(document), "Status", LINE_TIP)
        self.aside = described(Line(document, Qt.AlignmentFlag.AlignRight), "Proof", ASIDE_TIP)
        self.line.setObjectName("status-line")
        self.setObjectName("status")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        layout = row(margins=(12, 5, 12, 5))
        layout.addWidget(self.line, 4)
        layout.addWidget(self.aside, 1)
        self.setLayout(layout)
        status.changed.connect(self._sync)

    def _sync(self) -> None:
        self.line.set_text(self._status.text, "muted" if self._status.waiting else "ink")
        self.aside.set_text(self._status.aside, "muted")
