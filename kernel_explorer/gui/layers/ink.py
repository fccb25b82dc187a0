"""Lines, shapes, images and text in pixels, sized by the theme."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen, QPolygonF, QStaticText, QTextOption

from kernel_explorer.arrays import Array
from kernel_explorer.formatting import writable
from kernel_explorer.gui.theme import Theme

# isort: split
import pyqtgraph  # after PySide6, so that it binds to that

Colour = str | QColor
Dash = tuple[float, float] | None
Align = Literal["left", "centre", "right"]

DASHED = (5.0, 4.0)
DOTTED = (1.0, 3.0)
_PIECE = 32  # Qt strokes a long antialiased path ten times faster in pieces
_FAR = 1e5  # pixels; the rasteriser overflows not far beyond
_SHIFT = {"left": 0.0, "centre": 0.5, "right": 1.0}


class Ink:
    """`exact` is for export: whole paths and real shapes, with none of the screen's short cuts.

    Widths, radii and type sizes are given for scale 1. Text is plain unless the method says rich.
    """

    def __init__(self, painter: QPainter, theme: Theme, exact: bool = False) -> None:
        self.painter, self.theme, self.exact = painter, theme, exact
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)

    @contextmanager
    def clipped(self, rect: QRectF, opacity: float = 1.0) -> Iterator[None]:
        self.painter.save()
        self.painter.setClipRect(rect.toRect(), Qt.ClipOperation.IntersectClip)
        self.painter.setOpacity(self.painter.opacity() * opacity)
        try:
            yield
        finally:
            self.painter.restore()

    def pen(self, colour: Colour, width: float = 1.0, dash: Dash = None) -> QPen:
        pen = QPen(QColor(colour), width * self.theme.scale, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
        if dash:
            pen.setDashPattern([length / width for length in dash])
        return pen

    def lines(self, lines: Iterable[Array], colour: Colour, width: float = 1.0, dash: Dash = None) -> None:
        """Polylines, each an array of (x, y) rows."""
        pen = self.pen(colour, width, dash)
        if not dash and QColor(colour).alpha() == 255:
            pen.setCapStyle(Qt.PenCapStyle.SquareCap)  # closes the seams between pieces
        self.painter.setPen(pen)
        whole = self.exact or pen.widthF() * self.painter.device().devicePixelRatioF() <= 1
        for line in lines:
            if not np.abs(line).max(initial=0) < _FAR:
                line = np.clip(line[np.isfinite(line).all(axis=1)], -_FAR, _FAR)
            if len(line) > 1 and (whole or len(line) <= _PIECE):
                self.painter.drawPolyline(polygon(line))
            elif len(line) > 1:
                self._in_pieces(line, pen, bool(dash))

    def segments(self, starts: Array, ends: Array, colour: Colour, width: float = 1.0, dash: Dash = None) -> None:
        """Separate straight lines, from each row of `starts` to that of `ends`."""
        self.painter.setPen(self.pen(colour, width, dash))
        for x1, y1, x2, y2 in np.clip(np.nan_to_num(np.hstack([starts, ends])), -_FAR, _FAR).tolist():
            self.painter.drawLine(QPointF(x1, y1), QPointF(x2, y2))

    def line(
        self, x1: float, y1: float, x2: float, y2: float, colour: Colour, width: float = 1.0, dash: Dash = None
    ) -> None:
        x1, y1, x2, y2 = (min(_FAR, max(-_FAR, value)) for value in (x1, y1, x2, y2))
        self.painter.setPen(self.pen(colour, width, dash))
        self.painter.drawLine(QPointF(x1, y1), QPointF(x2, y2))

    def fill(self, outline: Array, colour: Colour) -> None:
        self._style(colour, None)
        self.painter.drawPolygon(polygon(np.clip(np.nan_to_num(outline), -_FAR, _FAR)))

    def box(
        self, rect: QRectF, fill: Colour | None, edge: Colour | None = None, radius: float = 0, width: float = 1
    ) -> None:
        self._style(fill, edge, width)
        self.painter.drawRoundedRect(rect, radius * self.theme.scale, radius * self.theme.scale)

    def circle(
        self, x: float, y: float, radius: float, fill: Colour | None, edge: Colour | None = None, width: float = 1
    ) -> None:
        if abs(x) < _FAR and abs(y) < _FAR:
            self._style(fill, edge, width)
            self.painter.drawEllipse(QPointF(x, y), radius * self.theme.scale, radius * self.theme.scale)

    def image(self, rect: QRectF, codes: Array, table: Array, smooth: bool = True) -> None:
        """A whole number per cell, top row first, looked up in a table of RGB rows."""
        packed = np.rint(table).astype(np.uint32) @ np.array([65536, 256, 1], np.uint32) | 0xFF000000
        pixels = np.ascontiguousarray(packed.take(codes, mode="clip"))
        if self.exact and not smooth:  # viewers of SVG and PDF blur small images whatever they are told
            repeat = max(1, 1200 // max(pixels.shape))
            pixels = pixels.repeat(repeat, axis=0).repeat(repeat, axis=1)
        image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGB32)
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.painter.drawImage(rect, image.copy() if self.exact else image)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, True)
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)

    def width_of(self, text: str, size: float = 12, bold: bool = False) -> float:
        return _width(text[:2000], self.theme.px(size), bold)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: Colour | None = None,
        size: float = 12,
        align: Align = "left",
        bold: bool = False,
        room: float | None = None,
    ) -> float:
        """One line, centred on y and shortened to `room` pixels. Returns its width."""
        font, metrics = _font(self.theme.px(size), bold)
        text = writable(" ".join(text[:400].splitlines()))
        if room is not None and self.width_of(text, size, bold) > room + 0.5:
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
        width = self.width_of(text, size, bold)
        self.painter.setFont(font)
        self.painter.setPen(QColor(colour or self.theme.ink))
        self.painter.drawText(QPointF(x - width * _SHIFT[align], y + metrics.capHeight() / 2), text)
        return width

    def rich(
        self,
        x: float,
        y: float,
        html: str,
        colour: Colour | None = None,
        size: float = 12,
        align: Align = "left",
        room: float | None = None,
    ) -> None:
        """One line of rich text, such as a kernel's formula, shrunk to fit `room`. Escape users' text first."""
        font = _font(self.theme.px(size), False)[0]
        laid_out = QStaticText(f"<nobr>{writable(html)}</nobr>")
        laid_out.setTextFormat(Qt.TextFormat.RichText)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.NoWrap)
        laid_out.setTextOption(option)
        laid_out.prepare(font=font)
        width, height = laid_out.size().width(), laid_out.size().height()
        shrink = min(1.0, max(room, 1) / width) if room is not None and width else 1.0
        self.painter.save()
        self.painter.translate(x - width * shrink * _SHIFT[align], y - height * shrink / 2)
        self.painter.scale(shrink, shrink)
        self.painter.setFont(font)
        self.painter.setPen(QColor(colour or self.theme.ink))
        self.painter.drawStaticText(0, 0, laid_out)
        self.painter.restore()

    def upright(self, x: float, y: float, text: str, colour: Colour | None, size: float, room: float) -> None:
        """A centred line that reads upwards."""
        self.painter.save()
        self.painter.translate(x, y)
        self.painter.rotate(-90)
        self.text(0, 0, text, colour, size, "centre", room=room)
        self.painter.restore()

    def wrapped(self, text: str, width: float, size: float = 12) -> list[str]:
        """The lines into which a paragraph breaks."""
        lines = [""]
        for word in text[:2000].split():
            if lines[-1] and self.width_of(f"{lines[-1]} {word}", size) > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
        return lines

    def leading(self, size: float = 12) -> float:
        return 1.4 * self.theme.px(size)

    def paragraph(
        self, rect: QRectF, text: str, colour: Colour | None = None, size: float = 12, align: Align = "left"
    ) -> float:
        """Wrapped text from the top of `rect`. Returns its height."""
        lines, x = self.wrapped(text, rect.width(), size), rect.left() + rect.width() * _SHIFT[align]
        for i, line in enumerate(lines):
            self.text(x, rect.top() + (i + 0.5) * self.leading(size), line, colour, size, align, room=rect.width())
        return len(lines) * self.leading(size)

    def _style(self, fill: Colour | None, edge: Colour | None, width: float = 1) -> None:
        self.painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else QColor(fill))
        self.painter.setPen(QPen(Qt.PenStyle.NoPen) if edge is None else self.pen(edge, width))

    def _in_pieces(self, line: Array, pen: QPen, dashed: bool) -> None:
        along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(line, axis=0).T))])
        keep = np.append(np.flatnonzero(np.diff(along[:-1] // 2.5, prepend=-1)), len(line) - 1)
        line, along = line[keep], along[keep]
        for i in range(0, len(line) - 1, _PIECE):
            if dashed:
                pen.setDashOffset(along[i] / pen.widthF())
                self.painter.setPen(pen)
            self.painter.drawPolyline(polygon(line[i : i + _PIECE + 1]))


def polygon(points: Array) -> QPolygonF:
    return pyqtgraph.functions.arrayToQPolygonF(points[:, 0], points[:, 1])


@lru_cache(4096)
def _width(text: str, pixels: int, bold: bool) -> float:
    return _font(pixels, bold)[1].horizontalAdvance(writable(text))


@lru_cache(64)
def _font(pixels: int, bold: bool) -> tuple[QFont, QFontMetricsF]:
    font = QFont()
    font.setPixelSize(max(1, pixels))
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)  # the same widths at any scale
    return font, QFontMetricsF(font)
