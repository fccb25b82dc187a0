"""Text on a canvas: its fonts, its widths, and the pieces of a line of rich text."""

import html
import re
from functools import lru_cache
from typing import NamedTuple

from kernel_explorer.drawing.mathematics import ENLARGED, runs, typeset_html
from kernel_explorer.drawing.painter import Font

_GUESS = 0.6  # ems, for a character that the page has yet to measure
_INDEX_SIZE = 0.7
_LEVELS = {"sup": 1, "sub": -1}
_TAG = re.compile(r"<(/?)(\w+)[^>]*>")


class TextPiece(NamedTuple):
    text: str
    face: str  # "plain", "bold" or "mathematics"
    pixels: float
    bold: bool = False  # the mathematics has no bold face, but may be tinted
    level: int = 0  # 1 for an exponent, and −1 for an index


class TextWidths:
    """The page measures each character once. It paints without kerning, so a text is as wide as its characters."""

    def __init__(self) -> None:
        self._ems: dict[str, dict[str, float]] = {"plain": {}, "bold": {}, "mathematics": {}}
        self._asked: set[str] = set()
        self._unasked = set(map(chr, range(32, 127)))
        self.of_text = lru_cache(4096)(self._of_text)

    def of_piece(self, piece: TextPiece) -> float:
        ems = self._ems[piece.face]
        self._unasked.update(set(piece.text) - self._asked)
        return piece.pixels * sum(ems.get(character, _GUESS) for character in piece.text)

    def take_unasked(self) -> str:
        """The characters that the page should measure now."""
        characters, self._unasked = "".join(self._unasked), set()
        self._asked.update(characters)
        return characters

    def learn(self, ems: dict[str, dict[str, float]]) -> None:
        """By face and character."""
        for face, measured in ems.items():
            self._ems[face].update(measured)
        self.of_text.cache_clear()

    def _of_text(self, text: str, font: Font) -> float:
        return sum(map(self.of_piece, plain_pieces(text, font)))


@lru_cache(4096)
def plain_pieces(text: str, font: Font) -> tuple[TextPiece, ...]:
    parts = runs(text) if font.typesets else ((text, False),)
    return tuple(_piece(part, font, is_mathematics) for part, is_mathematics in parts)


@lru_cache(256)
def rich_pieces(markup: str, font: Font) -> tuple[TextPiece, ...]:
    """Of the few tags that a kernel's formula has."""
    pieces, open_tags, start = [], list[str](), 0
    markup = typeset_html(markup, "", font.pixels) + "<end>"
    for tag in _TAG.finditer(markup):
        if text := html.unescape(markup[start : tag.start()]):
            piece = _piece(text, font._replace(bold=font.bold or "b" in open_tags), "span" in open_tags)
            levels = [_LEVELS[name] for name in open_tags if name in _LEVELS]
            pieces.append(piece._replace(pixels=_INDEX_SIZE * piece.pixels, level=levels[0]) if levels else piece)
        open_tags, start = open_tags[:-1] if tag[1] else [*open_tags, tag[2]], tag.end()
    return tuple(pieces)


def _piece(text: str, font: Font, is_mathematics: bool) -> TextPiece:
    if is_mathematics:
        return TextPiece(text, "mathematics", round(ENLARGED * font.pixels), font.bold)
    return TextPiece(text, "bold" if font.bold else "plain", font.pixels, font.bold)
