"""TeX in the words that a user gives for a figure.

Each formula is replaced by one private character, which only this figure's painter knows. So views wrap and shorten
such words as they do any others, and no other text, such as a name from a data file, can be taken for TeX.
"""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple
from xml.etree import ElementTree

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen

from kernel_explorer.drawing.mathematics import ENLARGED, FORMULA
from kernel_explorer.drawing.painter import Font
from kernel_explorer.drawing.theme import Colour
from kernel_explorer.errors import InputError
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.gui.typefaces import typeface
from kernel_explorer.lessons.typeset import SIZE, TypesetFormula, typeset

_PRIVATE = range(0x100000, 0x10FFFE)
_MOST_ABOVE, _MOST_BELOW = 1.25, 0.7  # ems of the text from its baseline; a taller formula is shrunk
_BORDER = 1  # that the typesetter leaves round a formula, in its own units


class Formula(NamedTuple):
    typed: str  # with its dollars
    drawn: TypesetFormula

    @property
    def rise(self) -> float:
        """Of its top over the baseline. Its bottom may be above that too, as in m$^2$."""
        return -float(re.findall(r'viewBox="\S+ (\S+)', self.drawn.drawing)[0])

    def scale(self, pixels: float) -> float:
        above, below = self.rise - _BORDER, self.drawn.height - self.rise - _BORDER
        return pixels * min(ENLARGED / SIZE, _MOST_ABOVE / max(above, 1), _MOST_BELOW / max(below, 1))

    def size(self, pixels: float) -> tuple[float, float]:
        scale = self.scale(pixels)
        return (self.drawn.width - 2 * _BORDER) * scale, (self.drawn.height - 2 * _BORDER) * scale


Formulas = Mapping[str, Formula]  # by the character that stands for each


def formulas_in(texts: Iterable[str], other_texts: Iterable[str] = ()) -> Formulas:
    """An InputError for one that cannot be typeset. Their characters occur in none of the texts."""
    texts = list(texts)
    found = dict.fromkeys(each for text in texts for each in FORMULA.findall(text))
    used = {character for group in (texts, other_texts) for text in group for character in text} if found else set()
    unused = (character for character in map(chr, _PRIVATE) if character not in used)
    return {character: Formula(typed, _typeset(typed)) for typed, character in zip(found, unused, strict=False)}


def with_characters(text: str, formulas: Formulas) -> str:
    characters = {formula.typed: character for character, formula in formulas.items()}
    return FORMULA.sub(lambda found: characters[found[0]], text)


def as_typed(text: str, formulas: Formulas) -> str:
    return "".join(formulas[character].typed if character in formulas else character for character in text)


def _typeset(typed: str) -> TypesetFormula:
    braces = re.sub(r"\\.|[^{}]", "", typed)
    while "{}" in braces:
        braces = braces.replace("{}", "")
    if braces:  # the typesetter would guess
        raise InputError(f"The formula {typed[:60]} cannot be read. Check its braces.")
    try:
        return typeset(re.sub(r"(?<!\\)%", r"\\%", typed[1:-1]))  # which would else begin a comment
    except InputError as error:
        reason = str(error).replace("lessons do not", "figures do not")
        raise InputError(reason[0].upper() + reason[1:]) from error


class FormulaPainter(QtPainter):
    """An export's painter, which draws formulas as outlines and the words between them as text."""

    def __init__(self, qt: QPainter, formulas: Formulas) -> None:
        super().__init__(qt, exact=True)
        self._formulas = formulas

    def text_width(self, text: str, font: Font) -> float:
        return sum(self._width(piece, font) for piece in self._pieces(text))

    def shortened(self, text: str, font: Font, room: float) -> str:
        if self._formulas.keys().isdisjoint(text):
            return super().shortened(text, font, room)
        while text and self.text_width(f"{text}…", font) > room:
            text = text[:-1]
        return f"{text}…"

    def text(self, left: float, middle: float, text: str, font: Font, colour: Colour) -> None:
        if self._formulas.keys().isdisjoint(text):
            return super().text(left, middle, text, font, colour)
        for piece in self._pieces(text):
            if piece in self._formulas:
                self._draw_formula(left, middle, self._formulas[piece], font, colour)
            elif words := piece.strip():  # readers of SVG differ over spaces at the ends
                super().text(left + self._width(piece[: piece.index(words)], font), middle, words, font, colour)
            left += self._width(piece, font)

    def rich(self, x: float, y: float, markup: str, font: Font, colour: Colour, anchor: float, room: float) -> None:
        for character, formula in self._formulas.items():
            markup = markup.replace(character, html.escape(formula.typed))
        super().rich(x, y, markup, font, colour, anchor, room)

    def _pieces(self, text: str) -> list[str]:
        return re.split(f"([{''.join(self._formulas)}])", text) if self._formulas else [text]

    def _width(self, piece: str, font: Font) -> float:
        formula = self._formulas.get(piece)
        return formula.size(font.pixels)[0] if formula else super().text_width(piece, font)

    def _draw_formula(self, left: float, middle: float, formula: Formula, font: Font, colour: Colour) -> None:
        scale, (name, opacity) = formula.scale(font.pixels), (colour, 1.0) if isinstance(colour, str) else colour
        with self._saved():
            self.qt.setOpacity(self.qt.opacity() * opacity)
            self.qt.translate(left, middle + typeface(font).metrics.capHeight() / 2)
            self.qt.scale(scale, scale)
            for outline in _outlines(formula.drawn):
                self.qt.fillPath(outline, QColor(name))


def _outlines(drawn: TypesetFormula) -> Iterator[QPainterPath]:
    """Its shapes, from the left end of its baseline. Qt's own reader of SVG would put a black edge round each."""
    for shape in ElementTree.fromstring(drawn.svg("black")):
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        steps: dict[str, Callable[..., None]] = {"M": path.moveTo, "L": path.lineTo, "Q": path.quadTo}
        for letter, numbers in re.findall("([MLQ])([^MLQZ]*)", shape.get("d", "")):
            steps[letter](*map(float, numbers.split()))
        if shape.tag.endswith("rect") and shape.get("fill") in ("black", "none"):  # a rule or a box, but no backdrop
            path.addRect(QRectF(*(float(shape.attrib[name]) for name in ("x", "y", "width", "height"))))
        if width := shape.get("stroke-width"):
            path = QPainterPathStroker(QPen(QColor(), float(width))).createStroke(path)
        yield path
