"""k against the distance or the angle between two points."""

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.figures.kernel.profile import DEGREES, Profile
from kernel_explorer.formatting import number
from kernel_explorer.gui.layers.heading import draw_heading, draw_line_key
from kernel_explorer.gui.layers.ink import DASHED, DOTTED, Colour, Dash
from kernel_explorer.gui.layers.notices import draw_tag
from kernel_explorer.gui.layers.plot import Plot, draw_axes, inside_axes
from kernel_explorer.gui.theme import colour
from kernel_explorer.gui.views.base import Sheet
from kernel_explorer.kernels import RBF, Linear

_ANGLES = [(angle, f"{number(angle)}°") for angle in range(-180, 181, 90)]


def draw_profile(sheet: Sheet, profile: Profile) -> None:
    ink, theme = sheet.ink, sheet.theme
    rect = draw_heading(ink, sheet.rect, *_words(profile), share=0.14)
    tints = [theme.classes[(1 + i) % len(theme.classes)] for i in range(len(profile.parts))]
    key: list[tuple[str, Colour, float, Dash]] = [(f"k = {profile.kernel.formula()}", theme.accent, 2.4, None)]
    key += [(part.formula(), tint, 1.4, DASHED) for (part, _), tint in zip(profile.parts, tints, strict=True)]
    if profile.degrees:
        key.append((f"degrees {DEGREES[0]} (faint) to {DEGREES[-1]}, each scaled to reach ±1", theme.muted, 1, None))
    area = inside_axes(draw_line_key(ink, rect, key).adjusted(0, 0, -theme.px(8), 0), theme, 6)  # room for "180°"
    heights = np.concatenate([[0], profile.values, *profile.degrees, *(values for _, values in profile.parts)])
    heights = heights[np.abs(heights) < 1e100]
    span = Box.around(np.column_stack([heights, heights]), 0.07)
    plot = Plot(area, Box(profile.xs[0], profile.xs[-1], span.bottom, span.top))
    up = "k, rescaled" if profile.degrees else "k(x, z)"
    if profile.centre is None:
        draw_axes(ink, plot, "angle between x and z", up, _ANGLES)
    else:
        draw_axes(ink, plot, "where z is" + ", in standardised units" * sheet.fitted.scene.scaled, up)

    def path(values: Array) -> list[Array]:
        return [plot.pixels(np.column_stack([profile.xs, values]))]

    with ink.clipped(area):
        zero = plot.pixel(0, 0)[1]
        ink.line(area.left(), zero, area.right(), zero, theme.faint)
        for i, values in enumerate(profile.degrees):
            ink.lines(path(values), colour(theme.ink, 0.18 + 0.06 * i))
        for (_, values), tint in zip(profile.parts, tints, strict=True):
            ink.lines(path(values), tint, 1.4, DASHED)
        if profile.sigma:
            ink.fill(
                np.vstack([*path(profile.values), (area.right(), zero), (area.left(), zero)]), colour(theme.accent, 0.1)
            )
        ink.lines(path(profile.values), theme.accent, 2.4)
        if profile.centre is not None:
            _draw_centre(sheet, plot, profile.centre, profile.sigma)


def _draw_centre(sheet: Sheet, plot: Plot, centre: float, sigma: float | None) -> None:
    ink, theme, x = sheet.ink, sheet.theme, plot.pixel(centre, 0)[0]
    ink.line(x, plot.rect.top(), x, plot.rect.bottom(), theme.muted, 1, DOTTED)
    draw_tag(ink, x, plot.rect.bottom() - theme.px(11), f"x = {number(centre)}")
    if sigma:
        end, y = plot.pixel(centre + sigma, float(np.exp(-0.5)))
        ink.line(x, y, end, y, theme.ink, 1.6)
        ink.circle(end, y, 3, theme.ink)
        ink.text(end + theme.px(8), y - theme.px(3), f"σ = {number(sigma)}")


def _words(profile: Profile) -> list[str]:
    kernel = profile.kernel
    if profile.sigma and isinstance(kernel, RBF):
        return [
            f"γ = {number(kernel.gamma)} is a width of σ = {number(profile.sigma)}",
            "γ = 1/(2σ²), so a larger γ makes a narrower bump.",
            "At a distance of σ the similarity is down to 0.61.",
        ]
    if profile.centre is not None:
        origin = "" if profile.centre else "At x = 0 every dot product is 0, so try another centre."
        flat = any(np.ptp(values) == 0 for values in (profile.values, *(values for _, values in profile.parts)))
        return ["Similarity against distance", "x stays put while z slides along the first axis.", origin * flat]
    cosine = "For the linear kernel that gives the cosine." if kernel == Linear() else ""
    return ["Similarity against angle", "x and z have length 1, and z turns away from x.", cosine]
