"""A card in the window's corner for offers and messages. It never blocks, and never moves the picture."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QMainWindow, QWidget

from kernel_explorer.gui.controls.widgets import IconButton, button, clear_layout, label, row
from kernel_explorer.gui.speech import announce
from kernel_explorer.session.document import Document

Choice = tuple[str, str, Callable[[], object]]  # text, tooltip, action


class Banner(QWidget):
    """It floats beside the menus. Where the window has none, as on macOS, it floats beside the status line."""

    def __init__(self, document: Document, host: QMainWindow) -> None:
        super().__init__(host)
        self._host = host
        self._offers: list[tuple[str, Sequence[Choice], str]] = []
        self._held, self._top = False, 0
        self.text = label(wrap=True)
        self._buttons = row()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._show_offer)
        layout = row(
            self.text,
            self._buttons,
            IconButton(document, "close", "Dismiss", "Hide this.", self.dismiss),
            margins=(12, 2, 4, 2),
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setObjectName("banner")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        host.installEventFilter(self)
        document.announced.connect(self.say)
        self.hide()

    def say(self, text: str, complaint: bool = False) -> None:
        """A passing message, which covers any standing offer for a while."""
        self._display(text, (), complaint)
        announce(self, text, urgent=complaint)
        self._timer.start((10_000 if complaint else 3_000) + 50 * len(text))
        if complaint and isinstance(box := self._host.focusWidget(), QLineEdit):  # it ends with the refused text
            box.textEdited.connect(self.withdraw, Qt.ConnectionType.SingleShotConnection)

    def withdraw(self) -> None:
        """Take back a passing message that no longer applies."""
        self._timer.stop()
        self._show_offer()

    def hold_offers(self, held: bool) -> None:
        """Keep them from an audience."""
        self._held = held
        self.withdraw()

    def lower_to(self, top: int) -> None:
        """Keep clear of a slide's heading."""
        self._top = top
        self._place()

    def offer(self, text: str, choices: Sequence[Choice], key: str = "") -> None:
        """Offers wait their turn, and stay until one of their buttons is pressed or they are dismissed.

        One with a key outlasts its buttons too, and stays until it is dismissed or retracted.
        """
        self._offers.append((text, choices, key))
        if not self._held:
            announce(self, text)
        if not self._timer.isActive():
            self._show_offer()

    def retract(self, key: str) -> bool:
        """Whether there was such an offer."""
        before, self._offers = self._offers, [offer for offer in self._offers if offer[2] != key]
        if not self._timer.isActive():
            self._show_offer()
        return len(before) > len(self._offers)

    def dismiss(self) -> None:
        if not self._timer.isActive():
            del self._offers[:1]
        self.withdraw()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _choose(self, action: Callable[[], object]) -> None:
        if not self._offers[0][2]:
            self.dismiss()
        action()

    def _show_offer(self) -> None:
        self._display(*self._offers[0][:2], False) if self._offers and not self._held else self.hide()

    def _display(self, text: str, choices: Sequence[Choice], complaint: bool) -> None:
        clear_layout(self._buttons)
        for i, (caption, tip, action) in enumerate(choices):
            made = button(caption, tip, partial(self._choose, action), primary=i == 0)
            self._buttons.addWidget(made)
            made.show()
        self.text.setText(text)
        self.setProperty("complaint", complaint)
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
