"""Qt's fonts for the painter's, with that of the lessons' formulas for mathematics."""

from functools import cache, lru_cache
from typing import NamedTuple

from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF

from kernel_explorer.drawing.mathematics import ENLARGED, font_file, runs
from kernel_explorer.drawing.painter import Font


class Typeface(NamedTuple):
    font: QFont
    metrics: QFontMetricsF


@cache
def mathematics_family() -> str:
    loaded = QFontDatabase.addApplicationFont(str(font_file()))
    return QFontDatabase.applicationFontFamilies(loaded)[0]


@lru_cache(64)
def typeface(font: Font) -> Typeface:
    face = QFont(font.family) if font.family else QFont()
    face.setPixelSize(max(1, font.pixels))
    face.setBold(font.bold)
    face.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)  # the same widths at any scale
    return Typeface(face, QFontMetricsF(face))


def pieces(text: str, font: Font) -> list[tuple[str, Typeface]]:
    if not font.typesets:
        return [(text, typeface(font))]
    italics = Font(round(ENLARGED * font.pixels), font.bold, mathematics_family())
    return [(piece, typeface(italics if is_mathematics else font)) for piece, is_mathematics in runs(text)]


@lru_cache(4096)
def text_width(text: str, font: Font) -> float:
    return sum(face.metrics.horizontalAdvance(piece) for piece, face in pieces(text, font))
