"""The front end as a notebook's widget. Its session runs in the notebook's kernel, on a thread of its own."""

import re
import threading
from base64 import b64encode
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from queue import Empty, SimpleQueue
from typing import Any

import anywidget
import traitlets

from kernel_explorer import jit
from kernel_explorer.drawing.theme import DARK, LIGHT
from kernel_explorer.locations import resource
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.host import Host
from kernel_explorer.session.session import Session
from kernel_explorer.web.loop import TurnLoop
from kernel_explorer.web.page import WebPage
from kernel_explorer.web.style import style_sheet

_WAKE, _CLOSE = "wake", "close"


@cache
def _script(name: str) -> str:
    """anywidget takes one module, so those that it imports are put inside it, as addresses."""

    def inlined(found: re.Match[str]) -> str:
        return f'from "data:text/javascript;base64,{b64encode(_script(found[1]).encode()).decode()}";'

    return re.sub(r'from "\./(\w+\.js)";', inlined, resource("web", name).read_text(encoding="utf-8"))


class Widget(anywidget.AnyWidget):
    """What `ke.widget` returns. Nothing runs until it is shown."""

    _esm = _script("widget.js")
    style_sheet = traitlets.Unicode().tag(sync=True)
    height = traitlets.Int().tag(sync=True)

    def __init__(self, scene: Scene, result: Callable[[Scene], Any], height: int) -> None:
        self._scene, self._result = scene, result
        self._page: WebPage | None = None
        self._view = ""  # the one that is drawn for
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="widget", daemon=True)
        super().__init__(style_sheet=style_sheet(), height=height)
        self.on_msg(self._receive)

    def result(self) -> Any:
        """The points and the choices as they are now, as `ke.explore` returns them."""
        return self._result(self._page.session.document.own_history.scene if self._page else self._scene)

    def close(self) -> None:
        """Stop its threads. `result` still works."""
        if self._thread.is_alive():
            self._inbox.put(_CLOSE)
            self._thread.join()
        super().close()

    def __repr__(self) -> str:
        return f"<Kernel Explorer on {len(self._scene.data):,} points>"

    def _receive(self, widget: object, message: dict[str, Any], buffers: object) -> None:
        self._inbox.put(message)
        if self._thread.ident is None:
            self._thread.start()

    def _serve(self) -> None:
        loop, rest = TurnLoop(self._wake), None
        page = self._page = WebPage(Session(self._scene, Host(loop)), loop, version("kernel-explorer"))
        jit.prepare_in_background()
        while (message := self._next_message(rest)) != _CLOSE:
            if message != _WAKE and "events" not in message:
                self._start_view(page, message)
            is_current = message != _WAKE and message["view"] == self._view
            update, buffers = page.turn(message.get("events", ()) if is_current else ())
            if page.display.has_news:
                self.send({"view": self._view, "update": update}, buffers)
            rest = page.rest()
        page.close()

    def _wake(self) -> None:
        if threading.current_thread() is not self._thread:
            self._inbox.put(_WAKE)

    def _next_message(self, rest: float | None) -> Any:
        try:
            return self._inbox.get(timeout=rest)
        except Empty:
            return _WAKE

    def _start_view(self, page: WebPage, message: dict[str, Any]) -> None:
        """The widget has been shown, or its notebook's page has been loaded again."""
        self._view = message["view"]
        page.session.document.restyle(DARK if message["dark"] else LIGHT)
        page.display.start()
