"""Play, pause, step and scrub through the solver's steps."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from kernel_explorer.engine.figures.solver import SolverStep
from kernel_explorer.gui.controls.slider import Slider
from kernel_explorer.gui.controls.widgets import IconButton, described, row, set_shown
from kernel_explorer.gui.document import Document
from kernel_explorer.scene.settings.solver import END, SolverSettings

_TICK = 220  # milliseconds between the pictures of a play
_HASTE = 15  # past this many steps, each picture skips ahead by this share of those gone


def shown_step(document: Document) -> SolverStep | None:
    return next((frame.figure for frame in document.frames.values() if isinstance(frame.figure, SolverStep)), None)


def position(document: Document, shown: SolverStep) -> int:
    """The step asked for, which the picture may not have reached yet."""
    step = document.scene.view.get(SolverSettings).step
    return step if 0 <= step < len(shown.trace) else len(shown.trace) - 1


def go_to(document: Document, shown: SolverStep, step: int) -> None:
    """The last step is remembered as END, so that a finished picture stays finished when the points change."""
    last = len(shown.trace) - 1
    step = END if step >= last and not shown.trace.running else max(0, min(step, last))
    if step != document.scene.view.get(SolverSettings).step:
        document.adjust(SolverSettings, step=step)


class Player(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.timer = QTimer(self, interval=_TICK)
        self.timer.timeout.connect(self._tick)
        back = IconButton(document, "step-back", "Step back", "Undo one step (Left).", lambda: self._move(-1))
        self._play = IconButton(document, "play", "Play", "Play the steps, or pause.", self._toggle)
        forward = IconButton(document, "step", "Step", "Take one step (Right).", lambda: self._move(1))
        self._slider = described(Slider(), "Solver step", "Drag through the solver's steps.")
        self._slider.setMinimumWidth(110)
        self._slider.valueChanged.connect(lambda step: self._move(step, relative=False))
        parts = {"back": back, "play": self._play, "forward": forward, "scrub": self._slider}
        for name, widget in parts.items():
            widget.setObjectName(f"solver-{name}")
        self.setLayout(row(*parts.values(), spacing=2))

    def sync(self) -> None:
        shown = shown_step(self._document)
        set_shown(self, shown is not None)
        if shown is None:
            self._set_playing(False)
            return
        self._slider.blockSignals(True)
        self._slider.setRange(0, len(shown.trace) - 1)
        self._slider.setValue(position(self._document, shown))
        self._slider.blockSignals(False)

    def _set_playing(self, playing: bool) -> None:
        if playing != self.timer.isActive():
            self.timer.start() if playing else self.timer.stop()
            self._play.set_picture("pause" if playing else "play")
            self._play.setAccessibleName("Pause" if playing else "Play")

    def _toggle(self) -> None:
        shown = shown_step(self._document)
        self._set_playing(shown is not None and not self.timer.isActive())
        if shown and self.timer.isActive() and position(self._document, shown) == len(shown.trace) - 1:
            go_to(self._document, shown, 0)

    def _move(self, steps: int, relative: bool = True) -> None:
        self._set_playing(False)
        if shown := shown_step(self._document):
            go_to(self._document, shown, steps + relative * position(self._document, shown))

    def _tick(self) -> None:
        """It waits for each picture, so a slow machine skips none."""
        shown = shown_step(self._document)
        if shown is None or (
            shown.step == len(shown.trace) - 1 == position(self._document, shown) and not shown.trace.running
        ):
            self._set_playing(False)
        elif shown.step == position(self._document, shown):
            go_to(self._document, shown, shown.step + 1 + shown.step // _HASTE)
