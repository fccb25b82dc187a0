"""Comparing people's names, which lists and platforms write in different orders."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=20_000)
def _words(name: str) -> tuple[str, ...]:
    folded = unicodedata.normalize("NFKD", name[:200]).casefold()
    words = ("".join(filter(str.isalnum, word)) for word in re.split(r"[\s,]+", folded))
    return tuple(filter(None, words))


def spellings(name: str) -> set[str]:
    """Its letters run together, from each word on. 'Lovelace, Ada', 'Ada Lovelace' and 'lovelaceada' share one."""
    words = _words(name)
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def could_be_one_person(first: str, second: str) -> bool:
    """Whether one is the other or a shorter form of it, as 'A. Lovelace' is of 'Ada King Lovelace'."""
    pairs = ((_words(first), _words(second)), (_words(second), _words(first)))
    return bool(spellings(first) & spellings(second)) or any(
        all(word in "".join(long) for word in short) for short, long in pairs
    )


def have_nothing_in_common(first: str, second: str) -> bool:
    """'Bob Smith' and 'smithrobert' have something. A blank name says nothing either way."""
    pairs = ((_words(first), _words(second)), (_words(second), _words(first)))
    shared = any(len(word) > 2 and word in "".join(other) for words, other in pairs for word in words)
    return not (shared or could_be_one_person(first, second))
