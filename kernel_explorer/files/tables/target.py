"""Which column is the target: the one that the file declares, else one with a telling name, else by convention."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from kernel_explorer.datasets.dataset import Task, looks_continuous
from kernel_explorer.errors import MAX_CLASSES, InputError
from kernel_explorer.files.tables import names
from kernel_explorer.files.tables.table import Column, Table
from kernel_explorer.files.tables.wording import quoted

_ANSWERS = frozenset(
    {"yes", "no", "y", "n", "true", "false", "t", "f", "ja", "nein", "oui", "non", "sí", "si", "sim", "não"}
)


class Target(NamedTuple):
    column: int
    why: str


class UnclearTarget(InputError):
    """Several columns are plausible, so the user must say."""

    def __init__(self, table: Table, *candidates: int) -> None:
        self.candidates = sorted(set(candidates))
        *others, last = (quoted(table.names[i]) for i in self.candidates[:6])
        self.question = f"The target could be {', '.join(others)} or {last}."
        super().__init__(f"{self.question} Choose one with --target.")


def default_target(table: Table, taken: Container[int] = ()) -> Target:
    """`taken` are the columns that the user has made features."""
    columns, declared = table.columns, table.target
    if declared is not None and declared not in taken and columns[declared].kind in ("number", "category", "constant"):
        return Target(declared, "the file declares it")
    free = [i for i, column in enumerate(columns) if i not in taken and not column.aside]
    candidates = [
        i
        for i in free
        if columns[i].kind in ("number", "category")
        and (not columns[i].is_mostly_empty or names.says_outcome(columns[i].name))
    ]
    if (named := _by_name(table, candidates)) is not None:
        return Target(named, "its name says so")
    if not any(columns[i].kind == "category" for i in candidates):
        for i in free:  # with one class or none, the features must not be regressed on each other instead
            telling = names.says_target if columns[i].present else names.says_outcome
            if columns[i].kind == "constant" and telling(columns[i].name):
                return Target(i, "its name says so")
    if not candidates:
        raise InputError("No column can be the target: none holds numbers or recurring labels. Name one with --target.")
    if len(candidates) == 1:
        return Target(candidates[0], "no other column can be")
    return _by_convention(table, candidates)


def default_task(table: Table, target: int, prefer_regression: bool = False) -> Task:
    column = table.columns[target]
    if column.values is None or column.kind in ("category", "text"):
        return "classification"
    if column.declared == "number" or column.dated:
        return "regression"
    values = column.distinct_values
    says_classes = names.says_target(column.name) and "target" not in names.words(column.name)
    never_recur = len(values) >= 5 and len(values) > 0.7 * column.present
    if says_classes and not prefer_regression and column.is_whole:
        return "classification"  # even too many: they are refused, not quietly regressed on
    continuous = looks_continuous(values, prefer_regression and not says_classes)
    scale = len(values) >= 8 and values[0] > 1  # so many classes would be numbered from 0 or 1
    return "regression" if continuous or never_recur or scale else "classification"


def holds_classes(column: Column) -> bool:
    """Whether it has a few values that recur, as labels do."""
    if column.kind != "number":
        return column.kind == "category"
    if not column.has_few_values:
        return False
    return column.distinct <= 2 or (column.is_whole and column.distinct <= column.present / 2)


def restates(a: Column, b: Column) -> bool:
    """Whether they are the same classes under other names."""
    if not holds_classes(a) or a.present < 5 * a.distinct or a.distinct != b.distinct:
        return False
    return a.distinct == len(set(zip(a.labels(), b.labels(), strict=True)))


def _by_name(table: Table, candidates: Sequence[int]) -> int | None:
    columns = table.columns
    named = [i for i in candidates if names.says_outcome(columns[i].name)]
    if not named:
        return next((i for i in candidates if _is_y(table, i) and not _is_coordinate(table, i, candidates)), None)
    only, last = columns[named[0]], columns[candidates[-1]]
    if len(named) == 1 and only is not last and not names.says_target(only.name):
        amount = not holds_classes(last) and names.says_amount(last.name)
        if amount if holds_classes(only) else _is_yes_or_no(last):  # an outcome of the other sort stands last
            raise UnclearTarget(table, named[0], candidates[-1])
    last_says_target = named[-1] == candidates[-1] and names.says_target(columns[named[-1]].name)
    if last_says_target or all(restates(columns[i], columns[named[-1]]) for i in named[:-1]):
        return named[-1]
    raise UnclearTarget(table, *named)


def _is_yes_or_no(column: Column) -> bool:
    if column.numeric or not column.has_few_values:
        return column.has_few_values and column.distinct == 2
    return {label.casefold() for label in column.labels() if label} <= _ANSWERS


def _is_y(table: Table, index: int) -> bool:
    return names.words(table.names[index]) == ("y",)


def _is_coordinate(table: Table, y: int, candidates: Sequence[int]) -> bool:
    """The y of an x, with something else that could be predicted from the two."""
    if not any(names.words(name) == ("x",) for name in table.names[:y]):
        return False
    first = table.columns[candidates[0]]
    labels_first = names.series(first.name) is None and holds_classes(first) and not holds_classes(table.columns[y])
    return y != candidates[-1] or labels_first


def _by_convention(table: Table, candidates: Sequence[int]) -> Target:
    """The last column, unless the first or a name speaks for another. Where both ends have a case, ask."""
    columns, first, last = table.columns, candidates[0], candidates[-1]
    hinted = [i for i in candidates if names.may_say_outcome(columns[i].name)]
    labels_first, labels_last = _stands_out(columns[first], columns[candidates[1]]), holds_classes(columns[last])
    if last in hinted:
        rivals = [first] * (first in hinted and labels_first and not labels_last)
    elif labels_last:
        if hinted == [first] and _ends_in_indicators(table, candidates):
            return Target(first, "its name suggests it, and the last column is one of several indicators")
        rivals = _rivals_of_last_labels(table, candidates, hinted, labels_first)
    elif labels_first and not set(hinted) - {first} and _leads_measurements(table, candidates):
        return Target(first, "it comes first, and holds labels beside measurements")
    else:
        rivals = hinted + [first] * (labels_first and (len(candidates) > 2 or columns[first].distinct == 2))
        rivals += [i for i in candidates[:-1] if _is_y(table, i) and names.words(columns[last].name) != ("z",)]
        unlikely = names.may_say_predictor(columns[last].name) or columns[last].is_messy or _is_setting(columns[last])
        unlikely = unlikely or (len(candidates) > 4 and _only_rises(columns[last]))
        if unlikely and not rivals and len(candidates) > 2:
            rivals = [first, candidates[-2]]
    if rivals:
        raise UnclearTarget(table, *rivals, last)
    return Target(last, "it is the last column that can be")


def _rivals_of_last_labels(table: Table, candidates: Sequence[int], hinted: list[int], labels_first: bool) -> list[int]:
    """A category among the predictors is no rival, where the header shows the table to be an ordinary one."""
    columns, first = table.columns, candidates[0]
    last = columns[candidates[-1]]
    if not table.has_header:
        return [first] * (labels_first and not (columns[first].numeric and not last.numeric))
    if names.may_say_predictor(last.name) or last.distinct > MAX_CLASSES or _is_setting(last):
        others = [i for i in candidates[:-1] if holds_classes(columns[i])][:2]
        return hinted or others or [first] * (_is_setting(last) and len(candidates) > 2)
    if hinted and not _is_yes_or_no(last):
        return hinted
    return [first] * (first in hinted or (labels_first and _ends_in_indicators(table, candidates)))


def _is_setting(column: Column) -> bool:
    """A few recurring amounts, such as doses of 0.5, 1 and 2, are more often set than measured. Codes are close."""
    if column.kind != "number" or not column.has_few_values or not 2 < column.distinct <= column.present / 5:
        return False
    return not column.is_whole or float(np.ptp(column.distinct_values)) > 3 * column.distinct


def _only_rises(column: Column) -> bool:
    """As a running total or a clock does."""
    return column.values is not None and len(column.values) >= 20 and bool((np.diff(column.values) > 0).all())


def _stands_out(column: Column, neighbour: Column) -> bool:
    """Whether it holds classes, and is not just one of a run of like columns."""
    if not holds_classes(column):
        return False
    if not holds_classes(neighbour) or column.numeric != neighbour.numeric or _is_signs(column):
        return not (_is_signs(column) and _is_signs(neighbour))
    return not column.numeric and set(column.labels()) != set(neighbour.labels())


def _is_signs(column: Column) -> bool:
    return column.numeric and column.distinct_values.tolist() == [-1, 1]


def _ends_in_indicators(table: Table, candidates: Sequence[int]) -> bool:
    """Whether the last three columns have the same two values."""
    closing = [table.columns[i] for i in candidates[1:][-3:]]
    values = {frozenset(each.labels()) - {None} for each in closing}
    return len(closing) == 3 and len(values) == 1 and closing[0].distinct == 2


def _leads_measurements(table: Table, candidates: Sequence[int]) -> bool:
    """Whether a first column of classes is plainly the label of the continuous columns after it."""
    first, *others = (table.columns[i] for i in candidates)
    if _is_signs(first):
        return True
    if names.may_say_predictor(first.name) or first.distinct > MAX_CLASSES or any(map(holds_classes, others)):
        return False
    if len(others) == 1:
        return not first.numeric and len(table.columns) == 2
    if others[-1].is_whole and not any(each.is_whole for each in others[:-1]):
        return False  # a count after measurements may be the target too
    codes = first.numeric and first.distinct_values[0] in (0, 1) and first.distinct_values[-1] <= first.distinct
    if first.numeric and first.distinct > 2 and not codes:
        return False
    if names.may_say_outcome(first.name) or _is_y(table, candidates[-1]):
        return True
    if not table.has_header and (not first.numeric or first.distinct <= 3 or len(others) > 2):
        return True
    # A label shows in the measurements. A treatment shows only in the outcome, which would be the last column.
    return (first.distinct <= 3 or not first.numeric) and any(_classes_differ(first, each) for each in others[:-1][:20])


def _classes_differ(classes: Column, measured: Column) -> bool:
    """Whether the classes explain a tenth of the variance of the measurement, and far more than chance would."""
    if measured.values is None:
        return False
    known = ~(classes.missing | np.isnan(measured.values))
    codes = np.unique(np.array(classes.labels(), object)[known].astype(str), return_inverse=True)[1]
    values = measured.values[known]
    if len(values) < 2 or not np.ptp(values):
        return False
    values = (values - values.mean()) / np.ptp(values)
    explained = (np.bincount(codes, values) ** 2 / np.bincount(codes)).sum() / (values @ values)
    return bool(explained > max(0.1, min(0.5, (3 * codes.max() + 4) / len(values))))
