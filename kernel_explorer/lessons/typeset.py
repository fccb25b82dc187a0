"""LaTeX formulas as SVG outlines."""

import re
from dataclasses import dataclass
from functools import lru_cache

from kernel_explorer.errors import InputError
from kernel_explorer.process import logging_kept

SIZE = 16  # the em, in the drawing's units
ON_SCREEN = {"formula": 1.2, "display": 1.25}  # ems of the text, by the kind of run: the face is small for its size
MAX_LENGTH = 400
_MOST_NESTED = 8
_MOST_WIDTH, _MOST_HEIGHT = 80 * SIZE, 16 * SIZE
_INK = "#010203"  # stands for the colour, which is filled in later
_SIGNS = {"-": "−", "+": "+", r"\pm": "±"}
# Macros can grow without bound, and the others point outside the formula.
_REFUSED = re.compile(r"\\(\w*(?:command|environment)|[egx]?def|let|Declare\w*|href|url|input|include\w*)(?![a-zA-Z])")


@dataclass(frozen=True)
class TypesetFormula:
    drawing: str
    width: float
    height: float
    depth: float  # below the baseline
    mathml: str

    def svg(self, colour: str) -> bytes:
        return self.drawing.replace(_INK, colour).encode()


@lru_cache(maxsize=1000)
@logging_kept()
def typeset(tex: str, display: bool = False) -> TypesetFormula:
    """`display` is for a formula on a line of its own, with full-size fractions and sums."""
    ellipsis = "…" if len(tex) > 40 else ""
    shown = f"the formula ${' '.join(tex.split())[:40]}{ellipsis}$"
    if len(tex) > MAX_LENGTH or _nesting(tex) > _MOST_NESTED:
        raise InputError(f"{shown} is too long or too deeply nested. Split it up.")
    if refused := _REFUSED.search(tex):
        raise InputError(f"{shown} uses {refused[0]}, which lessons do not allow.")
    if re.search(r"\de\+?\d|\d{4}[\d.]*\s*(?:em|ex|pt|px|mu|cm|mm|in|pc)\b", tex.replace(r"\text", " ")):
        raise InputError(f"{shown} has a length or an exponent out of bounds. Write 10^{{6}} for 1e6.")
    import ziamath

    svg2, ziamath.config.svg2 = ziamath.config.svg2, False  # Qt cannot draw <symbol>
    try:
        root = ziamath.Latex(_spaced(tex), size=SIZE, inline=not display, color=_INK)
        drawing = root.svg()
        _, top, width, height = map(float, re.findall(r'viewBox="([^"]*)"', drawing)[0].split())
    except Exception as error:  # the parser has no error class of its own
        raise InputError(f"{shown} cannot be read. Check its braces.") from error
    finally:
        ziamath.config.svg2 = svg2
    if unknown := re.search(r">(\\[a-zA-Z]+)<", mathml := root.mathmlstr()):
        raise InputError(f"{shown} has an unknown command, {unknown[1][:30]}.")
    if not (0 < width <= _MOST_WIDTH and 0 < height <= _MOST_HEIGHT):
        raise InputError(f"{shown} is too large. Split it up.")
    return TypesetFormula(drawing, width, height, min(height, max(0.0, top + height)), mathml)


def _spaced(tex: str) -> str:
    """The typesetter spaces a sign, and the dot of k(x, ·), like an operation, and crowds a sum. TeX does neither."""
    tex = re.sub(r"(?<=[=(,])\s*(-|\+|\\pm\b)\s*", lambda sign: rf" \text{{{_SIGNS[sign[1]]}}}", tex)
    tex = re.sub(r"\\cdot\s*\)", r"\\text{·})", tex)
    return re.sub(r"\\sum(?:[_^](?:\w|\{[^{}]*\}))+(?![_^])", lambda found: rf"\,{found[0]}\,", tex)


def _nesting(tex: str) -> int:
    depth = deepest = 0
    for mark in re.findall(r"[{}]|\\left|\\right", tex):
        depth += 1 if mark in ("{", r"\left") else -1
        deepest = max(deepest, depth)
    return deepest
