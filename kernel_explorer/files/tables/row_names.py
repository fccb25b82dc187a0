"""The columns that say what each row is called, and when it was."""

from collections.abc import Collection

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.files.tables import names
from kernel_explorer.files.tables.table import Column, Table

_LEAST_YEARS = 5  # fewer are more like a category than a series


def names_column(table: Table, used: Collection[int | None], expected: bool = False) -> int | None:
    """Words that do not recur, in a column that is not `used`. Where names are `expected`, a few rows show enough."""

    def fits(i: int, column: Column) -> bool:
        if column.declared == "names":
            return True
        if column.numeric or column.is_mostly_empty or column.is_split or (table.exported and column.aside):
            return False
        row_names = i == 0 and table.has_header and column.name == "column 1"  # as R and pandas write them
        different = column.distinct == column.present
        return column.kind == "identifier" or (different and (row_names or expected))

    def rank(i: int) -> tuple[bool, ...]:
        column = table.columns[i]
        return column.declared == "names", names.says_proper_name(column.name), column.kind == "identifier"

    taken = set(used)
    return max(
        (i for i, column in enumerate(table.columns) if i not in taken and fits(i, column)), key=rank, default=None
    )


def time_column(table: Table, features: Collection[int]) -> int | None:
    """The date among the features; or else the one that is called “date”, the first date, or a column of years."""
    dated = [i for i, column in enumerate(table.columns) if column.kind == "date" and not column.is_mostly_empty]
    years = [i for i, column in enumerate(table.columns) if _holds_years(table.names[i], column)]
    used = [i for i in features if table.columns[i].kind == "date"]
    return next(iter(used or [i for i in dated if names.words(table.names[i]) == ("date",)] or dated or years), None)


def days_in(column: Column) -> Array:
    """The values of a `time_column`, as days since 1970."""
    values = np.asarray(column.values)
    return values if column.kind == "date" else (values - 1970) * 365.2425


def _holds_years(name: str, column: Column) -> bool:
    if names.words(name) not in (("year",), ("yr",)) or not column.numeric or column.distinct < _LEAST_YEARS:
        return False
    years = np.asarray(column.values)
    return bool(np.nanmin(years) >= 1000 and np.nanmax(years) < 3000)
