"""Features and typed formulas as they would be printed: √2·x₁x₂, x₁² − x₂."""

import re
from collections.abc import Sequence
from itertools import accumulate

from kernel_explorer.formatting import number
from kernel_explorer.kernels.language.parser import PLAIN_DIGITS

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def pretty(text: str, names: Sequence[str] = ()) -> str:
    """A formula as it would be printed, with these names for the coordinates: x1^2 - x2 becomes x₁² − x₂."""
    text = " ".join(text.replace("**", "^").split())
    text = re.sub(r" ?\^ ?([2-9])(?![\d.eE²³]| ?\^)", lambda match: superscript(int(match[1])), text)
    text = text.replace("*", "·").replace("-", "−")
    if not names:
        return text

    def named(match: re.Match[str]) -> str:
        if not match[1] and len(names) > 1:
            return "x"
        return bracketed(names[int(match[1].translate(PLAIN_DIGITS) or 1) - 1])

    return re.sub(r"(?<![A-Za-z])x([0-9₀-₉]+|(?![A-Za-z]))", named, text)


def gaussian_name(gamma: float, offset: str) -> str:
    return f"exp(−{'' if gamma == 1 else number(gamma)}‖{offset}‖²)"


def superscript(power: int) -> str:
    return "" if power == 1 else str(power).translate(_SUPERSCRIPTS)


def bracketed(name: str) -> str:
    """A name that is safe to raise to a power."""
    return name if is_symbol(name) or name.isalpha() else f"({name})"


def weighted_name(weight: float, name: str) -> str:
    """√2·x₁x₂ for a weight of 1.414…; 0.5·x; plain x for a weight of 1."""
    square = weight * weight
    root = 1.5 < square < 1e4 and abs(square - round(square)) < 1e-9 and abs(weight - round(weight)) > 1e-9
    factor = f"√{round(square)}" if root else number(weight)
    if factor == "1" or name == "1":
        return name if factor == "1" else factor
    return f"{factor}·({name})" if is_sum(name) else f"{factor}·{name}"


def is_sum(name: str) -> bool:
    """Whether a plus or minus sign stands outside all brackets."""
    depths = accumulate((character == "(") - (character == ")") for character in name)
    return any(character in "+-−" and depth == 0 for character, depth in zip(name, depths, strict=True))


def is_symbol(name: str) -> bool:
    """One letter, perhaps with an index: x, x1, x₁."""
    return name[:1].isalpha() and all(character in "0123456789₀₁₂₃₄₅₆₇₈₉" for character in name[1:])
