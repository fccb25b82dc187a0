"""A plot that ends exactly at a figure's limits."""

from kernel_explorer.analysis.box import Box
from kernel_explorer.drawing.framing import OPEN, Framing, Limits, require_range
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.errors import InputError

_THINNEST = 30  # pixels


def limited_plot(area: Rect, own: Box, aspect: float | None, framing: Framing) -> Plot:
    """The view's `own` box gives each end that has no limit. `aspect` is as for `Box.filling`.

    Where that ties the scales together, an axis without limits widens to fill `area`, and else the plot shrinks.
    """
    if not framing.has_limits:
        return Plot(area, own.filling(area.width, area.height, aspect))
    box = Box(*_ends("x", framing.xlim, own.left, own.right), *_ends("y", framing.ylim, own.bottom, own.top))
    if aspect is None:
        return Plot(area, box)
    filled = box.filling(area.width, area.height, aspect)
    if framing.xlim == OPEN:
        box = box._replace(left=filled.left, right=filled.right)
    if framing.ylim == OPEN:
        box = box._replace(bottom=filled.bottom, top=filled.top)
    scale = min(area.width / box.width, area.height * aspect / box.height)
    width, height = scale * box.width, scale * box.height / aspect
    if min(width, height) < min(_THINNEST, area.width - 1, area.height - 1):
        longer = "x" if width > height else "y"
        raise InputError(
            "These limits leave only a sliver, since this plot keeps its two scales in proportion: "
            f"give the {longer} axis a shorter range."
        )
    return Plot(Rect(round(area.centre_x - width / 2), round(area.centre_y - height / 2), width, height), box)


def legend_area(area: Rect, plot: Plot) -> Rect:
    """A legend stays just above a plot that has shrunk, and keeps the whole width."""
    return area.below(plot.rect.top)


def _ends(axis: str, limits: Limits, own_low: float, own_high: float) -> tuple[float, float]:
    low, high = own_low if limits[0] is None else limits[0], own_high if limits[1] is None else limits[1]
    if low >= high:
        raise InputError(f"That limit of the {axis} axis lies beyond its other end: give both limits.")
    require_range(axis, low, high)
    return low, high
