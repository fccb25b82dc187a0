"""Cutting a text in any script into the words that the bag of words counts."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

# How Unicode's names begin for the letters of scripts that put no spaces between words.
_IDEOGRAPHS = ("CJK ", "IDEOGRAPHIC ", "YI ")
_UNSPACED = (
    *("HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "BOPOMOFO"),
    *("THAI ", "LAO ", "KHMER ", "MYANMAR ", "TAI ", "NEW TAI LUE ", "JAVANESE ", "BALINESE "),
)
_JOINERS = "\u200c\u200d"  # they change how letters are drawn, and not the word


def words(text: str) -> list[str]:
    """Runs of letters, digits and underscores, in lower case, with their combining marks.

    Where a script has no spaces, each pair of neighbouring letters stands for a word, and so does each ideograph.
    """
    if text.isascii():
        return re.findall(r"\w+", text.lower())
    text = unicodedata.normalize("NFC", text).replace("İ", "I")  # whose dot would outlive lower-casing
    text = unicodedata.normalize("NFC", text.lower())
    text = re.sub(f"(?<=[^\0-\u036f])[{_JOINERS}]+", "", text)
    kinds, found = "".join(map(_kind, text)), []
    for run in re.finditer("(w[wm]*)|[iu][ium]*", kinds):
        if run[1]:
            found.append(text[run.start() : run.end()])
            continue
        spans = [letter.span() for letter in re.compile("[iu]m*").finditer(kinds, *run.span())]
        found += [text[start:end] for start, end in spans if kinds[start] == "i" or len(spans) == 1]
        found += [text[start:end] for (start, _), (_, end) in pairwise(spans)]
    return found


@cache
def _kind(character: str) -> str:
    """m for a mark, i for an ideograph, u for another letter of a script without spaces, w for the rest of a word."""
    name = unicodedata.name(character, "")
    if unicodedata.category(character) in ("Mn", "Mc") and not name.startswith("VARIATION SELECTOR"):
        return "m"
    if not (character.isalnum() or character == "_"):
        return " "
    if name.startswith(_IDEOGRAPHS):
        return "i"
    return "u" if character.isalpha() and name.startswith(_UNSPACED) else "w"
