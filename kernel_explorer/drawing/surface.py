"""The shade, boundary and margins of a Surface."""

from functools import lru_cache

import numpy as np

from kernel_explorer.analysis.surface import FULL_TINT, TINTS, UNDECIDED, Surface
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, Ink, Stroke
from kernel_explorer.drawing.markers import PLAIN, style_colour
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme, colour, plain_tint, ramp, rgb
from kernel_explorer.drawing.words import draw_tag
from kernel_explorer.formatting import number
from kernel_explorer.models import Fit


def draw_shade(ink: Ink, plot: Plot, surface: Surface, fit: Fit) -> None:
    if plot.far_past(surface.box):
        return
    nodes, cells = plot.rect_of(surface.box), plot.cells_of(surface.box, surface.shade)
    rect = nodes if ink.exact and nodes.left - cells.left < 1 else cells
    ink.image(rect, surface.shade[::-1], shade_table(ink.theme, side_styles(fit)))


def draw_level_lines(ink: Ink, plot: Plot, surface: Surface, layers: frozenset[str], weight: float = 1.0) -> None:
    theme = ink.theme
    if "margins" in layers:
        tint, dash = (colour(theme.ink, 0.3), None) if surface.span else (colour(theme.ink, 0.72), DASHED)
        ink.lines(plot.lines(line for lines in surface.margins.values() for line in lines), tint, 1.0, dash)
    if "boundary" in layers:
        ink.lines(plot.lines(surface.boundary), theme.ink, 2.0 * weight)
    if "levels" in layers:
        shown = {}
        if "boundary" in layers:
            shown[surface.threshold] = surface.boundary
        if "margins" in layers:
            shown.update(surface.margins)
        for i, (level, lines) in enumerate(shown.items()):
            if lines:
                label_line(ink, plot, max(lines, key=len), f"f = {number(round(level, 6))}", 0.1 + 0.07 * i)


def side_styles(fit: Fit) -> tuple[int | None, ...]:
    """The class whose colour each region of the shade takes. Empty for regression."""
    if fit.task == "classification":
        return tuple(np.asarray(fit.classes).tolist())
    return (None, PLAIN) if fit.task == "novelty" else ()


@lru_cache(32)
def shade_table(theme: Theme, styles: tuple[int | None, ...]) -> Array:
    paper = rgb(theme.paper)
    table = np.tile(paper, (UNDECIDED + 1, 1))
    if theme.grey and styles:  # the first class is a flat grey, and the others are hatched
        table = np.column_stack([table, np.zeros(len(table))])
        for i, style in enumerate(styles):
            flat = style in (0, PLAIN)
            table[i * TINTS : (i + 1) * TINTS] = [*rgb(theme.soft if flat else theme.paper), 0 if flat else style or 0]
        return table
    if not styles:
        table[:255] = ramp(theme, 0.55)
    # For logistic regression, tanh(|f|/2) is exactly how far the probability is from a half.
    strength = 0.09 + 0.32 * np.tanh(np.linspace(0, FULL_TINT, TINTS) / 2)[:, None]
    for i, style in enumerate(styles):
        if style is not None:
            table[i * TINTS : (i + 1) * TINTS] += (rgb(style_colour(style, theme)) - paper) * strength
    return table


def draw_region(ink: Ink, rect: Rect, style: int, strength: float = 0.14) -> None:
    """A rectangle that belongs to a class."""
    if not ink.theme.grey:
        ink.box(rect, colour(style_colour(style, ink.theme), strength))
    elif style not in (0, PLAIN):
        ink.hatch(rect, np.full((1, 1), style))
    else:
        ink.box(rect, ink.theme.soft)


def draw_colour_bar(ink: Ink, rect: Rect, table: Array, low: str, high: str) -> None:
    """A horizontal key with its end values on either side, all within `rect`."""
    theme, y = ink.theme, rect.centre_y
    left = ink.text(rect.left, y, low, theme.muted, 11) + theme.px(6)
    right = ink.text(rect.right, y, high, theme.muted, 11, "right") + theme.px(6)
    bar = Rect(rect.left + left, y - theme.px(4), max(1, rect.width - left - right), theme.px(8))
    ink.image(bar, np.arange(min(255, len(table)), dtype=np.uint8)[None], table)


def label_line(ink: Ink, plot: Plot, line: Array, text: str, along: float) -> None:
    pixels = plot.pixels(line)
    inner = plot.rect.adjusted(40, 20, -40, -ink.theme.px(48))  # clear of a key in the corner
    x, y = pixels.T
    pixels = pixels[(x > inner.left) & (x < inner.right) & (y > inner.top) & (y < inner.bottom)]
    if len(pixels):
        across, down = pixels[int(along * (len(pixels) - 1))].tolist()
        draw_tag(ink, across, down, text)


def level_stroke(theme: Theme, is_boundary: bool, margin_opacity: float = 0.72) -> Stroke:
    """The boundary is solid, and any other level of f is dashed."""
    return Stroke(theme.ink, 2) if is_boundary else Stroke(colour(theme.ink, margin_opacity), 1, DASHED)


def plain_sign_tints(theme: Theme) -> tuple[str, str]:
    """The colours of negative and positive values that speak for no class."""
    return plain_tint(theme, 1), plain_tint(theme, 0)


def sign_tints(theme: Theme, fit: Fit) -> tuple[str, str]:
    """The colours of negative and positive values of a one-output f: those of the classes that they speak for."""
    styles = side_styles(fit)
    if not styles:
        return plain_sign_tints(theme)
    negative, positive = (theme.muted if style is None else style_colour(style, theme) for style in styles)
    return negative, positive
