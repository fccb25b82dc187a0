"""The status line, and the inspector's or the selection's words beside it."""

from kernel_explorer import jit
from kernel_explorer.engine.pipeline import MAIN, SIDE
from kernel_explorer.engine.wording import proof_words, shown_gap, status_word
from kernel_explorer.formatting import counted
from kernel_explorer.session.document import Document
from kernel_explorer.session.event_loop import Timer
from kernel_explorer.session.signals import Signal
from kernel_explorer.views.pages.opening import has_page_open
from kernel_explorer.views.registry import view_class
from kernel_explorer.views.status import status_below

_PROOF_TIP = "Optimal means proved, with f recomputed from the kernel itself."
_LAG = 0.4  # seconds; a fit that takes longer than this is said to be on its way


class StatusLine:
    def __init__(self, document: Document) -> None:
        self._document, self._concealed = document, False
        self.changed = Signal[()]()
        self.text = self.aside = self.tip = ""
        self.waiting = False  # the text says that a fit is on its way
        self._lag = Timer(document.loop, _LAG, self._lagging)
        document.changed.connect(self._scene_changed)
        document.fit_arrived.connect(self._show_fit)
        document.frame_arrived.connect(self._frame_arrived)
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
        self._show_words()

    def _frame_arrived(self, place: str) -> None:
        if has_page_open(self._document.scene) or self._document.scene.data.dimension not in (1, 2):
            self._show_words()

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
        if document.behind:
            self._lag.start()
        else:
            self._lag.stop()
        self._show_words()

    def _show_words(self) -> None:
        document, fitted = self._document, self._document.fitted
        if not self.waiting:
            usual = status_below(fitted, document.scene, self._concealed) if fitted else "no model"
            own = self._words_of(MAIN)
            if own and fitted and fitted.fit.has_model and fitted.fit.status != "optimal":  # no page may hide that
                own += f" · the scene's fit: {status_word(fitted)}"
            self.text = own or usual
        self.aside = (
            f"{counted(len(document.selection), 'point')} selected" if document.selection else self._words_of(SIDE)
        )
        self.tip = ""
        if fitted and self.text.endswith("· optimal"):
            gap = shown_gap(fitted.fit, 1)
            self.tip = f"{_PROOF_TIP} The proof: {f'duality gap {gap}' if gap else proof_words(fitted.fit)}."
        self.changed.emit()

    def _words_of(self, place: str) -> str:
        """What the page at this place has to say."""
        document, frame = self._document, self._document.frames.get(place)
        if (
            frame is None
            or frame.figure is None
            or frame.request.name != document.view_at(place)
            or self._concealed
            or self.waiting
        ):
            return ""
        view = view_class(frame.request.name, document.scene.view)
        return view.status(frame.fitted, frame.figure) if view is frame.request.source else ""
