"""The status line, and the note on the proof or the selection beside it."""

from kernel_explorer import jit
from kernel_explorer.engine.wording import proof_words, shown_gap
from kernel_explorer.formatting import counted
from kernel_explorer.session.document import Document
from kernel_explorer.session.event_loop import Timer
from kernel_explorer.session.signals import Signal
from kernel_explorer.views.status import shows_model, status_below

LINE_TIP = (
    "Optimal means proved, with f recomputed from the kernel itself: the optimality (KKT) conditions hold, "
    "either to rounding error or with a duality gap of at most a millionth."
)
ASIDE_TIP = (
    "The duality gap is the primal objective minus the dual, relative to their size. "
    "Where rounding swamps it, the optimality (KKT) conditions alone prove the fit."
)
_LAG = 0.4  # seconds; a fit that takes longer than this is said to be on its way


class StatusLine:
    def __init__(self, document: Document) -> None:
        self._document, self._concealed = document, False
        self.changed = Signal[()]()
        self.text = self.aside = ""
        self.waiting = False  # the text says that a fit is on its way
        self._lag = Timer(document.loop, _LAG, self._lagging)
        document.changed.connect(self._scene_changed)
        document.fit_arrived.connect(self._show_fit)
        document.interaction_changed.connect(self._interaction_changed)

    def _scene_changed(self) -> None:
        if not self._document.behind:
            self._show_fit()
        elif not self._lag.active:
            self._lag.start()

    def _interaction_changed(self) -> None:
        if self._document.concealed and not self._concealed:
            self._show_fit()
        self._concealed = self._document.concealed
        self._show_aside()

    def _lagging(self) -> None:
        if self._document.behind:
            share = jit.progress() if jit.preparing() else None
            self.text = "Solving…" if share is None else f"Preparing the fast solver… {share:.0%}"
            if jit.preparing():
                self._lag.start()
            self.aside, self.waiting = "", True
            self.changed.emit()

    def _show_fit(self) -> None:
        document = self._document
        self._concealed, self.waiting = document.concealed, False
        self.text = status_below(document.fitted, document.scene, self._concealed) if document.fitted else "no model"
        if document.behind:
            self._lag.start()
        else:
            self._lag.stop()
        self._show_aside()

    def _show_aside(self) -> None:
        fitted, selection = self._document.fitted, self._document.selection
        if selection:
            self.aside = f"{counted(len(selection), 'point')} selected"
        elif fitted and shows_model(self._document.scene) and not self._concealed:
            gap = shown_gap(fitted.fit, 1)
            self.aside = f"duality gap {gap}" if gap else proof_words(fitted.fit)
        else:
            self.aside = ""
        self.changed.emit()
