"""A signed field, and the small planes that hold one."""

from functools import lru_cache

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.field import NEUTRAL, Field
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import draw_colour_bar, plain_sign_tints
from kernel_explorer.drawing.theme import Theme, colour, ramp, rgb
from kernel_explorer.drawing.words import MARGIN, draw_tag
from kernel_explorer.engine.frame import Request
from kernel_explorer.formatting import number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_state import ViewState

CAPTION = 22  # the height of a panel's caption, and of a colour key


@lru_cache(32)
def signed_table(theme: Theme, tints: tuple[str, str] | None = None, strength: float = 0.6) -> Array:
    """A colour for each signed code: the ramp above 0 and greys below, or else `tints` that fade to the paper at 0."""
    share, paper = np.linspace(-strength, strength, 2 * NEUTRAL + 1)[:, None], rgb(theme.paper)
    if theme.grey:  # negative values are hatched
        return np.hstack([paper * (1 - np.abs(share) * np.where(share < 0, 0.5, 0.9)), share < -0.03 * strength])
    negative, positive = tints or plain_sign_tints(theme)
    plain = (negative, positive) == plain_sign_tints(theme)
    zero = ramp(theme)[0] if plain else paper  # both signs start from one colour, so that only 0 looks like 0
    table = zero + np.abs(share) * (np.where(share < 0, rgb(negative), rgb(positive)) - zero)
    if plain:
        table[NEUTRAL:] = ramp(theme)[np.rint(254 * share[NEUTRAL:, 0]).astype(int)]
    return table


def draw_field(ink: Ink, plot: Plot, field: Field, table: Array) -> None:
    ink.image(plot.cells_of(field.box, field.shade), field.shade[::-1], table)
    ink.lines(plot.lines(field.levels), colour(ink.theme.ink, 0.22), 1 / ink.theme.scale)
    ink.lines(plot.lines(field.zero), colour(ink.theme.ink, 0.65), 1 / ink.theme.scale)


def draw_signed_key(ink: Ink, below: Rect, table: Array, reach: float, signed: bool) -> None:
    """The colour scale, just under a picture."""
    width = min(max(below.width, ink.theme.px(120)), ink.theme.px(260))
    rect = Rect(below.centre_x - width / 2, below.bottom + 2, width, ink.theme.px(CAPTION))
    if signed:
        draw_colour_bar(ink, rect, table, number(-reach), number(reach))
    else:
        draw_colour_bar(ink, rect, table[NEUTRAL:], "0", number(reach))


def panel_area(rect: Rect, theme: Theme, words: float) -> Rect:
    """About what is left for planes, where words take this much of the height."""
    width, height = rect.width - 2 * theme.px(MARGIN), rect.height - min(theme.px(words), 0.5 * rect.height)
    return Rect(0, 0, max(width, 8), max(height, 8))


def panel_plots(
    rect: Rect, theme: Theme, box: Box, aspect: float | None, count: int = 1, stacked: bool = True, top: int = CAPTION
) -> list[Plot]:
    """Planes that show this box undistorted, each with room for a caption above and a colour key below."""
    inner, gap = rect.adjusted(theme.px(MARGIN), 0, -theme.px(MARGIN), 0), theme.px(10)
    width = inner.width if stacked else (inner.width - gap * (count - 1)) / count
    height = inner.height / count if stacked else inner.height
    room = max(height - theme.px(top + CAPTION + 4), 8)
    shape = room / width if aspect is None else box.height / aspect / box.width
    across = max(min(width, room / shape), 8)
    plots = []
    for i in range(count):
        x = inner.left + (width - across) / 2 + (0 if stacked else i * (width + gap))
        y = inner.top + theme.px(top) + (i * height if stacked else 0)
        plots.append(Plot(Rect(x, y, across, max(across * shape, 8)).rounded(), box))
    return plots


def draw_panel_frame(ink: Ink, plot: Plot, html: str = "") -> None:
    """The frame, with a caption in rich text."""
    rect, theme = plot.rect, ink.theme
    ink.frame(rect)
    if html:
        room = rect.width + theme.px(8)
        ink.rich(rect.centre_x, rect.top - theme.px(CAPTION / 2), html, align="centre", room=room)


def passes(request: Request) -> tuple[bool, ...]:
    """For each figure to yield, whether it is the fine one."""
    return (False, True) if request.live else (True,)


def panel_box(request: Request, count: int = 1) -> tuple[Box, bool]:
    """What each of so many planes shows, and whether they come out larger stacked than side by side."""
    beside = request.view.visible(request.width / count, request.height)
    stacked = request.view.visible(request.width, request.height / count)
    return (stacked, True) if stacked.width < count * beside.width else (beside, False)


def panel_key(request: Request) -> object:
    """All that `panel_box` depends on."""
    return request.view.limits, request.view.aspect, request.width, request.height


def origin(scene: Scene, view: ViewState) -> Array | None:
    """The origin's place on the plane, while its layer is on. Standardising moves it to the mean."""
    return scene.scaler.inverse(np.zeros(2)) if "origin" in view.layers and scene.data.dimension == 2 else None


def draw_origin(ink: Ink, plot: Plot, origin: Array) -> None:
    at, arms = plot.pixels(origin), ink.theme.px(7) * np.eye(2)
    if plot.contains(at):
        ink.segments(at - arms, at + arms, ink.theme.ink, 1.5)
        draw_tag(ink, at[0], at[1] + ink.theme.px(18), "origin", ink.theme.muted)
