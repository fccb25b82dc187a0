"""The ways back to unsaved work: listing it, offering it at the start, restoring it and discarding it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import open_scene
from kernel_explorer.files.unsaved import Piece
from kernel_explorer.scene.work import Saved, Work
from kernel_explorer.session.document import Document, refusals
from kernel_explorer.session.messages import Messages, Reply
from kernel_explorer.session.signals import Signal
from kernel_explorer.session.unsaved.keeper import Keeper

_OFFER = "unsaved"


def history_note(listed: list[Piece]) -> str:
    """What stands above the list of unsaved work."""
    if listed:
        return "Work that was replaced, or never saved, stays here until you save or discard it."
    return "Nothing yet. Work that is replaced, or never saved, will be kept here."


class Recovery:
    def __init__(self, document: Document, keeper: Keeper, messages: Messages) -> None:
        self._document, self._keeper, self._messages = document, keeper, messages
        self.in_use: list[Callable[[], Path | None]] = []  # each gives a piece that the session has open
        self.list_requested = Signal[()]()
        self.open_draft: Callable[[Piece], None] = lambda piece: None  # for a front end that has the lesson editor
        self._offered: list[Piece] = []

    def pieces(self) -> list[Piece]:
        """Another window's own are left to it while it is open."""
        in_use, keeper = {piece() for piece in self.in_use}, self._keeper
        return [piece for piece in keeper.pieces() if piece.path not in in_use and keeper.may_remove(piece)]

    def offer(self) -> None:
        """Scenes only, since steps and drafts come back by themselves. A dismissed offer returns at the next start."""
        scenes = [piece for piece in self.pieces() if piece.is_scene and not piece.label.step]
        self._offered = sorted(scenes, key=lambda piece: not piece.label.edited)
        self._offer_next()

    def restore(self, piece: Piece) -> None:
        """The piece goes only once this window has it on disk. A lesson step's stays with its step."""
        keeper = self._keeper
        with refusals(self._document):
            try:
                if all(each.path != piece.path for each in keeper.pieces()):
                    raise InputError("That work has been restored or discarded in another window.")
                if not piece.is_scene:
                    return self.open_draft(piece)
                scene = self._document.host.wait_for("Restoring…", lambda: keeper.read(piece, open_scene))
                loaded = None if piece.label.edited or piece.label.file else scene.data
                self._document.open(scene, Work(loaded, Saved(None, piece.label.version)))
                if not piece.label.step:
                    keeper.drop(piece.path)
            finally:
                self._handled(piece)

    def discard(self, piece: Piece) -> None:
        """The message covers the next offer for a moment, so that a double click cannot discard that too."""
        self._keeper.discard(piece.path)
        self._document.announced.emit(f"Discarded {piece.name}.", False)
        self._handled(piece)

    def _handled(self, piece: Piece) -> None:
        still_offered = self._messages.retract(_OFFER)
        self._offered = [each for each in self._offered if each.path != piece.path] if still_offered else []
        self._offer_next()

    def _offer_next(self) -> None:
        if not self._offered:
            return
        piece, count = self._offered[0], len(self._offered)
        replies = [
            Reply("Restore", "Bring it back. You can undo this.", partial(self.restore, piece)),
            Reply("Discard", "Delete it for good.", partial(self.discard, piece)),
        ]
        if count > 1:
            replies.append(Reply("History…", "List all the unsaved work.", self.list_requested.emit))
        self._messages.offer(f"Unsaved work from {piece.date}: {piece.name}.", replies, _OFFER)
