"""Markers: a shape and colour per class, a ring for a support vector, a cross for a mistake."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Dash, Ink
from kernel_explorer.drawing.painter import Pen, Sprites
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme, colour, plain_tint, ramp_colour
from kernel_explorer.errors import MAX_CLASSES, MAX_PICTURE_CLASSES
from kernel_explorer.models import Role

_DASHES = (None, (6.0, 3.0), (1.5, 2.5), (12.0, 3.0), (3.0, 6.0), (1.5, 6.0))
_GREY_FILLS = ("#000000", "#c4c4c4", "#707070")
RAMP = MAX_PICTURE_CLASSES  # the style of the first colour for a continuous target; those before it are classes
LEVELS = 24  # such colours
PLAIN = RAMP + LEVELS  # the style of a point that has no class, and no target for a colour to show


@dataclass(frozen=True, eq=False)
class Marks:
    """How each point looks."""

    styles: Array  # a class index, RAMP + a level of the colour ramp, or PLAIN
    roles: Array
    wrong: Array
    hollow: Array
    sizes: Array | None = None  # whole numbers: every two more double the marker's area

    def take(self, rows: Array) -> "Marks":
        sizes = None if self.sizes is None else self.sizes[rows]
        return Marks(self.styles[rows], self.roles[rows], self.wrong[rows], self.hollow[rows], sizes)


def sizes_of(weights: Array | None) -> Array | None:
    """Areas follow the weights, from a quarter of the median one to eight times it."""
    if weights is None or not weights.any():
        return None
    shares = weights / np.quantile(weights[weights > 0], 0.5, method="lower")
    return np.rint(2 * np.log2(shares.clip(1 / 4, 8))).astype(int)


def marker_radius(count: int, rect: Rect, theme: Theme) -> float:
    """Smaller for crowds and small pictures, in few enough sizes that sprites are reused."""
    room = (rect.width * rect.height / max(count, 1)) ** 0.5 / theme.scale
    largest = 5.0 if min(rect.width, rect.height) > theme.px(280) else 3.5
    return min(largest, max(1.5, round(1.1 * room**0.4 * 2 - 1.5) / 2))


def style_colour(style: int, theme: Theme) -> str:
    if style < RAMP:
        return theme.classes[style]
    if style == PLAIN:
        return theme.ink if theme.grey else plain_tint(theme, 0)
    return ramp_colour(theme, (style - RAMP + 0.5) / LEVELS)


def shape_of(style: int) -> int:
    """0 is a circle. Each time that the colours come round again, the shapes move on by one."""
    return (style + style // MAX_CLASSES) % MAX_CLASSES if style < RAMP else 0


def class_dash(theme: Theme, style: int) -> Dash:
    """For a class's line. In grey, the classes alternate between two shades, and each two have a dash."""
    return _DASHES[style // 2 % len(_DASHES)] if theme.grey else None


def draw_points(ink: Ink, pixels: Array, looks: Marks, radius: float, within: Rect) -> None:
    """Smaller markers cover larger ones, and otherwise later rows cover earlier ones."""
    if looks.sizes is not None:
        for size in np.unique(looks.sizes)[::-1].tolist():
            chosen = looks.sizes == size
            draw_points(ink, pixels[chosen], replace(looks.take(chosen), sizes=None), radius * 2 ** (size / 4), within)
        return
    x, y = pixels.T
    rows = np.flatnonzero(
        (x > within.left - 20) & (x < within.right + 20) & (y > within.top - 20) & (y < within.bottom + 20)
    )
    kinds = _kinds(looks)[rows]
    if ink.exact:
        for (across, down), kind in zip(pixels[rows].tolist(), kinds.tolist(), strict=True):
            draw_marker(ink, across, down, radius, *_unpacked(kind))
    elif len(rows):
        ink.painter.sprites(_sprites(ink.theme, radius), pixels.take(rows, axis=0), kinds)


def draw_marker(
    ink: Ink,
    x: float,
    y: float,
    radius: float,
    style: int | None,
    role: int = 0,
    wrong: bool = False,
    hollow: bool = False,
) -> None:
    """One point's shape, with its ring and its cross. Without a style, the shape is left out."""
    painter, theme, size = ink.painter, ink.theme, radius * ink.theme.scale
    weight = min(1.0, radius / 4.5)
    if style is not None:
        on_ramp = RAMP <= style < PLAIN
        fill, rim = style_colour(style, theme), colour(theme.ink if on_ramp else theme.paper, 0.8)
        pen = ink.pen(fill, 1.4 * max(weight, 0.6)) if hollow else ink.pen(rim, 0.8 * weight)
        if theme.grey:
            fill = _GREY_FILLS[style % 3] if style < RAMP else fill
            pen = ink.pen(theme.paper if fill == theme.ink and not hollow else theme.ink, 0.8 * max(weight, 0.6))
        inside, reach = (colour(theme.paper, 0.7), 0.88 * size) if hollow else (fill, size)
        if shape := shape_of(style):
            painter.polygon(_shape(shape, reach) + np.array([x, y]), inside, pen)
        else:
            painter.circle(x, y, reach, inside, pen)
    if role == Role.FREE:
        painter.circle(x, y, 1.8 * size, None, ink.pen(theme.ink, 1.7 * max(weight, 0.7)))
    elif role:
        pen = ink.pen(colour(theme.ink, 0.7 * weight), 1.1 * max(weight, 0.7), (2.2, 1.8))
        painter.circle(x, y, 1.8 * size, None, pen)
    if wrong:
        arm = max(0.55 * size, 1.4)
        x, y = (x, y) if style is None else (x + 1.3 * size, y - 1.3 * size)
        cross = (x - arm, y - arm, x + arm, y + arm), (x - arm, y + arm, x + arm, y - arm)
        for tint, width in ((theme.paper, 4.0), (theme.alarm, 1.9)):
            painter.segments(cross, Pen(tint, width * weight * theme.scale, cap="round"))


def draw_halos(ink: Ink, pixels: Array, radius: float, strong: bool = False) -> None:
    """A disc behind each selected point or, if `strong`, behind the one under the cursor."""
    fill, edge = colour(ink.theme.accent, 0.35 if strong else 0.22), ink.theme.accent if strong else None
    cells = np.unique(np.rint(np.nan_to_num(pixels) / 4), axis=0) * 4 if len(pixels) > 1000 else pixels
    for x, y in cells.tolist():
        ink.circle(x, y, 2.3 * radius + 1, fill, edge)


def _kinds(looks: Marks) -> Array:
    """Each point's style, role, cross and hollowness as one number, which is that of its sprite."""
    return ((looks.styles * 3 + looks.roles) * 2 + looks.wrong) * 2 + looks.hollow


def _unpacked(kind: int) -> tuple[int, int, bool, bool]:
    """The style, role, cross and hollowness that `_kinds` gave this number."""
    return kind // 12, kind // 4 % 3, bool(kind & 2), bool(kind & 1)


@cache
def _shape(shape: int, size: float) -> Array:
    def star(radii: tuple[float, ...], times: int, turn: float) -> Array:
        angles = np.radians(turn) + np.linspace(0, 2 * np.pi, len(radii) * times, endpoint=False)
        return np.tile(radii, times)[:, None] * np.column_stack([np.sin(angles), -np.cos(angles)])

    arm = np.array([[-0.42, -1.2], [0.42, -1.2], [0.42, -0.42]])
    plus = np.vstack([arm @ np.linalg.matrix_power(np.array([[0, 1], [-1, 0]]), i) for i in range(4)])
    shapes = [
        star((1.35,), 3, 0), star((1.25,), 4, 45), star((1.3,), 4, 0), plus, star((1.35,), 3, 180),
        star((1.45, 0.68), 5, 0), star((1.15,), 5, 0), star((1.35,), 3, 90), star((1.5, 0.62), 4, 0),
        star((1.35,), 3, 270), np.array([[-1, -1], [1, -1], [0.3, 0], [1, 1], [-1, 1], [-0.3, 0]]),
    ]  # fmt: skip
    return size * shapes[shape - 1]


@lru_cache(32)
def _sprites(theme: Theme, radius: float) -> Sprites:
    """One for each kind of marker. Those without a ring or a cross are smaller, and so quicker to copy."""
    reaches = np.tile([1.5] * 2 + [2.2] * 10, PLAIN + 1) * radius * theme.scale
    return Sprites(reaches, lambda painter, kind: draw_marker(Ink(painter, theme), 0, 0, radius, *_unpacked(kind)))
