"""A table's columns as a person would fill them in: a number, a date, or one of some categories."""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.dates import date_text, parse_date
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.parameters import parse_number

_STEPS = 100  # at least, along a slider of fractions
_KEY_STEPS = 40


@dataclass(frozen=True)
class TableColumn:
    """Its value is a number, days since 1970, or an index into `levels`."""

    name: str
    features: tuple[int, ...]  # one, or one for each level
    low: float
    high: float
    step: float
    levels: tuple[str, ...] = ()
    dated: bool = False

    def value_in(self, item: Array) -> float:
        """An item of none of the levels, as a test point may be, has the value −1."""
        values = item[list(self.features)]
        if self.levels:
            return float(values.argmax()) if values.any() else -1.0
        return float(values[0])

    def with_value(self, item: Array, value: float) -> Array:
        changed = item.copy()
        changed[list(self.features)] = np.arange(len(self.levels)) == value if self.levels else value
        return changed

    def share(self, values: Array | float) -> Array:
        """How far along its range these lie, from 0 to 1."""
        return np.asarray(np.clip((np.asarray(values) - self.low) / (self.high - self.low or 1), 0, 1))

    def at_share(self, share: float) -> float:
        return self._rounded(self.low + min(1.0, max(0.0, share)) * (self.high - self.low))

    def stepped(self, value: float, direction: int) -> float:
        stride = max(self.step, (self.high - self.low) / _KEY_STEPS)
        return self._rounded(min(self.high, max(self.low, value + direction * stride)))

    def text(self, value: float, exact: bool = False) -> str:
        if self.levels:
            return self.levels[int(value)] if value >= 0 else "other"
        if self.dated:
            return date_text(value, 0 if exact else self.step / 2)
        return f"{value:.10g}" if exact else number(value, 4)

    @property
    def widest(self) -> str:
        return max(self.levels or (self.text(self.low), self.text(self.high)), key=len)

    def parsed(self, text: str) -> float:
        if not self.levels:
            return parse_date(text) if self.dated else parse_number(text)
        typed = text.strip()
        matches = [i for i, level in enumerate(self.levels) if level == typed]
        matches += [i for i, level in enumerate(self.levels) if level.casefold() == typed.casefold()]
        if not matches:
            raise InputError(f"{self.name} must be one of: {', '.join(self.levels)}.")
        return float(matches[0])

    def _rounded(self, value: float) -> float:
        return float(f"{round(value / self.step) * self.step:.15g}")


def columns_of(data: Dataset) -> tuple[TableColumn, ...]:
    """Each number's range is that of the points, of which there must be some."""
    levels = {level.feature: level for level in data.levels}
    members: dict[str, list[int]] = {}
    for i, feature in enumerate(data.features):
        members.setdefault(levels[feature].column if feature in levels else feature, []).append(i)
    lows, highs = data.items.min(axis=0).tolist(), data.items.max(axis=0).tolist()
    known_whole = (
        data.items == data.items.round() if data.gaps is None else (data.items == data.items.round()) | data.gaps
    )
    whole, columns = known_whole.all(axis=0).tolist(), []
    for name, features in members.items():
        first = features[0]
        if data.features[first] in levels:
            values = tuple(levels[data.features[i]].value or "no value" for i in features)
            columns.append(TableColumn(name, tuple(features), 0, len(values) - 1, 1, values))
        else:
            step = 10.0 ** math.floor(math.log10((highs[first] - lows[first]) / _STEPS or 1))
            step = max(step, 1.0) if whole[first] else step
            columns.append(TableColumn(name, (first,), lows[first], highs[first], step, dated=name in data.dates))
    return tuple(columns)
