"""A parameter's slider, with a box for typed values."""

import html
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAccessible, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QSlider, QWidget

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.gui.controls.widgets import TextField, column, described, label, row
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.gui.speech import Spoken, announce
from kernel_explorer.session.controls.declarations import NumberSlider
from kernel_explorer.session.document import Document

_WHEEL_MS = 400  # of rest, after which a turn of the wheel has ended
_HANDLE = 16  # pixels, as in the style sheet


class Slider(QSlider, Spoken):
    """A click on the groove brings the handle there, and begins a drag."""

    spoken_role = QAccessible.Role.Slider
    _spoken = ""

    def __init__(self, document: Document) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._document = document
        self._wheel_rests = QTimer(self, singleShot=True, interval=_WHEEL_MS)
        self._wheel_rests.timeout.connect(self._let_go)
        self.sliderPressed.connect(lambda: document.set_gesturing(True))
        self.sliderReleased.connect(self._let_go)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(50)
        self._grip: float | None = None  # where the handle was taken hold of

    def spoken_value(self) -> str:
        return self._spoken or str(self.value())

    def speak_as(self, text: str) -> None:
        """What its position stands for. Not every system reads a value in words, so it is the description too."""
        self._spoken = text
        self.setAccessibleDescription(text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            at = _HANDLE / 2 + (self.width() - _HANDLE) * (self.value() - self.minimum()) / max(
                1, self.maximum() - self.minimum()
            )
            self._grip = event.position().x() - at if abs(event.position().x() - at) <= _HANDLE / 2 else None
            if self._grip is None:
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            fraction = (event.position().x() - (self._grip or 0) - _HANDLE / 2) / max(1, self.width() - _HANDLE)
            self.setValue(self.minimum() + round(fraction * (self.maximum() - self.minimum())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.hasFocus():
            event.ignore()
            return
        self._document.set_gesturing(True)
        self._wheel_rests.start()
        super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.isAccepted():
            self._document.set_gesturing(True)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            if self._document.gesturing:
                announce(self, self.spoken_value())
            self._let_go()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._let_go()
        super().focusOutEvent(event)

    def _let_go(self) -> None:
        if not self.isSliderDown():
            self._document.set_gesturing(False)


class _Caption(QLabel):
    """A symbol looks as it does in the kernel's formula."""

    is_symbol = False

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.setTextFormat(Qt.TextFormat.PlainText)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.is_symbol:
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            theme, text = self._document.theme, self.text()
            symbol = f"<i>{html.escape(text[:1])}</i>{html.escape(text[1:])}"
            Ink(QtPainter(painter), theme).rich(0, self.height() / 2, symbol, theme.accent, 15, room=self.width())


class ParameterSlider(QWidget):
    """`slid` hears the user, and `slider.setValue`; `display` shows a declaration silently."""

    def __init__(
        self, document: Document, control: NumberSlider, slid: Callable[[float], object], typed: Callable[[str], object]
    ) -> None:
        super().__init__()
        self._document, self._control, self._typed = document, control, typed
        self.caption, self.word, self.slider = _Caption(document), label(role="word"), Slider(document)
        self.word.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.box = TextField("", "", self._entered)
        self.setObjectName(f"setting-{control.name}")
        self.slider.setObjectName(f"slider-{control.name}")
        self.box.setObjectName(f"value-{control.name}")
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setLayout(row(self.caption, column(self.word, self.slider, spacing=0), self.box))
        self._describe(control)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.slider.valueChanged.connect(lambda position: slid(self._control.scale.value_at(position)))
        self.slider.sliderPressed.connect(document.end_undo_group)
        self.slider.sliderReleased.connect(document.end_undo_group)
        follow(document.restyled, self, self._restyle)
        self._restyle()

    def display(self, control: NumberSlider) -> None:
        old, self._control, scale = self._control, control, control.scale
        if (old.text, old.word, old.tip, old.scale) != (control.text, control.word, control.tip, scale):
            self._describe(control)
        self.box.display(scale.box_text(control.value))
        self.slider.speak_as(f"{control.text} = {scale.full_text(control.value)}")
        with QSignalBlocker(self.slider):
            self.slider.setValue(scale.position_of(control.value, self.slider.value()))

    def _describe(self, control: NumberSlider) -> None:
        self.caption.setText(control.text)
        self.caption.is_symbol = bool(control.word)
        self.word.setText(control.word)
        self.word.setVisible(bool(control.word))
        for widget, name in ((self.caption, ""), (self.slider, ""), (self.box, " value")):
            described(widget, control.text + name, control.tip)
        with QSignalBlocker(self.slider):
            self.slider.setRange(control.scale.first, control.scale.last)
        self.slider.setSingleStep(control.scale.arrow_step)
        self.slider.setPageStep(control.scale.page_step)

    def _entered(self, text: str) -> bool:
        self._typed(text)
        return True

    def _restyle(self) -> None:
        self.box.setFixedWidth(self._document.theme.px(72))
        self.caption.setMinimumWidth(self._document.theme.px(self._control.caption_width))
        self.caption.clear()  # or it would keep a size hint that holds its old least width
        self.caption.setText(self._control.text)
