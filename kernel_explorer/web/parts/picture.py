"""The canvas that shows a picture, and hands it the pointer, fingers, wheel and keys."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.engine.pipeline import MAIN
from kernel_explorer.session.panes.picture import ZOOM_PER_NOTCH, Cursor, Picture
from kernel_explorer.session.panes.touch import Touch
from kernel_explorer.web.display import Display
from kernel_explorer.web.elements import Element, block, element

_NOTCH = 100  # pixels that a browser scrolls for one notch of a wheel, roughly
_LEAST_NOTCH = 40  # a trackpad scrolls by less at a time
_PINCH = 5  # a pinch comes as scrolling by few pixels, which count this many times over
_CURSORS = {"arrow": "default", "cross": "crosshair", "grab": "grab", "move": "move"}


class PictureCanvas:
    def __init__(self, picture: Picture, display: Display) -> None:
        self._picture, self._display, self._fingers = picture, display, Touch(picture)
        self.name = "canvas" if picture.place == MAIN else "inspector"
        self._box: Rect | None = None  # once the page has laid it out
        self._outdated, self._cursor = True, "default"
        self.painted = False
        self.region = display.region(self.name, self._element)
        for signal in (picture.outdated, display.pictures_outdated):
            signal.connect(self._outdate)
        picture.view_changed.connect(self._view_changed)
        picture.cursor_changed.connect(self._set_cursor)
        display.painting.connect(self._paint)

    def _element(self) -> Element:
        picture, view = self._picture, self._picture.view
        canvas = element(
            "canvas",
            id=self.name,
            tabindex=0,
            role="application",
            aria_label=f"{view.listing.title if view else ''} picture. {picture.description}",
            data_drawing=self.name,
            data_cursor=self._cursor,
            on={
                "size": self._resize,
                "mouse": self._mouse,
                "touch": self._touch,
                "wheel": self._wheel,
                "key": lambda key: picture.key_down(key["name"], key["shift"], key["repeated"]),
                "key-up": picture.key_up,
                "focus": picture.focus,
                "blur": lambda _: picture.blur(),
            },
        )
        return block("picture", canvas)

    def _paint(self) -> None:
        if self._outdated and self._box and self._picture.view:
            self._outdated, self.painted = False, True
            self._picture.paint(self._blank_sheet)
            self.region.outdate()  # for its description

    @contextmanager
    def _blank_sheet(self) -> Iterator[Ink]:
        assert self._box
        theme = self._picture.document.theme
        with self._display.drawings.drawing(self.name, self._box) as painter:
            painter.box(self._box.adjusted(0, 0, 1, 1), theme.paper, None, 0)
            yield Ink(painter, theme)

    def _resize(self, size: tuple[int, int, float]) -> None:
        self._box, self._outdated = Rect(0, 0, *size[:2]), True
        self._picture.resize(*size)

    def _mouse(self, event: dict[str, Any]) -> None:
        picture, at, shift = self._picture, np.array(event["at"], float), event["shift"]
        if event["did"] == "press":
            picture.press(at, event["button"], shift)
        elif event["did"] == "release":
            picture.release(at, event["button"], shift)
        elif event["did"] == "leave":
            picture.leave()
        else:
            picture.move(at, shift)

    def _touch(self, event: dict[str, Any]) -> None:
        down = [np.array(at, float) for at in event["down"]]
        if event["did"] == "press" and len(down) == 1:
            self._fingers.begin(down[0])
        elif len(down) > 1:
            self._picture.leave()  # a card that a tap has left
        self._fingers.update(down, int(event["did"] == "release"), event["did"] == "cancel", event["shift"])

    def _wheel(self, event: dict[str, Any]) -> None:
        """A wheel or a pinch zooms, and a swipe pans."""
        at, by = np.array(event["at"], float), np.array(event["by"], float)
        if not by[0] and abs(by[1]) >= _LEAST_NOTCH:
            self._picture.navigate(at, np.zeros(2), ZOOM_PER_NOTCH ** (-by[1] / _NOTCH))
        elif event["control"]:
            self._picture.navigate(at, np.zeros(2), ZOOM_PER_NOTCH ** (-by[1] * _PINCH / _NOTCH))
        else:
            self._picture.navigate(at, -by, 1.0)

    def _outdate(self) -> None:
        self._outdated = True

    def _view_changed(self) -> None:
        self._display.drawings.forget(f"{self.name}/")
        self._outdate()

    def _set_cursor(self, cursor: Cursor) -> None:
        self._cursor = _CURSORS[cursor]
        self.region.outdate()
