"""The painter protocol as lists of calls, which resources/web/paint.js replays on a canvas."""

import bisect
import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.painter import Font, Painter, Pen, Sprites
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Colour
from kernel_explorer.web.text import TextPiece, TextWidths, plain_pieces, rich_pieces

_HALF_CAPITAL = 0.36  # ems, from the middle of a line down to its baseline
_RAISED = {1: 0.4, 0: 0.0, -1: -0.2}  # ems, by a piece's level


class Drawings:
    """The page keeps each drawing under its name. One may show others, which are its layers and its sprites."""

    def __init__(self) -> None:
        self.widths = TextWidths()
        self._unsent: dict[str, dict[str, Any]] = {}
        self._keys: dict[str, object] = {}
        self._sprite_sets: WeakKeyDictionary[Sprites, int] = WeakKeyDictionary()
        self._numbers = itertools.count()
        self._arrays = bytearray()

    @contextmanager
    def drawing(self, name: str, box: Rect, exact: bool = False) -> Iterator["CallPainter"]:
        """`box` is the part that a canvas shows."""
        painter = CallPainter(self, name, exact)
        yield painter
        self._unsent[name] = {"box": box, "calls": painter.calls}

    def draw_once(
        self, name: str, box: Rect, key: object, paint: Callable[[Painter], None], exact: bool = False
    ) -> None:
        """Nothing is drawn while the page has this drawing with an equal key."""
        if self._keys.get(name) != (box, key):
            with self.drawing(name, box, exact) as painter:
                paint(painter)
            self._keys[name] = box, key

    def forget(self, start: str = "") -> None:
        """Those whose names start like this are drawn again when they are next wanted."""
        self._keys = {name: key for name, key in self._keys.items() if not name.startswith(start)}

    def sprite_set(self, sprites: Sprites, numbers: Array) -> str:
        """The start of these sprites' names, which end in their numbers."""
        start = f"sprite-{self._sprite_sets.setdefault(sprites, next(self._numbers))}-"
        for number in set(numbers.tolist()):
            reach = float(sprites.reaches[number]) + 2
            box = Rect(-reach, -reach, 2 * reach, 2 * reach)
            self.draw_once(f"{start}{number}", box, None, lambda painter: sprites.draw(painter, number))  # noqa: B023
        return start

    def stored(self, values: ArrayLike, kind: str = "<f4") -> tuple[int, int]:
        """Where numbers of four bytes are in the buffer that goes with the drawings: their offset and count."""
        array, offset = np.asarray(values, kind), len(self._arrays)
        self._arrays += array.tobytes()
        return offset, array.size

    def take_unsent(self) -> tuple[dict[str, dict[str, Any]], bytes]:
        taken = self._unsent, bytes(self._arrays)
        self._unsent, self._arrays = {}, bytearray()
        return taken


class CallPainter(Painter):
    def __init__(self, drawings: Drawings, name: str, exact: bool) -> None:
        self._drawings, self._name, self.exact = drawings, name, exact
        self.calls: list[tuple[Any, ...]] = []

    @contextmanager
    def clipped(self, rect: Rect, opacity: float) -> Iterator[None]:
        self.calls.append(("clip", rect, opacity))
        yield
        self.calls.append(("restore",))

    @contextmanager
    def turned(self, x: float, y: float, degrees: float) -> Iterator[None]:
        self.calls.append(("turn", x, y, degrees))
        yield
        self.calls.append(("restore",))

    def lines(self, lines: Iterable[Array], pen: Pen) -> None:
        self.calls.append(("lines", [self._drawings.stored(line) for line in lines], _pen(pen)))

    def segments(self, ends: ArrayLike, pen: Pen) -> None:
        self.calls.append(("segments", self._drawings.stored(ends), _pen(pen)))

    def polygon(self, outline: Array, fill: Colour | None, pen: Pen | None) -> None:
        self.calls.append(("polygon", self._drawings.stored(outline), _colour(fill), _pen(pen)))

    def box(self, rect: Rect, fill: Colour | None, pen: Pen | None, radius: float) -> None:
        self.calls.append(("box", rect, radius, _colour(fill), _pen(pen)))

    def circle(self, x: float, y: float, radius: float, fill: Colour | None, pen: Pen | None) -> None:
        self.calls.append(("circle", x, y, radius, _colour(fill), _pen(pen)))

    def image(self, rect: Rect, argb: Array, smooth: bool) -> None:
        if argb.size:
            self.calls.append(("image", rect, self._drawings.stored(argb, "<u4"), argb.shape[1], smooth))

    def sprites(self, sprites: Sprites, places: Array, numbers: Array) -> None:
        rows = self._drawings.stored(np.column_stack([places, numbers]))
        self.calls.append(("sprites", self._drawings.sprite_set(sprites, numbers), rows))

    def text_width(self, text: str, font: Font) -> float:
        return self._drawings.widths.of_text(text, font)

    def shortened(self, text: str, font: Font, room: float) -> str:
        too_long = bisect.bisect(range(len(text)), room, key=lambda count: self.text_width(text[:count] + "…", font))
        return text[: too_long - 1] + "…" if too_long else ""

    def text(self, left: float, middle: float, text: str, font: Font, colour: Colour) -> None:
        self._write(left, middle, plain_pieces(text, font), font.pixels, colour)

    def rich(self, x: float, y: float, html: str, font: Font, colour: Colour, anchor: float, room: float) -> None:
        pieces = rich_pieces(html, font)
        width = sum(map(self._drawings.widths.of_piece, pieces))
        shrink = room / width if width > room else 1.0
        shrunk = [piece._replace(pixels=shrink * piece.pixels) for piece in pieces]
        self._write(x - width * shrink * anchor, y, shrunk, shrink * font.pixels, colour)

    def cached(self, name: str, rect: Rect, key: object, paint: Callable[[Painter], None]) -> None:
        layer = f"{self._name}/{name}"
        if self.exact or any(call == ("layer", layer) for call in self.calls):  # a name holds one drawing
            paint(self)
        else:
            self._drawings.draw_once(layer, rect, key, paint)
            self.calls.append(("layer", layer))

    def _write(self, left: float, middle: float, pieces: Iterable[TextPiece], pixels: float, colour: Colour) -> None:
        for piece in pieces:
            baseline = middle + pixels * (_HALF_CAPITAL - _RAISED[piece.level])
            self.calls.append(("text", left, baseline, piece.text, piece.face, piece.pixels, _colour(colour)))
            left += self._drawings.widths.of_piece(piece)


@lru_cache(256)
def _colour(colour: Colour | None) -> str | None:
    if colour is None or isinstance(colour, str):
        return colour
    return f"{colour.name}{round(255 * min(1.0, max(0.0, colour.alpha))):02x}"


def _pen(pen: Pen | None) -> tuple[object, ...] | None:
    if pen is None:
        return None
    return _colour(pen.colour), pen.width, [length * pen.width for length in pen.dashes], pen.cap
