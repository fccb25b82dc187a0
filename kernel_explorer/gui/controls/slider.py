"""A parameter's slider, with a box for typed values."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible, QFocusEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSlider, QWidget

from kernel_explorer.formatting import number
from kernel_explorer.gui.controls.widgets import TextField, described, label, row
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.speech import Spoken, announce
from kernel_explorer.parameters import LogRange, Parameter, Range, parse_number
from kernel_explorer.session.document import Document, refusals

_STEPS_PER_DECADE = 100
_LINEAR_STEPS = 200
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


class ParameterSlider(QWidget):
    """`changed(value, dragging)` hears the user, and `slider.setValue`; `display` shows a value silently."""

    def __init__(
        self, document: Document, name: str, parameter: Parameter, changed: Callable[[float, bool], object]
    ) -> None:
        super().__init__()
        self._document, self._changed = document, changed
        self._value: float | None = None
        self._parameter: Parameter | None = None
        self.caption, self.slider = label(), Slider(document)
        self.box = TextField("", "", self._typed)
        self.slider.setObjectName(f"slider-{name}")
        self.box.setObjectName(f"value-{name}")
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setLayout(row(self.caption, self.slider, self.box))
        self.declare(parameter)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderPressed.connect(document.end_undo_group)
        self.slider.sliderReleased.connect(document.end_undo_group)
        follow(document.restyled, self, self._restyle)
        self._restyle()

    def declare(self, parameter: Parameter) -> None:
        if parameter == self._parameter:
            return
        assert parameter.slider
        self._parameter, self._range, self._whole, self._value = parameter, parameter.slider, parameter.whole, None
        self.caption.setText(parameter.symbol)
        for widget, name in ((self.caption, ""), (self.slider, ""), (self.box, " value")):
            described(widget, parameter.symbol + name, parameter.help)
        self.slider.blockSignals(True)
        self.slider.setRange(*_positions(self._range, self._whole))
        self.slider.blockSignals(False)
        steps = self.slider.maximum() - self.slider.minimum()
        self.slider.setSingleStep(1 if steps < 100 else 5)
        self.slider.setPageStep(max(1, steps // 10))

    def display(self, value: float) -> None:
        if value == self._value:
            return
        self._value = value
        text = number(value, 6 if self._whole else 4)
        self.box.display(
            next((each for each in (text, number(value), number(value, 2)) if len(each) < 8), number(value, 1))
        )
        assert self._parameter
        self.slider.speak_as(f"{self._parameter.symbol} = {text}")
        direct = self._whole and not isinstance(self._range, LogRange)
        position = min(value, 1e9) if direct else self._range.fraction(value) * self.slider.maximum()
        if self._at(self.slider.value()) != value:
            self.slider.blockSignals(True)
            self.slider.setValue(round(position))
            self.slider.blockSignals(False)

    def _at(self, position: int) -> float:
        if self._whole and not isinstance(self._range, LogRange):
            return position
        span = self._range
        exact = span.at(position / self.slider.maximum())
        zero = not isinstance(span, LogRange) and abs(exact) < 1e-12 * (span.high - span.low)
        value = 0.0 if zero else float(f"{exact:.3g}")
        return round(value) if self._whole else value

    def _slid(self, position: int) -> None:
        self._changed(self._at(position), True)

    def _typed(self, text: str) -> bool:
        assert self._parameter
        with refusals(self._document):
            self._changed(self._parameter.checked(parse_number(text)), False)
        return True

    def _restyle(self) -> None:
        self.box.setFixedWidth(self._document.theme.px(72))
        self.caption.setMinimumWidth(self._document.theme.px(18))


def _positions(span: Range, whole: bool) -> tuple[int, int]:
    if isinstance(span, LogRange):
        return 0, round(math.log10(span.high / span.low) * _STEPS_PER_DECADE)
    return (int(span.low), int(span.high)) if whole else (0, _LINEAR_STEPS)
