"""The bar that plays a sweep, or saves it as a GIF."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QWidget

from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.gui.controls.background import paint_with_progress
from kernel_explorer.gui.controls.widgets import IconButton, Line, Menu, TextField, button, label, row, set_shown
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.session.document import refusals

_LONGEST_SIDE = 1000  # pixels of an exported animation


class SweepBar(QWidget):
    def __init__(self, window: WindowLayout) -> None:
        super().__init__()
        self._window, self._document = window, window.document
        document, sweep = self._document, window.session.sweep
        self._sweep = sweep
        self.menu = Menu("Slider", "Which slider to play.", sweep.pick)
        self.menu.setMinimumContentsLength(8)
        self.start = TextField("From", "The first value.", lambda _: None)
        self.end = TextField("To", "The last value.", lambda _: None)
        for field in (self.start, self.end):
            field.textChanged.connect(self._ends_typed)
        tip = "Play or pause. Undo takes it back."
        self.play = IconButton(document, "play", "Play", tip, sweep.toggle_play, True)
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
        sweep.changed.connect(self._sync)
        follow(document.restyled, self, self._restyle)
        self._restyle()

    def toggle(self) -> None:
        focus = self._window.focusWidget()
        self._sweep.toggle(focus.objectName().removeprefix("slider-") if focus else "")
        (self.play if self.isVisible() else self._window.canvas).setFocus()

    def export(self) -> None:
        from kernel_explorer.gui.teaching.animation import sweep_gif

        document, size = self._document, self._window.splitter.size()
        self._sweep.pause()
        with refusals(document):
            document.require_revealed()
            self._sweep.ref.sweep(*self._sweep.ends())  # refuse bad ends before asking for a name
            path = dialogs.ask_to_save(
                self._window, "Export sweep", f"sweep-{self._sweep.name}", {".gif": "Animated GIF"}
            )
            shrink = min(1.0, _LONGEST_SIDE / max(size.width(), size.height()))
            pixels = round(size.width() * shrink), round(size.height() * shrink)
            content = paint_with_progress(
                self._window,
                "Drawing the frames…",
                lambda progress: sweep_gif(
                    document.scene,
                    self._sweep.name,
                    *self._sweep.ends(),
                    size=pixels,
                    theme=document.theme,
                    progress=progress,
                ),
            )
            write_atomically(path, content)
            document.announced.emit(f"Saved {path.name}.", False)

    def _ends_typed(self) -> None:
        self._sweep.set_ends(self.start.text(), self.end.text())

    def _sync(self) -> None:
        sweep, entries = self._sweep, self._sweep.entries()
        set_shown(self, sweep.shown)
        self.menu.offer(entries, sweep.name)
        for field, text in ((self.start, sweep.start), (self.end, sweep.end)):
            if field.text() != text:
                with QSignalBlocker(field):
                    field.display(text)
                    field.revert()
        if (text := "Pause" if sweep.playing else "Play") != self.play.text():
            self.play.setText(text)
            self.play.set_picture(text.lower())
        self._now.set_text(sweep.caption, "accent")
        for widget in (self.play, self._save):
            widget.setEnabled(bool(entries))

    def _restyle(self) -> None:
        for field in (self.start, self.end):
            field.setFixedWidth(self._document.theme.px(70))
