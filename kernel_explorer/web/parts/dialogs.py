"""The place for a dialog, over the rest of the page, and the plain dialogs. None of them blocks."""

from collections.abc import Callable, Sequence
from functools import partial

from kernel_explorer.files.unsaved import Piece
from kernel_explorer.session.messages import Reply
from kernel_explorer.session.signals import Signal
from kernel_explorer.session.unsaved.recovery import Recovery, history_note
from kernel_explorer.web.display import Display
from kernel_explorer.web.elements import NOTHING, Element, block, button, element, icon, span


class Dialogs:
    def __init__(self, display: Display) -> None:
        self.changed = Signal[()]()  # one has opened or closed
        self._shown: tuple[str, str, Callable[[], Sequence[Element]]] | None = None
        self.region = display.region("dialog", self._element, self.changed)

    @property
    def is_open(self) -> bool:
        return self._shown is not None

    def show(self, name: str, title: str, build: Callable[[], Sequence[Element]]) -> None:
        """In place of any other. `name` is its class in the style sheet."""
        self._shown = name, title, build
        self.changed.emit()

    def close(self) -> None:
        self._shown = None
        self.changed.emit()

    def ask(self, title: str, text: str, *replies: Reply) -> None:
        """The last reply is the likely one."""

        def answer(reply: Reply) -> None:
            self.close()
            reply.action()

        buttons = [
            button(
                f"reply-{i + 1}", "primary" if i == len(replies) - 1 else "plain", partial(answer, reply), reply.text
            )
            for i, reply in enumerate(replies)
        ]
        self.show("question", title, lambda: [element("p", "", text), block("row ends", *buttons)])

    def show_history(self, recovery: Recovery) -> None:
        def restore(piece: Piece) -> None:
            self.close()
            recovery.restore(piece)

        def discard(piece: Piece) -> None:
            recovery.discard(piece)
            self.show_history(recovery)

        def confirm(piece: Piece) -> None:
            keep = Reply("Keep it", "", partial(self.show_history, recovery))
            self.ask("History", f"Delete “{piece.name}” for good?", Reply("Discard", "", partial(discard, piece)), keep)

        pieces = [piece for piece in recovery.pieces() if piece.is_scene]
        rows = [
            block(
                "row",
                span("remark grows", piece.name),
                span("note", piece.date),
                button(f"discard-{i}", "plain", partial(confirm, piece), "Discard"),
                button(f"restore-{i}", "plain", partial(restore, piece), "Restore"),
            )
            for i, piece in enumerate(pieces)
        ]
        self.show("history", "History", lambda: [element("p", "", history_note(pieces)), block("scrolls", *rows)])

    def _element(self) -> Element:
        if self._shown is None:
            return NOTHING
        name, title, build = self._shown
        close = button("dialog-close", "tool", self.close, icon("close"), aria_label="Close")
        dialog = block(
            f"dialog {name}",
            block("row dialog-heading", element("h2", "", title), close),
            *build(),
            role="dialog",
            aria_modal="true",
            aria_label=title,
            tabindex=-1,
            data_key=name,
            data_autofocus=True,
        )
        return block(
            "over-page", block("around-dialog", id="around-dialog", on={"click": lambda _: self.close()}), dialog
        )
