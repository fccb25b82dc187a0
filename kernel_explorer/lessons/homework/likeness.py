"""Telling a corrected text from another one, and pairing the entries of two lists."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

T = TypeVar("T")

_TOKEN = re.compile(r"\\?[^\W\d_]+|\d+(?:[.,]\d+)*|[+<>=≤≥^/%]|[-−](?![^\W\d_]{2})")


def same_but_for_spelling(a: str, b: str) -> bool:
    """Letter case, spaces and punctuation may differ, and so may one letter of a word. Numbers and symbols may not."""
    ours, theirs = _tokens(a), _tokens(b)
    if ours == theirs:
        return bool(ours) or a == b
    changes = [each for each in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes() if each[0] != "equal"]
    for _, i, j, k, m in changes:
        pairs = (
            zip(ours[i:j], theirs[k:m], strict=True) if j - i == m - k else [("".join(ours[i:j]), "".join(theirs[k:m]))]
        )
        if not all(_misspelt(*each) for each in pairs):
            return False
    return True


def reworded(a: str, b: str) -> bool:
    """Whether they have mostly the same words, and the same numbers and symbols."""
    ours, theirs = _tokens(a), _tokens(b)
    similar = SequenceMatcher(None, ours, theirs, autojunk=False).ratio() >= 0.6
    return same_but_for_spelling(a, b) or (similar and symbols(a) == symbols(b))


def likeness(a: str, b: str) -> float:
    """From 0 to 1."""
    return SequenceMatcher(None, a.casefold(), b.casefold(), autojunk=False).ratio()


def symbols(text: str) -> set[str]:
    """Its numbers, signs, single letters and LaTeX commands."""
    return {each for each in _tokens(text) if not each.isalpha() or (len(each) == 1 and each not in "ai")}


def paired(olds: Sequence[T], news: Sequence[T], score: Callable[[T, T], float]) -> dict[int, int]:
    """The index among `news` of each of `olds` that has a partner. The best scores pair first, and 0 never does."""
    scores = [(-score(old, new), abs(i - j), i, j) for i, old in enumerate(olds) for j, new in enumerate(news)]
    pairs: dict[int, int] = {}
    for negated, _, i, j in sorted(scores):
        if negated < 0 and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())


def _misspelt(a: str, b: str) -> bool:
    if not (a.isalpha() and b.isalpha()):
        return False
    longest, shared = max(len(a), len(b)), SequenceMatcher(None, a, b).get_matching_blocks()
    return sorted(a) == sorted(b) or (longest >= 4 and longest - sum(each.size for each in shared) <= 1)
