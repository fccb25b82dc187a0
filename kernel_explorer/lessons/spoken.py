"""A lesson's text for a screen reader, with its formulas in words."""

import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from xml.etree.ElementTree import Element, fromstring

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.prose import TextBlock, TextRun
from kernel_explorer.lessons.typeset import typeset

_WORDS = {
    "=": "equals", "+": "plus", "−": "minus", "-": "minus", "±": "plus or minus", "·": "dot", "⋅": "dot", "×": "times",
    "/": "over", "<": "is less than", ">": "is greater than", "≤": "is at most", "≥": "is at least", "≠": "is not",
    "∑": "the sum", "∞": "infinity", "!": "factorial", "⊤": "transposed", "↦": "maps to", "…": "and so on",
    "⋯": "and so on", "⟨": "the inner product of", "⟩": ",",
}  # fmt: skip
_BARS = {"‖": "the norm of", "∥": "the norm of", "|": "the absolute value of"}
_MARKS = {
    "′": "prime",
    "′′": "double prime",
    "^": "hat",
    "\u0302": "hat",
    "\u0304": "bar",
    "\u0305": "bar",
    "~": "tilde",
    "\u0303": "tilde",
}
_POWERS = {"2": "squared", "3": "cubed", "transposed": "transposed"}


def spoken(blocks: Iterable[TextBlock], numbers: Mapping[str, str]) -> str:
    return "\n".join("".join(_run(run, numbers) for run in block.runs) for block in blocks)


@lru_cache(maxsize=1000)
def formula_in_words(tex: str, display: bool = False) -> str:
    try:
        words = _words(fromstring(typeset(tex, display).mathml), open_bars := set[str]())
    except InputError:
        return tex
    if "|" in open_bars:  # it was never closed, as in P(y | x)
        words = "given".join(words.rsplit(_BARS["|"], 1))
    return " ".join(words.split()).replace(" ,", ",").strip(",")


def _run(run: TextRun, numbers: Mapping[str, str]) -> str:
    if run.kind in ("formula", "display"):
        return formula_in_words(run.content, run.kind == "display")
    return numbers.get(run.content, "") if run.kind == "number" else run.content


def _words(element: Element, open_bars: set[str]) -> str:
    tag, parts = element.tag.rpartition("}")[2], [_words(child, open_bars) for child in element]
    match tag, parts:
        case "mfrac", [top, bottom]:
            binomial = element.get("linethickness") == "0"
            return f"{top} choose {bottom}" if binomial else f"the fraction {top} over {bottom},"
        case "mroot", [base, index]:
            return f"root {index} of {base},"
        case "mtr", _:
            return f"row {', '.join(parts)};"
        case "msup" | "mover", [base, mark] if mark.strip() in _MARKS:
            return f"{base} {_MARKS[mark.strip()]}"
        case "msqrt", _:
            return f"the square root of {' '.join(parts)},"
        case "msub" | "munder", [base, below]:
            return f"{base} over {below} of" if base in ("the sum", "min", "max") else f"{base} sub {below}"
        case "msup" | "mover", [base, above]:
            return f"{base} {_power(above)}"
        case "msubsup" | "munderover", [base, below, above]:
            return f"{base} from {below} to {above} of" if base == "the sum" else f"{base} sub {below} {_power(above)}"
        case _, []:
            text = (element.text or "").strip()
            if text in _BARS:
                open_bars ^= {text}
                return _BARS[text] if text in open_bars else ","
            return _WORDS.get(text) or unicodedata.normalize("NFKC", text)
    return " ".join(parts)


def _power(exponent: str) -> str:
    ending = ", end of power" if exponent.count(" ") > 1 else ""
    return _POWERS.get(exponent) or f"to the power {exponent}{ending},"
