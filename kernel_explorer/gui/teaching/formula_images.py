"""Typeset formulas as images that sit on a line of text."""

import math
from functools import lru_cache

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from kernel_explorer.lessons.typeset import TypesetFormula


@lru_cache(maxsize=100)
def font_descending(family: str, depth: int) -> QFont:
    """Qt sinks a picture below the baseline by its font's descent, so a formula gets a font that sinks it enough."""
    font = QFont(family)
    for pixels in range(max(1, 2 * depth), 12 * depth + 2):
        font.setPixelSize(pixels)
        if QFontMetrics(font).descent() >= depth:
            break
    return font


@lru_cache(maxsize=100)
def _renderer(formula: TypesetFormula, tint: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(formula.svg(tint)))


@lru_cache(maxsize=300)
def formula_image(formula: TypesetFormula, tint: str, zoom: float, ascent: int, descent: int, density: float) -> QImage:
    width, height = math.ceil(formula.width * zoom), ascent + descent
    picture = QImage(round(width * density), round(height * density), QImage.Format.Format_ARGB32_Premultiplied)
    picture.setDevicePixelRatio(density)
    picture.fill(Qt.GlobalColor.transparent)
    top = ascent - (formula.height - formula.depth) * zoom
    with QPainter(picture) as painter:
        _renderer(formula, tint).render(painter, QRectF(0, top, formula.width * zoom, formula.height * zoom))
    return picture
