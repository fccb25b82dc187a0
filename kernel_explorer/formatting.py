"""Numbers, counts and users' text, made fit to show."""

import re

import numpy as np

# What XML forbids even as a character reference, and the other controls and non-characters, which have no glyph.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")


def counted(count: int, noun: str) -> str:
    """'1 point', '2,000 points'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """A file's text on one line, with nothing in it that could steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def number(value: float, digits: int = 3) -> str:
    """A number as people write it: 0.52, −3, 1e6, ∞."""
    if np.isinf(value):
        return "∞" if value > 0 else "−∞"
    rounded = float(f"{value:.{digits}g}") + 0.0
    if rounded == 0 or np.isnan(rounded) or 1e-3 <= abs(rounded) < max(1e5, 10.0**digits):
        return f"{rounded:.15g}".replace("-", "−")
    mantissa, exponent = f"{rounded:.{digits - 1}e}".split("e")
    return f"{float(mantissa):.15g}e{int(exponent)}".replace("-", "−")


def per_cent(value: float) -> str:
    """A share in per cent, which is never rounded to 0% or 100%."""
    percent = min(99.9, max(0.1, 100 * value)) if 0 < value < 1 else 100 * value
    return f"{number(round(percent, 1))}%"


def writable(text: str) -> str:
    r"""For SVG, PDF and HTML. Each forbidden character is spelt out, as in \x07, so that labels still differ."""
    return _UNWRITABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def file_stem(text: str) -> str:
    """A user's words as a name that every system allows, and that leads to no other folder."""
    return "".join(character if character.isalnum() or character in " -_" else "-" for character in text[:60])
