"""Text for a console or a pipe, which may know only a few letters, and whose numbers a script may read."""

import codecs
import re
import sys
import unicodedata
from typing import TextIO

_MINUS = re.compile(r"−(?=[\d.∞])")
_SPELT = {
    "−": "-", "–": "-", "—": "-", "·": "*", "×": "x", "‖": "||", "≤": "<=", "≥": ">=", "≈": "~", "±": "+/-",
    "√": "sqrt", "“": '"', "”": '"', "‘": "'", "’": "'", "▸": ">", "→": "->", "²": "^2", "³": "^3", "ß": "ss",
}  # fmt: skip


def ascii_signs(text: str) -> str:
    return _MINUS.sub("-", text).replace("∞", "inf")


def say(text: str, file: TextIO | None = None) -> None:
    print(ascii_signs(text), file=file)


def spell_out_missing_characters() -> None:
    """Where a stream's encoding has no γ, it gets 'gamma'."""
    codecs.register_error("spell-out", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="spell-out")


def _spell_out(error: UnicodeError) -> tuple[str | bytes, int]:
    if not isinstance(error, UnicodeEncodeError):  # the stream is also being read
        return codecs.replace_errors(error)
    return "".join(map(_spelt, error.object[error.start : error.end])), error.end


def _spelt(character: str) -> str:
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, "")):
        case, name = greek.groups()
        name = name.replace("LAMDA", "LAMBDA")
        return name.lower() if case == "SMALL" else name.title()
    plain = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _SPELT.get(character) or plain or ascii(character)[1:-1]
