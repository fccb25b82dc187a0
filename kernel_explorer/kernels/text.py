"""Kernels on text. Both are cosines, so that a long text does not outweigh a short one."""

import unicodedata
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import MAX_POINTS, InputError
from kernel_explorer.formatting import number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.cosine import Bag, BagKernel, cosines
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.bags import key
from kernel_explorer.kernels.fast.known_pairs import known_pairs
from kernel_explorer.kernels.fast.subsequences import MAX_CHARACTERS, FastSubsequence
from kernel_explorer.kernels.words import words
from kernel_explorer.parameters import Range, parameter


@dataclass(frozen=True)
class Words(BagKernel):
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
        holders = Counter(word for text in self.corpus for word in set(words(text)))

        def tfidf(text: str) -> Bag:
            return {word: count * float(self.weight(holders[word])) for word, count in Counter(words(text)).items()}

        return cosines([tfidf(text) for text in a], [tfidf(text) for text in b])

    def weight(self, holders: Any) -> Any:
        """The idf of a word that this many training texts hold."""
        idf = 1 + np.log((1 + len(self.corpus)) / (1 + holders))
        return np.where(holders > 0, idf, 0.0) if self.corpus else np.ones(np.shape(holders))

    def formula(self) -> str:
        return "cos(tfidf(<i>x</i>), tfidf(<i>z</i>))"

    def adapted(self, items: Array) -> Kernel:
        super().adapted(items)
        return replace(self, corpus=tuple(items))

    def vocabulary(self) -> tuple[str, ...]:
        """The word for each column of `sparse_features`."""
        return _vocabulary(self.corpus)

    def keys(self, items: Sequence[str]) -> tuple[Array, Array]:
        keys, sizes = array("q"), []
        for text in items:
            checkpoint()
            keys.extend(map(key, found := words(text)))
            sizes.append(len(found))
        return np.repeat(np.arange(len(items)), np.array(sizes, int)), np.array(keys, np.int64)


@lru_cache(1)
def _vocabulary(corpus: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted({word for text in corpus for word in words(text)}, key=key))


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
        shared = np.array([[self.shared(s, t) for t in b] for s in a]).reshape(len(a), len(b))
        lengths = np.outer(*(np.sqrt([self.shared(text, text) for text in texts]) for texts in (a, b)))
        return shared / np.where(lengths > 0, lengths, 1)

    def shared(self, s: str, t: str) -> float:
        """The weighted count of pairs of equal subsequences.

        ending[i, j] weighs those that end at s[i] and t[j]. One more character extends each from any earlier (i′, j′),
        at decay^(i − i′ − 1)·decay^(j − j′ − 1), which is a product with one triangular matrix on either side.
        """
        checkpoint()
        ending = match = (self.codes(s)[:, None] == self.codes(t)).astype(float)
        skip = _skip_weights(self.decay)
        rows, columns = match.shape
        left, right = skip[:rows, :rows], skip[:columns, :columns].T
        for _ in range(self.length - 1):
            ending = left @ ending @ right
            ending *= match
        return float(ending.sum())

    def formula(self) -> str:
        return f"Σ {number(self.decay)}<sup>gaps</sup> over shared subsequences of length {self.length}, normalised"

    def adapted(self, items: Array) -> Kernel:
        super().adapted(items)
        _codes(max(map(_composed, items), key=len, default=""))
        known_pairs(self, training=list(items))
        return self

    def codes(self, text: str) -> Array:
        return _codes(text)

    def diagonal(self, a: Array) -> Array:
        return np.array([len(self.codes(text)) >= self.length for text in a], float)

    def accelerator(self) -> Accelerator:
        return FastSubsequence(self)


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
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


@lru_cache(maxsize=4)
def _skip_weights(decay: float) -> Array:
    """[i, i′] is decay^(i − i′ − 1) where i′ < i, and otherwise 0."""
    steps = np.arange(MAX_CHARACTERS)
    with np.errstate(under="ignore"):
        powers = decay**steps
    powers[powers < 1e-40] = 0  # far below rounding, and their products would be slow subnormal numbers
    return np.tril(powers[steps[:, None] - steps - 1], -1)
