"""The painter protocol on a QPainter, which serves the screen, PNG, SVG and PDF alike."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPixmap, QStaticText, QTextOption
from shiboken6 import wrapInstance

from kernel_explorer import jit
from kernel_explorer.analysis.polylines import simplified
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.mathematics import typeset_html
from kernel_explorer.drawing.painter import Font, Painter, Pen, Sprites
from kernel_explorer.drawing.pixels import stamped, stretched
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Colour
from kernel_explorer.gui.typefaces import mathematics_family, pieces, text_width, typeface

_asked = os.environ.pop("PYQTGRAPH_QT_LIB", None)  # without it, pyqtgraph binds to the Qt that is already imported
from pyqtgraph.functions import arrayToQPolygonF  # noqa: E402

if _asked is not None:
    os.environ["PYQTGRAPH_QT_LIB"] = _asked

LayerCache = dict[str, tuple[object, QImage]]  # by name: the key that a layer was painted for, and its picture

_PIECE = 32  # Qt strokes a long antialiased path ten times faster in pieces
_STRAY = 0.12  # device pixels by which a line on the screen may leave its vertices
_CROWD = 500  # sprites, from which it is quicker to stamp them on a sheet and lay that on the picture
_CAPS = {"flat": Qt.PenCapStyle.FlatCap, "round": Qt.PenCapStyle.RoundCap}
_HINT = QPainter.RenderHint
_PREMULTIPLIED = QImage.Format.Format_ARGB32_Premultiplied


class QtPainter(Painter):
    def __init__(self, qt: QPainter, exact: bool = False, layers: LayerCache | None = None) -> None:
        self.qt, self.exact, self._layers = qt, exact, layers
        self._density = qt.device().devicePixelRatioF()
        qt.setRenderHints(_HINT.Antialiasing | _HINT.TextAntialiasing)

    @contextmanager
    def clipped(self, rect: Rect, opacity: float) -> Iterator[None]:
        with self._saved():
            self.qt.setClipRect(QRectF(*rect).toRect(), Qt.ClipOperation.IntersectClip)
            self.qt.setOpacity(self.qt.opacity() * opacity)
            yield

    @contextmanager
    def turned(self, x: float, y: float, degrees: float) -> Iterator[None]:
        with self._saved():
            self.qt.translate(x, y)
            self.qt.rotate(degrees)
            yield

    def lines(self, lines: Iterable[Array], pen: Pen) -> None:
        stroke = _pen(pen)
        if not pen.dashes and stroke.color().alpha() == 255:
            stroke.setCapStyle(Qt.PenCapStyle.SquareCap)  # closes the seams between pieces
        self.qt.setPen(stroke)
        for line in map(self._thinned, lines):
            if len(line) > _PIECE and not self.exact and pen.width * self._density > 1:
                self._in_pieces(line, stroke, bool(pen.dashes))
            elif len(line) > 1:
                self.qt.drawPolyline(arrayToQPolygonF(*line.T))

    def segments(self, ends: ArrayLike, pen: Pen) -> None:
        self.qt.setPen(_pen(pen))
        table = _table_for_qt(np.asarray(ends, float))
        if len(table):
            first: Any = wrapInstance(table.ctypes.data, QLineF)
            self.qt.drawLines(first, len(table))

    def polygon(self, outline: Array, fill: Colour | None, pen: Pen | None) -> None:
        self._style(fill, pen)
        outline = self._thinned(outline)
        few = len(outline) < _PIECE
        self.qt.drawPolygon([QPointF(x, y) for x, y in outline.tolist()] if few else arrayToQPolygonF(*outline.T))

    def box(self, rect: Rect, fill: Colour | None, pen: Pen | None, radius: float) -> None:
        self._style(fill, pen)
        self.qt.drawRoundedRect(QRectF(*rect), radius, radius)

    def circle(self, x: float, y: float, radius: float, fill: Colour | None, pen: Pen | None) -> None:
        self._style(fill, pen)
        self.qt.drawEllipse(QPointF(x, y), radius, radius)

    def image(self, rect: Rect, argb: Array, smooth: bool) -> None:
        if self.exact and not smooth:  # viewers of SVG and PDF blur small images whatever they are told
            repeat = max(1, int(min(1200, 6 * max(rect.width, rect.height))) // max(argb.shape))
            argb = argb.repeat(repeat, axis=0).repeat(repeat, axis=1)
        argb = np.ascontiguousarray(argb)
        kind = QImage.Format.Format_RGB32 if argb.min() >= 0xFF000000 else QImage.Format.Format_ARGB32
        image = QImage(argb.data, argb.shape[1], argb.shape[0], kind)
        if image.hasAlphaChannel() and not self.exact:  # or else Qt converts each pixel after stretching
            image = image.convertToFormat(_PREMULTIPLIED)
        as_it_is = (rect.height * self._density, rect.width * self._density) == argb.shape and not self.exact
        if smooth and not as_it_is and (window := self._window(rect)):
            self._lay(stretched(_pixels(image), self._on_device(QRectF(*rect)), window), window)
            return
        with self._aliased(smooth):
            self.qt.drawImage(QRectF(*rect), image.copy() if self.exact else image)

    def sprites(self, sprites: Sprites, places: Array, numbers: Array) -> None:
        atlas = _Atlas(sprites, self._density)
        atlas.paint(numbers)
        middles = np.rint(places * self._density)
        if len(places) >= _CROWD and (window := self._window(_around(places, atlas.reach), 2 * atlas.reach)):
            origin = self.qt.deviceTransform().map(QPointF(0, 0))
            corners = middles + np.rint([origin.x(), origin.y()]) - atlas.squares[:, 2:].take(numbers, axis=0) // 2
            self._lay(stamped(_pixels(atlas.image), atlas.squares, numbers, corners, window), window)
            return
        with self._aliased():
            atlas.draw(self.qt, middles / self._density, numbers)

    def text_width(self, text: str, font: Font) -> float:
        return text_width(text, font)

    def shortened(self, text: str, font: Font, room: float) -> str:
        metrics = typeface(font).metrics
        wider_by = text_width(text, font) - metrics.horizontalAdvance(text)
        return metrics.elidedText(text, Qt.TextElideMode.ElideRight, room - max(0.0, wider_by))

    def text(self, left: float, middle: float, text: str, font: Font, colour: Colour) -> None:
        baseline = middle + typeface(font).metrics.capHeight() / 2
        self.qt.setPen(_colour(colour))
        for piece, face in pieces(text, font):
            self.qt.setFont(face.font)
            self.qt.drawText(QPointF(left, baseline), piece)
            left += face.metrics.horizontalAdvance(piece)

    def rich(self, x: float, y: float, html: str, font: Font, colour: Colour, anchor: float, room: float) -> None:
        line = laid_out(html, font)
        width, height = line.size().width(), line.size().height()
        shrink = room / width if width > room else 1.0
        with self._saved():
            self.qt.translate(x - width * shrink * anchor, y - height * shrink / 2)
            self.qt.scale(shrink, shrink)
            self.qt.setFont(typeface(font).font)
            self.qt.setPen(_colour(colour))
            self.qt.drawStaticText(0, 0, line)

    def cached(self, name: str, rect: Rect, key: object, paint: Callable[[Painter], None]) -> None:
        if self._layers is None:
            paint(self)
            return
        key, size = (key, rect, self._density), (QRectF(*rect).size() * self._density).toSize()
        known, image = self._layers.pop(name, (None, QImage()))
        if known != key:
            if image.size() != size:
                image = QImage(size, _PREMULTIPLIED)
            image.setDevicePixelRatio(self._density)
            image.fill(Qt.GlobalColor.transparent)
            with QPainter(image) as layer:
                layer.translate(-rect.left, -rect.top)
                paint(QtPainter(layer))
        self._layers[name] = key, image
        self.qt.drawImage(QPointF(rect.left, rect.top), image)

    @contextmanager
    def _saved(self) -> Iterator[None]:
        self.qt.save()
        try:
            yield
        finally:
            self.qt.restore()

    @contextmanager
    def _aliased(self, smooth_images: bool = False) -> Iterator[None]:
        self.qt.setRenderHint(_HINT.SmoothPixmapTransform, smooth_images)
        self.qt.setRenderHint(_HINT.Antialiasing, False)
        yield
        self.qt.setRenderHint(_HINT.Antialiasing, True)
        self.qt.setRenderHint(_HINT.SmoothPixmapTransform, False)

    def _window(self, rect: Rect, margin: float = 0) -> Rect | None:
        """The device's pixels under `rect`, up to `margin` beyond those on show; None if Qt must paint them itself."""
        transform = self.qt.deviceTransform()
        if self.exact or not jit.ready() or not transform.m11() == transform.m22() == self._density:
            return None
        shown = self.qt.clipBoundingRect() if self.qt.hasClipping() else self._bounds()
        wanted = shown.adjusted(-margin, -margin, margin, margin) & QRectF(*rect)
        left, top, right, bottom = np.floor(self._on_device(wanted).corners + 0.5).ravel().tolist()
        return Rect(left, top, right - left, bottom - top) if left < right and top < bottom else None

    def _on_device(self, rect: QRectF) -> Rect:
        mapped = self.qt.deviceTransform().mapRect(rect)
        return Rect(mapped.x(), mapped.y(), mapped.width(), mapped.height())

    def _bounds(self) -> QRectF:
        return self.qt.worldTransform().inverted()[0].mapRect(QRectF(self.qt.window()))

    def _lay(self, pixels: Array, window: Rect) -> None:
        image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], _PREMULTIPLIED)
        with self._aliased():
            self.qt.drawImage(self.qt.deviceTransform().inverted()[0].mapRect(QRectF(*window)), image)

    def _style(self, fill: Colour | None, pen: Pen | None) -> None:
        self.qt.setBrush(Qt.BrushStyle.NoBrush if fill is None else _colour(fill))
        self.qt.setPen(QPen(Qt.PenStyle.NoPen) if pen is None else _pen(pen))

    def _thinned(self, line: Array) -> Array:
        return line if self.exact or len(line) <= _PIECE else simplified(line, _STRAY / self._density)

    def _in_pieces(self, line: Array, pen: QPen, dashed: bool) -> None:
        along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(line, axis=0).T))]) if dashed else None
        for i in range(0, len(line) - 1, _PIECE):
            if along is not None:
                pen.setDashOffset(along[i] / pen.widthF())
                self.qt.setPen(pen)
            self.qt.drawPolyline(arrayToQPolygonF(*line[i : i + _PIECE + 1].T))


@lru_cache(32)
class _Atlas:
    """Sprites on one image, each painted on first use, so that one call draws any number of them."""

    def __init__(self, sprites: Sprites, density: float) -> None:
        self.sprites, self.density = sprites, density
        size = 2 * (sprites.reaches * density + 2.5).astype(np.int64)
        self.reach = float(size.max() / 2 + 1) / density
        self.middles = (np.column_stack(np.divmod(np.arange(len(size)), 12)[::-1]) + 0.5) * size.max()
        self.squares = np.column_stack([self.middles - size[:, None] / 2, size]).astype(np.int64, order="C")
        width, height = (self.middles.max(axis=0) + size.max() / 2).astype(int).tolist()
        self.image = QImage(width, height, _PREMULTIPLIED)
        self.image.fill(Qt.GlobalColor.transparent)
        self.ready = np.zeros(len(size), bool)
        # Qt's fragment is x, y; the source's left, top, width and height; two scales, a rotation and an opacity.
        self._fragments = np.tile([0, 0, 0, 0, 0, 0, 1 / density, 1 / density, 0, 1], (len(size), 1))
        self._fragments[:, 2:6] = np.column_stack([self.squares, size])
        self._pixmap: QPixmap | None = None  # a copy of the image

    def paint(self, numbers: Array) -> None:
        for number in set(numbers[~self.ready[numbers]].tolist()):
            with QPainter(self.image) as sprite:
                sprite.translate(*self.middles[number].tolist())
                sprite.scale(self.density, self.density)
                self.sprites.draw(QtPainter(sprite), number)
            self.ready[number], self._pixmap = True, None

    def draw(self, qt: QPainter, places: Array, numbers: Array) -> None:
        if self._pixmap is None:
            self._pixmap = QPixmap.fromImage(self.image)
        table = _table_for_qt(self._fragments.take(numbers, axis=0))
        table[:, 0], table[:, 1] = places.T
        first: Any = wrapInstance(table.ctypes.data, QPainter.PixmapFragment)
        qt.drawPixmapFragments(first, len(table), self._pixmap)


def _table_for_qt(values: Array) -> Array:
    """A copy that starts 8 bytes past a multiple of 16, where no Qt object has ever started.

    For an address that it knows, wrapInstance returns the old wrapper, even if Qt has since deleted that object.
    """
    memory = np.empty(values.size + 1)
    start = 0 if memory.ctypes.data % 16 else 1
    table = memory[start : start + values.size].reshape(values.shape)
    table[...] = values
    return table


def _pixels(image: QImage) -> Array:
    """The image's own memory, which lasts only as long as it does."""
    return np.frombuffer(image.bits(), np.uint32).reshape(image.height(), image.width())


def _around(places: Array, reach: float) -> Rect:
    x, y = places.T
    return Rect.between(x.min() - reach, y.min() - reach, x.max() + reach, y.max() + reach)


@lru_cache(256)
def laid_out(html: str, font: Font) -> QStaticText:
    html = typeset_html(html, mathematics_family(), font.pixels) if font.typesets else html
    line, option = QStaticText(f"<nobr>{html}</nobr>"), QTextOption()
    line.setTextFormat(Qt.TextFormat.RichText)
    option.setWrapMode(QTextOption.WrapMode.NoWrap)
    line.setTextOption(option)
    line.prepare(font=typeface(font).font)
    return line


@lru_cache(256)
def _colour(colour: Colour) -> QColor:
    if isinstance(colour, str):
        return QColor(colour)
    made = QColor(colour.name)
    made.setAlphaF(colour.alpha)
    return made


def _pen(pen: Pen) -> QPen:
    made = QPen(_colour(pen.colour), pen.width, Qt.PenStyle.SolidLine, _CAPS[pen.cap])
    if pen.dashes:
        made.setDashPattern(pen.dashes)
    return made
