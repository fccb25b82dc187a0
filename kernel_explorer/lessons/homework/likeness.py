"""Telling a corrected text from another one, and pairing the entries of two lists."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

T = TypeVar("T")

_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)*|[+<>=≤≥^/%]|-(?![^\W\d_]{2})")
_GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεθκμνρστφψω"} | {"λ": "lambda"}
_COMMON = {"what", "which", "when", "many", "much", "does", "will", "this", "that", "these", "there", "with", "have"}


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


def shared_words(a: str, b: str) -> float:
    """How alike two texts are, from 0 to 1, counting whole words in their order."""
    return SequenceMatcher(None, _tokens(a), _tokens(b), autojunk=False).ratio()


def same_subject(a: str, b: str) -> bool:
    """Whether half the telling words of the shorter are in the other, and no number or symbol stands for another."""
    ours, theirs = _stems(a), _stems(b)
    shared = len(ours & theirs)
    return 2 * shared >= max(1, min(len(ours), len(theirs))) and not symbols_differ(a, b)


def extends(a: str, b: str) -> bool:
    """Whether one text has all the words of the other."""
    ours, theirs = set(_tokens(a)), set(_tokens(b))
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


def symbols_differ(a: str, b: str) -> bool:
    """Whether a number, sign or letter of one has given way to another. Merely adding some does not count."""
    ours, theirs = _symbols(a), _symbols(b)
    return bool(ours - theirs and theirs - ours)


def likeness(a: str, b: str) -> float:
    """How alike two texts are, from 0 to 1."""
    return SequenceMatcher(None, a.casefold(), b.casefold(), autojunk=False).ratio()


def paired(olds: Sequence[T], news: Sequence[T], score: Callable[[T, T], float]) -> dict[int, int]:
    """The index among `news` of each of `olds` that has a partner. The best scores pair first, and 0 never does."""
    scores = [(-score(old, new), abs(i - j), i, j) for i, old in enumerate(olds) for j, new in enumerate(news)]
    pairs: dict[int, int] = {}
    for negated, _, i, j in sorted(scores):
        if negated < 0 and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def _tokens(text: str) -> list[str]:
    """γ, \\gamma and gamma are one word."""
    words = _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold().replace("−", "-"))
    return [_GREEK.get(word, word) for word in words]


def _symbols(text: str) -> Counter[str]:
    def is_symbol(word: str) -> bool:
        return not word.isalpha() or word in _GREEK.values() or (len(word) == 1 and word not in "ais")

    return Counter(filter(is_symbol, _tokens(text)))


def _stems(text: str) -> set[str]:
    """The stems of a text's words. 'wide' and 'width' have the same one."""
    return {word[:3] for word in _tokens(text) if len(word) > 3 and word not in _COMMON}


def _misspelt(a: str, b: str) -> bool:
    if not (a.isalpha() and b.isalpha()):
        return False
    longest, shared = max(len(a), len(b)), SequenceMatcher(None, a, b).get_matching_blocks()
    return sorted(a) == sorted(b) or (longest >= 4 and longest - sum(each.size for each in shared) <= 1)
