"""The compact form of a table with a row for each point and a column for each pair of classes.

A point takes part only in the pairs of its own class. So its row needs one entry for each other class, its *rivals*, in
their order. That is how LIBSVM lays out its coefficients. With a single output, the two forms are the same.
"""

from functools import lru_cache

import numpy as np

from kernel_explorer.arrays import Array


@lru_cache(maxsize=8)
def classes_of_pairs(classes: int) -> Array:
    """For each pair, its negative class and its positive one."""
    return np.column_stack(np.triu_indices(classes, 1))


@lru_cache(maxsize=8)
def places_of_pairs(classes: int) -> tuple[Array, Array]:
    """In a flattened table with a row for each class and a column for each rival: both entries of each pair."""
    negative, positive = classes_of_pairs(classes).T
    return negative * (classes - 1) + positive - 1, positive * (classes - 1) + negative


@lru_cache(maxsize=8)
def outputs_of_classes(classes: int) -> Array:
    """For each class and rival, the index of their pair."""
    table = np.empty(classes * (classes - 1), np.intp)
    for places in places_of_pairs(classes):
        table[places] = np.arange(len(places))
    return table.reshape(classes, classes - 1)


def spread_out(compact: Array, class_of: Array) -> Array:
    """The table with a column for each pair, and 0 where a point takes no part."""
    classes = compact.shape[1] + 1
    if classes == 2:
        return compact
    table = np.zeros((len(compact), classes * (classes - 1) // 2), compact.dtype)
    np.put_along_axis(table, outputs_of_classes(classes)[class_of], compact, axis=1)
    return table


def largest_of_each_pair(compact: Array, class_of: Array) -> Array:
    """The largest entry in each column of that table, or 0 if that is larger."""
    classes = compact.shape[1] + 1
    if classes == 2:
        return compact.max(axis=0, initial=0.0)
    order = np.argsort(class_of, kind="stable")
    by_class = np.maximum.reduceat(compact[order], np.searchsorted(class_of[order], np.arange(classes))).ravel()
    negative, positive = places_of_pairs(classes)
    return np.maximum(np.maximum(by_class[negative], by_class[positive]), 0.0)
