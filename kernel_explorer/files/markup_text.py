"""Users' text, made fit for SVG, PDF and HTML."""

import re

# What XML forbids even as a character reference, and the other controls and non-characters, which have no glyph.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")


def writable(text: str) -> str:
    r"""Each such character is spelt out, as in \x07, so that labels that differ still look different."""
    return _UNWRITABLE.sub(lambda found: ascii(found[0])[1:-1], text)
