"""A card in the window's corner for offers and messages. It never blocks, and never moves the picture."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QLineEdit, QMainWindow, QWidget

from kernel_explorer.gui.controls.widgets import IconButton, button, clear_layout, label, row
from kernel_explorer.session.document import Document
from kernel_explorer.session.messages import Message, Messages


class Banner(QWidget):
    """It floats beside the menus. Where the window has none, as on macOS, it floats beside the status line."""

    def __init__(self, document: Document, messages: Messages, host: QMainWindow) -> None:
        super().__init__(host)
        self._host, self._messages, self._top = host, messages, 0
        self.text = label(wrap=True)
        self._buttons = row()
        layout = row(
            self.text,
            self._buttons,
            IconButton(document, "close", "Dismiss", "Hide this.", messages.dismiss),
            margins=(12, 2, 4, 2),
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setObjectName("banner")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        host.installEventFilter(self)
        messages.changed.connect(self._sync)
        document.announced.connect(self._withdraw_on_typing)
        self.hide()

    def lower_to(self, top: int) -> None:
        """Keep clear of a slide's heading."""
        self._top = top
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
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
        others = self._buttons.sizeHint().width() + 76
        width = min(self.text.fontMetrics().horizontalAdvance(self.text.text()) + others, self._host.width() * 7 // 10)
        height = self.heightForWidth(width)
        bar = self._host.menuBar()
        at_top = self._top or not (bar.isNativeMenuBar() or bar.isHidden())
        top = self._top if at_top else self._host.height() - height
        self.setGeometry(self._host.width() - width - 6, top, width, height)
