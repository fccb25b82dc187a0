"""What an exported figure asks of a view's plot: limits, a grid, the points' labels, and no model."""

from dataclasses import dataclass

from kernel_explorer.errors import InputError

Limits = tuple[float | None, float | None]  # an end that is None is left to the view
OPEN: Limits = (None, None)
AXIS_OPTIONS = ("xlim", "ylim", "grid")
FRAMING_OPTIONS = (*AXIS_OPTIONS, "point_labels", "hide_model")
_LARGEST = 1e100


@dataclass(frozen=True)
class Framing:
    view: str = ""  # its name and, after a slash, that of a page with axes of its own
    xlim: Limits = OPEN
    ylim: Limits = OPEN
    grid: bool = False
    point_labels: bool = False
    hide_model: bool = False

    def __post_init__(self) -> None:
        require_range("x", *self.xlim)
        require_range("y", *self.ylim)

    @property
    def has_limits(self) -> bool:
        return (self.xlim, self.ylim) != (OPEN, OPEN)


def require_range(axis: str, low: float | None, high: float | None) -> None:
    if not all(abs(end) <= _LARGEST for end in (low, high) if end is not None):
        raise InputError(f"The limits of the {axis} axis must be numbers between −1e100 and 1e100.")
    if low is None or high is None:
        return
    if low > high:
        raise InputError(f"The limits of the {axis} axis are reversed: give the lower one first.")
    if high - low <= 1e-12 * abs(high) + 1 / _LARGEST:
        raise InputError(f"The limits of the {axis} axis are equal, or too close to tell apart.")
