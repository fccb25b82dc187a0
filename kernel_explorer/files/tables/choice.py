"""Which columns are the features and the target, and whether the target holds classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kernel_explorer.basics import MAX_CLASSES, InputError
from kernel_explorer.datasets.dataset import looks_continuous
from kernel_explorer.files.tables.labels import label_key
from kernel_explorer.files.tables.table import TARGET_NAMES, Column, Table, Task
from kernel_explorer.files.tables.wording import listed, quoted


@dataclass(frozen=True)
class Choice:
    features: tuple[int, ...]
    target: int
    task: Task
    dropped: frozenset[str] = frozenset()  # class labels to leave out


def choose(
    table: Table,
    features: Sequence[str] | None = None,
    target: str | None = None,
    task: Task | None = None,
    prefer_regression: bool = False,
) -> Choice:
    """Columns are given by name or by number from 1. Whatever is not given takes its default."""
    chosen = tuple(find_column(table, name) for name in features or ())
    at = _default_target(table, chosen) if target is None else find_column(table, target)
    return Choice(chosen or default_features(table, at), at, task or default_task(table, at, prefer_regression))


def columns_named(table: Table, name: str) -> list[int]:
    """The column of exactly this name, or else those that differ from it only in spelling."""
    names = table.names
    if name in names:
        return [names.index(name)]
    return [i for i, other in enumerate(names) if label_key(other) == label_key(name)]


def find_column(table: Table, name: str) -> int:
    found = columns_named(table, name)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{quoted(name)} could be any of the columns {listed([table.names[i] for i in found])}.")
    if (digits := name.strip()).isdecimal() and len(digits) < 9 and 1 <= int(digits) <= len(table.columns):
        return int(digits) - 1
    raise InputError(f"There is no column {quoted(name)}. The {len(table.columns)} columns are {listed(table.names)}.")


def _distinct(column: Column) -> int:
    return len(set(column.labels()) - {None})


def _default_target(table: Table, features: Sequence[int]) -> int:
    if table.declared and table.declared[0] not in features:
        return table.declared[0]
    columns = table.columns
    for name in TARGET_NAMES:
        for i, column in enumerate(columns):
            if column.name.lower() == name and i not in features:
                return i
    free = [i for i in table.having("data") if i not in features]
    if not free:
        raise InputError("No column is left to be the target.")
    texts = [i for i in free if not columns[i].numeric]
    numbers = [i for i in free if columns[i].numeric]
    if texts and not numbers and not any(columns[i].numeric for i in features):
        return min(reversed(texts), key=lambda i: _distinct(columns[i]))
    if len(texts) == len(numbers) == 1 and not features:
        different = _distinct(columns[texts[0]])
        if different > max(0.8 * table.n_rows, _distinct(columns[numbers[0]])):
            return numbers[0]  # free text beside a numeric label
    filled = [i for i in texts if columns[i].missing.mean() <= 0.5]  # a few remarks in the margin are not labels
    recurring = [i for i in filled if _distinct(columns[i]) <= max(MAX_CLASSES, 0.8 * table.n_rows)]  # nor are names
    return (recurring or filled)[0] if filled else (numbers or free)[-1]


def default_features(table: Table, target: int) -> tuple[int, ...]:
    free = [i for i in table.having("data") if i != target]
    if numbers := tuple(i for i in free if table.columns[i].numeric):
        return numbers
    if not free:
        raise InputError(f"There is no column of features beside the target {quoted(table.names[target])}.")
    return (max(free, key=lambda i: _distinct(table.columns[i])),)


def default_task(table: Table, target: int, prefer_regression: bool = False) -> Task:
    if table.declared and table.declared[0] == target:
        return table.declared[1]
    column = table.columns[target]
    if column.values is None:
        return "classification"
    values = np.unique(column.values[~np.isnan(column.values)])
    says_classes = column.name.lower() in ("label", "class")
    if says_classes and not prefer_regression and (values == np.round(values)).all():
        return "classification"  # even too many: they are refused, not quietly regressed on
    preferred = prefer_regression and len(values) > 2 and not says_classes
    return "regression" if preferred or looks_continuous(values) else "classification"
