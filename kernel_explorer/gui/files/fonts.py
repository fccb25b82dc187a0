"""The font of a figure: finding it, and naming a fallback for a reader who lacks it."""

import difflib
import html
import re
from functools import cache

from PySide6.QtGui import QFont, QFontDatabase, QFontInfo

from kernel_explorer.errors import InputError

_GENERIC = {
    "serif": QFont.StyleHint.Serif,
    "sans-serif": QFont.StyleHint.SansSerif,
    "monospace": QFont.StyleHint.Monospace,
}
# Fonts that were drawn to stand in for one another, with the same widths.
_TWINS = (
    ("Times", "Times New Roman", "Liberation Serif", "Nimbus Roman", "TeX Gyre Termes", "Tinos"),
    ("Helvetica", "Arial", "Liberation Sans", "Nimbus Sans", "TeX Gyre Heros", "Arimo"),
    ("Courier", "Courier New", "Liberation Mono", "Nimbus Mono PS", "TeX Gyre Cursor", "Cousine"),
)
_SERIFS = re.compile(
    "serif|times|roman|termes|tinos|georgia|palatino|garamond|cambria|book|charter|libertin|stix", re.I
)


def families() -> list[str]:
    return [name for name in QFontDatabase.families() if not QFontDatabase.isPrivateFamily(name)]


def installed(name: str) -> str:
    """The family that this name stands for here; empty if there is none."""
    wanted = name.strip().casefold()
    if wanted in _GENERIC:
        font = QFont(wanted)
        font.setStyleHint(_GENERIC[wanted])
        return QFontInfo(font).family()
    known = {family.split(" [")[0].casefold(): family for family in families()}  # Qt adds the foundry in brackets
    twins = next((group for group in _TWINS if wanted in map(str.casefold, group)), ())
    return next((known[each] for each in map(str.casefold, (wanted, *twins)) if each in known), "")


def require_font(name: str) -> None:
    if name and not installed(name):
        near = [*difflib.get_close_matches(name.title(), families(), 3, 0.4), *_GENERIC]
        raise InputError(f"The font {name!r:.60} is not installed. Try {', '.join(near)}.")


def with_fallbacks(svg: str) -> str:
    """Each font that the drawing names, followed by its generic kind."""

    @cache
    def listed(name: str) -> str:
        asked = QFontInfo(QFont(html.unescape(name)))
        family = re.sub("['\\\\]", "", asked.family().split(" [")[0])
        serif = _SERIFS.search(family) and "sans" not in family.casefold()
        generic = "monospace" if asked.fixedPitch() else "serif" if serif else "sans-serif"
        return f"'{html.escape(family)}', {generic}"

    return re.sub(r'(<[a-z]+\b[^<>]*?\sfont-family=")([^"]*)"', lambda found: f'{found[1]}{listed(found[2])}"', svg)
