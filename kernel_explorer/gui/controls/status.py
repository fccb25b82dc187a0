"""The status line."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from kernel_explorer import jit
from kernel_explorer.engine.wording import proof_words, shown_gap
from kernel_explorer.formatting import counted
from kernel_explorer.gui.controls.widgets import Line, described, row
from kernel_explorer.session.document import Document
from kernel_explorer.views.status import shows_model, status_below

_LAG_MS = 400  # a fit that takes longer than this is said to be on its way


class StatusBar(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._concealed = document, False
        self.line, self.aside = Line(document), Line(document, Qt.AlignmentFlag.AlignRight)
        described(
            self.line,
            "Status",
            "Optimal means proved, with f recomputed from the kernel itself: the optimality (KKT) conditions hold, "
            "either to rounding error or with a duality gap of at most a millionth.",
        )
        described(
            self.aside,
            "Proof",
            "The duality gap is the primal objective minus the dual, relative to their size. "
            "Where rounding swamps it, the optimality (KKT) conditions alone prove the fit.",
        )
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
        document.interaction_changed.connect(self._interaction_changed)

    def _scene_changed(self) -> None:
        if self._document.behind and not self._lag.isActive():
            self._lag.start()
        elif not self._document.behind:
            self._show_fit()

    def _interaction_changed(self) -> None:
        if self._document.concealed and not self._concealed:
            self._show_fit()
        self._concealed = self._document.concealed
        self._show_aside()

    def _lagging(self) -> None:
        if self._document.behind:
            self.line.set_text("Preparing the fast solver…" if jit.preparing() else "Solving…", "muted")
            self.aside.set_text("")

    def _show_fit(self) -> None:
        fitted = self._document.fitted
        self._concealed = self._document.concealed
        self.line.set_text(status_below(fitted, self._document.scene, self._concealed) if fitted else "no model")
        self._lag.start() if self._document.behind else self._lag.stop()
        self._show_aside()

    def _show_aside(self) -> None:
        fitted, selection = self._document.fitted, self._document.selection
        text = ""
        if fitted and shows_model(self._document.scene) and not self._concealed:
            text = f"duality gap {gap}" if (gap := shown_gap(fitted.fit, 1)) else proof_words(fitted.fit)
        self.aside.set_text(f"{counted(len(selection), 'point')} selected" if selection else text, "muted")
