"""A painter that also notes where each piece of text lands, so that tests can find any that cannot be read."""

from dataclasses import dataclass
from itertools import combinations

from PySide6.QtCore import QRectF

from kernel_explorer.drawing.rect import Rect
from kernel_explorer.gui.painter import QtPainter, laid_out

SMALLEST = 7  # pixels of type
_LETTERS = 0.74  # the height of a capital, as a share of the type's size
_SLACK = 1  # pixel, for the air on either side of a glyph


@dataclass
class Text:
    words: str
    rect: Rect  # in the picture's own pixels
    visible: Rect  # the clip that it was drawn under
    pixels: float


class RecordingPainter(QtPainter):
    def __init__(self, qt, texts):
        super().__init__(qt)
        self.texts = texts

    def text(self, left, middle, text, font, colour):
        self._note(text, left, middle, self.text_width(text, font), font.pixels)
        super().text(left, middle, text, font, colour)

    def rich(self, x, y, html, font, colour, anchor, room):
        width = laid_out(html, font).size().width()
        shrink = min(1, room / width) if width else 1
        self._note(html, x - anchor * width * shrink, y, width * shrink, font.pixels * shrink)
        super().rich(x, y, html, font, colour, anchor, room)

    def _note(self, words, left, middle, width, pixels):
        if words.strip() and self.qt.opacity() > 0:
            box = QRectF(left + _SLACK, middle - _LETTERS * pixels / 2, width - 2 * _SLACK, _LETTERS * pixels)
            to_device, visible = self.qt.transform().mapRect, QRectF(self.qt.viewport())
            if self.qt.hasClipping():
                visible &= to_device(self.qt.clipBoundingRect())
            self.texts.append(Text(words, Rect(*to_device(box).getRect()), Rect(*visible.getRect()), pixels))


class _TextPainter(RecordingPainter):
    """It leaves out images and markers, which hold no text and take most of the time."""

    def image(self, rect, argb, smooth):
        pass

    def sprites(self, sprites, places, numbers):
        pass


def faults(texts):
    """A sentence for each text that is cut off, too small, or on top of another."""
    shown = [text for text in texts if text.rect.overlap(text.visible)]  # what is wholly out of view does no harm
    found = [f"{text.words!r} is clipped" for text in shown if not _inside(text.rect, text.visible)]
    found += [f"{text.words!r} is too small" for text in shown if text.pixels < SMALLEST]
    return found + [f"{a.words!r} overlaps {b.words!r}" for a, b in combinations(shown, 2) if a.rect.overlap(b.rect)]


def text_in_window(app, monkeypatch):
    """The texts of each picture on show, as the real window paints them."""
    found = []
    for picture in (app.canvas, app.window.side.picture):
        if picture.isVisible():
            found.append([])
            with monkeypatch.context() as patch:
                patch.setattr(
                    "kernel_explorer.gui.panes.picture.QtPainter", lambda qt, **_: _TextPainter(qt, found[-1])
                )
                picture.grab()
    return found


def _inside(rect, room):
    return room.contains(rect.left, rect.top) and room.contains(rect.right, rect.bottom)
