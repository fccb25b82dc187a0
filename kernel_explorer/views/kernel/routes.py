"""The kernel's own route to k(x, z), a line at a time, and the count of multiplications on each route."""

from typing import NamedTuple

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import Kernel, Polynomial, computes

_MOST_WRITTEN = 3  # coordinates


class Shortcut(NamedTuple):
    lines: list[tuple[str, str]]  # what is done, and the sum that does it
    multiplications: int


def shortcut(kernel: Kernel, x: Array, z: Array) -> Shortcut | None:
    """For a polynomial kernel. Its power is counted as repeated multiplication."""
    if not computes(kernel, Polynomial):
        return None
    dot, products = float(x @ z), " + ".join(f"{_factor(a)} × {_factor(b)}" for a, b in zip(x, z, strict=True))
    scaled = kernel.gamma * dot
    base = scaled + kernel.coef0
    lines = [("Take x·z", f"{products} = {number(dot)}" if len(x) <= _MOST_WRITTEN else number(dot))]
    if kernel.gamma != 1:
        lines.append(("Multiply by γ", f"{number(kernel.gamma)} × {_factor(dot)} = {number(scaled)}"))
    if kernel.coef0:
        lines.append((f"Add {number(kernel.coef0)}", f"{number(scaled)} + {_factor(kernel.coef0)} = {number(base)}"))
    if kernel.degree > 1:
        power = " × ".join([_factor(base)] * kernel.degree) + " = " if kernel.degree <= _MOST_WRITTEN else ""
        name = "Square it" if kernel.degree == 2 else f"Raise it to the power {kernel.degree}"
        lines.append((name, power + number(base**kernel.degree)))
    return Shortcut(lines, len(x) + (kernel.gamma != 1) + kernel.degree - 1)


def _factor(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def draw_lines(ink: Ink, rect: Rect, lines: list[tuple[str, str]]) -> None:
    step = min(ink.theme.px(56), rect.height / len(lines))
    for i, (name, sum_) in enumerate(lines):
        x, y, room = rect.left + ink.theme.px(8), rect.top + i * step, rect.width - ink.theme.px(8)
        size = next((size for size in (15, 13, 11) if ink.width_of(sum_, size) <= room), 9)
        ink.text(x, y + 0.23 * step, name, ink.theme.muted, room=room)
        ink.text(x, y + 0.63 * step, sum_, size=size, room=room)


def draw_tally(ink: Ink, rect: Rect, count: int, most: int, remark: str) -> None:
    """A tile for each multiplication or, if `most` would not fit, a bar."""
    theme, px = ink.theme, ink.theme.px
    step = min(px(24), rect.width / most)
    if step >= px(6):
        for i in range(count):
            ink.box(Rect(rect.left + i * step, rect.top, 0.82 * step, px(18)), theme.accent, radius=3)
    else:
        ink.box(Rect(rect.left, rect.top, max(1.0, count * step), px(18)), theme.accent)
    ink.text(rect.left, rect.top + px(32), counted(count, "multiplication"), size=13, bold=True, room=rect.width)
    ink.text(rect.left, rect.top + px(51), remark, theme.muted, room=rect.width)
