"""A card for offers and messages. It never blocks, and never moves the picture."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from kernel_explorer.gui.controls.widgets import IconButton, button, clear_layout, label, row
from kernel_explorer.session.document import Document
from kernel_explorer.session.messages import Message, Messages

_GAP = 6
_ABOVE_AXIS = 54  # pixels from the foot of the picture


class Banner(QWidget):
    """It floats over the foot of the main picture, clear of the headline."""

    def __init__(self, document: Document, messages: Messages, host: QWidget, picture: QWidget) -> None:
        super().__init__(host)
        self._host, self._messages, self._picture = host, messages, picture
        self.text = label(wrap=True)
        self._buttons = row()
        layout = row(
            self.text,
            self._buttons,
            IconButton(document, "close", "Dismiss", "Hide this.", messages.dismiss),
            margins=(14, 4, 5, 4),
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setObjectName("banner")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        for each in (host, picture):
            each.installEventFilter(self)
        messages.changed.connect(self._sync)
        document.announced.connect(self._withdraw_on_typing)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Hide) and not self.isHidden():
            QTimer.singleShot(0, self, self._place)  # once the rest of the layout has moved too
        return False

    def _withdraw_on_typing(self, text: str, complaint: bool) -> None:
        """A complaint ends with the refused text."""
        if complaint and isinstance(box := self._host.focusWidget(), QLineEdit):
            box.textEdited.connect(self._withdraw, Qt.ConnectionType.SingleShotConnection)

    def _withdraw(self) -> None:
        self._messages.withdraw()

    def _sync(self) -> None:
        if message := self._messages.shown:
            self._display(message)
        else:
            self.hide()

    def _display(self, message: Message) -> None:
        clear_layout(self._buttons)
        for i, reply in enumerate(message.replies):
            made = button(reply.text, reply.tip, partial(self._messages.reply, reply), primary=i == 0)
            self._buttons.addWidget(made)
            made.show()
        self.text.setText(message.text)
        self.setProperty("complaint", message.complaint)
        self.style().unpolish(self)
        self.style().polish(self)
        self.show()
        self.raise_()
        self._place()

    def _place(self) -> None:
        """A long message may be wider than the picture."""
        host, picture = self._host, self._picture
        below = picture
        while not below.isVisibleTo(host) and below is not host:  # a table or a step's text has its place
            below = below.parentWidget() or host
        others = self._buttons.sizeHint().width() + 64
        wanted = self.text.fontMetrics().horizontalAdvance(self.text.text()) + others
        width = min(wanted, max(below.width() - 2 * _GAP, host.width() // 2))
        height = max(self.heightForWidth(width), self.minimumSizeHint().height())
        foot = below.mapTo(host, QPoint(below.width() // 2, below.height()))
        left = max(_GAP, min(foot.x() - width // 2, host.width() - width - _GAP))
        self.setGeometry(left, foot.y() - height - _ABOVE_AXIS, width, height)
