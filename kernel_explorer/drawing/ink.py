"""Lines, shapes, images and text on a painter, sized by the theme."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.hatching import hatch_lines
from kernel_explorer.drawing.painter import Font, Painter, Pen
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Colour, Theme, greys, packed, rgb
from kernel_explorer.formatting import writable

Dash = tuple[float, float] | None
Align = Literal["left", "centre", "right"]

DASHED = (5.0, 4.0)
DOTTED = (1.0, 3.0)
_HATCH = "#858585"
_FAR = 1e5  # pixels; a rasteriser overflows not far beyond
_BREAK = re.compile(r"(?<! =) (?!= )")  # a space, but not those of "γ = 1"
_ANCHOR = {"left": 0.0, "centre": 0.5, "right": 1.0}


class Stroke(NamedTuple):
    """How a line looks, in the order that `Ink.line` and `Ink.lines` take it."""

    colour: Colour
    width: float
    dash: Dash = None


class Ink:
    """Places are in pixels. Widths, radii and type sizes are for scale 1. Text is plain unless the method says rich."""

    def __init__(self, painter: Painter, theme: Theme) -> None:
        self.painter, self.theme, self.exact = painter, theme, painter.exact
        self.captions: list[str] = []  # the headings and verdicts drawn so far, from which a picture is described
        self.has_axes = False  # whether titled axes have been drawn
        self.under_title = False  # a slide's title stands above, so that a view's heading is only a sentence

    def hint(self, text: str) -> str:
        """Words about the mouse or the controls, which no export or slide carries."""
        return "" if self.exact or self.under_title else text

    def caption(self, text: str) -> str:
        """Words that explain a picture, which a paper leaves to its own caption."""
        return text if self.theme.captions else ""

    def at_scale(self, scale: float) -> "Ink":
        return Ink(self.painter, replace(self.theme, scale=scale))

    def clipped(self, rect: Rect, opacity: float = 1.0) -> AbstractContextManager[None]:
        return self.painter.clipped(rect, opacity)

    def cached(self, name: str, rect: Rect, key: object, draw: Callable[["Ink"], None]) -> None:
        """A layer that is drawn again only when the theme or `key` changes. Those must cover all that it reads."""

        def paint(painter: Painter) -> None:
            draw(self if painter is self.painter else Ink(painter, self.theme))

        self.painter.cached(name, rect, (self.theme, key), paint)

    def pen(self, colour: Colour | None, width: float = 1.0, dash: Dash = None) -> Pen:
        dashes = (dash[0] / width, dash[1] / width) if dash else ()
        return Pen(colour or self.theme.ink, width * self.theme.scale, dashes)

    def lines(self, lines: Iterable[Array], colour: Colour, width: float = 1.0, dash: Dash = None) -> None:
        """Polylines, each an array of (x, y) rows."""
        if lines := list(lines):
            near = np.abs(np.concatenate(lines)).max(initial=0) < _FAR
            self.painter.lines(lines if near else map(_clamped_line, lines), self.pen(colour, width, dash))

    def round_line(self, vertices: Array, colour: Colour, width: float) -> None:
        """As a felt pen draws it. One vertex makes a dot."""
        ends = np.vstack([vertices, vertices[-1] + (0.01, 0)])
        self.painter.segments(np.hstack([ends[:-1], ends[1:]]), self.pen(colour, width)._replace(cap="round"))

    def segments(self, starts: Array, ends: Array, colour: Colour, width: float = 1.0, dash: Dash = None) -> None:
        """Separate straight lines, from each row of `starts` to that of `ends`."""
        both = _clamped(np.hstack([starts, ends]))
        self.painter.segments(both, self.pen(colour, width, dash))

    def line(
        self, x1: float, y1: float, x2: float, y2: float, colour: Colour, width: float = 1.0, dash: Dash = None
    ) -> None:
        ends = [min(_FAR, max(-_FAR, value)) for value in (x1, y1, x2, y2)]
        self.painter.segments([ends], self.pen(colour, width, dash))

    def fill(self, outline: Array, colour: Colour) -> None:
        self.painter.polygon(_clamped(outline), colour, None)

    def box(
        self, rect: Rect, fill: Colour | None, edge: Colour | None = None, radius: float = 0, width: float = 1
    ) -> None:
        self.painter.box(rect, fill, self.pen(edge, width) if edge else None, radius * self.theme.scale)

    def frame(self, rect: Rect) -> None:
        """A hairline just outside."""
        self.painter.box(rect.adjusted(-0.5, -0.5, 0.5, 0.5), None, Pen(self.theme.line, 1), 0)

    def circle(
        self, x: float, y: float, radius: float, fill: Colour | None, edge: Colour | None = None, width: float = 1
    ) -> None:
        if abs(x) < _FAR and abs(y) < _FAR:
            self.painter.circle(x, y, radius * self.theme.scale, fill, self.pen(edge, width) if edge else None)

    def image(self, rect: Rect, codes: Array, table: Array, smooth: bool = True) -> None:
        """A whole number per cell, top row first, looked up in a table of RGB rows. A fourth column is hatching."""
        colours = greys(table[:, :3]) if self.theme.grey else table[:, :3]
        self.painter.image(rect, packed(np.rint(colours)).take(codes, mode="clip"), smooth)
        if table.shape[1] > 3:
            self.hatch(rect, table[:, 3].astype(int).take(codes, mode="clip"))

    def veil(self, rect: Rect, opacities: Array) -> None:
        """A grey over what is there, with an opacity per cell, top row first. The paper would read as a low value."""
        tint = self.theme.paper if self.theme.grey else self.theme.faint
        alphas = np.rint(255 * opacities).astype(np.uint32) << 24
        self.painter.image(rect, packed(rgb(tint), 0) | alphas, True)

    def hatch(self, rect: Rect, patterns: Array) -> None:
        for starts, ends, dash in hatch_lines(rect, patterns):
            self.segments(starts, ends, _HATCH, 0.9 if dash else 0.55, dash)

    def font(self, size: float, bold: bool = False) -> Font:
        return Font(self.theme.type_px(size), bold, self.theme.font, typesets=not self.exact)

    def width_of(self, text: str, size: float = 12, bold: bool = False) -> float:
        return self.painter.text_width(writable(text[:2000]), self.font(size, bold))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: Colour | None = None,
        size: float = 12,
        align: Align = "left",
        bold: bool = False,
        room: float = math.inf,
    ) -> float:
        """One line, centred on y and shortened to `room` pixels. Returns its width."""
        font, text = self.font(size, bold), writable(" ".join(text[:400].splitlines()))
        if self.painter.text_width(text, font) > room + 0.5:
            text = self.painter.shortened(text, font, room)
        width = self.painter.text_width(text, font)
        self.painter.text(x - width * _ANCHOR[align], y, text, font, colour or self.theme.ink)
        return width

    def rich(
        self,
        x: float,
        y: float,
        html: str,
        colour: Colour | None = None,
        size: float = 12,
        align: Align = "left",
        room: float = math.inf,
    ) -> None:
        """One line of rich text, such as a kernel's formula, shrunk to fit `room`. Escape users' text first."""
        font = self.font(size)
        self.painter.rich(x, y, writable(html), font, colour or self.theme.ink, _ANCHOR[align], max(room, 1))

    def upright(self, x: float, y: float, text: str, colour: Colour | None, size: float, room: float) -> None:
        """A centred line that reads upwards."""
        with self.painter.turned(x, y, -90):
            self.text(0, 0, text, colour, size, "centre", room=room)

    def wrapped(self, text: str, width: float, size: float = 12, bold: bool = False) -> list[str]:
        """The lines into which a paragraph breaks."""
        lines = [""]
        for word in _BREAK.split(" ".join(text[:2000].split())):
            if lines[-1] and self.width_of(f"{lines[-1]} {word}", size, bold) > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
        return lines

    def leading(self, size: float = 12) -> float:
        return 1.4 * self.theme.type_px(size)

    def paragraph(
        self, rect: Rect, text: str, colour: Colour | None = None, size: float = 12, align: Align = "left"
    ) -> float:
        """Wrapped text from the top of `rect`. Returns its height."""
        lines, x = self.wrapped(text, rect.width, size), rect.left + rect.width * _ANCHOR[align]
        for i, line in enumerate(lines):
            self.text(x, rect.top + (i + 0.5) * self.leading(size), line, colour, size, align, room=rect.width)
        return len(lines) * self.leading(size)


def _clamped(pixels: Array) -> Array:
    """Brought near enough for a rasteriser."""
    return pixels if np.abs(pixels).max(initial=0) < _FAR else np.clip(np.nan_to_num(pixels), -_FAR, _FAR)


def _clamped_line(line: Array) -> Array:
    """Brought near enough for a rasteriser, without the vertices that are not finite."""
    return np.clip(line[np.isfinite(line).all(axis=1)], -_FAR, _FAR)
