"""Which letters of a text are mathematics. On screen they are set in the italics of the lessons' formulas."""

import re
import unicodedata
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

ENLARGED = 1.2  # those italics are small for their size, beside a screen's sans-serif
# TeX between dollars. As in Pandoc, no space is just inside them and no digit follows, so that prices stay prices.
FORMULA = re.compile(r"(?<![\\$])\$(?!\s)(?:\\.|[^\\$])+(?<!\s)\$(?!\d)")
_WORD = re.compile(r"[^\W\d_ʰ-˿ᴬ-ᶿ⁰-₟²³¹½ⱼ]+")  # letters, but not those that are raised or lowered
_VARIABLES = frozenset("bcdfgknpuwxyzCK")
_GREEK = re.compile("[α-ω]")
_MARKUP = re.compile(r"(<su[bp]>.*?</su[bp]>|<[^>]*>|&\w+;|&#\w+;)")
_NUMBERED = re.compile(r"^x([1-9])\b")


def font_file() -> Path:
    """The typesetter's own font. It is found without importing the typesetter, which is slow to load."""
    package = find_spec("ziamath")
    assert package and package.origin
    return Path(package.origin).parent / "fonts" / "STIXTwoMath-Regular.ttf"


@lru_cache(4096)
def runs(text: str) -> tuple[tuple[str, bool], ...]:
    """The text in pieces, each with whether it is mathematics. Those that are have their letters in italics."""
    pieces, start = [], 0
    for word in _WORD.finditer(text):
        if _is_mathematics(word, text):
            pieces += [(text[start : word.start()], False), ("".join(map(_italic, word[0])), True)]
            start = word.end()
    return tuple(piece for piece in [*pieces, (text[start:], False)] if piece[0])


def typeset_html(html: str, family: str, pixels: int) -> str:
    """Rich text with its mathematics in this family, at the size that suits other type of so many pixels.

    Indices keep the plain font, since Qt would shift them by a share of this one's very tall line.
    """
    typeset, slanted = [], False
    for part in _MARKUP.split(html):
        if part in ("<i>", "</i>"):
            slanted = part == "<i>"
        elif _MARKUP.fullmatch(part):
            typeset.append(part)
        else:
            style = f"font-family:'{family}'; font-weight:400; font-size:{round(ENLARGED * pixels)}px"
            for text, is_mathematics in [("".join(map(_italic, part)), True)] if slanted else runs(part):
                typeset.append(f'<span style="{style}">{text}</span>' if is_mathematics else text)
    return "".join(typeset)


def with_subscript(title: str) -> str:
    """An axis named x1 is x₁."""
    return _NUMBERED.sub(lambda found: f"x{chr(ord('₀') + int(found[1]))}", title)


def with_minus(label: str) -> str:
    """A class named -1 is −1."""
    return re.sub(r"^-(?=[\d.]+$)", "−", label)


def _is_mathematics(word: re.Match[str], text: str) -> bool:
    """A capital that stands alone is more often a name, as of a class or a line. Greek prose has longer words."""
    letters, before, after = word[0], text[: word.start()], text[word.end() :]
    if letters == text:
        return len(text) == 1 and text.islower()
    if re.search(r"\w['’]$|\b[a-z]\.$", before) or re.match(r"\.[a-z]", after):  # as in "it'd" and "e.g."
        return False
    is_product = len(letters) <= 4 and bool(_GREEK.search(letters)) and not re.search("[α-ω]{3}|[ά-ίόύώ]", letters)
    return letters in _VARIABLES or is_product or before.endswith("ᵀ")


def _italic(letter: str) -> str:
    """Capital Greek letters stay upright, as in print."""
    name = unicodedata.name(letter, "")
    if letter == "h":  # Unicode has it elsewhere
        return "ℎ"
    if found := re.fullmatch(r"(?:LATIN (SMALL|CAPITAL)|GREEK (SMALL)) LETTER (\w+)", name):
        try:
            return unicodedata.lookup(f"MATHEMATICAL ITALIC {found[1] or found[2]} {found[3]}")
        except KeyError:
            return letter
    return letter
