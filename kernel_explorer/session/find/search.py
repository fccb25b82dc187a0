"""Ranking entries by a few typed words, which may be unfinished, misspelt or a whole question."""

import difflib
import re
import unicodedata
from collections import defaultdict

from kernel_explorer.session.find.entry import Entry

_IN_TITLE, _IN_WORDS, _IN_ABOUT, _IN_BODY = 10.0, 8.0, 3.5, 1.5  # what a word is worth there
_UNFINISHED = 0.8  # the share of that for a word that is only begun
_WHOLE_TITLE, _WHOLE_PHRASE = 6.0, 5.0  # added where the query is exactly one of an entry's names
_KIND_WEIGHTS = {"Glossary": 0.78, "Lesson step": 0.62, "Command": 0.85, "Layer": 0.55, "Feature map": 0.9}
_LEAST_SHARE = 0.22  # of the best score
_MOST_RESULTS, _LONGEST_QUERY = 30, 200
_FILLERS = re.compile(
    "a|an|and|are|about|can|did|do|does|for|from|how|i|in|is|it|me|my|of|on|open|or|see|show|that|the|this|to|want|"
    "what|where|which|with"
)
_GREEK = re.compile(r"GREEK SMALL LETTER (\w+)")


class Index:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self._worths: dict[str, dict[int, float]] = defaultdict(dict)  # by word, then by entry
        self._names: dict[tuple[str, ...], dict[int, float]] = defaultdict(dict)
        for i, entry in enumerate(entries):
            texts = {_IN_BODY: entry.body, _IN_ABOUT: entry.about, _IN_WORDS: entry.words, _IN_TITLE: entry.title}
            for worth, text in texts.items():
                for word in words_of(text):
                    self._worths[word][i] = worth
            for phrase in entry.words.split(","):
                self._names[words_of(phrase)][i] = _WHOLE_PHRASE
            self._names[words_of(entry.title)][i] = _WHOLE_TITLE

    def search(self, query: str) -> list[Entry]:
        """The best first. An entry that lacks some of the words comes far behind one that has them all."""
        words = tuple(map(self._corrected, words_of(query[:_LONGEST_QUERY])))
        matches = [found for found in map(self._matches, words) if found]
        scores = {}
        for i in sorted({i for found in matches for i in found}):
            worths = [found[i] for found in matches if i in found]
            score = sum(worths) / len(words) * len(worths) / len(words) + self._names.get(words, {}).get(i, 0)
            scores[i] = score * _KIND_WEIGHTS.get(self.entries[i].kind, 1.0)
        ranked = sorted(scores, key=lambda i: -scores[i])[:_MOST_RESULTS]
        return [self.entries[i] for i in ranked if scores[i] >= _LEAST_SHARE * scores[ranked[0]]]

    def named(self, name: str) -> list[Entry]:
        """Those that have exactly this title or phrase, titles first."""
        found = self._names.get(words_of(name), {})
        return [self.entries[i] for i in sorted(found, key=lambda i: -found[i])]

    def _corrected(self, word: str) -> str:
        """The most similar known word, for one that none begins with."""
        if len(word) <= 3 or any(known.startswith(word) for known in self._worths):
            return word
        return next(iter(difflib.get_close_matches(word, self._worths, 1, 0.76)), word)

    def _matches(self, word: str) -> dict[int, float]:
        shares = {known: 1.0 if known == word else _UNFINISHED for known in self._worths if known.startswith(word)}
        found: dict[int, float] = {}
        for known, share in shares.items():
            for i, worth in self._worths[known].items():
                found[i] = max(found.get(i, 0.0), share * worth)
        return found


def words_of(text: str) -> tuple[str, ...]:
    """In lower case and the singular, without accents or fillers, and with Greek letters spelt out."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("'s", "").replace("’s", ""))
    spelt = "".join(map(_plain_letter, letters))
    words = [_stem(word) for word in re.findall(r"[^\W_]+", spelt)]
    return tuple(word for word in words if not _FILLERS.fullmatch(word)) or tuple(words)


def _plain_letter(letter: str) -> str:
    if letter.isascii():
        return letter
    if greek := _GREEK.fullmatch(unicodedata.name(letter, "")):
        return f" {greek[1].lower().replace('lamda', 'lambda')} "
    return "" if unicodedata.combining(letter) else letter


def _stem(word: str) -> str:
    word = re.sub(r"(?<=\w{3})iz(?=e|ation|ing)", "is", word)
    return word if _FILLERS.fullmatch(word) else re.sub(r"(?<=\w\w[^siu])s$", "", word)
