"""Kernels on text. Both are cosines, so that a long text does not outweigh a short one."""

import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import MAX_POINTS, InputError
from kernel_explorer.formatting import number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.fast.bags import Bag, Bags, bag, key
from kernel_explorer.kernels.words import words
from kernel_explorer.parameters import Range, parameter

MAX_CHARACTERS = 300  # for the subsequence kernel


@dataclass(frozen=True)
class Words(Kernel):
    """The cosine between word counts weighted by idf = 1 + ln((1 + n) / (1 + texts with the word)).

    `corpus` holds the n training texts, and `fit` fills it in. Other words are ignored. Without it all weigh the same.

    >>> Words()(np.array(["red apple"]), np.array(["Red wine", "tea"])).round(2)
    array([[0.5, 0. ]])
    """

    title = "Bag of words"
    domain = "text"
    always_valid = True

    corpus: tuple[str, ...] = field(default=(), repr=False)

    def evaluate(self, a: Array, b: Array) -> Array:
        return self._weighted(a).cosines(self._weighted(b))

    def formula(self) -> str:
        return "cos(tfidf(<i>x</i>), tfidf(<i>z</i>))"

    def adapted(self, items: Array) -> Kernel:
        super().adapted(items)
        return Words(tuple(items))

    @cached_property
    def _idf(self) -> tuple[Array, Array]:
        keys, texts = np.unique(Bags.of([_words(text) for text in self.corpus]).keys, return_counts=True)
        return keys, 1 + np.log((1 + len(self.corpus)) / (1 + texts))

    def _weighted(self, texts: Array) -> Bags:
        bags = Bags.of([_words(text) for text in texts])
        if not self.corpus:
            return bags
        keys, idf = self._idf
        place = np.searchsorted(keys, bags.keys)
        known = np.append(keys, 0)[place] == bags.keys
        return replace(bags, weights=bags.weights * known * np.append(idf, 0)[place])


@lru_cache(maxsize=MAX_POINTS)
def _words(text: str) -> Bag:
    checkpoint()
    return bag(map(key, words(text)))


@dataclass(frozen=True)
class Subsequence(Kernel):
    """The cosine between texts that have a feature for each string u of `length` characters, from 1 to 12.

    The feature is Σ decay^(characters skipped) over the ways to spell u in order, with `decay` from 0 to 1.

    >>> Subsequence(length=2, decay=0.5)(np.array(["cat"]), np.array(["car"])).round(2)
    array([[0.44]])
    """

    title = "Subsequences"
    domain = "text"
    always_valid = True

    length: int = parameter(
        4, slider=Range(1, 8), least=1, most=12, help="How many characters must match, in order, with gaps allowed."
    )
    decay: float = parameter(
        0.3,
        slider=Range(0.0, 1.0),
        least=0.0,
        most=1.0,
        help="What a match keeps for each character that it skips. At 0 only unbroken runs count; at 1 gaps are free.",
    )

    def evaluate(self, a: Array, b: Array) -> Array:
        lengths = np.outer(self._norms(a), self._norms(b))
        length, decay, others = self.length, self.decay, b.tolist()
        shared = np.zeros(lengths.shape)
        for i, s in enumerate(a.tolist()):
            checkpoint()
            shared[i] = [_shared(s, t, length, decay) if s < t else _shared(t, s, length, decay) for t in others]
        return shared / np.where(lengths > 0, lengths, 1)

    def diagonal(self, a: Array) -> Array:
        return (self._norms(a) > 0).astype(float)

    def formula(self) -> str:
        return f"Σ {number(self.decay)}<sup>gaps</sup> over shared subsequences of length {self.length}, normalised"

    def adapted(self, items: Array) -> Kernel:
        super().adapted(items)
        _codes(max(map(_composed, items), key=len, default=""))
        return self

    def _norms(self, texts: Array) -> Array:
        return np.sqrt([_shared(text, text, self.length, self.decay) for text in texts.tolist()])


@lru_cache(maxsize=1 << 17)
def _shared(s: str, t: str, length: int, decay: float) -> float:
    """The weighted count of pairs of equal subsequences.

    ending[i, j] weighs those that end at s[i] and t[j]. One more character extends each from any earlier (i′, j′), at
    decay^(i − i′ − 1)·decay^(j − j′ − 1), which is a product with one triangular matrix on either side.
    """
    checkpoint()
    ending = match = (_codes(s)[:, None] == _codes(t)).astype(float)
    skip = _skip_weights(decay)
    rows, columns = match.shape
    left, right = skip[:rows, :rows], skip[:columns, :columns].T
    for _ in range(length - 1):
        ending = left @ ending @ right
        ending *= match
    return float(ending.sum())


def _composed(text: str) -> str:
    """One spelling for é, whether it came as one character or as e and an accent."""
    return unicodedata.normalize("NFC", text)


@lru_cache(maxsize=MAX_POINTS)
def _codes(text: str) -> Array:
    text = _composed(text)
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The subsequence kernel takes texts of up to {MAX_CHARACTERS} characters, and one has {len(text):,}: "
            "shorten it, or use the bag of words."
        )
    return np.array([ord(character) for character in text], int)


@lru_cache(maxsize=4)
def _skip_weights(decay: float) -> Array:
    """[i, i′] is decay^(i − i′ − 1) where i′ < i, and otherwise 0."""
    steps = np.arange(MAX_CHARACTERS)
    with np.errstate(under="ignore"):
        powers = decay**steps
    powers[powers < 1e-40] = 0  # far below rounding, and their products would be slow subnormal numbers
    return np.tril(powers[steps[:, None] - steps - 1], -1)
