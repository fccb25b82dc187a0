"""Kernels on texts and graphs hold all the training items as their corpus. A pickle must not."""

from collections import Counter
from dataclasses import replace

from kernel_explorer.arrays import Array
from kernel_explorer.kernels import Kernel, WeisfeilerLehman, Words, computes, parts, replace_part
from kernel_explorer.kernels.words import words


def without_training_items(kernel: Kernel, support: Array) -> Kernel:
    """A kernel with the same values, which holds no training item but these."""
    for path, part in parts(kernel):
        if computes(part, Words):
            kernel = replace_part(kernel, path, replace(part, corpus=_word_lists(part.corpus)))
        elif computes(part, WeisfeilerLehman):
            kernel = replace_part(kernel, path, replace(part, corpus=tuple(support)))
    return kernel


def _word_lists(texts: tuple[str, ...]) -> tuple[str, ...]:
    """As many texts, which give each word the same idf. A word that n texts hold is in the first n of them."""
    holders = Counter(word for text in texts for word in set(words(text)))
    lists: list[list[str]] = [[] for _ in texts]
    for word, count in sorted(holders.items()):
        for each in lists[:count]:
            each.append(word)
    return tuple(map(" ".join, lists))
