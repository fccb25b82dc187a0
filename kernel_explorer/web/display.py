"""What the page shows: regions of elements, each built again when it is outdated, and sent if it has changed."""

import json
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.mathematics import font_file
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.session.document import Document, refusals
from kernel_explorer.session.event_loop import Timer
from kernel_explorer.session.signals import Signal
from kernel_explorer.web.elements import Element, Listener, Listeners, as_lists, block, element
from kernel_explorer.web.painter import Drawings

Update = tuple[str, list[bytes]]  # JSON, and the buffers that it refers to by their places

_SHARE, _LONGEST_REST = 0.05, 0.1  # of the time during a drag that a region may take; seconds


class Region:
    def __init__(self, name: str, build: Callable[[], Element]) -> None:
        self.name, self.build = name, build
        self.slot = block(data_region=name)  # it stands for this region among another's elements
        self.outdated = True
        self.rests_until = 0.0  # during a drag
        self.listeners: dict[str, Listeners] = {}  # by the ids of its elements
        self.sent: list[Any] | None = None

    def outdate(self, *_: object) -> None:
        self.outdated = True


class Display:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.drawings = Drawings()
        self.painting = Signal[()]()  # an update is being made, and pictures that are outdated should paint now
        self.pictures_outdated = Signal[()]()  # all of them
        self.has_news = False  # whether the latest update held anything for the page
        self._regions: list[Region] = []
        self._next_turn = Timer(document.loop, 0, lambda: None)
        self._requests: list[tuple[Any, ...]] = []
        self._buffers: list[bytes] = []
        self._page_listeners: dict[str, Listener] = {"widths": self._learn_widths}
        document.restyled.connect(self._outdate_all)

    def region(self, name: str, build: Callable[[], Element], *signals: Signal[*tuple[Any, ...]]) -> Region:
        """Any of these signals outdates it."""
        region = Region(name, build)
        self._regions.append(region)
        for signal in signals:
            signal.connect(region.outdate)
        return region

    def small_picture(
        self, name: str, box: Rect, key: object, draw: Callable[[Ink], None], classes: str = ""
    ) -> Element:
        """A canvas that shows `box`, at whatever size its style gives it. `key` covers all that `draw` reads."""
        theme = self._document.theme
        self.drawings.draw_once(name, box, (theme, key), lambda painter: draw(Ink(painter, theme)), exact=True)
        return element("canvas", classes, data_drawing=name, aria_hidden="true")

    def ask(self, request: str, *arguments: object) -> None:
        """For one of those in resources/web/requests.js. It is done once the regions are up to date."""
        self._requests.append((request, *arguments))

    def attach(self, content: bytes) -> int:
        """The place of a buffer that goes with the next update."""
        self._buffers.append(content)
        return len(self._buffers) - 1

    def download(self, name: str, content: bytes) -> None:
        self.ask("download", name, self.attach(content))

    def listen(self, kind: str, listener: Listener) -> None:
        """For events of the page as a whole."""
        self._page_listeners[kind] = listener

    def listener(self, target: str, kind: str) -> Listener | None:
        """None also if the element has gone since the event. Without a target, it is the page's."""
        if not target:
            return self._page_listeners.get(kind)
        holder = next((region for region in self._regions if target in region.listeners), None)
        return holder.listeners[target].get(kind) if holder else None

    def handle(self, target: str, kind: str, value: object) -> None:
        try:
            with refusals(self._document):
                if listener := self.listener(target, kind):
                    listener(value)
        except Exception as error:
            self._document.report(error)

    def start(self) -> None:
        """For a new page, which has nothing of any earlier updates."""
        self.ask("font", self.attach(font_file().read_bytes()))
        self.drawings = Drawings()
        for region in self._regions:
            region.sent = None
        self._outdate_all()

    def update(self, answers: bool, **more: object) -> Update:
        """`answers` is whether it follows from a batch of events, for which the page is waiting."""
        self.painting.emit()
        changed = self._changed_regions()
        drawings, arrays = self.drawings.take_unsent()
        if characters := self.drawings.widths.take_unasked():
            self.ask("measure", characters)
        update = {"regions": changed, "drawings": drawings, "arrays": self.attach(arrays), "requests": self._requests}
        self.has_news = bool(answers or changed or drawings or self._requests)
        buffers, self._buffers, self._requests = self._buffers, [], []
        return _as_json({**update, "answers": answers, **more}), buffers

    def _changed_regions(self) -> dict[str, Any]:
        changed: dict[str, Any] = {}
        while due := [region for region in self._regions if region.name not in changed and self._is_due(region)]:
            taken = {name for region in self._regions if region not in due for name in region.listeners}
            for region in due:  # building one may add another
                has_changed = self._rebuilt(region, taken)
                changed[region.name] = region.sent if has_changed else None
        return {name: tree for name, tree in changed.items() if tree}

    def _is_due(self, region: Region) -> bool:
        """During a drag, a region that is slow to build leaves most of the time to the pictures."""
        rest = region.rests_until - time.perf_counter() if self._document.gesturing else 0
        if region.outdated and rest > 0:
            self._next_turn.start(rest)
        return region.outdated and rest <= 0

    def _rebuilt(self, region: Region, taken: set[str]) -> bool:
        """Whether it has changed. One that fails stays as it was."""
        region.outdated, listeners, started = False, dict[str, Listeners](), time.perf_counter()
        try:
            tree = as_lists(region.build(), listeners, taken)
        except Exception as error:
            self._document.report_later(error)
            return False
        changed, region.sent, region.listeners = tree != region.sent, tree, listeners
        region.rests_until = started + min(_LONGEST_REST, (time.perf_counter() - started) / _SHARE)
        return changed

    def _learn_widths(self, ems: dict[str, dict[str, float]]) -> None:
        self.drawings.widths.learn(ems)
        self.drawings.forget()
        self._outdate_all()

    def _outdate_all(self) -> None:
        for region in self._regions:
            region.outdate()
        self.pictures_outdated.emit()


def _as_json(update: dict[str, Any]) -> str:
    """JSON has only finite numbers, so a place that is not finite becomes one far out of sight."""
    write = partial(json.dumps, separators=(",", ":"), default=lambda numpy_value: numpy_value.tolist())
    try:
        return write(update, allow_nan=False)
    except ValueError:
        return write(json.loads(write(update), parse_constant=lambda _: -1e9))
