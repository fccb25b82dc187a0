"""All that a picture needs from a screen or a file. Every size is in pixels."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from numpy.typing import ArrayLike

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Colour


class Pen(NamedTuple):
    colour: Colour
    width: float
    dashes: tuple[float, ...] = ()  # the lengths of a dash and a gap, in widths
    cap: Literal["flat", "round"] = "flat"


class Font(NamedTuple):
    pixels: int
    bold: bool = False
    family: str = ""
    typesets: bool = False  # whether mathematics is set in its own italics, as `mathematics.runs` finds it


@dataclass(frozen=True, eq=False)
class Sprites:
    """Numbered small pictures, which a painter may draw once and then copy."""

    reaches: Array  # how far each one extends from its middle
    draw: Callable[["Painter", int], None]  # around (0, 0)


class Painter(Protocol):
    exact: bool  # true for an export: whole paths and real shapes, with none of the screen's short cuts

    def clipped(self, rect: Rect, opacity: float) -> AbstractContextManager[None]: ...
    def turned(self, x: float, y: float, degrees: float) -> AbstractContextManager[None]: ...
    def lines(self, lines: Iterable[Array], pen: Pen) -> None: ...
    def segments(self, ends: ArrayLike, pen: Pen) -> None: ...
    def polygon(self, outline: Array, fill: Colour | None, pen: Pen | None) -> None: ...
    def box(self, rect: Rect, fill: Colour | None, pen: Pen | None, radius: float) -> None: ...
    def circle(self, x: float, y: float, radius: float, fill: Colour | None, pen: Pen | None) -> None: ...
    def image(self, rect: Rect, argb: Array, smooth: bool) -> None: ...
    def sprites(self, sprites: Sprites, places: Array, numbers: Array) -> None: ...
    def text_width(self, text: str, font: Font) -> float: ...
    def shortened(self, text: str, font: Font, room: float) -> str: ...
    def text(self, left: float, middle: float, text: str, font: Font, colour: Colour) -> None: ...

    def rich(self, x: float, y: float, html: str, font: Font, colour: Colour, anchor: float, room: float) -> None:
        """One line, shrunk to fit `room`. `anchor` is the share of it that lies left of x."""

    def cached(self, name: str, rect: Rect, key: object, paint: Callable[["Painter"], None]) -> None:
        """A layer that need not be painted again while its key stays equal. The key must cover all that it reads."""
