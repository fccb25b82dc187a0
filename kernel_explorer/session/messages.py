"""Passing messages and standing offers, of which one at a time is on show. None of them blocks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kernel_explorer.session.document import Document
from kernel_explorer.session.event_loop import Timer
from kernel_explorer.session.signals import Signal

_NEWS_SECONDS, _COMPLAINT_SECONDS, _SECONDS_A_LETTER = 3, 10, 0.05


@dataclass(frozen=True)
class Reply:
    """A button of an offer."""

    text: str
    tip: str
    action: Callable[[], object]


@dataclass(frozen=True)
class Message:
    text: str
    replies: Sequence[Reply] = ()
    complaint: bool = False
    key: str = ""  # of an offer that outlasts its buttons


class Messages:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.changed = Signal[()]()
        self._passing: Message | None = None
        self._offers: list[Message] = []
        self._held = False
        self._timer = Timer(document.loop, _NEWS_SECONDS, self.withdraw)
        document.announced.connect(self.say)

    @property
    def shown(self) -> Message | None:
        """A passing message covers any standing offer."""
        if self._passing or self._held or not self._offers:
            return self._passing
        return self._offers[0]

    def say(self, text: str, complaint: bool = False) -> None:
        self._passing = Message(text, complaint=complaint)
        self._timer.start((_COMPLAINT_SECONDS if complaint else _NEWS_SECONDS) + _SECONDS_A_LETTER * len(text))
        self.changed.emit()
        self._document.spoken.emit(text, complaint)

    def withdraw(self) -> None:
        """Take back a passing message that no longer applies."""
        self._passing = None
        self._timer.stop()
        self.changed.emit()

    def hold_offers(self, held: bool) -> None:
        """Keep them from an audience."""
        self._held = held
        self.withdraw()

    def offer(self, text: str, replies: Sequence[Reply], key: str = "", first: bool = False) -> None:
        """Unless `first`, offers wait their turn. Each stays until a button is pressed or it is dismissed.

        One with a key outlasts its buttons too, and stays until it is dismissed or retracted.
        """
        self._offers.insert(0 if first else len(self._offers), Message(text, replies, key=key))
        if not self._held:
            self._document.spoken.emit(text, False)
        self.changed.emit()

    def retract(self, key: str) -> bool:
        """Whether there was such an offer."""
        before, self._offers = self._offers, [offer for offer in self._offers if offer.key != key]
        self.changed.emit()
        return len(before) > len(self._offers)

    def dismiss(self) -> None:
        """The message on show."""
        if not self._passing:
            del self._offers[:1]
        self.withdraw()

    def reply(self, reply: Reply) -> None:
        """To the offer on show."""
        if not self._offers[0].key:
            self.dismiss()
        reply.action()
