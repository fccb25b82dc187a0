"""Which column is the target: the one that the file declares, else one with a telling name, else by position."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from kernel_explorer.datasets.dataset import Task, looks_continuous
from kernel_explorer.errors import MAX_CLASSES, InputError, most_classes
from kernel_explorer.files.tables import names
from kernel_explorer.files.tables.table import Column, Table
from kernel_explorer.files.tables.wording import listed, quoted

WIDE = 50  # of more features than these, such as genes, no one or two stand out

_ANSWERS = {"yes", "no", "y", "n", "true", "false", "t", "f", "ja", "nein", "oui", "non", "sí", "si", "sim", "não"}


class Target(NamedTuple):
    column: int
    why: str


class Unclear(InputError):
    """A column's role is for the user to say."""


class UnclearTarget(Unclear):
    """Several columns are plausible, so the user must say."""

    def __init__(self, table: Table, doubt: str, *candidates: int) -> None:
        self.candidates = sorted(set(candidates))
        *others, last = (table.names[i] for i in self.candidates)
        self.question = f"{doubt}. The target could be {listed(others)} or {quoted(last)}."
        super().__init__(f"{self.question} Choose one with --target.")


def default_target(table: Table, taken: Container[int] = ()) -> Target:
    """`taken` are the columns that the user has made features."""
    columns, declared = table.columns, table.target
    if declared is not None and declared not in taken and columns[declared].kind in ("number", "category", "constant"):
        return Target(declared, "the sub-folders give it" if table.from_images else "the file declares it")
    free = [i for i, column in enumerate(columns) if i not in taken and not column.aside]
    free = [i for i in free if i not in table.pixel_columns]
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
    if not candidates and table.pixels:
        if codes := [i for i in free if columns[i].kind == "identifier" and columns[i].distinct <= table.n_rows / 2]:
            return Target(codes[-1], "its values recur, and no other column can be")  # such as a face's “person”
        raise InputError(
            f"{quoted(table.name)} holds pictures but no labels. Save labels with them, or use the one-class SVM."
        )
    if not candidates:
        raise InputError("No column can be the target: none holds numbers or recurring labels. Name one with --target.")
    if len(candidates) == 1:
        return Target(candidates[0], "no other column can be")
    return _by_position(table, candidates, [columns[i] for i in free if i > candidates[-1]])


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
    numbered = column.is_whole and len(values) and values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    if (
        table.pixels
        and numbered
        and len(values) <= most_classes(pictures=True)
        and not (prefer_regression or never_recur)
    ):
        return "classification"  # such as the 40 people of a set of faces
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
    """Whether two columns hold the same classes under other names."""
    if not holds_classes(a) or a.present < 5 * a.distinct or a.distinct != b.distinct:
        return False
    return a.distinct == len(set(zip(a.labels(), b.labels(), strict=True)))


def _by_name(table: Table, candidates: Sequence[int]) -> int | None:
    columns = table.columns
    named = [i for i in candidates if names.says_outcome(columns[i].name)]
    if not named:
        y = next((i for i in candidates if names.words(columns[i].name) == ("y",)), None)
        after_x = any(names.words(name) == ("x",) for name in table.names[:y])
        return None if after_x and len(candidates) > 2 else y  # two coordinates may predict another column
    found, last = columns[named[-1]], columns[candidates[-1]]
    if found is not last and not names.says_target(found.name):
        amount = not holds_classes(last) and (names.may_say_outcome(last.name) or "weight" in names.words(last.name))
        if amount if holds_classes(found) else _is_yes_or_no(last):  # an outcome of the other sort stands last
            raise UnclearTarget(table, "Two columns look like outcomes", *named, candidates[-1])
    says_classes = names.says_target(found.name) and "target" not in names.words(found.name)
    if says_classes and found.numeric and not found.is_whole and not holds_classes(found) and holds_classes(last):
        raise UnclearTarget(table, f"{quoted(found.name)} does not hold classes", *named, candidates[-1])
    if (found is last and names.says_target(last.name)) or all(restates(columns[i], found) for i in named[:-1]):
        return named[-1]
    raise UnclearTarget(table, "Several columns are named like a target", *named)


def _is_yes_or_no(column: Column) -> bool:
    two = column.has_few_values and column.distinct == 2
    return two and (column.numeric or {label.casefold() for label in column.labels() if label} <= _ANSWERS)


def _by_position(table: Table, candidates: Sequence[int], beyond: Sequence[Column]) -> Target:
    """The first column if it is plainly the label, else the last if nothing speaks against it. Otherwise ask."""
    first, last, columns = candidates[0], candidates[-1], [table.columns[i] for i in candidates]
    hinted = [i for i in candidates if names.may_say_outcome(table.names[i])]
    named = table.has_header and not names.are_numbered([column.name for column in columns])
    labels_first, labels_last = _starts_with_labels(columns), holds_classes(columns[-1])
    # Words after numbers, and a last column after a blank margin of pixels, are labels with no rival.
    rivalled = (columns[-1].numeric or not columns[0].numeric) and table.columns[0].kind != "constant"
    passed = [column for column in beyond if not (table.has_header and _describes_rows(column))]
    rivals = [*hinted, first] if labels_first else hinted
    if last in hinted:
        both = first in hinted and labels_first and not labels_last
        doubt = "Both ends are named like an outcome" if both else ""
    elif hinted == [first] and _ends_in_indicators(columns):
        return Target(first, "its name suggests it, and the last column is one of several indicators")
    elif passed:
        why = "it is mostly empty" if passed[-1].kind in ("number", "category") else passed[-1].why
        doubt = f"{quoted(passed[-1].name)} would have to be passed over, as {why}"
    elif hinted in ([], [first]) and labels_first and _labels_measurements(columns, named):
        return Target(first, "it comes first, and holds labels beside measurements")
    elif first in hinted or (hinted and not _is_yes_or_no(columns[-1])):
        doubt = f"{quoted(table.names[hinted[0]])} is named like an outcome, but does not come last"
    elif labels_first and (not labels_last or (rivalled and (not named or _ends_in_indicators(columns)))):
        doubt = "The first column may hold the labels"
        rivals = [] if names.may_say_predictor(columns[-1].name) else rivals
    else:
        against = _against_last(columns, named) if len(columns) > 2 else ""
        doubt, rivals = f"The last column, {quoted(columns[-1].name)}, {against}" if against else "", []
    if doubt:
        raise UnclearTarget(table, doubt, *(rivals or candidates), last)
    return Target(last, "it is the last column that can be")


def _describes_rows(column: Column) -> bool:
    """Names, sentences, dates and identifiers that say so are never the target, wherever they stand."""
    identifies = not column.numeric or names.may_say_code(column.name) or names.says_identifier(column.name)
    return column.kind in ("text", "date") or (column.kind == "identifier" and identifies)


def _starts_with_labels(columns: Sequence[Column]) -> bool:
    """The x of a curve is no label if it has three values or more. Nor is a column with the same values as the next."""
    first = columns[0]
    if not holds_classes(first) or (first.kind == "number" and not (first.is_whole and first.present > 2)):
        return False
    if len(columns) == 2:
        return not first.numeric or first.distinct == 2
    like_the_next = set(first.labels()) == set(columns[1].labels())
    return not like_the_next or (len(columns) > 3 and first.distinct == 2)


def _labels_measurements(columns: Sequence[Column], named: bool) -> bool:
    """Whether the first column, which holds classes, is plainly the label of those after it."""
    first, *others = columns
    if first.numeric and first.distinct_values.tolist() == [-1, 1]:
        return not holds_classes(others[-1])
    lone_count = others[-1].is_whole and not any(each.is_whole for each in others[:-1])  # it may be the target too
    if lone_count or any(map(holds_classes, others)) or not first.has_few_values:
        return False
    if len(others) > WIDE and not names.may_say_predictor(first.name) and _are_codes(first) and _ends_alike(others):
        return True
    if named:
        return names.may_say_outcome(first.name) or names.words(others[-1].name) == ("y",)
    return not first.numeric or (first.distinct <= 3 and len(others) > 1 and _are_codes(first))


def _ends_alike(columns: Sequence[Column]) -> bool:
    """Whether the last of many measurements is on the scale of the others, as one more gene is."""
    sample = [each.values for each in (*columns[:-1][:: 1 + len(columns) // 200], columns[-1])]
    if any(values is None for values in sample):
        return False
    *spreads, spread = np.nanstd(np.array(sample), axis=1)
    *means, mean = np.nanmean(np.array(sample), axis=1)
    return bool(min(spreads) / 2 <= spread <= 2 * max(spreads) and min(means) - spread <= mean <= max(means) + spread)


def _against_last(columns: Sequence[Column], named: bool) -> str:
    """Why the last column is an unlikely target, if it is."""
    first, before, last = columns[0], columns[-2], columns[-1]
    only_classes = holds_classes(last) and not any(map(holds_classes, columns[:-1]))
    if not only_classes and (names.may_say_predictor(last.name) or last.is_messy):
        return "is more like a feature"
    if any(len(column.name_parts) > 1 for column in columns):
        return "may be anything in a table with several rows of headings"
    if named and not only_classes and names.are_numbered([before.name, last.name]):
        return "is one of a numbered series"
    if not holds_classes(last) and names.words(before.name) == ("y",) and names.words(last.name) != ("z",):
        return "comes after y"
    if not _are_codes(last) and (last.kind == "category" or 2 < last.distinct <= min(MAX_CLASSES, last.present / 5)):
        return "repeats its values, but not as classes do"
    if len(columns) > 4 and last.present >= 20 and last.values is not None and (np.diff(last.values) > 0).all():
        return "only rises, as a running total does"
    first_recurs = first.is_whole and first.distinct <= first.present / (2 if last.is_whole else 5)
    return (
        "may be a feature, as the first repeats its values"
        if not named and first_recurs and not _are_codes(last)
        else ""
    )


def _are_codes(column: Column) -> bool:
    """Whether a column holds a few words, or a few whole numbers that lie close together."""
    close = column.is_whole and float(np.ptp(column.distinct_values)) <= 3 * column.distinct
    return column.has_few_values and (close or column.kind == "category")


def _ends_in_indicators(columns: Sequence[Column]) -> bool:
    """Whether the last three columns have the same two values."""
    closing = [each for each in columns[1:][-3:] if each.has_few_values and each.distinct == 2]
    return len(closing) == 3 and len({frozenset(each.labels()) - {None} for each in closing}) == 1
