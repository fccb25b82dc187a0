"""The rows of totals and averages that people put below a table."""

import re
from collections.abc import Sequence

import numpy as np

from kernel_explorer.files.tables.table import JOINER, Column

_SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|average|avg|mean|median|min|max|std|st\.? ?dev|count|summe|gesamt|mittelwert|totale|"
    r"totaal|totalt|suma|soma|somme|moyenne|promedio|razem|итого|всего|合计|总计|合計|平均|합계",
    re.IGNORECASE,
)
_FEWEST_ROWS = 5  # above a summary


def ends_in_named_summary(typed: Sequence[str]) -> bool:
    """Whether the last row starts with such a word, which no other row has there. `typed` are joined columns."""
    for cells in typed:
        above, _, last = cells.rpartition(JOINER)
        if word := last.strip():
            named = _SUMMARY.fullmatch(word.rstrip(":. ")) and above.count(JOINER) >= _FEWEST_ROWS - 1
            return bool(named) and word.casefold() not in {cell.strip().casefold() for cell in above.split(JOINER)}
    return False


def ends_in_sums(columns: Sequence[Column]) -> bool:
    """Whether the last row has two numbers or more, and each is the sum of its column."""
    filled = [each.values for each in columns if each.values is not None and not np.isnan(each.values[-1])]
    if len(filled) < 2 or len(filled[0]) <= _FEWEST_ROWS:
        return False
    summed = all(np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-4, atol=0) for values in filled)
    return summed and len([values for values in filled if np.count_nonzero(values[:-1]) >= _FEWEST_ROWS]) >= 2
