"""Sweep: play a slider through its range, or save that as a GIF."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from kernel_explorer.engine.pipeline import MAIN
from kernel_explorer.engine.wording import parameter_title
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.formatting import number
from kernel_explorer.gui.controls.background import paint_with_progress
from kernel_explorer.gui.controls.widgets import IconButton, Line, Menu, TextField, button, label, row
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.lessons.moves import find_slider, sliders
from kernel_explorer.parameters import parse_number
from kernel_explorer.scene.parameter_refs import ParameterRef
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.document import refusals

_PLAYED, _PLAY_MS = 120, 5000  # values, and the least time that they take
_LONGEST_SIDE = 1000  # pixels of an exported animation


class SweepBar(QWidget):
    def __init__(self, window: WindowLayout) -> None:
        super().__init__()
        self._window, self._document = window, window.document
        document = self._document
        self._name = ""
        self._coming: list[float] = []
        self._left: Scene | None = None  # the scene as the sweep last left it
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        window.closed.connect(self._timer.stop)
        self.menu = Menu("Slider", "Which slider to play.", self._pick)
        self.menu.setMinimumContentsLength(8)
        self.start = TextField("From", "The first value.", lambda _: self.stop())
        self.end = TextField("To", "The last value.", lambda _: self.stop())
        self.play = IconButton(document, "play", "Play", "Play or pause. Undo takes it back.", self._toggle_play, True)
        self._now = Line(document)
        self._save = button("Export GIF…", "Save this sweep as an animation.", self.export)
        close = IconButton(document, "close", "Close", "Close Sweep.", self.toggle)
        ends = label("from"), self.start, label("to"), self.end
        self.setLayout(row(label("Sweep"), self.menu, *ends, self.play, self._now, self._save, close))
        self.setContentsMargins(12, 4, 8, 4)
        self.setObjectName("strip")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        window.rows.insertWidget(window.rows.indexOf(window.foot), self)
        self.hide()
        follow(document.changed, self, self._sync)
        follow(document.restyled, self, self._restyle)
        self._restyle()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def toggle(self) -> None:
        """It opens on the slider that has the focus."""
        self.stop()
        self.setVisible(self.isHidden())
        focus = self._window.focusWidget()
        name = focus.objectName().removeprefix("slider-") if focus else ""
        for each in sliders(self._document.scene):
            if each.replace(".", "-") == name:
                self._pick(each)
        self._sync()
        (self.play if self.isVisible() else self._window.canvas).setFocus()

    def stop(self) -> None:
        self._coming = []
        self._now.set_text("")
        self._pause()

    def export(self) -> None:
        from kernel_explorer.gui.teaching.animation import sweep_gif

        document, size = self._document, self._window.splitter.size()
        self._pause()
        with refusals(document):
            document.require_revealed()
            self._ref().sweep(*self._ends())  # refuse bad ends before asking for a name
            path = dialogs.ask_to_save(self._window, "Export sweep", f"sweep-{self._name}", {".gif": "Animated GIF"})
            shrink = min(1.0, _LONGEST_SIDE / max(size.width(), size.height()))
            pixels = round(size.width() * shrink), round(size.height() * shrink)
            content = paint_with_progress(
                self._window,
                "Drawing the frames…",
                lambda progress: sweep_gif(
                    document.scene, self._name, *self._ends(), size=pixels, theme=document.theme, progress=progress
                ),
            )
            write_atomically(path, content)
            document.announced.emit(f"Saved {path.name}.", False)

    def _ref(self) -> ParameterRef:
        return find_slider(self._document.scene, self._name)

    def _ends(self) -> tuple[float, float]:
        return parse_number(self.start.text()), parse_number(self.end.text())

    def _pick(self, name: str) -> None:
        self.stop()
        self._name = name
        span = self._ref().parameter.slider
        assert span
        for field, value in ((self.start, span.low), (self.end, span.high)):
            field.display(number(value, 6))
            field.revert()

    def _sync(self) -> None:
        if self.isHidden():
            return
        scene = self._document.scene
        if scene is not self._left:  # the user has taken over
            self.stop() if self._coming else self._now.set_text("")
        offered = sliders(scene)
        if offered and self._name not in offered:
            self._pick("gamma" if "gamma" in offered else next(iter(offered)))
        self.menu.offer([(parameter_title(ref), name) for name, ref in offered.items()], self._name)
        for widget in (self.play, self._save):
            widget.setEnabled(bool(offered))

    def _toggle_play(self) -> None:
        if self.playing:
            self._pause()
            return
        with refusals(self._document):
            if not self._coming:
                self._coming = self._ref().sweep(*self._ends(), _PLAYED)
                self._timer.setInterval(_PLAY_MS // len(self._coming))
            self.play.set_picture("pause")
            self.play.setText("Pause")
            self._document.set_gesturing(True)
            self._timer.start()
            self._advance()

    def _pause(self) -> None:
        if self.playing:
            self._document.set_gesturing(False)
        self._timer.stop()
        self._document.end_undo_group()
        self.play.set_picture("play")
        self.play.setText("Play")

    def _advance(self) -> None:
        """Each value waits for the picture of the one before, so a slow fit slows the sweep and skips nothing."""
        document, frame = self._document, self._document.frames.get(MAIN)
        if not document.settled and (frame is None or frame.fitted.scene.problem != document.scene.problem):
            return
        ref, value = self._ref(), self._coming.pop(0)

        def edit(scene: Scene) -> Scene:
            self._left = ref.set(scene, value)
            return self._left

        applied = document.apply(edit, merge="sweep")
        if not applied or not self._coming:
            self.stop()
        self._now.set_text(ref.caption(value) * applied, "accent")

    def _restyle(self) -> None:
        for field in (self.start, self.end):
            field.setFixedWidth(self._document.theme.px(70))
