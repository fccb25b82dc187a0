"""The status line."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from kernel_explorer import jit
from kernel_explorer.basics import counted, number
from kernel_explorer.engine.wording import shows_model, status_below
from kernel_explorer.gui.controls.widgets import Line, described, row
from kernel_explorer.gui.document import Document

_LAG_MS = 400  # a fit that takes longer than this is said to be on its way


class StatusBar(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.line, self.aside = Line(document), Line(document, Qt.AlignmentFlag.AlignRight)
        described(
            self.line,
            "Status",
            "Optimal means proved: the duality gap, recomputed from the kernel itself, is at most a millionth "
            "(or as small as rounding allows).",
        )
        described(self.aside, "Duality gap", "The primal objective minus the dual, relative to their size. 0 is exact.")
        self.line.setObjectName("status-line")
        self.setObjectName("status")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        layout = row(margins=(12, 5, 12, 5))
        layout.addWidget(self.line, 4)
        layout.addWidget(self.aside, 1)
        self.setLayout(layout)
        self._lag = QTimer(self, singleShot=True, interval=_LAG_MS)
        self._lag.timeout.connect(self._lagging)
        document.changed.connect(self._scene_changed)
        document.fit_arrived.connect(self._show_fit)
        document.pointed.connect(self._show_aside)

    def _scene_changed(self) -> None:
        if self._document.behind and not self._lag.isActive():
            self._lag.start()
        elif not self._document.behind:
            self._show_fit()

    def _lagging(self) -> None:
        if self._document.behind:
            self.line.set_text("Preparing the fast solver…" if jit.preparing() else "Solving…", "muted")
            self.aside.set_text("")

    def _show_fit(self) -> None:
        fitted = self._document.fitted
        self.line.set_text(status_below(fitted, self._document.scene) if fitted else "no model")
        self._lag.start() if self._document.behind else self._lag.stop()
        self._show_aside()

    def _show_aside(self) -> None:
        fitted, selection = self._document.fitted, self._document.selection
        gap = fitted.fit.gap if fitted and fitted.fit.has_model and shows_model(self._document.scene) else None
        text = "" if gap is None else f"duality gap {number(gap, 1)}"
        self.aside.set_text(f"{counted(len(selection), 'point')} selected" if selection else text, "muted")
