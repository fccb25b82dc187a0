"""How a parameter's values lie along a slider, and how they are written beside it."""

import math
from dataclasses import dataclass

from kernel_explorer.formatting import number
from kernel_explorer.parameters import LogRange, Range

_STEPS_PER_DECADE = 100
_LINEAR_STEPS = 200
_BOX_CHARACTERS = 7


@dataclass(frozen=True)
class SliderScale:
    """A handle's positions are whole numbers from `first` to `last`."""

    span: Range
    whole: bool  # the values are whole numbers too

    @property
    def first(self) -> int:
        return int(self.span.low) if self._position_is_value else 0

    @property
    def last(self) -> int:
        if isinstance(self.span, LogRange):
            return round(math.log10(self.span.high / self.span.low) * _STEPS_PER_DECADE)
        return int(self.span.high) if self.whole else _LINEAR_STEPS

    @property
    def arrow_step(self) -> int:
        return 1 if self.last - self.first < 100 else 5

    @property
    def page_step(self) -> int:
        return max(1, (self.last - self.first) // 10)

    def value_at(self, position: int) -> float:
        """Rounded to three digits."""
        if self._position_is_value:
            return position
        span = self.span
        exact = span.at(position / self.last)
        zero = not isinstance(span, LogRange) and abs(exact) < 1e-12 * (span.high - span.low)
        value = 0.0 if zero else float(f"{exact:.3g}")
        return round(value) if self.whole else value

    def position_of(self, value: float, handle: int) -> int:
        """Several positions can have one value, so a handle that is at one of them stays where it is."""
        if self.value_at(handle) == value:
            return handle
        return round(min(value, 1e9) if self._position_is_value else self.span.fraction(value) * self.last)

    def full_text(self, value: float) -> str:
        return number(value, 6 if self.whole else 4)

    def box_text(self, value: float) -> str:
        """With as many digits as the box has room for."""
        for text in (self.full_text(value), number(value), number(value, 2)):
            if len(text) <= _BOX_CHARACTERS:
                return text
        return number(value, 1)

    @property
    def _position_is_value(self) -> bool:
        return self.whole and not isinstance(self.span, LogRange)
